//! A tree as a pencil of rays sees it, and what rounding may hide there.
//!
//! docs/internals/bundles.md derives each bound.

use std::array::from_fn;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::vectors::{Vectors, splat};
use crate::cpu::corners::difference;
use crate::geometry::double::{self, narrow, widen};
use crate::geometry::rounding::turn_sizes;
use crate::geometry::vector::{max_abs, sub};
use crate::geometry::{Bounds, FanOrigin, OpenEnds, Ray, matrix};
use crate::scene::record::MeshFrame;

/// The most that one operation rounds by, as a share of its result.
pub const UNIT: f32 = f32::EPSILON / 2.0;
/// Lengths and gains stay within this of 1, so that no product of four overflows.
const LARGEST: f32 = (1 << 24) as f32;
/// No box is padded by less, so that no corner's coordinates underflow.
const LEAST_PADDING: f32 = 1.0 / (1_u64 << 60) as f32;

/// Rays that differ only by one vector each: the direction of rays from an apex, or the offset of
/// parallel rays from an anchor.
#[derive(Clone, Copy)]
pub struct Pencil {
    /// The apex or the anchor, and the rotation from the vectors' axes to the world's.
    pub anchor: FanOrigin,
    /// That of parallel rays.
    pub direction: Option<[f32; 3]>,
    /// The largest coordinate of any ray's vector.
    pub longest: f32,
    /// How far from the anchor any ray starts, on any axis.
    pub spread: f32,
    /// How far any starts from the line that its vector says it is on.
    pub drift: f32,
    /// Rays from an apex that have any open end all start at the apex itself.
    pub ends: OpenEnds,
}

impl Pencil {
    /// Of rays that all start at its apex.
    pub fn new(anchor: FanOrigin, longest: f32, ends: OpenEnds) -> Self {
        Self { anchor, direction: None, longest, spread: 0.0, drift: 0.0, ends }
    }
}

/// How far a meeting with a triangle may lie from that triangle, on any axis of its mesh.
#[derive(Clone, Copy)]
pub struct Slack {
    pub fixed: f32,
    /// For each unit of the offset from the anchor to the triangle's furthest corner.
    pub per_reach: f32,
    /// What an open end adds, across the triangle's plane.
    pub at_the_end: f32,
}

/// The least and the greatest corners of a node's boxes, from the anchor along the vectors' axes.
pub type Boxes<S> = [Vectors<S>; 2];

#[derive(Clone, Copy)]
pub struct View {
    /// The anchor in the tree's space.
    pub origin: [f32; 3],
    /// The direction of parallel rays there.
    pub direction: [f32; 3],
    /// It bounds each coordinate of any ray's direction there.
    pub speed: f32,
    /// The columns of the map from the vectors' axes to the tree's, unless that changes nothing.
    pub to_tree: Option<[[f32; 3]; 3]>,
    pub slack: Slack,
    /// The columns of the way back.
    back: [[f32; 3]; 3],
    padding: f32,
    /// `origin`, moved so as to pad the least corner, and the greatest.
    padded: [[f32; 3]; 2],
    /// What a box is padded by for each unit of its furthest coordinate.
    padding_per_reach: f32,
}

impl View {
    /// Of a tree that is placed by `frame`. `None` if its numbers are too large or small to bound.
    pub fn new(pencil: &Pencil, frame: &MeshFrame) -> Option<Self> {
        let anchor = Ray::from_raw(pencil.anchor.position(), pencil.direction.unwrap_or_default());
        let (local, position) = (frame.localize(&anchor), frame.rows.map(|row| row[3]));
        let map = Map::new(&frame.rows, &pencil.anchor.rows);
        let condition = map.gain * map.back_gain;

        let own = frame.gain * (max_abs(sub(anchor.origin(), position)) + pencil.spread);
        let (size, spread_here) = (own + frame.placed, frame.gain * pencil.spread);
        // Origins that differ are each rounded on their own way into a mesh.
        let is_rounded = pencil.spread > 0.0 && (map.columns.is_some() || position != [0.0; 3]);
        let drift = frame.gain * pencil.drift + if is_rounded { 8.0 * UNIT * own } else { 0.0 };
        let per_reach = UNIT * (64.0 + if map.columns.is_some() { 32.0 * condition } else { 0.0 });
        let speed = match pencil.direction {
            Some(_) => max_abs(local.direction()),
            None => map.gain * pencil.longest,
        };
        let slack = Slack {
            fixed: 32.0 * UNIT * size + 2.0 * drift + per_reach * spread_here,
            per_reach,
            at_the_end: if pencil.ends == OpenEnds::Both { 32.0 * UNIT * speed } else { 0.0 },
        };
        let padding =
            Bounds::PADDING * (size + max_abs(local.origin())) + slack.fixed + LEAST_PADDING;

        let is_moderate = size.max(frame.magnitude) < LARGEST
            && (1.0 / LARGEST..LARGEST).contains(&speed)
            && map.gain + map.back_gain + condition < LARGEST
            && Ray::from_raw(local.origin(), [1.0; 3]).is_valid();
        is_moderate.then_some(Self {
            origin: local.origin(),
            direction: local.direction(),
            speed,
            to_tree: map.columns,
            slack,
            back: map.back,
            padded: [padding, -padding].map(|by| local.origin().map(|it| it + by)),
            padding: map.back_gain * padding + LEAST_PADDING,
            padding_per_reach: 16.0 * UNIT * condition * map.back_gain,
        })
    }

