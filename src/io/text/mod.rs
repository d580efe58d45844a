//! What every text format shares: decoding, lines and numbers.

mod decode;
mod lines;
mod number;

pub use decode::{decode, is_utf16};
pub use lines::Lines;
pub use number::{parse_f32, parse_f64};

/// Text from a file, made short and printable for a message.
pub fn excerpt(text: &[u8]) -> String {
    const SHOWN: usize = 48;
    let shown = String::from_utf8_lossy(&text[..text.len().min(SHOWN)]);
    format!("{shown:?}{}", if text.len() > SHOWN { "..." } else { "" })
}
