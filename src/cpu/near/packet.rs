//! Neighbouring points through a scene's trees together, one in each lane.
//!
//! Each lane has a *reach*, which its closest point is surely within. In a mesh, distances in f32 shrink
//! that, and the triangles that are still within it at the end are settled in f64. So every answer has the
//! bits of [`scalar`](super::scalar), whichever points share its packet.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4};

use super::pairs::Pairs;
use super::seeker::{Seeker, Touch};
use super::space::Space;
use crate::cancel::Lookout;
use crate::cpu::lanes::{MAX_LANES, set_bits, splat3};
use crate::cpu::search::Search;
use crate::geometry::double::{self, narrow};
use crate::geometry::{RayGen, Rays};
use crate::scene::bvh::{EMPTY, LEAF, Nodes, WIDTH};
use crate::scene::mesh::Packs;
use crate::scene::record::ShapeKind;
use crate::scene::{Hit, TrianglePack};

/// The points in a run, which is one packet at the widest.
pub const RUN: usize = MAX_LANES;
/// More than f32 errs by in a distance, as a share of the coordinates that went into it.
const MARGIN: f32 = 16.0 * f32::EPSILON;
/// Squares of lengths beyond this, or below its reciprocal, mean nothing in f32.
const LARGEST: f32 = (1u64 << 56) as f32;
/// So many packs wait to be settled, at most.
const MOST_WAITING: usize = 256;

/// Takes a hit of one of the points, and returns the `t` that its next must match.
pub type Offer<'a> = &'a mut dyn FnMut(usize, Hit) -> f32;

/// What a thread keeps from run to run.
pub struct Searcher<'a> {
    level: Level,
    search: Search<'a>,
    lookout: Lookout<'a>,
    /// Links with each lane's squared distance to their boxes: in the scene's tree, and in a mesh's.
    stacks: [Vec<Deferred>; 2],
    waiting: Vec<Waiting>,
    pairs: Box<Pairs>,
    /// That of the last mesh, with its slot.
    space: (u32, Space),
}

#[derive(Clone, Copy)]
struct Deferred {
    squares: [f32; MAX_LANES],
    link: u32,
}

/// A pack that may hold some lane's closest point.
#[derive(Clone, Copy)]
struct Waiting {
    squares: [[f32; MAX_LANES]; WIDTH],
    margin: f32,
    pack: u32,
}

/// The lanes' points in the space of a tree.
struct Points<S: Simd> {
    /// Each lies between these.
    around: [[S::f32s; 3]; 2],
    weights: [f32; 3],
    /// It is negative in a lane that is at rest.
    reach: S::f32s,
}

impl<'a> Searcher<'a> {
    pub fn new(level: Level, search: Search<'a>) -> Self {
        let (stacks, waiting) = Default::default();
        Self {
            level,
            search,
            lookout: search.lookout(),
            stacks,
            waiting,
            pairs: Box::new(Pairs::EMPTY),
            space: (EMPTY, Space::WORLD),
        }
    }

    /// Offers the hits of up to [`RUN`] points.
    pub fn run(&mut self, points: &Rays<'_>, offer: Offer<'_>) {
        if self.lookout.stops_before(self.search.planes().len()) {
            return;
        }
        let query = &self.search.query;
        let mut seekers = [Seeker::new(query, points, 0); RUN];
        match (points.ray_gen, points.filters) {
            (RayGen::Probes(points), None) if seekers[0].filter.t_max >= 0.0 => {
                let first = seekers[0];
                seekers
                    .iter_mut()
                    .zip(points)
                    .for_each(|(seeker, &point)| *seeker = first.at(point));
            }
            _ => {
                (1..points.len()).for_each(|lane| seekers[lane] = Seeker::new(query, points, lane))
            }
        }
        dispatch!(self.level, simd => self.in_packets(simd, &seekers[..points.len()], offer));
    }

    #[inline(always)]
    fn in_packets<S: Simd>(&mut self, simd: S, seekers: &[Seeker], offer: Offer<'_>) {
        for (first, seekers) in (0..).step_by(S::f32s::LEN).zip(seekers.chunks(S::f32s::LEN)) {
            self.in_scene(simd, seekers, &mut |lane, hit| offer(first + lane, hit));
        }
    }

