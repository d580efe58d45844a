//! One origin's rays along one set of directions, as a bundle.
//!
//! Far from the origin, a box takes only a few of them. Those are listed, and meet boxes and triangles
//! one by one.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u16x32, u32x16};

use super::table::{GROUPS, Mask, Spans, Table};
use crate::cpu::bundles::costs;
use crate::cpu::bundles::dimmer::Dimmer;
use crate::cpu::bundles::facets::{ENDLESS, Facets, Glass, Ranges, Visit};
use crate::cpu::bundles::vectors::{LANES, LaneList, load, slabs, splat};
use crate::cpu::bundles::view::Boxes;
use crate::cpu::bundles::walk::{Bundle, Child};
use crate::cpu::lanes::set_bits;
use crate::geometry::RayFilter;
use crate::scene::bvh::Quad;
use crate::scene::record::ShapeRecord;

/// Up to so many rays go one by one.
const FEW: u32 = u32::BITS;

/// The mesh that is met, with its slot, if it is transparent.
type InSlot<'a> = Option<(u32, &'a Glass<'a>)>;

#[derive(Clone, Copy)]
pub enum Part<S: Simd> {
    /// A bit for each direction.
    Many(u32x16<S>),
    /// A bit for each place in the list.
    Few(u32),
}

/// The same for each child of a node.
#[allow(clippy::large_enum_variant, reason = "it stays in its node's frame")]
pub enum Fork<S: Simd> {
    Many([u32x16<S>; LANES]),
    Few(u32x16<S>),
}

pub struct Masks<'a, S: Simd> {
    simd: S,
    table: &'a Table,
    filter: RayFilter,
    ranges: Ranges,
    /// The directions that are not yet surely blocked, and those that may be.
    pub open: Mask,
    pub doubts: Mask,
    pub dimmer: Dimmer,
    pub cost: u64,
    /// The rays of the last part to become few, and those of them that are open.
    few: LaneList<GROUPS>,
    few_open: u32,
    /// Groups, and the triangles that they may meet.
    pairs: LaneList<GROUPS>,
}

