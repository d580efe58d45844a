//! A ray, together with every ray that a device may make in its place.

use std::array::from_fn;
use std::ops::Range;

use super::approx::{Approx, DIVISION, FLUSH, HUGE, Span, Truth, ULP, largest};
use crate::geometry::rounding::OFF_SEAMS;
use crate::geometry::{Cells, FanOrigin, Lens, OpenEnds, Ray, RayFilter, RayGen, Rays, double};

/// The relative error of a length: half of the three roundings under the root, and WGSL's `sqrt`,
/// which is a 2.5 ULP reciprocal of a 2 ULP `inverseSqrt`.
pub const LENGTH: f64 = (1.5 + 2.5 + 2.0) * ULP;

#[derive(Clone, Copy, Debug)]
pub struct Beam {
    pub origin: [Approx; 3],
    pub direction: [Approx; 3],
    /// The relative error in the direction's length. It changes `t`, but not where the ray goes.
    pub stretch: f64,
    /// The `t` of the far plane, or of a segment's end.
    pub far: Span,
    pub filter: RayFilter,
    open_ends: OpenEnds,
    /// The physical pixel of a camera's ray.
    pixel: Option<[Approx; 2]>,
}

impl Beam {
    const ENDLESS: Span = Span { low: f64::INFINITY, high: f64::INFINITY };

    #[inline]
    pub fn new(rays: &Rays<'_>, index: usize, open_ends: OpenEnds) -> Self {
        let beam = match rays.ray_gen {
            RayGen::Slice(_) | RayGen::Zipped(..) => Self::of_ray(&rays.at(index)),
            RayGen::Probes(_) | RayGen::Cells(_) => {
                // An inside test may move it, and round that.
                let mut beam = Self::of_ray(&rays.at(index));
                for (at, share) in beam.origin.iter_mut().zip(OFF_SEAMS) {
                    at.error += at.value.abs() * f64::from(share.abs() + f32::EPSILON);
                }
                if let RayGen::Cells(Cells { grid, .. }) = rays.ray_gen {
                    // A device makes it from two parts, of which the lesser is rounded twice.
                    let [low, high] = grid.corners();
                    for (axis, at) in beam.origin.iter_mut().enumerate() {
                        let lesser =
                            ULP * high[axis].max(-low[axis]) * (grid.shape()[axis] + 1) as f64;
                        at.error += 2.0 * ULP * (at.value.abs() + 2.0 * lesser);
                    }
                }
                beam
            }
            RayGen::Segments(segments) => Self::between(segments[index]),
            RayGen::Fan(fan) => {
                let (row, column) = fan.cell(index);
                Self::turned(&fan.origins[row], fan.directions.direction(column))
            }
            RayGen::Points(camera, points) => {
                let scale = Approx::input(camera.lens.scale_factor);
                Self::through(&camera.lens, points[index].map(|v| Approx::input(v).times(scale)))
            }
            // Cameras keep their viewports small enough for pixel centres to be exact.
            RayGen::Pixels(camera, grid) => {
                Self::through(&camera.lens, grid.centre(index).map(Approx::input))
            }
        };
        Self { filter: rays.filter(index), open_ends, ..beam }
    }

    /// The endless beam from the same origin in another direction.
    pub fn along(&self, direction: [f32; 3]) -> Self {
        Self { filter: self.filter, ..Self::endless(self.origin, direction.map(Approx::input)) }
    }

    pub fn point_at(&self, t: f64) -> [f64; 3] {
        from_fn(|i| self.origin[i].value + self.direction[i].value * t)
    }

    /// Whether `test` holds at the `t` of any open end.
    #[inline]
    pub fn at_any_end(&self, mut test: impl FnMut(f64) -> Truth) -> Truth {
        match self.open_ends {
            OpenEnds::Neither => Truth::No,
            OpenEnds::Start => test(0.0),
            OpenEnds::Both => test(0.0) | test(self.far.low.midpoint(self.far.high)),
        }
    }

    #[inline]
    fn of_ray(ray: &Ray) -> Self {
        let widen = |[x, y, z]: [f32; 3]| [Approx::input(x), Approx::input(y), Approx::input(z)];
        Self::endless(widen(ray.origin()), widen(ray.direction()))
    }

    #[inline]
    fn endless(origin: [Approx; 3], direction: [Approx; 3]) -> Self {
        let filter = RayFilter::new();
        Self {
            origin,
            direction,
            stretch: 0.0,
            far: Self::ENDLESS,
            filter,
            open_ends: OpenEnds::Neither,
            pixel: None,
        }
    }

