//! Meshes with morph targets are hit as they are drawn.

use std::f32::consts::FRAC_PI_2;

use bevy_asset::RenderAssetUsages;
use bevy_camera::visibility::NoFrustumCulling;
use bevy_ecs::entity_disabling::Disabled;
use bevy_math::{Quat, Vec3};
use bevy_mesh::morph::{MeshMorphWeights, MorphAttributes, MorphWeights};
use bevy_mesh::{Mesh, Mesh2d, Mesh3d};
use bevy_shape::Rectangle;
use bevy_transform::components::Transform;

use crate::stage::Stage;
use crate::{assert_near, ours, skinning};

/// Each target shifts the whole mesh.
pub fn shifting(mesh: Mesh, shifts: &[Vec3]) -> Mesh {
    let target =
        |&position| vec![MorphAttributes { position, ..Default::default() }; mesh.count_vertices()];
    let targets = shifts.iter().flat_map(target).collect();
    mesh.with_morph_targets(targets)
}

/// A unit square that faces +z.
fn square(shifts: &[Vec3]) -> Mesh {
    shifting(Rectangle::default().into(), shifts)
}

pub fn weights(weights: &[f32]) -> MeshMorphWeights {
    MeshMorphWeights::Value { weights: weights.to_vec() }
}

fn height(stage: &mut Stage, x: f32) -> Option<f32> {
    stage.hit_at(x, 0.25).map(|hit| hit.point.z)
}

#[test]
fn the_pointer_follows_the_weights() {
    let mut stage = ours();
    let square = stage.spawn(square(&[3.0 * Vec3::X]), (weights(&[0.0]), NoFrustumCulling));
    let places = [0.0, 3.0].map(|x| stage.on_screen(x * Vec3::X));
    assert_eq!(places.map(|it| stage.hovered(it)), [vec![square], vec![]]);
    stage.entity(square).insert(weights(&[1.0]));
    assert_eq!(places.map(|it| stage.hovered(it)), [vec![], vec![square]]);
}

#[test]
fn weights_of_any_sign_size_and_number_add_up() {
    let mut stage = ours();
    let square = stage.spawn(square(&[4.0 * Vec3::X, Vec3::new(8.0, 0.0, 1.0)]), ());
    for (all, x, expected) in [
        (&[0.5, 0.5][..], 6.0, Some(0.5)),
        (&[-3.0, 0.0], -12.0, Some(0.0)),
        (&[2.0, -4.0], -24.0, Some(-4.0)),
        (&[1.0], 4.0, Some(0.0)),
        (&[0.0, 1.0, 5.0], 8.0, Some(1.0)),
        (&[f32::NAN], 0.0, None),
        (&[], 0.0, Some(0.0)),
    ] {
        stage.entity(square).insert(weights(all));
        assert_eq!(height(&mut stage, x), expected, "{all:?}");
    }
}

#[test]
fn each_vertex_and_its_normal_have_their_own_displacement() {
    let mut stage = ours();
    let flat = Mesh::from(Rectangle::default());
    let corners = flat.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
    let lifted = MorphAttributes::new(4.0 * Vec3::Z, -2.0 * Vec3::X, Vec3::ZERO);
    let target = corners.iter().map(|it| if it[0] > 0.0 { lifted } else { Default::default() });
    stage.spawn(flat.clone().with_morph_targets(target.collect()), weights(&[0.5]));
    let hit = stage.hit_at(0.25, 0.1).unwrap();
    assert_near(hit.point, Vec3::new(0.25, 0.1, 1.5), 1e-5);
    assert_near(hit.normal, Vec3::new(-0.75, 0.0, 1.0).normalize(), 1e-5);
}

#[test]
fn it_follows_weights_that_another_entity_holds() {
    let mut stage = ours();
    let holding = |weight| MorphWeights::new(vec![weight], None).unwrap();
    let [first, second] = [1.0, 2.0].map(|it| stage.world().spawn(holding(it)).id());
    let square = stage.spawn(square(&[Vec3::Z]), MeshMorphWeights::Reference(first));
    assert_eq!(height(&mut stage, 0.0), Some(1.0));
    stage.entity(first).get_mut::<MorphWeights>().unwrap().weights_mut()[0] = 3.0;
    assert_eq!(height(&mut stage, 0.0), Some(3.0));
    stage.entity(first).insert(Disabled);
    assert_eq!(height(&mut stage, 0.0), Some(0.0));
    stage.entity(first).remove::<Disabled>();
    assert_eq!(height(&mut stage, 0.0), Some(3.0));
    stage.entity(square).insert(MeshMorphWeights::Reference(second));
    assert_eq!(height(&mut stage, 0.0), Some(2.0));
    stage.entity(second).despawn();
    assert_eq!(height(&mut stage, 0.0), Some(0.0));
}

#[test]
fn it_follows_its_asset_its_transform_and_its_components() {
    let mut stage = ours();
    let handle = stage.add(square(&[Vec3::Z]));
    let entity = stage.world().spawn((Mesh3d(handle.clone()), weights(&[1.0]))).id();
    assert_eq!(height(&mut stage, 0.0), Some(1.0));
    stage.meshes().insert(&handle, square(&[2.0 * Vec3::Z])).unwrap();
    assert_eq!(height(&mut stage, 0.0), Some(2.0));
    stage.entity(entity).insert(Transform::from_xyz(5.0, 0.0, 0.0).with_scale(Vec3::splat(2.0)));
    assert_eq!(height(&mut stage, 5.0), Some(4.0));

    // No ray comes near while it has the new weight and the old place.
    stage.entity(entity).insert(weights(&[3.0]));
    assert_eq!(height(&mut stage, -9.0), None);
    stage.entity(entity).insert(Transform::default());
    assert_eq!(height(&mut stage, 0.0), Some(6.0));
    stage.entity(entity).remove::<MeshMorphWeights>();
    assert_eq!(height(&mut stage, 0.0), Some(0.0));
}

#[test]
fn targets_outlast_their_move_to_the_render_world() {
    let mut stage = ours();
    let mut mesh = square(&[Vec3::Z]);
    mesh.asset_usage = RenderAssetUsages::RENDER_WORLD;
    let handle = stage.add(mesh);
    stage.app.update();
    stage.meshes().get_mut(&handle).unwrap().take_gpu_data().unwrap();
    stage.world().spawn((Mesh3d(handle), weights(&[2.0]), NoFrustumCulling));
    assert_eq!(height(&mut stage, 0.0), Some(2.0));
}

#[test]
fn morphing_comes_before_skinning() {
    let mut stage = ours();
    let [arm, shoulder, _] =
        skinning::arm(&mut stage, shifting(skinning::ribbon(), &[20.0 * Vec3::X]));
    stage.entity(arm).insert(weights(&[1.0]));
    stage.entity(shoulder).insert(Transform::from_rotation(Quat::from_rotation_z(FRAC_PI_2)));
    assert_eq!([1.0, 21.0].map(|y| stage.hit_at(0.1, y).is_some()), [false, true]);
}

#[test]
fn a_2d_mesh_is_neither_morphed_nor_skinned() {
    let mut stage = ours();
    let [arm, ..] = skinning::arm(&mut stage, shifting(skinning::ribbon(), &[Vec3::Z]));
    let Mesh3d(handle) = stage.entity(arm).take().unwrap();
    stage.entity(arm).insert((Mesh2d(handle), weights(&[1.0])));
    assert_eq!(height(&mut stage, 1.0), Some(-7.0));
}
