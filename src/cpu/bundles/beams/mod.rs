//! Blocks of neighbouring rays as beams, a tile of which goes through the tree as a bundle.
//!
//! What a beam's rays keep of the triangles that it reaches is up to a [`Film`].

mod depths;
mod exact;
mod first_hits;
mod hulls;
mod pixels;
mod shades;
mod sides;
mod strip;
mod tile;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};

pub use depths::Depths;
pub use first_hits::FirstHits;
pub use pixels::{Pinhole, SIDE};
pub use shades::{Shades, mark, unmarked};
pub use sides::{FromApex, Parallel};
pub use strip::RAYS;

use super::facets::{Facets, Glass, PLANE, Visit};
use super::vectors::{LANES, LaneList, affine};
use super::view::Boxes;
use super::walk::{Bundle, Child, walk};
use super::{Context, costs};
use crate::cpu::lanes::set_bits;
use crate::geometry::{OpenEnds, RayFilter};
use crate::scene::bvh::Quad;
use crate::scene::record::ShapeRecord;
use exact::Met;
use sides::Sides;
use strip::{BEAMS, GROUPS, RayBits, groups_of};
use tile::{Aim, Tile};

/// Where no more beams than this reach a box, each of their rays is tested too. Small boxes fall
/// between rays, or behind their hits.
const FEW_BEAMS: u32 = 4;
/// The same for a cluster's box.
const FEW_AT_A_CLUSTER: u32 = 10;
/// If no more of a beam's rays than this enter that, they are strays there.
const MOST_STRAYS: u32 = 10;

/// A cluster as a film is shown it.
pub struct Shot<'a, S: Simd> {
    pub facets: &'a Facets<S>,
    pub slot: u32,
    pub glass: Option<&'a Glass<'a>>,
    /// The number of its first triangle.
    pub first: u32,
    /// Each beam, with each triangle that it may meet.
    pub pairs: &'a LaneList<BEAMS>,
    /// By group, the rays that are to meet all the triangles instead.
    pub strays: &'a LaneList<GROUPS>,
}

/// What the rays of a tile have found.
pub trait Film<S: Simd> {
    /// Whether any hit will do. Then it is shown [folded](Facets::folded) facets.
    const TAKES_ANY: bool;

    /// How far anything matters to a beam, in lengths of its directions. It is negative once nothing does.
    fn end(&self, beam: usize) -> f32;
    /// Those of a beam's rays that enter a box, and to which anything from these `t` on matters.
    fn wanting(&self, beam: usize, entries: [(mask32x16<S>, f32x16<S>); 2]) -> u32;
    fn expose(&mut self, tile: &Tile<'_, S>, shot: &Shot<'_, S>);
}

/// Takes one tile after another through a scene.
pub struct Beams<'a, S: Simd, P, F> {
    simd: S,
    pub tile: Tile<'a, S>,
    pub film: F,
    /// That of the last tile.
    pub cost: u64,
    /// Those of its rays that are left to the plain traversal.
    left: RayBits,
    sides: P,
    ends: [f32; BEAMS],
    pairs: LaneList<BEAMS>,
    /// Those in the box of the last leaf, and their beams. A mesh of one cluster has its shape's box.
    strays: LaneList<GROUPS>,
    sparse: u32,
    /// The packs that the last tile was shown. Four times a place here, plus a lane, numbers a triangle.
    met: Vec<Met>,
}

