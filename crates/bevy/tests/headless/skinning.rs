//! Skinned meshes are hit in their current pose.

use std::f32::consts::FRAC_PI_4;

use bevy_asset::{Assets, RenderAssetUsages};
use bevy_camera::visibility::NoFrustumCulling;
use bevy_ecs::prelude::*;
use bevy_math::{Mat4, Quat, Vec3};
use bevy_mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy_mesh::{
    AttributeQuantization, Indices, Mesh, Mesh3d, PrimitiveTopology, VertexAttributeValues,
};
use bevy_planecast::RayQuery;
use bevy_planecast::planecast::Ray;
use bevy_transform::components::Transform;

use crate::stage::Stage;
use crate::{assert_near, ours};

/// A ribbon along x from 0 to 4, facing +z. The shoulder holds it to 2, and the elbow from there.
pub fn ribbon() -> Mesh {
    let corners = (0..5).flat_map(|x| [[x as f32, 0.5, 0.0], [x as f32, -0.5, 0.0]]);
    let shares = [0.0, 0.0, 0.5, 1.0, 1.0].into_iter().flat_map(|it| [[1.0 - it, it, 0.0, 0.0]; 2]);
    Mesh::new(PrimitiveTopology::TriangleStrip, RenderAssetUsages::all())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners.collect::<Vec<_>>())
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![[0.0, 0.0, 1.0]; 10])
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, shares.collect::<Vec<[f32; 4]>>())
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_JOINT_INDEX,
            VertexAttributeValues::Uint16x4(vec![[0, 1, 0, 0]; 10]),
        )
}

const ELBOW: Transform = Transform::from_xyz(2.0, 0.0, 0.0);

fn bindposes(elbow: f32) -> SkinnedMeshInverseBindposes {
    vec![Mat4::IDENTITY, Mat4::from_translation(-elbow * Vec3::X)].into()
}

/// The arm, its shoulder and its elbow.
pub fn arm(stage: &mut Stage, mesh: Mesh) -> [Entity; 3] {
    let world = stage.world();
    let shoulder = world.spawn(Transform::default()).id();
    let elbow = world.spawn((ELBOW, ChildOf(shoulder))).id();
    let inverse_bindposes = world.resource_mut::<Assets<_>>().add(bindposes(2.0));
    let skin = SkinnedMesh { inverse_bindposes, joints: vec![shoulder, elbow] };
    // Where the entity itself is makes no difference.
    [
        stage.spawn(mesh, (skin, Transform::from_xyz(0.0, 0.0, -7.0), NoFrustumCulling)),
        shoulder,
        elbow,
    ]
}

#[test]
fn the_pointer_follows_the_pose() {
    let mut stage = ours();
    let [arm, shoulder, _] = arm(&mut stage, ribbon());
    let [outstretched, raised] = [Vec3::X, Vec3::Y].map(|it| stage.on_screen(3.5 * it));
    assert_eq!([outstretched, raised].map(|it| stage.hovered(it)), [vec![arm], vec![]]);
    stage.entity(shoulder).insert(Transform::from_rotation(Quat::from_rotation_z(2.0 * FRAC_PI_4)));
    assert_eq!([outstretched, raised].map(|it| stage.hovered(it)), [vec![], vec![arm]]);
}

#[test]
fn points_and_normals_bend_with_the_joints() {
    let mut quantised = ribbon();
    quantised.quantize_joint_weights(AttributeQuantization::Unorm8).unwrap();
    for mesh in [ribbon(), quantised] {
        let mut stage = ours();
        let [.., elbow] = arm(&mut stage, mesh);
        stage.entity(elbow).insert(ELBOW.with_rotation(Quat::from_rotation_y(-FRAC_PI_4)));
        let hit = stage.hit_at(3.0, 0.1).unwrap();
        assert_near(hit.point, Vec3::new(3.0, 0.1, 1.0), 1e-5);
        assert_near(hit.normal, Vec3::new(-1.0, 0.0, 1.0).normalize(), 1e-5);

        // The vertices at 2 are half the elbow's.
        stage.entity(elbow).insert(Transform::from_xyz(2.0, 0.0, 4.0));
        assert_near(stage.hit_at(2.0, 0.1).unwrap().point, Vec3::new(2.0, 0.1, 2.0), 1e-5);
    }
}

#[test]
fn a_mirrored_skeleton_far_from_zero_keeps_its_front() {
    let mut stage = ours();
    let [_, shoulder, _] = arm(&mut stage, ribbon());
    stage
        .entity(shoulder)
        .insert(Transform::from_xyz(5000.0, 0.0, 0.0).with_scale(Vec3::new(-1.0, 1.0, 1.0)));
    let hit = stage.hit_at(4996.5, 0.1).unwrap();
    assert!(hit.is_front);
    assert_near(hit.normal, Vec3::Z, 1e-6);
}

#[test]
fn batches_of_any_size_see_the_pose() {
    let mut stage = ours();
    let [_, shoulder, _] = arm(&mut stage, ribbon());
    for (y, rays) in [(5.0, 2), (-5.0, 5000)] {
        stage.entity(shoulder).insert(Transform::from_xyz(0.0, y, 0.0));
        let rays = [y, -y].map(|y| Ray::new([1.0, y, 9.0], [0.0, 0.0, -1.0])).repeat(rays / 2);
        let hits = stage.cast(move |caster| caster.any(&RayQuery::new(), &rays).unwrap());
        assert!(hits.chunks(2).all(|pair| pair == [true, false]));
    }
}

#[test]
fn it_follows_its_bind_poses_its_joints_and_its_skin() {
    let mut stage = ours();
    let [arm, _, elbow] = arm(&mut stage, ribbon());
    assert!(stage.hit_at(5.5, 0.0).is_none());
    let handle = stage.entity(arm).get::<SkinnedMesh>().unwrap().inverse_bindposes.clone();
    stage.world().resource_mut::<Assets<_>>().insert(&handle, bindposes(0.0)).unwrap();
    assert!(stage.hit_at(5.5, 0.0).is_some());
    stage.entity(elbow).despawn();
    assert!(stage.hit_at(1.0, 0.0).is_none());
    stage.entity(arm).remove::<SkinnedMesh>();
    assert_eq!(stage.hit_at(1.0, 0.0).unwrap().point.z, -7.0);
}

#[test]
fn a_joint_that_moves_no_vertex_makes_no_difference() {
    let mut stage = ours();
    let forearm = ribbon()
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![[0.0, 1.0, 0.0, 0.0]; 10]);
    let [_, shoulder, elbow] = arm(&mut stage, forearm);
    stage.entity(elbow).remove::<ChildOf>();
    stage.entity(shoulder).insert(Transform::from_scale(Vec3::NEG_ONE));
    assert!(stage.hit_at(1.0, 0.0).unwrap().is_front);
    stage.entity(shoulder).despawn();
    assert!(stage.hit_at(1.0, 0.0).unwrap().is_front);
}

#[test]
fn a_skin_can_change_its_mesh() {
    let mut stage = ours();
    let [arm, ..] = arm(&mut stage, ribbon());
    assert!(stage.hit_at(3.5, 0.0).is_some());
    let stump = stage.add(ribbon().with_inserted_indices(Indices::U16(vec![0, 1, 2, 3])));
    stage.entity(arm).insert(Mesh3d(stump));
    assert_eq!([0.5, 3.5].map(|x| stage.hit_at(x, 0.0).is_some()), [true, false]);
}
