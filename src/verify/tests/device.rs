//! f32 arithmetic that takes every liberty WGSL allows, at random.

use std::array::from_fn;

use fastrand::Rng;

use crate::geometry::{Lens, PARALLEL_LIMIT, Plane, Ray, RayGen, Rays};

#[derive(Clone, Copy, Debug)]
enum Rounding {
    Nearest,
    Up,
    Down,
    TowardsZero,
    Random,
}

/// One driver's habits. Clones make the same choices, as one piece of compiled code does.
#[derive(Clone, Debug)]
pub struct Device {
    random: Rng,
    rounding: Rounding,
    fuses: bool,
    flushes: bool,
}

impl Device {
    pub fn new(seed: u64) -> Self {
        use Rounding::*;
        let mut random = Rng::with_seed(seed);
        let rounding = [Nearest, Up, Down, TowardsZero, Random][random.usize(..5)];
        Self { rounding, fuses: random.bool(), flushes: random.bool(), random }
    }

    fn read(&self, value: f32) -> f64 {
        if self.flushes && value.is_subnormal() { 0.0 } else { value.into() }
    }

    fn round(&mut self, exact: f64) -> f32 {
        let nearest = exact as f32;
        let up = match self.rounding {
            Rounding::Nearest => f64::from(nearest) > exact,
            Rounding::Up => true,
            Rounding::Down => false,
            Rounding::TowardsZero => exact < 0.0,
            Rounding::Random => self.random.bool(),
        };
        let rounded = match f64::from(nearest) - exact {
            excess if excess < 0.0 && up => nearest.next_up(),
            excess if excess > 0.0 && !up => nearest.next_down(),
            _ => nearest,
        };
        self.read(rounded) as f32
    }

    /// The f32 farthest to one side of `exact` that is within `ulps` of it.
    fn stray(&mut self, exact: f64, ulps: f64) -> f32 {
        let mut value = exact as f32;
        if value.is_normal() {
            let ulp = f64::from(value.abs()) - f64::from(value.abs().next_down());
            let step = if self.random.bool() { f32::next_up } else { f32::next_down };
            while (f64::from(step(value)) - exact).abs() <= ulps * ulp {
                value = step(value);
            }
        }
        self.read(value) as f32
    }

    pub fn sub(&mut self, a: f32, b: f32) -> f32 {
        self.round(self.read(a) - self.read(b))
    }

    pub fn mul(&mut self, a: f32, b: f32) -> f32 {
        self.round(self.read(a) * self.read(b))
    }

    pub fn div(&mut self, a: f32, b: f32) -> f32 {
        if self.random.bool() {
            return self.stray(self.read(a) / self.read(b), 2.5);
        }
        let reciprocal = self.stray(self.read(b).recip(), 2.5);
        self.mul(a, reciprocal)
    }

    pub fn sqrt(&mut self, square: f32) -> f32 {
        let inverse = self.stray(self.read(square).sqrt().recip(), 2.0);
        self.stray(f64::from(inverse).recip(), 2.5)
    }

    pub fn dot<const N: usize>(&mut self, a: [f32; N], b: [f32; N]) -> f32 {
        let mut order: [usize; N] = from_fn(|i| i);
        self.random.shuffle(&mut order);
        order.into_iter().fold(0.0, |sum, i| {
            let product = self.read(a[i]) * self.read(b[i]);
            let product = if self.fuses { product } else { self.round(product).into() };
            self.round(f64::from(sum) + product)
        })
    }

    /// [`Plane::crossing`].
    pub fn cross_plane(&mut self, plane: &Plane, ray: &Ray) -> Option<(f32, bool)> {
        let approach = self.dot(ray.direction(), plane.normal());
        let ([x, y, z], [nx, ny, nz]) = (ray.origin(), plane.normal());
        let gap = -self.dot([x, y, z, 1.0], [nx, ny, nz, plane.distance()]);
        let is_parallel = approach.abs() < PARALLEL_LIMIT;
        (!is_parallel).then(|| (self.div(gap, approach), approach < 0.0))
    }

    /// [`Rays::with_t_max`].
    pub fn ray(&mut self, rays: &Rays<'_>, index: usize) -> (Ray, f32) {
        match rays.ray_gen {
            RayGen::Slice(rays) => (rays[index], f32::INFINITY),
            RayGen::Points(camera, points) => {
                let pixel = points[index].map(|v| self.mul(v, camera.lens.scale_factor));
                self.pixel_ray(&camera.lens, pixel)
            }
            RayGen::Pixels(camera, grid) => self.pixel_ray(&camera.lens, grid.centre(index)),
            RayGen::Zipped(..) | RayGen::Probes(_) | RayGen::Cells(_) => rays.with_t_max(index),
            RayGen::Segments(segments) => {
                let [start, end] = segments[index];
                let offset: [f32; 3] = from_fn(|i| self.sub(end[i], start[i]));
                let (direction, length) = self.normalize(offset);
                (Ray::from_raw(start, direction), length)
            }
            RayGen::Fan(fan) => {
                let (row, column) = fan.cell(index);
                let (origin, along) = (fan.origins[row], fan.directions.direction(column));
                let turned = origin.rows.map(|[x, y, z, _]| self.dot([x, y, z], along));
                (Ray::from_raw(origin.position(), turned), f32::INFINITY)
            }
        }
    }

    fn normalize(&mut self, raw: [f32; 3]) -> ([f32; 3], f32) {
        let square = f64::from(self.dot(raw, raw));
        let inverse = self.stray(square.sqrt().recip(), 2.0);
        let length = self.stray(f64::from(inverse).recip(), 2.5);
        let direction = match self.random.bool() {
            true => raw.map(|v| self.mul(v, inverse)),
            false => raw.map(|v| self.div(v, length)),
        };
        (direction, length)
    }

    fn pixel_ray(&mut self, lens: &Lens, pixel: [f32; 2]) -> (Ray, f32) {
        let [x, y] = from_fn(|i| self.sub(pixel[i], lens.centre[i]));
        let [origin, raw]: [[f32; 3]; 2] = [lens.origin, lens.direction]
            .map(|terms| from_fn(|i| self.dot(terms.map(|term| term[i]), [1.0, x, y])));
        let (direction, length) = self.normalize(raw);
        let inside = (0..2).all(|i| (lens.viewport[i]..lens.viewport[i + 2]).contains(&pixel[i]));
        let far = match lens.depth_range {
            0.0 => f32::INFINITY,
            range => self.mul(range, length),
        };
        (Ray::from_raw(origin, direction), if inside { far } else { -1.0 })
    }
}

/// A point in the cube of this half-width.
pub fn scatter(random: &mut Rng, half_width: f32) -> [f32; 3] {
    from_fn(|_| (2.0 * random.f32() - 1.0) * half_width)
}
