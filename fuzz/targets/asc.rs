#![no_main]

use libfuzzer_sys::fuzz_target;
use planecast_fuzz::model;

fuzz_target!(|bytes: &[u8]| model("a.asc", bytes));
