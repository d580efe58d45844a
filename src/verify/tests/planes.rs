use fastrand::Rng;

use super::device::{Device, scatter};
use crate::geometry::vector::{add, cross, scale};
use crate::geometry::{Camera, Plane, Planes, Ray, Rays};
use crate::testing::awkward;
use crate::verify::{self, Report};

const LEN: usize = 40_000;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Class {
    Ordinary,
    Grazing,
    OnThePlane,
    FarFromZero,
    Tiny,
    RandomBits,
    Special,
}

fn batch(class: Class) -> (Vec<Plane>, Vec<Ray>) {
    if class == Class::Special {
        return (awkward(1, LEN), awkward(2, LEN));
    }
    let random = &mut Rng::with_seed(class as u64);
    let pair = |_| {
        let [point, origin, normal, direction] = [(); 4].map(|()| scatter(random, 100.0));
        let plane = Plane::from_normal_and_point(normal, point);
        match class {
            Class::Grazing => {
                let lift = scale(normal, 10f32.powf(-7.0 * random.f32()));
                (plane, Ray::new(origin, add(cross(normal, direction), lift)))
            }
            Class::OnThePlane => (plane, Ray::new(plane.closest_point(origin), direction)),
            Class::FarFromZero => (
                Plane::from_normal_and_point(normal, add(point, [1e6; 3])),
                Ray::new(add(origin, [1e6; 3]), direction),
            ),
            Class::Tiny => {
                let mut tiny = || 10f32.powf(-42.0 * random.f32());
                let plane = Plane::from_raw(scale(normal, tiny()), point[0] * tiny());
                (plane, Ray::from_raw(scale(origin, tiny()), scale(direction, tiny())))
            }
            Class::RandomBits => {
                let bits: [u32; 10] = std::array::from_fn(|_| random.u32(..));
                (bytemuck::cast_slice(&bits[..4])[0], bytemuck::cast_slice(&bits[4..])[0])
            }
            _ => (plane, Ray::new(origin, direction)),
        }
    };
    (0..LEN).map(pair).unzip()
}

fn on_the_cpu(planes: &[Plane], rays: &[Ray]) -> Vec<f32> {
    planes.iter().zip(rays).map(|(plane, ray)| plane.enter(ray)).collect()
}

fn on_devices(planes: Planes<'_>, rays: Rays<'_>) -> Vec<f32> {
    let enter = |index: usize| {
        let mut device = Device::new(index as u64);
        let (ray, _) = device.ray(&rays, index);
        device.cross_plane(&planes.at(index), &ray).map_or(0.0, |(t, _)| t)
    };
    (0..rays.len()).map(enter).collect()
}

/// The report on the CPU's results after `spoil` has had them.
fn spoiled(class: Class, spoil: impl Fn(&mut [f32])) -> Report {
    let (planes, rays) = batch(class);
    let mut enter = on_the_cpu(&planes, &rays);
    spoil(&mut enter);
    verify::plane(&planes, &rays, &enter)
}

#[test]
fn honest_arithmetic_passes_in_every_class() {
    use Class::*;
    for class in [Ordinary, Grazing, OnThePlane, FarFromZero, Tiny, RandomBits, Special] {
        let (planes, rays) = batch(class);
        for enter in [on_the_cpu(&planes, &rays), on_devices((&planes).into(), (&rays).into())] {
            let report = verify::plane(&planes, &rays, &enter);
            assert!(report.passed() && report.rays() == LEN, "{class:?}: {report}");
            match class {
                Ordinary => assert!(report.agreed() >= LEN - 4, "{report}"),
                OnThePlane => assert!(report.borderline() > LEN * 9 / 10, "{report}"),
                _ => assert!(report.agreed() > LEN / 4, "{class:?}: {report}"),
            }
        }
    }
}

#[test]
fn rays_made_on_a_device_pass_and_their_faults_do_not() {
    let placed = Camera::unity([10.0, 20.0, 160.0, 90.0])
        .position([300.0, 40.0, -100.0])
        .rotation([0.2, 0.3, 0.1, 0.9]);
    let cameras = [placed.build().unwrap(), placed.orthographic_size(5.0).build().unwrap()];
    let ground = Plane::from_normal_and_point([0.1, 1.0, 0.2], [290.0, 0.0, -90.0]);
    let random = &mut Rng::with_seed(0);
    let points: Vec<_> = (0..10_000).map(|_| [random.f32() * 400.0, random.f32() * 90.0]).collect();
    let overlay = Camera::overlay();
    let sources = cameras.iter().flat_map(|c| [Rays::pixels(c).unwrap(), Rays::points(c, &points)]);
    for rays in sources.chain([Rays::points(&overlay, &points)]) {
        let mut enter = on_devices((&ground).into(), rays);
        let report = verify::plane(&ground, rays, &enter);
        assert!(report.passed() && report.agreed() > rays.len() * 999 / 1000, "{report}");

        enter.iter_mut().for_each(|t| *t *= 1.0001);
        let report = verify::plane(&ground, rays, &enter);
        assert!(report.wrong() > rays.len() * 9 / 10, "{report}");
        assert!(report.first_wrong()[0].point().is_some());
    }
}

