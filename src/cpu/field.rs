//! A heightfield's tree, two levels at a time: making sixteen boxes costs little more than making four.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, f32x16, i32x16, mask32x16, u8x64, u32x4, u32x16};

use crate::geometry::Bounds;
use crate::scene::bvh::{EMPTY, LEAF, WIDE};
use crate::scene::mesh::Field;
use crate::scene::mesh::field::{Layout, Spans, split};

/// The column and the row of each of sixteen children, for each heading.
const PLACES: [[[u32; WIDE]; 2]; 4] = {
    let (mut all, mut index) = ([[[0; WIDE]; 2]; 4], 0);
    while index < 4 * WIDE {
        let (heading, lane) = (index / WIDE, index % WIDE);
        let child = (lane ^ (heading * 0b0101)) as u32;
        all[heading][0][lane] = child >> 1 & 2 | child & 1;
        all[heading][1][lane] = child >> 2 & 2 | child >> 1 & 1;
        index += 1;
    }
    all
};

/// The sides and the links of a node's grandchildren, and which of them have any triangle. The node may
/// lie one level above the root.
///
/// They come along a Z curve, which is furthest first for a ray with this `heading`. That has bit 0 set if
/// the ray runs towards later columns, and bit 1 if towards later rows.
#[inline(always)]
pub fn grandchildren<S: Simd>(
    simd: S,
    field: &Field,
    link: u32,
    heading: u32,
) -> ([f32x16<S>; 6], u32x16<S>, mask32x16<S>) {
    let (layout @ &Layout { spacing: [sx, sy], shift, .. }, (level, first)) =
        (&field.layout, split(link));
    let ([row, column], below) = (layout.place(first), level.wrapping_sub(1));
    let [low, high] = match below {
        0 => lowest_spans(simd, field, [row, column], heading),
        _ => joined_spans(simd, field.quarters([row, column], below, heading)),
    };
    // Value n lies in bytes 4n to 4n + 3.
    let order = (u32x4::simd_from(simd, [0, 1, 2, 3]) ^ heading) * 0x0404_0404 + 0x0302_0100;
    let order = u32x16::block_splat(order).bitcast::<u8x64<S>>();
    let (low, high) = (low.swizzle_dyn_within_blocks(order), high.swizzle_dyn_within_blocks(order));

    let [columns, rows] = &PLACES[heading as usize % 4];
    let (columns, rows) = (
        u32x16::load_array_ref(simd, columns) << below,
        u32x16::load_array_ref(simd, rows) << below,
    );
    let size = (link ^ first) >> 1;
    let [x0, x1] = sides((columns + columns + column).cast_signed(), size << 1, sx);
    let [y0, y1] = sides((rows + row).cast_signed(), size, sy);
    let pad = high.max(-low).max(layout.breadth) * Bounds::PADDING;
    let mark = if below == 0 { LEAF } else { size >> 1 };
    (
        [x0 - pad, y0 - pad, low - pad, x1 + pad, y1 + pad, high + pad],
        columns | rows << shift | (first | mark),
        low.simd_le(high),
    )
}

/// A node of an even level as bundles take it, with the nodes of level 0 as leaves.
#[inline(always)]
pub fn wide_node<S: Simd>(simd: S, field: &Field, link: u32) -> ([f32x16<S>; 6], u32x16<S>) {
    let (sides, links, exist) = grandchildren(simd, field, link, 0);
    (sides, exist.select(links | links << 31, u32x16::splat(simd, EMPTY)))
}

/// Those of the sixteen packs from a cell on, which are read from the heights.
#[inline(always)]
fn lowest_spans<S: Simd>(simd: S, field: &Field, cell: [u32; 2], heading: u32) -> [f32x16<S>; 2] {
    if let Some([a, b, c, d, e]) = field.block(cell) {
        let (a, b, c, d, e) = (
            Edges::new(simd, a),
            Edges::new(simd, b),
            Edges::new(simd, c),
            Edges::new(simd, d),
            Edges::new(simd, e),
        );
        if !((a.sum + b.sum) + (c.sum + d.sum) + e.sum).is_nan().any_true() {
            let (low, high) = (
                [[a.low.min(b.low), b.low.min(c.low)], [c.low.min(d.low), d.low.min(e.low)]],
                [
                    [a.high.max(b.high), b.high.max(c.high)],
                    [c.high.max(d.high), d.high.max(e.high)],
                ],
            );
            let ((left, right), (also_left, also_right)) =
                (packed(low, heading), packed(high, heading));
            return [left.min(right), also_left.max(also_right)];
        }
    }
    joined_spans(simd, field.ragged_quarters(cell, heading))
}

