//! Plane batches. Twin of `shaders/cast_plane.wgsl`.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::lanes::{PlaneLanes, padded};
use super::loader::RayLoader;
use crate::blocks::for_each_block;
use crate::geometry::{Planes, RayGen, Rays};

/// Rays in one task: enough to outweigh waking a thread.
pub const BLOCK: usize = 1 << 15;
/// Places in a block that are read side by side, so that the prefetcher keeps more loads in flight.
const STREAMS: usize = 4;

/// Writes each ray's `enter`. The lengths must agree.
pub fn cast(planes: Planes<'_>, rays: Rays<'_>, enter: &mut [f32]) {
    let level = Level::new();
    // Stored rays are bound by memory, and measured a quarter slower with AVX-512 than with AVX2.
    #[cfg(target_arch = "x86_64")]
    let level = match (rays.ray_gen, level.as_avx2()) {
        (RayGen::Slice(_) | RayGen::Zipped(..), Some(avx2)) => Level::Avx2(avx2),
        _ => level,
    };
    cast_at(level, planes, rays, enter);
}

pub fn cast_one_by_one(planes: Planes<'_>, rays: Rays<'_>, enter: &mut [f32]) {
    if let (Planes::One(plane), RayGen::Slice(rays)) = (planes, rays.ray_gen) {
        return enter.iter_mut().zip(rays).for_each(|(enter, ray)| *enter = plane.enter(ray));
    }
    for (index, enter) in enter.iter_mut().enumerate() {
        *enter = planes.at(index).enter(&rays.at(index));
    }
}

fn cast_at(level: Level, planes: Planes<'_>, rays: Rays<'_>, enter: &mut [f32]) {
    for_each_block(enter, BLOCK, |first, enter| {
        let range = first..first + enter.len();
        let (planes, rays) = (planes.slice(range.clone()), rays.slice(range));
        dispatch!(level, simd => cast_block(simd, planes, rays, enter));
    });
}

#[inline(always)]
fn cast_block<S: Simd>(simd: S, planes: Planes<'_>, rays: Rays<'_>, enter: &mut [f32]) {
    let (lanes, loader) = (S::f32s::LEN, RayLoader::new(simd));
    let mut done = 0;
    // The common case gets a loop with nothing else in it, since it must keep up with memory.
    if let (Planes::One(plane), RayGen::Slice(rays)) = (planes, rays.ray_gen) {
        let plane = PlaneLanes::splat(simd, &plane);
        let stretch = rays.len() / (STREAMS * lanes) * lanes;
        for step in (0..stretch).step_by(lanes) {
            for stream in 0..STREAMS {
                let first = stream * stretch + step;
                let values = plane.enter(simd, &loader.load_slice(&rays[first..]));
                values.store_slice(&mut enter[first..first + lanes]);
            }
        }
        done = STREAMS * stretch;
    }
    for (first, enter) in (done..).step_by(lanes).zip(enter[done..].chunks_mut(lanes)) {
        let planes = match planes {
            Planes::One(plane) => PlaneLanes::splat(simd, &plane),
            Planes::PerRay(planes) if enter.len() == lanes => {
                PlaneLanes::load(simd, &planes[first..])
            }
            Planes::PerRay(planes) => PlaneLanes::load(simd, &padded(&planes[first..])),
        };
        let values = planes.enter(simd, &loader.load(&rays, first));
        match enter.len() {
            len if len == lanes => values.store_slice(enter),
            len => enter.copy_from_slice(&values.as_slice()[..len]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::{Camera, FanDirections, FanOrigin, Plane, Ray};
    use crate::testing::{assert_same_bits, awkward};

    #[test]
    fn every_simd_level_gives_the_scalar_bits_from_every_source() {
        let camera =
            Camera::unity([3.0, 5.0, 37.0, 2000.0]).position([1.0, 2.0, 3.0]).build().unwrap();
        let directions = awkward(5, 37).into_iter().map(|[x, y, z]: [f32; 3]| [x, y, z, 1.0]);
        let directions = FanDirections::from_raw(directions.collect()).unwrap();
        for len in (0..70).chain([BLOCK - 1, BLOCK, 2 * BLOCK + 17]) {
            let (rays, planes): (Vec<Ray>, Vec<Plane>) = (awkward(1, len), awkward(2, len));
            let points: Vec<[f32; 2]> = awkward(3, len);
            let pixels = Rays::pixels(&camera).unwrap().slice(7..7 + len);
            let origins: Vec<FanOrigin> = awkward(4, len / 37 + 2);
            let fan = Rays::fan(&origins, &directions).unwrap().slice(7..7 + len);
            let segments = Rays::segments(bytemuck::cast_slice(&rays));
            for rays in [Rays::from(&rays), Rays::points(&camera, &points), pixels, fan, segments] {
                for planes in
                    [Planes::One(Plane::from_raw([0.3, -2.0, 0.7], 1.5)), (&planes).into()]
                {
                    let expected: Vec<f32> =
                        (0..len).map(|i| planes.at(i).enter(&rays.at(i))).collect();
                    for level in crate::cpu::levels() {
                        let mut enter = vec![7.0; len];
                        cast_at(level, planes, rays, &mut enter);
                        assert_same_bits(&enter, &expected);
                    }
                }
            }
        }
    }
}
