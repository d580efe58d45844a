//! Arithmetic on a triangle's corners, which the SIMD triangle tests share.

use std::ops::{Mul, Sub};

use fearless_simd::prelude::*;

/// A triangle's corners in each lane, by corner and then in the order of the ray's axes.
pub type Corners<S> = [[<S as Simd>::f32s; 3]; 3];

/// The largest sheared x or y.
#[inline(always)]
pub fn span<S: Simd, V: SimdFloat<S, Element = f32>>([a, b, c]: &[[V; 3]; 3]) -> V {
    let high = a[0].max(a[1]).max(b[0].max(b[1])).max(c[0].max(c[1]));
    high.max(-a[0].min(a[1]).min(b[0].min(b[1])).min(c[0].min(c[1])))
}

/// Twice the signed area between the ray and an edge whose ends are sheared.
#[inline(always)]
pub fn edge<V: Copy + Mul<Output = V> + Sub<Output = V>>(from: &[V; 3], to: &[V; 3]) -> V {
    from[0] * to[1] - from[1] * to[0]
}

#[inline(always)]
pub fn difference<V: Copy + Sub<Output = V>>(a: &[V; 3], b: &[V; 3]) -> [V; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}
