//! Finds the wanted columns among a table's labels.

/// The names of a table's columns, in lower case and in the order a table without a header has.
pub type Columns = &'static [&'static str];

/// Where each of `columns` is among `labels`, or why that cannot be said.
pub fn find_columns(columns: Columns, labels: &[&[u8]]) -> Result<Vec<usize>, String> {
    let mut places = vec![0; columns.len()];
    let mut missing = Vec::new();
    for (place, &name) in places.iter_mut().zip(columns) {
        let mut found = (0..labels.len()).filter(|&at| is_label_of(labels[at], name));
        match (found.next(), found.next()) {
            (Some(only), None) => *place = only,
            (Some(first), Some(second)) => {
                let (first, second) = (first + 1, second + 1);
                return Err(format!(
                    "columns {first} and {second} are both named {name}; rename one"
                ));
            }
            (None, _) => missing.push(name),
        }
    }
    if missing.is_empty() {
        return Ok(places);
    }
    let (missing, all) = (missing.join(", "), columns.join(","));
    Err(format!("the header has no column named {missing}; it needs {all}, in any order"))
}

/// Compares without regard to letter case, spacing or a unit in brackets: `O_X (mm)` is `ox`.
pub fn is_label_of(label: &[u8], name: &str) -> bool {
    label
        .iter()
        .take_while(|byte| !b"([".contains(byte))
        .filter(|byte| !b" _'".contains(byte))
        .map(u8::to_ascii_lowercase)
        .eq(name.bytes())
}
