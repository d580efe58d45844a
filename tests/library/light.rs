//! Exposures: which directions a surface faces, and what gets through the shapes in their way.

use std::array::from_fn;

use glam::DVec3;
use planecast::ask::Exposure;
use planecast::named::Spec;
use planecast::verify::Reference;
use planecast::*;

use crate::random_scene::Random;
use crate::solids::{Model, askew, placed, scene_of};
use crate::unaided::unaided;
use crate::world::{PLACES, plus};
use crate::{CASTERS, assert_near, assert_passes, assert_refused};

const UP: [f32; 3] = [0.0, 0.0, 1.0];
const GLASS: f32 = 0.6;

/// Every backend gives these exposures, and `verify` passes them.
#[track_caller]
fn assert_exposures(scene: &Scene, question: Exposure, fan: Rays<'_>, expected: &[f32]) {
    for caster in CASTERS.iter() {
        let found = caster.verified(scene, question, fan);
        assert_eq!(found.len(), expected.len());
        found.iter().zip(expected).for_each(|(&a, &b)| assert_near([a], [b]));
    }
}

/// So much light from straight above reaches each point.
#[track_caller]
fn assert_from_above(scene: &Scene, query: Query, cases: &[([f32; 3], f32)]) {
    let (origins, expected): (Vec<_>, Vec<_>) =
        cases.iter().map(|&(point, share)| (FanOrigin::at(point), share)).unzip();
    let sun = FanDirections::new([UP]).unwrap();
    assert_exposures(scene, Exposure(query), Rays::fan(&origins, &sun).unwrap(), &expected);
}

fn glass(model: &Model) -> Shape {
    model.mesh().placed(Transform::IDENTITY).with_transmittance(GLASS)
}

fn sheet(height: f64) -> Model {
    Model::terrain(2, 1.0, |_, _| height).mapped(|it| it - DVec3::new(1.0, 1.0, 0.0))
}

#[test]
fn only_directions_above_a_surface_count_and_by_their_cosines_if_asked() {
    let entries = [
        [0.0, 0.0, 5.0, 1.0],
        [3e-20, 0.0, 4e-20, 10.0],
        [0.0, 0.0, -1e20, 100.0],
        [0.0, 1.0, 6e-17, 1000.0],
        [0.0, 0.0, 0.0, 7.0],
        [f32::NAN, 0.0, 1.0, 7.0],
    ];
    let (sky, here) = (FanDirections::from_raw(entries.into()).unwrap(), FanOrigin::at([0.0; 3]));
    let normals = [[0.0, 0.0, 9.0], [0.0, 0.0, -1.0], [-1.0, 0.0, 0.0], [0.0; 3], [f32::NAN; 3]];
    let mut origins = Vec::from(normals.map(|it| here.facing(it)));
    origins.push(FanOrigin::at([f32::INFINITY, 0.0, 0.0]).facing(UP));
    let (fan, empty) = (Rays::fan(&origins, &sky).unwrap(), Scene::new());
    assert_exposures(&empty, Exposure::new().with_normals(), fan, &[11., 100., 0., 0., 0., 0.]);
    assert_exposures(&empty, Exposure::new().with_cosine(), fan, &[9., 100., 0., 0., 0., 0.]);
    assert_exposures(&empty, Exposure::new(), Rays::fan(&[here], &sky).unwrap(), &[1111.0]);
}

#[test]
fn a_direction_in_a_tilted_surface_is_not_above_it() {
    let turned = |way: DVec3| (askew() * way).as_vec3();
    let around = (0..64).map(|it| f64::from(it).sin_cos()).map(|(y, x)| DVec3::new(x, y, 0.0));
    let horizon = FanDirections::new(around.map(turned)).unwrap();
    let origins = [1.0, -1.0].map(|up| FanOrigin::at([0.0; 3]).facing(turned(up * DVec3::Z)));
    let fan = Rays::fan(&origins, &horizon).unwrap();
    assert_exposures(&Scene::new(), Exposure::new().with_normals(), fan, &[0.0; 2]);
}