impl<'a, S: Simd> Masks<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, table: &'a Table) -> Self {
        Self {
            simd,
            table,
            filter: RayFilter::new(),
            ranges: Ranges::ALL,
            open: Mask::default(),
            doubts: Mask::default(),
            dimmer: Dimmer::default(),
            cost: 0,
            few: LaneList::EMPTY,
            few_open: 0,
            pairs: LaneList::EMPTY,
        }
    }

    /// Sets out from the next origin with the rays that are `open`, if any are.
    #[inline(always)]
    pub fn start(&mut self, filter: RayFilter, open: Mask) -> Option<Part<S>> {
        (self.filter, self.open, self.doubts, self.cost) = (filter, open, Mask::default(), 0);
        self.ranges = Ranges::of([filter.t_min, filter.t_max]).inverted();
        self.part(open.load(self.simd)).filter(|_| filter.t_max >= 0.0)
    }

    #[inline(always)]
    fn part(&mut self, rays: u32x16<S>) -> Option<Part<S>> {
        let groups = groups_with(rays);
        if groups == 0 {
            return None;
        }
        if rays.count_ones().reduce_sum() > FEW {
            return Some(Part::Many(rays));
        }
        let (simd, rays) = (self.simd, Mask::of(rays));
        self.few.fill(
            simd,
            groups,
            #[inline(always)]
            |group| mask32x16::from_bitmask(simd, rays.0[group].into()),
        );
        self.few_open = u32::MAX;
        Some(Part::Few(u32::MAX >> (32 - self.few.len())))
    }

    #[inline(always)]
    fn fork_many(
        &mut self,
        (boxes @ [low, high], children): (&Boxes<S>, u64),
        rays: u32x16<S>,
        fork: &mut Fork<S>,
    ) -> u64 {
        *fork = Fork::Many([rays; LANES]);
        let Fork::Many(fork) = fork else { return 0 };
        let (simd, table, mut reached) = (self.simd, self.table, 0);
        let mut is_in_reach = mask32x16::from_bitmask(simd, children);
        for (axis, [least, most]) in table.extremes.into_iter().enumerate() {
            is_in_reach &= high[axis].simd_ge(least * self.filter.t_max)
                & low[axis].simd_le(most * self.filter.t_max);
        }
        let (spans, children) = (Spans::new(simd, boxes), is_in_reach.to_bitmask());
        for child in set_bits(children).map(|child| child % LANES) {
            fork[child] = table.within(simd, &spans, child, rays);
            reached |= u64::from(fork[child].simd_ne(0).any_true()) << child;
        }
        self.cost += costs::MASKED_NODE + costs::MASKED_CHILD * u64::from(children.count_ones());
        reached
    }

    /// Those that enter each box.
    #[inline(always)]
    fn fork_few(&mut self, boxes: &Boxes<S>, rays: u32) -> u32x16<S> {
        let (simd, mut reach) = (self.simd, u32x16::splat(self.simd, 0));
        for place in set_bits(rays.into()) {
            let inverse = &splat(simd, self.table.rays[self.few.item(place)].inverse);
            let [entry, exit] = slabs(boxes, inverse, f32x16::splat(simd, self.filter.t_max));
            reach = entry.simd_le(exit).select(reach | 1 << place, reach);
        }
        self.cost += costs::NODE + costs::BEAM_AT_A_NODE * u64::from(rays.count_ones());
        reach
    }

    /// Each group meets the triangles that its box may.
    #[inline(always)]
    fn meet_many<const RANGED: bool>(
        &mut self,
        facets: &Facets<S>,
        rays: u32x16<S>,
        glass: InSlot<'_>,
    ) {
        let (simd, table, each) = (self.simd, self.table, facets.each());
        let (groups, rays) = (groups_with(rays), Mask::of(rays));
        self.pairs.fill(
            simd,
            groups,
            #[inline(always)]
            |group| {
                let [middle, half] = table.boxes[group];
                let around = &[splat(simd, middle), splat(simd, half)];
                let most = each.most::<false>(0, around).min(each.most::<false>(1, around));
                most.min(each.most::<false>(2, around)).simd_ge(facets.possible.edge)
            },
        );
        for (group, triangle) in self.pairs.iter() {
            let directions = &load(simd, &table.groups[group]);
            let [is_sure, may] = facets.one(triangle).judge::<RANGED>(directions);
            let (sure, mut may) = (is_sure.to_bitmask() as u16, may.to_bitmask() as u16);
            if let Some(glass) = glass {
                let crossing = set_bits((sure & rays.0[group]).into()).map(|it| group * LANES + it);
                self.dimmer.cross(crossing, glass, (facets, triangle));
                may &= !sure;
            } else {
                self.open.0[group] &= !sure;
            }
            self.doubts.0[group] |= may & rays.0[group];
        }
        self.cost += costs::TEST * (u64::from(groups.count_ones()) + self.pairs.len() as u64);
    }

    /// Each ray meets all the triangles.
    #[inline(always)]
    fn meet_few<const RANGED: bool>(&mut self, facets: &Facets<S>, rays: u32, glass: InSlot<'_>) {
        for place in set_bits(rays.into()) {
            let ray = self.few.item(place);
            let direction = &splat(self.simd, self.table.rays[ray].direction);
            let [is_sure, mut may] = facets.each().judge::<RANGED>(direction);
            if let Some(glass) = glass {
                for triangle in set_bits(is_sure.to_bitmask()) {
                    self.dimmer.cross([ray], glass, (facets, triangle));
                }
                may &= !is_sure;
            } else {
                self.few_open &= !(u32::from(is_sure.any_true()) << place);
                self.open.0[ray / LANES] &= !(u16::from(is_sure.any_true()) << (ray % LANES));
            }
            self.doubts.0[ray / LANES] |= u16::from(may.any_true()) << (ray % LANES);
        }
        self.cost += costs::TEST * u64::from(rays.count_ones());
    }

    #[inline(always)]
    fn show<const RANGED: bool>(
        &mut self,
        (visit, glass): (&Visit<'_>, InSlot<'_>),
        cluster: &Quad,
        rays: &Part<S>,
    ) {
        // With a copy of the set-up each, a few rays find the functions in registers.
        let (simd, longest) = (self.simd, self.table.longest);
        let ends_on;
        match *rays {
            Part::Many(rays) => {
                let mut facets = Facets::from_apex(simd, visit, cluster, &self.ranges);
                ends_on = facets.drop_ends_on(longest);
                self.meet_many::<RANGED>(&facets, rays, glass);
                if let Some(facets) = facets.turned_over() {
                    self.meet_many::<false>(&facets, rays, None);
                }
            }
            Part::Few(rays) => {
                let mut facets = Facets::from_apex(simd, visit, cluster, &self.ranges);
                ends_on = facets.drop_ends_on(longest);
                self.meet_few::<RANGED>(&facets, rays, glass);
                if let Some(facets) = facets.turned_over() {
                    self.meet_few::<false>(&facets, rays, None);
                }
            }
        }
        if ends_on != 0 {
            self.give_up_at((visit, cluster, ends_on), rays);
        }
        self.cost += costs::CLUSTER;
    }

    /// Out of line, so that opaque meshes keep their loops tight.
    #[inline(never)]
    fn show_glass(
        &mut self,
        (visit, glass): (&Visit<'_>, &Glass<'_>),
        cluster: &Quad,
        rays: &Part<S>,
    ) {
        self.simd.vectorize(
            #[inline(always)]
            || self.show::<true>((visit, Some((visit.slot, glass))), cluster, rays),
        );
    }

    /// Gives up the rays that enter the boxes of some of a cluster's triangles.
    #[inline(never)]
    fn give_up_at(&mut self, (visit, cluster, lanes): (&Visit<'_>, &Quad, u64), rays: &Part<S>) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                let mut fork = self.no_fork();
                let (reached, _) =
                    self.fork((&visit.boxes(self.simd, cluster), lanes), rays, &mut fork);
                for lane in set_bits(reached) {
                    self.give_up(&match &fork {
                        Fork::Many(rays) => Part::Many(rays[lane]),
                        Fork::Few(rays) => Part::Few(rays[lane]),
                    });
                }
            },
        );
    }
}

