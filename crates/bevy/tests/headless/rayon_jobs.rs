//! Casts from inside rayon's jobs, at meshes whose builds need rayon too.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use bevy_ecs::system::SystemState;
use bevy_math::{Dir3, Vec2, Vec3};
use bevy_mesh::{Mesh, Meshable};
use bevy_planecast::{MeshCaster, RayQuery};
use bevy_shape::{Plane3d, Ray3d};
use bevy_transform::components::Transform;
use rayon::prelude::*;

use crate::morphing::{shifting, weights};
use crate::ours;
use crate::stage::Stage;

/// A deadlock takes some luck.
const ROUNDS: usize = 3;

/// Large enough to be built and refitted on many threads.
fn sheet() -> Mesh {
    Plane3d::new(Vec3::Z, Vec2::ONE).mesh().subdivisions(127).into()
}

/// Casts in many jobs of rayon's global pool, after the frame that `prepare_frame` sets up.
#[track_caller]
fn assert_every_job_hits(prepare_frame: fn(&mut Stage)) {
    let (sender, outcome) = mpsc::channel();
    thread::spawn(move || {
        for _ in 0..ROUNDS {
            let mut stage = ours();
            prepare_frame(&mut stage);
            stage.app.update();
            let mut states: Vec<SystemState<MeshCaster>> =
                (0..256).map(|_| SystemState::new(stage.world())).collect();
            let ray = Ray3d::new(Vec3::new(0.1, 0.2, 10.0), Dir3::NEG_Z);
            let world = &*stage.world();
            let cast = |state: &mut SystemState<MeshCaster>| {
                let mut caster = state.get(world).unwrap();
                caster.cast_ray(ray, &RayQuery::new(), |_| true).unwrap().is_some()
            };
            // This thread's cast tends to take the locks first, and the jobs then fill the pool.
            let (own, others) = states.split_first_mut().unwrap();
            thread::scope(|scope| {
                let jobs = scope.spawn(|| others.par_iter_mut().with_max_len(1).all(cast));
                sender.send(cast(own) & jobs.join().unwrap()).unwrap();
            });
        }
    });
    for _ in 0..ROUNDS {
        assert_eq!(outcome.recv_timeout(Duration::from_secs(120)), Ok(true));
    }
}

#[test]
fn a_mesh_that_is_still_being_built() {
    assert_every_job_hits(|stage| _ = stage.spawn(sheet(), ()));
}

#[test]
fn a_mesh_that_has_to_be_deformed_and_flattened() {
    assert_every_job_hits(|stage| {
        let flat = Transform::from_scale(Vec3::new(1.0, 1.0, 0.0));
        let entity = stage.spawn(shifting(sheet(), &[Vec3::Z]), ());
        assert!(stage.hit_at(0.1, 0.2).is_some());
        stage.entity(entity).insert((weights(&[1.0]), flat));
    });
}
