//! The plugin in a Bevy app with no renderer.

mod agreement;
mod beyond_bevy;
mod casts;
mod changes;
mod encodings;
mod missing_plugins;
mod morphing;
mod rayon_jobs;
mod schedule;
mod skinning;
mod stage;
mod warnings;

use bevy_ecs::system::RunSystemOnce;
use bevy_math::{Dir3, Vec3};
use bevy_planecast::{MeshCaster, MeshHit, PlanecastPickingPlugin, RayQuery};
use bevy_shape::Ray3d;
use stage::Stage;

fn ours() -> Stage {
    Stage::new(PlanecastPickingPlugin)
}

impl Stage {
    /// Lets the mirror catch up, and runs `cast` in a system.
    fn cast<T: 'static>(
        &mut self,
        mut cast: impl FnMut(&mut MeshCaster) -> T + Send + Sync + 'static,
    ) -> T {
        self.app.update();
        self.world().run_system_once(move |mut caster: MeshCaster| cast(&mut caster)).unwrap()
    }

    /// The hit of a ray from (x, y, 10) along −z.
    fn hit_at(&mut self, x: f32, y: f32) -> Option<MeshHit> {
        let ray = Ray3d::new(Vec3::new(x, y, 10.0), Dir3::NEG_Z);
        self.cast(move |caster| caster.cast_ray(ray, &RayQuery::new(), |_| true).unwrap())
    }
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(found.distance(expected) <= tolerance, "{found} is not {expected}");
}

/// The README cannot compile it, and the guide does.
#[test]
fn the_readmes_example_is_the_guides() {
    let example = include_str!("../../../../README.md").split("```rust,ignore\n").nth(1).unwrap();
    assert!(
        include_str!("../../../../docs/guide/bevy.md")
            .contains(example.split("```").next().unwrap())
    );
}
