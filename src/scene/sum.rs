//! What the rays of one origin of a fan add up to. Twin of `shaders/total.wgsl`.
//!
//! Weights are added as integers wide enough for any f32, as in Kulisch's long accumulator, and
//! rounded once at the end. So no order of threads or chunks can change a bit.

use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};

use bytemuck::{Pod, Zeroable};

use crate::blocks::{TASK, map_indices};

/// Words of 32 bits, from 2^-149 up: 277 bits for a weight, 32 for their number, and a sign.
pub(crate) const WEIGHT_WORDS: usize = 10;

/// What the rays of one origin of a fan hit. It is 8 bytes, the same on the host and the device:
/// a u32, then an f32.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sum {
    hits: u32,
    weight: f32,
}

impl Sum {
    /// A sum found by other code, for [`verify`](crate::verify) to judge.
    pub const fn new(hits: u32, weight: f32) -> Self {
        Self { hits, weight }
    }

    /// How many of the rays hit anything.
    pub const fn hits(&self) -> u32 {
        self.hits
    }

    /// The exact sum of those rays' weights, rounded to the nearest f32.
    pub const fn weight(&self) -> f32 {
        self.weight
    }

    /// Whether the device gave up on one of the rays, so that the sum is unknown.
    ///
    /// Only embedded casts return such results: [`Caster`](crate::Caster) casts them again.
    pub const fn is_unfinished(&self) -> bool {
        self.hits == u32::MAX
    }
}

/// A [`Sum`] that is not yet rounded.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Total {
    hits: u32,
    /// Each word keeps its carries, so that adding needs no loop.
    words: [i64; WEIGHT_WORDS],
}

/// A [`Total`] as a kernel writes it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
#[cfg_attr(not(own_device), allow(dead_code, reason = "only a device needs it"))]
pub(crate) struct DeviceTotal {
    pub hits: u32,
    pub is_unfinished: u32,
    /// In two's complement, the lowest first.
    pub words: [u32; WEIGHT_WORDS],
}

impl From<&DeviceTotal> for Total {
    fn from(total: &DeviceTotal) -> Self {
        let mut words = total.words.map(i64::from);
        words[WEIGHT_WORDS - 1] = total.words[WEIGHT_WORDS - 1].cast_signed().into();
        Self { hits: total.hits, words }
    }
}

impl Total {
    /// Adds a ray that hit.
    #[inline]
    pub fn add(&mut self, weight: f32) {
        let (bits, exponent) = (weight.to_bits(), weight.to_bits() >> 23 & 0xff);
        let mantissa = i64::from(bits & 0x7f_ffff | u32::from(exponent > 0) << 23);
        let shift = exponent.saturating_sub(1) as usize;
        let sign = if weight < 0.0 { -1 } else { 1 };
        let value = (sign * mantissa) << (shift % 32);
        self.hits += 1;
        self.words[shift / 32] += value & 0xffff_ffff;
        self.words[shift / 32 + 1] += value >> 32;
    }

    pub fn merge(&mut self, other: &Self) {
        self.hits += other.hits;
        self.words.iter_mut().zip(other.words).for_each(|(word, other)| *word += other);
    }

    pub fn round(&self) -> Sum {
        let carried = |sign: i64| {
            let mut carry = 0;
            let words = self.words.map(|word| {
                let sum = sign * word + carry;
                carry = sum >> 32;
                sum as u32
            });
            (words, carry < 0)
        };
        let (words, sign) = match carried(1) {
            (words, false) => (words, 1.0),
            (_, true) => (carried(-1).0, -1.0),
        };
        let top = words.iter().rposition(|&word| word != 0).unwrap_or(0).max(1);
        // What lies below the top two words can only break a tie.
        let sticky = u64::from(words[..top - 1].iter().any(|&word| word != 0));
        let window = u64::from(words[top]) << 32 | u64::from(words[top - 1]) | sticky;
        let unit = f64::from_bits((1023 - 149 + 32 * (top as u64 - 1)) << 52);
        Sum { hits: self.hits, weight: (sign * f64::from(window as f32) * unit) as f32 }
    }
}

