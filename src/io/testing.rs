//! Sample files for the readers' tests, whole and damaged.

use std::io::Cursor;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::Input;

/// Reads as a file with this name and content does.
pub fn in_memory<'a>(name: &str, bytes: &'a [u8]) -> Input<Cursor<&'a [u8]>> {
    Input::seekable(name, Cursor::new(bytes))
}

/// The most memory that `work` holds at once, on this thread.
pub fn peak_bytes(work: impl FnOnce()) -> usize {
    allocation_counter::measure(work).bytes_max as usize
}

pub fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

pub fn seeded() -> Config {
    Config {
        cases: 2000,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    }
}

/// One of `samples`, with a few bytes changed, added or removed, or its end cut off.
pub fn damaged(samples: Vec<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![any::<u8>(), select(&b"\0\xff\r\n\t \"'#,;.-/\\()[]09e"[..])];
    let edits = prop::collection::vec((0..8, any::<Index>(), byte), 1..5);
    (select(samples), edits).prop_map(|(mut bytes, edits)| {
        for (kind, place, byte) in edits {
            if bytes.is_empty() {
                break;
            }
            let at = place.index(bytes.len());
            match kind {
                0 => bytes.truncate(at),
                1 => drop(bytes.remove(at)),
                2 => bytes.insert(at, byte),
                3 => drop(bytes.splice(at..at, [byte; 24])),
                _ => bytes[at] = byte,
            }
        }
        bytes
    })
}
