//! Files with Draco or meshopt compression.

use draco_core::{
    DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, Mesh, MeshEncoder,
    PointAttribute,
};
use meshoptimizer_rs::Workspace;
use meshoptimizer_rs::codec::{self, ExpMode, IndexEncoding, VertexEncoding};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::sample::{self, Sample};
use crate::io::model::testing::{SQUARE, assert_refused, assert_sound_or_refused, corners};
use crate::io::testing::{damaged, in_memory, seeded};
use crate::io::{ErrorKind, Reader};

const POSITIONS: [[f32; 3]; 4] = [SQUARE[0][0], SQUARE[0][1], SQUARE[0][2], SQUARE[1][2]];
const INDICES: [u32; 6] = [0, 1, 2, 0, 2, 3];
const DRACO: &str = "meshes/0/primitives/0/extensions/KHR_draco_mesh_compression";
const SEQUENTIAL: i32 = 0;
const EDGEBREAKER: i32 = 1;

/// The square, with joints and weights as `sample::skinned` has them, but in bytes.
fn draco_stream(method: i32) -> Vec<u8> {
    use GeometryAttributeType::{Generic, Position};
    let joints = [0_u8, 0, 1, 1].map(|joint| [joint, 0, 0, 0]);
    let mut mesh = Mesh::new();
    mesh.set_num_points(4);
    for (kind, components, data_type, bytes) in [
        (Position, 3, DataType::Float32, bytemuck::cast_slice(&POSITIONS)),
        (Generic, 4, DataType::Uint8, joints.as_flattened()),
        (Generic, 4, DataType::Uint8, [[255, 0, 0, 0]; 4].as_flattened()),
    ] {
        let mut attribute = PointAttribute::new();
        attribute.init(kind, components, data_type, false, 4);
        attribute.buffer_mut().write(0, bytes);
        mesh.add_attribute(attribute);
    }
    mesh.set_num_faces(2);
    mesh.set_faces_from_flat_indices(&INDICES);
    let (mut encoder, mut options) = (MeshEncoder::new(), EncoderOptions::new());
    let mut stream = EncoderBuffer::new();
    options.set_encoding_method(method);
    encoder.set_mesh(mesh);
    encoder.encode(&options, &mut stream).unwrap();
    stream.data().into()
}

