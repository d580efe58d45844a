//! Seeded inputs, the same on any number of threads.

use std::f32::consts::{PI, TAU};

use bytemuck::Pod;
use fastrand::Rng;
use rayon::prelude::*;

use crate::geometry::Ray;

pub fn list<T: Pod + Send>(seed: u32, len: usize, item: impl Fn(&mut Rng) -> T + Sync) -> Vec<T> {
    let mut items = bytemuck::zeroed_vec(len);
    items.par_chunks_mut(1 << 14).enumerate().for_each(|(index, block)| {
        let mut random = Rng::with_seed((u64::from(seed) << 32) + index as u64).fork();
        block.fill_with(|| item(&mut random));
    });
    items
}

pub fn between(random: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * random.f32()
}

pub fn in_box(random: &mut Rng, low: [f32; 3], high: [f32; 3]) -> [f32; 3] {
    [0, 1, 2].map(|axis| between(random, low[axis], high[axis]))
}

/// Uniform over all directions or, with four components, over all rotations.
pub fn unit<const N: usize>(random: &mut Rng) -> [f32; N] {
    loop {
        let vector = [(); N].map(|()| between(random, -1.0, 1.0));
        let squared: f32 = vector.iter().map(|value| value * value).sum();
        if (1e-3..=1.0).contains(&squared) {
            return vector.map(|value| value / squared.sqrt());
        }
    }
}

/// From anywhere within 100 of the origin on each axis, in any direction.
pub fn scattered_ray(random: &mut Rng) -> Ray {
    Ray::from_raw(in_box(random, [-100.0; 3], [100.0; 3]), unit(random))
}

/// The vertices and triangles of a closed, bumpy ball of radius about 1, with about this many
/// triangles and at least 8. Their fronts face outwards.
///
/// ```
/// let (vertices, triangles) = planecast::bench::closed_mesh(1000);
/// let mesh = planecast::Mesh::new(vertices, triangles)?;
/// # Ok::<(), planecast::Error>(())
/// ```
pub fn closed_mesh(triangles: usize) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
    let rings = ((triangles as f64 / 4.0).sqrt().round() as u32).max(1);
    let around = (2 * rings).max(4);
    let mut vertices = vec![[0.0, 1.0, 0.0], [0.0, -1.0, 0.0]];
    for ring in 1..=rings {
        let (width, y) = (PI * ring as f32 / (rings + 1) as f32).sin_cos();
        for step in 0..around {
            let (sin, cos) = (TAU * step as f32 / around as f32).sin_cos();
            let [x, z] = [width * cos, width * sin];
            let radius = 1.0 + 0.2 * (7.0 * x).sin() * (7.0 * y).cos() * (7.0 * z).sin();
            vertices.push([x, y, z].map(|value| radius * value));
        }
    }

    let at = |ring: u32, step: u32| 2 + ring * around + step % around;
    let mut triangles = Vec::new();
    for step in 0..around {
        triangles.push([0, at(0, step + 1), at(0, step)]);
        for ring in 1..rings {
            let [a, b] = [at(ring - 1, step), at(ring - 1, step + 1)];
            let [c, d] = [at(ring, step), at(ring, step + 1)];
            triangles.extend([[a, b, d], [a, d, c]]);
        }
        triangles.push([1, at(rings - 1, step), at(rings - 1, step + 1)]);
    }
    (vertices, triangles)
}
