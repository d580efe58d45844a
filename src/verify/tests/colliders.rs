//! The bound on colliders holds for every backend and for any honest device, and catches faults.

use std::array::from_fn;

use fastrand::Rng;

use super::casts::{BACKENDS, Results, on_devices, on_the_cpu};
use super::device::{Device, scatter};
use super::worlds::{queries, random_transform, scene_of};
use crate::geometry::double::{self, narrow, widen};
use crate::geometry::vector::{add, max_abs, scale, sub};
use crate::geometry::{Collider, Crossing, Ray, Transform};
use crate::scene::collider_frame::{APART, PARALLEL};
use crate::scene::{Hit, Pose, Query, Scene, Shape};
use crate::verify::approx::HUGE;
use crate::verify::{Reference, Report};

const KINDS: [Collider; 3] = [
    Collider::Sphere { radius: 0.9 },
    Collider::Capsule { radius: 0.4, height: 2.6 },
    Collider::Box { size: [1.4, 0.6, 2.2] },
];

/// `shaders/collider.wgsl`, as one device may run it.
pub fn cross(
    device: &mut Device,
    collider: &Collider,
    transform: &Transform,
    ray: &Ray,
) -> Option<[(u32, Crossing); 2]> {
    const NONE: [f32; 2] = [1e30, -1e30];
    let pose = Pose::new(collider, transform)?;
    let offset = from_fn(|i| device.sub(ray.origin()[i], pose.position[i] as f32));
    let [origin, direction] =
        [offset, ray.direction()].map(|v| pose.rows.map(|row| device.dot(narrow(row), v)));
    let speed = max_abs(direction);
    // Overflow promises nothing, and a real kernel has boxes to keep such rays off far shapes.
    let main = direction.iter().position(|it| it.abs() == speed && f64::from(speed) < HUGE)?;
    let step =
        direction.map(|it| if it.abs() == speed { it.signum() } else { device.div(it, speed) });
    let depth = origin[main] * step[main];
    let point: [f32; 3] = from_fn(|i| device.dot([origin[i], -step[i]], [1.0, depth]));
    let ([x, y, _], extents) = (pose.axes.map(narrow), narrow(pose.extents));
    let z = from_fn(|i| {
        device.dot([x[(i + 1) % 3], -x[(i + 2) % 3]], [y[(i + 2) % 3], y[(i + 1) % 3]])
    });
    let [point, step] = [point, step].map(|v| [x, y, z].map(|axis| device.dot(axis, v)));

    let slabs: [[f32; 2]; 3] = from_fn(|i| match step[i].abs() < PARALLEL {
        true if (-extents[i]..extents[i]).contains(&point[i]) => [NONE[1], NONE[0]],
        true => NONE,
        false => [-1.0, 1.0].map(|side| {
            let gap = device.sub(side * extents[i].copysign(step[i]), point[i]);
            device.div(gap, step[i])
        }),
    });
    let (mut ends, mut faces) = (NONE, [0; 2]);
    if collider.is_box() {
        let entry = (0..3).max_by(|&a, &b| slabs[a][0].total_cmp(&slabs[b][0]))?;
        let exit = (0..3).min_by(|&a, &b| slabs[a][1].total_cmp(&slabs[b][1]))?;
        ends = [slabs[entry][0], slabs[exit][1]];
        faces = [
            2 * entry as u32 + u32::from(step[entry] < 0.0),
            2 * exit as u32 + u32::from(step[exit] > 0.0),
        ];
    } else {
        let [top, bottom] =
            [extents[1], -extents[1]].map(|end| [point[0], device.sub(point[1], end), point[2]]);
        let flat = |[x, _, z]: [f32; 3]| [x, 0.0, z];
        let mut ball = |point: [f32; 3], step: [f32; 3]| {
            let (square, along) = (device.dot(step, step), device.dot(point, step));
            let inverse = device.div(1.0, square);
            let middle = device.mul(-along, inverse);
            let nearest: [f32; 3] = from_fn(|i| device.dot([point[i], step[i]], [1.0, middle]));
            let distance = device.dot(nearest, nearest);
            let room = device.dot([extents[0], distance], [extents[0], -1.0]);
            let half = device.mul(room, inverse);
            let half = device.sqrt(half);
            let is_hit = room > 0.0 && square >= PARALLEL * PARALLEL;
            if is_hit { [device.sub(middle, half), device.sub(middle, -half)] } else { NONE }
        };
        let tube = ball(flat(point), flat(step));
        let middle = [tube[0].max(slabs[1][0]), tube[1].min(slabs[1][1])];
        for part in [middle, ball(top, step), ball(bottom, step)].into_iter().filter(|[a, b]| a < b)
        {
            ends = [ends[0].min(part[0]), ends[1].max(part[1])];
        }
    }
    let mut ts = ends.map(|end| {
        let way = device.sub(end, depth);
        device.div(way, speed)
    });
    ts[1] = ts[1].max(device.dot([ts[0], f32::MIN_POSITIVE], [APART, 1.0]));
    let crossing =
        |end: usize| (faces[end], Crossing { t: ts[end] + 0.0, uv: [0.0; 2], front: end == 0 });
    (ends[0] < ends[1] && max_abs(point) < 16.0).then(|| from_fn(crossing))
}

