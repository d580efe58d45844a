//! Undoes the differences that a TIFF's rows are stored as, to compress better.

use tiff::tags::Predictor;

/// Leaves `row` with samples of `size` bytes, and returns whether they are big-endian.
pub fn undo(predictor: Predictor, row: &mut Vec<u8>, size: usize, is_big_endian: bool) -> bool {
    match predictor {
        Predictor::Horizontal => {
            match size {
                1 => accumulate::<1>(row, is_big_endian),
                2 => accumulate::<2>(row, is_big_endian),
                4 => accumulate::<4>(row, is_big_endian),
                _ => accumulate::<8>(row, is_big_endian),
            }
            false
        }
        // The row has every sample's highest byte first, whatever the file's byte order.
        Predictor::FloatingPoint => {
            accumulate::<1>(row, false);
            let mut samples = vec![0; row.len()];
            for (place, plane) in row.chunks(row.len() / size).enumerate() {
                samples.chunks_mut(size).zip(plane).for_each(|(it, &byte)| it[place] = byte);
            }
            *row = samples;
            true
        }
        _ => is_big_endian,
    }
}

/// Replaces integers of `N` bytes by their running sums, which are little-endian.
fn accumulate<const N: usize>(row: &mut [u8], is_big_endian: bool) {
    let mut sum = 0_u64;
    for sample in row.as_chunks_mut::<N>().0 {
        if is_big_endian {
            sample.reverse();
        }
        let mut wide = [0; 8];
        wide[..N].copy_from_slice(sample);
        sum = sum.wrapping_add(u64::from_le_bytes(wide));
        sample.copy_from_slice(&sum.to_le_bytes()[..N]);
    }
}
