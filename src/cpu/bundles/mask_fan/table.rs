//! Sets of directions as bit masks, and the tables that give a box's mask in six look-ups.
//!
//! A ray meets a box only if it does so in each of the three coordinate planes, where the box is an
//! interval of angles.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u8x64, u32x16};

use crate::cpu::bundles::facets::middle_and_half;
use crate::cpu::bundles::vectors::{LANES, inverse_of};
use crate::cpu::bundles::view::Boxes;
use crate::cpu::columns::RaySet;
use crate::geometry::vector::max_abs;
use crate::geometry::{Bounds, Ray};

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

    /// The bits of one wave of directions.
    #[inline(always)]
    pub fn word(&self, word: usize) -> u64 {
        let [a, b, c, d] = self.0.as_chunks::<4>().0[word % (GROUPS / 4)].map(u64::from);
        a | b << 16 | c << 32 | d << 48
    }

    #[inline(always)]
    pub fn remove(&mut self, word: usize, rays: RaySet) {
        for (part, group) in self.0.as_chunks_mut::<4>().0[word].iter_mut().enumerate() {
            *group &= !(rays.0 >> (LANES * part)) as u16;
        }
    }
}

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Heading {
    pub direction: [f32; 3],
    pub inverse: [f32; 3],
}

#[repr(C, align(64))]
pub struct Table {
    /// The directions by group, axis and lane, and one by one.
    pub groups: [[[f32; LANES]; 3]; GROUPS],
    pub rays: [Heading; SET],
    /// The middle and the half sides of each group's box.
    pub boxes: [[[f32; 3]; 2]; GROUPS],
    /// By axis, the least and the greatest coordinate of any direction, or of zero.
    pub extremes: [[f32; 2]; 3],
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
    rows: [[i32x16<S>; 2]; 3],
    wraps: [i32x16<S>; 3],
}

impl Table {
    /// Of up to [`SET`] directions.
    pub fn new(entries: &[[f32; 4]]) -> Self {
        let mut table = Self {
            groups: [[[0.0; LANES]; 3]; GROUPS],
            rays: [Heading::default(); SET],
            boxes: [[[0.0; 3]; 2]; GROUPS],
            extremes: [[0.0; 2]; 3],
            valid: Mask::default(),
            longest: 0.0,
            below: vec![Mask::default(); 3 * ROWS + 1],
        };
        let mut bounds = [Bounds::EMPTY; GROUPS];
        for (index, &[x, y, z, _]) in entries.iter().enumerate() {
            if !Ray::from_raw([0.0; 3], [x, y, z]).is_valid() {
                continue;
            }
            let (group, lane) = (index / LANES, index % LANES);
            table.rays[index] = Heading { direction: [x, y, z], inverse: inverse_of([x, y, z]) };
            table.valid.0[group] |= 1 << lane;
            bounds[group] = bounds[group].union(&Bounds::around([[x, y, z]]));
            table.longest = table.longest.max(max_abs([x, y, z]));
            for (plane, [x, y]) in [[x, y], [y, z], [z, x]].into_iter().enumerate() {
                table.groups[group][plane][lane] = x;
                // With no angle, it meets only boxes that hold the origin, so any row will do.
                let cosine = f64::from(x) / (f64::from(x.abs()) + f64::from(y.abs()));
                let angle = if y < 0.0 { 3.0 + cosine } else { 1.0 - cosine };
                let row = (angle * f64::from(QUARTER)) as usize + 1;
                table.below[plane * ROWS + row].0[group] |= 1 << lane;
            }
        }
        for (Bounds { min, max }, [middle, half]) in bounds.iter().zip(&mut table.boxes) {
            for (axis, [least, most]) in table.extremes.iter_mut().enumerate() {
                [middle[axis], half[axis]] = middle_and_half([min[axis], max[axis]], table.longest);
                (*least, *most) = (least.min(min[axis]), most.max(max[axis]));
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
            let (below, [from, to]) =
                (&below[plane * ROWS * size_of::<Mask>()..], &spans.rows[plane]);
            let [from, to] = [from[child], to[child]]
                .map(|row| &below[usize::from(row as u16)..][..size_of::<Mask>()]);
            let between: u32x16<S> =
                (u8x64::from_slice(simd, from) ^ u8x64::from_slice(simd, to)).bitcast();
            rays &= between ^ spans.wraps[plane][child].cast_unsigned();
        }
        rays
    }
}

impl<S: Simd> Spans<S> {
    /// Of boxes around the origin, rounded outwards.
    #[inline(always)]
    pub fn new(simd: S, [low, high]: &Boxes<S>) -> Self {
        let none = i32x16::splat(simd, 0);
        let mut spans = Self { rows: [[none; 2]; 3], wraps: [none; 3] };
        for (plane, next) in [(0, 1), (1, 2), (2, 0)] {
            let ([x0, x1], [y0, y1]) = ([low[plane], high[plane]], [low[next], high[next]]);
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
            let (is_apart, row) = (right | left | over | under, size_of::<Mask>() as i32);
            spans.rows[plane] = [
                is_apart.select(first.mul_sub(QUARTER, LEEWAY).to_int(), none) * row,
                is_apart.select(last.mul_add(QUARTER, 1.0 + LEEWAY).to_int(), none) * row,
            ];
            spans.wraps[plane] = (right & y0.simd_lt(0.0) & !under | !is_apart).to_vector();
        }
        spans
    }
}

/// It rises from 0 to 4 with the angle of (x, y).
#[inline(always)]
fn angle<S: Simd>(x: f32x16<S>, y: f32x16<S>) -> f32x16<S> {
    let cosine = x / (x.abs() + y.abs());
    y.simd_lt(0.0).select(cosine + 3.0, -cosine + 1.0)
}
