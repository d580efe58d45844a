//! The kinds of table: their columns, and how values become items.

use std::ops::Range;

use super::columns::Wanted;
use super::row::{FilterColumn, Row};
use crate::{Camera, FanOrigin, Origin, Plane, Ray, RayFilter};

pub struct Schema<T> {
    pub(super) columns: Wanted,
    /// The columns that an origin changes.
    pub(super) positions: Range<usize>,
    pub(super) items: Items<T>,
}

pub(super) enum Items<T> {
    /// A block at a time: as they are, and around an origin if they hold anything of the world.
    Plain(fn(&[f32]) -> Vec<T>, Option<Rebased<T>>),
    /// A row at a time, which may be refused.
    Checked(fn(&Row<'_>) -> Result<T, String>),
}

type Rebased<T> = fn(&[f64], Origin) -> Vec<T>;
type Segment = [[f32; 3]; 2];

const fn with_unread_filters(base: &'static [&'static str]) -> Wanted {
    let advice = "to narrow a scene query by such a column, ask for it, as --per-ray does";
    Wanted { base, further: Vec::new(), optional: &[], unread: (FilterColumn::NAMES, advice) }
}

pub const RAYS: Schema<Ray> = Schema {
    columns: with_unread_filters(&["ox", "oy", "oz", "dx", "dy", "dz"]),
    positions: 0..3,
    items: Items::Plain(
        |values| rows(values, |[ox, oy, oz, dx, dy, dz]| Ray::new([ox, oy, oz], [dx, dy, dz])),
        Some(|values, origin| {
            rows(values, |[ox, oy, oz, direction @ ..]: [f64; 6]| {
                origin.ray([ox, oy, oz], direction.map(|it| it as f32))
            })
        }),
    ),
};

pub const SEGMENTS: Schema<Segment> = Schema {
    columns: with_unread_filters(&["ax", "ay", "az", "bx", "by", "bz"]),
    positions: 0..6,
    items: Items::Plain(
        |values| bytemuck::cast_slice(values).to_vec(),
        Some(|values, origin| {
            rows(values, |[x, y, z, end @ ..]: [f64; 6]| {
                [origin.point([x, y, z]), origin.point(end)]
            })
        }),
    ),
};

pub fn filtered_rays(columns: &[FilterColumn]) -> Schema<(Ray, RayFilter)> {
    RAYS.filtered(columns, |row| Ok((Ray::new(row.position(0), row.vector(3)), row.filter()?)))
}

pub fn filtered_segments(columns: &[FilterColumn]) -> Schema<(Segment, RayFilter)> {
    SEGMENTS.filtered(columns, |row| Ok(([row.position(0), row.position(3)], row.filter()?)))
}

impl<T> Schema<T> {
    fn filtered<U>(
        self,
        filters: &[FilterColumn],
        item: fn(&Row<'_>) -> Result<U, String>,
    ) -> Schema<U> {
        let further = filters.iter().map(|column| column.name()).collect();
        Schema {
            columns: Wanted { further, ..self.columns },
            positions: self.positions,
            items: Items::Checked(item),
        }
    }
}

pub const FAN_ORIGINS: Schema<FanOrigin> = Schema {
    columns: Wanted {
        base: &["ox", "oy", "oz"],
        further: Vec::new(),
        optional: &[&["nx", "ny", "nz"], &["qx", "qy", "qz", "qw"]],
        unread: (
            &["t_min", "t_max", "mask", "ignore", "normal_x", "rotation_x", "quat_x", "rx", "yaw"],
            "beside ox,oy,oz, only nx,ny,nz or qx,qy,qz,qw are read",
        ),
    },
    positions: 0..3,
    items: Items::Checked(|row| row.fan_origin()),
};

pub const FAN_DIRECTIONS: Schema<([f32; 3], f32)> = Schema {
    columns: Wanted {
        base: &["dx", "dy", "dz"],
        further: Vec::new(),
        optional: &[&["weight"]],
        unread: (
            &["w", "weights", "weight_h", "hours", "duration", "energy", "irradiance", "radiance"],
            "if it holds the weights, name it weight",
        ),
    },
    positions: 0..0,
    items: Items::Checked(|row| Ok((row.vector(0), row.weight()?))),
};

pub const POSITIONS: Schema<[f32; 3]> = Schema {
    columns: Wanted::only(&["x", "y", "z"]),
    positions: 0..3,
    items: Items::Plain(
        |values| values.as_chunks().0.to_vec(),
        Some(|values, origin| rows(values, |point: [f64; 3]| origin.point(point))),
    ),
};

pub const PLANES: Schema<Plane> = Schema {
    columns: Wanted::only(&["nx", "ny", "nz", "d"]),
    positions: 3..4,
    items: Items::Plain(
        |values| bytemuck::cast_slice(values).to_vec(),
        Some(|values, origin| rows(values, |[x, y, z, d]| origin.plane([x, y, z], d))),
    ),
};

pub const POINTS: Schema<[f32; 2]> = Schema {
    columns: Wanted::only(&["x", "y"]),
    positions: 0..0,
    items: Items::Plain(|values| values.as_chunks().0.to_vec(), None),
};

/// An overlay's points are places in the world, which a camera's pixels are not.
pub const OVERLAY_RAYS: Schema<Ray> = Schema {
    columns: Wanted::only(&["x", "y"]),
    positions: 0..2,
    items: Items::Plain(
        |values| rows(values, |point: [f32; 2]| Camera::overlay().ray(point)),
        Some(|values, origin| {
            let ray = Camera::overlay().ray([0.0; 2]);
            rows(values, |[x, y]| origin.ray([x, y, ray.origin()[2].into()], ray.direction()))
        }),
    ),
};

fn rows<F: Copy, T, const N: usize>(values: &[F], item: impl Fn([F; N]) -> T) -> Vec<T> {
    values.as_chunks().0.iter().copied().map(item).collect()
}
