//! An input is a Draco stream, which a skinned model is made around.

#![no_main]

use libfuzzer_sys::fuzz_target;
use planecast_fuzz::{glb, model};

const MODEL: &str = r#"{
    "asset": {"version": "2.0"}, "nodes": [{"mesh": 0, "skin": 0}], "skins": [{"joints": [0, 0]}],
    "meshes": [{"primitives": [{
        "attributes": {"POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 2}, "indices": 1,
        "extensions": {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0, "JOINTS_0": 1}}}
    }]}],
    "accessors": [
        {"type": "VEC3", "componentType": 5126, "count": 600},
        {"type": "SCALAR", "componentType": 5125, "count": 600},
        {"type": "VEC4", "componentType": 5121, "count": 600}
    ],
    "bufferViews": [{"buffer": 0, "byteLength": LENGTH}], "buffers": [{"byteLength": LENGTH}]
}"#;

fuzz_target!(|stream: &[u8]| {
    model("a.glb", &glb(MODEL.replace("LENGTH", &stream.len().to_string()).as_bytes(), stream));
});
