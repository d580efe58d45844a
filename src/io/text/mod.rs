//! What every text format shares: decoding, lines and numbers.

mod decode;
mod lines;

pub use decode::{decode, is_utf16};
pub use lines::Lines;

/// Text from a file, made short and printable for a message.
pub fn excerpt(text: &[u8]) -> String {
    const SHOWN: usize = 48;
    let shown = String::from_utf8_lossy(&text[..text.len().min(SHOWN)]);
    format!("{shown:?}{}", if text.len() > SHOWN { "..." } else { "" })
}

/// Parses decimal text straight to the nearest f32, `NaN` and `inf` included.
#[inline]
pub fn parse_f32(text: &[u8]) -> Option<f32> {
    str::from_utf8(text).ok()?.parse().ok()
}