    #[inline(always)]
    fn in_scene<S: Simd>(&mut self, simd: S, seekers: &[Seeker], offer: Offer<'_>) {
        let (search, mut horizons, mut mask) = (self.search, [-1.0; MAX_LANES], 0);
        let mut take = |horizons: &mut [f32; MAX_LANES], lane: usize, hit: Option<Hit>| {
            horizons[lane] = hit.map_or(horizons[lane], |it| offer(lane, it).min(horizons[lane]));
        };
        for (lane, seeker) in seekers.iter().enumerate().filter(|it| it.1.filter.t_max >= 0.0) {
            (horizons[lane], mask) = (seeker.filter.t_max, mask | seeker.filter.mask);
            for plane in search.planes().iter().filter(|it| seeker.filter.wants(it.layers, it.id)) {
                let hit = seeker.meet_flat(search.store, plane.id, horizons[lane]);
                take(&mut horizons, lane, hit);
            }
        }
        let mut points = Points::new(simd, seekers, &Space::WORLD, &horizons);
        let mut stack = std::mem::take(&mut self.stacks[0]);
        stack.push(Deferred { squares: [0.0; MAX_LANES], link: 0 });
        while let Some((slot, lanes)) = points.next_leaf(simd, search.nodes, &mut stack, Some(mask))
        {
            let record = &search.store.records[slot as usize];
            let lanes =
                set_bits(lanes).filter(|&it| seekers[it].filter.wants(record.layers, record.id));
            if matches!(record.kind, ShapeKind::Mesh) {
                let mut own = [-1.0; MAX_LANES];
                lanes.for_each(|lane| own[lane] = horizons[lane]);
                let best = self.in_mesh(simd, seekers, slot, &own);
                for (lane, seeker) in seekers.iter().enumerate() {
                    take(&mut horizons, lane, seeker.hit(&best[lane], record.id, 0));
                }
            } else {
                for lane in lanes {
                    let hit = seekers[lane].meet(search.store, record, horizons[lane]);
                    take(&mut horizons, lane, hit);
                }
            }
            points.reach = load(simd, &horizons);
            if self.lookout.stops() {
                stack.clear();
            }
        }
        self.stacks[0] = stack;
    }

    #[inline(always)]
    fn in_mesh<S: Simd>(
        &mut self,
        simd: S,
        seekers: &[Seeker],
        slot: u32,
        horizons: &[f32; MAX_LANES],
    ) -> [Touch; MAX_LANES] {
        let (store, mut best) = (self.search.store, [Touch::NONE; MAX_LANES]);
        if self.space.0 != slot {
            let Some(space) = Space::of(store, &store.records[slot as usize]) else { return best };
            self.space = (slot, space);
        }
        let (tree, space) = (store.mesh(slot).0.tree(), &self.space.1);
        let mut points = Points::new(simd, seekers, space, horizons);
        let offsets = lanes_of(simd, seekers, |it| narrow(double::sub(it.centre, space.position)));
        let own_margin = margin_for(offsets[0].abs().max(offsets[1].abs()).max(offsets[2].abs()));
        let (stack, waiting) = (&mut self.stacks[1], &mut self.waiting);
        stack.push(Deferred { squares: [0.0; MAX_LANES], link: tree.root(true) });
        loop {
            if self.lookout.stops() {
                stack.clear();
            }
            let next = points.next_leaf(simd, tree, stack, None);
            if let Some((pack, _)) = next {
                let (squares, margin) = squares_to(simd, &offsets, space, &tree.pack(pack));
                let least = squares[0].min(squares[1]).min(squares[2].min(squares[3]));
                let both = own_margin + margin;
                if points.may_reach(least, both).any_true() {
                    let upper = least.sqrt() + both;
                    points.reach = upper.simd_lt(points.reach).select(upper, points.reach);
                    let [a, b, c, d] = squares;
                    let squares = [
                        store_lanes::<S>(a),
                        store_lanes::<S>(b),
                        store_lanes::<S>(c),
                        store_lanes::<S>(d),
                    ];
                    waiting.push(Waiting { squares, margin, pack });
                }
            }
            if next.is_none() || waiting.len() == MOST_WAITING {
                for Waiting { squares, margin, pack } in &*waiting {
                    let pack = &*tree.pack(*pack);
                    for corner in (0..WIDTH).filter(|&it| pack.indices[it] != TrianglePack::UNUSED)
                    {
                        let lanes =
                            points.may_reach(load(simd, &squares[corner]), own_margin + *margin);
                        for lane in set_bits(lanes.to_bitmask()) {
                            self.pairs.push((lane, &seekers[lane].centre), pack, corner);
                        }
                        if !self.pairs.has_room_for(MAX_LANES) {
                            settle(simd, &mut self.pairs, space, &mut best);
                        }
                    }
                }
                waiting.clear();
            }
            if next.is_none() {
                settle(simd, &mut self.pairs, space, &mut best);
                return best;
            }
        }
    }
}

/// Out of line, so that there is one copy of it.
#[inline(never)]
fn settle<S: Simd>(simd: S, pairs: &mut Pairs, space: &Space, best: &mut [Touch]) {
    simd.vectorize(
        #[inline(always)]
        || pairs.settle(space, best),
    );
}

