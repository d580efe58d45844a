//! The little vector algebra that `planecast::vector` leaves out.

use std::array::from_fn;

use planecast::vector::{cross, normalize};

pub type Vector = [f32; 3];

/// `from + direction * amount`.
pub fn step(from: Vector, direction: Vector, amount: f32) -> Vector {
    from_fn(|i| from[i] + direction[i] * amount)
}

pub fn between(from: Vector, to: Vector) -> Vector {
    step(to, from, -1.0)
}

/// Two unit vectors at right angles to the unit vector `axis` and to each other.
pub fn across(axis: Vector) -> [Vector; 2] {
    let aside = if axis[2].abs() < 0.99 { [0.0, 0.0, 1.0] } else { [1.0, 0.0, 0.0] };
    let first = normalize(cross(aside, axis));
    [first, cross(axis, first)]
}

/// Unity's `Quaternion.Euler`: degrees about z, then x, then y.
pub fn euler(x: f32, y: f32, z: f32) -> [f32; 4] {
    let [(sx, cx), (sy, cy), (sz, cz)] = [x, y, z].map(|it| (it.to_radians() / 2.0).sin_cos());
    [
        cy * sx * cz + sy * cx * sz,
        sy * cx * cz - cy * sx * sz,
        cy * cx * sz - sy * sx * cz,
        cy * cx * cz + sy * sx * sz,
    ]
}

/// The rotation that turns +z to the unit vector `forward`, and keeps x level.
pub fn facing(forward: Vector) -> [f32; 4] {
    euler(-forward[1].asin().to_degrees(), forward[0].atan2(forward[2]).to_degrees(), 0.0)
}