#[test]
fn a_flipped_sign_or_a_small_relative_error_is_caught() {
    let flipped = spoiled(Class::Ordinary, |enter| enter.iter_mut().for_each(|t| *t = -*t));
    assert!(flipped.wrong() >= LEN - 4, "{flipped}");
    let off = spoiled(Class::Ordinary, |enter| enter.iter_mut().for_each(|t| *t *= 1.0001));
    assert!(off.wrong() > LEN * 97 / 100, "{off}");
    assert_eq!(spoiled(Class::Ordinary, |enter| enter.fill(f32::NAN)).wrong(), LEN);
}

#[test]
fn a_parallel_threshold_of_one_millionth_is_caught() {
    let (planes, rays) = batch(Class::Grazing);
    let enter = planes.iter().zip(&rays).map(|(plane, ray)| {
        let approach = crate::vector::dot(ray.direction(), plane.normal());
        if approach.abs() < 1e-6 { 0.0 } else { plane.enter(ray) }
    });
    let report = verify::plane(&planes, &rays, &enter.collect::<Vec<_>>());
    assert!(report.wrong() > LEN / 20, "{report}");
}

#[test]
fn a_stale_or_shifted_chunk_is_caught_and_placed() {
    let stale = spoiled(Class::Ordinary, |enter| enter.copy_within(19_000..20_000, 20_000));
    let shifted = spoiled(Class::Ordinary, |enter| enter[20_000..21_000].rotate_left(1));
    for report in [stale, shifted] {
        assert_eq!(report.wrong(), 1000);
        let indices: Vec<_> = report.first_wrong().iter().map(|wrong| wrong.index()).collect();
        assert_eq!(indices, Vec::from_iter(20_000..20_008));
    }
}

#[test]
fn a_ray_that_is_exactly_parallel_must_give_zero() {
    let (ground, rays) =
        (Plane::from_raw([0.0, 1.0, 0.0], 0.0), [Ray::new([1.0; 3], [1.0, 0.0, 2.0])]);
    assert_eq!(verify::plane(&ground, &rays, &[0.0]).agreed(), 1);
    for enter in [f32::INFINITY, f32::NAN, -1.0, 1e-45] {
        assert_eq!(verify::plane(&ground, &rays, &[enter]).wrong(), 1);
    }
}

#[test]
fn exact_results_are_compared_by_bits() {
    let (planes, rays) = batch(Class::Special);
    let mut enter = on_the_cpu(&planes, &rays);
    enter.iter_mut().filter(|t| t.is_nan()).for_each(|t| *t = -*t);
    assert_eq!(verify::plane_exact(&planes, &rays, &enter).agreed(), LEN);

    let zero = enter.iter().position(|&t| t == 0.0).unwrap();
    let normal = enter.iter().position(|t| t.is_normal()).unwrap();
    (enter[zero], enter[normal]) = (-enter[zero], enter[normal].next_up());
    assert_eq!(verify::plane_exact(&planes, &rays, &enter).wrong(), 2);
}

#[test]
fn lists_of_the_wrong_length_do_not_pass() {
    let (plane, rays) = (Plane::default(), [Ray::default(); 2]);
    let short = verify::plane(&plane, &rays, &[0.0]);
    assert!(!short.passed() && short.to_string().contains("2 rays but 1 results"), "{short}");
    let long = verify::plane_exact(&[plane; 3], &rays, &[0.0; 2]);
    assert!(!long.passed() && long.to_string().contains("2 rays but 3 planes"), "{long}");

    let mut whole = verify::plane(&plane, &rays[..0], &[]);
    assert!(whole.passed() && whole == Report::default());
    whole.append(short);
    assert!(!whole.passed());
}

#[test]
fn reports_join_renumber_and_read_well() {
    let ground = Plane::from_raw([0.0, 1.0, 0.0], 0.0);
    let rays = [Ray::new([0.0, 5.0, 0.0], [0.0, -1.0, 0.0]); 2];
    let mut report = verify::plane(&ground, &rays, &[5.0, 5f32.next_up()]);
    report.append(verify::plane(&ground, &rays, &[5.0, -5.0]));
    assert_eq!(report.first_wrong()[0].index(), 3);
    report.renumber(&[0, 10, 20, 30]);
    let expected = "\
FAILED: 4 rays, 3 agreed, 0 borderline, 0 undecidable, 1 wrong
largest relative error 9.5e-8; at most 8% of a bound used
ray 30: a certain hit is reported as a miss
  found    t = -5.0
  allowed  t from 4.9999933 to 5.0000067
  ray      from [0.0, 5.0, 0.0] along [0.0, -1.0, 0.0]
  plane    normal [0.0, 1.0, 0.0], distance 0.0";
    assert_eq!(report.to_string(), expected);
}
