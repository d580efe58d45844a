//! An input is the corners of one face of an OBJ, a byte each. Text seldom grows so large a face by chance.

#![no_main]

use libfuzzer_sys::fuzz_target;
use planecast_fuzz::model;

fuzz_target!(|corners: &[u8]| {
    let vertices: String = (0..=255).map(|it| format!("v {} {} 0\n", it % 16, it / 16)).collect();
    let face: String = corners.iter().map(|&it| format!(" {}", 1 + u32::from(it))).collect();
    model("a.obj", format!("{vertices}f{face}\n").as_bytes());
});
