//! Rays for a scene of any size and place.

use super::random::{self, in_box, unit};
use crate::error::{Flaw, Result};
use crate::geometry::double::{self, widen};
use crate::geometry::vector::{add, scale, sub};
use crate::geometry::{Bounds, Camera, OwnedRays, Ray};
use crate::scene::Scene;

/// The box around all but a scene's planes.
pub fn bounds_of(scene: &Scene) -> Result<Bounds> {
    let bounds = scene.store().tree().nodes[0].bounds();
    if bounds == Bounds::EMPTY {
        let problem = "hold nothing to aim rays at; add a mesh, a rectangle or a collider";
        return Err(Flaw::new("shapes", problem).of("scene"));
    }
    // Aiming squares this in f32.
    let diagonal = double::length(double::sub(widen(bounds.max), widen(bounds.min)));
    if !(1e-15..1e15).contains(&diagonal) {
        let problem = format!(
            "span {diagonal:.1e}; to aim rays at them, scale them to between 1e-15 and 1e15"
        );
        return Err(Flaw::new("shapes", problem).of("scene"));
    }
    Ok(bounds)
}

/// From a sphere around the box, of twice the radius that would hold it, through points in the box.
pub fn scattered(bounds: &Bounds, len: usize) -> OwnedRays {
    let (low, high) = (bounds.min, bounds.max);
    let (centre, radius) = (scale(add(low, high), 0.5), bounds.diagonal());
    let rays = random::list(4, len, |random| {
        let origin = add(centre, scale(unit(random), radius));
        // Scaled first, since `Ray::new` takes a very short direction for none.
        Ray::new(origin, scale(sub(in_box(random, low, high), origin), radius.recip()))
    });
    rays.into()
}

/// It looks from above whether y or z is up, and along no axis.
pub fn camera(bounds: &Bounds) -> Result<Camera> {
    const FORWARD: [f32; 3] = [-0.36, -0.48, -0.8];
    let distance = 0.9 * bounds.diagonal();
    let [x, y, z] = FORWARD;
    Camera::unity([0.0, 0.0, 1024.0, 1024.0])
        .position(sub(bounds.centre(), scale(FORWARD, distance)))
        // The shortest turn from +z.
        .rotation([-y, x, 0.0, 1.0 + z])
        .fov_degrees(40.0)
        .near(distance / 100.0)
        .far(f32::INFINITY)
        .build()
}
