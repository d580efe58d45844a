//! Orders of points in which neighbours are together.

use rayon::prelude::*;

use crate::blocks::{TASK, map_indices};
use crate::geometry::Bounds;
use crate::geometry::vector::{magnitude, sub};

/// The shortest run that [`in_compact_runs`] makes compact.
const RUN: usize = 16;
const BUCKETS: usize = 256;

/// The place of each index in an `order`.
pub fn places_in(order: &[u32]) -> Vec<u32> {
    let mut places = vec![0; order.len()];
    (0..).zip(order).for_each(|(place, &index)| places[index as usize] = place);
    places
}

/// Whether some points come with neighbours together already, as those of a grid or of a mesh do.
pub fn is_in_order(len: usize, point: impl Fn(usize) -> [f32; 3]) -> bool {
    let gap = |from: usize, step: usize| magnitude(sub(point(from), point((from + step) % len)));
    let some = (0..len).step_by(len / 32 + 1);
    2 * some.clone().filter(|&from| 4.0 * gap(from, RUN - 1) < gap(from, len / 2)).count()
        > some.count()
}

/// The indices of `len` points, in an order in which every aligned run of 16, 64, 256 and so on is
/// compact. It is rougher than [`neighbours_together`], and a few times as quick.
pub fn in_compact_runs(len: usize, point: impl Fn(usize) -> [f32; 3] + Sync) -> Vec<u32> {
    let mut items = map_indices(len, TASK, |index| (point(index), index as u32));
    let mut order = vec![0; len];
    quarter([&mut items, &mut vec![Default::default(); len]], &mut order);
    order
}

/// Sorts `items` into buckets along their longest side, and then does so to each quarter.
fn quarter([items, sorted]: [&mut [([f32; 3], u32)]; 2], order: &mut [u32]) {
    let len = items.len();
    if len <= RUN {
        return order.iter_mut().zip(items).for_each(|(index, item)| *index = item.1);
    }
    // A few points show the extent well enough, and the buckets at its ends take the rest.
    let some = items.iter().step_by(len / 128 + 2).map(|item| item.0);
    let Bounds { min, max } = Bounds::around(some.filter(|it| (it[0] + it[1] + it[2]).is_finite()));
    let (sides, buckets) = (sub(max, min), BUCKETS.min(len / 2));
    let axis = (0..3).max_by(|&a, &b| sides[a].total_cmp(&sides[b])).unwrap_or(0);
    let (start, last) = (min[axis], (buckets - 1) as f32);
    let (scale, mut next) = (last / sides[axis], [0_u32; BUCKETS]);
    for (bucket, item) in order.iter_mut().zip(&*items) {
        *bucket = u32::from(((item.0[axis] - start) * scale).min(last) as u8);
        next[*bucket as usize % BUCKETS] += 1;
    }
    next[..buckets].iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    for (&bucket, item) in order.iter().zip(&*items) {
        let next = &mut next[bucket as usize % BUCKETS];
        (sorted[*next as usize], *next) = (*item, *next + 1);
    }
    let part = RUN * 4_usize.pow(((len - 1) / RUN).ilog2() / 2);
    let parts = sorted.chunks_mut(part).zip(items.chunks_mut(part)).zip(order.chunks_mut(part));
    let go_on = |((items, spare), order)| quarter([items, spare], order);
    if len > 2 * TASK {
        Vec::from_iter(parts).into_par_iter().for_each(go_on)
    } else {
        parts.for_each(go_on)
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
