//! Files that are damaged, inconsistent or past a limit.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use super::sample::{self, Sample};
use crate::geometry::Affine;
use crate::io::model::testing::{assert_refused, assert_sound_or_refused, corners};
use crate::io::testing::{damaged, in_memory, seeded};
use crate::io::{ErrorKind, Reader};

fn samples() -> Vec<Sample> {
    use sample::{instanced, morphed, quantised, skinned, sparse};
    let plain = [Sample::square(), sparse(), morphed(), skinned(), instanced(), quantised()];
    plain.into_iter().chain(super::compressed::samples()).collect()
}

#[test]
fn a_fault_is_located() {
    let cycle = json!([{"mesh": 0}, {}, {"children": [3, 1]}, {"children": [2]}]);
    let projective = json!([1, 0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);
    for (path, value, problem) in [
        ("asset/version", json!("1.0"), "glTF version \"1.0\""),
        ("asset/minVersion", json!("2.1"), "needs a reader of glTF \"2.1\""),
        ("extensionsRequired", json!(["EXT_mesh_new"]), "requires the extension \"EXT_mesh_new\""),
        ("scene", json!(1), "scene 1 is out of range"),
        ("scenes/0/nodes", json!([0, 0]), "scene 0: node 0 is listed twice"),
        ("nodes", cycle, "node 3 is its own ancestor"),
        ("nodes", json!([{"children": [1, 1]}, {}]), "node 1 is a child of node 0 and again"),
        ("nodes/0/children", json!([5]), "node 0: node 5 is out of range"),
        ("nodes/0/mesh", json!(1), "node 0: mesh 1 is out of range"),
        ("nodes/0/mesh", json!("wall"), "line 1, column"),
        ("nodes/0/matrix", projective, "node 0: `matrix` must be"),
        (
            "nodes/0",
            json!({"matrix": Affine::IDENTITY.to_matrix(), "scale": [2, 2, 2]}),
            "both a `matrix`",
        ),
        ("nodes/0/rotation", json!([0, 0, 0, 0]), "node 0: its transform is not finite"),
        ("meshes/0/primitives/0/mode", json!(9), "mesh 0: primitive 0: its `mode`"),
        ("meshes/0/primitives/0/indices", json!(2), "accessor 2 is out of range"),
        ("accessors/0/count", json!(3), "triangle 1: vertex index 3 is out of range"),
        ("accessors/0/count", json!(u64::MAX), "accessor 0: 18446744073709551615 items do not fit"),
        ("accessors/0/type", json!("VEC2"), "accessor 0: its `type` must be VEC3"),
        ("accessors/0/bufferView", Value::Null, "have no `bufferView`"),
        ("accessors/1/count", json!(5), "5 corners are not whole triangles"),
        ("accessors/1/componentType", json!(5120), "indices must be unsigned"),
        ("bufferViews/0/byteStride", json!(4), "buffer view 0 has a stride of 4"),
        ("bufferViews/1/byteOffset", json!(u64::MAX), "buffer view 1 ends beyond"),
        ("buffers/0/byteLength", json!(1_u64 << 40), "buffer 0: is truncated at byte 56"),
        ("buffers/0/uri", json!("data:;base64,A"), "buffer 0: has a damaged data URI"),
    ] {
        assert_refused("m.glb", Sample::square().with(path, value).glb(), problem);
    }
    let nested = json!([{"children": [1]}, {"children": [2]}, {"mesh": 0}]);
    let nested = Sample::square().with("nodes", nested).with("scenes/0/nodes", json!([2, 0]));
    assert_refused(
        "m.glb",
        nested.glb(),
        "scene 0: node 2 is listed twice, or is below another root",
    );
    let few_joints = sample::skinned().with("skins/0/joints", json!([1]));
    assert_refused("m.glb", few_joints.glb(), "vertex 2: joint 1 is out of range");
    let short = sample::morphed().with("accessors/2/count", json!(3));
    assert_refused("m.glb", short.glb(), "accessor 2 has 3 items, and needs 4");
    let beyond = sample::sparse().with("accessors/0/count", json!(2));
    assert_refused("m.glb", beyond.glb(), "accessor 0: its sparse indices must");
}

#[test]
fn a_non_finite_vertex_is_refused_only_if_it_is_used() {
    let sample = Sample::square()
        .floats("VEC3", &[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [f32::NAN; 3]])
        .with("meshes/0/primitives/0/attributes/POSITION", json!(2));
    assert_refused("m.glb", sample.glb(), "primitive 0: vertex 3 is not finite");
    assert_eq!(sample.with("accessors/1/count", json!(3)).scene().triangle_count(), 1);
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let whole = Sample::square().glb();
    for length in 4..whole.len() {
        assert_refused("m.glb", &whole[..length], "truncated");
    }
}

#[test]
fn a_small_file_cannot_ask_for_more_than_the_limits() {
    let strip = json!({"attributes": {"POSITION": 0}, "indices": 2, "mode": 5});
    let long = Sample::square().accessor("SCALAR", 5121, 90_000, &[0; 90_000]);
    let repeated = long.clone().with("meshes/0/primitives", vec![strip.clone(); 3000].into());
    let nodes = |sample: Sample, node: Value| {
        let all = sample.with("nodes", vec![node; 3000].into());
        all.with("scenes/0/nodes", (0..3000).collect())
    };
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 2}}});
    let scales = Sample::square().floats("VEC3", &[[1.0; 3]; 6000]);
    let zeros = sample::sparse().with("accessors/0/bufferView", Value::Null);
    for (sample, items) in [
        (repeated, "triangles;"),
        (nodes(long.with("meshes/0/primitives/0", strip), json!({"mesh": 0})), "are merged"),
        (nodes(scales, json!({"mesh": 0, "extensions": instancing})), "instances;"),
        (zeros.with("accessors/0/count", json!(1 << 28)), "with no `bufferView`"),
    ] {
        let error = corners("m.glb", sample.glb()).unwrap_err();
        assert!(
            error.kind() == ErrorKind::TooLarge && error.to_string().contains(items),
            "{error}"
        );
    }
    let text =
        format!(r#"{{"asset": {{"version": "2.0"}}, "nodes": [{}0]}}"#, "0,".repeat(1 << 22));
    let error = Reader::new().scene(in_memory("m.gltf", text.as_bytes())).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TooLarge);
}

