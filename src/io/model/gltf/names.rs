//! The names of a model's shapes.

use std::sync::Arc;

use crate::io::model::limits::{NAME_BYTES_FOR_AN_INSTANCE, SPARE_NAME_BYTES};
use crate::io::model::skipped::Skipped;

/// Instances share their node's name, but whatever lists the shapes spells it out for each.
#[derive(Default)]
pub struct Names {
    /// What has been repeated beyond each instance's own share.
    excess: usize,
    cut: Skipped,
}

impl Names {
    /// The name for so many instances of a node.
    pub fn share(&mut self, node: usize, name: &str, instances: usize) -> Arc<str> {
        let beyond = name.len().saturating_sub(NAME_BYTES_FOR_AN_INSTANCE);
        let excess = beyond.saturating_mul(instances.saturating_sub(1)).saturating_add(self.excess);
        if excess <= SPARE_NAME_BYTES {
            self.excess = excess;
            return name.into();
        }
        self.cut.add(node as u64);
        let end = (0..=NAME_BYTES_FOR_AN_INSTANCE).rfind(|&it| name.is_char_boundary(it));
        name[..end.unwrap_or(0)].into()
    }

    /// The words of a warning, if any name was cut.
    pub fn doubt(&self) -> Option<String> {
        let what = format!(
            "all but {NAME_BYTES_FOR_AN_INSTANCE} bytes of a name that many instances repeat"
        );
        self.cut.doubt(&what).map(|(node, doubt)| format!("node {node}: {doubt}"))
    }
}
