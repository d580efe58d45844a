use proptest::proptest;

use crate::io::model::testing::{SQUARE, assert_refused, assert_sound_or_refused, corners};
use crate::io::testing::{damaged, in_memory, seeded, utf16};
use crate::io::{ErrorKind, Input, Reader};

const TEXT: &str = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\n\
    property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n\
    0 0 0\n1.5 0 0\n1.5 2 0\n0 2 0\n4 0 1 2 3\n";

fn encode(kind: &str, value: f64, is_big: bool) -> Vec<u8> {
    let mut bytes: Vec<u8> = match kind {
        "char" | "uchar" => vec![value as u8],
        "short" | "uint16" => (value as i16).to_le_bytes().into(),
        "int" | "uint" => (value as i32).to_le_bytes().into(),
        "int64" | "uint64" => (value as i64).to_le_bytes().into(),
        "float16" => half::f16::from_f64(value).to_le_bytes().into(),
        "float" => (value as f32).to_le_bytes().into(),
        _ => value.to_le_bytes().into(),
    };
    if is_big {
        bytes.reverse();
    }
    bytes
}

/// The square, with its face first, its axes out of order, and much that is to be ignored.
fn binary(is_big: bool, [coordinate, count, index]: [&str; 3]) -> Vec<u8> {
    let order = if is_big { "big" } else { "little" };
    let header = format!(
        "ply\r\nformat binary_{order}_endian 1.0\r\nelement face 1\r\n\
         property list {count} {index} vertex_index\r\nproperty list uchar float texcoord\r\n\
         element nothing 18446744073709551615\r\nelement vertex 5\r\nproperty short z\r\n\
         property uchar red\r\nproperty {coordinate} x\r\nproperty {coordinate} y\r\n\
         element edge 1\r\nproperty int a\r\nend_header\r\n"
    );
    let mut values = vec![(count, 4.0), (index, 0.0), (index, 1.0), (index, 2.0), (index, 3.0)];
    values.extend([("uchar", 1.0), ("float", 0.5)]);
    for [x, y] in [[0.0, 0.0], [1.5, 0.0], [1.5, 2.0], [0.0, 2.0], [f64::NAN; 2]] {
        values.extend([("short", 0.0), ("uchar", 10.0), (coordinate, x), (coordinate, y)]);
    }
    values.push(("int", 7.0));
    header
        .bytes()
        .chain(values.into_iter().flat_map(|(kind, it)| encode(kind, it, is_big)))
        .collect()
}

fn forms() -> Vec<Vec<u8>> {
    let (start, rest) = TEXT.split_at(4);
    let mut forms = vec![
        TEXT.into(),
        TEXT.trim_end().into(),
        TEXT.replace('\n', " \r\n").replace("float", "float32").into(),
        TEXT.replace("vertex 4", "vertex 5").replace("\n4 ", "\nnan inf 0\n4 ").into(),
        TEXT.replace("vertex 4", "vertex 5").replace("\n4 ", "\n-1.#IND00 -nan(ind) 0\n4 ").into(),
        TEXT.replace('\n', "\r").into(),
        TEXT.replace("0\n1", "0\n\n \n1").replace("1.5", "1,5").into(),
        utf16(&format!("\u{feff}{TEXT}"), u16::to_le_bytes),
        [start.as_bytes(), b"comment T\xfcr\n", rest.as_bytes()].concat(),
    ];
    for types in [
        ["float", "uchar", "int"],
        ["double", "uint", "uint16"],
        ["float", "short", "char"],
        ["float16", "uint64", "int64"],
    ] {
        forms.extend([false, true].map(|is_big| binary(is_big, types)));
    }
    forms
}

#[test]
fn every_form_reads_alike() {
    for form in forms() {
        let read = corners("m.ply", &form).map_err(|error| error.to_string());
        assert_eq!(read, Ok(SQUARE.to_vec()), "{:?}", String::from_utf8_lossy(&form));
    }
}

#[test]
fn text_keeps_its_digits_whatever_type_it_declares() {
    let far = TEXT.replace(" 0 0\n", " 5412780.71 0\n").replace(" 2 0\n", " 5412780.91 0\n");
    let file = Reader::new().with_auto_origin().scene(in_memory("m.ply", far.as_bytes())).unwrap();
    assert_eq!(file.bounds(), Some([[0.0, 5_412_780.71, 0.0], [1.5, 5_412_780.91, 0.0]]));
}

