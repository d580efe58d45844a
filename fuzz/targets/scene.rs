#![no_main]

use libfuzzer_sys::fuzz_target;
use planecast_fuzz::worlds;

fuzz_target!(|bytes: &[u8]| worlds("a.json", bytes));
