//! The rays of sixteen beams, exactly as the plain traversal would have them, and as a pencil.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};

use crate::cpu::bundles::Context;
use crate::cpu::bundles::facets::Ranges;
use crate::cpu::bundles::quads::LANES;
use crate::cpu::bundles::view::{Pencil, UNIT};
use crate::cpu::columns::{Column, RaySet, WAVE};
use crate::cpu::lanes::set_bits;
use crate::cpu::wave::{Places, Wave};
use crate::geometry::{FanOrigin, OpenEnds, Rays};
use crate::scene::record::ShapeRecord;

pub const BEAMS: usize = LANES;
/// The rays of a tile of single groups.
pub const RAYS: usize = BEAMS * LANES;
pub const GROUPS_IN_A_WAVE: usize = WAVE / LANES;
/// A beam holds at most a wave.
pub const MOST_GROUPS: usize = BEAMS * GROUPS_IN_A_WAVE;

/// Its beams have so many `GROUPS` of sixteen rays.
pub struct Tile<S: Simd, const GROUPS: usize> {
    simd: S,
    /// Those of a tile of single groups. A camera's has none.
    pub waves: Box<[Wave; RAYS / WAVE]>,
    pub pencil: Pencil,
    /// As the facets need them.
    pub ranges: Ranges,
    /// Each ray's, by group.
    pub vectors: Box<[[f32x16<S>; 3]; MOST_GROUPS]>,
    /// The least and the greatest of each beam's vectors.
    pub bounds: [[f32x16<S>; 3]; 2],
    /// The same as the middle and the half sides of a box.
    pub boxes: [[f32x16<S>; 3]; 2],
    /// For pixels, the first one's vector, and its change to the right and downwards.
    pub lattice: [[f32; 3]; 3],
    /// By group, the rays that may hit the shape that is being visited.
    pub admitted: [u16; MOST_GROUPS],
    /// Until any are loaded, all rays count as live.
    live: [u16; MOST_GROUPS],
    has_filters: bool,
}

