//! Every format, from readers that are not files.

use std::io::{self, Cursor, Read};
use std::rc::Rc;

use planecast::io::{Error, Input, Model, Reader, SceneFile, Table};
use planecast::{Backend, Caster, Plane, Query, Ray, Rays};

use super::{TRIANGLE, npy, text};

/// Gives a byte at a time, is interrupted before each, and cannot leave its thread.
struct Trickle {
    bytes: Cursor<Rc<[u8]>>,
    was_interrupted: bool,
}

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.was_interrupted = !self.was_interrupted;
        if self.was_interrupted {
            return Err(io::ErrorKind::Interrupted.into());
        }
        self.bytes.by_ref().take(1).read(buffer)
    }
}

fn trickle(name: &str, bytes: &[u8]) -> Input<Trickle> {
    Input::new(name, Trickle { bytes: Cursor::new(bytes.into()), was_interrupted: false })
}

/// UTF-8 and both orders of UTF-16, each with and without a mark, and Latin-1.
fn encodings(plain: &str) -> Vec<Vec<u8>> {
    let mut all = vec![plain.chars().map(|it| it as u8).collect()];
    for text in [plain.to_owned(), format!("\u{feff}{plain}")] {
        all.push(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        all.push(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        all.push(text.into());
    }
    all
}

#[test]
fn a_model_a_camera_and_points_make_a_cast() {
    let reader = Reader::new();
    let scene = reader.scene(text("part.OBJ", TRIANGLE)).unwrap().into_scene();
    let view = r#"{"viewport": [0, 0, 8, 8], "position": [0, 0, -3], "orthographic_size": 1}"#;
    let camera = reader.camera(text("camera", view)).unwrap();
    let points = reader.screen_points(text("clicks", "5,5\n1,1")).unwrap().read(9).unwrap();

    let caster = Caster::builder().backend(Backend::Cpu).build().unwrap();
    let hits = caster.any(&scene, &Query::new(), Rays::points(&camera, &points)).unwrap();
    assert_eq!(hits[..], [true, false]);
}

#[test]
fn rays_are_normalised_and_planes_are_not() {
    let rays = Reader::new().rays(text("rays", "1,2,3,0,-4,0")).unwrap().read(usize::MAX);
    assert_eq!(rays.unwrap(), [Ray::new([1.0, 2.0, 3.0], [0.0, -1.0, 0.0])]);
    let planes = Reader::new().planes(text("planes", "0,2,0,5")).unwrap().read(usize::MAX);
    assert_eq!(planes.unwrap(), [Plane::from_raw([0.0, 2.0, 0.0], 5.0)]);
}

#[test]
fn every_text_format_takes_every_encoding_from_any_reader() {
    // Long enough that most of each file comes after the part that tells its format.
    let (reader, note) = (Reader::new(), "Tür ".repeat(400));
    for bytes in encodings(&format!("# {note}\nx,y\n1,2\n")) {
        let mut table = reader.screen_points(trickle("a.csv", &bytes)).unwrap();
        assert_eq!(table.read(9).unwrap(), [[1.0, 2.0]]);
        assert_eq!((table.bytes_read(), table.total_bytes()), (bytes.len() as u64, None));
    }
    let facet = "facet\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendfacet";
    let stl = format!("solid {note}\n{facet}\nendsolid\n");
    for (name, content) in [("a.obj", format!("# {note}\n{TRIANGLE}")), ("a.stl", stl)] {
        for bytes in encodings(&content) {
            let mesh = reader.model(trickle(name, &bytes)).unwrap().to_mesh().unwrap();
            assert_eq!(mesh.vertices(), [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
        }
    }
    let padding = " ".repeat(2000);
    for bytes in
        encodings(&format!(r#"{{"shapes":{padding}[{{"type": "rect", "size": [1, 1]}}]}}"#))
    {
        assert_eq!(reader.scene(trickle("a.json", &bytes)).unwrap().into_scene().len(), 1);
    }
}

#[test]
fn a_seekable_input_begins_where_its_reader_stands() {
    let table = npy(2, "True", &[1, 3, 2, 4]);
    let mut archive = Cursor::new([b"other bytes", &table[..]].concat());
    archive.set_position(11);
    let mut points = Reader::new().screen_points(Input::seekable("a.npy", archive)).unwrap();
    assert_eq!((points.row_count(), points.total_bytes()), (Some(2), Some(table.len() as u64)));
    assert_eq!(points.read(usize::MAX).unwrap(), [[1.0, 2.0], [3.0, 4.0]]);

    let refusal = Reader::new().screen_points(Input::new("a.npy", &table[..])).unwrap_err();
    assert!(refusal.to_string().contains("Fortran order"), "{refusal}");
}

#[test]
fn a_reader_that_would_drop_a_filter_refuses_it() {
    let table = || text("sight.csv", "\nox,oy,oz,dx,dy,dz,t_max\n0,0,0,0,0,1,5\n");
    let error = Reader::new().rays(table()).unwrap_err();
    assert!(error.line() == Some(2) && error.to_string().contains("`world_rays`"), "{error}");
    let world = planecast::World::new();
    let mut filtered = Reader::new()
        .world_rays(table(), planecast::io::RowKind::Rays, Some((&world, &[])))
        .unwrap();
    assert_eq!(filtered.read(9).unwrap().len(), 1);
}

/// A server shares these between its threads.
const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(Reader<'_>, Model, SceneFile, Error, Table<Ray, std::fs::File>)>();
};
