//! Numbers in f64 that carry a bound on what f32 arithmetic can make of them.
//!
//! The model is WGSL's: each operation rounds up or down, sums may be reordered, a product may be
//! fused into a sum, and subnormals may be flushed.

use std::fmt;
use std::ops::{BitAnd, BitOr, Neg, Not};

/// The relative error of one rounding in either direction, 2^-23. The extra thousandth covers
/// products of errors and the reference's own rounding in f64.
pub const ULP: f64 = 1.001 * f32::EPSILON as f64;
/// A division within 2.5 ULP, which may be a reciprocal followed by a rounded product.
pub const DIVISION: f64 = 3.5 * ULP;
/// The most that flushing one subnormal loses, 2^-126.
pub const FLUSH: f64 = f32::MIN_POSITIVE as f64;
/// WGSL promises nothing for a divisor above this, 2^126, and a sum of such values may overflow.
pub const HUGE: f64 = 1.0 / FLUSH;

/// A true value, and how far an honest f32 computation of it can stray.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Approx {
    pub value: f64,
    pub error: f64,
}

impl Approx {
    pub const ZERO: Self = Self::exact(0.0);
    pub const ONE: Self = Self::exact(1.0);

    pub const fn exact(value: f64) -> Self {
        Self { value, error: 0.0 }
    }

    /// An input, which a device may read as zero if it is subnormal.
    #[inline]
    pub fn input(value: f32) -> Self {
        let value = f64::from(value);
        Self { value, error: if value.abs() < FLUSH { value.abs() } else { 0.0 } }
    }

    /// An f64 that a device is given as the nearest f32.
    pub fn narrowed(value: f64) -> Self {
        let given = Self::input(value as f32);
        Self { value, error: given.error + (given.value - value).abs() }
    }

    /// The largest magnitude that the computed value can have.
    #[inline]
    pub fn size(self) -> f64 {
        self.value.abs() + self.error
    }

    /// Whether the computed value is sure to be finite. False for NaN.
    #[inline]
    pub fn is_bounded(self) -> bool {
        self.size() <= HUGE
    }

    #[inline]
    pub fn span(self) -> Span {
        Span { low: self.value - self.error, high: self.value + self.error }
    }

    /// Allows a further relative error and a flush. A certain zero stays one.
    #[inline]
    pub fn blurred(self, share: f64) -> Self {
        let size = self.size();
        if size == 0.0 { self } else { Self { error: self.error + share * size + FLUSH, ..self } }
    }

    /// A constant worked out in f64 and stored as the nearest f32.
    pub fn stored(self) -> Self {
        if self.error == 0.0 && cannot_round([self.value]) { self } else { self.blurred(ULP / 2.0) }
    }

    /// One rounded product.
    #[inline]
    pub fn times(self, other: Self) -> Self {
        Self::dot([self], [other])
    }

    /// One rounded difference.
    #[inline]
    pub fn minus(self, other: Self) -> Self {
        let difference = Self { value: self.value - other.value, error: self.error + other.error };
        let is_exact = difference.error == 0.0 && cannot_round([self.value, -other.value]);
        if is_exact { difference } else { difference.blurred(ULP) }
    }

    /// A sum of products, in any order, fused or not.
    #[inline]
    pub fn dot<const N: usize>(a: [Self; N], b: [Self; N]) -> Self {
        let sum = Sum::new(&a, &b);
        if sum.is_exact(&a, &b) {
            return Self::exact(sum.value);
        }
        // A term is rounded as a product, and then at most once for each other term.
        let terms = f64::from(sum.terms);
        let error = sum.carried + terms * (ULP * sum.size + 2.0 * FLUSH);
        Self { value: sum.value, error: if sum.size <= HUGE { error } else { f64::INFINITY } }
    }
}

impl Neg for Approx {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self { value: -self.value, ..self }
    }
}

/// A sum of products, before any rounding of its own.
#[derive(Clone, Copy, Default)]
pub struct Sum {
    pub value: f64,
    /// The error that the factors bring with them.
    pub carried: f64,
    /// The sum of the terms' largest magnitudes.
    pub size: f64,
    /// How many terms may be other than zero.
    terms: u32,
}