/// The edges between nine samples of a row.
struct Edges<S: Simd> {
    low: f32x8<S>,
    high: f32x8<S>,
    sum: f32x8<S>,
}

impl<S: Simd> Edges<S> {
    #[inline(always)]
    fn new(simd: S, run: &[f32; 9]) -> Self {
        let (left, right) =
            (f32x8::from_slice(simd, &run[..8]), f32x8::from_slice(simd, &run[1..]));
        Self { low: left.min(right), high: left.max(right), sum: left + right }
    }
}

/// Four rows of eight cells as the left and the right cells of packs, quarter by quarter.
#[inline(always)]
fn packed<S: Simd>(rows: [[f32x8<S>; 2]; 2], heading: u32) -> (f32x16<S>, f32x16<S>) {
    let (first, second) = (&rows[heading as usize >> 1 & 1], &rows[!heading as usize >> 1 & 1]);
    let first = quarter(first, heading).combine(quarter(first, !heading));
    first.deinterleave(quarter(second, heading).combine(quarter(second, !heading)))
}

/// The left or the right half of two rows, as the lowest bit of `side` says.
#[inline(always)]
fn quarter<S: Simd>([upper, lower]: &[f32x8<S>; 2], side: u32) -> f32x8<S> {
    let (simd, first) = (upper.simd, 4 * (side as usize % 2));
    let upper = f32x4::from_slice(simd, &upper.as_slice()[first..][..4]);
    upper.combine(f32x4::from_slice(simd, &lower.as_slice()[first..][..4]))
}

#[inline(always)]
fn joined_spans<S: Simd>(simd: S, [a, b, c, d]: [Spans; 4]) -> [f32x16<S>; 2] {
    [joined(simd, [a.low, b.low, c.low, d.low]), joined(simd, [a.high, b.high, c.high, d.high])]
}

#[inline(always)]
fn joined<S: Simd>(simd: S, [a, b, c, d]: [[f32; 4]; 4]) -> f32x16<S> {
    let first = f32x4::simd_from(simd, a).combine(f32x4::simd_from(simd, b));
    first.combine(f32x4::simd_from(simd, c).combine(f32x4::simd_from(simd, d)))
}

/// The least and the greatest coordinate of runs of `size` cells.
#[inline(always)]
fn sides<S: Simd>(first: i32x16<S>, size: u32, spacing: f32) -> [f32x16<S>; 2] {
    let near = first.to_float::<f32x16<S>>() * spacing;
    let far = (first + size.cast_signed()).to_float::<f32x16<S>>() * spacing;
    [near.min(far), near.max(far)]
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::scene::bvh::Nodes;
    use crate::testing::rough_field;

    #[test]
    fn grandchildren_are_the_childrens_children_in_order_of_heading() {
        let whole = rough_field(1);
        let (field, mut links) = (whole.field(), vec![whole.field().root()]);
        while let Some(link) = links.pop() {
            let children = Vec::from_iter(field.node(link).children().map(|it| it.link));
            let expected = Vec::from_iter(
                children.iter().flat_map(|&it| Vec::from_iter(field.node(it).children())),
            );
            links.extend(children.into_iter().filter(|it| it % 2 == 0));
            for (level, heading) in crate::cpu::levels()
                .into_iter()
                .flat_map(|it| [0, 1, 2, 3].map(|heading| (it, heading)))
            {
                let (sides, found, exist) = dispatch!(level, simd => {
                    let (sides, links, exist) = grandchildren(simd, field, link, heading);
                    (sides.map(|it| it.to_array()), links.to_array(), exist.to_bitmask())
                });
                let lanes = (0..WIDE)
                    .map(|it| it ^ (5 * heading as usize))
                    .filter(|it| exist >> it & 1 == 1);
                assert_eq!(lanes.clone().count(), expected.len());
                for (lane, child) in lanes.zip(&expected) {
                    let [min, max] =
                        [0, 3].map(|first| [0, 1, 2].map(|axis| sides[first + axis][lane]));
                    assert!(
                        found[lane] == child.link && Bounds { min, max }.contains(&child.bounds)
                    );
                }
            }
        }
    }
}