impl<S: Simd, const GROUPS: usize> Tile<S, GROUPS> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = f32x16::splat(simd, 0.0);
        Self {
            simd,
            waves: Default::default(),
            pencil: Pencil::new(FanOrigin::at([0.0; 3]), 0.0, OpenEnds::Neither),
            ranges: Ranges::ALL,
            vectors: Box::new([[zero; 3]; MOST_GROUPS]),
            bounds: [[zero; 3]; 2],
            boxes: [[zero; 3]; 2],
            lattice: [[0.0; 3]; 3],
            admitted: [0; MOST_GROUPS],
            live: [u16::MAX; MOST_GROUPS],
            has_filters: false,
        }
    }

    #[inline(always)]
    pub fn capacity(&self) -> usize {
        BEAMS * GROUPS * LANES
    }

    /// Whether its beams are single groups, which suit rays that are far apart for the scene's detail.
    #[inline(always)]
    pub fn is_sparse(&self) -> bool {
        GROUPS == 1
    }

    #[inline(always)]
    pub fn groups_of(&self, beam: usize) -> impl Iterator<Item = usize> + use<S, GROUPS> {
        (beam * GROUPS..(beam + 1) * GROUPS).map(|group| group % MOST_GROUPS)
    }

    #[inline(always)]
    pub fn all_groups(&self) -> Range<usize> {
        0..(BEAMS * GROUPS).min(MOST_GROUPS)
    }

    /// The rays of a group that may hit anything.
    #[inline(always)]
    pub fn live(&self, group: usize) -> u16 {
        self.live[group % MOST_GROUPS]
    }

    #[inline(always)]
    pub fn is_live(&self, group: usize) -> mask32x16<S> {
        mask32x16::from_bitmask(self.simd, self.live(group).into())
    }

    /// A group's part of one of its wave's columns.
    #[inline(always)]
    pub fn column(&self, group: usize, pick: impl Fn(&Wave) -> &Column<f32>) -> f32x16<S> {
        pick(&self.waves[group / GROUPS_IN_A_WAVE]).load(self.simd, group)
    }

    /// Takes up to [`RAYS`]. Then one of the `aim` methods must follow.
    #[inline(always)]
    pub fn load(&mut self, context: &Context<'_>, rays: &Rays<'_>) {
        self.has_filters = rays.filters.is_some();
        let mut places = Places::cut(rays, false);
        for (index, wave) in self.waves.iter_mut().enumerate() {
            match places.next() {
                Some(places) => wave.load(self.simd, &places, rays, context.query()),
                None => wave.live.0 = 0,
            }
            self.live.as_chunks_mut().0[index] = groups_in(wave.live);
        }
    }

    /// For rays that start at `apex`.
    #[inline(always)]
    pub fn aim_from(&mut self, apex: [f32; 3]) {
        for group in self.all_groups() {
            self.vectors[group] = self.directions(group);
        }
        (self.pencil, self.ranges) = (self.around(apex), Ranges::ALL.inverted());
    }

    /// For segments from `apex`. Each vector goes as far as its ray looks.
    #[inline(always)]
    pub fn aim_segments(&mut self, apex: [f32; 3]) {
        let mut starts = Extremes::new(self.simd);
        for group in self.all_groups() {
            let [x, y, z] = self.directions(group);
            let end = self.column(group, |wave| &wave.t_max).max(0.0);
            let end = self.is_live(group).select(end, f32x16::splat(self.simd, 0.0));
            self.vectors[group] = [x * end, y * end, z * end];
            let start = self.column(group, |wave| &wave.t_min);
            starts.add(self.is_live(group), start / end.max(f32::MIN_POSITIVE));
        }
        let [least, most] = starts.reduce();
        self.pencil = self.around(apex);
        self.ranges = Ranges { every: [most, 1.0], any: [least, 1.0] }.inverted();
    }

    /// For rays that are about to be [pointed](Self::point) one way after another.
    #[inline(always)]
    pub fn aim_parallel(&mut self) {
        let first =
            self.waves.iter().find_map(|wave| Some(wave.rays.get(wave.live.iter().next()?)));
        let anchor = first.unwrap_or_default().origin();
        let (mut starts, mut ends) = (Extremes::new(self.simd), Extremes::new(self.simd));
        for group in self.all_groups() {
            self.vectors[group] = self.offsets(group, anchor);
            starts.add(self.is_live(group), self.column(group, |wave| &wave.t_min));
            ends.add(self.is_live(group), self.column(group, |wave| &wave.t_max));
        }
        let (starts, ends, pencil) = (starts.reduce(), ends.reduce(), self.around(anchor));
        self.pencil = Pencil { spread: pencil.longest, stray: UNIT * pencil.longest, ..pencil };
        self.ranges = Ranges { every: [starts[1], ends[0]], any: [starts[0], ends[1]] };
    }

    /// Gives every ray one valid direction.
    #[inline(always)]
    pub fn point(&mut self, direction: [f32; 3]) {
        self.pencil.direction = Some(direction);
        for wave in &mut *self.waves {
            for (column, value) in wave.rays.direction.0.iter_mut().zip(direction) {
                column.0.fill(value);
            }
        }
    }

    /// Zero for rays that are not live, which may hold anything.
    #[inline(always)]
    fn directions(&self, group: usize) -> [f32x16<S>; 3] {
        let mut directions = [f32x16::splat(self.simd, 0.0); 3];
        for (axis, value) in directions.iter_mut().enumerate() {
            *value = self
                .is_live(group)
                .select(self.column(group, |wave| &wave.rays.direction.0[axis]), *value);
        }
        directions
    }

    #[inline(always)]
    fn offsets(&self, group: usize, from: [f32; 3]) -> [f32x16<S>; 3] {
        let mut offsets = [f32x16::splat(self.simd, 0.0); 3];
        for (axis, value) in offsets.iter_mut().enumerate() {
            let origin = self.column(group, |wave| &wave.rays.origin.0[axis]);
            *value = self.is_live(group).select(origin - from[axis], *value);
        }
        offsets
    }

    /// Bounds each beam's vectors, and returns their pencil.
    #[inline(always)]
    fn around(&mut self, anchor: [f32; 3]) -> Pencil {
        let (mut longest, mut bounds) = (f32x16::splat(self.simd, 0.0), self.bounds);
        let [least, most] = &mut bounds;
        for (axis, (least, most)) in least.iter_mut().zip(most).enumerate() {
            let (mut lows, mut highs) = ([longest; BEAMS], [longest; BEAMS]);
            for beam in 0..BEAMS {
                let mut extremes = Extremes::new(self.simd);
                for group in self.groups_of(beam) {
                    extremes.add(self.is_live(group), self.vectors[group][axis]);
                }
                (lows[beam], highs[beam]) = (extremes.low, -extremes.high);
            }
            let (low, high) = (least_of_each(lows), -least_of_each(highs));
            (*least, *most, longest) = (low, high, longest.max(high.max(-low)));
        }
        let longest = longest.reduce_max();
        self.take_bounds(bounds, longest);
        Pencil::new(FanOrigin::at(anchor), longest, self.waves[0].open_ends)
    }

    #[inline(always)]
    pub fn take_bounds(&mut self, [low, high]: [[f32x16<S>; 3]; 2], longest: f32) {
        for axis in 0..3 {
            // The extremes of a beam with no rays would have subnormal inverses, which are slow.
            let (low, high) = (low[axis].min(longest), high[axis].max(-longest));
            (self.bounds[0][axis], self.bounds[1][axis]) = (low, high);
            // The widening covers the rounding of a function at the box's corner.
            (self.boxes[0][axis], self.boxes[1][axis]) =
                ((low + high) * 0.5, (high - low) * 0.5 + 12.0 * UNIT * longest);
        }
        self.admit_all();
    }

    #[inline(always)]
    pub fn admit_all(&mut self) {
        self.admitted = self.live;
    }

    /// Adds the admitted rays of `beams` to some, by group.
    #[inline(always)]
    pub fn add_admitted(&self, beams: u16, rays: &mut [u16; MOST_GROUPS]) {
        for group in set_bits(beams.into()).flat_map(|beam| self.groups_of(beam)) {
            rays[group] |= self.admitted[group];
        }
    }

    /// Admits the rays of `beams` that want a shape, and returns the beams that have any.
    #[inline(always)]
    pub fn admit(&mut self, context: &Context<'_>, shape: &ShapeRecord, beams: u16) -> u16 {
        if !self.has_filters {
            return if context.query().filter().wants(shape.layers, shape.id) { beams } else { 0 };
        }
        let mut wanting = 0;
        for beam in set_bits(beams.into()) {
            for group in self.groups_of(beam) {
                let wave = &self.waves[group / GROUPS_IN_A_WAVE];
                let [mask, ignore]: [u32x16<S>; 2] =
                    [wave.mask.load(self.simd, group), wave.ignore.load(self.simd, group)];
                let wants = (mask & shape.layers).simd_ne(0) & ignore.simd_ne(shape.id);
                self.admitted[group] = self.live(group) & wants.to_bitmask() as u16;
                wanting |= u16::from(self.admitted[group] != 0) << beam;
            }
        }
        wanting
    }
}

