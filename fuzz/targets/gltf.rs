//! An input is a whole file, or else JSON, a zero byte and a binary chunk, whose lengths need no mending.

#![no_main]

use libfuzzer_sys::fuzz_target;
use planecast_fuzz::{glb, model};

fuzz_target!(|bytes: &[u8]| {
    match bytes.iter().position(|&it| it == 0).filter(|_| bytes.starts_with(b"{")) {
        Some(end) => model("a.glb", &glb(&bytes[..end], &bytes[end + 1..])),
        None => model("a.gltf", bytes),
    }
});