pub fn numbers(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(numbers).collect(),
        Value::Number(_) => vec![value],
        _ => Vec::new(),
    }
}

/// Most damage to bytes only breaks the JSON. This gets past the parser.
fn with_wrong_numbers() -> impl Strategy<Value = Vec<u8>> {
    let extremes = [json!(u32::MAX), json!(u64::MAX), json!(1e30), json!(1e300), Value::Null];
    let number = prop_oneof![4 => (0..9).prop_map(Value::from), 1 => (5120..5127).prop_map(Value::from), 1 => select(extremes.to_vec())];
    let (all, edits) = (samples(), prop::collection::vec((any::<Index>(), number), 1..3));
    (0..all.len(), edits).prop_map(move |(index, edits)| {
        let mut sample = all[index].clone();
        for (place, number) in edits {
            **place.get_mut(&mut numbers(&mut sample.json)) = number;
        }
        sample.glb()
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn damaged_bytes_give_a_sound_mesh_or_are_refused(
        bytes in damaged(samples().iter().flat_map(|it| [it.glb(), it.gltf()]).collect()),
    ) {
        assert_sound_or_refused("m.glb", &bytes);
    }

    #[test]
    fn wrong_numbers_give_a_sound_mesh_or_are_refused(bytes in with_wrong_numbers()) {
        assert_sound_or_refused("m.glb", &bytes);
    }
}