    /// Follows [`FanOrigin::ray`].
    fn turned(origin: &FanOrigin, direction: [f32; 3]) -> Self {
        let along = |[x, y, z, _]: [f32; 4]| {
            Approx::dot([x, y, z].map(Approx::input), direction.map(Approx::input))
        };
        Self::endless(origin.position().map(Approx::input), origin.rows.map(along))
    }

    /// Follows `segment_ray`, which scales the offset so that its square always fits.
    fn between(ends: [[f32; 3]; 2]) -> Self {
        let [start, end] = ends.map(|point| point.map(Approx::input));
        Self::normalized(start, from_fn(|i| end[i].minus(start[i])), 1.0, FLUSH..HUGE)
    }

    /// Follows [`Lens::pixel_ray`].
    fn through(lens: &Lens, pixel: [Approx; 2]) -> Self {
        let [x, y] = from_fn(|i| pixel[i].minus(Approx::input(lens.centre[i])));
        let affine = |terms: &[[f32; 4]; 3]| -> [Approx; 3] {
            from_fn(|i| Approx::dot(terms.map(|term| Approx::input(term[i])), [Approx::ONE, x, y]))
        };
        let (origin, raw) = (affine(&lens.origin), affine(&lens.direction));
        // The square of the length must fit.
        let lengths = FLUSH.sqrt() / ULP..HUGE.sqrt();
        let beam = Self::normalized(origin, raw, lens.depth_range.into(), lengths);
        let far = if lens.depth_range > 0.0 { beam.far } else { Self::ENDLESS };
        Self { far, pixel: Some(pixel), ..beam }
    }

    /// The beam along `raw` that ends after `reach` times its length, which must be among `lengths`.
    fn normalized(origin: [Approx; 3], raw: [Approx; 3], reach: f64, lengths: Range<f64>) -> Self {
        let length = double::length(raw.map(|v| v.value));
        // The length is off by no more than the vector is, and then rounded.
        let drift = raw.iter().map(|v| v.error).sum::<f64>() / length + LENGTH;
        let fits = lengths.contains(&length) && drift < 0.5;
        let stretch = if fits { drift / (1.0 - drift) } else { f64::INFINITY };
        let direction = raw.map(|v| Approx { value: v.value / length, error: v.error / length });
        let far = Approx::exact(reach * length).blurred(stretch + ULP).span();
        Self { stretch, far, ..Self::endless(origin, direction.map(|v| v.blurred(DIVISION))) }
    }

    /// Whether this beam, of `rays[index]`, can hit a scene: is it valid, and inside the viewport?
    pub fn enters_scene(&self, rays: &Rays<'_>, index: usize) -> Truth {
        let (RayGen::Points(camera, points), Some(pixel)) = (rays.ray_gen, self.pixel) else {
            return (self.pixel.is_some() || rays.at(index).is_valid()).into();
        };
        let edges = camera.lens.viewport.map(|edge| Approx::input(edge).span());
        let [x, y] = from_fn(|i| {
            let at = pixel[i].span();
            at.is_at_least(edges[i])
                & at.is_below(edges[i + 2])
                & points[index][i].is_finite().into()
        });
        x & y
    }

    /// The beam in the space of a mesh at `position`, whose inverse rotation and scale is `rows`.
    pub fn localized(&self, rows: &[[Approx; 3]; 3], position: &[Approx; 3]) -> Self {
        let offset = from_fn(|i| self.origin[i].minus(position[i]));
        let turn = |v: [Approx; 3]| from_fn(|i| Approx::dot(rows[i], v));
        Self { origin: turn(offset), direction: turn(self.direction), ..*self }
    }

    /// The largest error in a coordinate of the origin.
    #[inline]
    pub fn width(&self) -> f64 {
        largest(self.origin.map(|v| v.error))
    }

    /// How fast the beam widens, for each unit that it travels along its main axis.
    #[inline]
    pub fn spread(&self) -> f64 {
        let error = largest(self.direction.map(|v| v.error));
        error / (largest(self.direction.map(|v| v.value)) - error)
    }

    /// Whether the beam is clear of overflow, and has a direction that rounding leaves recognisable.
    pub fn is_decidable(&self) -> bool {
        self.origin.iter().chain(&self.direction).all(|v| v.is_bounded())
            && (0.0..0.25).contains(&(self.spread() + self.stretch))
            && self.direction.iter().any(|v| v.value.abs() - v.error >= FLUSH)
    }
}
