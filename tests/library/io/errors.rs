//! What an error tells a caller.

use std::error::Error as _;
use std::io::{self, Read};

use planecast::io::{Error, ErrorKind, Input, Reader};

use super::{npy, text};

#[track_caller]
fn assert_error(error: Error, kind: ErrorKind, place: (&str, Option<u64>), start: &str) {
    assert_eq!((error.kind(), (error.file(), error.line())), (kind, place), "{error}");
    assert!(error.to_string().starts_with(start), "{error}");
}

#[test]
fn damage_in_text_has_its_file_and_line() {
    let reader = Reader::new();
    let shapes = "{\"shapes\": [\n{\"type\": \"rect\",\n\"size\": [1]}]}";
    let mut rows = reader.rays(text("a.csv", "0,0,0,0,0,1\n\n0,0,?,0,0,1\n")).unwrap();
    for (error, file, line, rest) in [
        (reader.model(text("a.obj", "v 0 0 0\nf 1 1 7\n")).err(), "a.obj", 2, ": vertex index 7"),
        (reader.model(text("a.stl", "solid\nloop\n")).err(), "a.stl", 2, ": expected facet"),
        (reader.scene(text("a.json", shapes)).err(), "a.json", 3, ": shape 0: `size`"),
        (reader.scene(text("b.json", "{\n// none\n}")).err(), "b.json", 2, ", column 1: key must"),
        (reader.camera(text("c.json", "\n{}")).err(), "c.json", 2, ": camera: `viewport`"),
        (rows.read(9).err(), "a.csv", 3, ": column 3 (oz)"),
    ] {
        let start = format!("{file}, line {line}{rest}");
        assert_error(error.unwrap(), ErrorKind::Invalid, (file, Some(line)), &start);
    }
}

#[test]
fn a_fault_in_a_whole_file_has_no_line() {
    let error = Reader::new().model(text("a.mesh", "?")).unwrap_err();
    assert_error(error, ErrorKind::Invalid, ("a.mesh", None), "a.mesh: a mesh file must end in");

    let cut = npy(3, "False", &[1, 2]);
    let error =
        Reader::new().screen_points(Input::new("a", &cut[..])).unwrap().read(9).unwrap_err();
    assert_error(error, ErrorKind::Invalid, ("a", None), "a: the file is truncated");

    let error = Reader::new().rays(Input::new("a.gz", &[0x1f, 0x8b][..])).unwrap_err();
    let message = "a.gz: this is compressed with gzip; decompress it first";
    assert_error(error, ErrorKind::Compressed, ("a.gz", None), message);
}

#[test]
fn a_file_in_another_format_is_named() {
    let (fbx, step) = (&b"Kaydara FBX Binary  \0"[..], &b"ISO-10303-21;\nHEADER;"[..]);
    for (name, content, problem) in [
        ("a.FBX", fbx, "an FBX model; export it as .glb"),
        ("a.obj", fbx, "an FBX model; export it as .glb"),
        ("a.dae", b"<?xml version", "a COLLADA model; export"),
        ("a.blend", b"\x28\xb5\x2f\xfd", "a Blender project; export"),
        ("a.usdz", b"PK\x03\x04", "a USD scene; export"),
        ("a.ifc", step, "an IFC model; convert"),
        ("a.stl", step, "a STEP or IFC model; export a mesh"),
        ("a.geojson", b"{\"features\": []}", "a map's vector layer"),
        ("a.glb", b"PK\x03\x04", "a zip archive; unpack it"),
        ("a.glb", b"version https://git-lfs.github.com/spec/v1", "a Git LFS pointer"),
        ("a.obj", b"ply\nformat ascii 1.0\n", "a PLY model; end its name in .ply"),
    ] {
        let (reader, input) = (Reader::new(), || Input::new(name, content));
        for error in [reader.world(input()).unwrap_err(), reader.model(input()).unwrap_err()] {
            assert_error(
                error,
                ErrorKind::Invalid,
                (name, None),
                &format!("{name}: this is {problem}"),
            );
        }
    }
    for (content, problem) in
        [(&b"LASF\0"[..], "a LAS point cloud"), (b"\x07\x01", "a binary file")]
    {
        let error = Reader::new().world(Input::new("a", content)).unwrap_err();
        assert_error(error, ErrorKind::Invalid, ("a", None), &format!("a: this is {problem}"));
    }
}

