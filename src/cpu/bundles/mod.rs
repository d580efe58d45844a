//! Fast paths for rays that share an origin or a direction.
//!
//! Such rays meet a triangle in functions that are affine in the ray, and can be set up once. Each
//! path is a filter: it answers where a derived bound shows what the exact test would say, and leaves
//! the other rays to the plain traversal. So no answer depends on the path. The [`planner`] chooses.

mod beams;
mod costs;
mod facets;
mod mask_fan;
pub mod planner;
mod quads;
mod raster;
mod shadows;
mod sight;
mod sweep;
#[cfg(test)]
mod tests;
mod trial;
mod view;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::scene_planes::ScenePlanes;
use super::search::Search;
use crate::blocks::for_each_block;
use crate::geometry::vector::max_abs;
use crate::geometry::{FanOrigin, OpenEnds, Rays};
use crate::scene::Query;
use crate::scene::record::MeshFrame;
use facets::Visit;
use view::{Pencil, View};

/// What all the paths of one cast share.
pub struct Context<'a> {
    level: Level,
    search: Search<'a>,
    planes: &'a ScenePlanes,
    /// The scene's own tree, as a mesh that stands where it is.
    world: MeshFrame,
    /// What the plain traversal is expected to take for a ray.
    plain: u64,
    /// Whether every trial succeeds, as tests need.
    is_forced: bool,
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
        Self { level, search, planes, world, plain, is_forced: false }
    }

    #[inline(always)]
    fn query(&self) -> &Query {
        &self.search.query
    }

    /// What a walk for so many rays may take before it leaves them to the plain traversal.
    #[inline(always)]
    fn budget(&self, rays: usize) -> u64 {
        costs::PATIENCE * self.plain * rays.max(64) as u64
    }

    /// The shape in a slot as a pencil meets it. `None` if only the plain traversal can.
    #[inline(never)]
    fn visit<S: Simd>(&self, simd: S, pencil: &Pencil, slot: u32) -> Option<Visit<'a, S>> {
        let store = self.search.store;
        let (shape, mesh) =
            (&store.records[slot as usize], store.slots[slot as usize].mesh.as_ref()?);
        Some(Visit {
            view: simd.vectorize(
                #[inline(always)]
                || View::new(simd, pencil, shape.mesh_frame()),
            )?,
            open_start: (pencil.ends != OpenEnds::Neither).then(|| pencil.anchor.position()),
            tree: &mesh.0.tree,
            frame: shape.mesh_frame(),
            culls: self.search.culls(shape),
        })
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
}

/// The rays in a thread's task.
const TASK: usize = 1 << 14;

/// Casts on the calling thread, by the plain traversal.
pub type Plain<'a, T> = &'a (dyn Fn(Rays<'_>, &mut [T]) + Sync);

impl Tally {
    /// Each ray that was left, with its answer. `filler` is any value.
    fn finish<T: Copy>(
        self,
        rays: Rays<'_>,
        filler: T,
        plain: Plain<'_, T>,
    ) -> impl Iterator<Item = (usize, T)> + use<T> {
        let mut answers = vec![filler; self.left.len()];
        if !answers.is_empty() {
            plain(rays.gather(&self.left).as_rays(), &mut answers);
        }
        self.left.into_iter().zip(answers)
    }
}

/// Has `cast` answer each row in sorted parts, given the row and the part's first place, and takes each
/// answer from its place.
fn in_sorted_rows<T: Copy + Send + Sync>(
    answers: &mut [T],
    places: &[u32],
    cast: impl Fn(usize, usize, &mut [T]) + Sync,
) {
    for_each_block(answers, places.len(), |start, answers| {
        let mut sorted = vec![answers[0]; places.len()];
        for_each_block(&mut sorted, TASK, |first, sorted| {
            cast(start / places.len(), first, sorted)
        });
        for_each_block(answers, 4 * TASK, |first, answers| {
            answers
                .iter_mut()
                .zip(&places[first..])
                .for_each(|(answer, &place)| *answer = sorted[place as usize]);
        });
    });
}
