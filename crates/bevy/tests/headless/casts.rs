//! Each of `MeshCaster`'s queries.

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::{AssetApp, AssetPlugin, Assets};
use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemOnce;
use bevy_math::{Dir3, Vec3};
use bevy_mesh::{Mesh, Mesh3d};
use bevy_planecast::planecast::{Caster, Error};
use bevy_planecast::planecast::{FanDirections, FanOrigin, Ray, RayFilter, Rays, Sum, verify};
use bevy_planecast::{MeshCaster, PlanecastPickingPlugin, RayCastLayers, RayQuery};
use bevy_shape::{Cuboid, Ray3d};
use bevy_transform::TransformPlugin;
use bevy_transform::components::Transform;

use crate::ours;
use crate::stage::Stage;

const EVERY_HIT: RayQuery = RayQuery::new();

/// Cubes of side 2 at x = 0 and x = 5, the second in layer 2.
fn two_cubes() -> (Stage, [Entity; 2]) {
    let mut stage = ours();
    let far = (Transform::from_xyz(5.0, 0.0, 0.0), RayCastLayers(2));
    let cubes =
        [stage.spawn(Cuboid::from_length(2.0), ()), stage.spawn(Cuboid::from_length(2.0), far)];
    (stage, cubes)
}

/// One through both cubes, and one past them.
fn rays() -> [Ray; 2] {
    [0.0, 3.0].map(|y| Ray::new([-4.0, y, 0.0], Vec3::X))
}

#[test]
fn one_ray_takes_a_range_a_mask_and_a_filter() {
    let (mut stage, [near, far]) = two_cubes();
    stage.cast(move |caster| {
        let ray = Ray3d::new(-4.0 * Vec3::X, Dir3::X);
        let mut cast = |query: RayQuery, skipped: Option<Entity>| {
            let hit = caster.cast_ray(ray, &query, |it| Some(it) != skipped).unwrap();
            hit.map(|hit| (hit.entity, hit.distance))
        };
        assert_eq!(cast(EVERY_HIT, None), Some((near, 3.0)));
        assert_eq!(cast(EVERY_HIT, Some(near)), Some((far, 8.0)));
        assert_eq!(cast(EVERY_HIT.with_mask(2), None), Some((far, 8.0)));
        assert_eq!(cast(EVERY_HIT.with_t_max(2.0), None), None);
    });
}

#[test]
fn batches_give_entities_and_counts() {
    let (mut stage, [near, far]) = two_cubes();
    stage.cast(move |caster| {
        let nearest = caster.nearest(&EVERY_HIT, &rays()).unwrap();
        assert_eq!(
            (nearest[0].unwrap().entity, nearest[0].unwrap().normal, nearest[1]),
            (near, -Vec3::X, None)
        );
        let all = caster.all(&EVERY_HIT, &rays()).unwrap();
        let crossings: Vec<_> =
            all[0].iter().map(|it| (it.entity, it.point.x, it.is_front)).collect();
        assert_eq!(
            crossings,
            [(near, -1.0, true), (near, 1.0, false), (far, 4.0, true), (far, 6.0, false)]
        );
        assert_eq!(all[1], []);
        assert_eq!(caster.any(&EVERY_HIT, &rays()).unwrap(), [true, false]);
        assert_eq!(caster.count(&EVERY_HIT.with_per_shape(true), &rays()).unwrap(), [2, 0]);
    });
}

#[test]
fn segments_probes_and_fans_pass_straight_in() {
    let (mut stage, [near, _]) = two_cubes();
    stage.cast(move |caster| {
        let sight = [[[0.0; 3], [3.0, 0.0, 0.0]]; 2];
        let filters = [RayFilter::new(), RayFilter::new().with_ignore(caster.shape(near))];
        let lines = Rays::segments(&sight).with_filters(&filters).unwrap();
        assert_eq!(caster.any(&EVERY_HIT, lines).unwrap(), [true, false]);

        let points = Rays::probes(&[[5.0, 0.0, 0.0], [2.5, 0.0, 0.0]]);
        assert_eq!(caster.inside(&EVERY_HIT, points).unwrap(), [true, false]);

        let origins = [FanOrigin::at([2.5, 0.0, 0.0])];
        let sky =
            FanDirections::weighted([(Vec3::X, 1.0), (Vec3::NEG_X, 2.0), (Vec3::Y, 4.0)]).unwrap();
        assert_eq!(
            caster.sum(&EVERY_HIT, Rays::fan(&origins, &sky).unwrap()).unwrap(),
            [Sum::new(2, 3.0)]
        );
    });
}

#[test]
fn points_and_spheres_find_the_entities_near_them() {
    let (mut stage, [near, far]) = two_cubes();
    stage.cast(move |caster| {
        let points = Rays::probes(&[[3.0, 0.5, 0.0], [0.0, 0.75, 0.0]]);
        let closest = caster.closest(&EVERY_HIT, points).unwrap()[0].unwrap();
        assert_eq!((closest.entity, closest.distance), (far, 1.0));
        assert!(closest.point.abs_diff_eq(Vec3::new(4.0, 0.5, 0.0), 1e-6));
        assert_eq!(caster.signed_distances(&EVERY_HIT, points).unwrap(), [1.0, -0.25]);
        let lists = caster.overlaps(&EVERY_HIT.with_radius(2.5), points).unwrap();
        let entities = lists.iter().map(|list| Vec::from_iter(list.iter().map(|it| it.entity)));
        assert_eq!(Vec::from_iter(entities), [vec![far, near], vec![near]]);

        // The ray itself passes over both cubes.
        let ray = Ray3d::new(Vec3::new(-4.0, 1.3, 0.0), Dir3::X);
        let hit = caster.cast_ray(ray, &EVERY_HIT.with_radius(0.5), |_| true).unwrap().unwrap();
        assert!(hit.entity == near && (hit.distance - 2.6).abs() < 1e-5);
        assert!(hit.normal.abs_diff_eq(Vec3::new(-0.8, 0.6, 0.0), 1e-5));
    });
}

#[test]
fn the_scene_can_be_cast_at_and_verified_elsewhere() {
    let (mut stage, [near, _]) = two_cubes();
    stage.cast(move |caster| {
        let scene = caster.scene();
        let hits = Caster::new().unwrap().nearest(&scene, &EVERY_HIT, &rays()).unwrap();
        assert!(verify::nearest(&scene, &EVERY_HIT, &rays(), &hits).passed());
        assert_eq!(caster.entity(hits[0].shape().unwrap()), Some(near));
    });
}

#[test]
fn a_bad_query_is_an_error() {
    let refusal = ours().cast(|caster| caster.any(&EVERY_HIT.with_t_max(f32::NAN), &rays()));
    assert!(matches!(refusal, Err(Error::Invalid { field: "t_max", .. })));
}

#[test]
fn a_server_needs_only_mesh_assets_and_transforms() {
    let mut app = App::new();
    app.add_plugins((
        TaskPoolPlugin::default(),
        AssetPlugin::default(),
        TransformPlugin,
        PlanecastPickingPlugin,
    ));
    let world = app.init_asset::<Mesh>().world_mut();
    let mesh = world.resource_mut::<Assets<Mesh>>().add(Cuboid::default());
    world.spawn(Mesh3d(mesh));
    app.update();
    let cast = |mut caster: MeshCaster| caster.any(&EVERY_HIT, &rays()).unwrap();
    assert_eq!(app.world_mut().run_system_once(cast).unwrap(), [true, false]);
}
