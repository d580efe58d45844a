use proptest::prelude::*;

use super::testing::{Corners, SQUARE, assert_refused, assert_sound_or_refused, corners};
use crate::io::Reader;
use crate::io::testing::{damaged, in_memory, seeded, utf16};

const VERTICES: &str = "v 0 0 0\nv 1.5 0 0\nv 1.5 2 0\nv 0 2 0\n";

/// A text, as each kind of system saves it.
fn encodings(text: &str) -> [Vec<u8>; 6] {
    [
        text.into(),
        text.trim_end().into(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        text.replace('\n', "\r").replace(' ', " \t").into(),
        text.replace("1.5", "1,5").into(),
        utf16(&format!("\u{feff}{text}"), u16::to_le_bytes),
    ]
}

fn obj_forms() -> Vec<Vec<u8>> {
    let texts = [
        format!("{VERTICES}f 1 2 3 4\n"),
        format!("f 1 2 3 4\n{VERTICES}"),
        format!("{VERTICES}v nan -1.#IND00 \\\n1e39\nvt 1.#INF00 0\nf 1 5\nf 1 2 3 4\n"),
        format!("{}f 1 2 3 4#quad\n", VERTICES.replace('\n', ".#corner\n")),
        format!(
            "mtllib absent.mtl\n{VERTICES}vt 0 0\nvn 0 0 1\ns off\nf 1/1/1 2/1/1 3/1/1\nl 1 2\nf 1//1 3//1 4//1\n"
        ),
        format!("# from C:\\\n{VERTICES}f 1 \\\n2\\\n3 4 # a quad\n"),
        format!("{}f 1 2 3 4\n", VERTICES.replace('\n', " 1 0.5 0\n")),
        "o a\nv 0 0 0\nv 1.5 0 0\nv 1.5 2 0\nf -3 -2 -1\no b\nv 0 2 0\nf -4 -2 -1\n".to_owned(),
    ];
    let shift_jis = [b"o \x95\x5c\n", VERTICES.as_bytes(), b"f 1 2 3 4"].concat();
    texts.iter().flat_map(|text| encodings(text)).chain([shift_jis]).collect()
}

const OFF: &str = "OFF\n4 1 0\n0 0 0\n1.5 0 0\n1.5 2 0\n0 2 0\n4 0 1 2 3\n";

fn off_forms() -> Vec<Vec<u8>> {
    let texts = [
        OFF.to_owned(),
        OFF.replace("OFF\n", ""),
        OFF.replace("OFF\n", "OFF"),
        OFF.replace("OFF\n4 1 0", "# a square\n\noff 4 1").replace(" 0\n", " 0 # flat\n\n"),
        OFF.replace("OFF\n4 1 0", "COFF 4 1").replace("0\n", "0 255 0 0 255\n"),
        OFF.replace("OFF\n4 1 0", "STCNOFF\n4 1").replace("0\n", "0 0 0 1 1 1 1 1 0.5 0.5\n"),
        OFF.replace("2 3\n", "2 3 0.5 0.5 1\n"),
        OFF.replace("4 1 0", "4 1 4") + "0 1\n1 2\n2 3\n3 0\n",
        OFF.replace("4 1 0", "5 3 0").replace("4 0 1 2 3", "nan 0 0\n3 0 1 2\n2 0 4\n3 0 2 3"),
    ];
    texts.iter().flat_map(|text| encodings(text)).collect()
}

fn text_stl(triangles: &[Corners]) -> String {
    let facet = |corners: &Corners| {
        let vertices = corners.map(|[x, y, z]| format!("  vertex {x} {y:e} {z}\n")).concat();
        format!("facet normal nan nan nan\n outer loop\n{vertices} endloop\nendfacet\n")
    };
    format!("solid a part\n{}endsolid\n", triangles.iter().map(facet).collect::<String>())
}

fn binary_stl(comment: &str, count: u32, triangles: &[Corners]) -> Vec<u8> {
    let mut bytes = format!("{comment:80}").into_bytes();
    bytes.extend(count.to_le_bytes());
    for corners in triangles {
        let floats = [f32::NAN; 3].iter().chain(corners.as_flattened());
        bytes.extend(floats.flat_map(|value| value.to_le_bytes()).chain([0, 0]));
    }
    bytes
}

fn stl_forms() -> Vec<Vec<u8>> {
    let texts = [
        text_stl(&SQUARE),
        text_stl(&SQUARE).to_uppercase(),
        text_stl(&SQUARE).replace("\n ", " ").replace("loop\n", "loop "),
        (text_stl(&SQUARE[..1]) + &text_stl(&SQUARE[1..])).replace('\n', " "),
        text_stl(&SQUARE)
            .replace("a part", "a facet normal to the vertex plane")
            .replace("nan\n", "nan # vertex\n"),
        text_stl(&SQUARE).replace("end", "end "),
        text_stl(&SQUARE[..1]) + &text_stl(&SQUARE[1..]),
    ];
    let binaries = [
        binary_stl("", 2, &SQUARE),
        binary_stl("solid part\n", 2, &SQUARE),
        [binary_stl("solid", 2, &SQUARE), vec![0; 100]].concat(),
    ];
    texts.iter().flat_map(|text| encodings(text)).chain(binaries).collect()
}

#[test]
fn every_exported_form_reads_alike() {
    for (name, forms) in [("m.obj", obj_forms()), ("m.off", off_forms()), ("m.STL", stl_forms())] {
        for form in forms {
            assert_eq!(
                corners(name, &form).map_err(|error| error.to_string()),
                Ok(SQUARE.to_vec()),
                "{:?}",
                String::from_utf8_lossy(&form)
            );
        }
    }
}

#[test]
fn degenerate_faces_keep_their_place() {
    let text = format!("{VERTICES}f 1 1 1\nf 4 3 3 2 1");
    let mesh = Reader::new().model(in_memory("m.obj", text.as_bytes())).unwrap().to_mesh().unwrap();
    assert_eq!(mesh.triangles(), [[0, 0, 0], [3, 2, 2], [3, 2, 1], [3, 1, 0]]);
}

#[test]
fn loose_edges_give_one_warning() {
    let text = format!("{VERTICES}f 1 2 3\nf 3 4\nf 4 1\n");
    let model = Reader::new().model(in_memory("m.obj", text.as_bytes())).unwrap();
    let [warning] = model.warnings() else { panic!("{model:?}") };
    assert_eq!(warning.line(), Some(6));
    assert!(warning.to_string().ends_with("loose edge, and 1 more like it"), "{warning}");
}

#[test]
fn an_exported_empty_scene_has_no_triangles() {
    assert!(corners("m.obj", "# empty\nmtllib m.mtl\n").unwrap().is_empty());
    assert!(corners("m.stl", text_stl(&[])).unwrap().is_empty());
    assert!(corners("m.stl", binary_stl("solid", 0, &[])).unwrap().is_empty());
}

#[test]
fn a_damaged_obj_is_located() {
    for (rest, problem) in [
        ("f 1 2 5\nf 1 2 3\n", "vertex index 5 is out of range"),
        ("f 0 1 2\n", "vertex index 0 is out of range"),
        ("f 1 2 -5\n", "vertex index -5 is out of range"),
        ("f 1 2 4294967299\n", "vertex index 4294967299 is out of range"),
        ("f 1 2 c\n", "\"c\" is not a vertex index"),
        ("f 1 2", "the face has 2 of the 3"),
        ("f 1/1 2/2 3", "the face's last corner is incomplete"),
        ("f 1 2 3 \\\n", "the file is truncated"),
        ("v 1 nan 0\nf 1 2 5\n", "the vertex's y is not a finite number"),
        ("v 1e39 0 0\nf 1 2 5\n", "the vertex's x is not a finite number"),
        ("v 0 2 -1.#IND00\nf 1 2 5\n", "the vertex's z is not a finite number"),
        ("v 1.#INF00 2 0\nf 1 2 5\n", "the vertex's x is not a finite number"),
        ("v 0 2 -1.#I\nf 1 2 5\n", "the vertex's z is not a finite number"),
        ("v 0 2 -1,#QO#c\nf 1 2 5\n", "the vertex's z is not a finite number"),
        ("v 0 2 -1.#IND00#c\nf 1 2 5\n", "the vertex's z is not a finite number"),
        ("v 0 2 1.#INF00f\nf 1 2 5\n", "the vertex's z is not a finite number"),
        ("v 0 -nan(ind) 0\nf 1 2 5\n", "the vertex's y is not a finite number"),
        ("f 1 9\nf 1 2 3\n", "vertex index 9 is out of range"),
        ("f 1 2\n", "the file ends without a face"),
        ("f 1\n", "the face has 1 of the 3"),
        ("v 1 2", "the vertex has no z"),
        ("v1 2 3\n", "\"v1\" is not an OBJ statement"),
        ("$v 1 2 3\n", "\"$v\" is not an OBJ statement"),
        ("1.5 2\n", "\"1.5\" is not an OBJ statement"),
        ("\0\0 ab\n", "\"\\0\\0\" is not an OBJ statement"),
        ("v 1 2 3\n", "the file ends without a face"),
    ] {
        assert_refused("m.obj", format!("{VERTICES}{rest}"), &format!("line 5: {problem}"));
    }
}

#[test]
fn stray_lines_give_one_warning() {
    let text = format!("# a square\n$ from a friend\n{VERTICES}-----\n3 sides or 4\nf 1 2 3 4\n");
    assert_eq!(corners("m.obj", &text).unwrap(), SQUARE);
    let model = Reader::new().model(in_memory("m.obj", text.as_bytes())).unwrap();
    let expected = "m.obj, line 2: skipped a line that is not an OBJ statement, and 2 more like it";
    assert_eq!(Vec::from_iter(model.warnings().iter().map(ToString::to_string)), [expected]);
}

#[test]
fn a_damaged_off_is_located() {
    for (whole, damaged, problem) in [
        ("OFF", "4OFF", "line 1: only OFF as text"),
        ("OFF", "nOFF", "line 1: only OFF as text"),
        ("OFF", "OFF BINARY", "line 1: only OFF as text"),
        ("4 1 0", "four", "line 2: expected \"OFF\" and the counts"),
        ("4 1 0", "4 0 0", "line 2: the file has no faces"),
        ("4 1 0", "1e12 1 0", "line 2: a mesh file is limited to"),
        ("4 1 0", "4 2 0", "line 7: the file is truncated after 1 of the 2 faces"),
        ("4 1 0", "2 1 0", "line 5: \"1.5\" is not a number of corners"),
        ("1.5 2 0", "1.5 2", "line 5: the vertex has no z"),
        ("1.5 2 0", "1.5 inf 0", "line 5: the vertex's y is not a finite number"),
        ("2 3\n", "2 4\n", "line 7: vertex index 4 is out of range"),
        ("2 3\n", "2", "line 7: the face lists 3 of its 4 corners; the file seems to be truncated"),
        ("2 3\n", "2 3\n3 0 1 2\n", "line 8: more follows"),
    ] {
        assert_refused("m.off", OFF.replacen(whole, damaged, 1), problem);
    }
}

#[test]
fn an_obj_that_ends_in_mid_line_must_use_its_vertices() {
    for (rest, spare) in [
        ("f 1 2 3", "1 of its 4"),
        ("f 1 2 4", "1 of its 4"),
        ("f 1 2 3 4\nv 7 7 7\nv 8 8 8", "2 of its 6"),
        ("f 1 2 3 4\nv 7 7 7\nvn 0 0", "1 of its 5"),
        ("f 1 2 3\nusemtl sto", "1 of its 4"),
    ] {
        let problem = format!("it ends in mid-line, and no face uses {spare} vertices");
        assert_refused("m.obj", format!("{VERTICES}{rest}"), &problem);
    }
    for rest in ["\n", "\r\n\x1a", "\n  ", "\nl 3/1 -1", "\np 4", "\nf 3 4\n# the end"] {
        let text = format!("{VERTICES}f 1 2 3{rest}");
        assert_eq!(corners("m.obj", text).unwrap(), SQUARE[..1], "{rest:?}");
    }
}

#[test]
fn a_damaged_stl_is_located() {
    let infinite = [SQUARE[0], [[0.0; 3], [f32::INFINITY; 3], [0.0; 3]]];
    assert_refused("m.stl", text_stl(&infinite), "line 12: the vertex's x is not a finite");
    assert_refused("m.stl", binary_stl("", 2, &infinite), "triangle 1, at byte 158");
    assert_refused("m.stl", binary_stl("solid", u32::MAX, &SQUARE), "byte 184, in triangle 2");
    assert_refused("m.stl", binary_stl("", 1, &SQUARE), "more follow at byte 134");
}

#[test]
fn an_stl_cut_anywhere_is_refused() {
    for whole in [text_stl(&SQUARE).trim_end().into(), binary_stl("solid", 2, &SQUARE)] {
        for length in 1..whole.len() {
            assert_refused("m.stl", &whole[..length], "truncated");
        }
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn damage_gives_a_sound_mesh_or_is_refused(obj in damaged(obj_forms()), off in damaged(off_forms()), stl in damaged(stl_forms())) {
        assert_sound_or_refused("m.off", &off);
        assert_sound_or_refused("m.obj", &obj);
        assert_sound_or_refused("m.stl", &stl);
    }
}