#[test]
fn a_closed_shell_counts_once_however_it_is_wound_and_wherever_the_ray_starts_or_ends() {
    let (cube, mut random) = (Model::cube(-1.0, 1.0), fastrand::Rng::with_seed(1));
    let colliders = [
        Collider::Box { size: [2.0; 3] },
        Collider::Sphere { radius: 1.0 },
        Collider::Capsule { radius: 1.0, height: 5.0 },
    ];
    let meshes = [
        cube.clone(),
        cube.clone().flipped(|| true),
        cube.clone().flipped(|| random.bool()).unwelded(),
        Model::joined([cube.clone(), cube.clone().flipped(|| true)]),
        Model::ball(1.0),
    ];
    let mirrored = cube.mesh().placed(Transform::IDENTITY.with_scale([1.0, 1.0, -1.0]));
    let shapes = meshes.iter().map(glass).chain([mirrored]);
    for shape in shapes.chain(colliders.map(|it| it.placed(Transform::IDENTITY))) {
        for share in [GLASS, 0.0, 1.0] {
            let scene = scene_of([shape.clone().with_transmittance(share)]);
            let (below, within, beside) = ([0.2, 0.1, -3.0], [0.2, 0.1, 0.0], [3.0, 0.0, -3.0]);
            let on_it = [([0.0, 0.0, -1.0], share), ([0.0, 0.0, 1.0], 1.0)];
            let cases = [(below, share), (within, share), ([0.0, 0.0, -3.0], share), (beside, 1.0)];
            assert_from_above(&scene, Query::new(), &[&cases[..], &on_it].concat());
            let ends_within = [(below, share), ([0.2, 0.1, -9.0], 1.0)];
            assert_from_above(&scene, Query::new().with_t_max(3.0), &ends_within);
        }
    }
}

#[test]
fn each_wall_of_a_hollow_solid_counts_and_so_does_each_solid_of_a_mesh() {
    let higher = Model::cuboid([-1.0, -1.0, 5.0], [1.0, 1.0, 6.0]);
    for is_inverted in [true, false] {
        let cavity = Model::cube(-1.0, 1.0).flipped(|| is_inverted);
        let house = Model::joined([Model::cube(-2.0, 2.0), cavity, higher.clone()]);
        let cases = [(-3.0, 3), (-1.5, 3), (0.0, 2), (1.5, 2), (3.0, 1)];
        let cases = cases.map(|(z, walls)| ([0.2, 0.1, z], GLASS.powi(walls)));
        assert_from_above(&scene_of([glass(&house)]), Query::new(), &cases);
    }
}

#[test]
fn an_open_shell_a_rectangle_and_a_plane_count_at_each_crossing() {
    let tube = Model::cube(-1.0, 1.0).part(|face| face < 8);
    let leaf = Model::joined([sheet(2.0), sheet(2.0).flipped(|| true)]);
    let pane = Shape::from(Rect::new([2.0; 2]).with_transform(Transform::at([0.0, 0.0, 3.0])));
    let haze = Shape::from(Plane::from_raw(UP, -4.0)).with_transmittance(0.25).with_layers(2);
    let scene = scene_of([glass(&tube), glass(&leaf), pane.with_transmittance(0.5), haze]);
    let shares = [(-2.0, 0.027), (-1.0, 0.045), (1.5, 0.075), (2.0, 0.125), (3.0, 0.25), (4.0, 1.)];
    assert_from_above(&scene, Query::new(), &shares.map(|(z, share)| ([0.2, 0.1, z], share)));
    assert_from_above(&scene, Query::new().with_mask(1), &[([0.2, 0.1, 1.5], 0.3)]);
}

#[test]
fn a_heightfield_is_an_open_shell_beside_a_closed_one() {
    let heights = Vec::from_iter((0..81).map(|it| if it == 70 { f32::NAN } else { 3.0 }));
    let canopy = Heightfield::new(heights, 9, [0.5; 2]).unwrap().placed(Transform::IDENTITY);
    let scene = scene_of([canopy.with_transmittance(0.5), glass(&Model::cube(1.0, 2.0))]);
    let (under_both, at_a_vertex, at_the_hole) = ([1.2, 1.4, 0.0], [0.5, 0.5, 0.0], [3.5, 3.4, 0.]);
    let cases = [(under_both, 0.3), (at_a_vertex, 0.5), (at_the_hole, 1.0), ([0.2, 0.1, 3.0], 1.0)];
    assert_from_above(&scene, Query::new(), &cases);
}

