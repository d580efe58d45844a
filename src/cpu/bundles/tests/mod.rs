//! Holds each path to the plain traversal, on rays that straddle its bounds. `SEEDS` sets how many scenes.

mod scenes;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::Level;

use super::{Context, costs, planner};
use crate::cpu::lanes::MAX_LANES;
use crate::cpu::scene::SceneCast;
use crate::cpu::scene_planes::ScenePlanes;
use crate::cpu::search::Search;
use crate::cpu::{Method, levels};
use crate::geometry::double::{self, narrow, widen};
use crate::geometry::vector::{cross, normalize, sub};
use crate::job::{Any, Exposure, Nearest, QueryKind, Sums};
use crate::scene::sum::Totals;
use crate::testing::{awkward, bumpy_ball};
use crate::{
    Camera, Facing, FanDirections, FanOrigin, Hit, Mesh, OwnedRays, Rays, Scene, Transform,
};
use scenes::{Stage, town};

/// A cost of the plain traversal at which every trial succeeds, and no walk gives up.
const DEAR: u64 = 1 << 30;

#[derive(Clone, Copy, PartialEq)]
enum Ask {
    Any,
    Nearest,
}

/// Checks every answer if a path is taken, and returns the share of the rays that it left.
fn check(
    stage: &Stage,
    rays: Rays<'_>,
    ask: Ask,
    (level, plain): (Level, Option<u64>),
) -> Option<f32> {
    let (store, query, left) = (stage.scene.store(), &stage.query, AtomicUsize::new(0));
    let (planes, single) =
        (ScenePlanes::new(store, query), SceneCast::new(&stage.scene, query, Method::OneByOne));
    let mut context = Context::new(level, Search::new(&stage.scene, query), &planes);
    // The planner is to choose alike on every machine, whatever the width of its vectors.
    context.plain = plain.unwrap_or_else(|| costs::plain(store, MAX_LANES));
    context.is_forced = plain.is_some();
    fn compare<T: PartialEq + std::fmt::Debug>(found: &[T], expected: &[T]) {
        assert_eq!(found.len(), expected.len());
        found.iter().zip(expected).enumerate().for_each(|(at, (a, b))| assert_eq!(a, b, "at {at}"));
    }
    if ask == Ask::Nearest {
        let plain = |rays: Rays<'_>, hits: &mut [Hit]| {
            left.fetch_add(rays.len(), Relaxed);
            Nearest::cast(&single, rays, hits).unwrap();
        };
        let [mut found, mut expected] = [(); 2].map(|()| vec![Hit::MISS; rays.len()]);
        planner::first_hits(&context, rays, &mut found, (|hit| hit, &plain)).then_some(())?;
        Nearest::cast(&single, rays, &mut expected).unwrap();
        compare(&found, &expected);
        return Some(left.into_inner() as f32 / rays.len() as f32);
    }
    let plain = |rays: Rays<'_>, hits: &mut [bool]| {
        left.fetch_add(rays.len(), Relaxed);
        Any::cast(&single, rays, hits).unwrap();
    };
    let [mut found, mut expected] = [true, false].map(|it| vec![it; rays.len()]);
    planner::any(&context, rays, &mut found, &plain).then_some(())?;
    Any::cast(&single, rays, &mut expected).unwrap();
    compare(&found, &expected);
    let share = left.load(Relaxed) as f32 / rays.len() as f32;
    if rays.as_fan().is_some() {
        let mut totals = Totals::default();
        Sums::cast(&single, rays, &mut totals).unwrap();
        compare(&planner::sums(&context, rays, &plain).unwrap(), &totals.sums);
        check_exposures(stage, rays, &context);
    }
    Some(share)
}

