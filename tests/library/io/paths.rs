//! What a scene file's `path` may stand for.

use std::error::Error as _;
use std::fs;
use std::sync::Mutex;

use planecast::Geometry;
use planecast::io::{Error, ErrorKind, Reader};

use super::{TRIANGLE, scene_of, text};

/// Where each shape's vertices are stored.
fn load(reader: &Reader<'_>, paths: &[&str]) -> Result<Vec<usize>, Error> {
    let scene = reader.scene(text("scene.json", &scene_of(paths)))?.into_scene();
    let addresses = scene.iter().map(|(_, shape)| match shape.geometry() {
        Geometry::Mesh(mesh, _) => mesh.vertices().as_ptr().addr(),
        other => panic!("{other:?}"),
    });
    Ok(addresses.collect())
}

#[test]
fn no_file_is_opened_without_a_folder() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.obj");
    fs::write(&file, TRIANGLE).unwrap();
    let path = [file.to_str().unwrap()];
    let open = Reader::new().with_folder(".");
    assert_eq!(load(&open, &path).unwrap().len(), 1);

    let closed = open.with_resolver(|_| Err("upload it first".into()));
    for (reader, why) in [(Reader::new(), "no other file may be read"), (closed, "upload it first")]
    {
        let error = load(&reader, &path).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unresolved);
        let start = format!("scene.json, line 2: shape 0: `path` cannot be loaded: {why}");
        assert!(error.to_string().starts_with(&start), "{error}");
    }
}

#[test]
fn a_resolver_is_asked_once_for_each_path_as_it_is_written() {
    let asked = Mutex::new(Vec::new());
    let reader = Reader::new().with_resolver(|path| {
        asked.lock().unwrap().push(path.to_owned());
        Ok(Reader::new().model(text("any.obj", TRIANGLE))?)
    });
    let addresses = load(&reader, &["wheel", "..\\door", "wheel"]).unwrap();
    assert_eq!(*asked.lock().unwrap(), ["wheel", "..\\door"]);
    assert!(addresses[0] == addresses[2] && addresses[0] != addresses[1]);
}

#[test]
fn a_mesh_file_is_stored_once_however_it_is_spelt() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("parts")).unwrap();
    fs::write(folder.path().join("parts/a.obj"), TRIANGLE).unwrap();
    let paths = ["parts/a.obj", "./parts/../parts/a.obj", "parts\\a.obj"];
    let addresses = load(&Reader::new().with_folder(folder.path()), &paths).unwrap();
    assert_eq!(addresses, [addresses[0]; 3]);
}

#[test]
fn a_damaged_mesh_is_located_in_both_files() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("good.obj"), TRIANGLE).unwrap();
    fs::write(folder.path().join("bad.obj"), format!("{TRIANGLE}f 1 2 9\n")).unwrap();
    let reader = Reader::new().with_folder(folder.path());
    let outer = load(&reader, &["good.obj", "bad.obj"]).unwrap_err();
    assert_eq!((outer.file(), outer.line()), ("scene.json", Some(3)));

    let inner: &Error = outer.source().unwrap().downcast_ref().unwrap();
    assert!(inner.file().ends_with("bad.obj"), "{inner}");
    assert_eq!((inner.kind(), inner.line()), (ErrorKind::Invalid, Some(5)));
}
