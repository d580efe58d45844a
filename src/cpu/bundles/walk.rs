//! Takes a bundle of rays through a scene's wide trees, nearest child first.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16};

use super::facets::{Glass, Visit};
use super::vectors::{LANES, splat};
use super::view::{Boxes, Pencil, View};
use super::wide::Wide;
use super::{Context, costs};
use crate::cancel::CancelToken;
use crate::cpu::lanes::set_bits;
use crate::geometry::OpenEnds;
use crate::scene::bvh::{EMPTY, LEAF, Quad};
use crate::scene::record::{MeshFrame, ShapeRecord};

/// The rays of a pencil, and what they have found.
pub trait Bundle<S: Simd> {
    /// Some of the rays.
    type Part: Copy;
    /// Which go to each child of a node.
    type Fork;

    /// A place for one.
    fn no_fork(&self) -> Self::Fork;
    /// Returns a bit for each of `children` that any reach, and how far away each is.
    fn fork(
        &mut self,
        node: (&Boxes<S>, u64),
        rays: &Self::Part,
        fork: &mut Self::Fork,
    ) -> (u64, f32x16<S>);
    /// Those that a child still matters to, if any.
    fn branch(&mut self, fork: &Self::Fork, child: Child<'_, S>) -> Option<Self::Part>;
    /// Those that want a shape, if any.
    fn admit(&mut self, shape: &ShapeRecord, rays: &Self::Part) -> Option<Self::Part>;
    fn meet(&mut self, visit: &Visit<'_>, cluster: &Quad, rays: &Self::Part);
    /// Leaves some to the plain traversal.
    fn give_up(&mut self, rays: &Self::Part);
    /// What it has taken so far.
    fn cost(&mut self) -> &mut u64;
}

/// One of a node's children.
#[derive(Clone, Copy)]
pub struct Child<'a, S: Simd> {
    pub boxes: &'a Boxes<S>,
    pub lane: usize,
    pub is_leaf: bool,
}

impl<S: Simd> Child<'_, S> {
    #[inline(always)]
    pub fn in_every_lane(&self, simd: S) -> Boxes<S> {
        let ([[a, b, c], [x, y, z]], lane) = (self.boxes, self.lane);
        [splat(simd, [a[lane], b[lane], c[lane]]), splat(simd, [x[lane], y[lane], z[lane]])]
    }
}

