//! Inputs and assertions that the unit tests share.

use bytemuck::Pod;

/// Values made of floats of every kind: ordinary, whole, tiny, huge, special and random bits.
pub fn awkward<T: Pod>(seed: u64, len: usize) -> Vec<T> {
    const SPECIAL: [f32; 10] = [
        0.0,
        -0.0,
        1.0,
        f32::INFINITY,
        f32::NAN,
        f32::MAX,
        f32::MIN_POSITIVE,
        1e-45,
        1e-44,
        1.2e-44,
    ];
    let mut random = fastrand::Rng::with_seed(seed);
    let mut floats = Vec::new();
    for _ in 0..len {
        let usual = random.u8(..8);
        for _ in 0..size_of::<T>() / 4 {
            let kind = if random.u8(..8) == 0 { random.u8(..8) } else { usual };
            let magnitude = match kind {
                0 => f32::from_bits(random.u32(..)),
                1 => SPECIAL[random.usize(..SPECIAL.len())],
                2 => f32::from_bits(random.u32(..0x0200_0000)),
                3 => f32::from(random.u8(..4)),
                _ => random.f32() * 10.0,
            };
            floats.push(if random.bool() { magnitude } else { -magnitude });
        }
    }
    bytemuck::pod_collect_to_vec(&floats)
}

/// Any NaN equals any NaN.
#[track_caller]
pub fn assert_same_bits(found: &[f32], expected: &[f32]) {
    assert_eq!(found.len(), expected.len());
    for (index, (a, b)) in found.iter().zip(expected).enumerate() {
        let same = a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan());
        assert!(same, "item {index} of {} is {a:e}, not {b:e}", found.len());
    }
}