/// Plain, stretched, sheared, all but flattened by a parent, and flat.
fn transforms(random: &mut Rng, centre: [f32; 3]) -> [Transform; 6] {
    let under = |parent: [f32; 3], random: &mut Rng| {
        let [outer, inner] = [parent, [1.0; 3]]
            .map(|scale| random_transform(random, centre).with_scale(scale).matrix());
        let product = glam::Mat4::from_cols_array(&outer) * glam::Mat4::from_cols_array(&inner);
        Transform::from_matrix(product.to_cols_array())
            .unwrap()
            .with_position(add(centre, scatter(random, 6.0)))
    };
    [
        Transform::at(add(centre, scatter(random, 6.0))),
        random_transform(random, centre),
        under([3.0, 1.0, 0.5], random),
        under([1.0, 1e-3, 1.0], random),
        under([1.0, 2.0, 0.0], random),
        random_transform(random, centre).with_scale([1.0, 0.0, -2.0]),
    ]
}

fn world(seed: u64) -> (Scene, Vec<Ray>) {
    let (random, centre) =
        (&mut Rng::with_seed(seed), [60.0, -48.0, 64.0].map(|v| v * (seed % 2) as f32));
    let mut shapes: Vec<Shape> = Vec::new();
    for kind in KINDS {
        let places = transforms(random, centre);
        shapes.extend(places.map(|it| {
            kind.placed(it).with_two_sided(random.u8(..4) == 0).with_layers(random.u32(1..4))
        }));
    }
    let ray = |_| {
        let origin = add(centre, scatter(random, 8.0));
        let target = random.choice(&shapes).and_then(Shape::transform).unwrap().position();
        Ray::new(origin, sub(add(target, scatter(random, 1.0)), origin))
    };
    let rays = (0..1500).map(ray).collect();
    (scene_of(shapes), rays)
}

/// Lines through the corners, edges, seams and tips of a collider, many of them tangent to it.
fn hard_rays(collider: &Collider, transform: &Transform) -> Vec<Ray> {
    let ([x, y, z], to_world) = (collider.extents(), transform.local_to_world());
    let tip = if collider.is_box() { y } else { y + x };
    let points = (0..45)
        .map(|i| [[-x, 0.0, x][i % 3], [-tip, -y, 0.0, y, tip][i / 3 % 5], [-z, 0.0, z][i / 15]]);
    let ways = (0..27).map(|i| [i % 3, i / 3 % 3, i / 9].map(|it| it as f32 - 1.0));
    let through = |(point, way)| {
        let origin = to_world(double::sub(point, widen(scale(way, 3.0))));
        Ray::new(narrow(origin), narrow(double::sub(to_world(point), origin)))
    };
    points.flat_map(|point| ways.clone().map(move |way| (point, way))).map(through).collect()
}

