//! The order in which a node's children go on a stack, found with no branch.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, i32x4, mask32x4, u8x16};

use crate::scene::bvh::WIDTH;

/// A child's key: the bits of where a ray enters it, which sort as that distance does, or a negative
/// number if it is not `entered`. The lowest two bits make way for its lane, so that none tie.
///
/// No `entry` may have its sign bit set.
#[inline(always)]
pub fn keys<S: Simd>(entry: f32x4<S>, entered: mask32x4<S>) -> i32x4<S> {
    (entry.bitcast::<i32x4<S>>() | !entered.to_vector() | 3)
        ^ i32x4::simd_from(entry.simd, [3, 2, 1, 0])
}

/// No later than where the children with these keys are entered.
#[inline(always)]
pub fn entries<S: Simd>(keys: S::i32s) -> S::f32s {
    (keys & !3).bitcast()
}

/// The order that leaves the first of the children that were `entered` on top, whatever its distance.
#[inline(always)]
pub fn by_lane(entered: u32) -> u32 {
    64 + entered
}

/// The order of one node's keys, as a bit for each of their six pairs.
#[inline(always)]
pub fn order_of<S: Simd>(keys: i32x4<S>) -> u32 {
    let next = keys.simd_gt(keys.rotate_elements_left::<1>()).to_bitmask();
    let opposite = keys.simd_gt(keys.rotate_elements_left::<2>()).to_bitmask();
    (next + 16 * opposite) as u32 % 64
}

/// The same for a node in each lane.
#[inline(always)]
pub fn orders_of<S: Simd>([a, b, c, d]: [S::i32s; 4]) -> S::i32s {
    let mut bits = a.simd_gt(b).to_vector() & 1;
    for (bit, (left, right)) in (1..).zip([(b, c), (c, d), (d, a), (a, c), (b, d)]) {
        bits |= left.simd_gt(right).to_vector() & (1 << bit);
    }
    bits
}

/// The byte shuffle that puts children in an order, the one to visit next last, as on a stack.
/// Those that were not entered come after it.
#[inline(always)]
pub fn shuffle<S: Simd>(simd: S, order: u32) -> u8x16<S> {
    #[repr(align(16))]
    struct Shuffles([[u8; 16]; 128]);
    static SHUFFLES: Shuffles = {
        let (mut shuffles, mut index) = ([[0; 16]; 128], 0);
        while index < 64 * WIDTH {
            let (bits, child) = (index / WIDTH, index % WIDTH);
            // Its place is the number of children with larger keys.
            let (next, previous) = (!bits >> child & 1, bits >> ((child + 3) % WIDTH) & 1);
            let opposite = (!bits >> (WIDTH + child % 2) ^ child >> 1) & 1;
            move_child(&mut shuffles[bits], child, next + previous + opposite);
            if bits < 16 && bits >> child & 1 != 0 {
                move_child(
                    &mut shuffles[64 + bits],
                    child,
                    (bits >> child).count_ones() as usize - 1,
                );
            }
            index += 1;
        }
        Shuffles(shuffles)
    };
    u8x16::simd_from(simd, SHUFFLES.0[order as usize % 128])
}

const fn move_child(shuffle: &mut [u8; 16], child: usize, place: usize) {
    let mut byte = 0;
    while byte < 4 {
        shuffle[4 * place + byte] = (4 * child + byte) as u8;
        byte += 1;
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch, u32x4};

    use super::*;

    fn sorted<S: Simd>(simd: S, entry: [f32; 4], entered: u64) -> [u32; 4] {
        let keys = keys(f32x4::simd_from(simd, entry), mask32x4::from_bitmask(simd, entered));
        let in_lanes = orders_of::<S>(keys.to_array().map(|key| S::i32s::splat(simd, key)));
        assert_eq!(in_lanes[0] as u32, order_of(keys));
        u32x4::simd_from(simd, [0, 1, 2, 3]).swizzle_dyn(shuffle(simd, order_of(keys))).to_array()
    }

    #[test]
    fn every_order_of_distances_is_sorted_ties_included() {
        for (digits, entered) in (0..256).flat_map(|digits| (0..16).map(move |it| (digits, it))) {
            let entry = [0, 2, 4, 6].map(|shift| (digits >> shift & 3) as f32);
            let sorted = dispatch!(Level::new(), simd => sorted(simd, entry, entered));
            let mut expected: Vec<u32> = (0..4).filter(|child| entered >> child & 1 != 0).collect();
            expected.sort_by_key(|&child| std::cmp::Reverse((entry[child as usize] as u32, child)));
            assert!(sorted.starts_with(&expected), "{entry:?}, {entered:04b}: {sorted:?}");
        }
    }
}