#[test]
fn a_concave_face_is_cut_inside_and_a_loose_edge_is_skipped() {
    let dart = TEXT.replace("1.5 0 0", "0.5 1 0").replace("face 1", "face 2") + "2 0 2\n";
    let model = Reader::new().model(in_memory("m.ply", dart.as_bytes())).unwrap();
    assert_eq!(model.to_mesh().unwrap().triangles(), [[0, 1, 3], [1, 2, 3]]);
    assert_eq!(model.warnings()[0].line(), Some(15));
}

#[test]
fn strips_restart_and_all_face_forwards() {
    let strips = |row| TEXT.replace("element face", "element tristrips").replace("4 0 1 2 3", row);
    let [[a, b, c], [_, _, d]] = SQUARE;
    let found = corners("m.ply", strips("12 0 1 3 2 -1 0 1 -1 3 1 2 -1")).unwrap();
    assert_eq!(found, [[a, b, d], [b, c, d], [d, b, c]]);
    assert_refused("m.ply", strips("3 0 1 -2"), "line 14: tristrips 0: vertex index -2 is out of");
}

#[test]
fn damage_is_located() {
    for (whole, damaged, problem) in [
        ("ply", "solid", "line 1: expected \"ply\""),
        ("float y", "real y", "line 5: the header is damaged"),
        ("float y", "float w", "needs a scalar property \"y\""),
        ("vertex_indices", "corners", "needs a list property"),
        ("face 1", "face 0", "no element \"face\""),
        ("vertex 4", "vertex 700000000", "its header claims 700000000 of element \"vertex\""),
        ("1.5 2", "1.5 two", "line 12: vertex 2: the row does not match"),
        ("1.5 2", "1.5 nan", "line 12: vertex 2: it is not finite"),
        ("2 3\n", "2 4\n", "line 14: face 0: vertex index 4 is out of range"),
        ("2 3\n", "2 -1\n", "line 14: face 0: vertex index -1 is out of range"),
        ("2 3\n", "2\n", "line 14: face 0: the row does not match the header"),
        ("2 3\n", "2", "lacks a value; the file seems to be truncated"),
        ("4 0 1 2 3\n", "", "line 13: face 0: the file is truncated"),
        (
            "0\n1.5 0 0",
            "0 1.5\n0 0",
            "line 10: vertex 0: the row does not match the header: it has 1",
        ),
        ("1.5 0 0", "1.5 0", "line 11: vertex 1: the row does not match the header: \"z\" lacks"),
        ("4 0 1", "4.5 0 1", "has a length of 4.5"),
        ("1.5 2", "\n\n1.5 nan", "line 14: vertex 2: it is not finite"),
        ("format ascii 1.0\n", "", "it has no format"),
        ("vertex 4", "vertex -4", "line 3: the header is damaged"),
        ("4 0 1 2 3", "1 0", "line 14: face 0: the face has 1 of the 3"),
        ("2 3\n", "2 3\n3 0 1 2\n", "line 15: more follows"),
    ] {
        assert_refused("m.ply", TEXT.replacen(whole, damaged, 1), problem);
    }
}

#[test]
fn a_binary_file_cut_anywhere_is_refused() {
    let whole = binary(false, ["float", "uchar", "int"]);
    for length in 3..whole.len() {
        assert_refused("m.ply", &whole[..length], "truncated");
    }
}

#[test]
fn a_stream_is_not_believed() {
    let kind =
        |text: &str| Reader::new().model(Input::new("m.ply", text.as_bytes())).unwrap_err().kind();
    assert_eq!(kind(&TEXT.replace("vertex 4", "vertex 800000000")), ErrorKind::Invalid);
    assert_eq!(kind(&TEXT.replace("vertex 4", "vertex 900000000")), ErrorKind::TooLarge);
    assert_eq!(kind(&format!("ply\n{}", "comment\n".repeat(200_000))), ErrorKind::TooLarge);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn damage_gives_a_sound_mesh_or_is_refused(bytes in damaged(forms())) {
        assert_sound_or_refused("m.ply", &bytes);
    }
}
