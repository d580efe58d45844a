//! How the origins of a fan turn its directions.

use super::kinds::Kind;
use crate::error::{Error, Flaw, Result};
use crate::geometry::FanOrigin;

impl Kind {
    /// One origin's turn, from a normal or a quaternion. A [sensor's](Self::has_sensors) normal may be zero.
    ///
    /// # Errors
    /// [`Error::Invalid`] if it is neither, or is zero or not finite.
    pub fn turn(&self, given: &[f32]) -> Result<FanOrigin> {
        let unturned = FanOrigin::at([0.0; 3]);
        match *given {
            [x, y, z] if self.has_sensors() => Ok(unturned.facing([x, y, z])),
            [x, y, z] => unturned.with_normal([x, y, z]),
            [x, y, z, w] => unturned.with_rotation([x, y, z, w]),
            _ => {
                Err(Flaw::new("turn", "is no normal or quaternion; give 3 or 4 numbers").of("fan"))
            }
        }
    }

    /// The [turns](Self::turn) for [`WorldRays::fan`](crate::WorldRays::fan), from a normal or a
    /// quaternion for each origin, or from neither.
    ///
    /// # Errors
    /// [`Error::Invalid`] if both are given, or naming the origin whose turn is zero or not finite.
    pub fn turns(
        &self,
        normals: Option<&[[f32; 3]]>,
        rotations: Option<&[[f32; 4]]>,
    ) -> Result<Vec<FanOrigin>> {
        match (normals, rotations) {
            (Some(_), Some(_)) => {
                Err(Flaw::new("rotations", "cannot go with `normals`; keep one").of("fan"))
            }
            (_, Some(rows)) => numbered(rows.iter().map(|it| self.turn(it))),
            _ => numbered(normals.unwrap_or_default().iter().map(|it| self.turn(it))),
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
