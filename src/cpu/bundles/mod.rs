//! Fast paths for rays that share an origin or a direction.
//!
//! Such rays meet a triangle in functions that are affine in the ray, and can be set up once. Each
//! path is a filter: it answers where a derived bound shows what the exact test would say, and leaves
//! the other rays to the plain traversal. So no answer depends on the path. The [`planner`] chooses.

mod beams;
mod costs;
mod dimmer;
mod facets;
mod lights;
mod mask_fan;
pub mod planner;
mod raster;
mod shadows;
mod sight;
mod sorted_fan;
mod sweep;
#[cfg(test)]
mod tests;
mod trial;
mod vectors;
mod view;
mod walk;
mod wide;

use std::sync::OnceLock;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::scene_planes::ScenePlanes;
use super::search::Search;
use crate::geometry::vector::max_abs;
use crate::geometry::{FanOrigin, OpenEnds, RayFilter, Rays};
use crate::scene::Query;
use crate::scene::bvh::WideTree;
use crate::scene::record::{MeshFrame, ShapeRecord};

/// What all the paths of one cast share.
pub struct Context<'a> {
    level: Level,
    search: Search<'a>,
    planes: &'a ScenePlanes,
    /// The scene's own tree, as a mesh that stands where it is.
    world: MeshFrame,
    shapes: OnceLock<WideTree>,
    /// What the plain traversal is expected to take for a ray.
    plain: u64,
    /// Whether every trial succeeds, as tests need.
    is_forced: bool,
    /// Whether light passes through transparent shapes, as in an exposure.
    transmits: bool,
}

impl<'a> Context<'a> {
    pub fn new(level: Level, search: Search<'a>, planes: &'a ScenePlanes) -> Self {
        let bounds = search.nodes[0].bounds();
        let world = MeshFrame {
            rows: FanOrigin::at([0.0; 3]).rows,
            magnitude: max_abs(bounds.min).max(max_abs(bounds.max)),
            gain: 1.0,
            ..MeshFrame::zeroed()
        };
        let plain = costs::plain(search.store, dispatch!(level, simd => lanes(simd)));
        let (shapes, is_forced, transmits) = Default::default();
        Self { level, search, planes, world, shapes, plain, is_forced, transmits }
    }

    #[inline(always)]
    fn query(&self) -> &Query {
        &self.search.query
    }

    /// Whether a hit on this shape only dims a ray.
    #[inline(always)]
    fn sees_through(&self, shape: &ShapeRecord) -> bool {
        self.transmits && shape.material.is_transparent()
    }

    /// What all of a batch's rays may hit, and which of their ends are open.
    fn rules(&self, rays: &Rays<'_>) -> (RayFilter, OpenEnds) {
        (self.query().filter(), rays.open_ends(self.query().touching()))
    }

    /// What a walk for so many rays may take before it leaves them to the plain traversal.
    #[inline(always)]
    fn budget(&self, rays: usize) -> u64 {
        costs::PATIENCE * self.plain * rays.max(64) as u64
    }

    #[inline(always)]
    fn shapes(&self) -> &WideTree {
        self.shapes.get_or_init(|| WideTree::over_shapes(self.search.nodes))
    }
}

fn lanes<S: Simd>(_: S) -> usize {
    S::f32s::LEN
}

/// What a path spent on some rays, and those that it left.
#[derive(Default)]
pub struct Tally {
    cost: u64,
    left: Vec<usize>,
    /// The rays that only transparent meshes are in the way of, with the share of light that each keeps.
    dimmed: Vec<(usize, f32)>,
}

/// The rays in a thread's task.
const TASK: usize = 1 << 14;

/// Casts on the calling thread, by the plain traversal.
pub type Plain<'a, T> = &'a (dyn Fn(Rays<'_>, &mut [T]) + Sync);

impl Tally {
    /// Each ray that was left, with its answer. `index_of` says which of `rays` that is, and `filler`
    /// is any value.
    fn finish<T: Copy>(
        self,
        (rays, index_of): (Rays<'_>, impl Fn(usize) -> usize),
        filler: T,
        plain: Plain<'_, T>,
    ) -> Vec<(usize, T)> {
        let mut answers = vec![filler; self.left.len()];
        if !answers.is_empty() {
            let indices = Vec::from_iter(self.left.iter().copied().map(index_of));
            plain(rays.gather(&indices).as_rays(), &mut answers);
        }
        self.left.into_iter().zip(answers).collect()
    }
}
