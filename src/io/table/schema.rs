//! The kinds of table: their columns, and how values become items.

use std::ops::Range;

use super::columns::{Columns, Group, Wanted};
use super::filter::FilterColumn;
use super::row::Row;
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
    Checked(Checked<T>),
    /// As `Checked` if the table turns out to have filters, and otherwise as the quicker `Plain`.
    Filtered(Checked<T>, fn(&[f32]) -> Vec<T>, Rebased<T>),
}

pub(super) type Checked<T> = fn(&Row<'_>) -> Result<T, String>;
type Rebased<T> = fn(&[f64], Origin) -> Vec<T>;
type Segment = [[f32; 3]; 2];

const NEEDS_A_SCENE: &str = "cast at a scene (in Rust, with one of the `filtered_` readers)";
const SCREEN_POINT: Wanted = Wanted::new(&["x", "y"], "narrow the whole query, give rays instead");

pub const RAYS: Schema<Ray> = Schema {
    columns: Wanted::new(&["ox", "oy", "oz", "dx", "dy", "dz"], NEEDS_A_SCENE),
    positions: 0..3,
    items: Items::Plain(rays, Some(rebased_rays)),
};

fn rays(values: &[f32]) -> Vec<Ray> {
    rows(values, |[ox, oy, oz, dx, dy, dz]| Ray::new([ox, oy, oz], [dx, dy, dz]))
}

fn rebased_rays(values: &[f64], origin: Origin) -> Vec<Ray> {
    rows(values, |[ox, oy, oz, direction @ ..]: [f64; 6]| {
        origin.ray([ox, oy, oz], direction.map(|it| it as f32))
    })
}

pub fn filtered_rays(listed: &[FilterColumn]) -> Schema<(Ray, RayFilter)> {
    let items = Items::Filtered(
        |row| Ok((Ray::new(row.position(0), row.vector(3)), row.filter()?)),
        |values| unfiltered(rays(values)),
        |values, origin| unfiltered(rebased_rays(values, origin)),
    );
    RAYS.filtered(FilterColumn::NAMES, listed, items)
}

pub const SEGMENTS: Schema<Segment> = Schema {
    columns: Wanted::new(&["ax", "ay", "az", "bx", "by", "bz"], NEEDS_A_SCENE),
    positions: 0..6,
    items: Items::Plain(segments, Some(rebased_segments)),
};

fn segments(values: &[f32]) -> Vec<Segment> {
    bytemuck::cast_slice(values).to_vec()
}

fn rebased_segments(values: &[f64], origin: Origin) -> Vec<Segment> {
    rows(values, |[x, y, z, end @ ..]: [f64; 6]| [origin.point([x, y, z]), origin.point(end)])
}

pub fn filtered_segments(listed: &[FilterColumn]) -> Schema<(Segment, RayFilter)> {
    let items = Items::Filtered(
        |row| Ok(([row.position(0), row.position(3)], row.filter()?)),
        |values| unfiltered(segments(values)),
        |values, origin| unfiltered(rebased_segments(values, origin)),
    );
    SEGMENTS.filtered(FilterColumn::NAMES, listed, items)
}

const TURNS: &[Group] = &[
    Group { names: &["nx", "ny", "nz"], meaning: "normal", lookalikes: &["normal_x"] },
    Group {
        names: &["qx", "qy", "qz", "qw"],
        meaning: "rotation",
        lookalikes: &["rotation_x", "quat_x", "rx", "yaw"],
    },
];

pub const FAN_ORIGINS: Schema<FanOrigin> = Schema {
    columns: Wanted::new(&["ox", "oy", "oz"], NEEDS_A_SCENE)
        .with_alias(&["x", "y", "z"])
        .with_optional(TURNS),
    positions: 0..3,
    items: Items::Checked(|row| row.fan_origin()),
};

pub fn filtered_fan_origins(listed: &[FilterColumn]) -> Schema<(FanOrigin, RayFilter)> {
    let items = Items::Checked(|row| Ok((row.fan_origin()?, row.filter()?)));
    FAN_ORIGINS.filtered(FilterColumn::NAMES, listed, items)
}

const DIRECTION: Wanted = Wanted::new(&["dx", "dy", "dz"], "give it to the fan's origins instead");
const WEIGHT: Group = Group {
    names: &["weight"],
    meaning: "weight",
    lookalikes: &[
        "w",
        "weights",
        "weight_h",
        "hours",
        "duration",
        "energy",
        "irradiance",
        "radiance",
    ],
};

pub const FAN_DIRECTIONS: Schema<([f32; 3], f32)> = Schema {
    columns: DIRECTION.with_optional(&[WEIGHT]),
    positions: 0..0,
    items: Items::Checked(|row| Ok((row.vector(0), row.weight()?))),
};

/// Where no weight is used, a column that looks like one cannot be misread.
pub const UNWEIGHTED_DIRECTIONS: Schema<[f32; 3]> = Schema {
    columns: DIRECTION.with_optional(&[Group { lookalikes: &[], ..WEIGHT }]),
    positions: 0..0,
    items: Items::Checked(|row| row.weight().map(|_| row.vector(0))),
};

pub const POSITIONS: Schema<[f32; 3]> = Schema {
    columns: Wanted::new(
        &["x", "y", "z"],
        "narrow an inside test by mask or ignore (in Rust, with `filtered_positions`)",
    ),
    positions: 0..3,
    items: Items::Plain(positions, Some(rebased_positions)),
};

fn positions(values: &[f32]) -> Vec<[f32; 3]> {
    values.as_chunks().0.to_vec()
}

fn rebased_positions(values: &[f64], origin: Origin) -> Vec<[f32; 3]> {
    rows(values, |point: [f64; 3]| origin.point(point))
}

pub fn filtered_positions(listed: &[FilterColumn]) -> Schema<([f32; 3], RayFilter)> {
    let items = Items::Filtered(
        |row| Ok((row.position(0), row.filter()?)),
        |values| unfiltered(positions(values)),
        |values, origin| unfiltered(rebased_positions(values, origin)),
    );
    POSITIONS.filtered(&["mask", "ignore"], listed, items)
}

pub const PLANES: Schema<Plane> = Schema {
    columns: Wanted::new(&["nx", "ny", "nz", "d"], "give it to rays that are cast at a scene"),
    positions: 3..4,
    items: Items::Plain(
        |values| bytemuck::cast_slice(values).to_vec(),
        Some(|values, origin| rows(values, |[x, y, z, d]| origin.plane([x, y, z], d))),
    ),
};

pub const POINTS: Schema<[f32; 2]> = Schema {
    columns: SCREEN_POINT,
    positions: 0..0,
    items: Items::Plain(|values| values.as_chunks().0.to_vec(), None),
};

/// An overlay's points are places in the world, which a camera's pixels are not.
pub const OVERLAY_RAYS: Schema<Ray> = Schema {
    columns: SCREEN_POINT,
    positions: 0..2,
    items: Items::Plain(
        |values| rows(values, |point: [f32; 2]| Camera::overlay().ray(point)),
        Some(|values, origin| {
            let ray = Camera::overlay().ray([0.0; 2]);
            rows(values, |[x, y]| origin.ray([x, y, ray.origin()[2].into()], ray.direction()))
        }),
    ),
};

impl<T> Schema<T> {
    fn filtered<U>(self, filters: Columns, listed: &[FilterColumn], items: Items<U>) -> Schema<U> {
        let listed = listed.iter().map(|column| column.name()).collect();
        Schema {
            columns: Wanted { filters, listed, ..self.columns },
            positions: self.positions,
            items,
        }
    }
}

fn unfiltered<T>(items: Vec<T>) -> Vec<(T, RayFilter)> {
    items.into_iter().map(|item| (item, RayFilter::new())).collect()
}

fn rows<F: Copy, T, const N: usize>(values: &[F], item: impl Fn([F; N]) -> T) -> Vec<T> {
    values.as_chunks().0.iter().copied().map(item).collect()
}
