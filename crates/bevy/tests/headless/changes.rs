//! The mirror follows every change to the world.

use bevy_camera::visibility::Visibility;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_mesh::{Mesh, Mesh2d, Mesh3d, Meshable};
use bevy_picking::mesh_picking::ray_cast::{RayCastBackfaces, SimplifiedMesh};
use bevy_planecast::RayCastLayers;
use bevy_shape::{Cuboid, Rectangle, Sphere};
use bevy_transform::components::Transform;

use crate::ours;
use crate::stage::{CENTRE, Stage};

/// The z of the surface that faces the camera.
fn front(stage: &mut Stage) -> Option<f32> {
    stage.hit_at(0.001, 0.002).map(|hit| (hit.point.z * 100.0).round() / 100.0)
}

/// Large enough to be built in the background.
fn fine_sphere(radius: f32, sectors: u32) -> Mesh {
    Sphere::new(radius).mesh().uv(sectors, 100)
}

#[test]
fn moves_and_visibility_reach_children() {
    let mut stage = ours();
    let parent = stage.world().spawn((Transform::default(), Visibility::default())).id();
    stage.spawn(Cuboid::from_length(2.0), ChildOf(parent));
    assert_eq!(front(&mut stage), Some(1.0));
    stage.entity(parent).insert(Transform::from_xyz(0.0, 0.0, 3.0));
    assert_eq!(front(&mut stage), Some(4.0));
    stage.entity(parent).insert(Visibility::Hidden);
    assert_eq!(front(&mut stage), None);
    stage.entity(parent).insert((Visibility::Visible, Transform::default()));
    assert_eq!(front(&mut stage), Some(1.0));
    stage.entity(parent).despawn();
    assert_eq!(front(&mut stage), None);
}

#[test]
fn components_come_and_go() {
    let mut stage = ours();
    let cube = stage.spawn(Cuboid::from_length(2.0), ());
    let [large, small] = [4.0, 1.0].map(|size| stage.add(Cuboid::from_length(size)));
    let mut after = |edit: &dyn Fn(&mut EntityWorldMut)| {
        edit(&mut stage.entity(cube));
        front(&mut stage)
    };
    assert_eq!(after(&|it| _ = it.insert(Mesh3d(large.clone()))), Some(2.0));
    assert_eq!(after(&|it| _ = it.insert(SimplifiedMesh(small.clone()))), Some(0.5));
    assert_eq!(after(&|it| _ = it.remove::<SimplifiedMesh>()), Some(2.0));
    assert_eq!(after(&|it| _ = it.insert(Disabled)), None);
    assert_eq!(after(&|it| _ = it.remove::<Disabled>()), Some(2.0));
    assert_eq!(after(&|it| _ = it.insert(RayCastLayers(0))), None);
    assert_eq!(after(&|it| _ = it.remove::<RayCastLayers>()), Some(2.0));
    assert_eq!(after(&|it| _ = it.remove::<Mesh3d>()), None);
    assert_eq!(after(&|it| _ = it.insert(Mesh2d(small.clone()))), Some(0.5));
    assert_eq!(after(&|it| _ = it.remove::<Mesh2d>()), None);
}

#[test]
fn back_faces_come_and_go() {
    let mut stage = ours();
    let wall =
        stage.spawn(Rectangle::default(), Transform::from_rotation(Quat::from_rotation_y(3.0)));
    assert_eq!(stage.hovered(CENTRE), []);
    stage.entity(wall).insert(RayCastBackfaces);
    assert_eq!(stage.hovered(CENTRE), [wall]);
    stage.entity(wall).remove::<RayCastBackfaces>();
    assert_eq!(stage.hovered(CENTRE), []);
}

#[test]
fn an_asset_is_hit_in_the_frame_of_each_change_whatever_its_size() {
    let mut stage = ours();
    let handle = stage.meshes().reserve_handle();
    stage.world().spawn(Mesh3d(handle.clone()));
    assert_eq!(front(&mut stage), None);
    let versions = [
        (Cuboid::from_length(2.0).into(), 1.0),
        (Cuboid::from_length(4.0).into(), 2.0),
        (fine_sphere(3.0, 200), 3.0),
        (fine_sphere(4.0, 200), 4.0),
        (fine_sphere(1.0, 200), 1.0),
        (fine_sphere(5.0, 300), 5.0),
    ];
    for (mesh, expected) in versions {
        stage.meshes().insert(&handle, mesh).unwrap();
        assert_eq!(front(&mut stage), Some(expected));
    }
    stage.meshes().remove(&handle);
    assert_eq!(front(&mut stage), None);
}

#[test]
fn an_asset_that_changes_while_nothing_uses_it_is_read_again() {
    let mut stage = ours();
    let handle = stage.add(Cuboid::from_length(2.0));
    let cube = stage.world().spawn(Mesh3d(handle.clone())).id();
    assert_eq!(front(&mut stage), Some(1.0));
    stage.entity(cube).insert(Visibility::Hidden);
    stage.app.update();
    stage.meshes().get_mut(&handle).unwrap().scale_by(Vec3::splat(3.0));
    stage.app.update();
    stage.entity(cube).insert(Visibility::Visible);
    assert_eq!(front(&mut stage), Some(3.0));
}

#[test]
fn a_transform_that_draws_nothing_is_hit_by_nothing() {
    let mut stage = ours();
    let cube = stage.spawn(Cuboid::from_length(2.0), ());
    for scale in [f32::NAN, 0.0, f32::INFINITY] {
        assert_eq!(front(&mut stage), Some(1.0));
        stage.entity(cube).insert(Transform::from_scale(Vec3::splat(scale)));
        assert_eq!(front(&mut stage), None, "{scale}");
        stage.entity(cube).insert(Transform::default());
    }
}

#[test]
fn spawning_for_ever_does_not_grow_the_scene() {
    let mut stage = ours();
    for _ in 0..50 {
        let bullet = stage.spawn(Cuboid::default(), ());
        assert_eq!(stage.hit_at(0.0, 0.0).unwrap().entity, bullet);
        stage.entity(bullet).despawn();
    }
    assert!(stage.cast(|caster| caster.scene().len()) <= 2);
}

#[test]
fn of_two_in_one_plane_the_later_is_on_top_however_ids_are_reused() {
    let mut stage = ours();
    for _ in 0..4 {
        let cards = [(); 2].map(|()| stage.spawn(Rectangle::default(), ()));
        assert_eq!(stage.hovered(CENTRE), [cards[1]]);
        stage.entity(cards[0]).insert(Transform::from_xyz(0.125, 0.0, 0.0));
        assert_eq!(stage.hit_at(0.0, 0.0).unwrap().entity, cards[1]);
        for card in cards {
            stage.entity(card).despawn();
        }
        stage.app.update();
    }
}