#[test]
fn an_edge_that_triangles_or_meshes_share_counts_once_and_lets_no_light_slip_through() {
    let points = (0..49).map(|it| [it % 7, it / 7].map(|it| 0.25 * it as f32 - 0.75));
    let points = Vec::from_iter(points.map(|[x, y]| [x, y, 0.0]));
    let halves = |height| [0, 1].map(|half| glass(&sheet(height).part(|face| face % 2 == half)));
    for (shapes, share) in [
        (vec![glass(&sheet(1.0))], GLASS),
        (halves(1.0).into(), GLASS),
        ([halves(1.0), halves(2.0)].concat(), GLASS * GLASS),
        ([halves(100.0), halves(100.004)].concat(), GLASS * GLASS),
    ] {
        let cases = Vec::from_iter(points.iter().map(|&point| (point, share)));
        assert_from_above(&scene_of(shapes), Query::new(), &cases);
    }

    // Tiles that are placed one by one are rounded apart.
    let (tile, step) = (Model::terrain(1, 0.7, |_, _| 1.0).mesh(), askew() * DVec3::X * 0.7);
    let tiles = (0..40).map(|it| tile.placed(placed(askew(), step * f64::from(it))));
    let seams = (1..40).map(|it| step * f64::from(it) + askew() * DVec3::new(0.0, 0.3, 0.0));
    let origins = Vec::from_iter(seams.map(|it| FanOrigin::at(it.as_vec3())));
    let sun = FanDirections::new([(askew() * DVec3::Z).as_vec3()]).unwrap();
    let scene = scene_of(tiles.map(|it| it.with_transmittance(GLASS)));
    assert_exposures(&scene, Exposure::new(), Rays::fan(&origins, &sun).unwrap(), &[GLASS; 39]);
}

#[test]
fn of_unlike_sheets_at_a_seam_the_darker_counts_and_the_check_wants_one() {
    let half =
        |half, share| glass(&sheet(1.0).part(|face| face % 2 == half)).with_transmittance(share);
    for [a, b] in [[0.25, 0.75], [0.75, 0.25]] {
        let pane = Shape::from(Plane::from_raw(UP, -5.0)).with_transmittance(0.5);
        let scene = scene_of([half(0, a), half(0, b), pane]);
        // Its triangle lies on one side of the diagonal or the other.
        let near = [[0.5001, 0.5, 0.0], [0.5, 0.5001, 0.0]].map(FanOrigin::at);
        let sun = FanDirections::new([UP]).unwrap();
        let fan = Rays::fan(&near, &sun).unwrap();
        for caster in CASTERS.iter() {
            let mut found = caster.verified(&scene, Exposure::new(), fan);
            found.sort_by(f32::total_cmp);
            assert_eq!(found, [0.125, 0.5]);
        }
        assert!(!Reference::new(&scene).check(Exposure::new(), fan, &[0.5; 2]).passed());
    }
}

#[test]
fn only_an_exposure_heeds_transmittance_and_it_follows_edits() {
    let (mesh, point) = (Model::cube(1.0, 2.0).mesh(), [1.2, 1.4, 0.0]);
    let mut scene = scene_of([0.0, 3.0].map(|z| mesh.placed(Transform::at([0.0, 0.0, z]))));
    for shares in [[0.0, 0.0], [0.5, 0.0], [0.5, 0.25], [0.0, 0.25], [0.0, 0.0], [1.0, 1.0]] {
        for (id, share) in (0..).zip(shares) {
            scene.set_transmittance(ShapeId::new(id), share).unwrap();
        }
        assert_from_above(&scene, Query::new(), &[(point, shares[0] * shares[1])]);
        for caster in CASTERS.iter() {
            assert_eq!(caster.verified(&scene, ask::Any::new(), &[Ray::new(point, UP)]), [true]);
        }
    }
    scene.replace(ShapeId::new(0), glass(&Model::joined([sheet(1.0), sheet(2.0)]))).unwrap();
    assert_from_above(&scene, Query::new(), &[([0.2, 0.1, 0.0], GLASS * GLASS)]);
}

