//! JSON text to numbers, strings and lists.

use std::fmt::{self, Display};

use serde_json::value::RawValue;

use crate::io::text::parse_f64;

/// A value that can be read from JSON text.
pub trait FromJson<'a>: Sized {
    fn from_json(value: &'a RawValue) -> Result<Self, Mismatch<'a>>;

    /// A shortcut for the text of a number, which need not succeed.
    fn from_number(_: &str) -> Option<Self> {
        None
    }
}

/// The innermost value that is not what it should be.
pub struct Mismatch<'a> {
    pub value: &'a RawValue,
    expected: String,
}

impl<'a> Mismatch<'a> {
    pub fn new(value: &'a RawValue, expected: impl Display) -> Self {
        Self { value, expected: expected.to_string() }
    }
}

impl Display for Mismatch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 48;
        let mut text = self.value.get().chars().filter(|it| !it.is_control());
        let shown: String = text.by_ref().take(SHOWN).collect();
        let more = if text.next().is_some() { "..." } else { "" };
        write!(f, "holds {shown}{more}; use {}", self.expected)
    }
}

impl<'a> FromJson<'a> for &'a RawValue {
    fn from_json(value: &'a RawValue) -> Result<Self, Mismatch<'a>> {
        Ok(value)
    }
}

impl<'a> FromJson<'a> for String {
    fn from_json(value: &'a RawValue) -> Result<Self, Mismatch<'a>> {
        serde_json::from_str(value.get()).map_err(|_| Mismatch::new(value, "text in quotes"))
    }
}

impl<'a> FromJson<'a> for bool {
    fn from_json(value: &'a RawValue) -> Result<Self, Mismatch<'a>> {
        value.get().parse().map_err(|_| Mismatch::new(value, "true or false"))
    }
}

impl<'a> FromJson<'a> for f32 {
    fn from_json(value: &'a RawValue) -> Result<Self, Mismatch<'a>> {
        value.get().parse().map_err(|_| Mismatch::new(value, "a plain number"))
    }
}

impl<'a> FromJson<'a> for f64 {
    fn from_json(value: &'a RawValue) -> Result<Self, Mismatch<'a>> {
        Self::from_number(value.get()).ok_or_else(|| Mismatch::new(value, "a plain number"))
    }

    fn from_number(text: &str) -> Option<Self> {
        parse_f64(text.as_bytes())
    }
}

impl<'a> FromJson<'a> for u32 {
    fn from_number(text: &str) -> Option<Self> {
        text.parse().ok()
    }

    fn from_json(value: &'a RawValue) -> Result<Self, Mismatch<'a>> {
        whole_number(value, Self::MIN, Self::MAX)
    }
}

impl<'a> FromJson<'a> for i32 {
    fn from_json(value: &'a RawValue) -> Result<Self, Mismatch<'a>> {
        whole_number(value, Self::MIN, Self::MAX)
    }
}

/// Takes `2.0` for 2, as exporters that know only floats write it.
fn whole_number<T: TryFrom<i64> + Display>(
    value: &RawValue,
    min: T,
    max: T,
) -> Result<T, Mismatch<'_>> {
    let number = value.get().parse::<f64>().ok().filter(|number| number.fract() == 0.0);
    number
        .and_then(|number| T::try_from(number as i64).ok())
        .ok_or_else(|| Mismatch::new(value, format_args!("a whole number from {min} to {max}")))
}

/// `None` for `null`.
impl<'a, T: FromJson<'a>> FromJson<'a> for Option<T> {
    fn from_json(value: &'a RawValue) -> Result<Self, Mismatch<'a>> {
        (value.get() != "null").then(|| T::from_json(value)).transpose()
    }
}

impl<'a, T: FromJson<'a>> FromJson<'a> for Vec<T> {
    fn from_json(value: &'a RawValue) -> Result<Self, Mismatch<'a>> {
        let items = items(value).ok_or_else(|| Mismatch::new(value, "a list, in brackets"))?;
        items.into_iter().map(T::from_json).collect()
    }
}

impl<'a, T: FromJson<'a> + Copy + Default, const N: usize> FromJson<'a> for [T; N] {
    fn from_json(value: &'a RawValue) -> Result<Self, Mismatch<'a>> {
        if let Some(array) = plain_numbers(value.get()) {
            return Ok(array);
        }
        let items = items(value).filter(|items| items.len() == N);
        let wrong_length = || Mismatch::new(value, format_args!("a list of {N} numbers"));
        let mut array = [T::default(); N];
        for (place, item) in array.iter_mut().zip(items.ok_or_else(wrong_length)?) {
            *place = T::from_json(item)?;
        }
        Ok(array)
    }
}

/// The syntax has been checked already, so it is only a matter of cutting at commas.
fn plain_numbers<'a, T: FromJson<'a> + Copy + Default, const N: usize>(
    list: &str,
) -> Option<[T; N]> {
    let (mut texts, mut array) =
        (list.strip_prefix('[')?.strip_suffix(']')?.split(','), [T::default(); N]);
    for place in &mut array {
        *place = T::from_number(texts.next()?.trim_ascii())?;
    }
    texts.next().is_none().then_some(array)
}

fn items(value: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(value.get()).ok()
}