impl Sum {
    #[inline]
    pub fn new<const N: usize>(a: &[Approx; N], b: &[Approx; N]) -> Self {
        let mut sum = Self::default();
        for (a, b) in a.iter().zip(b) {
            let size = a.size() * b.size();
            sum.value += a.value * b.value;
            sum.carried += a.error * b.size() + a.value.abs() * b.error;
            sum.size += size;
            sum.terms += u32::from(size != 0.0);
        }
        sum
    }

    /// Whether every order of evaluation gives `value` itself.
    #[inline]
    pub fn is_exact<const N: usize>(&self, a: &[Approx; N], b: &[Approx; N]) -> bool {
        self.carried == 0.0 && cannot_round((0..N).map(|i| a[i].value * b[i].value))
    }
}

/// Whether the terms and all their partial sums are normal f32s. They are if they lie on one grid
/// and span no more than 2^24 of its steps.
#[inline]
fn cannot_round(terms: impl IntoIterator<Item = f64>) -> bool {
    const STEPS: f64 = (1u32 << f32::MANTISSA_DIGITS) as f64;
    let (mut step, mut above, mut below) = (f64::INFINITY, 0.0, 0.0);
    for term in terms {
        if f64::from(term as f32) != term {
            return false;
        }
        if term != 0.0 {
            step = step.min(lowest_bit(term));
            *(if term > 0.0 { &mut above } else { &mut below }) += term.abs();
        }
    }
    step >= FLUSH && f64::max(above, below) <= HUGE.min(step * STEPS)
}

/// The largest power of two that divides `value`.
fn lowest_bit(value: f64) -> f64 {
    const FRACTION: u64 = (1 << 52) - 1;
    let bits = value.abs().to_bits();
    if bits & FRACTION == 0 { value.abs() } else { value.abs() - f64::from_bits(bits & (bits - 1)) }
}

/// A closed interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub low: f64,
    pub high: f64,
}

impl Span {
    pub const ANY: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    /// Whether a value in this span is at least one in `other`.
    #[inline]
    pub fn is_at_least(self, other: Self) -> Truth {
        Truth::new(self.low >= other.high, self.high < other.low)
    }

    /// Whether a value in this span is less than one in `other`.
    #[inline]
    pub fn is_below(self, other: Self) -> Truth {
        Truth::new(self.high < other.low, self.low >= other.high)
    }

    /// The part that lies in `other` too. It contains nothing if they are apart.
    #[inline]
    pub fn within(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    /// False for NaN.
    #[inline]
    pub fn contains(self, value: f32) -> bool {
        (self.low..=self.high).contains(&f64::from(value))
    }

    /// Moves both ends outwards by a share of their magnitude.
    #[inline]
    pub fn stretched(self, share: f64) -> Self {
        Self { low: self.low - share * self.low.abs(), high: self.high + share * self.high.abs() }
    }

    #[inline]
    pub fn widened(self, margin: f64) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (low, high) = (self.low as f32, self.high as f32);
        if low == high { write!(f, "= {low:?}") } else { write!(f, "from {low:?} to {high:?}") }
    }
}

/// The answer to a question that rounding may leave open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    No,
    Maybe,
    Yes,
}

impl Truth {
    #[inline]
    pub fn new(surely: bool, surely_not: bool) -> Self {
        match (surely, surely_not) {
            (true, _) => Self::Yes,
            (_, true) => Self::No,
            _ => Self::Maybe,
        }
    }

    #[inline]
    pub fn allows(self, answer: bool) -> bool {
        self != Self::from(!answer)
    }
}

impl From<bool> for Truth {
    #[inline]
    fn from(surely: bool) -> Self {
        if surely { Self::Yes } else { Self::No }
    }
}

impl BitAnd for Truth {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        self.min(other)
    }
}

impl BitOr for Truth {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.max(other)
    }
}

impl Not for Truth {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self::new(self == Self::No, self == Self::Yes)
    }
}

/// The largest magnitude among the components.
#[inline]
pub fn largest([x, y, z]: [f64; 3]) -> f64 {
    greater(x.abs(), greater(y.abs(), z.abs()))
}

/// `f64::max` without its handling of NaN, so that it is one instruction.
#[inline]
pub fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline]
pub fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}
