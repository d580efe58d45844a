//! A system that runs after the plugin's sees the meshes of its own frame.

use bevy_app::{App, PostUpdate, TaskPoolPlugin};
use bevy_asset::{AssetPlugin, Assets};
use bevy_ecs::prelude::*;
use bevy_math::{Dir3, Vec2, Vec3};
use bevy_mesh::{Mesh, Mesh3d, MeshPlugin};
use bevy_planecast::{
    MeshCaster, MeshHit, PlanecastPickingPlugin, PlanecastSystems, RayCastLayers, RayQuery,
};
use bevy_shape::{Cuboid, Ray3d};
use bevy_transform::TransformPlugin;

#[derive(Resource)]
struct Seen(MeshHit);

fn look(mut caster: MeshCaster, mut commands: Commands) -> Result {
    let ray = Ray3d::new(Vec3::new(0.25, 0.5, 5.0), Dir3::NEG_Z);
    let hit = caster.cast_ray(ray, &RayQuery::new().with_mask(4), |_| true)?;
    commands.insert_resource(Seen(hit.ok_or("a miss")?));
    Ok(())
}

#[test]
fn a_mesh_is_hit_in_the_frame_that_spawned_it() {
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