/// The same for exposures, with some of the shapes transparent and any use of normals.
fn check_exposures(stage: &Stage, rays: Rays<'_>, usual: &Context<'_>) {
    let (mut scene, mut random) = (stage.scene.clone(), stage.random.clone());
    for (id, _) in stage.scene.iter().filter(|(_, it)| it.transform().is_some()) {
        scene.set_transmittance(id, random.choice([0.0, 0.5, 0.75]).unwrap()).unwrap();
    }
    let facing = random.choice([Facing::Everywhere, Facing::Above, Facing::Cosine]).unwrap();
    let query = &stage.query.with_cull_back(false).with_facing(facing);
    // Those of a sweep must be turned alike, unless their turns are normals.
    let (fan, mut totals) = (rays.as_fan().unwrap(), Totals::default());
    let turned = |origin: &FanOrigin| match facing {
        Facing::Everywhere => *origin,
        _ => origin.facing([(); 3].map(|()| random.i8(-2..3).into())),
    };
    // With equal weights, no ray's share can hide in the rounding of another's.
    let entries = fan.directions.as_raw().iter().map(|&[x, y, z, _]| [x, y, z, 1.0]);
    let directions = FanDirections::from_raw(entries.collect()).unwrap();
    let fan = OwnedRays::fan(fan.origins.iter().map(turned).collect(), &directions).unwrap();
    let fan = fan.with_matching_filters(rays.filters.map(<[_]>::to_vec));

    let (single, planes) =
        (SceneCast::new(&scene, query, Method::OneByOne), ScenePlanes::new(scene.store(), query));
    let mut context = Context::new(usual.level, Search::new(&scene, query), &planes);
    (context.plain, context.is_forced) = (usual.plain, true);
    let plain = |rays: Rays<'_>, shares: &mut [f32]| Exposure::transmit(&single, rays, shares);
    Exposure::cast(&single, fan.as_rays(), &mut totals).unwrap();
    let found = planner::exposures(context, fan.as_rays(), &plain).unwrap();
    assert_eq!(found.len(), totals.sums.len());
    found.iter().zip(totals.sums).enumerate().for_each(|(at, (a, b))| assert_eq!(*a, b, "at {at}"));
}

/// Forces a path on seeded scenes, at one SIMD level after another. It must answer a good share itself.
fn holds_for(ask: Ask, make: impl Fn(&mut Stage) -> OwnedRays) {
    let (seeds, levels) = (std::env::var("SEEDS").map_or(24, |it| it.parse().unwrap()), levels());
    // In the last, a ray touches two triangles at its start.
    let left = (0..seeds).chain([49]).map(|seed| {
        println!("seed {seed}");
        let mut stage = Stage::new(seed);
        // At the least cost, walks run out of patience.
        let (rays, plain) = (make(&mut stage), if seed % 11 == 10 { 4 } else { DEAR });
        check(&stage, rays.as_rays(), ask, (levels[seed as usize % levels.len()], Some(plain)))
            .unwrap()
    });
    let left = left.sum::<f32>() / seeds as f32;
    assert!(left < 0.6, "{left}");
    for mut stage in [Stage::slivers(), Stage::parts(), Stage::terrain()] {
        for _ in 0..4 {
            let rays = make(&mut stage);
            check(&stage, rays.as_rays(), ask, (Level::new(), Some(DEAR))).unwrap();
        }
    }
}

fn fan(stage: &mut Stage, origins: Vec<FanOrigin>, mut directions: Vec<[f32; 3]>) -> OwnedRays {
    let spread = stage.random.choice([0, 2, 60]).unwrap();
    if directions.len() > 12 {
        directions.extend([
            [1.0, 0.0, 0.0],
            [0.0, -1.0, 0.0],
            [-0.0, 0.0, 1.0],
            [1.0, 1.0, 0.0],
            [0.0; 3],
            [f32::NAN; 3],
        ]);
        directions.extend(awkward::<[f32; 3]>(1, 30).into_iter().filter(|_| spread == 60));
    }
    let weight =
        |random: &mut fastrand::Rng| (random.f32() - 0.3) * 2_f32.powi(random.i32(0..=spread));
    let entries =
        directions.iter().map(|&[x, y, z]| [x, y, z, weight(&mut stage.random)]).collect();
    let filters = stage.filters(origins.len(), 1.0);
    OwnedRays::fan(origins, &FanDirections::from_raw(entries).unwrap())
        .unwrap()
        .with_matching_filters(filters)
}

