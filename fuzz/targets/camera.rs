#![no_main]

use libfuzzer_sys::fuzz_target;
use planecast_fuzz::{check, file, reader};

fuzz_target!(|bytes: &[u8]| check(bytes, || reader().camera(file("a.json", bytes))));
