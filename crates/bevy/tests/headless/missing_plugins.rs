//! An app with only the plugins that hold meshes, as a server's may be.

use bevy_app::{App, Plugins, PostUpdate};
use bevy_asset::{AssetPlugin, Assets};
use bevy_camera::visibility::Visibility;
use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemOnce;
use bevy_math::{Dir3, Vec3};
use bevy_mesh::{Mesh, Mesh3d, MeshPlugin};
use bevy_planecast::{MeshCaster, PlanecastPickingPlugin, RayQuery};
use bevy_shape::{Cuboid, Ray3d};
use bevy_transform::components::{GlobalTransform, Transform};
use bevy_transform::{TransformPlugin, TransformSystems};

use crate::stage::{CENTRE, Stage};

/// It comes with a cube, whose front is at a z of 1.
fn server<M>(later_plugins: impl Plugins<M>) -> (App, Entity) {
    let mut app = App::new();
    app.add_plugins((AssetPlugin::default(), MeshPlugin, PlanecastPickingPlugin, later_plugins));
    let mesh = app.world_mut().resource_mut::<Assets<Mesh>>().add(Cuboid::from_length(2.0));
    let cube = app.world_mut().spawn(Mesh3d(mesh)).id();
    (app, cube)
}

fn front_after(
    app: &mut App,
    entity: Entity,
    edit: impl FnOnce(&mut EntityWorldMut),
) -> Option<f32> {
    edit(&mut app.world_mut().entity_mut(entity));
    app.update();
    let ray = Ray3d::new(Vec3::new(0.1, 0.2, 10.0), Dir3::NEG_Z);
    let cast = move |mut caster: MeshCaster| caster.cast_ray(ray, &RayQuery::new(), |_| true);
    let hit: Result<_, _> = app.world_mut().run_system_once(cast).unwrap();
    hit.unwrap().map(|hit| hit.point.z)
}

#[test]
fn visibility_is_inherited_without_its_plugin() {
    let (mut app, cube) = server(());
    let root = app.world_mut().spawn((Transform::default(), Visibility::Inherited)).id();
    let parent = (Transform::default(), Visibility::Inherited, ChildOf(root));
    let parent = app.world_mut().spawn(parent).id();
    let mut is_hit =
        |entity, edit: &dyn Fn(&mut EntityWorldMut)| front_after(&mut app, entity, edit).is_some();
    assert!(is_hit(cube, &|it| _ = it.insert((Visibility::Inherited, ChildOf(parent)))));
    assert!(!is_hit(root, &|it| _ = it.insert(Visibility::Hidden)));
    assert!(is_hit(cube, &|it| _ = it.insert(Visibility::Visible)));
    assert!(!is_hit(cube, &|it| _ = it.remove::<Visibility>()));
    assert!(is_hit(parent, &|it| _ = it.remove::<ChildOf>()));
    assert!(!is_hit(parent, &|it| _ = it.insert(ChildOf(root))));
    // As in Bevy, nothing is inherited through an entity that has no visibility.
    assert!(is_hit(parent, &|it| _ = it.remove::<Visibility>()));
}

#[test]
fn pointers_pick_without_the_visibility_plugin() {
    let mut stage = Stage::without_visibility(PlanecastPickingPlugin);
    let cube = stage.spawn(Cuboid::default(), Visibility::Inherited);
    assert_eq!(stage.hovered(CENTRE), [cube]);
    stage.entity(cube).insert(Visibility::Hidden);
    assert_eq!(stage.hovered(CENTRE), []);
}

#[test]
fn transforms_are_propagated_with_or_without_their_plugin() {
    for (mut app, cube) in [server(()), server(TransformPlugin)] {
        let at = |z| Transform::from_xyz(0.0, 0.0, z);
        let parent = app.world_mut().spawn(at(4.0)).id();
        assert_eq!(front_after(&mut app, cube, |it| _ = it.insert(at(2.0))), Some(3.0));
        assert_eq!(front_after(&mut app, cube, |it| _ = it.insert(ChildOf(parent))), Some(7.0));
        assert_eq!(front_after(&mut app, parent, |it| _ = it.insert(at(-4.0))), Some(-1.0));
    }
}

#[test]
fn an_apps_own_propagation_is_left_alone() {
    #[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
    struct FloatingOrigin;

    let (mut app, cube) = server(());
    app.configure_sets(PostUpdate, FloatingOrigin.in_set(TransformSystems::Propagate))
        .add_systems(PostUpdate, (|| ()).in_set(FloatingOrigin));
    let place = GlobalTransform::from_xyz(0.0, 0.0, 5.0);
    assert_eq!(front_after(&mut app, cube, |it| _ = it.insert(place)), Some(6.0));
}
