//! Lines of words and numbers that are separated by spaces.

use super::number::parse_f64;

/// Whether these are only spaces, or the end-of-file marks of DOS and C.
pub fn is_padding(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| byte.is_ascii_whitespace() || matches!(byte, 0 | 0x1a))
}

#[inline]
pub fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

#[inline]
pub fn parse_number(word: &[u8]) -> Option<f64> {
    // Some exporters print the decimal comma of their user's language.
    parse_f64(word)
        .or_else(|| parse_f64(String::from_utf8_lossy(word).replace(',', ".").as_bytes()))
}
