//! What JSON and binary bodies share: the options that say how to read them, and the limit on their rays.

use planecast::io::{FilterColumn, Input, Reader};
use planecast::{WorldCamera, named};

use crate::flags::Limits;
use crate::options::Options;
use crate::problem::{Problem, Result};

pub const PER_RAY_CLASH: &str = "`per_ray` does not apply to a camera's rays; drop it";

/// For a row that is too long.
pub const FILTER_HINT: &str = "If it ends with a filter, name that, as in ?per_ray=ignore";

pub struct Shaping {
    pub per_ray: Vec<FilterColumn>,
    pub is_pixels: bool,
}

impl Shaping {
    pub fn new(options: &Options<'_>, input: named::Input) -> Result<Self> {
        let names = match input {
            named::Input::Positions => "mask,ignore",
            _ => "t_min,t_max,mask,ignore",
        };
        let columns = |text: &str| {
            let known = |name: &str| {
                FilterColumn::named(name.trim()).filter(|_| names.contains(name.trim()))
            };
            let columns: Vec<_> = text.split(',').map(known).collect::<Option<_>>()?;
            (1..columns.len()).all(|at| !columns[..at].contains(&columns[at])).then_some(columns)
        };
        let per_ray = options.get("per_ray", &format!("some of {names}, each once"), columns)?;
        Ok(Self { per_ray: per_ray.unwrap_or_default(), is_pixels: options.flag("pixels")? })
    }
}

/// `text` is what a camera file holds.
pub fn camera(text: &str) -> Result<WorldCamera> {
    Ok(Reader::new().world_camera(Input::new("`camera`", text.as_bytes()))?)
}

pub fn check_count(rays: usize, limits: &Limits, is_summed: bool) -> Result<()> {
    let (limit, flag) = match is_summed {
        true => (limits.max_summed_rays, "--max-summed-rays"),
        false => (limits.max_rays, "--max-rays"),
    };
    if rays > limit {
        let remedy = format!("split the request, or raise {flag}");
        return Err(Problem::too_large(format!("there are over {limit} rays; {remedy}")));
    }
    Ok(())
}
