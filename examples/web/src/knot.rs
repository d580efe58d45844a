//! Something to look at before a file is opened.

use std::f32::consts::TAU;

use glam::Vec3;
use planecast::{Mesh, Result};

const RINGS: u32 = 500;
const SIDES: u32 = 40;

/// A tube along a trefoil.
pub fn mesh() -> Result<Mesh> {
    let path = |t: f32| {
        Vec3::new(
            t.sin() + 2.0 * (2.0 * t).sin(),
            t.cos() - 2.0 * (2.0 * t).cos(),
            -(3.0 * t).sin(),
        )
    };
    let grid = || (0..RINGS).flat_map(|ring| (0..SIDES).map(move |side| (ring, side)));
    let vertices = grid().map(|(ring, side)| {
        let (t, angle) = (TAU * ring as f32 / RINGS as f32, TAU * side as f32 / SIDES as f32);
        let along = (path(t + 0.01) - path(t - 0.01)).normalize();
        let across = along.cross(Vec3::Z).normalize();
        path(t) + 0.55 * (angle.cos() * across + angle.sin() * along.cross(across))
    });
    let triangles = grid().flat_map(|(ring, side)| {
        let at = |ring: u32, side: u32| ring % RINGS * SIDES + side % SIDES;
        let [a, b, c, d] =
            [at(ring, side), at(ring, side + 1), at(ring + 1, side + 1), at(ring + 1, side)];
        [[a, b, c], [a, c, d]]
    });
    Mesh::new(vertices, triangles)
}
