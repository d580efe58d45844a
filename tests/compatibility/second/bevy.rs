//! A game's server on Bevy 0.20, with no pointer and no renderer.

use bevy_app::{App, PostUpdate, TaskPoolPlugin};
use bevy_asset::{AssetPlugin, Assets};
use bevy_ecs::prelude::*;
use bevy_math::{Dir3, Vec2, Vec3};
use bevy_mesh::{Mesh, Mesh3d, MeshPlugin};
use bevy_planecast::planecast::{FanDirections, FanOrigin, Ray, Rays, Scene, ShapeId, Sum};
use bevy_planecast::{
    MeshCaster, MeshHit, PlanecastPickingPlugin, PlanecastSystems, RayCastLayers, RayQuery,
};
use bevy_shape::{Cuboid, Ray3d};
use bevy_transform::TransformPlugin;

#[derive(Resource)]
struct Seen(MeshHit);

fn look(
    mut caster: MeshCaster,
    cube: Single<Entity, With<Mesh3d>>,
    mut commands: Commands,
) -> Result {
    let (eye, query) = (Vec3::new(0.25, 0.5, 5.0), RayQuery::new().with_mask(4));
    let hit =
        caster.cast_ray(Ray3d::new(eye, Dir3::NEG_Z), &query, |entity: Entity| entity == *cube)?;
    let rays = [Ray::new(eye, Vec3::NEG_Z)];
    let nearest: Vec<Option<MeshHit>> = caster.nearest(&query, &rays)?;
    let all: Vec<Vec<MeshHit>> = caster.all(&query, &rays)?;
    assert_eq!((nearest[0], Some(all[0][0])), (hit, hit));
    assert_eq!(
        (caster.any(&query, &rays)?, caster.count(&query, &rays)?),
        (vec![true], vec![2u32])
    );
    assert_eq!(caster.inside(&query, Rays::probes(&[[0.0; 3]]))?, [true]);
    let down = FanDirections::new([Vec3::NEG_Z])?;
    assert_eq!(caster.sum(&query, Rays::fan(&[FanOrigin::at(eye)], &down)?)?, [Sum::new(1, 1.0)]);

    let (scene, shape): (Scene, ShapeId) = (caster.scene(), caster.shape(*cube).ok_or("no shape")?);
    assert_eq!(
        (scene.get(shape).map(|it| it.layers()), caster.entity(shape)),
        (Some(4), Some(*cube))
    );
    commands.insert_resource(Seen(hit.ok_or("a miss")?));
    Ok(())
}

#[test]
fn a_system_casts_at_the_worlds_meshes() {
    let mut app = App::new();
    app.add_plugins((
        TaskPoolPlugin::default(),
        AssetPlugin::default(),
        TransformPlugin,
        MeshPlugin,
    ))
    .add_plugins(PlanecastPickingPlugin)
    .add_systems(PostUpdate, look.after(PlanecastSystems));
    let mesh = app.world_mut().resource_mut::<Assets<Mesh>>().add(Cuboid::from_length(2.0));
    let cube = app.world_mut().spawn((Mesh3d(mesh), RayCastLayers(4))).id();
    app.update();

    let hit = app.world().resource::<Seen>().0;
    assert_eq!(
        (hit.entity, hit.distance, hit.is_front, hit.triangle_index),
        (cube, 4.0, true, 1usize)
    );
    assert_eq!((hit.point, hit.normal), (Vec3::new(0.25, 0.5, 1.0), Vec3::Z));
    assert_eq!((hit.barycentric_coords.element_sum(), hit.uv), (1.0, Some(Vec2::new(0.625, 0.75))));
    assert_eq!(RayCastLayers::default(), RayCastLayers(1));
}
