//! Unity's vector operations on `[f32; 3]`, bit for bit.
//!
//! Every operation rounds on its own and in Unity's order. Arguments are anything that converts
//! into an array, so glam, nalgebra and cgmath values pass straight in.
//!
//! ```
//! use planecast::vector;
//!
//! assert_eq!(vector::normalize([0.0, 3.0, 4.0]), [0.0, 0.6, 0.8]);
//! assert_eq!(vector::angle([1.0, 0.0, 0.0], [0.0, 2.0, 0.0]), 90.0);
//! ```

use super::PARALLEL_LIMIT;

/// The dot product, summed as `(x + y) + z`.
#[inline]
pub fn dot(a: impl Into<[f32; 3]>, b: impl Into<[f32; 3]>) -> f32 {
    let (a, b) = (a.into(), b.into());
    (a[0] * b[0] + a[1] * b[1]) + a[2] * b[2]
}

/// The cross product.
#[inline]
pub fn cross(a: impl Into<[f32; 3]>, b: impl Into<[f32; 3]>) -> [f32; 3] {
    let (a, b) = (a.into(), b.into());
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// The length. It overflows to infinity above about 1.8e19.
#[inline]
pub fn magnitude(v: impl Into<[f32; 3]>) -> f32 {
    let v = v.into();
    dot(v, v).sqrt()
}

/// Scales `v` to length 1.
///
/// The result is zero if `v` holds a NaN, is no longer than 1e-5, or is longer than about 1.8e19.
/// Normalising twice can change the last bit.
#[inline]
pub fn normalize(v: impl Into<[f32; 3]>) -> [f32; 3] {
    let v = v.into();
    let length = magnitude(v);
    if length > 1e-5 { [v[0] / length, v[1] / length, v[2] / length] } else { [0.0; 3] }
}

/// The unsigned angle in degrees, or 0 if either vector is nearly zero.
///
/// No result lies between 0 and about 0.02.
pub fn angle(a: impl Into<[f32; 3]>, b: impl Into<[f32; 3]>) -> f32 {
    let (a, b) = (a.into(), b.into());
    let lengths = (dot(a, a) * dot(b, b)).sqrt();
    if lengths < 1e-15 {
        return 0.0;
    }
    let cosine = (dot(a, b) / lengths).clamp(-1.0, 1.0);
    f64::from(cosine).acos() as f32 * 57.29578
}

/// Turns `v` by the quaternion `(x, y, z, w)`, which is not normalised first.
pub fn rotate(rotation: impl Into<[f32; 4]>, v: impl Into<[f32; 3]>) -> [f32; 3] {
    let ([x, y, z, w], v) = (rotation.into(), v.into());
    let (x2, y2, z2) = (x * 2.0, y * 2.0, z * 2.0);
    let (xx, yy, zz) = (x * x2, y * y2, z * z2);
    let (xy, xz, yz) = (x * y2, x * z2, y * z2);
    let (wx, wy, wz) = (w * x2, w * y2, w * z2);
    [
        dot([1.0 - (yy + zz), xy - wz, xz + wy], v),
        dot([xy + wz, 1.0 - (xx + zz), yz - wx], v),
        dot([xz - wy, yz + wx, 1.0 - (xx + yy)], v),
    ]
}

/// Unity's `Mathf.Approximately`: equal to within one part in a million.
///
/// Against zero the test is `|a| < 2^-146`, not a tolerance of 1e-6.
pub fn approximately(a: f32, b: f32) -> bool {
    (b - a).abs() < (1e-6 * a.abs().max(b.abs())).max(PARALLEL_LIMIT)
}

#[inline]
pub(crate) fn add(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

#[inline]
pub(crate) fn sub(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline]
pub(crate) fn scale(v: [f32; 3], factor: f32) -> [f32; 3] {
    [v[0] * factor, v[1] * factor, v[2] * factor]
}

#[inline]
pub(crate) fn negate(v: [f32; 3]) -> [f32; 3] {
    [-v[0], -v[1], -v[2]]
}

/// The largest magnitude among the components.
#[inline]
pub(crate) fn max_abs(v: [f32; 3]) -> f32 {
    v[0].abs().max(v[1].abs()).max(v[2].abs())
}
