//! A world answers as if it were centred on the part that is hit, and the ray began beside it.

use std::array::from_fn;

use planecast::named::{Cell, KINDS, Points, Spec};
use planecast::*;

use crate::{CASTERS, assert_refused};

pub const MAP: [f64; 3] = [431_250.37, 5_412_780.81, 212.4];
/// Zero, the map, 900 km from there, and the surface of the earth from its centre.
pub const PLACES: [[f64; 3]; 4] =
    [[0.0; 3], MAP, [1_331_250.11, 5_412_000.5, -3.3], [4_281_310.25, 641_877.5, -4_668_902.75]];
const DOWN: [[f64; 3]; 1] = [[0.0, 0.0, -1.0]];
const QUAD: [[u32; 3]; 2] = [[0, 1, 2], [0, 2, 3]];

pub fn plus(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    from_fn(|axis| a[axis] + b[axis])
}

fn square(half: f64, centre: [f64; 3]) -> Vec<[f64; 3]> {
    [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
        .map(|[x, y]| plus(centre, [x * half, y * half, 0.0]))
        .into()
}

fn add_mesh(
    world: &mut World,
    vertices: Vec<[f64; 3]>,
    triangles: &[[u32; 3]],
    placement: Placement,
) -> ShapeId {
    let mesh = world.build_mesh(vertices, triangles.to_vec(), &placement).unwrap();
    world.add(WorldShape::new(mesh, placement)).unwrap()
}

/// A ball over a crate over a floor whose vertices lie where it does. All are under a metre.
fn add_village(world: &mut World, place: [f64; 3]) {
    let at = |z| Placement::at(plus(place, [0.0, 0.0, z]));
    world.add(WorldShape::new(Collider::Sphere { radius: 0.1 }, at(0.6))).unwrap();
    let turned = at(0.3).with_rotation([0.0, 0.0, 0.3, 1.0]);
    world.add(WorldShape::new(Collider::Box { size: [0.3, 0.3, 0.1] }, turned)).unwrap();
    add_mesh(world, square(0.25, place), &QUAD, Placement::IDENTITY);
}

pub fn villages() -> World {
    let mut world = World::new();
    PLACES.into_iter().for_each(|place| add_village(&mut world, place));
    world
}

/// A grid of points over a village at zero. None is within a millimetre of an outline's extreme.
fn grid(z: f64) -> Vec<[f64; 3]> {
    (0..169)
        .map(|it| [f64::from(it % 13) * 0.047 - 0.281, f64::from(it / 13) * 0.047 - 0.283, z])
        .collect()
}

fn over_each_place(points: &[[f64; 3]]) -> Vec<[f64; 3]> {
    PLACES.iter().flat_map(|&place| points.iter().map(move |&it| plus(place, it))).collect()
}

#[track_caller]
fn assert_close(found: [f64; 3], expected: [f64; 3], tolerance: f64) {
    assert!(
        (0..3).all(|axis| (found[axis] - expected[axis]).abs() <= tolerance),
        "{found:?} is not {expected:?}"
    );
}

#[test]
fn every_site_is_hit_as_if_it_were_centred_from_near_and_from_orbit() {
    let (world, mut centred) = (villages(), World::new());
    add_village(&mut centred, [0.0; 3]);
    assert_eq!((world.sites().len(), centred.is_rebased()), (4, false));
    for caster in CASTERS.iter() {
        let near = || WorldRays::new(grid(1.0), DOWN).unwrap();
        let expected = centred.cast(&caster.0, ask::All::new(), near()).unwrap();
        let first = centred.cast(&caster.0, ask::Nearest::new(), near()).unwrap();
        let rows = expected.hits().len();
        assert!(rows > 169);
        for height in [1.0, 700_000.0] {
            let rays = WorldRays::new(over_each_place(&grid(height)), DOWN).unwrap();
            let all = world.cast(&caster.0, ask::All::new(), rays.clone()).unwrap();
            assert_eq!(all.hits().len(), 4 * rows);
            for (row, hit) in all.hits().iter().enumerate() {
                let (site, own) = (row / rows, expected.hits()[row % rows]);
                assert_eq!(
                    hit.shape().unwrap().index(),
                    3 * site as u32 + own.shape().unwrap().index()
                );
                assert_close(
                    all.point(row).unwrap(),
                    plus(PLACES[site], expected.point(row % rows).unwrap()),
                    2e-5,
                );
                let [found, wanted] = [all.normal(row), expected.normal(row % rows)]
                    .map(|it| it.unwrap().map(f64::from));
                assert_close(found, wanted, 1e-3);
            }
            let nearest = world.cast(&caster.0, ask::Nearest::new(), rays.clone()).unwrap();
            let any = world.cast(&caster.0, ask::Any::new(), rays.clone()).unwrap();
            let ranges = world.cast(&caster.0, ask::Ranges::new(), rays.clone()).unwrap();
            let counts = world.cast(&caster.0, ask::Count::new(), rays).unwrap();
            for (ray, hit) in nearest.hits().iter().enumerate() {
                let own = first.hits()[ray % 169];
                assert_eq!((hit.is_hit(), any[ray]), (own.is_hit(), own.is_hit()));
                assert_eq!(counts[ray] as usize, expected.lists().unwrap()[ray % 169].len());
                assert_eq!(ranges[ray], if hit.is_hit() { hit.t() } else { f32::INFINITY });
                let t = f64::from(own.t()) + height - 1.0;
                assert!(!own.is_hit() || (f64::from(hit.t()) - t).abs() <= 2e-5 + 1e-7 * t);
            }
        }
    }
}

#[test]
fn fans_segments_and_points_span_the_sites() {
    let world = villages();
    let directions = WorldDirections::new(
        [[0.0, 0.0, -1.0], [0.0, 0.0, 1.0], [0.0, 1.0, -9.0]],
        Some(&[1.0, 2.0, 4.0]),
    )
    .unwrap();
    for caster in CASTERS.iter() {
        let fan = WorldRays::fan(
            over_each_place(&[[0.21, 0.2, 0.1], [0.2, 0.245, 0.1]]),
            Vec::new(),
            &directions,
        )
        .unwrap();
        let sums = world.cast(&caster.0, ask::Sums::new(), fan).unwrap();
        assert_eq!(Vec::from_iter(sums.iter().map(Sum::weight)), [5.0, 1.0].repeat(4));

        let points = WorldRays::positions(over_each_place(&[[0.0, 0.0, 0.699], [0.0, 0.0, 0.701]]));
        assert_eq!(
            world.cast(&caster.0, ask::Inside::new(), points).unwrap()[..],
            [true, false].repeat(4)
        );

        // From one ball's centre to another's, and to just short of its surface.
        let [a, b] = [1, 2].map(|it| plus(PLACES[it], [0.0, 0.0, 0.6]));
        let segments = WorldRays::segments([a], [b, plus(b, [-0.101, 0.0, 0.0])]).unwrap();
        assert_eq!(world.cast(&caster.0, ask::Count::new(), segments).unwrap()[..], [2, 1]);
    }
}

#[test]
fn one_mesh_may_have_parts_far_apart_and_keeps_its_triangles_numbers() {
    let mut world = World::new();
    let vertices = [square(0.1, MAP), square(0.1, [0.0; 3])].concat();
    add_mesh(
        &mut world,
        vertices,
        &[[0, 1, 2], [4, 5, 6], [0, 2, 3], [4, 6, 7]],
        Placement::IDENTITY,
    );
    let offsets = [[0.09, 0.0, 1.0], [-0.09, 0.0, 1.0], [0.0, 0.11, 1.0]];
    let starts = [offsets.map(|it| plus(MAP, it)), offsets].concat();
    for caster in CASTERS.iter() {
        let hits = world
            .cast(&caster.0, ask::Nearest::new(), WorldRays::new(&starts, DOWN).unwrap())
            .unwrap();
        let found =
            Vec::from_iter(hits.hits().iter().map(|it| it.is_hit().then(|| it.primitive())));
        assert_eq!(found, [Some(0), Some(2), None, Some(1), Some(3), None]);
    }
}

#[test]
fn a_shape_is_as_precise_wherever_and_whenever_it_is_moved() {
    let (mut world, caster) = (World::new(), &CASTERS[0].0);
    let hatch = add_mesh(&mut world, square(0.1, [0.0; 3]), &QUAD, Placement::IDENTITY);
    add_mesh(&mut world, square(0.1, [9.0, 0.0, 0.0]), &QUAD, Placement::IDENTITY);
    for place in PLACES.into_iter().rev() {
        world.set_placement(hatch, Placement::at(place)).unwrap();
        let rays =
            WorldRays::new([0.099, 0.101].map(|y| plus(place, [0.0, y, 1.0])), DOWN).unwrap();
        assert_eq!(world.cast(caster, ask::Any::new(), rays).unwrap()[..], [true, false]);
        assert_eq!(world.placement(hatch).unwrap().position(), place);
    }
    assert_eq!((world.sites().len(), world.is_rebased()), (1, false));
}

#[test]
fn degrees_of_longitude_are_a_unit_like_any_other() {
    let (mut world, place) = (World::new(), [151.209_321_7, -33.868_812_3, 10.0]);
    add_mesh(&mut world, square(1.04e-5, place), &QUAD, Placement::IDENTITY);
    let rays =
        WorldRays::new([1.03e-5, 1.05e-5].map(|x| plus(place, [x, 0.0, 5.0])), DOWN).unwrap();
    assert_eq!(world.cast(&CASTERS[0].0, ask::Any::new(), rays).unwrap()[..], [true, false]);
}

#[test]
fn a_plane_is_met_once_and_precisely_in_any_site_and_in_none() {
    let mut world = villages();
    world.add(WorldGeometry::Plane([0.0, 1.0, 0.0, -5_412_783.14])).unwrap();
    let starts = [[431_251.0, 5_412_782.71, 213.0], [9e6, 5_412_782.71, 0.0], [3.0, 0.0, 0.0]];
    let hits = world
        .cast(&CASTERS[0].0, ask::All::new(), WorldRays::new(starts, [[0.0, 1.0, 0.0]]).unwrap())
        .unwrap();
    assert_eq!(hits.hits().len(), 3);
    for (row, [x, _, z]) in starts.into_iter().enumerate() {
        assert_close(hits.point(row).unwrap(), [x, 5_412_783.14, z], 1e-6);
    }
    assert!(hits.hits()[..2].iter().all(|hit| (hit.t() - 0.43).abs() < 1e-6));
}

#[test]
fn ranges_and_masks_count_from_the_rays_own_start() {
    let (world, caster) = (villages(), &CASTERS[0].0);
    // The floor is 30,000 below, and the ball's top 0.7 nearer.
    let ray = || WorldRays::new([plus(MAP, [0.01, 0.02, 30_000.0])], DOWN).unwrap();
    let count = |query: Query| world.cast(caster, ask::Count(query), ray()).unwrap()[0];
    assert_eq!(count(Query::new()), 5);
    assert_eq!(count(Query::new().with_t_max(29_999.4)), 1);
    assert_eq!(count(Query::new().with_t_min(29_999.9)), 1);
    assert_eq!(count(Query::new().with_mask(2)), 0);
    let past_the_ball =
        ray().with_filters(vec![RayFilter::new().with_ignore(ShapeId::new(3))]).unwrap();
    assert_eq!(world.cast(caster, ask::Count::new(), past_the_ball).unwrap()[0], 3);
}

#[test]
fn ids_are_stable_and_a_refused_edit_changes_nothing() {
    let mut world = villages();
    let (snapshot, id) = (world.clone(), ShapeId::new(4));
    assert_refused(
        world.set_placement(id, Placement::at([f64::NAN, 0.0, 0.0])),
        "shape 4",
        "position",
    );
    assert_eq!(world.placement(id).unwrap(), snapshot.placement(id).unwrap());
    world.remove(id).unwrap();
    assert!(world.get(id).is_none() && snapshot.get(id).is_some());
    assert_eq!(
        world
            .add(WorldShape::new(Collider::Sphere { radius: 1.0 }, Placement::IDENTITY))
            .unwrap()
            .index(),
        12
    );
}

#[cfg(feature = "io")]
#[test]
fn a_saved_world_gives_the_same_bits() {
    let mut world = villages();
    world.add(WorldGeometry::Plane([0.1, 0.0, 1.0, 5e6])).unwrap();
    let sites = Vec::from_iter((1..12).map(|it| [-3e4 * f64::from(it), 0.0, 0.0]));
    for &place in &sites {
        add_box(&mut world, 1.0, place);
    }
    world.remove(ShapeId::new(23)).unwrap();
    let (json, arrays) = world.save();
    let restored = World::restore(&json, &arrays).unwrap();
    let rays = WorldRays::new([over_each_place(&grid(1.0)), sites].concat(), DOWN).unwrap();
    let [a, b] = [&world, &restored]
        .map(|it| it.cast(&CASTERS[0].0, ask::All::new(), rays.clone()).unwrap());
    assert_eq!((a.hits(), restored.next_id()), (b.hits(), ShapeId::new(24)));
    assert_refused(World::restore(&json, &arrays[..1]), "world", "state");
}

#[test]
fn every_named_question_is_verified_and_the_same_through_a_service_or_into_lent_memory() {
    let (world, service) = (villages(), Service::builder().backend(Backend::Cpu).build().unwrap());
    for kind in KINDS {
        let mut spec = Spec::new(kind.name).unwrap();
        spec.verifies = true;
        let rays = match kind.input {
            named::Input::Positions => WorldRays::positions(over_each_place(&grid(0.31))),
            named::Input::Fan => {
                let down = WorldDirections::new(DOWN, None).unwrap();
                WorldRays::fan(over_each_place(&grid(9e4)), Vec::new(), &down).unwrap()
            }
            _ => WorldRays::new(over_each_place(&grid(9e4)), DOWN).unwrap(),
        };
        let mut lent = vec![0_u32; (kind.stride * rays.len()).div_ceil(4)];
        let out = &mut bytemuck::cast_slice_mut(&mut lent)[..kind.stride * rays.len()];
        let own = pollster::block_on(spec.cast(
            &world,
            Runner::Caster(&CASTERS[0].0),
            rays.clone(),
            Some(out),
        ))
        .unwrap();
        let served =
            pollster::block_on(spec.cast(&world, Runner::Service(&service), rays, None)).unwrap();
        crate::assert_passes(own.run().report().unwrap());
        assert_eq!(own.records(), served.records(), "{}", kind.name);
        assert!(own.records().iter().any(|&byte| byte != 0));
        let numbers = own.column(&own.fields()[0], 0..own.len(), 7, Points::Double);
        assert!(matches!(numbers.cell(0, 0), Some(Cell::Whole(7..))));
    }
}

#[test]
fn a_setting_is_refused_by_name() {
    assert_refused(Spec::new("farthest"), "cast", "query");
    assert_refused(Spec::new("any").unwrap().set("max_hits", "2"), "query", "max_hits");
    assert_refused(Spec::new("any").unwrap().set("mask", "all"), "query", "mask");
    assert_refused(Spec::new("inside").unwrap().set("t_max", "2"), "query", "t_max");
}

fn add_box(world: &mut World, size: f32, place: [f64; 3]) -> ShapeId {
    world.add(WorldShape::new(Collider::Box { size: [size; 3] }, Placement::at(place))).unwrap()
}

/// Unit vectors that head down in many directions.
fn downwards() -> Vec<[f64; 3]> {
    let unit = |[x, y, z]: [f64; 3]| [x, y, z].map(|it| it / (x * x + y * y + z * z).sqrt());
    grid(-1.0).into_iter().map(unit).collect()
}

fn scaled(vectors: &[[f64; 3]], by: f64) -> Vec<[f64; 3]> {
    vectors.iter().map(|it| it.map(|x| x * by)).collect()
}

#[test]
fn a_wall_is_told_from_a_sensor_however_its_shape_came_to_be_there() {
    let assert_precise = |world: &World, x: f64| {
        let ray = WorldRays::new([[x + 5.002, 0.0, 0.0]], [[-1.0, 0.0, 0.0]]).unwrap();
        let t = world.cast(&CASTERS[0].0, ask::Nearest::new(), ray).unwrap().hits()[0].t();
        assert!((t - 0.002).abs() < 3e-4, "{t} at {x}");
    };
    let (mut chain, mut traveller) = (World::new(), World::new());
    for x in [0.0, 3000.1, 10_000.2, 35_000.3, 120_000.4] {
        add_box(&mut chain, 10.0, [x, 0.0, 0.0]);
        assert_precise(&chain, x);
    }
    let id = add_box(&mut traveller, 10.0, [0.0; 3]);
    (0..=2500).for_each(|step| {
        traveller
            .set_placement(id, Placement::at([f64::from(step) * 100.0 + 0.123, 0.0, 0.0]))
            .unwrap()
    });
    assert_precise(&traveller, 250_000.123);
}

#[test]
fn a_wide_and_sparse_mesh_takes_no_origin_from_a_distant_site() {
    let mut world = World::new();
    add_box(&mut world, 1.0, [0.0; 3]);
    let places = [[18_946.77, -23_542.01, 0.0], [20_329.93, -18_080.11, 0.0]];
    let vertices = places.map(|it| square(0.1, it)).concat();
    add_mesh(&mut world, vertices, &[[0, 1, 2], [4, 5, 6]], Placement::IDENTITY);
    let rays =
        WorldRays::new([0.099, 0.101].map(|x| plus(places[1], [x, 0.0, 1.0])), DOWN).unwrap();
    assert_eq!(world.sites().len(), 2);
    assert_eq!(world.cast(&CASTERS[0].0, ask::Count::new(), rays).unwrap()[..], [1, 0]);
}

#[test]
fn a_face_with_no_area_far_away_does_not_coarsen_a_site() {
    let mut world = World::new();
    add_box(&mut world, 0.05, MAP);
    add_mesh(
        &mut world,
        vec![[0.0; 3], [1.0, 0.0, 0.0], [2.0, 0.0, 0.0]],
        &[[0, 1, 2]],
        Placement::IDENTITY,
    );
    let top = plus(MAP, [0.02, -0.02, 0.025]);
    let starts = Vec::from_iter(scaled(&downwards(), -7e5).into_iter().map(|it| plus(top, it)));
    let hits = world
        .cast(&CASTERS[0].0, ask::Nearest::new(), WorldRays::new(starts, downwards()).unwrap())
        .unwrap();
    (0..169).for_each(|row| assert_close(hits.point(row).unwrap(), top, 2e-5));
}

#[test]
fn a_decal_stays_on_top_of_its_plane_from_any_distance() {
    let (mut world, caster) = (World::new(), &CASTERS[0].0);
    world.add(WorldGeometry::Plane([0.0, 0.0, 1.0, 0.0])).unwrap();
    let mut decal = WorldShape::new(Rect::new([1.0, 1.0]), Placement::IDENTITY);
    decal.order = 1;
    let decal = world.add(decal).unwrap();
    for distance in [1.0, 300.0, 7e5] {
        let rays = WorldRays::new(scaled(&downwards(), -distance), downwards()).unwrap();
        let first = world.cast(caster, ask::Nearest::new(), rays.clone()).unwrap();
        assert!(first.hits().iter().all(|hit| hit.shape() == Some(decal)));
        let all = world.cast(caster, ask::All::new(), rays).unwrap();
        assert!(
            all.lists()
                .unwrap()
                .iter()
                .all(|hits| hits.len() == 2 && hits[0].shape() == Some(decal))
        );
    }
}

#[test]
fn a_point_on_a_plane_is_on_it_for_rays_from_any_site() {
    let (mut world, caster) = (World::new(), &CASTERS[0].0);
    world.add(WorldGeometry::Plane([0.6, 0.0, 0.8, -1.3])).unwrap();
    add_box(&mut world, 1.0, [0.0, 0.0, -2.0]);
    add_box(&mut world, 1.0, MAP);
    let starts = scaled(&downwards(), -2000.0);
    let hits = world
        .cast(caster, ask::Nearest::new(), WorldRays::new(&starts, downwards()).unwrap())
        .unwrap();
    let points = Vec::from_iter((0..169).map(|row| hits.point(row).unwrap()));
    let sensors = Vec::from_iter(
        (600..900).map(f64::from).map(|x| [x, 0.0, (1.3 - 0.6 * x) / 0.8].map(|it| it as f32)),
    );
    for rays in [
        WorldRays::segments(&starts, &points),
        WorldRays::new(&sensors, [[0.6, 0.0, 0.8]]),
        WorldRays::new(&sensors, DOWN),
    ] {
        assert!(!world.cast(caster, ask::Any::new(), rays.unwrap()).unwrap().contains(&true));
    }
}

#[test]
fn a_list_that_is_cut_takes_room_only_for_what_it_keeps() {
    let mut world = World::new();
    (0..50).for_each(|depth| {
        drop(world.add(WorldGeometry::Plane([0.0, 0.0, 1.0, f64::from(50 - depth)])))
    });
    let rays = WorldRays::new(vec![[5e4, 0.0, 5.0]; 10], DOWN).unwrap();
    let query = Query::new().with_max_total_hits(20);
    let hits = world.cast(&CASTERS[0].0, ask::All(query.with_max_hits(2)), rays.clone()).unwrap();
    let lists = hits.lists().unwrap();
    assert!(lists.is_truncated(9) && lists[9].iter().map(Hit::t).eq([6.0, 7.0]));
    let refusal = world.cast(&CASTERS[0].0, ask::All(query.with_max_hits(3)), rays);
    assert!(matches!(refusal, Err(Error::TooManyHits { .. })));
}

#[test]
fn a_ray_from_beyond_f64s_steps_still_meets_both_walls() {
    let mut world = World::new();
    add_box(&mut world, 1.0, [0.0; 3]);
    let ray = WorldRays::new([[1e16, 0.0, 0.0]], [[-1.0, 0.0, 0.0]]).unwrap();
    assert_eq!(world.cast(&CASTERS[0].0, ask::Count::new(), ray).unwrap()[0], 2);
}

#[test]
fn many_moves_are_all_made_or_none() {
    let mut world = villages();
    let panel = world.add(WorldGeometry::from(Rect::new([1.0; 2]))).unwrap();
    let (ball, away) = (ShapeId::new(0), Placement::at(plus(MAP, [9.0; 3])));
    let mut shear = Placement::IDENTITY.matrix();
    shear[4] = 1.0;
    let before = world.placement(ball).unwrap();
    for refused in [
        (ShapeId::new(99), away),
        (panel, Placement::from_matrix(shear).unwrap()),
        (ShapeId::new(2), away.with_rotation([0.0; 4])),
    ] {
        let alone = world.set_placement(refused.0, refused.1).unwrap_err();
        let together = world.set_placements(&[(ball, away), refused]).unwrap_err();
        assert_eq!(together.to_string(), alone.to_string());
        assert_eq!(world.placement(ball).unwrap(), before);
    }
    world.set_placements(&[(ball, Placement::IDENTITY), (panel, away), (ball, away)]).unwrap();
    assert_eq!([ball, panel].map(|id| world.placement(id).unwrap()), [away; 2]);
}

#[test]
fn a_placed_mesh_is_in_the_world_and_keeps_its_front() {
    let (mut world, corners) = (World::new(), [square(0.25, MAP), square(0.25, [0.0; 3])].concat());
    let triangles = [[4, 5, 6], [0, 1, 2], [4, 6, 7], [0, 2, 3]];
    let mirrored = Placement::at([0.0, 0.0, 3.0]).with_scale([1.0, 1.0, -1.0]);
    let id = add_mesh(&mut world, corners.clone(), &triangles, mirrored);
    assert_eq!(world.sites().len(), 2);
    let (vertices, faces) = world.placed_mesh(id).unwrap();
    assert_eq!(faces, triangles.map(|[a, b, c]| [a, c, b]));
    for (found, [x, y, z]) in vertices.into_iter().zip(corners) {
        assert!(plus(found, [-x, -y, z - 3.0]).iter().all(|it| it.abs() < 2e-5), "{found:?}");
    }
}

#[test]
fn a_grid_of_segments_is_its_segments_spelled_out() {
    let (world, caster) = (villages(), &CASTERS[0].0);
    let (starts, ends) = (&grid(1.0)[80..87], over_each_place(&grid(-0.5)));
    let pairs = starts.iter().flat_map(|&start| ends.iter().map(move |&end| (start, end)));
    let (each_start, each_end): (Vec<_>, Vec<_>) = pairs.unzip();
    let spelled_out = WorldRays::segments(each_start, each_end).unwrap();
    let grid = WorldRays::segment_grid(starts, &ends).unwrap();
    for part in [0..grid.len(), 700..3001, 5..9, 9..9] {
        let [found, expected] = [&grid, &spelled_out]
            .map(|it| world.cast(caster, ask::Ranges::new(), it.part(part.clone())).unwrap());
        assert_eq!(found[..], expected[..]);
    }
}

#[test]
fn a_trail_and_the_tables_tell_what_the_hits_do() {
    let (world, starts) = (villages(), over_each_place(&grid(1.0)));
    let directions = WorldDirections::new([DOWN[0], [0.1, 0.0, -1.0], [0.0; 3]], None).unwrap();
    let (normals, locator) = (world.face_normals(1000), world.locator(1000));
    // One part stays at home, and the other has none.
    for part in [4..500, 4..2000] {
        let rays = WorldRays::fan(&starts, Vec::new(), &directions).unwrap().part(part);
        let hits = world.cast(&CASTERS[0].0, ask::Nearest::new(), rays).unwrap();
        let trail = hits.trail().unwrap();
        for (row, hit) in hits.hits().iter().enumerate() {
            assert_eq!(world.point_at(&trail.arrivals().get(row, hit), hit), hits.point(row));
            let arrival = trail.arrivals().get(row, hit);
            assert_eq!(locator.point_at(&arrival, hit), hits.point(row));
            assert_eq!(locator.normal_at(&arrival, hit), hits.normal(row));
            let id = hit.shape().unwrap_or(ShapeId::new(u32::MAX));
            let is_held = world.get(id).is_none_or(|it| it.mesh().is_some());
            let expected = is_held.then(|| hits.normal(row).unwrap_or_default());
            assert_eq!(normals.get(id, hit.primitive()), expected);
        }
    }
    assert_eq!(world.face_normals(3).get(ShapeId::new(2), 0), None);
}

#[test]
fn a_cameras_depth_is_the_same_all_over_a_wall() {
    let mut world = World::new();
    add_mesh(&mut world, square(50.0, MAP), &QUAD, Placement::IDENTITY);
    let settings = Camera::unity([0.0, 0.0, 9.0, 5.0]).near(2.0);
    let camera = WorldCamera::unity(settings, plus(MAP, [0.0, 0.0, -7.0])).unwrap();
    let rays = WorldRays::pixels(&camera).unwrap();
    let ranges = world.cast(&CASTERS[0].0, ask::Ranges::new(), rays.clone()).unwrap();
    assert!((0..45).all(|ray| (rays.depth(ray, ranges[ray]).unwrap() - 7.0).abs() < 1e-4));
    assert_eq!([0, 45].map(|ray| rays.depth(ray, f32::INFINITY)), [Some(f32::INFINITY), None]);
    assert_eq!(WorldRays::new([MAP], DOWN).unwrap().depth(0, 1.0), None);
}

#[test]
fn a_shape_looks_at_only_so_many_sites_before_it_starts_its_own() {
    // Sites are kept in order along (1, 0.618, 0.382), and these lie in a row across that.
    let ball = |at: f64| {
        WorldShape::new(
            Collider::Sphere { radius: 1.0 },
            Placement::at([-61_800.0 * at, 1e5 * at, 0.0]),
        )
    };
    let sites_after_doubling = |count: u32| {
        let mut world = World::new();
        (0..2 * count).for_each(|it| _ = world.add(ball((it % count).into())).unwrap());
        world.sites().len()
    };
    assert_eq!(sites_after_doubling(1000), 1000);
    assert!(sites_after_doubling(2000) > 2000);
}
