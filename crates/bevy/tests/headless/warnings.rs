//! What cannot be hit says so, once.

use std::cell::RefCell;

use bevy_asset::RenderAssetUsages;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_math::Vec3;
use bevy_mesh::{Indices, Mesh, Mesh3d, PrimitiveTopology};
use bevy_picking::mesh_picking::MeshPickingPlugin;
use bevy_planecast::PlanecastPickingPlugin;
use bevy_transform::components::Transform;

use crate::morphing::shifting;
use crate::stage::Stage;
use crate::{ours, skinning};

thread_local!(static WARNINGS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

struct Listener;

impl log::Log for Listener {
    fn enabled(&self, about: &log::Metadata) -> bool {
        about.target().starts_with("bevy_planecast")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            WARNINGS.with_borrow_mut(|all| all.push(record.args().to_string()));
        }
    }

    fn flush(&self) {}
}

#[track_caller]
fn assert_warns_once(expected: &str, work: impl FnOnce()) {
    let _ = log::set_logger(&Listener);
    log::set_max_level(log::LevelFilter::Warn);
    work();
    let warnings = WARNINGS.take();
    assert!(matches!(&warnings[..], [only] if only.contains(expected)), "{warnings:?}");
}

/// Its systems run on the test's own thread.
fn listened_to() -> Stage {
    let mut stage = ours();
    stage.app.edit_schedule(bevy_app::PostUpdate, |it| {
        _ = it.set_executor(SingleThreadedExecutor::new())
    });
    stage
}

fn triangle(topology: PrimitiveTopology, z: f32) -> Mesh {
    let corners = vec![[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [0.0, 1.0, z]];
    Mesh::new(topology, RenderAssetUsages::all())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners)
}

#[test]
fn a_mesh_that_cannot_be_read() {
    let sound = triangle(PrimitiveTopology::TriangleList, 0.0);
    let mut extracted = sound.clone();
    extracted.take_gpu_data().unwrap();
    for (mesh, expected) in [
        (extracted, "add `MAIN_WORLD`"),
        (triangle(PrimitiveTopology::LineStrip, 0.0), "it is a LineStrip"),
        (triangle(PrimitiveTopology::TriangleList, f32::NAN), "vertex 2 is not finite"),
        (shifting(sound.clone(), &[Vec3::X, Vec3::NAN]), "morph target 1 is not finite"),
        (sound.clone().with_removed_attribute(Mesh::ATTRIBUTE_POSITION), "no `ATTRIBUTE_POSITION`"),
        (sound.clone().with_inserted_indices(Indices::U32(vec![0, 1, 7])), "index 7 but only 3"),
    ] {
        assert_warns_once(expected, || {
            let mut stage = listened_to();
            let handle = stage.add(mesh.clone());
            for _ in 0..3 {
                stage.world().spawn((Mesh3d(handle.clone()), bevy_camera::visibility::NoAutoAabb));
                stage.meshes().insert(&handle, mesh.clone()).unwrap();
                assert_eq!(stage.hit_at(0.0, 0.0), None);
            }
            stage.meshes().insert(&handle, sound.clone()).unwrap();
            assert!(stage.hit_at(0.0, 0.0).is_some());
        });
    }
}

#[test]
fn a_skeleton_that_lacks_a_joint() {
    assert_warns_once("lacks joint 1", || {
        let mut stage = listened_to();
        let [_, shoulder, elbow] = skinning::arm(&mut stage, skinning::ribbon());
        stage.entity(elbow).despawn();
        for y in [0.0, 0.1] {
            stage.entity(shoulder).insert(Transform::from_xyz(0.0, y, 0.0));
            assert_eq!(stage.hit_at(1.0, 0.0), None);
        }
    });
}

#[test]
fn both_backends_at_once() {
    assert_warns_once("remove `MeshPickingPlugin`", || {
        _ = Stage::new((PlanecastPickingPlugin, MeshPickingPlugin))
    });
}