impl<S: Simd, P: Sides<S>, F: Film<S>> Beams<'_, S, P, F> {
    /// For rays with these `ends`, all of which pass `filter`.
    #[inline(always)]
    pub fn new(simd: S, (filter, ends): (RayFilter, OpenEnds), film: F) -> Self {
        Self {
            simd,
            tile: Tile::new(simd, filter, ends),
            film,
            cost: 0,
            left: [0; BEAMS],
            sides: P::default(),
            ends: [0.0; BEAMS],
            pairs: LaneList::EMPTY,
            strays: LaneList::EMPTY,
            sparse: 0,
            met: Vec::new(),
        }
    }

    /// Shows the film all that the tile's rays may meet.
    #[inline(always)]
    fn walk(&mut self, context: &Context<'_>) {
        self.met.clear();
        self.forget_strays();
        self.sides.aim(&self.tile);
        self.left = [0; BEAMS];
        for (beam, end) in self.ends.iter_mut().enumerate() {
            *end = if self.tile.live[beam] == 0 { -1.0 } else { self.film.end(beam) };
        }
        let (pencil, beams) = (self.tile.pencil, self.reaching(0.0));
        walk(self.simd, (context, &pencil), self, (&beams, RAYS));
    }

    #[inline(always)]
    fn forget_strays(&mut self) {
        self.strays.clear();
        self.sparse = 0;
    }

    /// The beams to which something at `t` may matter.
    #[inline(always)]
    fn reaching(&self, t: f32) -> u32 {
        let mut beams = 0;
        for (half, ends) in self.ends.as_chunks().0.iter().enumerate() {
            let reaches = f32x16::load_array_ref(self.simd, ends).simd_ge(t);
            beams |= (reaches.to_bitmask() as u32) << (LANES * half);
        }
        beams
    }

    /// Those of `beams` that have any ray in a child's box. It `LISTS` their strays.
    #[inline(always)]
    fn sift<const LISTS: bool>(&mut self, child: Child<'_, S>, beams: u32) -> u32 {
        let (simd, mut kept) = (self.simd, 0);
        self.sides.aim_rays(&self.tile, beams);
        let own = &self.sides.prepare(simd, &child.in_every_lane(simd));
        for beam in set_bits(beams.into()).map(|beam| beam % BEAMS) {
            let ([first, second], end) = (groups_of(beam), f32x16::splat(simd, self.ends[beam]));
            let [a, b] = self.sides.of_rays(&self.tile, own, first, end);
            let [c, d] = self.sides.of_rays(&self.tile, own, second, end);
            let rays = self.film.wanting(beam, [(a.simd_le(b), a), (c.simd_le(d), c)]);
            kept |= u32::from(rays != 0) << beam;
            if LISTS {
                let is_sparse = rays.count_ones() <= MOST_STRAYS;
                let strays = u64::from(std::hint::select_unpredictable(is_sparse, rays, 0));
                self.strays.add(simd, first, mask32x16::from_bitmask(simd, strays));
                self.strays.add(simd, second, mask32x16::from_bitmask(simd, strays >> LANES));
                self.sparse |= u32::from(is_sparse) << beam;
            }
        }
        self.sparse &= kept;
        self.cost += costs::RAYS_AT_A_BOX * u64::from(beams.count_ones());
        kept
    }

    /// Lists the triangles that each of `beams` may meet before its end. Returns the beams with any.
    #[inline(always)]
    fn pair(&mut self, facets: &Facets<S>, beams: u64) -> u64 {
        let &mut Self {
            simd, tile: Tile { ref aim, ref hulls, .. }, ref ends, ref mut pairs, ..
        } = self;
        let (each, mut most) = (facets.each(), [f32x16::splat(simd, 0.0); 4]);
        if let (false, Aim::Pixels(pixels)) = (F::TAKES_ANY, aim) {
            let rises = pixels.rises(simd, facets);
            return pairs.fill(
                simd,
                beams,
                #[inline(always)]
                |beam| {
                    for ((most, slopes), &rise) in most.iter_mut().zip(&facets.slopes).zip(&rises) {
                        *most = affine(slopes, &hulls.middle(simd, beam), rise);
                    }
                    may_meet::<S, F>(facets, most, ends[beam])
                },
            );
        }
        pairs.fill(
            simd,
            beams,
            #[inline(always)]
            |beam| {
                let around = &[hulls.middle(simd, beam), hulls.half(simd, beam)];
                for (function, most) in most.iter_mut().enumerate() {
                    *most = match F::TAKES_ANY {
                        true => each.most::<true>(function, around),
                        false => each.most::<false>(function, around),
                    };
                }
                may_meet::<S, F>(facets, most, ends[beam])
            },
        )
    }

    #[inline(always)]
    fn expose(&mut self, facets: &Facets<S>, (visit, first): (&Visit<'_>, u32), beams: u32) {
        let dense = u64::from(beams & !self.sparse);
        let met = self.pair(facets, dense) | u64::from(self.sparse);
        let Self { tile, film, pairs, strays, ends, cost, .. } = self;
        let (slot, glass) = (visit.slot, visit.glass.as_ref());
        film.expose(tile, &Shot { facets, slot, glass, first, pairs, strays });
        for beam in set_bits(met).map(|beam| beam % BEAMS) {
            ends[beam] = film.end(beam);
        }
        *cost += costs::BEAM_AT_A_CLUSTER * u64::from(dense.count_ones())
            + costs::BEAM_AT_A_TRIANGLE * pairs.len() as u64
            + costs::STRAY * strays.len() as u64;
    }

    #[inline(never)]
    fn expose_apart(&mut self, facets: &Facets<S>, cluster: (&Visit<'_>, u32), beams: u32) {
        self.simd.vectorize(
            #[inline(always)]
            || self.expose(facets, cluster, beams),
        );
    }
}

/// The triangles that a beam may meet before its `end`, given the `most` that their functions reach in it.
#[inline(always)]
fn may_meet<S: Simd, F: Film<S>>(
    facets: &Facets<S>,
    most: [f32x16<S>; 4],
    end: f32,
) -> mask32x16<S> {
    let mut least = facets.possible.plane[0].min(0.0);
    // A folded plane holds the end already.
    if !F::TAKES_ANY {
        least = facets.height[0].max(0.0).mul_add(end.recip(), least);
    }
    most[0].min(most[1]).min(most[2]).simd_ge(facets.possible.edge) & most[PLANE].simd_ge(least)
}

impl<S: Simd, P: Sides<S>, F: Film<S>> Bundle<S> for Beams<'_, S, P, F> {
    /// A bit for each beam.
    type Part = u32;
    /// Those of each child, and where the first of them enters it.
    type Fork = (u32x16<S>, f32x16<S>);

    #[inline(always)]
    fn no_fork(&self) -> Self::Fork {
        (u32x16::splat(self.simd, 0), f32x16::splat(self.simd, f32::MAX))
    }

    #[inline(always)]
    fn fork(
        &mut self,
        (boxes, children): (&Boxes<S>, u64),
        &beams: &u32,
        fork: &mut Self::Fork,
    ) -> (u64, f32x16<S>) {
        let (boxes, (mut reach, mut first)) = (&self.sides.prepare(self.simd, boxes), *fork);
        for beam in set_bits(beams.into()).map(|beam| beam % BEAMS) {
            let [entry, exit] =
                self.sides.of_a_beam(boxes, beam, f32x16::splat(self.simd, self.ends[beam]));
            reach = entry.simd_le(exit).select(reach | 1 << beam, reach);
            first = entry.simd_le(exit).select(first.min(entry), first);
        }
        self.cost += costs::NODE + costs::BEAM_AT_A_NODE * u64::from(beams.count_ones());
        *fork = (reach, first);
        (children & reach.simd_ne(0).to_bitmask(), first)
    }

    #[inline(always)]
    fn branch(&mut self, (reach, first): &Self::Fork, child: Child<'_, S>) -> Option<u32> {
        let mut beams = reach[child.lane] & self.reaching(first[child.lane]);
        if child.is_leaf {
            self.forget_strays();
            if beams.count_ones() <= FEW_AT_A_CLUSTER {
                beams = self.sift::<true>(child, beams);
            }
        } else if beams.count_ones() <= FEW_BEAMS {
            beams = self.sift::<false>(child, beams);
        }
        (beams != 0).then_some(beams)
    }

    #[inline(always)]
    fn admit(&mut self, shape: &ShapeRecord, &beams: &u32) -> Option<u32> {
        Some(self.tile.admit(shape, beams)).filter(|&beams| beams != 0)
    }

    #[inline(never)]
    fn meet(&mut self, visit: &Visit<'_>, cluster: &Quad, &beams: &u32) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                let facets = match P::PARALLEL {
                    true => Facets::along(self.simd, visit, cluster, &self.tile.ranges),
                    false => Facets::from_apex(self.simd, visit, cluster, &self.tile.ranges),
                };
                let facets = if F::TAKES_ANY { facets.folded() } else { facets };
                let (slot, first) = (visit.slot, 4 * self.met.len() as u32);
                self.met.extend(cluster.map(|pack| Met { slot, pack }));
                self.cost += costs::CLUSTER;
                self.expose(&facets, (visit, first), beams);
                if let Some(facets) = facets.turned_over() {
                    self.expose_apart(&facets, (visit, first), beams);
                }
            },
        );
    }

    #[inline(always)]
    fn give_up(&mut self, &beams: &u32) {
        set_bits(beams.into()).for_each(|beam| self.left[beam] = self.tile.live[beam]);
    }

    #[inline(always)]
    fn cost(&mut self) -> &mut u64 {
        &mut self.cost
    }
}
