use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::{cast_plane, open, open_small};
use crate::gpu::IN_FLIGHT;
use crate::gpu::layout::CHUNK_BYTES;
use crate::job::{Job, Target};
use crate::testing::{assert_same_bits, awkward};
use crate::{Camera, Plane, Planes, Precision, Ray, Rays, verify};

fn reference(planes: Planes<'_>, rays: Rays<'_>) -> Vec<f32> {
    rays.iter().enumerate().map(|(index, ray)| planes.at(index).enter(&ray)).collect()
}

#[test]
fn exact_gives_the_cpus_bits_and_fast_stays_in_bounds_on_floats_of_every_kind() {
    let gpu = open();
    let (rays, planes): (Vec<Ray>, Vec<Plane>) = (awkward(1, 1_000_001), awkward(2, 1_000_001));
    let (rays, planes) = (Rays::from(&rays), Planes::from(&planes));
    assert_same_bits(
        &cast_plane(&gpu, planes, Precision::Exact, rays).unwrap(),
        &reference(planes, rays),
    );
    let report =
        verify::plane(planes, rays, &cast_plane(&gpu, planes, Precision::Fast, rays).unwrap());
    assert!(report.passed() && report.is_conclusive() && report.agreed() > 300_000, "{report}");
}

#[test]
fn no_ray_is_lost_or_shifted_around_any_chunk_boundary() {
    let camera = Camera::unity([0.0, 0.0, 61.0, 100.0]).position([0.0, 3.0, 0.0]).build().unwrap();
    for gpu in [open_small(4096), open_small(1 << 16)] {
        let cases = (any::<u64>(), 0..6usize, -3..=3isize, 0..3usize, any::<[bool; 2]>());
        let config = Config {
            cases: 150,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        };
        let outcome = TestRunner::new(config).run(
            &cases,
            |(seed, chunks, extra, source, [per_ray, exact])| {
                let (rays, planes): (Vec<Ray>, Vec<Plane>) =
                    (awkward(seed, 3000), awkward(!seed, 3000));
                let points: Vec<[f32; 2]> = awkward(seed, 3000);
                let rays = [
                    Rays::from(&rays),
                    Rays::points(&camera, &points),
                    Rays::pixels(&camera).unwrap(),
                ][source];
                let planes = if per_ray {
                    (&planes).into()
                } else {
                    Planes::One(Plane::from_raw([0.1, 0.9, 0.3], 1.0))
                };
                let precision = if exact { Precision::Exact } else { Precision::Fast };

                let chunk = gpu
                    .chunk_len(&Job { target: Target::Planes(planes, precision), rays })
                    .unwrap();
                let len = (chunks * chunk).saturating_add_signed(extra);
                let (rays, planes) = (rays.slice(0..len), planes.slice(0..len));
                let enter = cast_plane(&gpu, planes, precision, rays).unwrap();
                let report = if exact {
                    verify::plane_exact(planes, rays, &enter)
                } else {
                    verify::plane(planes, rays, &enter)
                };
                prop_assert!(report.passed() && report.is_conclusive(), "{}", report);
                Ok(())
            },
        );
        outcome.unwrap();
    }
}

#[test]
fn a_batch_larger_than_one_binding_passes_through_a_few_small_buffers() {
    let gpu = open();
    let rays: Vec<Ray> =
        (0..6_000_001).map(|i| Ray::new([0.0, i as f32, 0.0], [0.0, -1.0, 0.0])).collect();
    let ground = Planes::One(Plane::from_raw([0.0, 1.0, 0.0], 0.0));
    let enter = cast_plane(&gpu, ground, Precision::Exact, (&rays).into()).unwrap();
    assert_same_bits(&enter, &reference(ground, (&rays).into()));

    let slots = &gpu.recorder().idle_slots;
    assert_eq!(slots.len(), IN_FLIGHT);
    assert!(slots.iter().all(|slot| slot.input.size().max(slot.output.size()) <= CHUNK_BYTES));
}
