//! Which files a glTF model's buffers may be.

use std::fs;
use std::path::Path;

use planecast::io::{Error, Input, Reader};
use serde_json::json;
use tempfile::TempDir;

use super::{scene_of, text};

/// One triangle, whose vertices are the buffer at `uri`.
fn model(uri: &str) -> String {
    let model = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0}, {"mesh": 0, "translation": [0, 0, 5]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "type": "VEC3", "componentType": 5126, "count": 3}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri": uri}],
    });
    model.to_string()
}

/// Has a sound buffer outside `car`, within it, and below it.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("car/data")).unwrap();
    let bytes = [0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes);
    for name in ["outside.bin", "car/a b.bin", "car/data/a.bin"] {
        fs::write(folder.path().join(name), bytes.as_flattened()).unwrap();
    }
    folder
}

fn triangles(reader: &Reader<'_>, folder: &Path, uri: &str) -> Result<u64, Error> {
    let path = folder.join("car/m.gltf");
    fs::write(&path, model(uri)).unwrap();
    Ok(reader.scene(Input::file(path))?.triangle_count())
}

#[test]
fn a_buffer_may_lie_beside_or_below_the_model() {
    let folder = folder();
    let reader = Reader::new().with_folder(folder.path());
    for uri in ["a%20b.bin", "a b.bin", "./data/a.bin", "data\\a.bin", "data/../a b.bin"] {
        assert_eq!(triangles(&reader, folder.path(), uri).unwrap(), 2, "{uri}");
    }
    // A stream lies in the reader's folder, and a scene's `path` gives one shape.
    assert_eq!(reader.scene(text("m.gltf", &model("outside.bin"))).unwrap().scene().len(), 2);
    let merged = reader.scene(text("s.json", &scene_of(&["car/m.gltf"]))).unwrap();
    assert_eq!((merged.scene().len(), merged.bounds()), (1, Some([[0.0; 3], [1.0, 1.0, 5.0]])));
    let names: Vec<_> = merged.other_files().iter().filter_map(|path| path.file_name()).collect();
    assert_eq!(names, ["m.gltf", "a b.bin"]);
}

#[test]
fn a_buffer_elsewhere_is_refused() {
    let folder = folder();
    let outside = folder.path().join("outside.bin").display().to_string();
    let as_url = format!("file://{outside}");
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut uris =
        vec!["../outside.bin", "%2e%2e%2foutside.bin", "..\\absent.bin", &outside, &as_url];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.path().join("car/link.bin")).unwrap();
        uris.push("link.bin");
    }
    let reader = Reader::new().with_folder(folder.path());
    let refusal = |uri| triangles(&reader, folder.path(), uri).unwrap_err().to_string();
    for uri in uris {
        assert!(refusal(uri).contains("outside the model's folder"), "{}", refusal(uri));
    }
    assert!(refusal("data").contains("buffer 0: \"data\" is not a regular file"));
    assert!(refusal("absent.bin").contains("buffer 0: \"absent.bin\" cannot be read"));
}

#[test]
fn with_no_folder_a_buffer_must_be_embedded() {
    let folder = folder();
    let embedded =
        "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA";
    for reader in [Reader::new(), Reader::new().with_resolver(|_| Err("no uploads".into()))] {
        let error = triangles(&reader, folder.path(), "data/a.bin").unwrap_err();
        assert!(error.to_string().contains("none may be read here"), "{error}");
        assert_eq!(triangles(&reader, folder.path(), embedded).unwrap(), 2);
    }
}
