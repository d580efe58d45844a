//! The kinds of table: their columns, and how values become items.

use std::ops::Range;

use super::columns::{Group, Wanted};
use crate::geometry::double::rounded_unit;
use crate::{Origin, Plane, Ray};

pub struct Schema<T> {
    pub(super) columns: Wanted,
    /// The columns that an origin changes.
    pub(super) positions: Range<usize>,
    /// From a block of values, row after row.
    pub(super) items: fn(&[f64], Origin) -> Vec<T>,
}

const NEEDS_A_SCENE: &str = "cast at a scene (in Rust, with `world_rays`)";

pub const RAY: Wanted = Wanted::new(&["ox", "oy", "oz", "dx", "dy", "dz"], NEEDS_A_SCENE);
pub const SEGMENT: Wanted = Wanted::new(&["ax", "ay", "az", "bx", "by", "bz"], NEEDS_A_SCENE);
pub const POSITION: Wanted =
    Wanted::new(&["x", "y", "z"], "narrow a query about points by mask or ignore");
pub const SCREEN_POINT: Wanted =
    Wanted::new(&["x", "y"], "narrow the whole query, give rays instead");
const PLANE: Wanted =
    Wanted::new(&["nx", "ny", "nz", "d"], "give it to rays that are cast at a scene");

pub const FAN_ORIGIN: Wanted =
    Wanted::new(&["ox", "oy", "oz"], NEEDS_A_SCENE).with_alias(&["x", "y", "z"]).with_optional(&[
        Group { names: &["nx", "ny", "nz"], meaning: "normal", lookalikes: &["normal_x"] },
        Group {
            names: &["qx", "qy", "qz", "qw"],
            meaning: "rotation",
            lookalikes: &["rotation_x", "quat_x", "rx", "yaw"],
        },
    ]);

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
pub const WEIGHTED_DIRECTION: Wanted = DIRECTION.with_optional(&[WEIGHT]);
/// Where no weight is used, a column that looks like one cannot be misread.
pub const UNWEIGHTED_DIRECTION: Wanted =
    DIRECTION.with_optional(&[Group { lookalikes: &[], ..WEIGHT }]);

pub const RAYS: Schema<Ray> = Schema {
    columns: RAY,
    positions: 0..3,
    items: |values, origin| {
        rows(values, |[x, y, z, direction @ ..]: [f64; 6]| {
            Ray::from_raw(origin.point([x, y, z]), rounded_unit(direction))
        })
    },
};

pub const PLANES: Schema<Plane> = Schema {
    columns: PLANE,
    positions: 3..4,
    items: |values, origin| rows(values, |[x, y, z, d]| origin.plane([x, y, z], d)),
};

pub const WORLD_PLANES: Schema<[f64; 4]> =
    Schema { columns: PLANE, positions: 0..0, items: |values, _| rows(values, |it| it) };

pub const POINTS: Schema<[f32; 2]> = Schema {
    columns: SCREEN_POINT,
    positions: 0..0,
    items: |values, _| rows(values, |point: [f64; 2]| point.map(|it| it as f32)),
};

impl Schema<()> {
    /// For a caller that takes the rows one by one.
    pub fn of_rows(columns: Wanted, positions: Range<usize>) -> Self {
        Self { columns, positions, items: |_, _| Vec::new() }
    }
}

fn rows<T, const N: usize>(values: &[f64], item: impl Fn([f64; N]) -> T) -> Vec<T> {
    values.as_chunks().0.iter().copied().map(item).collect()
}
