//! Blocks of neighbouring rays as beams, sixteen of which go through the tree together, one in each lane.
//!
//! Several nodes or packs are taken at a time, so that their steps overlap. What a beam's rays keep
//! of the triangles that it reaches is up to a [`Film`].

mod depths;
mod exact;
mod pairs;
mod pixels;
mod shades;
mod sides;
mod tile;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};

pub use depths::{Depths, FirstHits};
pub use pixels::{Pinhole, SIDE};
pub use shades::Shades;
pub use tile::{BEAMS, RAYS, Tile};

use super::facets::{Facets, Visit};
use super::quads::{List, quads, ranks, spread};
use super::view::View;
use super::{Context, costs};
use crate::cpu::lanes::set_bits;
use crate::cpu::slabs::has_children;
use crate::scene::bvh::{LEAF, Node, WIDTH};
use exact::Met;
use pairs::Pairs;
use sides::{RaySlabs, Sides};

/// The most links that are taken off the stack at a time.
const BATCH: usize = 8;
/// Where no more sparse beams than this reach a node, each of their rays is tested too. Small boxes fall
/// between rays, or behind their hits.
const FEW_BEAMS: u32 = 4;
/// Beams that would need a deeper stack are left to the plain traversal.
const DEPTH: usize = 512;

/// Links without their flag, each with a bit for each beam that reaches it.
type Reached = List<(u32, u16), { 2 * BATCH }>;

/// What the rays of a tile have found.
pub trait Film<S: Simd, const GROUPS: usize> {
    /// For each beam, `1 / t` at the furthest that anything still matters to it. It is NaN or infinite
    /// once nothing does.
    fn horizons(&self, tile: &Tile<S, GROUPS>) -> f32x16<S>;
    /// The same for each ray of a group.
    fn horizons_in(&self, group: usize) -> f32x16<S>;
    /// Shows a pack, whose first triangle has the number `first`.
    fn expose(
        &mut self,
        tile: &Tile<S, GROUPS>,
        facets: &Facets<S>,
        first: u32,
        pairs: Pairs<GROUPS>,
    );
    /// Leaves the rays of `beams` to the plain traversal.
    fn give_up(&mut self, tile: &Tile<S, GROUPS>, beams: u16);
}

/// Takes tiles through a scene, one after another.
pub struct Walker<S: Simd> {
    simd: S,
    links: Box<[u32; DEPTH]>,
    /// Where each beam enters, or NaN.
    entries: Box<[f32x16<S>; DEPTH]>,
    top: usize,
    /// Those of a sparse tile's beams.
    slabs: Box<[RaySlabs<S>; BEAMS]>,
    facets: Box<[Facets<S>; 2 * BATCH]>,
    /// The packs that the last tile was shown. Four times a place here, plus a lane, numbers a triangle.
    met: Vec<Met>,
    /// That of the last tile.
    pub cost: u64,
    budget: u64,
    /// The beams that it has given up.
    dropped: u16,
}