impl<S: Simd> Points<S> {
    #[inline(always)]
    fn new(simd: S, seekers: &[Seeker], space: &Space, horizons: &[f32; MAX_LANES]) -> Self {
        let [x, y, z] = lanes_of(simd, seekers, |it| {
            narrow(space.turn_in(double::sub(it.centre, space.position)))
        });
        let pad = margin_for(x.abs().max(y.abs()).max(z.abs()));
        // Whatever the placement's scale, the gaps that are squared are then in the world's units.
        let weights = narrow(space.weights).map(|it| it * (1.0 - MARGIN));
        let around = [[x - pad, y - pad, z - pad], [x + pad, y + pad, z + pad]];
        Self { around, weights, reach: load(simd, horizons) }
    }

    /// The lanes in which something at these squared distances may be within reach. NaN rules out none.
    #[inline(always)]
    fn may_reach(&self, squares: S::f32s, margin: S::f32s) -> S::mask32s {
        let reach = self.reach + margin;
        !squares.simd_gt(reach * reach) & self.reach.simd_ge(0.0)
    }

    /// Goes on to the nearest leaf that some lanes may reach, and returns it with those.
    #[inline(always)]
    fn next_leaf<'a>(
        &self,
        simd: S,
        nodes: impl Nodes<'a>,
        stack: &mut Vec<Deferred>,
        mask: Option<u32>,
    ) -> Option<(u32, u64)> {
        let reach = self.reach + LARGEST.recip();
        let most = self.reach.simd_ge(0.0).select(reach * reach, self.reach);
        let (zero, far) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, f32::INFINITY));
        loop {
            let Deferred { squares, link } = stack.pop()?;
            let lanes = load(simd, &squares).simd_le(most).to_bitmask();
            if lanes == 0 {
                continue;
            }
            if link & LEAF != 0 {
                return Some((link & !LEAF, lanes));
            }
            let node = &*nodes.node(link);
            if mask.is_some_and(|mask| node.summary.layers & mask == 0) {
                continue;
            }
            let (mut squares, mut keys) = ([zero; WIDTH], [0; WIDTH]);
            for child in 0..WIDTH {
                for axis in 0..3 {
                    let below =
                        S::f32s::splat(simd, node.sides[axis][child]) - self.around[1][axis];
                    let above = self.around[0][axis] - node.sides[3 + axis][child];
                    let gap = below.max(above).max(zero) * self.weights[axis];
                    squares[child] = gap.mul_add(gap, squares[child]);
                }
                let is_near = !squares[child].simd_gt(most) & self.reach.simd_ge(0.0);
                let least =
                    is_near.select(squares[child], far).reduce_min().to_bits().min(EMPTY >> 1);
                let is_wanted = is_near.any_true() & (node.links[child] != EMPTY);
                keys[child] = if is_wanted { least & !3 } else { !3 } | child as u32;
            }
            for (a, b) in [(0, 1), (2, 3), (0, 2), (1, 3), (1, 2)] {
                (keys[a], keys[b]) = (keys[a].max(keys[b]), keys[a].min(keys[b]));
            }
            // Those that are not wanted come first, and are written over.
            let mut top = stack.len();
            stack.resize(top + WIDTH, Deferred { squares: [0.0; MAX_LANES], link: EMPTY });
            for key in keys {
                let child = key as usize & 3;
                stack[top] =
                    Deferred { squares: store_lanes::<S>(squares[child]), link: node.links[child] };
                top += usize::from(key < !3);
            }
            stack.truncate(top);
        }
    }
}

/// The error that coordinates of this size may cause. It is infinite if their squares could overflow.
#[inline(always)]
fn margin_for<S: Simd, V: SimdFloat<S, Element = f32>>(size: V) -> V {
    let margin = size * MARGIN + LARGEST.recip();
    size.simd_lt(LARGEST).select(margin, margin + f32::INFINITY)
}