/// Half of the origins are near one place, from which each direction reaches a delicate point at `t` = 1.
fn aimed_fan(stage: &mut Stage, [height, width]: [usize; 2]) -> OwnedRays {
    let (start, turn) =
        (stage.start(), if stage.one_in(2) { [0.0, 0.0, 0.0, 1.0] } else { stage.rotation() });
    let back =
        FanOrigin::at([0.0; 3]).with_rotation([-turn[0], -turn[1], -turn[2], turn[3]]).unwrap();
    let aim = |_| back.ray(narrow(double::sub(stage.delicate(), widen(start)))).direction();
    let directions = (0..width).map(aim).collect();
    let origin = |row: usize| match row % 4 {
        _ if row == 5 => FanOrigin::at([f32::NAN, 0.0, f32::INFINITY]),
        0 => FanOrigin::at(start).with_rotation(turn).unwrap(),
        1 => FanOrigin::at(narrow(stage.near(widen(start)))).with_rotation(turn).unwrap(),
        2 => FanOrigin::at(stage.start()),
        _ => FanOrigin::at(stage.start()).with_rotation(stage.rotation()).unwrap(),
    };
    let origins = (0..height).map(origin).collect();
    fan(stage, origins, directions)
}

fn looking_at(eye: [f32; 3], target: [f32; 3]) -> [f32; 4] {
    let forward = normalize(sub(target, eye));
    let [x, y, z] = cross([0.0, 0.0, 1.0], forward);
    [x + 1e-6, y, z, 1.0 + forward[2]]
}

#[test]
fn the_mask_fan_gives_the_plain_answers() {
    holds_for(Ask::Any, |stage| {
        let width = stage.random.choice([40, 300, 530]).unwrap();
        aimed_fan(stage, [33, width])
    });
}

#[test]
fn the_mask_fan_keeps_the_hits_of_directions_that_are_too_short_to_invert() {
    let (stage, mut entries) = (triangles_at([0.0, -50.0], 1.0), vec![[0.0, 0.0, 1.0, 1.0]; 13]);
    entries.extend([1e-35, 1e-37, 1e-38].map(|length| [0.0, 0.0, -length, 1.0]));
    let origins = (0..1024).map(|it| FanOrigin::at([(it as f32 + 0.5) / 1025.0, 5e-4, 2.0]));
    let fan = OwnedRays::fan(origins.collect(), &FanDirections::from_raw(entries).unwrap());
    check(&stage, fan.unwrap().as_rays(), Ask::Any, (Level::new(), Some(DEAR))).unwrap();
}

#[test]
fn lines_of_sight_whose_ends_overflow_in_a_mesh_are_left() {
    let mut stage = triangles_at([-2e-4, 1.0], 1e-3);
    stage.query = stage.query.with_t_max(2.0);
    let segment = |it: u32| [[0.0, 1e-4, 1e-3], [it as f32 * 1e31, 1e34, -1e36]];
    let rays = OwnedRays::segments((0..2048).map(segment).collect());
    assert_eq!(check(&stage, rays.as_rays(), Ask::Any, (Level::new(), Some(DEAR))), Some(1.0));
}

#[test]
fn a_segment_whose_end_overflows_in_a_mesh_is_blocked_by_it() {
    let Stage { scene, query, .. } = triangles_at([-2e-4, 1.0], 1e-3);
    let (segments, mut hits) = ([[[0.0, 1e-4, 1e-3], [1e31, 1e34, -1e36]]; 64], [false; 64]);
    for method in [Method::OneByOne, Method::Simd] {
        let cast = SceneCast::new(&scene, &query, method);
        Any::cast(&cast, Rays::segments(&segments), &mut hits).unwrap();
        assert_eq!(hits, [true; 64], "{method:?}");
    }
}

