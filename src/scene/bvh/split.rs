//! Cuts a set of boxes in two by the binned surface area heuristic (Wald, "On fast Construction of
//! SAH-based Bounding Volume Hierarchies", 2007). Every SIMD level makes the same cut.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, i32x4, u32x4};

use crate::geometry::Bounds;
use crate::stop::{Cancelled, Stop};

/// From 16 to 64, the number changes a ray's work by a few percent either way.
const MOST_BINS: usize = 28;
/// For trees with one item in a leaf, which gain less from more. A scene's is also built often.
const MOST_BINS_FOR_SINGLES: usize = 16;
/// A power of two, so that an index needs no bounds check.
const ROOM: usize = MOST_BINS.next_power_of_two();

/// Something to put in a tree.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub struct Item(
    /// Its least corner, the bits of its index, and its greatest corner negated. One `min` then
    /// joins two boxes.
    [f32; 8],
);

impl Item {
    const EMPTY: Self = Self([f32::MAX; 8]);

    #[inline]
    pub fn new(Bounds { min, max }: Bounds, index: u32) -> Self {
        // Padding may have overflowed, and a box from −∞ to ∞ has no centre.
        let finite = |side: f32| if side > f32::MIN { side } else { f32::MIN };
        let ([a, b, c], [d, e, f]) = (min.map(finite), max.map(|side| finite(-side)));
        Self([a, b, c, f32::from_bits(index), d, e, f, 0.0])
    }

    #[inline]
    pub fn index(&self) -> u32 {
        self.0[3].to_bits()
    }

    #[inline]
    fn bounds(&self) -> Bounds {
        let [a, b, c, _, d, e, f, _] = self.0;
        Bounds { min: [a, b, c], max: [-d, -e, -f] }
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> f32x8<S> {
        f32x8::simd_from(simd, self.0)
    }

    /// Its centre on one axis, halved so that no difference of two overflows.
    #[inline(always)]
    fn place(&self, axis: usize) -> f32 {
        self.0[axis % 4] * 0.25 - self.0[4 + axis % 4] * 0.25
    }

    /// The same on each axis.
    #[inline(always)]
    fn places<S: Simd>(&self, simd: S) -> f32x4<S> {
        let (min, negated_max) = self.load(simd).split();
        without_index(min) * 0.25 - negated_max * 0.25
    }
}

/// Some items, and the box around them.
pub struct Part<'a> {
    pub items: &'a mut [Item],
    pub bounds: Bounds,
}

impl<'a> Part<'a> {
    pub fn new(items: &'a mut [Item], stop: Stop<'_>) -> Result<Self, Cancelled> {
        let mut bounds = Bounds::EMPTY;
        for run in stop.runs(items) {
            bounds = run?.iter().fold(bounds, |all, item| all.union(&item.bounds()));
        }
        Ok(Self { items, bounds })
    }

    /// Two parts, neither empty. Without `by_area`, or if the centres are too close together to be
    /// told apart, it is cut at the median.
    #[inline(always)]
    pub fn split<S: Simd>(
        self,
        simd: S,
        leaf_size: usize,
        by_area: bool,
        stop: Stop<'_>,
    ) -> Result<[Self; 2], Cancelled> {
        let most_bins = if leaf_size == 1 { MOST_BINS_FOR_SINGLES } else { MOST_BINS };
        let grid = Grid::new(simd, self.items, most_bins, stop)?;
        let Some(cut) = (if by_area { self.cheapest_cut(&grid, leaf_size, stop)? } else { None })
        else {
            return self.halve(grid.longest_axis(), leaf_size, stop);
        };
        let (start, scale, mut middle) = (grid.start[cut.axis], grid.scale[cut.axis], 0);
        for run in stop.ranges(self.items.len()) {
            for index in run? {
                let goes_first =
                    (self.items[index].place(cut.axis) - start) * scale < cut.bin as f32;
                (self.items[index], self.items[middle]) = (self.items[middle], self.items[index]);
                middle += usize::from(goes_first);
            }
        }
        let ((left, right), [a, b]) = (self.items.split_at_mut(middle), cut.sides);
        Ok([Self { items: left, bounds: a.bounds() }, Self { items: right, bounds: b.bounds() }])
    }

    fn halve(self, axis: usize, leaf_size: usize, stop: Stop<'_>) -> Result<[Self; 2], Cancelled> {
        let middle = self.items.len().div_ceil(leaf_size) / 2 * leaf_size;
        self.items.select_nth_unstable_by(middle, |a, b| {
            a.place(axis).total_cmp(&b.place(axis)).then(a.index().cmp(&b.index()))
        });
        let (left, right) = self.items.split_at_mut(middle);
        Ok([Self::new(left, stop)?, Self::new(right, stop)?])
    }

