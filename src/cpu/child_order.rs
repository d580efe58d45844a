//! The order in which a node's children go on a stack, found with no branch.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, i32x4, mask32x4, u8x16};

use crate::scene::bvh::WIDTH;

#[repr(align(16))]
struct Shuffles<const N: usize>([[u8; 16]; N]);

/// A byte shuffle that brings the children that were `entered` to the front, in the order they have.
#[inline(always)]
pub fn as_they_are<S: Simd>(simd: S, entered: mask32x4<S>) -> u8x16<S> {
    static SHUFFLES: Shuffles<16> = {
        let (mut shuffles, mut index) = ([[0; 16]; 16], 0);
        while index < 16 * WIDTH {
            let (entered, child) = (index / WIDTH, index % WIDTH);
            let before = (entered % (1 << child)).count_ones() as usize;
            move_child(&mut shuffles[entered], child, before);
            index += 1;
        }
        Shuffles(shuffles)
    };
    u8x16::simd_from(simd, SHUFFLES.0[entered.to_bitmask() as usize % 16])
}

/// The same, but with the farthest first. No `entry` may have its sign bit set.
#[inline(always)]
pub fn farthest_first<S: Simd>(entry: f32x4<S>, entered: mask32x4<S>) -> u8x16<S> {
    /// By whether each child is farther than the next, and then than the next but one.
    static SHUFFLES: Shuffles<64> = {
        let (mut shuffles, mut index) = ([[0; 16]; 64], 0);
        while index < 64 * WIDTH {
            let (bits, child) = (index / WIDTH, index % WIDTH);
            let (next, previous) = (!bits >> child & 1, bits >> ((child + 3) % WIDTH) & 1);
            let opposite = (!bits >> (WIDTH + child % 2) ^ child >> 1) & 1;
            move_child(&mut shuffles[bits], child, next + previous + opposite);
            index += 1;
        }
        Shuffles(shuffles)
    };
    // The bits of a distance sort as it does. Its lowest two make way for the child's number, so
    // that none tie, and those that were not entered become negative.
    let numbers = i32x4::simd_from(entry.simd, [0, 1, 2, 3]);
    let keys = (entry.bitcast::<i32x4<S>>() | !entered.to_vector() | 3) ^ numbers;
    let next = keys.simd_gt(keys.rotate_elements_left::<1>()).to_bitmask();
    let opposite = keys.simd_gt(keys.rotate_elements_left::<2>()).to_bitmask();
    u8x16::simd_from(entry.simd, SHUFFLES.0[(next + 16 * opposite) as usize % 64])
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

    fn orders<S: Simd>(simd: S, entry: [f32; 4], entered: u64) -> [[u32; 4]; 2] {
        let entered = mask32x4::from_bitmask(simd, entered);
        [as_they_are(simd, entered), farthest_first(f32x4::simd_from(simd, entry), entered)]
            .map(|shuffle| u32x4::simd_from(simd, [0, 1, 2, 3]).swizzle_dyn(shuffle).to_array())
    }

    #[test]
    fn every_order_of_distances_is_sorted_ties_included() {
        for (digits, entered) in (0..256).flat_map(|digits| (0..16).map(move |it| (digits, it))) {
            let entry = [0, 2, 4, 6].map(|shift| (digits >> shift & 3) as f32);
            let [kept, sorted] = dispatch!(Level::new(), simd => orders(simd, entry, entered));
            let mut expected: Vec<u32> = (0..4).filter(|child| entered >> child & 1 != 0).collect();
            assert!(kept.starts_with(&expected));
            expected.sort_by(|&a, &b| entry[b as usize].total_cmp(&entry[a as usize]));
            assert!(sorted.starts_with(&expected), "{entry:?}, {entered:04b}: {sorted:?}");
        }
    }
}
