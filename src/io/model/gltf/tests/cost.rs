//! Files that name the same things over and over.

use serde_json::{Value, json};

use super::sample::{self, Sample};
use crate::ShapeId;
use crate::io::model::testing::assert_refused;
use crate::io::testing::{in_memory, peak_bytes};
use crate::io::{ErrorKind, Reader};

/// So many primitives, whose positions are sparse. `skipped` says where each one's indices begin.
fn sharing_sparse_indices(primitives: usize, skipped: impl Fn(usize) -> usize) -> Vec<u8> {
    let indices: Vec<u32> = (0..200_000).collect();
    let mut sample = Sample::square().accessor("SCALAR", 5125, 0, bytemuck::cast_slice(&indices));
    for index in 0..primitives {
        let places =
            json!({"bufferView": 2, "byteOffset": 4 * skipped(index), "componentType": 5125});
        let sparse = json!({"count": 190_000, "indices": places, "values": {"bufferView": 2}});
        let accessor =
            json!({"componentType": 5121, "count": 200_000, "type": "VEC3", "sparse": sparse});
        sample.json["accessors"].as_array_mut().unwrap().push(accessor);
    }
    let primitive = |it: usize| json!({"attributes": {"POSITION": 3 + it}, "indices": 1});
    sample.with("meshes/0/primitives", (0..primitives).map(primitive).collect()).glb()
}

#[test]
fn sparse_indices_are_checked_once_and_never_copied() {
    let bytes = sharing_sparse_indices(1000, |_| 0);
    let peak = peak_bytes(|| {
        assert_eq!(Reader::new().model(in_memory("m.glb", &bytes)).unwrap().triangle_count(), 2000)
    });
    assert!(peak < 4 * bytes.len(), "{peak}");
    assert_refused("m.glb", sharing_sparse_indices(1000, |it| it), "its sparse accessors overlap");
}

#[test]
fn sparse_indices_must_increase() {
    let sparse = json!({"count": 3, "indices": {"bufferView": 2, "componentType": 5121}, "values": {"bufferView": 0}});
    let sample = |indices| {
        Sample::square()
            .accessor("SCALAR", 5121, 3, indices)
            .with("accessors/0/sparse", sparse.clone())
    };
    assert_eq!(sample(&[0, 1, 3]).scene().bounds(), Some([[0.0; 3], [1.5, 2.0, 0.0]]));
    for indices in [&[1, 0, 3], &[0, 3, 3]] {
        assert_refused("m.glb", sample(indices).glb(), "its sparse indices must increase");
    }
}

#[test]
fn a_file_that_many_buffers_name_is_held_about_once() {
    let (folder, size, count) = (tempfile::tempdir().unwrap(), 1 << 20, 100);
    std::fs::write(folder.path().join("a.bin"), vec![0; size]).unwrap();
    let each = |item: &dyn Fn(usize) -> Value| Value::from_iter((0..count).map(item));
    let model = Sample::square()
        .with("buffers", each(&|it| json!({"uri": "./".repeat(it) + "a.bin", "byteLength": size / count * (it + 1)})))
        .with("bufferViews", each(&|it| json!({"buffer": it, "byteLength": 36})))
        .with("accessors", each(&|it| json!({"bufferView": it, "type": "VEC3", "componentType": 5126, "count": 3})))
        .with("meshes/0/primitives", each(&|it| json!({"attributes": {"POSITION": it}})));
    let (text, reader) = (model.json.to_string(), Reader::new().with_folder(folder.path()));
    let peak = peak_bytes(|| {
        let model = reader.model(in_memory("m.gltf", text.as_bytes())).unwrap();
        assert_eq!((model.triangle_count(), model.other_files().len()), (count, 1));
    });
    assert!(peak < 4 * size, "{peak}");
}

/// So many nodes, each of which poses the mesh by a skin of its own.
fn crowd(sample: Sample, count: usize) -> Sample {
    sample
        .with("skins", vec![json!({"joints": [0, 0]}); count].into())
        .with("nodes", (0..count).map(|it| json!({"mesh": 0, "skin": it})).collect())
        .with("scenes/0/nodes", (0..count).collect())
}

#[test]
fn skins_may_not_multiply_morph_targets_without_end() {
    let morphed = |sample: Sample, targets: usize, weight: f32| {
        sample
            .with("meshes/0/primitives/0/targets", vec![json!({"POSITION": 0}); targets].into())
            .with("meshes/0/weights", vec![weight; targets].into())
    };
    let unweighted = morphed(sample::skinned(), 20_000, 0.0);
    assert_eq!(crowd(unweighted.clone(), 100).scene().len(), 100);
    assert_refused("m.glb", crowd(unweighted, 8000).glb(), "too many morph targets and joints");

    // Three vertices for each triangle, all at zero, and accessors with no bytes to move them.
    let zeros = |kind: &str| json!({"type": kind, "componentType": 5121, "count": 3000});
    let weighted = morphed(sample::skinned().accessor("VEC3", 5121, 3000, &[0; 9000]), 250, 1.0)
        .with("accessors/0", zeros("VEC3"))
        .with("accessors/2", zeros("VEC4"))
        .with("accessors/3", zeros("VEC4"))
        .with("meshes/0/primitives/0/attributes/POSITION", json!(5))
        .with("meshes/0/primitives/0/indices", Value::Null);
    assert_eq!(crowd(weighted.clone(), 2).scene().triangle_count(), 2000);
    let error = Reader::new().world(in_memory("m.glb", &crowd(weighted, 200).glb())).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TooLarge, "{error}");
}

#[test]
fn a_long_name_is_cut_only_where_many_instances_repeat_it() {
    let name = "€".repeat(3000);
    let read = |count: usize| {
        let zeros = json!({"type": "VEC3", "componentType": 5126, "count": count});
        let sample =
            sample::instanced().with("accessors/2", zeros.clone()).with("accessors/3", zeros);
        sample.with("nodes/0/name", json!(name)).scene()
    };
    let (few, many) = (read(100), read(1000));
    assert_eq!((few.name(ShapeId::new(99)), few.warnings()), (Some(&name[..]), &[][..]));
    assert!(few.bytes() > 100 * name.len());
    let [first, last] = [0, 999].map(|it| many.name(ShapeId::new(it)).unwrap());
    assert!(first == &name[..255] && std::ptr::eq(first, last));
    assert!(many.warnings()[0].to_string().contains("node 0: skipped all but 256 bytes"));
}
