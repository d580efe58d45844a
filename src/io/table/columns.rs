//! Finds the wanted columns among a table's labels.

/// The names of a table's columns, in lower case and in the order a table without a header has.
pub type Columns = &'static [&'static str];

/// What is asked of a table's columns.
#[derive(Clone, Debug)]
pub struct Wanted {
    /// Those that show a line to be the header, or a row.
    pub base: Columns,
    /// Those that the caller has added.
    pub further: Vec<&'static str>,
    /// Groups of which the table may have one. No two are equally wide.
    pub optional: &'static [Columns],
    /// Names that the user would expect to be read, and how to have them read.
    pub unread: (Columns, &'static str),
}

impl Wanted {
    pub const fn only(base: Columns) -> Self {
        Self { base, further: Vec::new(), optional: &[], unread: (&[], "") }
    }

    /// Every column that may be read.
    pub fn all(&self) -> Vec<&'static str> {
        self.with(&self.optional.concat())
    }

    /// Each choice of columns, the one with no optional group first.
    pub fn choices(&self) -> impl Iterator<Item = Vec<&'static str>> {
        [&[][..]].into_iter().chain(self.optional.iter().copied()).map(|group| self.with(group))
    }

    /// The columns of a table without names.
    pub fn by_width(&self, width: usize) -> Option<Vec<&'static str>> {
        self.choices().find(|names| names.len() == width)
    }

    /// The columns of a table with these labels.
    pub fn by_name(&self, labels: &[&[u8]]) -> Result<Vec<&'static str>, String> {
        let is_begun = |group: &&&[&str]| group.iter().any(|name| has_label(labels, name));
        match self.optional.iter().filter(is_begun).collect::<Vec<_>>()[..] {
            [] => Ok(self.with(&[])),
            [group] => Ok(self.with(group)),
            [first, second, ..] => {
                let (first, second) = (first.join(","), second.join(","));
                Err(format!("the header names both {first} and {second}; keep one of the two"))
            }
        }
    }

    /// What to say of labels that look as if they were read, and are not.
    pub fn doubt(&self, labels: &[&[u8]]) -> Option<String> {
        let (names, advice) = self.unread;
        let is_unread = |name: &&str| !self.further.contains(name) && has_label(labels, name);
        match names.iter().copied().filter(is_unread).collect::<Vec<_>>()[..] {
            [] => None,
            [name] => Some(format!("the column {name} is ignored; {advice}")),
            ref names => Some(format!("the columns {} are ignored; {advice}", names.join(","))),
        }
    }

    fn with(&self, group: &[&'static str]) -> Vec<&'static str> {
        [self.base, &self.further, group].concat()
    }
}

pub fn has_label(labels: &[&[u8]], name: &str) -> bool {
    labels.iter().any(|label| is_label_of(label, name))
}

/// Where each of `columns` is among `labels`, or why that cannot be said.
pub fn find_columns(columns: &[&str], labels: &[&[u8]]) -> Result<Vec<usize>, String> {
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
        .eq(name.bytes().filter(|&byte| byte != b'_'))
}
