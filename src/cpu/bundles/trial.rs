//! Tries a path on a few rays from all over a batch, and counts its steps.

use super::{Context, Tally};

/// The most origins or tiles that a path is tried on, and the share of them all that those may be.
const MOST: usize = 16;
const SHARE: usize = 64;

/// What a path is expected to take for a ray, unless that is over `limit`. `attempt` casts a sample,
/// and returns its size.
pub fn cost(
    context: &Context<'_>,
    limit: u64,
    attempt: impl FnOnce(&mut Tally) -> usize,
) -> Option<u64> {
    let mut tally = Tally::default();
    let rays = attempt(&mut tally).max(1) as u64;
    // Rays that are left are further apart than most, and closer to edges.
    let cost = (tally.cost + 2 * context.plain * tally.left.len() as u64) / rays;
    (cost < limit || context.is_forced).then_some(cost)
}

fn sample_len(count: usize) -> usize {
    (count / SHARE).clamp(1, MOST).min(count)
}

/// Some of `count` units.
pub fn sample(count: usize) -> impl Iterator<Item = usize> {
    let len = sample_len(count);
    (0..len).map(move |index| (2 * index + 1) * count / (2 * len))
}

/// The columns and rows of some units in a table.
pub fn scattered(size: [usize; 2]) -> impl Iterator<Item = [usize; 2]> {
    spread(size).take(sample_len(size[0] * size[1]))
}

/// The same for a trial that ends once it has spent its [share](allowance). However soon that is,
/// they lie all over the table.
pub fn spread(size: [usize; 2]) -> impl Iterator<Item = [usize; 2]> {
    // Steps of the plastic ratio and its square never fall into line.
    let place = move |turn: usize, axis: usize| {
        let step = [0.754_877_666, 0.569_840_291][axis];
        ((0.5 + step * turn as f64).fract() * size[axis] as f64) as usize
    };
    (0..MOST.min(size[0] * size[1])).map(move |turn| [place(turn, 0), place(turn, 1)])
}

/// What a trial may spend, if so many `rays` may each take `limit`.
pub fn allowance(limit: u64, rays: usize) -> u64 {
    limit * (rays / SHARE) as u64
}
