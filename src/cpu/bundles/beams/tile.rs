//! The rays of 32 beams as a pencil, and exactly as the plain traversal would have them.

use bytemuck::zeroed_box;
use fearless_simd::prelude::*;

use super::hulls::{Hulls, PerBeam, corners_around};
use super::pixels::Pixels;
use super::strip::{BEAM, BEAMS, GROUPS, RAYS, RayBits, Strips, add_lanes, lanes_in};
use crate::cpu::bundles::facets::{ENDLESS, Ranges};
use crate::cpu::bundles::vectors::splat;
use crate::cpu::bundles::view::{Pencil, UNIT};
use crate::cpu::columns::WAVE;
use crate::cpu::corners::difference;
use crate::cpu::filters::FilterLanes;
use crate::cpu::lanes::{RayLanes, load_quads, padded, set_bits, splat3};
use crate::cpu::loader::RayLoader;
use crate::cpu::wave::Wave;
use crate::geometry::{FanOrigin, OpenEnds, Placed, RayFilter};
use crate::scene::record::ShapeRecord;

/// What a tile's rays are.
#[derive(Clone, Copy)]
pub enum Aim<'a> {
    /// From its points, along the pencil's direction.
    Parallel,
    /// From the apex to its points.
    Segments,
    /// From the apex, along its vectors.
    Fan,
    Pixels(Pixels<'a>),
}

pub struct Tile<'a, S: Simd> {
    pub simd: S,
    pub aim: Aim<'a>,
    pub pencil: Pencil,
    /// As the facets need them.
    pub ranges: Ranges,
    pub vectors: Box<Strips>,
    pub hulls: Hulls,
    /// The rays that may hit anything, and those that may hit the shape that is being visited.
    pub live: RayBits,
    pub admitted: RayBits,
    points: Box<Strips>,
    /// Those that are finite, and the corners of the box around each beam's.
    valid: RayBits,
    corners: [PerBeam; 2],
    /// That of all its rays, and each one's own if it has any.
    pub filter: RayFilter,
    filters: Vec<RayFilter>,
}