#[inline(always)]
fn groups_with<S: Simd>(rays: u32x16<S>) -> u64 {
    rays.bitcast::<u16x32<S>>().simd_ne(0).to_bitmask()
}

impl<S: Simd> Bundle<S> for Masks<'_, S> {
    type Part = Part<S>;
    type Fork = Fork<S>;

    #[inline(always)]
    fn no_fork(&self) -> Self::Fork {
        Fork::Few(u32x16::splat(self.simd, 0))
    }

    #[inline(always)]
    fn fork(
        &mut self,
        node @ (boxes @ [low, high], children): (&Boxes<S>, u64),
        rays: &Part<S>,
        fork: &mut Self::Fork,
    ) -> (u64, f32x16<S>) {
        let reached = match *rays {
            Part::Many(rays) => self.fork_many(node, rays, fork),
            Part::Few(rays) => {
                let reach = self.fork_few(boxes, rays);
                *fork = Fork::Few(reach);
                children & reach.simd_ne(0).to_bitmask()
            }
        };
        let mut gap = f32x16::splat(self.simd, 0.0);
        for (&low, &high) in low.iter().zip(high) {
            gap += low.max(-high).max(0.0);
        }
        (reached, gap)
    }

    #[inline(always)]
    fn branch(&mut self, fork: &Self::Fork, child: Child<'_, S>) -> Option<Part<S>> {
        match fork {
            Fork::Many(rays) => self.part(rays[child.lane] & self.open.load(self.simd)),
            Fork::Few(rays) => match rays[child.lane] & self.few_open {
                0 => None,
                rays => Some(Part::Few(rays)),
            },
        }
    }

    #[inline(always)]
    fn admit(&mut self, shape: &ShapeRecord, rays: &Part<S>) -> Option<Part<S>> {
        self.filter.wants(shape.layers, shape.id).then_some(*rays)
    }

    #[inline(never)]
    fn meet(&mut self, visit: &Visit<'_>, cluster: &Quad, rays: &Part<S>) {
        if let Some(glass) = &visit.glass {
            return self.show_glass((visit, glass), cluster, rays);
        }
        self.simd.vectorize(
            #[inline(always)]
            || match self.filter.t_min > 0.0 || self.filter.t_max <= ENDLESS {
                true => self.show::<true>((visit, None), cluster, rays),
                false => self.show::<false>((visit, None), cluster, rays),
            },
        );
    }

    #[inline(always)]
    fn give_up(&mut self, rays: &Part<S>) {
        match *rays {
            Part::Many(rays) => self.doubts = Mask::of(self.doubts.load(self.simd) | rays),
            Part::Few(rays) => {
                for ray in set_bits(rays.into()).map(|place| self.few.item(place)) {
                    self.doubts.0[ray / LANES] |= 1 << (ray % LANES);
                }
            }
        }
    }

    #[inline(always)]
    fn cost(&mut self) -> &mut u64 {
        &mut self.cost
    }
}
