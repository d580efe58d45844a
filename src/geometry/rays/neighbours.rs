//! An order of points in which every aligned run of 4, 8, 16 and so on is compact.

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
