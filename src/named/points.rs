//! The columns `x`, `y` and `z`.

use std::array::from_fn;

use super::column::Column;
use crate::blocks::{TASK, map_indices};
use crate::geometry::Origin;
use crate::geometry::double::{Vector, narrow};
use crate::job::Scalar;

pub const NAMES: &[&str] = &["x", "y", "z"];

/// A point, and the origin from which it was rounded to f32, if it was.
pub type Measured = (Vector, Option<Origin>);

/// The type that points are given in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Points {
    /// float32.
    Single,
    /// float64.
    Double,
    /// Whichever prints the digits that a point has, and no more.
    Text,
}

impl Points {
    /// For arrays: float32 only if the rays were, and nothing is rebased.
    pub fn for_arrays(rays_are_single: bool, is_rebased: bool) -> Self {
        if rays_are_single && !is_rebased { Self::Single } else { Self::Double }
    }

    /// `point` gives that of each row, unless it is a miss.
    pub(super) fn column(
        self,
        rows: usize,
        point: impl Fn(usize) -> Option<Measured> + Sync,
    ) -> Column {
        let point = |row| point(row).unwrap_or(([f64::NAN; 3], Some(Origin::ZERO)));
        let single = |rows: Vec<[f32; 3]>| Column::new(NAMES, Scalar::F32, rows);
        let double = |rows: Vec<Vector>| Column::new(NAMES, Scalar::F64, rows);
        let shortest = |&(point, origin): &Measured| {
            origin.map_or(point, |it| {
                from_fn(|axis| shortest_sum(it.position()[axis], it.point(point)[axis]))
            })
        };
        match self {
            Self::Single => single(map_indices(rows, TASK, |row| narrow(point(row).0))),
            Self::Double => double(map_indices(rows, TASK, |row| point(row).0)),
            Self::Text => match map_indices(rows, TASK, point) {
                all if all.iter().all(|it| it.1 == Some(Origin::ZERO)) => {
                    single(all.iter().map(|it| narrow(it.0)).collect())
                }
                all => double(map_indices(rows, TASK, |row| shortest(&all[row]))),
            },
        }
    }
}

/// `origin + local`, to the fewest decimal places from which subtracting gives `local` again.
fn shortest_sum(origin: f64, local: f32) -> f64 {
    const EXACT_INTEGERS: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    let sum = origin + f64::from(local);
    // Powers of ten are exact up to 10²², so each quotient is the f64 that its decimal reads as.
    std::iter::successors(Some(1.0), |scale| Some(scale * 10.0))
        .take(23)
        .take_while(|scale| (sum * scale).abs() < EXACT_INTEGERS)
        .map(|scale| (sum * scale).round() / scale)
        .find(|decimal| (decimal - origin) as f32 == local)
        .unwrap_or(sum)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_has_the_fewest_places_that_rebase_to_its_bits() {
        assert_eq!(shortest_sum(5_412_781.0, -0.15).to_string(), "5412780.85");
        assert_eq!(shortest_sum(431_250.37, 0.03).to_string(), "431250.4");
        assert_eq!(shortest_sum(-7000.0, f32::INFINITY), f64::INFINITY);
        assert!(shortest_sum(-7000.0, f32::NAN).is_nan());
        let locals = (0.1_f32.to_bits()..1e9_f32.to_bits()).step_by(9973).map(f32::from_bits);
        for local in locals {
            for origin in [5_412_781.0, -431_250.37] {
                let read: f64 = shortest_sum(origin, local).to_string().parse().unwrap();
                assert_eq!((read - origin) as f32, local);
            }
        }
    }
}
