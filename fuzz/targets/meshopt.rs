//! An input is a byte each for the mode, the filter, the stride and the count, and then a meshopt stream.

#![no_main]

use libfuzzer_sys::fuzz_target;
use planecast_fuzz::{glb, model};

const MODES: [&str; 3] = ["ATTRIBUTES", "TRIANGLES", "INDICES"];
const FILTERS: [&str; 5] = ["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"];

fuzz_target!(|bytes: &[u8]| {
    let [mode, filter, stride, count, ref stream @ ..] = *bytes else { return };
    let (mode, filter) = (MODES[usize::from(mode) % 3], FILTERS[usize::from(filter) % 5]);
    let (length, count) = (stream.len(), 2 * usize::from(count));
    let json = format!(
        r#"{{"asset": {{"version": "2.0"}}, "nodes": [{{"mesh": 0}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "mode": 5}}]}}],
        "accessors": [{{"bufferView": 0, "type": "VEC3", "componentType": 5120, "count": 4}}],
        "bufferViews": [{{"buffer": 0, "byteLength": 0, "extensions": {{"KHR_meshopt_compression": {{
            "buffer": 0, "byteLength": {length}, "mode": "{mode}", "filter": "{filter}",
            "byteStride": {stride}, "count": {count}
        }}}}}}],
        "buffers": [{{"byteLength": {length}}}]}}"#
    );
    model("a.glb", &glb(json.as_bytes(), stream));
});