/// Shapes of every kind, most of them transparent, with some closed meshes.
fn glassworks(random: &mut Random, shapes: usize) -> Scene {
    let hollow = Model::joined([Model::ball(1.5), Model::cube(-0.5, 0.5)]);
    random.meshes.extend([hollow.mesh(), Model::cube(-1.0, 1.0).flipped(|| true).mesh()]);
    let mut scene = random.scene(shapes);
    for (id, _) in scene.clone().iter() {
        let share = if random.rng.u8(..4) == 0 { 0.0 } else { random.rng.f32().sqrt() };
        scene.set_transmittance(id, share).unwrap();
    }
    scene
}

fn sensors(random: &mut Random, origins: usize, directions: usize) -> OwnedRays {
    let weighted = |ray: &Ray| (ray.direction(), ray.origin()[0].powi(3) + 100.0);
    let sky = FanDirections::weighted(random.rays(directions).iter().map(weighted)).unwrap();
    let sensor = |ray: &Ray| FanOrigin::at(ray.point_at(4.0)).facing(ray.origin());
    OwnedRays::fan(random.rays(origins).iter().map(sensor).collect(), &sky).unwrap()
}

#[test]
fn random_scenes_are_verified_whatever_the_shape_of_the_fan() {
    let sizes = [(1, 1), (2, 9001), (600, 33), (3000, 3), (0, 5), (4, 0), (40, 520), (50, 70)];
    for (seed, (origins, width)) in (0..).zip(sizes) {
        let mut random = Random::new(seed);
        let (scene, mut fan) = (glassworks(&mut random, 60), sensors(&mut random, origins, width));
        if seed % 2 == 1 {
            let filter = |it| RayFilter::new().with_ignore(ShapeId::new(it as u32 % 60));
            fan = fan.with_filters((0..origins).map(filter).collect()).unwrap();
        }
        let query = random.query(Sort::Distance).with_cull_back(false);
        for facing in [Facing::Everywhere, Facing::Above, Facing::Cosine] {
            let question = Exposure(query.with_facing(facing));
            for caster in CASTERS.iter() {
                let found = unaided(caster.0.cast(&scene, question, fan.as_rays())).unwrap();
                let report = Reference::new(&scene).check(question, fan.as_rays(), &found);
                assert_passes(&report);
                assert_eq!((found.len(), report.rays()), (origins, origins * width));
            }
        }
    }
}

#[test]
fn with_nothing_transparent_it_is_the_weight_that_a_sum_does_not_block() {
    let mut random = Random::new(3);
    let (scene, fan) = (random.scene(60), sensors(&mut random, 300, 70));
    for caster in CASTERS.iter() {
        let all = caster.verified(&Scene::new(), Exposure::new(), fan.as_rays());
        let lit = caster.verified(&scene, Exposure::new(), fan.as_rays());
        let sums = caster.sum(&scene, &Query::new(), fan.as_rays()).unwrap();
        assert!(sums.iter().filter(|sum| (1..70).contains(&sum.hits())).count() > 200);
        (0..300).for_each(|it| assert_near([(lit[it] + sums[it].weight()) / all[it]], [1.0]));
    }
}

#[test]
fn the_check_finds_planted_faults() {
    let scene = scene_of([
        glass(&Model::cube(1.0, 2.0)),
        glass(&sheet(1.0)),
        Collider::Sphere { radius: 0.5 }.placed(Transform::at([5.0, 0.0, 2.0])),
    ]);
    let sun = FanDirections::weighted([(UP, 10.0), ([0.0, 0.0, -1.0], 3.0)]).unwrap();
    let (solid, within, open) = ([1.2, 1.4, 0.0], [1.2, 1.4, 1.5], [0.2, 0.1, 0.0]);
    for (fault, point, wrong, right) in [
        ("a solid counted twice", solid, 2.88, 4.8),
        ("no solid counted from within", within, 8.0, 4.8),
        ("a sheet not counted", open, 8.0, 4.8),
        ("a shared edge counted twice", [0.5, 0.5, 0.0], 2.88, 4.8),
        ("light through a shared edge", [0.5, 0.5, 0.0], 8.0, 4.8),
        ("glass that blocks", open, 0.0, 4.8),
        ("no cosine", open, 6.0, 4.8),
        ("light from behind", open, 7.2, 4.8),
        ("a shadow from the surface under it", [0.2, 0.1, 1.0], 4.8, 8.0),
        ("light through what is opaque", [5.0, 0.0, 0.0], 1e-9, 0.0),
        ("a little too much", open, 4.80002, 4.8),
        ("no answer", open, f32::NAN, 4.8),
    ] {
        let origins = [FanOrigin::at(point).facing([3.0, 0.0, 4.0])];
        let (fan, question) = (Rays::fan(&origins, &sun).unwrap(), Exposure::new().with_cosine());
        let check = |exposures: &[f32]| Reference::new(&scene).check(question, fan, exposures);
        assert_passes(check(&[right]));
        assert_eq!(check(&[wrong]).wrong(), 2, "{fault}");
        assert!(check(&[wrong]).to_string().contains("its origin's exposure is"));
        assert!(!check(&[right; 2]).passed());
    }
}