    /// Whether any view of the first tree is one of the second too.
    #[inline(always)]
    pub fn serves_both(first: &MeshFrame, second: &MeshFrame) -> bool {
        let numbers = |it: &MeshFrame| (it.rows, it.gain, it.placed);
        numbers(first) == numbers(second) && second.magnitude < LARGEST
    }

    /// Of boxes with these corners in the tree's space.
    #[inline(always)]
    pub fn boxes<S: Simd>(&self, simd: S, [low, high]: &[Vectors<S>; 2]) -> Boxes<S> {
        if self.to_tree.is_none() {
            let [for_low, for_high] = &[splat(simd, self.padded[0]), splat(simd, self.padded[1])];
            return [difference(low, for_low), difference(high, for_high)];
        }
        let (mut centre, mut half) = (splat(simd, [0.0; 3]), splat(simd, [0.0; 3]));
        let mut padding = f32x16::splat(simd, self.padding);
        for (axis, column) in self.back.iter().enumerate() {
            let extent = (high[axis] - low[axis]) * 0.5;
            let middle = low[axis] - self.origin[axis] + extent;
            for (row, &factor) in column.iter().enumerate() {
                centre[row] = middle.mul_add(factor, centre[row]);
                half[row] = extent.mul_add(factor.abs(), half[row]);
            }
            padding = (middle.abs() + extent).mul_add(self.padding_per_reach, padding);
        }
        let half = [half[0] + padding, half[1] + padding, half[2] + padding];
        [
            difference(&centre, &half),
            [centre[0] + half[0], centre[1] + half[1], centre[2] + half[2]],
        ]
    }
}

/// A fan's rotation, and then a mesh's inverse.
struct Map {
    columns: Option<[[f32; 3]; 3]>,
    back: [[f32; 3]; 3],
    /// The most that each way magnifies a largest coordinate by, with no cancelling.
    gain: f32,
    back_gain: f32,
}

impl Map {
    #[inline(always)]
    fn new(outer: &[[f32; 4]; 3], inner: &[[f32; 4]; 3]) -> Self {
        let is_identity =
            |rows: &[[f32; 4]; 3]| FanOrigin { rows: *rows }.turns_as(&FanOrigin::at([0.0; 3]));
        match is_identity(outer) && is_identity(inner) {
            true => Self {
                columns: None,
                back: matrix::IDENTITY.map(narrow),
                gain: 1.0,
                back_gain: 1.0,
            },
            false => Self::product(outer, inner),
        }
    }

    fn product(outer: &[[f32; 4]; 3], inner: &[[f32; 4]; 3]) -> Self {
        let wide = |rows: &[[f32; 4]; 3]| rows.map(|[x, y, z, _]| widen([x, y, z]));
        let rows = wide(outer).map(|row| double::along(&wide(inner), row));
        let back = matrix::inverse_rows(&rows).map(narrow);
        Self {
            columns: Some(from_fn(|column| rows.map(|row| row[column] as f32))),
            back,
            gain: max_abs(turn_sizes(outer, turn_sizes(inner, [1.0; 3]))),
            back_gain: max_abs(from_fn(|row| back.iter().map(|column| column[row].abs()).sum())),
        }
    }
}
