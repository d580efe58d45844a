//! Where Bevy's own backend goes wrong.

use bevy_asset::RenderAssetUsages;
use bevy_math::{Dir3, Vec3};
use bevy_mesh::{Mesh, Mesh3d, Meshable};
use bevy_planecast::{MeshHit, RayQuery};
use bevy_shape::{Cuboid, Ray3d, Sphere};
use bevy_transform::components::Transform;

use crate::stage::CENTRE;
use crate::{assert_near, ours};

#[test]
fn no_ray_slips_through_a_vertex() {
    let sphere = Mesh::from(Sphere::new(1.0));
    let vertices =
        sphere.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap().to_vec();
    let mut stage = ours();
    stage.spawn(sphere, ());
    let distances = stage.cast(move |caster| {
        let through = |&vertex: &[f32; 3]| {
            let ray = Ray3d::new(4.0 * Vec3::from(vertex), -Dir3::new(vertex.into()).unwrap());
            let hit = caster.cast_ray(ray, &RayQuery::new().with_cull_back(true), |_| true);
            hit.unwrap().map_or(f32::INFINITY, |hit| hit.distance)
        };
        vertices.iter().map(through).collect::<Vec<_>>()
    });
    assert_eq!(distances.len(), 362);
    assert!(distances.iter().all(|it| (it - 3.0).abs() < 1e-5), "{distances:?}");
}

#[test]
fn a_sphere_of_five_millimetres_is_hovered() {
    let mut stage = ours();
    let bead = stage.spawn(Sphere::new(0.0025), ());
    assert_eq!(stage.hovered(CENTRE), [bead]);
}

#[test]
fn normals_are_right_under_any_scale() {
    for x in [4.0, -4.0] {
        for keeps_normals in [true, false] {
            let mut sphere = Sphere::new(1.0).mesh().ico(40).unwrap();
            if !keeps_normals {
                sphere.remove_attribute(Mesh::ATTRIBUTE_NORMAL);
            }
            let mut stage = ours();
            stage.spawn(sphere, Transform::from_scale(Vec3::new(x, 1.0, 1.0)));
            let position = stage.on_screen(Vec3::new(2.8, 0.0, 0.7));
            let hit = stage.hover(position).remove(0).1;

            let gradient = hit.position.unwrap() / Vec3::new(16.0, 1.0, 1.0);
            let tolerance = if keeps_normals { 1e-4 } else { 0.03 };
            assert_near(hit.normal.unwrap(), gradient.normalize(), tolerance);
            assert_eq!(hit.extra_as::<MeshHit>().unwrap().normal, hit.normal.unwrap());
        }
    }
}

#[test]
fn a_mesh_that_the_renderer_takes_is_hovered_even_if_spawned_later() {
    let mut stage = ours();
    let mut cube = Mesh::from(Cuboid::default());
    cube.asset_usage = RenderAssetUsages::RENDER_WORLD;
    let handle = stage.add(cube);
    stage.app.update();
    stage.meshes().get_mut_untracked(&handle).unwrap().take_gpu_data().unwrap();

    let cube = stage.world().spawn(Mesh3d(handle.clone())).id();
    assert_eq!(stage.hovered(CENTRE), [cube]);
    stage.meshes().get_mut(&handle).unwrap().enable_raytracing = false;
    assert_eq!(stage.hovered(CENTRE), [cube]);
}
