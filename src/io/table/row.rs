//! One row of a table whose rows can be wrong in themselves.

use std::fmt;

use super::real::Both;
use crate::{FanOrigin, Origin, RayFilter};

/// A column that narrows a query for each ray or segment of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FilterColumn {
    /// `t_min`
    TMin,
    /// `t_max`
    TMax,
    /// `mask`: a whole number of 32 bits, signed or not.
    Mask,
    /// `ignore`: the id of a shape, or −1 for none.
    Ignore,
}

impl FilterColumn {
    pub(super) const NAMES: &[&str] = &["t_min", "t_max", "mask", "ignore"];

    pub(super) fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

impl fmt::Display for FilterColumn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

pub struct Row<'a> {
    pub names: &'a [&'static str],
    pub cells: &'a [Both],
    pub origin: Origin,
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
        let turned = match self.cells.len() {
            6 => origin.with_normal(self.vector(3)),
            7 => origin.with_rotation(self.vector(3)),
            _ => Ok(origin),
        };
        turned.map_err(|error| match error {
            crate::Error::Invalid { field, problem, .. } => {
                format!("the {field} {} {problem}", self.names[3..].join(","))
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

    /// From the cells after a ray's or a segment's six.
    pub fn filter(&self) -> Result<RayFilter, String> {
        let mut filter = RayFilter::new();
        for (&name, &Both { single, double }) in self.names.iter().zip(self.cells).skip(6) {
            let whole = |least: f64, advice: &str| {
                let fits = double.fract() == 0.0 && (least..=u32::MAX.into()).contains(&double);
                fits.then_some(double as i64 as u32)
                    .ok_or_else(|| format!("{name} is {double:?}; {advice}"))
            };
            match name {
                "mask" => filter.mask = whole(i32::MIN.into(), "give a whole number of 32 bits")?,
                "ignore" => {
                    filter.ignore = whole(-1.0, "give a whole number: a shape's id, or -1")?
                }
                _ if single.is_nan() => {
                    return Err(format!("{name} is NaN; give a distance, or inf"));
                }
                "t_min" => filter.t_min = single,
                _ => filter.t_max = single,
            }
        }
        Ok(filter)
    }
}
