//! Any query, from any source, into the caller's arrays. And one ray at once.

use std::ffi::{c_char, c_void};

use planecast::named::Outputs;
use planecast::{Hit, Query, Ray, ShapeId};

use crate::batch::Batch;
use crate::options::{Options, spec};
use crate::pointers::{given, places, sized, text, wanted};
use crate::process::WORKERS;
use crate::scene::Scene;
use crate::status::*;

/// Stands for no shape.
pub const PC_NO_SHAPE: u32 = 0xFFFF_FFFF;

/// Where answers go. Start from `pc_default_results(records, capacity)`. A row is a ray, a point, a
/// listed hit or a start of a fan. All arrays but `records` may be null, and hold NaN for a miss.
#[repr(C)]
#[derive(Default)]
pub struct Results {
    pub size: u32,
    /// The rows that each array has room for.
    pub capacity: usize,
    /// Of the type that the query gives.
    pub records: *mut c_void,
    /// For lists, with one place more than there are rays: ray i has the rows from [i] to [i + 1].
    pub offsets: *mut usize,
    /// Three numbers a row: where the hit is, where a ray can leave it from, and its front's normal.
    pub points: *mut f64,
    pub spawns: *mut f64,
    pub normals: *mut f32,
    /// How far the hit is from a camera's eye, along its axis.
    pub depths: *mut f32,
    /// Set by the cast: the rows of the answer, even if they do not fit, and the rays that a GPU cast.
    pub rows: usize,
    pub gpu_rays: usize,
}

pub unsafe fn cast(
    scene: Option<&Scene>,
    (name, options): (&str, *const Options),
    batch: &Batch,
    out: &mut Results,
) -> Result {
    let (scene, room) = (given("scene", scene)?, out.capacity);
    // SAFETY: The header's rule for pointers, which holds for those within a struct too.
    let filled = unsafe {
        let spec = spec(name, options)?;
        let rays = batch.rays(spec.kind)?;
        let outputs = Outputs {
            records: places("out", out.records.cast(), room.saturating_mul(spec.kind.stride))?,
            offsets: wanted("offsets", out.offsets, rays.len().saturating_add(1))?,
            points: wanted("points", out.points.cast(), room)?,
            spawns: wanted("spawns", out.spawns.cast(), room)?,
            normals: wanted("normals", out.normals.cast(), room)?,
            depths: wanted("depths", out.depths, room)?,
        };
        WORKERS.cast((&scene.world.snapshot(), scene.backend), &spec, rays, outputs)?
    };
    (out.rows, out.gpu_rays) = (filled.rows, filled.run.gpu_rays());
    warn(&filled.warnings);
    if let Some(report) = filled.run.report().filter(|it| !it.passed()) {
        return Err(Failure(PC_ERROR_WRONG_RESULT, report.to_string()));
    }
    let short = || format!("the answer has {} rows, but `capacity` is {room}; make room", out.rows);
    if out.rows > room { Err(Failure(PC_ERROR_SHORT_BUFFER, short())) } else { Ok(()) }
}

/// Asks any `query` of any batch. Lists that do not fit are cut short. It may warn.
///
/// | query                 | is asked about | and gives                             |
/// |-----------------------|----------------|---------------------------------------|
/// | "nearest", "closest"  | rays, points   | a pc_hit each                         |
/// | "all", "overlaps"     | rays, points   | a list of pc_hit each, nearest first  |
/// | "any", "inside"       | rays, points   | a uint8_t each                        |
/// | "range", "distance"   | rays, points   | a float each, or infinity             |
/// | "count"               | rays           | a uint32_t each                       |
/// | "exposure"            | a fan          | a float for each start                |
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_cast(
    scene: Option<&Scene>,
    or_null: *const Options,
    query: *const c_char,
    batch: *const Batch,
    results: *mut Results,
) -> i32 {
    // SAFETY: The header's rule for pointers. `sized` vouches for `results` before it is borrowed.
    guard(|| unsafe {
        given("results", sized("results", results)?)?;
        let batch = given("batch", sized("batch", batch)?)?;
        cast(scene, (text("query", query)?, or_null), batch, &mut *results)
    })
}

/// One ray's first hit, passing through the shape `ignore`, on the calling thread and the CPU.
/// `point` and `normal` may be null, and are left as they are for a miss. It does not verify.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_raycast(
    scene: Option<&Scene>,
    or_null: *const Options,
    ray: Option<&Ray>,
    ignore: u32,
    out: Option<&mut Hit>,
    point: *mut f64,
    normal: *mut f32,
) -> i32 {
    guard(|| {
        // SAFETY: The header's rule for pointers.
        let (options, point, normal) = unsafe {
            let (point, normal) = (point.cast::<[f64; 3]>(), normal.cast::<[f32; 3]>());
            (sized("options", or_null)?, point.as_mut(), normal.as_mut())
        };
        if options.is_some_and(|it| !it.are_plain()) {
            return Err(invalid("options", "have a flag or a limit for batches; use pc_cast"));
        }
        let (ray, out) = (given("ray", ray)?, given("out", out)?);
        let ignore = (ignore != PC_NO_SHAPE).then(|| ShapeId::new(ignore));
        given("scene", scene)?.world.read(|world| {
            *out = Hit::MISS;
            let query = options.map_or(Query::new(), Options::query);
            let Some((hit, at)) = world.raycast(ray, &query, ignore)? else { return Ok(()) };
            *out = hit;
            point.into_iter().for_each(|it| *it = world.point_at(&at, &hit).unwrap_or(*it));
            normal.into_iter().for_each(|it| *it = world.normal_at(&at, &hit).unwrap_or(*it));
            Ok(())
        })
    })
}
