//! [`pc_cast`](crate::cast::pc_cast) for packed floats, with a function for each query.

use std::ptr::null_mut;

use planecast::{Backend, Hit, Ray};

use crate::batch::{Batch, PC_PACKED_RAYS, PC_POINTS};
use crate::cast::{PC_NO_SHAPE, Results, cast, pc_raycast};
use crate::options::Options;
use crate::pointers::{Vectors, places, sized};
use crate::scene::Scene;
use crate::status::guard;

/// `lists` has the offsets and the capacity.
unsafe fn ask<T, Record>(
    (scene, name, options): (Option<&Scene>, &str, *const Options),
    (source, data, count): (u32, *const T, usize),
    out: *mut Record,
    lists: Option<(*mut usize, usize)>,
) -> i32 {
    let starts = Vectors { data: data.cast(), count, ..Vectors::default() };
    let (offsets, capacity) = lists.unwrap_or((null_mut(), count));
    let mut out = Results { records: out.cast(), offsets, capacity, ..Results::default() };
    let batch = Batch { source, starts, ..Batch::default() };
    // SAFETY: The header's rule for pointers.
    guard(|| unsafe {
        places("offsets", offsets, if lists.is_some() { count } else { 0 })?;
        cast(scene, (name, options), &batch, &mut out)
    })
}

/// Each ray's first hit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_nearest(
    scene: Option<&Scene>,
    or_null: *const Options,
    rays: *const Ray,
    count: usize,
    out: *mut Hit,
) -> i32 {
    // SAFETY: The header's rule for pointers.
    unsafe {
        let is_plain = sized("options", or_null).is_ok_and(|it| it.is_none_or(Options::are_plain));
        if count == 1 && is_plain && scene.is_some_and(|it| it.backend != Backend::Gpu) {
            let (ray, none) = (rays.as_ref(), null_mut());
            return pc_raycast(scene, or_null, ray, PC_NO_SHAPE, out.as_mut(), none, none.cast());
        }
        ask((scene, "nearest", or_null), (PC_PACKED_RAYS, rays, count), out, None)
    }
}

/// Whether each ray hits anything.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_any(
    scene: Option<&Scene>,
    or_null: *const Options,
    rays: *const Ray,
    count: usize,
    out: *mut u8,
) -> i32 {
    // SAFETY: The header's rule for pointers.
    unsafe { ask((scene, "any", or_null), (PC_PACKED_RAYS, rays, count), out, None) }
}

/// The number of each ray's hits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_count(
    scene: Option<&Scene>,
    or_null: *const Options,
    rays: *const Ray,
    count: usize,
    out: *mut u32,
) -> i32 {
    // SAFETY: The header's rule for pointers.
    unsafe { ask((scene, "count", or_null), (PC_PACKED_RAYS, rays, count), out, None) }
}

/// The `t` of each ray's first hit, or infinity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_ranges(
    scene: Option<&Scene>,
    or_null: *const Options,
    rays: *const Ray,
    count: usize,
    out: *mut f32,
) -> i32 {
    // SAFETY: The header's rule for pointers.
    unsafe { ask((scene, "range", or_null), (PC_PACKED_RAYS, rays, count), out, None) }
}

/// Every hit of each ray. `offsets` is laid out as in `pc_results`, but may not be null. Its last
/// is the capacity needed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_all(
    scene: Option<&Scene>,
    or_null: *const Options,
    rays: *const Ray,
    count: usize,
    out: *mut Hit,
    capacity: usize,
    offsets: *mut usize,
) -> i32 {
    let lists = Some((offsets, capacity));
    // SAFETY: The header's rule for pointers.
    unsafe { ask((scene, "all", or_null), (PC_PACKED_RAYS, rays, count), out, lists) }
}

/// Whether each point, of three floats, is inside something.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_inside(
    scene: Option<&Scene>,
    or_null: *const Options,
    points: *const f32,
    count: usize,
    out: *mut u8,
) -> i32 {
    // SAFETY: The header's rule for pointers.
    unsafe { ask((scene, "inside", or_null), (PC_POINTS, points, count), out, None) }
}

/// The closest surface to each point, as a hit whose `t` is the distance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_closest(
    scene: Option<&Scene>,
    or_null: *const Options,
    points: *const f32,
    count: usize,
    out: *mut Hit,
) -> i32 {
    // SAFETY: The header's rule for pointers.
    unsafe { ask((scene, "closest", or_null), (PC_POINTS, points, count), out, None) }
}

/// Only that distance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_distance(
    scene: Option<&Scene>,
    or_null: *const Options,
    points: *const f32,
    count: usize,
    out: *mut f32,
) -> i32 {
    // SAFETY: The header's rule for pointers.
    unsafe { ask((scene, "distance", or_null), (PC_POINTS, points, count), out, None) }
}

/// The shapes within the options' radius of each point, listed as by `pc_all`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pc_overlaps(
    scene: Option<&Scene>,
    or_null: *const Options,
    points: *const f32,
    count: usize,
    out: *mut Hit,
    capacity: usize,
    offsets: *mut usize,
) -> i32 {
    let lists = Some((offsets, capacity));
    // SAFETY: The header's rule for pointers.
    unsafe { ask((scene, "overlaps", or_null), (PC_POINTS, points, count), out, lists) }
}
