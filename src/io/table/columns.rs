//! Finds the wanted columns among a table's labels.

use super::filter::FilterColumn;

/// The names of a table's columns, in lower case and in the order a table without a header has.
pub type Columns = &'static [&'static str];

/// What is asked of a table's columns. They are read in the order base, optional group, filters.
#[derive(Clone, Debug)]
pub struct Wanted {
    /// Those that show a line to be the header, or a row.
    pub base: Columns,
    /// What a header that has none of `base` may call them.
    pub alias: Columns,
    /// Groups of which the table may have one. No two are equally wide.
    pub optional: &'static [Group],
    /// The filters that are read wherever a header names them.
    pub filters: Columns,
    /// Those of `filters` that the caller says the table has.
    pub listed: Vec<&'static str>,
    /// The remedy for a table that names any other filter.
    pub filter_advice: &'static str,
}

/// Columns that a table has all of, or none.
#[derive(Debug)]
pub struct Group {
    pub names: Columns,
    pub meaning: &'static str,
    /// Labels that may be meant as this group, so that it is unsafe to skip them in its absence.
    pub lookalikes: Columns,
}

impl Wanted {
    pub const fn new(base: Columns, filter_advice: &'static str) -> Self {
        Self { base, alias: &[], optional: &[], filters: &[], listed: Vec::new(), filter_advice }
    }

    pub const fn with_alias(mut self, alias: Columns) -> Self {
        self.alias = alias;
        self
    }

    pub const fn with_optional(mut self, groups: &'static [Group]) -> Self {
        self.optional = groups;
        self
    }

    /// Whether `name` is a base or optional column, under any of its names.
    pub fn knows(&self, name: &str) -> bool {
        let groups = self.optional.iter().map(|group| group.names);
        groups.chain([self.base, self.alias]).any(|names| names.contains(&name))
    }

    /// Each choice of columns for a table without names, the one with no optional group first.
    pub fn choices(&self) -> impl Iterator<Item = Vec<&'static str>> {
        let groups = [&[][..]].into_iter().chain(self.optional.iter().map(|group| group.names));
        groups.map(|group| [self.base, group, &self.listed].concat())
    }

    /// The columns of a table without names.
    pub fn by_width(&self, width: usize) -> Option<Vec<&'static str>> {
        self.choices().find(|names| names.len() == width)
    }

    /// What a table with these labels calls the base columns.
    pub fn base_among(&self, labels: &[&[u8]]) -> Columns {
        let is_begun = |names| first_named(labels, names).is_some();
        if !is_begun(self.base) && is_begun(self.alias) { self.alias } else { self.base }
    }

    /// The columns of a table with these labels.
    pub fn by_name(&self, labels: &[&[u8]]) -> Result<Vec<&'static str>, String> {
        let is_had = |name: &&str| self.listed.contains(name) || has_label(labels, name);
        let filters: Vec<_> = FilterColumn::NAMES.iter().copied().filter(is_had).collect();
        self.check_filters(&filters)?;
        Ok([self.base_among(labels), self.group_among(labels)?, &filters].concat())
    }

    pub fn check_filters(&self, filters: &[&str]) -> Result<(), String> {
        let Some(name) = filters.iter().find(|name| !self.filters.contains(name)) else {
            return Ok(());
        };
        let advice = self.filter_advice;
        Err(format!("the column {name} would have no effect; {advice}, or rename or remove it"))
    }

    fn group_among(&self, labels: &[&[u8]]) -> Result<Columns, String> {
        let mut found: Columns = &[];
        for Group { names, meaning, lookalikes } in self.optional {
            if first_named(labels, names).is_some() {
                if !found.is_empty() {
                    let (first, second) = (found.join(","), names.join(","));
                    return Err(format!(
                        "the header names both {first} and {second}; keep one of the two"
                    ));
                }
                found = names;
            } else if let Some(label) = first_named(labels, lookalikes) {
                return Err(format!(
                    "the column {label} is not read, though it may be meant as the {meaning}; if \
                     so, give that as {}, and if not, rename or remove it",
                    names.join(",")
                ));
            }
        }
        Ok(found)
    }
}

/// The first of `names` that is among `labels`.
fn first_named(labels: &[&[u8]], names: Columns) -> Option<&'static str> {
    names.iter().copied().find(|name| has_label(labels, name))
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
/// A name of two words may have a hyphen, as its flag does.
pub fn is_label_of(label: &[u8], name: &str) -> bool {
    label
        .iter()
        .take_while(|byte| !b"([".contains(byte))
        .filter(|&&byte| !(b" _'".contains(&byte) || (byte == b'-' && name.contains('_'))))
        .map(u8::to_ascii_lowercase)
        .eq(name.bytes().filter(|&byte| byte != b'_'))
}
