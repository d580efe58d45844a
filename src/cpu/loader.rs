//! Brings rays into SIMD lanes from any source, with the bits that the scalar code gives.

use fearless_simd::prelude::*;

use super::lanes::{MAX_LANES, RayLanes, dot, load_quads, load_unzipped, max_abs, padded, splat3};
use crate::geometry::segment::{EXPONENT, RECIPROCAL, UNITS};
use crate::geometry::{Camera, Lens, PROBE_DIRECTION, PixelGrid, Ray, RayGen, Rays};

type Bytes<S> = <<S as Simd>::f32s as fearless_simd::Bytes>::Bytes;

pub struct RayLoader<S: Simd> {
    pub simd: S,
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
        match rays.ray_gen {
            RayGen::Slice(rays) => match rays.get(first..first + lanes) {
                Some(rays) => self.load_slice(rays),
                None => self.load_slice(&padded(&rays[first..])),
            },
            RayGen::Zipped(origins, directions) => RayLanes {
                origin: self.load_vectors(&origins[first..]),
                direction: self.load_vectors(&directions[first..]),
                t_max: S::f32s::splat(simd, f32::INFINITY),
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
            RayGen::Segments(segments) => {
                let ends: &[Ray] = bytemuck::cast_slice(&segments[first..]);
                let filled = if ends.len() >= lanes { ends } else { &padded(ends) };
                let ends = self.load_slice(filled);
                self.between(ends.origin, ends.direction)
            }
            RayGen::Fan(fan) => {
                let (row, column) = fan.cell(first);
                match fan.directions.as_raw().get(column..column + lanes) {
                    Some(directions) => {
                        let [x, y, z, _] = load_quads(simd, directions);
                        self.turned(&fan.origins[row].rows, &[x, y, z])
                    }
                    None => self.load_slice(&one_by_one(rays, first, lanes)),
                }
            }
            RayGen::Cells(_) => self.load_slice(&one_by_one(rays, first, lanes)),
            RayGen::Probes(points) => RayLanes {
                origin: self.load_vectors(&points[first..]),
                direction: splat3(simd, &PROBE_DIRECTION),
                t_max: S::f32s::splat(simd, f32::INFINITY),
            },
        }
    }

    /// The pixels that lie some columns and rows on from pixel `first`, wrapping at the grid's edge.
    #[inline(always)]
    pub fn load_pixels(
        &self,
        camera: &Camera,
        grid: &PixelGrid,
        first: usize,
        [columns, rows]: [S::u32s; 2],
    ) -> RayLanes<S> {
        let ([x, y], width) = (grid.centre(first), grid.columns as f32);
        let x = columns.cast_signed().to_float::<S::f32s>() + x;
        let y = rows.cast_signed().to_float::<S::f32s>() * grid.row_step + y;
        let wraps = x.simd_ge(grid.top_left[0] + width);
        let (x, y) = (wraps.select(x - width, x), wraps.select(y + grid.row_step, y));
        self.through_pixels(&camera.lens, x, y)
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

    /// The first of `vectors`, with zeros in any lanes that they do not fill.
    #[inline(always)]
    fn load_vectors(&self, vectors: &[[f32; 3]]) -> [S::f32s; 3] {
        let (simd, lanes) = (self.simd, S::f32s::LEN);
        let filled = if vectors.len() >= lanes { vectors } else { &padded(vectors) };
        let floats = filled[..lanes].as_flattened();
        let thirds = [
            S::f32s::from_slice(simd, &floats[..lanes]),
            S::f32s::from_slice(simd, &floats[lanes..2 * lanes]),
            S::f32s::from_slice(simd, &floats[2 * lanes..]),
        ];
        [self.stream(thirds, 0), self.stream(thirds, 1), self.stream(thirds, 2)]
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

    /// `segment_ray` for each lane.
    #[inline(always)]
    pub fn between(&self, origin: [S::f32s; 3], end: [S::f32s; 3]) -> RayLanes<S> {
        let [x, y, z] = [end[0] - origin[0], end[1] - origin[1], end[2] - origin[2]];
        let unit = (max_abs(&[x, y, z]).to_bits() & EXPONENT).max(UNITS[0]).min(UNITS[1]);
        let factor = S::f32s::from_bits(S::u32s::splat(self.simd, RECIPROCAL) - unit);
        let offset = [x * factor, y * factor, z * factor];
        let length = dot(&offset, &offset).sqrt();
        let divisor = length.max_precise(f32::MIN_POSITIVE);
        RayLanes {
            origin,
            direction: [offset[0] / divisor, offset[1] / divisor, offset[2] / divisor],
            t_max: length * S::f32s::from_bits(unit),
        }
    }

    /// [`FanOrigin::ray`](crate::FanOrigin::ray) along each of `directions`.
    #[inline(always)]
    pub fn turned(&self, [a, b, c]: &[[f32; 4]; 3], directions: &[S::f32s; 3]) -> RayLanes<S> {
        let simd = self.simd;
        RayLanes {
            origin: splat3(simd, &[a[3], b[3], c[3]]),
            direction: [
                dot(&splat3(simd, a), directions),
                dot(&splat3(simd, b), directions),
                dot(&splat3(simd, c), directions),
            ],
            t_max: S::f32s::splat(simd, f32::INFINITY),
        }
    }

    /// [`Lens::pixel_ray`] for each lane.
    #[inline(always)]
    pub fn through_pixels(&self, lens: &Lens, x: S::f32s, y: S::f32s) -> RayLanes<S> {
        let [left, low, right, high] = lens.viewport;
        let inside = x.simd_ge(left) & x.simd_lt(right) & y.simd_ge(low) & y.simd_lt(high);
        let (x, y) = (x - lens.centre[0], y - lens.centre[1]);
        let direction = at_pixels(&lens.direction, x, y);
        let length = dot(&direction, &direction).sqrt();
        let far = length * if lens.depth_range > 0.0 { lens.depth_range } else { f32::INFINITY };
        RayLanes {
            origin: at_pixels(&lens.origin, x, y),
            direction: [direction[0] / length, direction[1] / length, direction[2] / length],
            t_max: inside.select(far, S::f32s::splat(self.simd, -1.0)),
        }
    }
}

/// Up to `len` rays from `first` on.
#[inline(never)]
fn one_by_one(rays: &Rays<'_>, first: usize, len: usize) -> [Ray; MAX_LANES] {
    let mut made = [Ray::default(); MAX_LANES];
    (first..rays.len()).zip(&mut made[..len]).for_each(|(index, ray)| *ray = rays.at(index));
    made
}

/// One of a lens's vectors, at pixels that are measured from its centre.
#[inline(always)]
pub fn at_pixels<S: Simd, V: SimdFloat<S, Element = f32>>(
    [at_centre, per_x, per_y]: &[[f32; 4]; 3],
    x: V,
    y: V,
) -> [V; 3] {
    [
        (x * per_x[0] + y * per_y[0]) + at_centre[0],
        (x * per_x[1] + y * per_y[1]) + at_centre[1],
        (x * per_x[2] + y * per_y[2]) + at_centre[2],
    ]
}
