//! Things of one kind that a reader skips, and warns of once.

/// The first one's place, and their number.
#[derive(Default)]
pub struct Skipped(Option<(u64, u64)>);

impl Skipped {
    pub fn add(&mut self, place: u64) {
        self.0.get_or_insert((place, 0)).1 += 1;
    }

    /// The place and words of a warning, if any were skipped.
    pub fn doubt(&self, first: &str) -> Option<(u64, String)> {
        let (place, count) = self.0?;
        let more =
            if count > 1 { format!(", and {} more like it", count - 1) } else { String::new() };
        Some((place, format!("skipped {first}{more}")))
    }
}
