//! The one place where bytes become text.

use std::io::Read;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::io::stream::Stream;

pub type Text<R> = DecodeReaderBytes<Stream<R>, Vec<u8>>;

/// Turns UTF-16 into UTF-8, and drops a byte-order mark. Other bytes pass as they are: numbers and
/// keywords are ASCII in every code page.
pub fn decode<R: Read>(input: Stream<R>) -> Text<R> {
    DecodeReaderBytesBuilder::new()
        .encoding(unmarked_utf16(input.head()))
        .utf8_passthru(true)
        .strip_bom(true)
        .build(input)
}

/// Whether the zero bytes in `head` are halves of characters.
pub fn is_utf16(head: &[u8]) -> bool {
    matches!(head, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) || unmarked_utf16(head).is_some()
}

/// The decoder knows UTF-16 only by its mark, and the formats promise to read it without one too.
fn unmarked_utf16(head: &[u8]) -> Option<&'static Encoding> {
    match head {
        [1..=127, 0, 1..=127, 0, ..] => Some(UTF_16LE),
        [0, 1..=127, 0, 1..=127, ..] => Some(UTF_16BE),
        _ => None,
    }
}
