#![no_main]

use libfuzzer_sys::fuzz_target;
use planecast_fuzz::table;

fuzz_target!(|bytes: &[u8]| table("a.npy", bytes));
