//! Rays and planes with one in each SIMD lane.

use fearless_simd::prelude::*;

use crate::geometry::{Lens, PARALLEL_LIMIT, Plane, Ray, RayGen, Rays};

/// The most lanes of any SIMD level.
pub const MAX_LANES: usize = 16;

type Bytes<S> = <<S as Simd>::f32s as fearless_simd::Bytes>::Bytes;

/// The numbers of the lanes whose bits are set.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % MAX_LANES)?;
        bits &= bits - 1;
        Some(lane)
    })
}

#[derive(Clone, Copy)]
pub struct RayLanes<S: Simd> {
    pub origin: [S::f32s; 3],
    pub direction: [S::f32s; 3],
    /// As in [`Rays::with_t_max`].
    pub t_max: S::f32s,
}

impl<S: Simd> RayLanes<S> {
    #[inline(always)]
    pub fn ray(&self, lane: usize) -> Ray {
        let (o, d) = (&self.origin, &self.direction);
        Ray::from_raw([o[0][lane], o[1][lane], o[2][lane]], [d[0][lane], d[1][lane], d[2][lane]])
    }

    #[inline(always)]
    pub fn set_ray(&mut self, lane: usize, ray: &Ray) {
        for axis in 0..3 {
            self.origin[axis][lane] = ray.origin()[axis];
            self.direction[axis][lane] = ray.direction()[axis];
        }
    }

    /// [`Ray::is_valid`] for each lane.
    #[inline(always)]
    pub fn is_valid(&self) -> S::mask32s {
        let ([ox, oy, oz], [dx, dy, dz]) = (self.origin, self.direction);
        (ox.is_finite() & oy.is_finite() & oz.is_finite())
            & (dx.is_finite() & dy.is_finite() & dz.is_finite())
            & (dx.simd_ne(0.0) | dy.simd_ne(0.0) | dz.simd_ne(0.0))
    }
}

pub struct PlaneLanes<S: Simd> {
    normal: [S::f32s; 3],
    distance: S::f32s,
}

impl<S: Simd> PlaneLanes<S> {
    #[inline(always)]
    pub fn splat(simd: S, plane: &Plane) -> Self {
        Self {
            normal: splat3(simd, &plane.normal()),
            distance: S::f32s::splat(simd, plane.distance()),
        }
    }

    /// The first planes of `planes`, which must fill the lanes.
    #[inline(always)]
    pub fn load(simd: S, planes: &[Plane]) -> Self {
        let floats: &[f32] = bytemuck::cast_slice(&planes[..S::f32s::LEN]);
        let (xz_low, yd_low) = load_unzipped(simd, floats, 0);
        let (xz_high, yd_high) = load_unzipped(simd, floats, 1);
        let ((x, z), (y, distance)) = (xz_low.deinterleave(xz_high), yd_low.deinterleave(yd_high));
        Self { normal: [x, y, z], distance }
    }

    /// [`Plane::enter`] for each lane, with the same bits.
    #[inline(always)]
    pub fn enter(&self, simd: S, rays: &RayLanes<S>) -> S::f32s {
        let (t, approach) = self.crossing(rays);
        approach.abs().simd_lt(PARALLEL_LIMIT).select(S::f32s::splat(simd, 0.0), t)
    }

    /// Where each ray's line crosses unless it is parallel, and `direction · normal`.
    #[inline(always)]
    pub fn crossing(&self, rays: &RayLanes<S>) -> (S::f32s, S::f32s) {
        let approach = dot::<S>(&rays.direction, &self.normal);
        ((-dot::<S>(&rays.origin, &self.normal) - self.distance) / approach, approach)
    }

    /// The lanes that are not parallel, and meet a face that is not culled.
    #[inline(always)]
    pub fn is_facing(approach: S::f32s, cull_back: bool) -> S::mask32s {
        if cull_back {
            approach.simd_le(-PARALLEL_LIMIT)
        } else {
            approach.abs().simd_ge(PARALLEL_LIMIT)
        }
    }
}

/// The first three of `values`, each in every lane.
#[inline(always)]
pub fn splat3<S: Simd>(simd: S, values: &[f32]) -> [S::f32s; 3] {
    [
        S::f32s::splat(simd, values[0]),
        S::f32s::splat(simd, values[1]),
        S::f32s::splat(simd, values[2]),
    ]
}

#[inline(always)]
pub fn dot<S: Simd>(a: &[S::f32s; 3], b: &[S::f32s; 3]) -> S::f32s {
    (a[0] * b[0] + a[1] * b[1]) + a[2] * b[2]
}

/// The even floats and the odd floats of the `pair`th two vectors of `floats`.
#[inline(always)]
fn load_unzipped<S: Simd>(simd: S, floats: &[f32], pair: usize) -> (S::f32s, S::f32s) {
    let lanes = S::f32s::LEN;
    let (low, high) = floats[2 * pair * lanes..][..2 * lanes].split_at(lanes);
    S::f32s::from_slice(simd, low).deinterleave(S::f32s::from_slice(simd, high))
}

/// Brings rays into lanes from any source.
pub struct RayLoader<S: Simd> {
    simd: S,
    /// The lanes whose number leaves each remainder when divided by 3.
    thirds: [S::mask32s; 3],
}