impl<S: Simd> Tile<'_, S> {
    #[inline(always)]
    pub fn new(simd: S, filter: RayFilter, ends: OpenEnds) -> Self {
        Self {
            simd,
            aim: Aim::Fan,
            pencil: Pencil::new(FanOrigin::at([0.0; 3]), 0.0, ends),
            ranges: Ranges::ALL.inverted(),
            vectors: zeroed_box(),
            hulls: Hulls::default(),
            live: [u32::MAX; BEAMS],
            admitted: [u32::MAX; BEAMS],
            points: zeroed_box(),
            valid: [0; BEAMS],
            corners: Default::default(),
            filter,
            filters: Vec::new(),
        }
    }

    /// Takes up to [`RAYS`], for the rays that are aimed next to start from or to end at.
    #[inline(always)]
    pub fn place(&mut self, points: &[Placed]) {
        self.valid = [0; BEAMS];
        for (group, quads) in bytemuck::cast_slice(points).chunks(S::f32s::LEN).enumerate() {
            let ([x, y, z], in_use) = first_three(self.simd, quads);
            self.points.store(group, [x, y, z]);
            let is_finite = x.is_finite() & y.is_finite() & z.is_finite();
            add_lanes::<S, S::f32s>(&mut self.valid, group, in_use & is_finite.to_bitmask());
        }
        self.corners = corners_around(self.simd, &self.points, &self.valid);
    }

    /// Gives each of the rays that are aimed next a filter of its own.
    pub fn narrow(&mut self, filters: impl Iterator<Item = RayFilter>) {
        self.filters.clear();
        self.filters.extend(filters.map(|it| it.within(&self.filter)));
        self.filters.resize(RAYS, self.filter);
    }

    /// For rays from the points, whose pencil is about to be given one valid direction after another.
    #[inline(always)]
    pub fn aim_parallel(&mut self) {
        let first = (0..RAYS).find(|ray| self.valid[ray / BEAM] >> (ray % BEAM) & 1 != 0);
        self.measure_from(first.map_or([0.0; 3], |ray| self.points.get(ray)));
        (self.pencil.spread, self.pencil.drift) = (self.hulls.longest, UNIT * self.hulls.longest);
        (self.aim, self.ranges) =
            (Aim::Parallel, Ranges::of([self.filter.t_min, self.filter.t_max]));
        if !self.filters.is_empty() {
            self.ranges = Ranges::NONE;
            for (ray, filter) in self.filters.iter().enumerate() {
                match filter.t_max >= 0.0 {
                    true => self.ranges.add([filter.t_min, filter.t_max]),
                    false => self.live[ray / BEAM] &= !(1 << (ray % BEAM)),
                }
            }
        }
        self.admitted = self.live;
    }

    /// For segments from `apex` to the points. Each vector goes as far as its ray looks.
    #[inline(always)]
    pub fn aim_segments(&mut self, apex: [f32; 3]) {
        self.measure_from(apex);
        let (simd, RayFilter { t_min, t_max, .. }) = (self.simd, self.filter);
        let mut starts = [0.0; 2];
        self.aim = Aim::Segments;
        let is_ranged = !self.filters.is_empty() || t_min > 0.0 || t_max <= ENDLESS;
        // Those whose ends could overflow in a mesh stay too long for any view.
        if is_ranged && self.hulls.longest < ENDLESS {
            let (mut live, zero) = ([0; BEAMS], S::f32s::splat(simd, 0.0));
            let (mut least, mut most) = (zero + f32::MAX, zero);
            for group in 0..RAYS / S::f32s::LEN {
                let (RayLanes { direction: [x, y, z], .. }, FilterLanes { t_min, t_max, .. }) =
                    self.rays(group);
                let (is_live, start) = (t_max.simd_ge(0.0), t_min / t_max.max(f32::MIN_POSITIVE));
                self.vectors.store(group, [x * t_max, y * t_max, z * t_max]);
                add_lanes::<S, S::f32s>(&mut live, group, is_live.to_bitmask());
                (least, most) = (
                    is_live.select(least.min(start), least),
                    is_live.select(most.max(start), most),
                );
            }
            starts = [least.reduce_min(), most.reduce_max()];
            self.enclose(apex, live);
        }
        self.ranges = Ranges { every: [starts[1], 1.0], any: [starts[0], 1.0] }.inverted();
        self.admitted = self.live;
    }

    /// For up to [`RAYS`] of a fan.
    #[inline(always)]
    pub fn aim_fan(&mut self, origin: &FanOrigin, directions: &[[f32; 4]]) {
        let (loader, zero, mut live) =
            (RayLoader::new(self.simd), S::f32s::splat(self.simd, 0.0), [0; BEAMS]);
        for (group, quads) in directions.chunks(S::f32s::LEN).enumerate() {
            let (directions, in_use) = first_three(self.simd, quads);
            let rays = loader.turned(&origin.rows, &directions);
            let (is_valid, [x, y, z]) = (rays.is_valid(), rays.direction);
            self.vectors.store(
                group,
                [is_valid.select(x, zero), is_valid.select(y, zero), is_valid.select(z, zero)],
            );
            add_lanes::<S, S::f32s>(&mut live, group, in_use & is_valid.to_bitmask());
        }
        self.enclose(origin.position(), live);
        self.admitted = live;
    }

    /// Makes each vector the way from `anchor` to its point.
    #[inline(always)]
    fn measure_from(&mut self, anchor: [f32; 3]) {
        let (simd, mut corners) = (self.simd, self.corners);
        for group in 0..GROUPS {
            let offsets = difference(&self.points.load(simd, group), &splat(simd, anchor));
            self.vectors.store(group, offsets);
        }
        // Rounding keeps the order of what it rounds.
        for corner in &mut corners {
            for (values, start) in corner.iter_mut().zip(anchor) {
                values.iter_mut().for_each(|value| *value -= start);
            }
        }
        (self.live, self.hulls) = (self.valid, Hulls::new(simd, &corners));
        self.pencil = Pencil::new(FanOrigin::at(anchor), self.hulls.longest, self.pencil.ends);
    }

    #[inline(always)]
    fn enclose(&mut self, apex: [f32; 3], live: RayBits) {
        self.hulls = Hulls::new(self.simd, &corners_around(self.simd, &self.vectors, &live));
        self.pencil = Pencil::new(FanOrigin::at(apex), self.hulls.longest, self.pencil.ends);
        self.live = live;
    }

    /// A group of the rays, and what each may hit.
    #[inline(always)]
    pub fn rays(&self, group: usize) -> (RayLanes<S>, FilterLanes<S>) {
        let (simd, Pencil { anchor, direction, .. }) = (self.simd, &self.pencil);
        let (apex, t_max) = (splat3(simd, &anchor.position()), S::f32s::splat(simd, f32::INFINITY));
        let mut is_live = S::mask32s::from_bitmask(simd, lanes_in::<S, S::f32s>(&self.live, group));
        let rays = match self.aim {
            Aim::Parallel => {
                let direction = splat3(simd, &direction.unwrap_or_default());
                RayLanes { origin: self.points.load(simd, group), direction, t_max }
            }
            Aim::Fan => RayLanes { origin: apex, direction: self.vectors.load(simd, group), t_max },
            Aim::Segments => {
                let rays = RayLoader::new(simd).between(apex, self.points.load(simd, group));
                is_live &= rays.is_valid();
                rays
            }
            Aim::Pixels(pixels) => {
                let rays = pixels.rays(simd, group);
                is_live &= rays.is_valid();
                rays
            }
        };
        let filters = match self.filters.get(group * S::f32s::LEN..).filter(|it| !it.is_empty()) {
            Some(filters) => FilterLanes::of_each(simd, filters),
            None => FilterLanes::splat(simd, &self.filter),
        };
        (rays, filters.along(&rays, is_live))
    }

    /// The rays of two beams, as planes need them.
    #[inline(never)]
    pub fn wave(&self, index: usize, wave: &mut Wave) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                wave.clear(self.pencil.ends);
                for group in 0..WAVE / S::f32s::LEN {
                    let (rays, filters) = self.rays(index * WAVE / S::f32s::LEN + group);
                    wave.store(group, &rays, &filters);
                }
            },
        );
    }

    /// Admits the rays of `beams` that want a shape, and returns the beams that have any.
    #[inline(always)]
    pub fn admit(&mut self, shape: &ShapeRecord, beams: u32) -> u32 {
        if self.filters.is_empty() {
            return if self.filter.wants(shape.layers, shape.id) { beams } else { 0 };
        }
        let (mut wanting, lanes) = (0, S::f32s::LEN);
        for beam in set_bits(beams.into()) {
            let mut rays = 0;
            for (part, filters) in self.filters[beam * BEAM..][..BEAM].chunks(lanes).enumerate() {
                rays |= FilterLanes::of_each(self.simd, filters).wanting(shape.layers, shape.id)
                    << (part * lanes);
            }
            self.admitted[beam] = self.live[beam] & rays as u32;
            wanting |= u32::from(self.admitted[beam] != 0) << beam;
        }
        wanting
    }
}

/// The first three components of up to a group of `quads`, and the lanes that they fill.
#[inline(always)]
fn first_three<S: Simd>(simd: S, quads: &[[f32; 4]]) -> ([S::f32s; 3], u64) {
    let [x, y, z, _] = match quads.len() < S::f32s::LEN {
        true => load_quads(simd, &padded(quads)),
        false => load_quads(simd, quads),
    };
    ([x, y, z], (1 << quads.len()) - 1)
}
