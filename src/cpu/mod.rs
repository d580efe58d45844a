//! The CPU backend: SIMD chosen at run time, on all of rayon's threads.

mod bundles;
mod child_order;
pub(crate) mod collect;
mod columns;
mod corners;
mod ends;
pub(crate) mod fan_order;
mod field;
mod filters;
mod findings;
mod lanes;
pub mod ledger;
pub mod lists;
mod loader;
pub(crate) mod near;
mod packet;
pub(crate) mod plane;
mod rect_lanes;
pub(crate) mod scalar;
pub(crate) mod scene;
mod scene_planes;
mod search;
mod sheared_lanes;
mod slabs;
mod sums;
pub(crate) mod tiles;
pub(crate) mod transmission;
mod traverse;
mod triangles;
mod visits;
pub(crate) mod voxels;
mod wave;
mod wavefront;

#[cfg(all(test, own_device))]
pub(crate) use slabs::{MIN_SLOPE, SHORT_DIRECTION};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Simd,
    /// The reference that the SIMD code must equal: plain scalar code on the calling thread.
    OneByOne,
}

/// Every SIMD level that this machine can run.
#[cfg(test)]
fn levels() -> Vec<fearless_simd::Level> {
    use fearless_simd::Level;
    let best = Level::new();
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_mut))]
    let mut levels = vec![Level::baseline(), best];
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        best.as_sse4_2().map(Level::Sse4_2).into_iter().chain(best.as_avx2().map(Level::Avx2)),
    );
    levels
}