impl<S: Simd> Walker<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self {
            simd,
            links: Box::new([0; DEPTH]),
            entries: Box::new([f32x16::splat(simd, 0.0); DEPTH]),
            top: 0,
            slabs: Box::new([RaySlabs::none(simd); BEAMS]),
            facets: Box::new([Facets::none(simd); 2 * BATCH]),
            met: Vec::new(),
            cost: 0,
            budget: 0,
            dropped: 0,
        }
    }

    /// Shows `film` all that the tile's rays may meet.
    #[inline(always)]
    pub fn walk<const GROUPS: usize>(
        &mut self,
        context: &Context<'_>,
        tile: &mut Tile<S, GROUPS>,
        film: &mut impl Film<S, GROUPS>,
    ) {
        let (simd, search, pencil) = (self.simd, &context.search, tile.pencil);
        self.met.clear();
        (self.top, self.dropped, self.cost, self.budget) =
            (0, 0, costs::WALK, context.budget(tile.capacity()));
        let Some(view) = View::new(simd, &pencil, &context.world) else {
            tile.admit_all();
            return film.give_up(tile, u16::MAX);
        };
        let (sides, mut horizons) = (Sides::new(simd, tile), film.horizons(tile));
        if tile.is_sparse() {
            for (slabs, vectors) in self.slabs.iter_mut().zip(&*tile.vectors) {
                *slabs = RaySlabs::new(simd, &pencil, vectors);
            }
        }
        let (mut shapes, mut packs) = (Reached::new(), Reached::new());
        self.push(search.lone_mesh().map_or(0, |slot| LEAF | slot), u16::MAX);
        while self.gather((&view, &sides, tile, film), (search.nodes, 0), &horizons, &mut shapes) {
            for &(slot, beams) in shapes.items().iter().rev() {
                let beams = tile.admit(context, &search.store.records[slot as usize], beams);
                let Some(visit) = context.visit(simd, &pencil, slot) else {
                    film.give_up(tile, beams);
                    continue;
                };
                self.cost += costs::MESH;
                // A split tree would show a ray its best triangle twice, as if that had a rival.
                let tree = (&visit.tree.nodes[..], self.top);
                self.push(0, beams);
                while self.gather((&visit.view, &sides, tile, film), tree, &horizons, &mut packs) {
                    self.meet((&visit, slot), (packs.items(), &mut horizons), tile, film);
                }
            }
        }
        if self.dropped != 0 {
            tile.admit_all();
            film.give_up(tile, self.dropped);
        }
    }

    #[inline(always)]
    fn push(&mut self, link: u32, beams: u16) {
        let (simd, zero) = (self.simd, f32x16::splat(self.simd, 0.0));
        self.links[self.top % DEPTH] = link;
        self.entries[self.top % DEPTH] =
            mask32x16::from_bitmask(simd, beams.into()).select(zero, zero + f32::NAN);
        self.top += 1;
    }

    /// Finds the next few leaves above `bottom` that matter to any beam. Returns whether there are any.
    #[inline(never)]
    fn gather<const GROUPS: usize>(
        &mut self,
        (view, sides, tile, film): (&View<S>, &Sides<S>, &Tile<S, GROUPS>, &impl Film<S, GROUPS>),
        (nodes, bottom): (&[Node], usize),
        horizons: &f32x16<S>,
        leaves: &mut Reached,
    ) -> bool {
        let simd = self.simd;
        simd.vectorize(
            #[inline(always)]
            || {
                let (mut inner, mut boxes) =
                    (Reached::new(), [[f32x16::splat(simd, 0.0); 2]; BATCH]);
                let (horizons, nowhere, mut top) =
                    (*horizons, f32x16::splat(simd, f32::NAN), self.top);
                let heading = tile.pencil.direction.unwrap_or_default();
                leaves.len = 0;
                while top > bottom && leaves.len < BATCH {
                    let first = top.saturating_sub(BATCH).max(bottom);
                    let is_spent = self.cost > self.budget || top + (WIDTH + 1) * BATCH >= DEPTH;
                    inner.len = 0;
                    for place in (first..top).map(|place| place % DEPTH) {
                        let (link, beams) = (
                            self.links[place],
                            (self.entries[place] * horizons).simd_le(1.0).to_bitmask() as u16,
                        );
                        let is_wanted = (beams != 0) & !is_spent;
                        self.dropped |= if is_spent { beams } else { 0 };
                        inner.push_if((link, beams), is_wanted & (link & LEAF == 0));
                        leaves.push_if((link & !LEAF, beams), is_wanted & (link & LEAF != 0));
                    }
                    (top, self.cost) = (first, self.cost + costs::NODE * inner.len as u64);
                    for (boxes, &(link, _)) in boxes.iter_mut().zip(inner.items()) {
                        *boxes = view.boxes(simd, &nodes[link as usize]);
                    }
                    for (boxes @ [low, high], &(link, beams)) in boxes.iter().zip(inner.items()) {
                        let node = &nodes[link as usize];
                        let (mut entries, mut reached, mut spared) =
                            ([nowhere; WIDTH], 0, [0; WIDTH]);
                        if tile.is_sparse() && beams.count_ones() <= FEW_BEAMS {
                            self.cost += costs::GROUP_AT_A_NODE * u64::from(beams.count_ones());
                            for beam in set_bits(beams.into()) {
                                let (rays, horizons) =
                                    (&self.slabs[beam % BEAMS], film.horizons_in(beam % BEAMS));
                                for (child, spared) in spared.iter_mut().enumerate() {
                                    *spared |=
                                        u16::from(!rays.any_enters(simd, boxes, child, horizons))
                                            << beam;
                                }
                            }
                        }
                        for (child, kept) in entries.iter_mut().enumerate() {
                            let (entry, enters) = sides.enter(simd, boxes, child);
                            let is_here =
                                mask32x16::from_bitmask(simd, (beams & !spared[child]).into());
                            *kept = (enters & is_here).select(entry, nowhere);
                            reached |=
                                u64::from((*kept * horizons).simd_le(1.0).any_true()) << child;
                        }
                        reached &= has_children(simd, node).to_bitmask();
                        let [x, y, z, _] = quads(match tile.pencil.direction {
                            Some(_) => (*low + *high) * spread(simd, heading),
                            None => low.max(-*high).max(0.0),
                        });
                        for (child, rank) in
                            ranks(simd, (x + y + z).max(0.0), reached).into_iter().enumerate()
                        {
                            self.links[(top + rank) % DEPTH] = node.links[child];
                            self.entries[(top + rank) % DEPTH] = entries[child];
                        }
                        top += reached.count_ones() as usize;
                    }
                }
                self.top = top;
                leaves.len > 0
            },
        )
    }

    /// Shows the film some packs of the mesh in a slot, and updates `horizons`.
    #[inline(never)]
    fn meet<const GROUPS: usize>(
        &mut self,
        (visit, slot): (&Visit<'_, S>, u32),
        (packs, horizons): (&[(u32, u16)], &mut f32x16<S>),
        tile: &Tile<S, GROUPS>,
        film: &mut impl Film<S, GROUPS>,
    ) {
        let simd = self.simd;
        simd.vectorize(
            #[inline(always)]
            || {
                for (facets, &(pack, _)) in self.facets.iter_mut().zip(packs) {
                    let pack = &visit.tree.packs[pack as usize];
                    *facets = match tile.pencil.direction {
                        Some(_) => Facets::along(simd, visit, pack, &tile.ranges),
                        None => Facets::from_apex(simd, visit, pack, &tile.ranges),
                    };
                }
                let (mut pairs, nowhere) =
                    ([Pairs::NONE; 2 * BATCH], f32x16::splat(simd, f32::NAN));
                for ((pairs, facets), &(_, beams)) in pairs.iter_mut().zip(&*self.facets).zip(packs)
                {
                    let horizons =
                        mask32x16::from_bitmask(simd, beams.into()).select(*horizons, nowhere);
                    *pairs = Pairs::new(simd, tile, facets, horizons);
                }
                for ((&pairs, facets), &(pack, beams)) in pairs.iter().zip(&*self.facets).zip(packs)
                {
                    let first = 4 * self.met.len() as u32;
                    self.met.push(Met { slot, pack });
                    self.cost += costs::PACK + costs::GROUP_AT_A_TRIANGLE * u64::from(pairs.len());
                    film.expose(tile, facets, first, pairs);
                    if facets.edge_on != 0 {
                        let horizons =
                            mask32x16::from_bitmask(simd, beams.into()).select(*horizons, nowhere);
                        let other = facets.turned_over(simd);
                        film.expose(tile, &other, first, Pairs::new(simd, tile, &other, horizons));
                    }
                }
                *horizons = film.horizons(tile);
            },
        );
    }
}