/// The squared distances from each lane to a pack's triangles, and the error that the corners may cause.
/// It projects as [`Piece`](crate::geometry::Piece) does, with no branch.
#[inline(always)]
fn squares_to<S: Simd>(
    simd: S,
    points: &[S::f32s; 3],
    space: &Space,
    pack: &TrianglePack,
) -> ([S::f32s; WIDTH], f32) {
    let zero = f32x4::splat(simd, 0.0);
    let (mut corners, mut size) = ([[zero; 3]; 3], zero);
    for (corner, [x, y, z]) in corners.iter_mut().zip(pack.corners) {
        *corner = [f32x4::simd_from(simd, x), f32x4::simd_from(simd, y), f32x4::simd_from(simd, z)];
        let [x, y, z] = *corner;
        if space.is_turned {
            let [a, b, c] = space.columns.map(narrow);
            for axis in 0..3 {
                let (x, y, z) = (x * a[axis], y * b[axis], z * c[axis]);
                (corner[axis], size) = (x + y + z, size.max(x.abs() + y.abs() + z.abs()));
            }
        } else {
            size = size.max(x.abs().max(y.abs()).max(z.abs()));
        }
    }
    let [a, b, c] = corners;
    let edges = [minus(&b, &a), minus(&c, &a), minus(&c, &b)];
    let per_square = [per_square(&edges[0]), per_square(&edges[1]), per_square(&edges[2])];
    let lean = fused_dot(&edges[1], &edges[0]) * per_square[0];
    let altitude = less(&edges[1], &edges[0], lean);
    let mut terms = [[0.0; WIDTH]; 20];
    let vectors = [a, edges[0], edges[1], edges[2], altitude, per_square];
    for (term, vector) in terms.iter_mut().zip(vectors.as_flattened()) {
        vector.store_slice(term);
    }
    lean.store_slice(&mut terms[18]);
    self::per_square(&altitude).store_slice(&mut terms[19]);

    let (zero, one) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0));
    let mut squares = [zero; WIDTH];
    for (lane, square) in squares.iter_mut().enumerate() {
        let own: [f32; 20] = from_fn(|term| terms[term][lane]);
        let (base, side, back) =
            (splat3(simd, &own[3..]), splat3(simd, &own[6..]), splat3(simd, &own[9..]));
        let (from_a, altitude) = (minus(points, &splat3(simd, &own)), splat3(simd, &own[12..]));
        let from_b = minus(&from_a, &base);
        let along = fused_dot(&from_a, &base) * own[15];
        let rest = less(&from_a, &base, along);
        let v = fused_dot(&rest, &altitude) * own[19];
        let (u, on_face) = (along - v * own[18], less(&rest, &altitude, v));
        let on_base = less(&from_a, &base, along.max(zero).min(one));
        let on_side =
            less(&from_a, &side, (fused_dot(&from_a, &side) * own[16]).max(zero).min(one));
        let on_back =
            less(&from_b, &back, (fused_dot(&from_b, &back) * own[17]).max(zero).min(one));
        let on_edges = fused_dot(&on_base, &on_base)
            .min(fused_dot(&on_side, &on_side))
            .min(fused_dot(&on_back, &on_back));
        let is_over = u.simd_gt(0.0) & v.simd_gt(0.0) & (u + v).simd_lt(1.0);
        *square = is_over.select(fused_dot(&on_face, &on_face), on_edges);
    }
    (squares, margin_for(size).reduce_max())
}

#[inline(always)]
fn per_square<S: Simd>(v: &[f32x4<S>; 3]) -> f32x4<S> {
    fused_dot(v, v).max(f32::MIN_POSITIVE).recip()
}

#[inline(always)]
fn fused_dot<S: Simd, V: SimdFloat<S, Element = f32>>(a: &[V; 3], b: &[V; 3]) -> V {
    a[2].mul_add(b[2], a[1].mul_add(b[1], a[0] * b[0]))
}

#[inline(always)]
fn minus<S: Simd, V: SimdFloat<S, Element = f32>>(a: &[V; 3], b: &[V; 3]) -> [V; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

/// `v` less a share of `axis`.
#[inline(always)]
fn less<S: Simd, V: SimdFloat<S, Element = f32>>(v: &[V; 3], axis: &[V; 3], share: V) -> [V; 3] {
    let back = -share;
    [back.mul_add(axis[0], v[0]), back.mul_add(axis[1], v[1]), back.mul_add(axis[2], v[2])]
}

#[inline(always)]
fn lanes_of<S: Simd>(
    simd: S,
    seekers: &[Seeker],
    vector: impl Fn(&Seeker) -> [f32; 3],
) -> [S::f32s; 3] {
    let mut lanes = [[0.0; MAX_LANES]; 3];
    for (lane, seeker) in seekers.iter().enumerate().filter(|it| it.1.filter.t_max >= 0.0) {
        [lanes[0][lane], lanes[1][lane], lanes[2][lane]] = vector(seeker);
    }
    [load(simd, &lanes[0]), load(simd, &lanes[1]), load(simd, &lanes[2])]
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32; MAX_LANES]) -> S::f32s {
    S::f32s::from_slice(simd, &values[..S::f32s::LEN])
}

#[inline(always)]
fn store_lanes<S: Simd>(lanes: S::f32s) -> [f32; MAX_LANES] {
    let mut values = [0.0; MAX_LANES];
    lanes.store_slice(&mut values[..S::f32s::LEN]);
    values
}