#[test]
fn what_it_cannot_answer_is_refused() {
    let (scene, fan) = (Scene::new(), sensors(&mut Random::new(1), 2, 2));
    for caster in CASTERS.iter() {
        let cast = |query, rays| caster.0.cast(&scene, Exposure(query), rays);
        assert_refused(cast(Query::new(), Rays::probes(&[UP])), "cast", "rays");
        assert_refused(cast(Query::new().with_cull_back(true), fan.as_rays()), "cast", "cull_back");
        assert_refused(cast(Query::new().with_radius(1.0), fan.as_rays()), "query", "radius");
    }
}

#[test]
fn light_is_dimmed_in_every_site_on_its_way_and_in_a_saved_world() {
    let (mut world, towards) = (World::new(), from_fn(|i| PLACES[2][i] - PLACES[1][i]));
    let mut add = |geometry: WorldGeometry, place, share| {
        let id = world.add(WorldShape::new(geometry, Placement::at(place))).unwrap();
        world.set_transmittance(id, share).unwrap();
    };
    add(Collider::Box { size: [0.2; 3] }.into(), PLACES[1], 0.5);
    add(Collider::Sphere { radius: 0.1 }.into(), PLACES[2], 0.25);
    add(Collider::Sphere { radius: 0.01 }.into(), plus(PLACES[2], [0.0, 0.0, 0.3]), 0.0);
    add(WorldGeometry::Plane([0.0, 0.0, 1.0, -1000.0]), [0.0; 3], 0.75);
    #[cfg(feature = "io")]
    let world = {
        let (json, arrays) = world.save();
        World::restore(&json, &arrays).unwrap()
    };
    assert!(world.sites().len() > 1);

    let directions = [towards, [0.0, 0.0, 1.0], [0.0, 0.0, -1.0]];
    let sky = WorldDirections::new(directions, Some(&[1.0, 16.0, 256.0])).unwrap();
    let at = |place: usize, x: f64| plus(PLACES[place], [x, 0.0, 0.0]);
    let points = [at(1, 0.099), at(1, 0.101), at(2, 0.0), at(2, 0.02), [f64::NAN; 3]];
    let (any_way, east) = ([134.125, 268.25, 64.25, 67.25, 0.0], [0.125, 0.25, 0.25, 0.25, 0.0]);
    let facing = |normal| vec![FanOrigin::at([0.0; 3]).facing(normal); 5];
    let tilted = [6.0 * 0.8 + 0.125 * 0.6, 12.0 * 0.8 + 0.25 * 0.6, 0.15, 3.0 * 0.8 + 0.15, 0.0];
    for (turns, cosine, expected) in [
        (Vec::new(), "true", any_way),
        (facing([1.0, 0.0, 0.0]), "false", east),
        (facing([3.0, 0.0, 4.0]), "true", tilted),
    ] {
        let mut spec = Spec::new("exposure").unwrap();
        spec.set("cosine", cosine).unwrap();
        spec.verifies = true;
        let fan = WorldRays::fan(points, turns, &sky).unwrap();
        // All of them have no home, and the first two have.
        for (caster, len) in CASTERS.iter().flat_map(|it| [(it, 5), (it, 2)]) {
            let cast = spec.cast(&world, Runner::Caster(&caster.0), fan.part(0..3 * len), None);
            let answers = pollster::block_on(cast).unwrap();
            assert_passes(answers.run().report().unwrap());
            let found: &[f32] = bytemuck::cast_slice(answers.records());
            assert_eq!(found.len(), len);
            assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3), "{found:?}");
        }
    }
}