#[track_caller]
fn judged(scene: &Scene, query: &Query, rays: &[Ray]) -> Report {
    let (reference, mut total) = (Reference::new(scene), Report::default());
    let backends = BACKENDS.iter().map(|&cast| (cast, *query));
    for (cast, query) in backends.chain([(on_devices as _, query.with_touching(true))]) {
        let query = &query;
        for report in cast(scene, query, rays.into()).reports(&reference, query, rays.into()) {
            assert!(report.passed(), "{query:?} in {:?}\n{report}", scene.iter().next());
            total.append(report);
        }
    }
    total
}

#[test]
fn right_answers_pass_under_any_transform_with_few_in_doubt() {
    for (seed, query) in (0..).zip(queries()) {
        let (scene, rays) = world(seed);
        let report = judged(&scene, &query, &rays);
        assert!(report.agreed() > report.rays() / 100 * 97, "seed {seed}: {report}");
    }
}

#[test]
fn right_answers_pass_at_corners_seams_and_tangents() {
    let long = Collider::Capsule { radius: 0.01, height: 300.0 };
    for collider in KINDS.into_iter().chain([long, Collider::Box { size: [900.0, 0.0, 2.0] }]) {
        for transform in transforms(&mut Rng::with_seed(1), [0.0; 3]) {
            let report = judged(
                &scene_of([collider.placed(transform)]),
                &Query::new(),
                &hard_rays(&collider, &transform),
            );
            assert!(report.agreed() > 0, "{report}");
        }
    }
}

#[test]
fn right_answers_pass_for_rays_of_every_magnitude() {
    let report = judged(&world(0).0, &Query::new(), &crate::testing::awkward::<Ray>(3, 5000));
    assert!(report.is_conclusive(), "{report}");
}

#[test]
fn faults_are_caught() {
    let (scene, rays) = world(0);
    let (query, reference) = (Query::new(), Reference::new(&scene));
    let right = on_the_cpu(&scene, &query, (&rays).into()).all;
    type Fault = fn(&mut Vec<Hit>);
    let faults: [(Fault, &str); 6] = [
        (|hits| hits.retain(Hit::is_front), "skipped"),
        (|hits| hits.retain(|hit| !hit.is_front()), "skipped"),
        (|hits| hits.iter_mut().for_each(|hit| hit.t += 0.005), "t is outside"),
        (|hits| hits.iter_mut().for_each(|hit| hit.primitive ^= 1), "wrong primitive"),
        (|hits| hits.iter_mut().for_each(|hit| hit.u = 0.5), "u or v"),
        (|hits| hits.extend(hits.last().copied()), "repeated"),
    ];
    for (fault, reason) in faults {
        let lists = right.iter().map(<[Hit]>::to_vec).map(|mut hits| {
            fault(&mut hits);
            hits
        });
        let spoiled = Results::from_lists(&query, lists).all;
        let changed = right.iter().zip(spoiled.iter()).filter(|(a, b)| a != b).count();
        let report = reference.all(&query, &rays, &spoiled);
        assert!(
            changed > 500 && report.wrong() > changed / 100 * 98,
            "{changed} changed\n{report}"
        );
        assert!(report.first_wrong()[0].reason().contains(reason), "{report}");
    }
}

#[test]
fn a_normal_that_ignores_the_stretch_and_a_graze_that_counts_once_are_caught() {
    let ball = Collider::Sphere { radius: 0.5 };
    let scene = scene_of([ball.placed(Transform::IDENTITY.with_scale([4.0, 1.0, 2.0]))]);
    let (query, reference) = (Query::new(), Reference::new(&scene));
    let rays = [0.3, 0.5].map(|y| Ray::new([-5.0, y, 0.0], [1.0, 0.0, 0.0]));
    let hit = on_the_cpu(&scene, &query, (&rays).into()).nearest[0];
    let passes =
        |normal| reference.nearest_with_normals(&query, &rays[..1], &[(hit, normal)]).passed();
    assert!(
        passes([-0.316228, 0.948683, 0.0])
            && !passes([-0.8, 0.6, 0.0])
            && !passes([-0.3172, 0.9484, 0.0])
    );
    assert_eq!(
        [0, 1, 2].map(|count| reference.count(&query, &rays[1..], &[count]).passed()),
        [false, false, true]
    );
    assert!(!reference.inside(&query, &rays[1..], &[true]).passed());
}