#[inline(always)]
pub fn groups_in(rays: RaySet) -> [u16; GROUPS_IN_A_WAVE] {
    from_fn(|group| (rays.0 >> (LANES * group)) as u16)
}

#[inline(always)]
pub fn wave_of(groups: &[u16; MOST_GROUPS], wave: usize) -> RaySet {
    let groups: &[u16; GROUPS_IN_A_WAVE] = &groups.as_chunks().0[wave % BEAMS];
    RaySet(groups.iter().rfold(0, |bits, &group| bits << LANES | u64::from(group)))
}

#[derive(Clone, Copy)]
struct Extremes<S: Simd> {
    low: f32x16<S>,
    high: f32x16<S>,
}

impl<S: Simd> Extremes<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { low: f32x16::splat(simd, f32::MAX), high: f32x16::splat(simd, f32::MIN) }
    }

    #[inline(always)]
    fn add(&mut self, counts: mask32x16<S>, values: f32x16<S>) {
        self.low = counts.select(self.low.min(values), self.low);
        self.high = counts.select(self.high.max(values), self.high);
    }

    #[inline(always)]
    fn reduce(self) -> [f32; 2] {
        [self.low.reduce_min(), self.high.reduce_max()]
    }
}

/// The least lane of each of sixteen vectors. Each round halves the lanes that one takes.
#[inline(always)]
pub fn least_of_each<S: Simd>(mut all: [f32x16<S>; LANES]) -> f32x16<S> {
    for len in [8, 4, 2, 1] {
        for index in 0..len {
            let (even, odd) = all[2 * index].deinterleave(all[2 * index + 1]);
            all[index] = even.min(odd);
        }
    }
    all[0]
}
