//! Builds glTF files.

use serde_json::{Value, json};

use crate::io::testing::in_memory;
use crate::io::{Reader, SceneFile};

#[derive(Clone)]
pub struct Sample {
    pub json: Value,
    buffer: Vec<u8>,
}

impl Sample {
    /// One node with a square of 1.5 by 2, whose positions and indices are accessors 0 and 1.
    pub fn square() -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}], "accessors": [], "bufferViews": [], "buffers": [{}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        });
        Self { json, buffer: Vec::new() }
            .floats("VEC3", &[[0.0, 0.0, 0.0], [1.5, 0.0, 0.0], [1.5, 2.0, 0.0], [0.0, 2.0, 0.0]])
            .accessor("SCALAR", 5121, 6, &[0, 1, 2, 0, 2, 3])
    }

    /// Adds an accessor, with a buffer view of the same number.
    pub fn accessor(mut self, kind: &str, component: u32, count: usize, bytes: &[u8]) -> Self {
        let views = self.json["bufferViews"].as_array_mut().unwrap();
        let accessor = json!({"bufferView": views.len(), "type": kind, "componentType": component, "count": count});
        views
            .push(json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()}));
        self.json["accessors"].as_array_mut().unwrap().push(accessor);
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.buffer.len().into();
        self
    }

    pub fn floats<const N: usize>(self, kind: &str, items: &[[f32; N]]) -> Self {
        let bytes: Vec<u8> = items.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect();
        self.accessor(kind, 5126, items.len(), &bytes)
    }

    /// Sets the value at a path such as `nodes/0/name`.
    pub fn with(mut self, path: &str, value: Value) -> Self {
        *path.split('/').fold(&mut self.json, |parent, key| match key.parse::<usize>() {
            Ok(index) => &mut parent[index],
            Err(_) => &mut parent[key],
        }) = value;
        self
    }

    pub fn glb(&self) -> Vec<u8> {
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let json = self.json.to_string().into_bytes().into();
        gltf::Glb { header, json, bin: Some(self.buffer[..].into()) }.to_vec().unwrap()
    }

    pub fn gltf(&self) -> Vec<u8> {
        let escaped: String = self.buffer.iter().map(|byte| format!("%{byte:02x}")).collect();
        let whole = self.clone().with("buffers/0/uri", format!("data:,{escaped}").into());
        serde_json::to_vec_pretty(&whole.json).unwrap()
    }

    pub fn scene(&self) -> SceneFile {
        Reader::new().with_auto_origin().scene(in_memory("m.glb", &self.glb())).unwrap()
    }
}

/// The square, with its third vertex raised to z = 4 by a sparse value.
pub fn sparse() -> Sample {
    let sparse = json!({"count": 1, "indices": {"bufferView": 2, "componentType": 5121}, "values": {"bufferView": 3}});
    let sample = Sample::square().accessor("SCALAR", 5121, 1, &[2]);
    sample.floats("VEC3", &[[1.5, 2.0, 4.0]]).with("accessors/0/sparse", sparse)
}

/// The square, raised by half of a morph target of z = 2.
pub fn morphed() -> Sample {
    Sample::square()
        .floats("VEC3", &[[0.0, 0.0, 2.0]; 4])
        .with("meshes/0/primitives/0/targets", json!([{"POSITION": 2}]))
        .with("meshes/0/weights", json!([0.5]))
}

/// The square, with its top edge on a joint that has moved 3 along z since it was bound.
pub fn skinned() -> Sample {
    let bind = |y: f32| crate::Transform::at([0.0, -y, 0.0]).matrix();
    Sample::square()
        .accessor("VEC4", 5121, 4, [0, 0, 1, 1].map(|joint| [joint, 9, 9, 9]).as_flattened())
        .floats("VEC4", &[[1.0, 0.0, 0.0, 0.0]; 4])
        .floats("MAT4", &[bind(0.0), bind(2.0)])
        .with("meshes/0/primitives/0/attributes", json!({"POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3}))
        .with("skins", json!([{"joints": [1, 2], "inverseBindMatrices": 4}]))
        .with("scenes/0/nodes", json!([0, 1]))
        .with("nodes", json!([{"mesh": 0, "skin": 0, "scale": [9, 9, 9]}, {"children": [2]}, {"translation": [0, 2, 3]}]))
}

/// Three copies of the square along z, in a node that doubles it.
pub fn instanced() -> Sample {
    let attributes = json!({"attributes": {"TRANSLATION": 2, "SCALE": 3}});
    Sample::square()
        .floats("VEC3", &[[0.0, 0.0, 1.0], [0.0, 0.0, 2.0], [0.0, 0.0, 3.0]])
        .floats("VEC3", &[[1.0; 3], [1.0; 3], [2.0; 3]])
        .with("extensionsRequired", json!(["EXT_mesh_gpu_instancing"]))
        .with("nodes/0/scale", json!([2, 2, 2]))
        .with("nodes/0/extensions/EXT_mesh_gpu_instancing", attributes)
}

/// The square in normalised shorts, with padding between its vertices.
pub fn quantised() -> Sample {
    let (low, high) = (i16::MIN, i16::MAX);
    let shorts = [[low, 0, 0, 7], [high, 0, 0, 7], [high, high, 0, 7], [low, high, 0, 7]];
    let bytes: Vec<u8> = shorts.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect();
    Sample::square()
        .accessor("VEC3", 5122, 4, &bytes)
        .with("accessors/2/normalized", json!(true))
        .with("bufferViews/2/byteStride", json!(8))
        .with("meshes/0/primitives/0/attributes/POSITION", json!(2))
        .with("extensionsRequired", json!(["KHR_mesh_quantization", "KHR_texture_basisu"]))
        .with("nodes/0", json!({"mesh": 0, "translation": [0.75, 0, 0], "scale": [0.75, 2, 1]}))
}
