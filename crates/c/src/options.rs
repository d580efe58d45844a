//! Which hits count.

use planecast::named::Spec;
use planecast::{Query, Sort};

use crate::pointers::sized;
use crate::status::{Result, invalid};

/// Drops back faces.
pub const PC_CULL_BACK: u32 = 1;
/// Also hits the surface that a ray starts on, or that a segment ends on.
pub const PC_TOUCHING: u32 = 2;
/// "all" and "count" take only each shape's first hit.
pub const PC_PER_SHAPE: u32 = 4;
/// Sorts hits by the larger draw order, and only then by distance.
pub const PC_SORT_DRAW: u32 = 8;
/// "closest" and "distance" are negative for a point that is inside.
pub const PC_SIGNED: u32 = 16;
/// "any" gives a `pc_sum` for each origin of a fan.
pub const PC_SUM: u32 = 32;
/// "exposure" weighs each direction by its cosine with the origin's normal.
pub const PC_COSINE: u32 = 64;
/// Checks every answer against its error bound, in double precision. It is many times slower.
pub const PC_VERIFY: u32 = 128;

/// Start from `pc_default_options()`. A query refuses what does not apply to it.
#[repr(C)]
pub struct Options {
    pub size: u32,
    /// Any of those from `PC_CULL_BACK` to `PC_VERIFY`.
    pub flags: u32,
    /// The range of a hit's `t`. For points, `t_max` is the greatest distance.
    pub t_min: f32,
    pub t_max: f32,
    /// Casts a sphere along each ray, or sets the reach of "overlaps".
    pub radius: f32,
    /// Finds only shapes whose layers share a bit with this.
    pub mask: u32,
    /// Keeps only so many of each list's first hits, unless it is 0.
    pub max_hits: u32,
}

impl Options {
    #[inline]
    pub fn query(&self) -> Query {
        let has = |flag| self.flags & flag != 0;
        let query = Query::new().with_t_min(self.t_min).with_t_max(self.t_max);
        let query = query.with_radius(self.radius).with_mask(self.mask);
        let query = query.with_cull_back(has(PC_CULL_BACK)).with_touching(has(PC_TOUCHING));
        let query = query.with_sort(if has(PC_SORT_DRAW) { Sort::Draw } else { Sort::Distance });
        let query = query.with_per_shape(has(PC_PER_SHAPE));
        if self.max_hits > 0 { query.with_max_hits(self.max_hits) } else { query }
    }

    /// Whether a lone ray needs only its [`query`](Self::query).
    pub fn are_plain(&self) -> bool {
        self.max_hits == 0 && self.flags & !(PC_CULL_BACK | PC_TOUCHING | PC_SORT_DRAW) == 0
    }
}

pub unsafe fn spec(name: &str, options: *const Options) -> Result<Spec> {
    let mut spec = Spec::new(name)?;
    // SAFETY: The header's rule for pointers.
    let Some(options) = (unsafe { sized("options", options) })? else { return Ok(spec) };
    if options.flags >= 2 * PC_VERIFY {
        return Err(invalid("flags", "has an unknown bit; use the flags of this library's header"));
    }
    spec.set_query(options.query())?;
    spec.verifies = options.flags & PC_VERIFY != 0;
    let switches = [(PC_SIGNED, "signed"), (PC_SUM, "sum"), (PC_COSINE, "cosine")];
    switches.iter().filter(|it| options.flags & it.0 != 0).try_for_each(|it| spec.set(it.1, ""))?;
    Ok(spec)
}