    #[inline(always)]
    fn cheapest_cut<S: Simd>(
        &self,
        grid: &Grid<S>,
        leaf_size: usize,
        stop: Stop<'_>,
    ) -> Result<Option<Cut>, Cancelled> {
        let (simd, len) = (grid.start.simd, self.items.len());
        let empty = Item::EMPTY.load(simd);
        let (mut boxes, mut counts) = ([[empty; 3]; ROOM], [[0_u32; 3]; ROOM]);
        for run in stop.runs(self.items) {
            for item in run? {
                let (bins, item) = (grid.bins_of(item), item.load(simd));
                for axis in 0..3 {
                    let bin = bins[axis] as usize % ROOM;
                    boxes[bin][axis] = boxes[bin][axis].min(item);
                    counts[bin][axis] += 1;
                }
            }
        }

        // Areas are measured in the part's own size, so that they neither overflow nor vanish.
        let size = (0..3)
            .fold(f32::MIN_POSITIVE, |size, i| size.max(self.bounds.max[i] - self.bounds.min[i]));
        let cost = Cost { unit: size.recip(), leaf_size: leaf_size as u32 };
        let (mut best, mut lowest) = ((0, 0), f32::INFINITY);
        let mut from_here = [f32x4::splat(simd, 0.0); MOST_BINS];
        let (mut around, mut count) = ([empty; 3], [0; 3]);
        for bin in (1..grid.bins).rev() {
            from_here[bin] =
                cost.after_adding((&mut around, &mut count), (&boxes[bin], &counts[bin]));
        }
        (around, count) = ([empty; 3], [0; 3]);
        for bin in 1..grid.bins {
            let before =
                cost.after_adding((&mut around, &mut count), (&boxes[bin - 1], &counts[bin - 1]));
            let totals = (before + from_here[bin]).to_array();
            for axis in 0..3 {
                let wins =
                    (totals[axis] < lowest) & (count[axis] != 0) & (count[axis] as usize != len);
                (best, lowest) =
                    select_unpredictable(wins, ((axis, bin), totals[axis]), (best, lowest));
            }
        }

        let ((axis, cut), mut sides) = (best, [empty; 2]);
        for (bin, boxes) in boxes[..grid.bins].iter().enumerate() {
            let side = &mut sides[usize::from(bin >= cut)];
            *side = side.min(boxes[axis]);
        }
        Ok((cut != 0).then_some(Cut {
            axis,
            bin: cut,
            sides: [Item(sides[0].to_array()), Item(sides[1].to_array())],
        }))
    }
}

struct Cut {
    axis: usize,
    /// The first of the second side.
    bin: usize,
    sides: [Item; 2],
}

/// Equal bins along each axis, which span the centres of some items.
struct Grid<S: Simd> {
    bins: usize,
    start: f32x4<S>,
    extent: f32x4<S>,
    scale: f32x4<S>,
}

impl<S: Simd> Grid<S> {
    #[inline(always)]
    fn new(simd: S, items: &[Item], most_bins: usize, stop: Stop<'_>) -> Result<Self, Cancelled> {
        let (mut start, mut end) = (f32x4::splat(simd, f32::MAX), f32x4::splat(simd, f32::MIN));
        for run in stop.runs(items) {
            for item in run? {
                (start, end) = (start.min(item.places(simd)), end.max(item.places(simd)));
            }
        }
        let (bins, extent) = ((6 + items.len() / 4).min(most_bins), end - start);
        // A little short, so that the last centre falls in the last bin.
        let scale = f32x4::splat(simd, 0.999 * bins as f32) / extent;
        let scale = scale.is_finite().select(scale, f32x4::splat(simd, 0.0));
        Ok(Self { bins, start, extent, scale })
    }

    #[inline(always)]
    fn bins_of(&self, item: &Item) -> [i32; 4] {
        ((item.places(self.start.simd) - self.start) * self.scale).to_int::<i32x4<S>>().to_array()
    }

    fn longest_axis(&self) -> usize {
        (0..3).max_by(|&a, &b| self.extent[a].total_cmp(&self.extent[b])).unwrap_or(0)
    }
}

struct Cost {
    unit: f32,
    leaf_size: u32,
}

impl Cost {
    /// Adds a bin on each axis to one side, and gives that side's area times its leaves.
    #[inline(always)]
    fn after_adding<S: Simd>(
        &self,
        (around, count): (&mut [f32x8<S>; 3], &mut [u32; 3]),
        (boxes, counts): (&[f32x8<S>; 3], &[u32; 3]),
    ) -> f32x4<S> {
        let mut extents = [around[0].split().0; 3];
        for axis in 0..3 {
            (around[axis], count[axis]) =
                (around[axis].min(boxes[axis]), count[axis] + counts[axis]);
            let (min, negated_max) = around[axis].split();
            extents[axis] = (without_index(min) + negated_max) * self.unit;
        }
        let ([a, b, c], simd) = (extents, extents[0].simd);
        let ((ac_xy, ac_z), (bb_xy, bb_z)) = (a.interleave(c), b.interleave(b));
        let ((x, y), z) = (ac_xy.interleave(bb_xy), ac_z.zip_low(bb_z));
        let leaves = (u32x4::simd_from(simd, [count[0], count[1], count[2], 0])
            + (self.leaf_size - 1))
            >> self.leaf_size.ilog2();
        (x * y + y * z + z * x) * leaves.cast_signed().to_float::<f32x4<S>>()
    }
}

/// An index has the bits of a subnormal number, and arithmetic on those is slow.
#[inline(always)]
fn without_index<S: Simd>(corner: f32x4<S>) -> f32x4<S> {
    f32x4::from_bits(corner.to_bits() & u32x4::simd_from(corner.simd, [!0, !0, !0, 0]))
}
