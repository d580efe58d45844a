//! Orders of points in which neighbours are together.

use bytemuck::{Pod, Zeroable};

use crate::blocks::{TASK, map_indices, map_tasks};
use crate::geometry::Bounds;
use crate::geometry::vector::{magnitude, sub};

/// The longer runs that [`in_compact_runs`] makes compact.
const LONG_RUN: usize = 1024;
/// The most parts that points are cut into at once.
const MOST_PARTS: usize = 12;
const BUCKETS: usize = 256;

/// One of some points.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Placed {
    pub point: [f32; 3],
    pub index: u32,
}

/// The place of each index in an `order`.
pub fn places_in(order: impl ExactSizeIterator<Item = u32>) -> Vec<u32> {
    let mut places = vec![0; order.len()];
    (0..).zip(order).for_each(|(place, index)| places[index as usize] = place);
    places
}

/// Whether some points come with neighbours together already, as those of a grid or of a mesh do.
pub fn is_in_order(len: usize, point: impl Fn(usize) -> [f32; 3]) -> bool {
    let gap = |from: usize, step: usize| magnitude(sub(point(from), point((from + step) % len)));
    let some = (0..len).step_by(len / 32 + 1);
    2 * some.clone().filter(|&from| 4.0 * gap(from, 15) < gap(from, len / 2)).count() > some.count()
}

/// `len` points in an order in which every aligned run of `RUN`, and of 1,024, is compact. It is
/// rougher than [`neighbours_together`], and many times as quick.
pub fn in_compact_runs<const RUN: usize>(
    len: usize,
    point: impl Fn(usize) -> [f32; 3] + Sync,
) -> Vec<Placed> {
    let mut items = map_indices(len, TASK, |it| Placed { point: point(it), index: it as u32 });
    cut_up::<RUN>([&mut items, &mut bytemuck::zeroed_vec(len)], &mut vec![0; len], true);
    items
}

/// Sorts `items` into buckets along their longest side, and then does so to each of a few parts. Each
/// round moves them to the other slice. In the end they are in the first if they should `stay`.
fn cut_up<const RUN: usize>([items, spare]: [&mut [Placed]; 2], keys: &mut [u8], stay: bool) {
    let len = items.len();
    let Some(&run) = [LONG_RUN, RUN].iter().find(|&&run| len > run) else {
        if !stay {
            spare.copy_from_slice(items);
        }
        return;
    };
    // A few points show the extent well enough, and the buckets at its ends take the rest.
    let some = items.iter().step_by(len / 48 + 6).map(|item| item.point);
    let Bounds { min, max } = Bounds::around(some.filter(|it| (it[0] + it[1] + it[2]).is_finite()));
    let (sides, buckets, mut axes) = (sub(max, min), BUCKETS.min(len / 4), [0, 1, 2]);
    axes.sort_by(|&a, &b| sides[b].total_cmp(&sides[a]));
    let (axis, [long, wide, deep]) = (axes[0], axes.map(|axis| sides[axis]));

    let span = [min[axis], (buckets - 1) as f32 / long, (buckets - 1) as f32];
    [find_buckets::<0>, find_buckets::<1>, find_buckets::<2>][axis](items, span, keys);
    let mut next = [0_u32; BUCKETS];
    keys.iter().for_each(|&key| next[usize::from(key)] += 1);
    next[..buckets].iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    for (item, &key) in items.iter().zip(&*keys) {
        let next = &mut next[usize::from(key)];
        (spare[*next as usize], *next) = (*item, *next + 1);
    }

    // So many slabs make squares of points on a sheet, or cubes of those that fill their box.
    let runs = len.div_ceil(run);
    let per_side = runs as f32 * long / wide;
    let slabs = per_side.sqrt().min((per_side * long / deep).cbrt() * 1.3);
    let part = run * runs.div_ceil((slabs.round() as usize).clamp(2, MOST_PARTS));
    let parts = spare.chunks_mut(part).zip(items.chunks_mut(part)).zip(keys.chunks_mut(part));
    let go_on = |((items, spare), keys)| cut_up::<RUN>([items, spare], keys, !stay);
    if len > 2 * TASK {
        map_tasks(parts.collect(), go_on);
    } else {
        parts.for_each(go_on)
    }
}

fn find_buckets<const AXIS: usize>(
    items: &[Placed],
    [start, scale, last]: [f32; 3],
    keys: &mut [u8],
) {
    for (key, item) in keys.iter_mut().zip(items) {
        // Unlike `clamp` and `as`, this is quick in SIMD. Adding 2²³ leaves a whole number in the lowest bits.
        let place = (item.point[AXIS] - start) * scale;
        let place = if place > 0.0 { place } else { 0.0 };
        *key = (if place < last { place } else { last } + (1 << 23) as f32).to_bits() as u8;
    }
}

/// The indices of `points`, in the order of the leaves of a k-d tree. Unlike a Z curve, it does
/// not jump within a run, and a far outlier does not coarsen it.
pub fn neighbours_together<const N: usize>(points: impl Iterator<Item = [f32; N]>) -> Vec<u32> {
    let mut items: Vec<([f32; N], u32)> = points.zip(0..).collect();
    split(&mut items);
    items.into_iter().map(|(_, index)| index).collect()
}

fn split<const N: usize>(items: &mut [([f32; N], u32)]) {
    if items.len() <= 4 {
        return;
    }
    let (mut low, mut high) = ([f32::MAX; N], [f32::MIN; N]);
    for (point, _) in &*items {
        for axis in 0..N {
            (low[axis], high[axis]) = (low[axis].min(point[axis]), high[axis].max(point[axis]));
        }
    }
    let longer = |a: &usize, b: &usize| (high[*a] - low[*a]).total_cmp(&(high[*b] - low[*b]));
    let (axis, middle) = ((0..N).max_by(longer).unwrap_or(0), items.len().next_power_of_two() / 2);
    items.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (first, rest) = items.split_at_mut(middle);
    split(first);
    split(rest);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_compact_and_hold_every_point_whatever_strays_there_are() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut points = Vec::from_iter((0..20_000).map(|_| [random.f32(), 0.0, random.f32()]));
        points[5..8].copy_from_slice(&[[f32::NAN; 3], [1e30, 0.0, 0.0], [0.0, f32::INFINITY, 0.0]]);
        let sorted = in_compact_runs::<32>(points.len(), |index| points[index]);
        let mut indices = Vec::from_iter(sorted.iter().map(|it| it.index));
        indices.sort_unstable();
        assert!(indices.into_iter().eq(0..20_000));
        for run in [LONG_RUN, 32] {
            let mut widths = Vec::from_iter(
                sorted
                    .chunks(run)
                    .map(|it| Bounds::around(it.iter().map(|it| it.point)).diagonal()),
            );
            widths.sort_by(f32::total_cmp);
            let of_a_square = (2.0 * run as f32 / 20_000.0).sqrt();
            assert!(widths[widths.len() * 3 / 4] < 1.3 * of_a_square, "{run}: {widths:?}");
        }
    }

    #[test]
    fn a_shuffled_grid_comes_out_in_squares() {
        let mut grid: Vec<[f32; 2]> =
            (0..1024).map(|i| [(i % 32) as f32, (i / 32) as f32]).collect();
        fastrand::Rng::with_seed(1).shuffle(&mut grid);
        for run in neighbours_together(grid.iter().copied()).chunks(16) {
            let square = |&index: &u32| grid[index as usize].map(|value| value as u32 / 4);
            assert!(run.iter().all(|index| square(index) == square(&run[0])), "{run:?}");
        }
    }
}
