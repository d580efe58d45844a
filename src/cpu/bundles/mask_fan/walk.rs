//! One origin's way through the tree with one set of directions, a step at a time.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, u16x32};

use super::table::{GROUPS, Mask, Spans, Table};
use crate::cpu::bundles::facets::{ENDLESS, Facets, Ranges, Visit};
use crate::cpu::bundles::quads::{quads, ranks};
use crate::cpu::bundles::view::{Pencil, View};
use crate::cpu::bundles::{Context, costs};
use crate::cpu::lanes::set_bits;
use crate::cpu::slabs::has_children;
use crate::geometry::{FanOrigin, OpenEnds, RayFilter};
use crate::scene::bvh::{EMPTY, LEAF, Node, WIDTH};

/// Rays that would need a deeper stack are left to the plain traversal.
const DEPTH: usize = 64;

// What a walk is at, if not a node. They are numbers, since arithmetic on them takes no branch.
const PACK: usize = 1;
/// A shape, or the end of a tree.
const TURN: usize = 2;
/// Anything that no open ray reaches.
const NOTHING: usize = 3;

pub struct Walk<'a, S: Simd> {
    pub row: usize,
    /// The directions that are not yet surely blocked, and those that may be.
    pub open: Mask,
    pub doubts: Mask,
    pub cost: u64,
    budget: u64,
    pencil: Pencil,
    filter: RayFilter,
    ranges: Ranges,
    /// Those of the tree that it is in.
    view: View<S>,
    nodes: &'a [Node],
    leaves: usize,
    world: View<S>,
    visit: Option<Visit<'a, S>>,
    /// Where it is, and with which rays.
    link: u32,
    rays: Mask,
    spans: Spans<S>,
    distances: f32x4<S>,
    children: u64,
    facets: Facets<S>,
    /// `EMPTY` marks the end of a tree.
    top: usize,
    links: [u32; DEPTH],
    masks: [Mask; DEPTH],
}