/// Whether f64 holds every sum of some of these weights, which is then their [`Total`] in any order.
pub(crate) fn adds_exactly_in_f64(weights: &[f32]) -> bool {
    let sizes = || weights.iter().map(|it| f64::from(it.abs())).filter(|&it| it > 0.0);
    // Each is a multiple of a step that is more than 2⁻²⁴ of the least, and f64 holds 2⁵³ steps.
    sizes().sum::<f64>() < sizes().fold(f64::MAX, f64::min) * f64::from(1 << 28)
}

/// What a question keeps of each origin's total: the whole [`Sum`], or only its weight.
pub trait Rounded:
    Copy + Default + Debug + Send + Sync + UnwindSafe + RefUnwindSafe + 'static
{
    fn of(sum: Sum) -> Self;
}

impl Rounded for Sum {
    fn of(sum: Sum) -> Self {
        sum
    }
}

impl Rounded for f32 {
    fn of(sum: Sum) -> Self {
        sum.weight
    }
}

/// The sums of some consecutive rays of a fan, one for each origin.
#[derive(Clone, Debug, Default)]
pub struct Totals<T = Sum> {
    pub(crate) sums: Vec<T>,
    /// The first and the last before rounding, since their origins may have more rays elsewhere.
    ends: [Total; 2],
    /// Whether the last origin has rays yet to come.
    is_open: bool,
}

impl<T: Rounded> Totals<T> {
    pub(crate) fn new(len: usize, total: impl Fn(usize) -> Total + Sync, is_open: bool) -> Self {
        let ends = len.checked_sub(1).map(|last| [total(0), total(last)]).unwrap_or_default();
        Self { sums: map_indices(len, TASK, |row| T::of(total(row).round())), ends, is_open }
    }

    /// Adds the sums of origins that have no rays elsewhere.
    pub(crate) fn append_whole_rows(&mut self, sums: Vec<T>) {
        match self.sums.is_empty() {
            true => self.sums = sums,
            false => self.append(&Self { sums, ..Self::default() }),
        }
    }

    /// The first origin's, before rounding.
    #[cfg(own_device)]
    pub(crate) fn first(&self) -> Total {
        self.ends[0]
    }

    /// Adds the sums of the next rays.
    pub(crate) fn append(&mut self, next: &Self) {
        let Some((&(mut sum), rest)) = next.sums.split_first() else { return };
        let mut joint = next.ends[0];
        if self.is_open {
            joint.merge(&self.ends[1]);
            self.sums.pop();
            sum = T::of(joint.round());
        }
        let first = if self.sums.is_empty() { joint } else { self.ends[0] };
        self.ends = [first, if rest.is_empty() { joint } else { next.ends[1] }];
        self.sums.push(sum);
        self.sums.extend_from_slice(rest);
        self.is_open = next.is_open;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sum(weights: &[f32]) -> f32 {
        let mut total = Total::default();
        for &weight in weights {
            total.add(weight);
        }
        assert_eq!(total.round().hits(), weights.len() as u32);
        total.round().weight()
    }

    #[test]
    fn nothing_is_lost_between_the_largest_weight_and_the_smallest() {
        let least = f32::from_bits(1);
        assert_eq!(sum(&[f32::MAX, f32::MAX, -least, -f32::MAX, -f32::MAX]), -least);
        assert_eq!(sum(&[f32::MAX, f32::MAX]), f32::INFINITY);
        assert_eq!(sum(&[]).to_bits(), 0);
    }

    #[test]
    fn a_tie_goes_to_even_unless_anything_at_all_breaks_it() {
        let (big, next) = (16_777_216.0, 16_777_218.0);
        assert_eq!(sum(&[big, 1.0]), big);
        assert_eq!(sum(&[big, 1.0, 1e-40]), next);
        assert_eq!(sum(&[-next, -1.0, 1e-40]), -next);
    }

    #[test]
    fn two_weights_add_as_f32_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100_000 {
            let a = random.u32(..0x7f00_0000);
            let b = a.saturating_sub(random.u32(..30 << 23)) | random.u32(..2) << 31;
            let [a, b] = [a, b].map(f32::from_bits);
            assert_eq!(sum(&[a, b]), a + b, "{a:e} + {b:e}");
        }
    }
}
