//! How the origins of a fan turn its directions.

use super::kinds::Kind;
use crate::error::{Error, Flaw, Result};
use crate::geometry::FanOrigin;

impl Kind {
    /// The turns for [`WorldRays::fan`](crate::WorldRays::fan), from a normal or a quaternion for each
    /// origin, or from neither. A [sensor's](Self::has_sensors) normal may be zero.
    ///
    /// # Errors
    /// [`Error::Invalid`] if both are given, or naming the origin whose turn is zero or not finite.
    pub fn turns(
        &self,
        normals: Option<&[[f32; 3]]>,
        rotations: Option<&[[f32; 4]]>,
    ) -> Result<Vec<FanOrigin>> {
        let (unturned, rows) = (FanOrigin::at([0.0; 3]), normals.unwrap_or_default().iter());
        match (normals, rotations) {
            (Some(_), Some(_)) => {
                Err(Flaw::new("rotations", "cannot go with `normals`; keep one").of("fan"))
            }
            (_, Some(rows)) => numbered(rows.iter().map(|&it| unturned.with_rotation(it))),
            _ if self.has_sensors() => Ok(rows.map(|&it| unturned.facing(it)).collect()),
            _ => numbered(rows.map(|&it| unturned.with_normal(it))),
        }
    }
}

fn numbered(turns: impl Iterator<Item = Result<FanOrigin>>) -> Result<Vec<FanOrigin>> {
    let locate = |row: usize, error| match error {
        Error::Invalid { field, problem, .. } => {
            Flaw::new(field, problem).of(format!("origin {row}"))
        }
        other => other,
    };
    turns.enumerate().map(|(row, turn)| turn.map_err(|error| locate(row, error))).collect()
}