impl<'a, S: Simd> Walk<'a, S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self {
            row: 0,
            open: Mask::default(),
            doubts: Mask::default(),
            cost: 0,
            budget: 0,
            pencil: Pencil::new(FanOrigin::at([0.0; 3]), 0.0, OpenEnds::Neither),
            filter: RayFilter::new(),
            ranges: Ranges::ALL,
            view: View::none(simd),
            nodes: &[],
            leaves: TURN,
            world: View::none(simd),
            visit: None,
            link: EMPTY,
            rays: Mask::default(),
            spans: Spans::none(simd),
            distances: f32x4::splat(simd, 0.0),
            children: 0,
            facets: Facets::none(simd),
            top: 0,
            links: [EMPTY; DEPTH],
            masks: [Mask::default(); DEPTH],
        }
    }

    /// Sets out with the rays that are `open`.
    #[inline(always)]
    pub fn start(
        &mut self,
        simd: S,
        context: &Context<'a>,
        (pencil, filter): (Pencil, RayFilter),
        open: Mask,
    ) {
        (self.pencil, self.filter, self.open, self.doubts) =
            (pencil, filter, open, Mask::default());
        self.ranges = Ranges::of([filter.t_min, filter.t_max]).inverted();
        self.budget = context.budget(open.load(simd).count_ones().reduce_sum() as usize);
        (self.cost, self.top, self.nodes, self.visit) =
            (costs::WALK, 0, context.search.nodes, None);
        self.push(EMPTY, open);
        match View::new(simd, &pencil, &context.world) {
            _ if filter.t_max < 0.0 => {}
            Some(view) => {
                (self.view, self.world) = (view, view);
                self.push(context.search.lone_mesh().map_or(0, |slot| LEAF | slot), open);
            }
            None => self.doubts = open,
        }
    }

    #[inline(always)]
    fn push(&mut self, link: u32, rays: Mask) {
        (self.links[self.top % DEPTH], self.masks[self.top % DEPTH]) = (link, rays);
        self.top += 1;
    }

    /// Moves on to 0 for a node, [`PACK`], [`TURN`] or [`NOTHING`].
    #[inline(always)]
    pub fn pop(&mut self, simd: S) -> usize {
        self.top -= 1;
        let (link, rays) = (
            self.links[self.top % DEPTH],
            self.masks[self.top % DEPTH].load(simd) & self.open.load(simd),
        );
        (self.link, self.rays) = (link, Mask::of(rays));
        let is_idle = rays.simd_eq(0).all_true() & (link != EMPTY);
        let place = (link / LEAF) as usize * self.leaves
            + usize::from(link == EMPTY) * (TURN - self.leaves);
        place | (usize::from(is_idle) * NOTHING)
    }

    #[inline(always)]
    fn give_up(&mut self, simd: S) {
        self.doubts = Mask::of(self.doubts.load(simd) | self.rays.load(simd));
    }

    /// Enters or leaves a mesh, or gives some rays up. Returns whether the walk goes on.
    #[inline(always)]
    pub fn turn(&mut self, simd: S, context: &Context<'a>) -> bool {
        if self.link == EMPTY {
            (self.view, self.nodes, self.leaves) = (self.world, context.search.nodes, TURN);
            return self.visit.take().is_some();
        }
        let shape = &context.search.store.records[(self.link & !LEAF) as usize];
        if self.filter.wants(shape.layers, shape.id) {
            self.visit = context.visit(simd, &self.pencil, self.link & !LEAF);
            match self.visit {
                Some(Visit { view, tree, .. }) => {
                    (self.view, self.nodes, self.leaves) = (view, &tree.nodes, PACK);
                    self.cost += costs::MESH;
                    self.push(EMPTY, self.rays);
                    self.push(tree.root(true), self.rays);
                }
                None => self.give_up(simd),
            }
        }
        true
    }

    /// The first half of a node's step.
    #[inline(always)]
    pub fn measure(&mut self, simd: S, table: &Table) {
        let node = &self.nodes[self.link as usize];
        let boxes @ [low, high] = self.view.boxes(simd, node);
        let [x, y, z, _] = quads(low.max(-high).max(0.0));
        let is_in_range = x.max(y).max(z).simd_le(self.filter.t_max * table.longest);
        self.children = (has_children(simd, node) & is_in_range).to_bitmask();
        (self.spans, self.distances) = (Spans::new(simd, boxes), x + y + z);
        self.cost += costs::MASKED_NODE;
        // Entering a mesh takes two places, and even a node that is given up writes to four.
        if self.cost > self.budget || self.top + 2 * WIDTH + 2 > DEPTH {
            self.give_up(simd);
            self.children = 0;
        }
    }

    #[inline(always)]
    pub fn descend(&mut self, simd: S, table: &Table) {
        let (mut masks, mut reached) = ([self.rays.load(simd); WIDTH], 0);
        for (child, rays) in masks.iter_mut().enumerate() {
            *rays = table.within(simd, &self.spans, child, *rays);
            reached |= u64::from(rays.simd_ne(0).any_true()) << child;
        }
        let (links, reached) = (self.nodes[self.link as usize].links, reached & self.children);
        for (child, rank) in ranks(simd, self.distances, reached).into_iter().enumerate() {
            let place = (self.top + rank) % DEPTH;
            (self.links[place], self.masks[place]) = (links[child], Mask::of(masks[child]));
        }
        self.top += reached.count_ones() as usize;
    }

    /// Sets a pack up, and returns a bit for each group that has to [meet](Self::meet) it.
    #[inline(always)]
    pub fn set_up(&mut self, simd: S, table: &Table) -> u64 {
        let Some(visit) = &self.visit else { return 0 };
        let facets = Facets::from_apex(
            simd,
            visit,
            &visit.tree.packs[(self.link & !LEAF) as usize],
            &self.ranges,
        );
        let groups = self.rays.load(simd).bitcast::<u16x32<S>>().simd_ne(0).to_bitmask();
        self.cost += costs::PACK + costs::GROUP_AT_A_PACK * u64::from(groups.count_ones());
        self.facets = facets;
        if facets.edge_on != 0 {
            self.meet_from_behind(simd, table, groups);
        }
        groups
    }

    #[inline(never)]
    fn meet_from_behind(&mut self, simd: S, table: &Table, groups: u64) {
        simd.vectorize(
            #[inline(always)]
            || {
                let front = self.facets;
                self.facets = front.turned_over(simd);
                for group in set_bits(groups) {
                    self.meet(simd, table, group);
                }
                self.facets = front;
            },
        );
    }

    #[inline(always)]
    pub fn meet(&mut self, simd: S, table: &Table, group: usize) {
        let (group, facets, directions) = (group % GROUPS, &self.facets, table.group(simd, group));
        let [mut is_sure, mut may] = [SimdMask::splat(simd, false); 2];
        // Within a triangle's edges, a ray with no range has nothing to ask of its plane.
        if self.filter.t_min > 0.0 || self.filter.t_max <= ENDLESS {
            for triangle in 0..4 {
                let found = facets.judge::<false>(triangle, &directions);
                (is_sure, may) = (found[0] | is_sure, found[1] | may);
            }
        } else {
            for triangle in 0..4 {
                let inset = facets.inset::<false>(triangle, &directions);
                is_sure |= inset.simd_gt(facets.sure.edge[triangle]);
                may |= inset.simd_ge(facets.possible.edge[triangle]);
            }
        }
        self.open.0[group] &= !is_sure.to_bitmask() as u16;
        self.doubts.0[group] |= may.to_bitmask() as u16 & self.rays.0[group];
    }
}
