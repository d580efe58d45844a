//! What every text format shares: decoding, lines and numbers.

mod decode;
mod lines;
mod number;
mod words;

pub use decode::{decode, is_utf16};
pub use lines::Lines;
pub use number::{is_hash_of_number, parse_f64};
pub use words::{is_padding, parse_number, words};

/// Text from a file, made short and printable for a message.
pub fn excerpt(text: &[u8]) -> String {
    const SHOWN: usize = 48;
    let shown = String::from_utf8_lossy(&text[..text.len().min(SHOWN)]);
    format!("{shown:?}{}", if text.len() > SHOWN { "..." } else { "" })
}

/// A library's message, which may quote any amount of a file.
pub fn shortened(message: &str) -> String {
    const SHOWN: usize = 160;
    match message.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("{}...", &message[..end]),
        None => message.to_owned(),
    }
}