/// Copies of a right triangle of this `size` in z = 0, at places along x.
fn triangles_at(places: [f32; 2], size: f32) -> Stage {
    let (mesh, mut scene) = (
        Mesh::new([[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], [[0, 1, 2]]).unwrap(),
        Scene::new(),
    );
    for x in places {
        scene.add(mesh.placed(Transform::at([x, 0.0, 0.0]).with_scale([size; 3]))).unwrap();
    }
    Stage::of(scene)
}

#[test]
fn the_sweep_gives_the_plain_answers() {
    holds_for(Ask::Any, |stage| {
        let turn = if stage.one_in(2) { [0.0, 0.0, 0.0, 1.0] } else { stage.rotation() };
        let turned = FanOrigin::at([0.0; 3]).with_rotation(turn).unwrap();
        let directions = [stage.vector(), stage.vector(), [0.0, 0.0, -1.0], [1.0, 1.0, 0.0]]
            .map(|it| it.map(|it| it * stage.size));
        let origin = |row: usize| {
            let way =
                directions.get(row % 6).map_or([0.0; 3], |&it| widen(turned.ray(it).direction()));
            turned.with_position(if row == 9 {
                [f32::NAN; 3]
            } else {
                narrow(double::sub(stage.delicate(), way))
            })
        };
        let origins = (0..2100).map(origin).collect();
        fan(stage, origins, [&directions[..], &[[0.0; 3]]].concat())
    });
}

#[test]
fn lines_of_sight_give_the_plain_answers() {
    holds_for(Ask::Any, |stage| {
        let starts = [stage.start(), stage.start(), stage.anywhere()];
        let end = |column: usize| match (stage.delicate(), column % 3) {
            _ if column < 3 => [starts[0], [f32::NAN; 3], starts[1]][column],
            (point, 0) => narrow(double::sub(double::scale(point, 2.0), widen(starts[0]))),
            (point, _) => narrow(point),
        };
        let ends: Vec<_> = (0..2100).map(end).collect();
        let mut segments: Vec<_> =
            starts.iter().flat_map(|&start| ends.iter().map(move |&end| [start, end])).collect();
        segments[5000][0] = if stage.one_in(4) { stage.start() } else { starts[2] };
        segments[3000][1][stage.random.usize(..3)] = stage.anywhere()[0];
        let filters = stage.filters(segments.len(), stage.size);
        OwnedRays::segments(segments).with_matching_filters(filters)
    });
}

#[test]
fn the_raster_gives_a_lidar_the_plain_hits() {
    holds_for(Ask::Nearest, |stage| aimed_fan(stage, [6, 2100]));
}

#[test]
fn the_raster_gives_a_camera_the_plain_hits() {
    holds_for(Ask::Nearest, |stage| {
        let (eye, target) = (stage.start(), narrow(stage.delicate()));
        let camera = Camera::unity([3.0, 1.0, 101.0, 77.0])
            .position(eye)
            .rotation(looking_at(eye, target))
            .fov_degrees(stage.random.choice([100.0, 40.0, 40.0, 1.0, 0.05]).unwrap())
            .near(stage.size * stage.random.choice([1e-5, 0.01, 0.5]).unwrap())
            .far(stage.size * stage.random.choice([1.5, 1e4]).unwrap());
        let camera = camera.build().unwrap();
        Rays::pixels(&camera)
            .unwrap()
            .slice(
                stage.random.usize(..3) * stage.random.choice([101, 70]).unwrap()
                    ..101 * 77 - stage.random.usize(..150),
            )
            .into()
    });
}

/// A town in place, and a tilted one beside it.
fn towns() -> Stage {
    let ((vertices, triangles), mut scene) = (town(&mut fastrand::Rng::with_seed(1)), Scene::new());
    let mesh = Mesh::new(vertices, triangles).unwrap();
    for place in
        [Transform::IDENTITY, Transform::at([3.0, 0.0, 0.0]).with_rotation([0.1, 0.2, 0.3, 0.9])]
    {
        scene.add(mesh.placed(place)).unwrap();
    }
    Stage::of(scene)
}

#[test]
fn the_planner_keeps_points_on_faces_on_the_fast_paths_which_fit_a_small_stack() {
    let mut stage = towns();
    let mut points =
        |count, steps| Vec::from_iter((0..count).map(|_| narrow(stage.on_a_face(steps))));
    let (on_faces, on_vertices) = (points(20_000, None), points(64, Some(1)));
    let mut fan = |points: &[[f32; 3]], width| {
        let directions = FanDirections::new((0..width).map(|_| stage.vector())).unwrap();
        OwnedRays::fan(points.iter().map(|&it| FanOrigin::at(it)).collect(), &directions).unwrap()
    };
    let sights = OwnedRays::segments(on_faces.iter().map(|&end| [[1.3, 0.4, 2.0], end]).collect());
    let camera = Camera::unity([0.0, 0.0, 256.0, 256.0])
        .position([1.0, 0.1, 5.0])
        .rotation([0.0, 1.0, 0.0, 0.0])
        .build()
        .unwrap();
    let batches = [
        (fan(&on_faces[..64], 600), Ask::Any),
        (fan(&on_vertices, 600), Ask::Any),
        (fan(&on_faces, 4), Ask::Any),
        (sights, Ask::Any),
        (
            fan(&[[0.1, 0.2, 0.0], [0.3, 0.1, 1.0], [1.5, 0.0, -0.5], [3.0, 0.0, 2.0]], 30_000),
            Ask::Nearest,
        ),
        (Rays::pixels(&camera).unwrap().into(), Ask::Nearest),
    ];
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(128 << 10).build().unwrap();
    for (index, (rays, ask)) in batches.iter().enumerate() {
        let left = pool.install(|| check(&stage, rays.as_rays(), *ask, (Level::new(), None)));
        assert!(left.is_some_and(|it| it < 0.05), "batch {index} left {left:?}");
    }
}

#[test]
fn the_planner_leaves_a_camera_with_far_more_triangles_than_pixels() {
    let ((vertices, triangles), mut scene) = (bumpy_ball(1, 400, 400), Scene::new());
    scene.add(Mesh::new(vertices, triangles).unwrap().placed(Transform::IDENTITY)).unwrap();
    let camera =
        Camera::unity([0.0, 0.0, 128.0, 128.0]).position([0.0, 0.0, -2.0]).build().unwrap();
    let rays = Rays::pixels(&camera).unwrap();
    assert_eq!(check(&Stage::of(scene), rays, Ask::Nearest, (Level::new(), None)), None);
}

#[test]
fn the_planner_leaves_the_targets_of_one_eye_if_they_come_in_order() {
    let (stage, eye) = (towns(), [1.3, 0.4, 2.0]);
    let mut grid =
        Vec::from_iter((0..90_000).map(|it| [it % 300, it / 300, 0].map(|it| it as f32 / 300.0)));
    for is_in_order in [true, false] {
        let rays = OwnedRays::segments(grid.iter().map(|&it| [eye, it]).collect());
        let left = check(&stage, rays.as_rays(), Ask::Any, (Level::new(), None));
        assert_eq!(left.is_none(), is_in_order);
        fastrand::Rng::with_seed(1).shuffle(&mut grid);
    }
}

#[test]
fn a_fan_of_more_origins_than_a_round_holds_keeps_their_order_and_their_turns() {
    let (mut stage, directions) = (towns(), FanDirections::new([[0.1, 0.2, 1.0]]).unwrap());
    let mut origins = Vec::from_iter((0..(1 << 20) + 300).map(|_| FanOrigin::at(stage.anywhere())));
    for is_parallel in [true, false] {
        let fan = OwnedRays::fan(origins.clone(), &directions).unwrap();
        let left = check(&stage, fan.as_rays(), Ask::Any, (Level::new(), Some(DEAR)));
        assert_eq!(left.is_some(), is_parallel);
        origins[1 << 20] = origins[1 << 20].with_rotation(stage.rotation()).unwrap();
    }
}

#[test]
fn the_threads_of_a_pool_can_share_directions_that_are_yet_to_be_sorted() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    let (mut stage, (sender, receiver)) = (towns(), std::sync::mpsc::channel());
    for _ in 0..8 {
        let directions = FanDirections::new((0..70_000).map(|_| stage.vector())).unwrap();
        for _ in 0..8 {
            let (directions, sender) = (directions.clone(), sender.clone());
            pool.spawn(move || sender.send(directions.sorted(8).is_some()).unwrap());
        }
    }
    assert!((0..64).all(|_| receiver.recv_timeout(std::time::Duration::from_secs(60)) == Ok(true)));
}
