//! Sets of directions as bit masks, and the tables that give a box's mask in six look-ups.
//!
//! A ray meets a box only if it does so in each of the three coordinate planes, where the box is an
//! interval of angles.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u8x64, u32x16};

use crate::cpu::bundles::quads::{LANES, join, quads};
use crate::geometry::Ray;
use crate::geometry::vector::max_abs;

/// The directions in a set: one for each bit of the widest register.
pub const SET: usize = 512;
pub const GROUPS: usize = SET / LANES;
const ROWS: usize = 1024;
/// The rows in a right angle, which leaves a few spare.
const QUARTER: f32 = (ROWS / 4 - 1) as f32;
/// Far more than the rounding of an angle, in rows.
const LEEWAY: f32 = 0.01;

/// A bit for each direction, by groups.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Mask(pub [u16; GROUPS]);

impl Mask {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> u32x16<S> {
        u32x16::simd_from(simd, bytemuck::cast::<_, [u32; LANES]>(self.0))
    }

    #[inline(always)]
    pub fn of<S: Simd>(bits: u32x16<S>) -> Self {
        Self(bytemuck::cast(bits.to_array()))
    }

    #[inline(always)]
    pub fn word(&self, word: usize) -> u64 {
        let [a, b, c, d] = self.0.as_chunks::<4>().0[word % (GROUPS / 4)].map(u64::from);
        a | b << 16 | c << 32 | d << 48
    }
}

#[repr(C, align(64))]
pub struct Table {
    /// By group, axis and lane.
    pub directions: [[[f32; LANES]; 3]; GROUPS],
    /// Those that can hit anything.
    pub valid: Mask,
    pub longest: f32,
    /// For each plane, the directions under each angle.
    below: Vec<Mask>,
}

/// For each plane and child, the first bytes of two rows of the table, and all ones if the box lies
/// outside them.
#[derive(Clone, Copy)]
pub struct Spans<S: Simd> {
    rows: [i32x16<S>; 2],
    wraps: i32x16<S>,
}

impl Table {
    /// Of up to [`SET`] directions.
    pub fn new(entries: &[[f32; 4]]) -> Self {
        let mut table = Self {
            directions: [[[0.0; LANES]; 3]; GROUPS],
            valid: Mask::default(),
            longest: 0.0,
            below: vec![Mask::default(); 3 * ROWS + 1],
        };
        for (index, &[x, y, z, _]) in entries.iter().enumerate() {
            if !Ray::from_raw([0.0; 3], [x, y, z]).is_valid() {
                continue;
            }
            let (group, lane) = (index / LANES, index % LANES);
            table.valid.0[group] |= 1 << lane;
            table.longest = table.longest.max(max_abs([x, y, z]));
            for (plane, [x, y]) in [[x, y], [y, z], [z, x]].into_iter().enumerate() {
                table.directions[group][plane][lane] = x;
                // With no angle, it meets only boxes that hold the origin, so any row will do.
                let cosine = f64::from(x) / (f64::from(x.abs()) + f64::from(y.abs()));
                let angle = if y < 0.0 { 3.0 + cosine } else { 1.0 - cosine };
                let row = (angle * f64::from(QUARTER)) as usize + 1;
                table.below[plane * ROWS + row].0[group] |= 1 << lane;
            }
        }
        for rows in table.below.chunks_exact_mut(ROWS) {
            let mut all = Mask::default();
            for row in rows {
                all.0.iter_mut().zip(row.0).for_each(|(all, own)| *all |= own);
                *row = all;
            }
        }
        table
    }

    #[inline(always)]
    pub fn group<S: Simd>(&self, simd: S, group: usize) -> [f32x16<S>; 3] {
        let [x, y, z] = self.directions[group % GROUPS];
        [f32x16::simd_from(simd, x), f32x16::simd_from(simd, y), f32x16::simd_from(simd, z)]
    }

    /// The directions of `rays` that may meet a child's box.
    #[inline(always)]
    pub fn within<S: Simd>(
        &self,
        simd: S,
        spans: &Spans<S>,
        child: usize,
        mut rays: u32x16<S>,
    ) -> u32x16<S> {
        // Any u16 is in range, which spares bounds checks.
        let below: &[u8] = bytemuck::cast_slice(&self.below[..3 * ROWS + 1]);
        for plane in 0..3 {
            let (lane, below) = (4 * plane + child, &below[plane * ROWS * size_of::<Mask>()..]);
            let [from, to] = [spans.rows[0][lane], spans.rows[1][lane]]
                .map(|row| &below[usize::from(row as u16)..][..size_of::<Mask>()]);
            let between: u32x16<S> =
                (u8x64::from_slice(simd, from) ^ u8x64::from_slice(simd, to)).bitcast();
            rays &= between ^ spans.wraps[lane].cast_unsigned();
        }
        rays
    }
}

impl<S: Simd> Spans<S> {
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        Self { rows: [i32x16::splat(simd, 0); 2], wraps: i32x16::splat(simd, 0) }
    }

    /// Of [boxes](crate::cpu::bundles::view::View::boxes) around the origin, rounded outwards.
    #[inline(always)]
    pub fn new(simd: S, [x0, x1]: [f32x16<S>; 2]) -> Self {
        let (y0, y1) = (next_axis(x0), next_axis(x1));
        let (right, left) = (x0.simd_gt(0.0), x1.simd_lt(0.0));
        let (over, under) = (y0.simd_gt(0.0), y1.simd_lt(0.0));
        // The corners that a sweep against the clock meets first and last.
        let (near_x, near_y) = (right.select(x0, x1), over.select(y0, y1));
        let first = angle(
            over.select(x1, under.select(x0, near_x)),
            right.select(y0, left.select(y1, near_y)),
        );
        let last = angle(
            over.select(x0, under.select(x1, near_x)),
            right.select(y1, left.select(y0, near_y)),
        );
        let (is_apart, none) = (right | left | over | under, i32x16::splat(simd, 0));
        Self {
            rows: [
                is_apart.select(first.mul_sub(QUARTER, LEEWAY).to_int(), none)
                    * size_of::<Mask>() as i32,
                is_apart.select(last.mul_add(QUARTER, 1.0 + LEEWAY).to_int(), none)
                    * size_of::<Mask>() as i32,
            ],
            wraps: (right & y0.simd_lt(0.0) & !under | !is_apart).to_vector(),
        }
    }
}

#[inline(always)]
fn next_axis<S: Simd>(sides: f32x16<S>) -> f32x16<S> {
    let [x, y, z, _] = quads(sides);
    join([y, z, x, x])
}

/// It rises from 0 to 4 with the angle of (x, y).
#[inline(always)]
fn angle<S: Simd>(x: f32x16<S>, y: f32x16<S>) -> f32x16<S> {
    let cosine = x / (x.abs() + y.abs());
    y.simd_lt(0.0).select(cosine + 3.0, -cosine + 1.0)
}