/// Shows `bundle` all that its `rays` may meet, which are `count` in number.
#[inline(always)]
pub fn walk<S: Simd, B: Bundle<S>>(
    simd: S,
    (context, pencil): (&Context<'_>, &Pencil),
    bundle: &mut B,
    (rays, count): (&B::Part, usize),
) {
    *bundle.cost() = costs::WALK;
    // Its budget keeps a walk short, so it need not look again.
    if context.search.cancel.is_some_and(CancelToken::poll) {
        return;
    }
    let Some(view) = View::new(pencil, &context.world) else { return bundle.give_up(rays) };
    let (budget, last) = (context.budget(count), (&context.world, view));
    Walk { simd, context, pencil, bundle, budget, last }.enter(
        (Wide::Stored(context.shapes()), &view),
        None,
        rays,
    );
}

struct Walk<'a, S, B> {
    simd: S,
    context: &'a Context<'a>,
    pencil: &'a Pencil,
    bundle: &'a mut B,
    budget: u64,
    /// The parts of a model are mostly placed alike, and so share a view.
    last: (&'a MeshFrame, View),
}

impl<'a, S: Simd, B: Bundle<S>> Walk<'a, S, B> {
    /// The tree is that of the mesh that is visited, or else the scene's.
    #[inline(always)]
    fn enter(&mut self, tree: (Wide<'_>, &View), visit: Option<&Visit<'_>>, rays: &B::Part) {
        match tree.0.root() {
            EMPTY => {}
            LEAF => self.meet(visit, &tree.0.cluster(0), rays),
            root => self.descend(tree, visit, root, rays),
        }
    }

    #[inline(never)]
    fn descend(
        &mut self,
        (tree, view): (Wide<'_>, &View),
        visit: Option<&Visit<'_>>,
        index: u32,
        rays: &B::Part,
    ) {
        let simd = self.simd;
        simd.vectorize(
            #[inline(always)]
            || {
                if *self.bundle.cost() > self.budget {
                    return self.bundle.give_up(rays);
                }
                let (boxes, links) = tree.node(simd, index);
                let (children, links) = (links.simd_ne(EMPTY).to_bitmask(), links.to_array());
                let boxes = view.boxes(simd, &boxes);
                let mut fork = self.bundle.no_fork();
                let (reached, distances) = self.bundle.fork((&boxes, children), rays, &mut fork);
                let order = nearest_first(simd, distances, reached);
                for child in order.iter().take(reached.count_ones() as usize) {
                    let lane = usize::from(*child) % LANES;
                    let (is_leaf, index) = (links[lane] >= LEAF, links[lane] & !LEAF);
                    match self.bundle.branch(&fork, Child { boxes: &boxes, lane, is_leaf }) {
                        Some(rays) if is_leaf => self.meet(visit, &tree.cluster(index), &rays),
                        Some(rays) => self.descend((tree, view), visit, index, &rays),
                        None => {}
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn meet(&mut self, visit: Option<&Visit<'_>>, cluster: &Quad, rays: &B::Part) {
        match visit {
            Some(visit) => self.bundle.meet(visit, cluster, rays),
            None => self.visit(cluster[0], rays),
        }
    }

    #[inline(never)]
    fn visit(&mut self, slot: u32, rays: &B::Part) {
        let (search, pencil) = (&self.context.search, self.pencil);
        let shape = &search.store.records[slot as usize];
        self.simd.vectorize(
            #[inline(always)]
            || {
                let Some(rays) = &self.bundle.admit(shape, rays) else { return };
                let (mesh, frame) = (&search.store.slots[slot as usize].mesh, shape.mesh_frame());
                let Some((mesh, view)) = mesh.as_ref().and_then(|it| Some((it, self.view(frame)?)))
                else {
                    return self.bundle.give_up(rays);
                };
                let visit = Visit {
                    view,
                    open_start: (pencil.ends != OpenEnds::Neither)
                        .then(|| pencil.anchor.position()),
                    slot,
                    tree: mesh.0.tree(),
                    frame,
                    culls: search.culls(shape),
                    glass: self.context.sees_through(shape).then(|| Glass::new(shape, mesh)),
                };
                *self.bundle.cost() += costs::MESH;
                self.enter((Wide::of(visit.tree), &visit.view), Some(&visit), rays);
            },
        );
    }

    #[inline(always)]
    fn view(&mut self, frame: &'a MeshFrame) -> Option<View> {
        if !View::serves_both(self.last.0, frame) {
            *self.bundle.cost() += costs::VIEW;
            self.last = (frame, View::new(self.pencil, frame)?);
        }
        Some(self.last.1)
    }
}

/// The lanes that are among the bits of `chosen`, by their distances, none of which is negative.
#[inline(always)]
fn nearest_first<S: Simd>(simd: S, distances: f32x16<S>, chosen: u64) -> [u8; LANES] {
    // The lowest bits make way for the lane, so that none tie.
    let lanes = i32x16::from_fn(simd, |lane| lane as i32);
    let keys = distances.to_bits().cast_signed() & 0x7fff_fff0 | lanes;
    let keys = mask32x16::from_bitmask(simd, chosen).select(keys, i32x16::splat(simd, i32::MAX));
    let mut order = [0; LANES];
    for lane in set_bits(chosen) {
        let nearer = keys.simd_lt(keys[lane % LANES]).to_bitmask().count_ones();
        order[nearer as usize % LANES] = lane as u8;
    }
    order
}
