//! The directions of a fan, in f64.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::geometry::FanDirections;
use crate::geometry::double::{self, Vector, narrow, widen};
use crate::world::vectors::{Reading, Vectors};

/// More directions than this are kept only in f32.
const MOST_EXACT: usize = 1 << 20;

/// [`FanDirections`] that keep their f64 digits, which a ray from afar needs. Clones share the data.
#[derive(Clone, Debug)]
pub struct WorldDirections {
    pub(super) rounded: FanDirections,
    exact: Arc<[Vector]>,
}

impl WorldDirections {
    /// Directions of any length, which are normalised. With no `weights`, each has 1.
    ///
    /// # Errors
    /// Those of [`FanDirections::from_raw`], and [`Error::LengthMismatch`] for the wrong number of weights.
    pub fn new(directions: impl Vectors, weights: Option<&[f32]>) -> Result<Self> {
        Self::of(&directions, weights, Some(double::unit), double::rounded_unit)
    }

    /// Takes the directions as given. A hit's `t` then counts their lengths.
    ///
    /// # Errors
    /// As [`WorldDirections::new`].
    pub fn from_raw(directions: impl Vectors, weights: Option<&[f32]>) -> Result<Self> {
        let exact = (!directions.is_single()).then_some(std::convert::identity as fn(_) -> _);
        Self::of(&directions, weights, exact, narrow)
    }

    /// With no `exact`, rounding loses nothing.
    fn of(
        directions: &dyn Vectors,
        weights: Option<&[f32]>,
        exact: Option<fn(Vector) -> Vector>,
        round: impl Fn(Vector) -> [f32; 3],
    ) -> Result<Self> {
        let (len, directions) = (directions.count(), Reading::of(directions));
        Error::check_length("weights", len, weights.map_or(len, <[_]>::len))?;
        let entry = |row: usize| {
            let [x, y, z] = round(directions.vector(row));
            [x, y, z, weights.map_or(1.0, |weights| weights[row])]
        };
        let rounded = FanDirections::from_raw((0..len).map(entry).collect())?;
        let each = |exact: fn(_) -> _| (0..len).map(|row| exact(directions.vector(row))).collect();
        Ok(Self {
            rounded,
            exact: exact.filter(|_| len <= MOST_EXACT).map(each).unwrap_or_default(),
        })
    }

    /// The number of directions.
    pub fn len(&self) -> usize {
        self.rounded.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.rounded.is_empty()
    }

    pub(super) fn exact(&self, index: usize) -> Vector {
        self.exact.get(index).copied().unwrap_or_else(|| widen(self.rounded.direction(index)))
    }
}
