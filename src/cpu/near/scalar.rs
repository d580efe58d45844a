//! One point or sphere through a scene's trees, in f64. Packets of points are tested against it.

use std::array::from_fn;

use super::seeker::{Seeker, Touch};
use super::space::Space;
use crate::cancel::Lookout;
use crate::cpu::collect::{Collector, Interest, NOWHERE};
use crate::cpu::search::Search;
use crate::geometry::double::{self, Vector};
use crate::scene::bvh::{EMPTY, LEAF, Nodes, WIDTH};
use crate::scene::mesh::Packs;
use crate::scene::record::ShapeKind;
use crate::scene::{Hit, ShapeId, TrianglePack};

/// More than f64 loses in a box test, as a share of the lengths in it.
const MARGIN: f64 = 1.0 / (1u64 << 40) as f64;

/// Offers `found` the hit on each shape that `accepts` lets through, unless it could not matter.
pub fn cast<C: Collector>(
    (search, lookout): (&Search<'_>, &Lookout<'_>),
    seeker: &Seeker,
    accepts: &mut dyn FnMut(ShapeId) -> bool,
    found: &mut C,
) {
    let stops_at_first = found.interest() == Interest::Any;
    let mut offer = |hit: Option<Hit>| {
        hit.into_iter().for_each(|hit| found.offer(hit));
        found.horizon().1
    };
    search_with((search, lookout), seeker, (accepts, stops_at_first), &mut offer);
}

/// `offer` returns the `t` that a hit must then match.
fn search_with(
    (search, lookout): (&Search<'_>, &Lookout<'_>),
    seeker: &Seeker,
    (accepts, stops_at_first): (&mut dyn FnMut(ShapeId) -> bool, bool),
    offer: &mut dyn FnMut(Option<Hit>) -> f32,
) {
    if seeker.filter.t_max < 0.0 || lookout.stops_before(search.planes().len()) {
        return;
    }
    let (store, mut horizon) = (search.store, offer(None));
    let mut wanted =
        |layers: u32, id: u32| seeker.filter.wants(layers, id) && accepts(ShapeId::new(id));
    for plane in search.planes().iter().filter(|it| wanted(it.layers, it.id)) {
        horizon = offer(seeker.meet_flat(store, plane.id, horizon));
    }
    let descent =
        Descent::new((search.nodes, lookout), seeker, &Space::WORLD, Some(seeker.filter.mask));
    descent.visit(0, &mut seeker.limit(horizon), &mut |slot| {
        let record = &store.records[slot as usize];
        if wanted(record.layers, record.id) {
            horizon = offer(match record.kind {
                ShapeKind::Mesh => {
                    meet_mesh((search, lookout), seeker, slot, (horizon, stops_at_first))
                }
                _ => seeker.meet(store, record, horizon),
            });
        }
        seeker.limit(horizon)
    });
}

fn meet_mesh(
    (search, lookout): (&Search<'_>, &Lookout<'_>),
    seeker: &Seeker,
    slot: u32,
    (horizon, stops_at_first): (f32, bool),
) -> Option<Hit> {
    let (record, tree) = (&search.store.records[slot as usize], search.store.mesh(slot).0.tree());
    let (space, limit) = (Space::of(search.store, record)?, seeker.limit(horizon));
    let (descent, mut best) = (Descent::new((tree, lookout), seeker, &space, None), Touch::NONE);
    descent.visit(tree.root(true), &mut { limit }, &mut |pack| {
        let pack = &*tree.pack(pack);
        let entries = descent.entries(&boxes_of(pack));
        for lane in (0..WIDTH).filter(|&lane| pack.indices[lane] != TrianglePack::UNUSED) {
            if entries[lane] <= limit.min(best.t) {
                seeker.meet_triangle((&space, pack, lane), limit, &mut best);
            }
        }
        let is_done = stops_at_first && seeker.hit(&best, 0, 0).is_some();
        if is_done { NOWHERE.into() } else { limit.min(best.t) }
    });
    seeker.hit(&best, record.id, record.order)
}

