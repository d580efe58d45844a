//! The kinds of table: their columns, and how values become items.

use std::ops::Range;

use super::columns::Columns;
use crate::{Camera, Origin, Plane, Ray};

pub struct Schema<T> {
    pub(super) columns: Columns,
    pub(super) items: fn(&[f32]) -> Vec<T>,
    /// The same around an origin, unless the table holds nothing of the world.
    pub(super) rebased: Option<Rebased<T>>,
    /// The columns that an origin changes.
    pub(super) positions: Range<usize>,
}

type Rebased<T> = fn(&[f64], Origin) -> Vec<T>;

pub const RAYS: Schema<Ray> = Schema {
    columns: &["ox", "oy", "oz", "dx", "dy", "dz"],
    positions: 0..3,
    items: |values| rows(values, |[ox, oy, oz, dx, dy, dz]| Ray::new([ox, oy, oz], [dx, dy, dz])),
    rebased: Some(|values, origin| {
        rows(values, |[ox, oy, oz, direction @ ..]: [f64; 6]| {
            origin.ray([ox, oy, oz], direction.map(|it| it as f32))
        })
    }),
};

pub const PLANES: Schema<Plane> = Schema {
    columns: &["nx", "ny", "nz", "d"],
    positions: 3..4,
    items: |values| bytemuck::cast_slice(values).to_vec(),
    rebased: Some(|values, origin| rows(values, |[x, y, z, d]| origin.plane([x, y, z], d))),
};

pub const POINTS: Schema<[f32; 2]> = Schema {
    columns: &["x", "y"],
    positions: 0..0,
    items: |values| values.as_chunks().0.to_vec(),
    rebased: None,
};

/// An overlay's points are places in the world, which a camera's pixels are not.
pub const OVERLAY_RAYS: Schema<Ray> = Schema {
    columns: POINTS.columns,
    positions: 0..2,
    items: |values| rows(values, |point: [f32; 2]| Camera::overlay().ray(point)),
    rebased: Some(|values, origin| {
        let ray = Camera::overlay().ray([0.0; 2]);
        rows(values, |[x, y]| origin.ray([x, y, ray.origin()[2].into()], ray.direction()))
    }),
};

fn rows<F: Copy, T, const N: usize>(values: &[F], item: impl Fn([F; N]) -> T) -> Vec<T> {
    values.as_chunks().0.iter().copied().map(item).collect()
}