#[test]
fn a_likeness_to_another_format_refuses_nothing() {
    let stl = format!("{:80}\x01{}", "LASF", "\0".repeat(53));
    for (name, content) in
        [("a.stl", &stl[..]), ("a.step", r#"{"shapes": [{"type": "sphere", "radius": 1}]}"#)]
    {
        assert_eq!(Reader::new().world(text(name, content)).unwrap().len(), 1);
    }
}

#[test]
fn a_limit_has_a_kind_of_its_own() {
    let error = Reader::new().rays(Input::new("endless", io::repeat(b'1'))).unwrap_err();
    assert_error(error, ErrorKind::TooLarge, ("endless", Some(1)), "endless, line 1: the line is");

    let header = [&[0; 80][..], &u32::MAX.to_le_bytes()].concat();
    let error = Reader::new().model(Input::new("a.stl", &header[..])).unwrap_err();
    assert_error(error, ErrorKind::TooLarge, ("a.stl", None), "a.stl: a mesh file is limited");
}

#[test]
fn a_failure_to_read_keeps_its_cause() {
    struct Reset;
    impl Read for Reset {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::ConnectionReset.into())
        }
    }
    let cause = |error: &Error| error.source().unwrap().downcast_ref::<io::Error>().unwrap().kind();

    let rows = "1,2\n".repeat(1000);
    let input = Input::new("upload", rows.as_bytes().chain(Reset));
    let error = Reader::new().screen_points(input).unwrap().read(usize::MAX).unwrap_err();
    assert_eq!(cause(&error), io::ErrorKind::ConnectionReset);
    assert_error(error, ErrorKind::Io, ("upload", None), "cannot read upload: ");

    let error = Reader::new().camera(Input::file("absent.json")).unwrap_err();
    assert_eq!(cause(&error), io::ErrorKind::NotFound);
    assert_error(error, ErrorKind::Io, ("absent.json", None), "cannot read absent.json: ");
}

#[test]
fn control_characters_are_escaped() {
    let scene = r#"{"shapes": [{"type": "mesh", "path": "\u001b[2J.obj"}]}"#;
    let error = Reader::new().with_folder(".").scene(text("a\x07.json", scene)).unwrap_err();
    let message = error.to_string();
    assert!(message.contains(r"\u{1b}[2J.obj") && !message.contains(char::is_control), "{message}");
}

#[test]
fn a_reader_refuses_more_triangles_or_shapes_than_it_was_allowed() {
    let ply = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n\
               property float z\nelement face 2\nproperty list uchar int vertex_indices\n\
               end_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n3 2 1 0\n";
    let facet = "facet\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n";
    let mesh = r#"{"type": "mesh", "vertices": [[0, 0, 0], [1, 0, 0], [0, 1, 0]], "triangles": [[0, 1, 2]]"#;
    let files = [
        ("two.obj", format!("{}f 3 2 1\n", super::TRIANGLE)),
        ("two.off", "OFF 3 2\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n3 2 1 0\n".to_owned()),
        ("two.ply", ply.to_owned()),
        ("two.stl", format!("solid\n{facet}{facet}endsolid\n")),
        ("binary.stl", format!("{}\x02{}", "\0".repeat(80), "\0".repeat(103))),
        ("two.json", format!(r#"{{"shapes": [{mesh}}}, {mesh}}}]}}"#)),
        ("flat.json", format!(r#"{{"shapes": [{mesh}, "scale": [1, 1, 0]}}]}}"#)),
    ];
    for (name, content) in &files {
        let read = |reader: Reader<'_>| reader.scene(super::text(name, content));
        let shapes = read(Reader::new().with_max_triangles(2)).unwrap().scene().len();
        for reader in
            [Reader::new().with_max_triangles(1), Reader::new().with_max_shapes(shapes - 1)]
        {
            assert_eq!(read(reader).unwrap_err().kind(), ErrorKind::TooLarge, "{name}");
        }
    }
}
