//! Wherever Bevy's own backend is right, both hover the same.

use bevy_camera::primitives::Aabb;
use bevy_camera::visibility::{RenderLayers, Visibility};
use bevy_camera::{OrthographicProjection, Projection};
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec2, Vec3};
use bevy_mesh::Mesh2d;
use bevy_picking::Pickable;
use bevy_picking::mesh_picking::ray_cast::{RayCastBackfaces, RayCastVisibility, SimplifiedMesh};
use bevy_picking::mesh_picking::{MeshPickingCamera, MeshPickingPlugin, MeshPickingSettings};
use bevy_shape::{Circle, Cuboid, Rectangle, Sphere, Torus};
use bevy_transform::components::Transform;

use crate::stage::{CENTRE, SIZE, Stage};
use crate::{assert_near, ours};

/// Builds one world for each backend, and compares them over a grid of pointers. `build` gives its
/// entities, and the result is which of them are hovered at the centre.
fn compare(build: impl Fn(&mut Stage) -> Vec<Entity>) -> Vec<usize> {
    let [ours, bevys] = [ours(), Stage::new(MeshPickingPlugin)].map(|mut stage| {
        let entities = build(&mut stage);
        let place = |entity| entities.iter().position(|&it| it == entity).unwrap();
        let grid =
            (0..81).map(|i| Vec2::new((i % 9) as f32 + 0.37, (i / 9) as f32 + 0.61) * SIZE / 9.0);
        let hover =
            |at| stage.hover(at).into_iter().map(|(entity, hit)| (place(entity), hit)).collect();
        [CENTRE + Vec2::new(1.3, 0.4)].into_iter().chain(grid).map(hover).collect::<Vec<Vec<_>>>()
    });
    for (ours, bevys) in ours.iter().zip(&bevys) {
        assert_eq!(ours.len(), bevys.len(), "{ours:?} against {bevys:?}");
        for ((our_entity, ours), (entity, bevys)) in ours.iter().zip(bevys) {
            assert_eq!(our_entity, entity);
            assert!((ours.depth - bevys.depth).abs() < 1e-4 * bevys.depth);
            assert_near(ours.position.unwrap(), bevys.position.unwrap(), 1e-3);
            assert_near(ours.normal.unwrap(), bevys.normal.unwrap().normalize(), 1e-3);
        }
    }
    ours[0].iter().map(|&(entity, _)| entity).collect()
}

/// Three walls, from near to far.
fn walls(stage: &mut Stage) -> Vec<Entity> {
    let wall = |z| stage.spawn(Rectangle::new(4.0, 4.0), Transform::from_xyz(0.0, 0.0, z));
    [2.0, 1.0, 0.0].map(wall).into()
}

fn with_first_wall(bundle: impl Bundle + Clone) -> Vec<usize> {
    compare(|stage| {
        let walls = walls(stage);
        stage.entity(walls[0]).insert(bundle.clone());
        walls
    })
}

#[test]
fn on_turned_scaled_mirrored_and_nested_meshes() {
    let hovered = compare(|stage| {
        let turned =
            Transform::from_rotation(Quat::from_rotation_y(0.7) * Quat::from_rotation_x(0.4));
        let parent = stage.spawn(Cuboid::from_length(2.0), turned);
        let child = Transform::from_xyz(2.5, 0.0, 0.0).with_scale(Vec3::splat(1.5));
        let mirrored = Transform::from_xyz(-2.0, 2.0, -1.0).with_scale(Vec3::new(-2.0, 2.0, 2.0));
        vec![
            parent,
            stage.spawn(Sphere::new(1.0), (child, ChildOf(parent))),
            stage.spawn(Torus::default(), mirrored.with_rotation(Quat::from_rotation_x(1.2))),
        ]
    });
    assert_eq!(hovered, [0]);
}

#[test]
fn on_what_blocks_and_what_can_be_hovered() {
    assert_eq!(compare(walls), [0]);
    assert_eq!(with_first_wall(Pickable::default()), [0]);
    assert_eq!(with_first_wall(Pickable::IGNORE), [1]);
    assert_eq!(with_first_wall(Pickable { should_block_lower: false, is_hoverable: true }), [0, 1]);
    assert_eq!(with_first_wall(Pickable { should_block_lower: true, is_hoverable: false }), [1]);
}

#[test]
fn on_hidden_meshes() {
    assert_eq!(with_first_wall(Visibility::Hidden), [1]);
    for (visibility, expected) in [(RayCastVisibility::Any, 0), (RayCastVisibility::Visible, 1)] {
        let hovered = compare(|stage| {
            let walls = walls(stage);
            stage.entity(walls[0]).insert(Visibility::Hidden);
            stage.app.update();
            stage.world().resource_mut::<MeshPickingSettings>().ray_cast_visibility = visibility;
            walls
        });
        assert_eq!(hovered, [expected]);
    }
}

#[test]
fn on_render_layers_beyond_any_mask() {
    assert_eq!(with_first_wall(RenderLayers::none().with(200)), [1]);
    let hovered = compare(|stage| {
        let walls = walls(stage);
        for entity in [stage.camera, walls[2]] {
            stage.entity(entity).insert(RenderLayers::none().with(200));
        }
        walls
    });
    assert_eq!(hovered, [2]);
}

#[test]
fn on_markers() {
    for (marks_camera, expected) in [(false, vec![]), (true, vec![1])] {
        let hovered = compare(|stage| {
            let walls = walls(stage);
            stage.world().resource_mut::<MeshPickingSettings>().require_markers = true;
            stage.entity(walls[1]).insert(Pickable::default());
            if marks_camera {
                stage.entity(stage.camera).insert(MeshPickingCamera);
            }
            walls
        });
        assert_eq!(hovered, expected);
    }
}

#[test]
fn on_back_faces() {
    let turned_away = Transform::from_xyz(0.0, 0.0, 2.0).with_rotation(Quat::from_rotation_y(3.0));
    assert_eq!(with_first_wall(turned_away), [1]);
    assert_eq!(with_first_wall((turned_away, RayCastBackfaces)), [0]);
}

#[test]
fn on_a_simplified_mesh() {
    let hovered = compare(|stage| {
        let simple = SimplifiedMesh(stage.add(Rectangle::new(2.0, 2.0)));
        let turned = Transform::from_rotation(Quat::from_rotation_z(0.3));
        vec![stage.spawn(Sphere::new(3.0), (turned, simple))]
    });
    assert_eq!(hovered, [0]);
}

#[test]
fn on_2d_meshes_from_either_side() {
    let hovered = compare(|stage| {
        stage.project(Projection::Orthographic(OrthographicProjection::default_2d()));
        let flipped = Transform::from_xyz(0.0, 0.0, 2.0).with_rotation(Quat::from_rotation_y(3.0));
        let meshes = [stage.add(Rectangle::new(500.0, 300.0)), stage.add(Circle::new(100.0))];
        // Bevy's backend needs the bounds that its sprite plugin would add.
        let bounds = Aabb::from_min_max(Vec3::splat(-250.0), Vec3::splat(250.0));
        let places = [Transform::from_xyz(0.0, 0.0, -50.0), flipped];
        meshes
            .into_iter()
            .zip(places)
            .map(|(it, at)| stage.world().spawn((Mesh2d(it), at, bounds)).id())
            .collect()
    });
    assert_eq!(hovered, [1]);
}
