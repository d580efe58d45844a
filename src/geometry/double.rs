//! f64 vectors, for work that is done once and then rounded to f32.

pub type Vector = [f64; 3];

// These are written out and always inlined, so that loops of them become SIMD.

#[inline(always)]
pub fn widen([x, y, z]: [f32; 3]) -> Vector {
    [x.into(), y.into(), z.into()]
}

#[inline(always)]
pub fn narrow([x, y, z]: Vector) -> [f32; 3] {
    [x as f32, y as f32, z as f32]
}

#[inline(always)]
pub fn add(a: Vector, b: Vector) -> Vector {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

#[inline(always)]
pub fn sub(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
pub fn scale([x, y, z]: Vector, factor: f64) -> Vector {
    [x * factor, y * factor, z * factor]
}

#[inline(always)]
pub fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
pub fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// Along a triangle's front, and as long as twice its area.
#[inline(always)]
pub fn triangle_normal([a, b, c]: [Vector; 3]) -> Vector {
    cross(sub(b, a), sub(c, a))
}

pub fn length(v: Vector) -> f64 {
    dot(v, v).sqrt()
}

/// The largest magnitude among the components.
#[inline]
pub fn max_abs([x, y, z]: Vector) -> f64 {
    x.abs().max(y.abs()).max(z.abs())
}

/// The vector whose coordinates along `axes` are `v`.
#[inline(always)]
pub fn along([x, y, z]: &[Vector; 3], v: Vector) -> Vector {
    add(add(scale(*x, v[0]), scale(*y, v[1])), scale(*z, v[2]))
}

/// The greatest dot product of `direction` with a point of the box between these corners.
pub fn box_reach([min, max]: [Vector; 2], direction: Vector) -> f64 {
    (0..3).map(|i| (direction[i] * min[i]).max(direction[i] * max[i])).sum()
}

/// `v` at length 1, however long or short it is. Zero and what is not finite give zero.
pub fn unit(v: Vector) -> Vector {
    let v = v.map(|value| value / max_abs(v));
    let length = length(v);
    if length >= 1.0 { v.map(|value| value / length) } else { [0.0; 3] }
}

/// A direction of any length at length 1. It has the bits of [`Ray::new`](super::Ray::new) wherever
/// that gives a direction.
#[inline]
pub fn rounded_unit(v: Vector) -> [f32; 3] {
    let rounded = super::vector::normalize(narrow(v));
    let is_lost = rounded == [0.0; 3] || rounded.iter().any(|it| it.is_nan());
    if is_lost && v.iter().all(|it| it.is_finite()) && v != [0.0; 3] {
        narrow(unit(v))
    } else {
        rounded
    }
}

/// Parses to an f64 that rounds to the f32 which is nearest to the text.
#[inline]
pub fn parse(text: &str) -> Option<f64> {
    let wide: f64 = text.parse().ok()?;
    // Rounding twice goes wrong only if the first lands halfway between two f32s.
    let may_be_halfway = wide.to_bits().trailing_zeros() >= 28 && f64::from(wide as f32) != wide;
    if !may_be_halfway {
        return Some(wide);
    }
    Some(match text.parse::<f32>().ok()? {
        narrow if narrow < wide as f32 => wide.next_down(),
        narrow if narrow > wide as f32 => wide.next_up(),
        _ => wide,
    })
}
