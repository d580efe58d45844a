//! The columns that narrow a scene query for one row, and the values that they take.

use std::fmt;

use crate::RayFilter;

/// A column that narrows a scene query for each row of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FilterColumn {
    /// `t_min`
    TMin,
    /// `t_max`
    TMax,
    /// `mask`: a whole number of 32 bits, signed or not.
    Mask,
    /// `ignore`: the id of a shape, or −1 or 2³² − 1 for none.
    Ignore,
}

impl FilterColumn {
    pub(super) const NAMES: &[&str] = &["t_min", "t_max", "mask", "ignore"];

    /// The column that is displayed as `name`.
    pub fn named(name: &str) -> Option<Self> {
        [Self::TMin, Self::TMax, Self::Mask, Self::Ignore].into_iter().find(|it| it.name() == name)
    }

    pub(super) fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// `filter` with this column set to `value`, for a scene whose ids are those below `shapes`.
    ///
    /// # Errors
    /// The cause and the remedy, if the column cannot hold `value`, or it is an `ignore` that
    /// names no shape.
    pub fn set(self, filter: RayFilter, value: f64, shapes: usize) -> Result<RayFilter, String> {
        let whole = |least: f64, advice: &str| {
            let fits = value.fract() == 0.0 && (least..=u32::MAX.into()).contains(&value);
            fits.then_some(value as i64 as u32)
                .ok_or_else(|| format!("{self} is {value:?}; {advice}"))
        };
        Ok(match self {
            Self::Mask => {
                filter.with_mask(whole(i32::MIN.into(), "give a whole number of 32 bits")?)
            }
            Self::Ignore => {
                let ignore = whole(-1.0, "give a whole number: a shape's id, or -1")?;
                if ignore != RayFilter::new().ignore && ignore as usize >= shapes {
                    return Err(no_such_shape(ignore, shapes));
                }
                RayFilter { ignore, ..filter }
            }
            _ if value.is_nan() => return Err(format!("{self} is NaN; give a distance, or inf")),
            Self::TMin => filter.with_t_min(value as f32),
            Self::TMax => filter.with_t_max(value as f32),
        })
    }
}

fn no_such_shape(id: u32, shapes: usize) -> String {
    let ids = match shapes {
        0 => "the scene is empty, so give".to_owned(),
        1 => "give 0 for the scene's one shape, or".to_owned(),
        _ => format!("give an id from 0 to {}, or", shapes - 1),
    };
    format!("ignore is {id}, which names no shape; {ids} -1 for none")
}

impl fmt::Display for FilterColumn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
