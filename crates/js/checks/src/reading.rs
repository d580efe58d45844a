//! The readers work on bytes, with a 32-bit `usize`.

use planecast::io::{Input, Reader};
use wasm_bindgen::prelude::*;

macro_rules! stored {
    ($name:literal) => {
        Input::new($name, &include_bytes!(concat!("../../../../tests/stored/", $name))[..])
    };
}

#[wasm_bindgen]
pub fn every_format_is_read() {
    let reader = Reader::new();
    for input in [
        stored!("v1/quad.obj"),
        stored!("v1/binary.stl"),
        stored!("v1/text.stl"),
        stored!("v2/roof.ply"),
        stored!("v2/wheels.gltf"),
        stored!("v2/colliders.json"),
    ] {
        assert!(reader.scene(input).unwrap().bounds().is_some());
    }
    for input in [stored!("v1/rays.csv"), stored!("v1/rays.npy")] {
        assert!(!reader.rays(input).unwrap().read(usize::MAX).unwrap().is_empty());
    }
    assert!(reader.camera(stored!("v1/perspective.json")).unwrap().resolution().is_some());
}

#[wasm_bindgen]
pub fn counts_beyond_32_bits_and_paths_are_errors() {
    let reader = Reader::new().with_folder("models");
    let ply = "ply\nformat binary_little_endian 1.0\nelement vertex 4294967297\nproperty float x\n\
               property float y\nproperty float z\nend_header\n000011112222";
    let stl = [&[0; 80][..], &u32::MAX.to_le_bytes(), &[0; 50]].concat();
    let gltf = include_str!("../../../../tests/stored/v2/wheels.gltf")
        .replace(r#""count": 3"#, r#""count": 4294967299"#);
    let scene = r#"{"shapes": [{"type": "mesh", "path": "wheel.obj"}]}"#;
    for (name, bytes) in [
        ("a.ply", ply.as_bytes()),
        ("a.stl", &stl),
        ("a.gltf", gltf.as_bytes()),
        ("a.json", scene.as_bytes()),
    ] {
        assert!(reader.scene(Input::new(name, bytes)).unwrap_err().to_string().contains(name));
    }
    assert!(reader.scene(Input::file("wheel.obj")).is_err());
}
