//! One row of a table whose rows can be wrong in themselves.

use super::filter::FilterColumn;
use super::real::Both;
use crate::{FanOrigin, Origin, RayFilter};

pub struct Row<'a> {
    pub names: &'a [&'static str],
    pub cells: &'a [Both],
    pub origin: Origin,
    /// The number of shapes that `ignore` may name.
    pub shapes: usize,
}

impl Row<'_> {
    /// The `N` cells from `first` on.
    pub fn vector<const N: usize>(&self, first: usize) -> [f32; N] {
        std::array::from_fn(|i| self.cells[first + i].single)
    }

    /// The same, measured from the origin.
    pub fn position(&self, first: usize) -> [f32; 3] {
        match self.origin == Origin::ZERO {
            true => self.vector(first),
            false => self.origin.point([0, 1, 2].map(|i| self.cells[first + i].double)),
        }
    }

    pub fn fan_origin(&self) -> Result<FanOrigin, String> {
        let origin = FanOrigin::at(self.position(0));
        let (turned, columns) = match self.names.get(3) {
            Some(&"nx") => (origin.with_normal(self.vector(3)), 3..6),
            Some(&"qx") => (origin.with_rotation(self.vector(3)), 3..7),
            _ => return Ok(origin),
        };
        turned.map_err(|error| match error {
            crate::Error::Invalid { field, problem, .. } => {
                format!("the {field} {} {problem}", self.names[columns].join(","))
            }
            other => other.to_string(),
        })
    }

    pub fn weight(&self) -> Result<f32, String> {
        match self.cells.get(3) {
            None => Ok(1.0),
            Some(weight) if weight.single.is_finite() => Ok(weight.single),
            Some(weight) => Err(format!(
                "the weight is {:?}; give a finite number that f32 can hold",
                weight.double
            )),
        }
    }

    pub fn filter(&self) -> Result<RayFilter, String> {
        // Filters come last.
        let cells = self.names.iter().zip(self.cells).rev();
        cells
            .map_while(|(name, cell)| Some((FilterColumn::named(name)?, cell.double)))
            .try_fold(RayFilter::new(), |it, (column, value)| column.set(it, value, self.shapes))
    }
}