fn with_draco(sample: Sample, stream: &[u8]) -> Sample {
    let view = sample.json["bufferViews"].as_array().unwrap().len();
    let attributes = json!({"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2});
    sample
        .accessor("SCALAR", 5121, 0, stream)
        .with("extensionsRequired", json!(["KHR_draco_mesh_compression"]))
        .with(DRACO, json!({"bufferView": view, "attributes": attributes}))
        .with("accessors/0/bufferView", Value::Null)
        .with("accessors/1/bufferView", Value::Null)
}

fn draco() -> Sample {
    with_draco(Sample::square(), &draco_stream(SEQUENTIAL))
}

/// Replaces a view by one with no bytes of its own.
fn with_meshopt(
    sample: Sample,
    view: usize,
    name: &str,
    mut fields: Value,
    stream: &[u8],
) -> Sample {
    let (offset, length) = (&sample.json["buffers"][0]["byteLength"], stream.len());
    (fields["buffer"], fields["byteOffset"]) = (json!(0), offset.clone());
    fields["byteLength"] = json!(length);
    sample.accessor("SCALAR", 5121, 0, stream).with("extensionsRequired", json!([name])).with(
        &format!("bufferViews/{view}"),
        json!({"buffer": 1, "byteLength": 0, "extensions": {name: fields}}),
    )
}

fn meshopt_positions(version: u8) -> Vec<u8> {
    let workspace = &mut Workspace::default();
    let floats = POSITIONS.as_flattened();
    let filtered =
        codec::encode_filter_exp(4, 12, 15, floats, ExpMode::Separate, workspace).unwrap();
    let encoding = VertexEncoding::new(version, 2).unwrap();
    codec::encode_vertex_buffer(&filtered, 4, 12, encoding, workspace).unwrap()
}

fn meshopt(name: &str, positions: &[u8], mode: &str) -> Sample {
    let encode =
        if mode == "INDICES" { codec::encode_index_sequence } else { codec::encode_index_buffer };
    let indices = encode(&INDICES, IndexEncoding::default(), &mut Workspace::default()).unwrap();
    let fields =
        json!({"mode": "ATTRIBUTES", "filter": "EXPONENTIAL", "count": 4, "byteStride": 12});
    let sample = with_meshopt(Sample::square(), 0, name, fields, positions);
    with_meshopt(sample, 1, name, json!({"mode": mode, "count": 6, "byteStride": 2}), &indices)
        .with("accessors/1/componentType", json!(5123))
}

fn khr_meshopt() -> Sample {
    meshopt("KHR_meshopt_compression", &meshopt_positions(1), "TRIANGLES")
}

pub fn samples() -> [Sample; 4] {
    let edgebreaker = with_draco(Sample::square(), &draco_stream(EDGEBREAKER));
    let ext = meshopt("EXT_meshopt_compression", &meshopt_positions(0), "INDICES");
    [draco(), edgebreaker, ext, khr_meshopt()]
}

#[test]
fn every_compression_gives_the_same_triangles() {
    for sample in samples() {
        // An encoder may reorder the triangles, and turn each.
        let mut found = corners("m.gltf", sample.gltf()).unwrap();
        for triangle in &mut found {
            let first = triangle.iter().position(|it| *it == [0.0; 3]).unwrap();
            triangle.rotate_left(first);
        }
        found.sort_by(|a, b| a[1][1].total_cmp(&b[1][1]));
        assert_eq!(found, SQUARE);
    }
}

#[test]
fn a_draco_mesh_is_skinned_and_morphed() {
    let skinned = sample::skinned().with("accessors/2/bufferView", Value::Null).with(
        "accessors/3",
        json!({"type": "VEC4", "componentType": 5121, "normalized": true, "count": 4}),
    );
    for (sample, [low, high]) in [(skinned, [0.0, 3.0]), (sample::morphed(), [1.0, 1.0])] {
        let file = with_draco(sample, &draco_stream(EDGEBREAKER)).scene();
        assert_eq!(file.bounds(), Some([[0.0, 0.0, low], [1.5, 2.0, high]]));
    }
}

#[test]
fn draco_may_hold_less_than_its_accessors_claim() {
    let sample =
        draco().with("accessors/0/count", json!(9)).with("accessors/1/count", json!(3 << 27));
    assert_eq!(corners("m.glb", sample.glb()).unwrap(), SQUARE);
}

#[test]
fn a_fault_is_located() {
    let view = "bufferViews/0/extensions/KHR_meshopt_compression";
    for (sample, path, value, problem) in [
        (draco(), "accessors/1/count".into(), json!(3), "more than the 1 triangles"),
        (
            draco(),
            "bufferViews/2/byteLength".into(),
            json!(30),
            "primitive 0: its Draco data is damaged",
        ),
        (draco(), format!("{DRACO}/attributes/POSITION"), json!(1), "no attribute 1 of 3 numbers"),
        (draco(), format!("{DRACO}/attributes"), json!({}), "it has no positions"),
        (
            khr_meshopt(),
            format!("{view}/byteLength"),
            json!(9),
            "buffer view 0: its meshopt data is damaged",
        ),
        (khr_meshopt(), format!("{view}/filter"), json!("NEW"), "its meshopt data is damaged"),
        (khr_meshopt(), format!("{view}/byteOffset"), json!(999), "buffer view 0 ends beyond"),
    ] {
        assert_refused("m.glb", sample.with(&path, value).glb(), problem);
    }
}

#[test]
fn nothing_is_decoded_past_the_limit() {
    let count = "bufferViews/0/extensions/KHR_meshopt_compression/count";
    for (sample, triangles) in [(draco(), 1), (khr_meshopt().with(count, json!(100_000)), 2)] {
        let reader = Reader::new().with_max_triangles(triangles);
        let error = reader.model(in_memory("m.glb", &sample.glb())).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TooLarge, "{error}");
    }
}

#[test]
fn views_may_not_decode_the_same_bytes_over_and_over() {
    let (count, workspace) = (1 << 16, &mut Workspace::default());
    let encoding = VertexEncoding::new(1, 0).unwrap();
    let zeros = codec::encode_vertex_buffer(&vec![0; 12 * count], count, 12, encoding, workspace);
    let fields = json!({"mode": "ATTRIBUTES", "count": count, "byteStride": 12});
    let sample =
        with_meshopt(Sample::square(), 0, "KHR_meshopt_compression", fields, &zeros.unwrap());
    let repeated = |times: usize| {
        let (mut sample, mut primitives) = (sample.clone(), Vec::new());
        for index in 3..3 + times {
            let view = sample.json["bufferViews"][0].clone();
            sample =
                sample.floats("VEC3", &[[0.0; 3]; 4]).with(&format!("bufferViews/{index}"), view);
            primitives.push(json!({"attributes": {"POSITION": index}, "indices": 1}));
        }
        sample.with("meshes/0/primitives", primitives.into()).glb()
    };
    assert_eq!(corners("m.glb", repeated(2)).unwrap().len(), 4);
    assert_refused("m.glb", repeated(200), "its meshopt data is named again and again");
}

#[test]
fn primitives_may_not_decode_one_long_draco_stream_over_and_over() {
    let sample =
        with_draco(Sample::square(), &[draco_stream(SEQUENTIAL), vec![0; 1 << 20]].concat());
    let primitive = sample.json["meshes"][0]["primitives"][0].clone();
    let repeated =
        |times| sample.clone().with("meshes/0/primitives", vec![primitive.clone(); times].into());
    assert_eq!(corners("m.glb", repeated(2).glb()).unwrap().len(), 4);
    assert_refused("m.glb", repeated(100).glb(), "its Draco data holds far more");
}

#[test]
fn a_draco_attribute_is_unpacked_once_however_often_it_is_named() {
    let allocations = |id: u32| {
        let mut sample = draco();
        for set in 0..500 {
            // Only joints are unpacked, and the names of both take the same work.
            let name = format!("{}_{set}", ["JOINTS", "TEXCOORD"][id as usize]);
            sample = sample.with(&format!("{DRACO}/attributes/{name}"), json!(1));
            sample =
                sample.with(&format!("meshes/0/primitives/0/attributes/{name}"), json!(9 + set));
        }
        let bytes = sample.glb();
        allocation_counter::measure(|| drop(corners("m.glb", &bytes).unwrap())).count_total
    };
    assert!(allocations(0) < allocations(1) + 100);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn damaged_streams_give_a_sound_mesh_or_are_refused(
        stream in damaged([SEQUENTIAL, EDGEBREAKER].map(draco_stream).into()),
        positions in damaged([0, 1].map(meshopt_positions).into()),
    ) {
        assert_sound_or_refused("m.glb", &with_draco(sample::skinned(), &stream).glb());
        let sample = meshopt("KHR_meshopt_compression", &positions, "TRIANGLES");
        assert_sound_or_refused("m.glb", &sample.glb());
    }
}