impl<S: Simd> RayLoader<S> {
    /// The byte shuffle that puts each of three interleaved streams back in order. As a constant
    /// it compiles to one AVX2 instruction, and otherwise to four.
    const UNSCRAMBLE: [[u8; 4 * MAX_LANES]; 3] = {
        let mut shuffles = [[0; 4 * MAX_LANES]; 3];
        let mut index = 0;
        while index < 3 * 4 * MAX_LANES {
            let (stream, byte) = (index % 3, index / 3);
            shuffles[stream][byte] = ((byte / 4 * 3 + stream) % S::f32s::LEN * 4 + byte % 4) as u8;
            index += 1;
        }
        shuffles
    };

    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { simd, thirds: [0, 1, 2].map(|rest| S::mask32s::from_bitmask(simd, 0x9249 << rest)) }
    }

    /// The rays from `first` on. Lanes past the end of the batch hold nothing of use.
    #[inline(always)]
    pub fn load(&self, rays: &Rays<'_>, first: usize) -> RayLanes<S> {
        let (simd, lanes) = (self.simd, S::f32s::LEN);
        match rays.0 {
            RayGen::Slice(rays) => match rays.get(first..first + lanes) {
                Some(rays) => self.load_slice(rays),
                None => self.load_slice(&padded(&rays[first..])),
            },
            RayGen::Points(camera, points) => {
                let (x, y) = match points.get(first..first + lanes) {
                    Some(points) => load_unzipped(simd, points.as_flattened(), 0),
                    None => load_unzipped(simd, padded(&points[first..]).as_flattened(), 0),
                };
                let lens = &camera.lens;
                self.through_pixels(lens, x * lens.scale_factor, y * lens.scale_factor)
            }
            RayGen::Pixels(camera, grid) => {
                let [x, y] = grid.centre(first);
                if x + lanes as f32 <= grid.top_left[0] + grid.columns as f32 {
                    let steps = S::f32s::from_fn(simd, |lane| lane as f32);
                    return self.through_pixels(&camera.lens, steps + x, S::f32s::splat(simd, y));
                }
                let last = grid.len as usize - 1;
                let along = |axis: usize| {
                    S::f32s::from_fn(simd, |lane| grid.centre(last.min(first + lane))[axis])
                };
                self.through_pixels(&camera.lens, along(0), along(1))
            }
        }
    }

    /// The first rays of `rays`, which must fill the lanes.
    #[inline(always)]
    pub fn load_slice(&self, rays: &[Ray]) -> RayLanes<S> {
        let floats: &[f32] = bytemuck::cast_slice(&rays[..S::f32s::LEN]);
        let a = load_unzipped(self.simd, floats, 0);
        let b = load_unzipped(self.simd, floats, 1);
        let c = load_unzipped(self.simd, floats, 2);
        let (even, odd) = ([a.0, b.0, c.0], [a.1, b.1, c.1]);
        RayLanes {
            origin: [self.stream(even, 0), self.stream(odd, 0), self.stream(even, 1)],
            direction: [self.stream(odd, 1), self.stream(even, 2), self.stream(odd, 2)],
            t_max: S::f32s::splat(self.simd, f32::INFINITY),
        }
    }

    /// Every third float of three vectors, from float `stream` on.
    ///
    /// The lane count is no multiple of 3, so those floats all sit in different lanes. Two blends
    /// gather them, and one shuffle orders them.
    #[inline(always)]
    fn stream(&self, [a, b, c]: [S::f32s; 3], stream: usize) -> S::f32s {
        let in_a = self.thirds[stream];
        let in_b = self.thirds[(stream + 2 * S::f32s::LEN) % 3];
        let order =
            Bytes::<S>::from_slice(self.simd, &Self::UNSCRAMBLE[stream][..4 * S::f32s::LEN]);
        in_a.select(a, in_b.select(b, c)).swizzle_dyn(order)
    }

    /// [`Lens::pixel_ray`] for each lane, with the same bits.
    #[inline(always)]
    fn through_pixels(&self, lens: &Lens, x: S::f32s, y: S::f32s) -> RayLanes<S> {
        let [left, low, right, high] = lens.viewport;
        let inside = x.simd_ge(left) & x.simd_lt(right) & y.simd_ge(low) & y.simd_lt(high);
        let (x, y) = (x - lens.centre[0], y - lens.centre[1]);
        let direction = affine::<S>(&lens.direction, x, y);
        let length = dot::<S>(&direction, &direction).sqrt();
        let far = length * if lens.depth_range > 0.0 { lens.depth_range } else { f32::INFINITY };
        RayLanes {
            origin: affine::<S>(&lens.origin, x, y),
            direction: [direction[0] / length, direction[1] / length, direction[2] / length],
            t_max: inside.select(far, S::f32s::splat(self.simd, -1.0)),
        }
    }
}

#[inline(always)]
fn affine<S: Simd>(
    [at_centre, per_x, per_y]: &[[f32; 4]; 3],
    x: S::f32s,
    y: S::f32s,
) -> [S::f32s; 3] {
    [
        (x * per_x[0] + y * per_y[0]) + at_centre[0],
        (x * per_x[1] + y * per_y[1]) + at_centre[1],
        (x * per_x[2] + y * per_y[2]) + at_centre[2],
    ]
}

/// The last few items of a batch, followed by enough zeros to fill any lanes.
pub fn padded<T: bytemuck::Pod>(rest: &[T]) -> [T; MAX_LANES] {
    let mut items = [T::zeroed(); MAX_LANES];
    items[..rest.len()].copy_from_slice(rest);
    items
}