/// The sides of each triangle's box, as a node has them.
#[inline]
fn boxes_of(TrianglePack { corners: [a, b, c], .. }: &TrianglePack) -> [[f32; WIDTH]; 6] {
    let pick = |is_max: bool, a: f32, b: f32| if (a > b) == is_max { a } else { b };
    from_fn(|side| {
        let (axis, is_max) = (side % 3, side >= 3);
        from_fn(|i| pick(is_max, pick(is_max, a[axis][i], b[axis][i]), c[axis][i]))
    })
}

/// One seeker in one tree.
struct Descent<'l, N> {
    nodes: N,
    lookout: &'l Lookout<'l>,
    /// The box around the seeker as it starts.
    around: [Vector; 2],
    /// A point's weights, or the reciprocal of a sphere's direction.
    factors: Vector,
    is_still: bool,
    /// Only a scene's tree has layers.
    mask: Option<u32>,
}

impl<'a, 'l, N: Nodes<'a>> Descent<'l, N> {
    fn new(
        (nodes, lookout): (N, &'l Lookout<'l>),
        seeker: &Seeker,
        space: &Space,
        mask: Option<u32>,
    ) -> Self {
        let (offset, is_still) =
            (double::sub(seeker.centre, space.position), seeker.figure.is_still());
        let (centre, size) = (space.turn_in(offset), double::max_abs(offset));
        let radius =
            MARGIN * size + if is_still { 0.0 } else { seeker.clearance() * (1.0 + MARGIN) };
        let growth = double::scale(space.gains, radius);
        let factors = match is_still {
            true => double::scale(space.weights, 1.0 - MARGIN),
            false => space.turn_in(seeker.direction).map(|it| it.recip().clamp(-1e200, 1e200)),
        };
        let around = [double::sub(centre, growth), double::add(centre, growth)];
        Self { nodes, lookout, around, factors, is_still, mask }
    }

    /// Calls `leaf` on each leaf under `link` that is within `limit`, nearest first. It gives the next limit.
    fn visit(&self, link: u32, limit: &mut f64, leaf: &mut impl FnMut(u32) -> f64) {
        if link & LEAF != 0 {
            *limit = leaf(link & !LEAF);
            return;
        }
        let node = &*self.nodes.node(link);
        if self.mask.is_some_and(|mask| node.summary.layers & mask == 0) || self.lookout.stops() {
            return;
        }
        let entries = self.entries(&node.sides);
        // Entries sort as their bits do, and the lowest two make way for the lane.
        let mut keys: [u64; WIDTH] =
            from_fn(|lane| entries[lane].abs().to_bits() & !3 | lane as u64);
        for (a, b) in [(0, 1), (2, 3), (0, 2), (1, 3), (1, 2)] {
            (keys[a], keys[b]) = (keys[a].min(keys[b]), keys[a].max(keys[b]));
        }
        for key in keys {
            if f64::from_bits(key & !3) > *limit {
                break;
            }
            if node.links[key as usize & 3] != EMPTY {
                self.visit(node.links[key as usize & 3], limit, leaf);
            }
        }
    }

    /// No more than the `t` of anything in each box. It is infinite for one that a sphere misses.
    #[inline(always)]
    fn entries(&self, sides: &[[f32; WIDTH]; 6]) -> [f64; WIDTH] {
        let greater = |a: f64, b: f64| if a > b { a } else { b };
        let lesser = |a: f64, b: f64| if a < b { a } else { b };
        let ([low, high], mut first, mut last) = (self.around, [0.0; WIDTH], [f64::MAX; WIDTH]);
        for (axis, factor) in self.factors.into_iter().enumerate() {
            let below = sides[axis].map(|it| (f64::from(it) - high[axis]) * factor);
            let above = sides[3 + axis].map(|it| (f64::from(it) - low[axis]) * factor);
            if self.is_still {
                first = from_fn(|i| first[i] + greater(greater(below[i], -above[i]), 0.0).powi(2));
            } else {
                first = from_fn(|i| greater(first[i], lesser(below[i], above[i])));
                last = from_fn(|i| lesser(last[i], greater(below[i], above[i])));
            }
        }
        match self.is_still {
            true => first.map(f64::sqrt),
            false => from_fn(|i| if first[i] <= last[i] { first[i] } else { f64::INFINITY }),
        }
    }
}
