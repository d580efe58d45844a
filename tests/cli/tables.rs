//! Files as people save them, and .npy in and out.

use crate::folder::{BACKENDS, Folder};
use crate::script::cast;

const GROUND: &str = "cast --plane 0,1,0,0";

/// A version 1 .npy file.
pub fn npy<const N: usize>(rows: &[[f32; N]]) -> Vec<u8> {
    let data = rows.as_flattened().iter().flat_map(|value| value.to_le_bytes());
    npy_of("'<f4'", &format!("({}, {N})", rows.len()), data)
}

pub fn npy_of(descr: &str, shape: &str, data: impl Iterator<Item = u8>) -> Vec<u8> {
    let header = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}, }}");
    let mut bytes = b"\x93NUMPY\x01\x00\x76\x00".to_vec();
    bytes.extend(format!("{header:<117}\n").bytes().chain(data));
    bytes
}

/// The header and the records of a version 1 .npy file.
pub fn split_npy(bytes: &[u8]) -> (&str, &[u8]) {
    let (header, data) = bytes[10..].split_at(u16::from_le_bytes([bytes[8], bytes[9]]).into());
    (str::from_utf8(header).unwrap(), data)
}

#[test]
fn every_saved_form_gives_the_same_rows() {
    let (header, body) = ("ox,oy,oz,dx,dy,dz\n", "1.5,2.5,-3,0,-1,0\n0.25,4,7,1,0,0\n");
    let clean = format!("{header}{body}");
    let texts = [
        format!("\u{feff}{clean}"),
        format!("\u{feff}{}", body.trim()),
        clean.replace('\n', "\r\n"),
        clean.replace(',', ";").replace('.', ","),
        clean.replace(',', "\t"),
        body.replace(',', "   "),
        format!("North wall,,,,,\n{clean}"),
        format!("\n{}", clean.replace('\n', "\n\n,,,,,\n")),
        format!("\"name of\nray\",{header}\"North\ngate\",{}", body.replace("\n0", "\ndoor,0")),
        "DX, DY, DZ, OX, OY, OZ\n0, -1, 0, 1.5, 2.5, -3\n1, 0, 0, 0.25, 4, 7".to_owned(),
        "id,name,ox,oy,oz,dx,dy,dz,note\n1,\"a, b\",1.5,2.5,-3,0,-1,0,\n2,c,0.25,4,7,1,0,0,d"
            .to_owned(),
    ];
    let binary = npy(&[[1.5, 2.5, -3.0, 0.0, -1.0, 0.0], [0.25, 4.0, 7.0, 1.0, 0.0, 0.0]]);
    for form in texts.map(String::into_bytes).into_iter().chain([binary]) {
        let folder = Folder::new().with("rays", &form);
        for source in ["rays", "- < rays"] {
            let outcome = folder.run(&format!("{GROUND} --rays {source}")).ends(0, &[]);
            let expected = "ray,hit,t,x,y,z\n0,1,2.5,1.5,0,-3\n1,0,0,,,\n";
            assert_eq!(outcome.stdout, expected, "{}", String::from_utf8_lossy(&form));
            assert_eq!(outcome.stderr, "");
        }
    }
}

#[test]
fn windows_spellings_make_rays_that_are_warned_of() {
    cast("--plane 0,1,0,0")
        .rays("0,2,0,0,-1,0 -1.#IND00,2,0,0,-1,0 0,1.#INF00,0,0,-1,0 0,2,0,0,-nan(ind),0")
        .warns(&["3 rays had a non-finite value", "the first is ray 1"]);
}

#[test]
fn a_bad_table_is_located_and_the_old_output_is_kept() {
    for (text, phrase) in [
        ("ox,oy,oz,dx,dy,dz\n0,2,0,0,-1,0\n\n0,two,0,0,-1,0\n", "rays.csv, line 4"),
        ("0,2,0,0,-1,0\n0,2,0,0,-1,0\n0,2,0,0,-1\n", "rays.csv, line 3"),
        ("ox,oy,oz,dx,dy,length\n0,2,0,0,-1,0\n", "no column named dz"),
    ] {
        let folder = Folder::new().with("rays.csv", text).with("hits.csv", "earlier");
        folder.run(&format!("{GROUND} --rays rays.csv -o hits.csv")).ends(2, &[phrase]);
        assert_eq!((folder.read("hits.csv"), folder.file_count()), (b"earlier".into(), 2));
    }
}

#[test]
fn json_is_read_in_any_encoding_and_its_numbers_are_rounded_once() {
    // Through f64, this distance would round to −1.
    let text = r#"{"shapes": [{"type": "plane", "normal": [0, 0, 1], "layers": 1.0, "order": null,
        "distance": -1.00000005960464477539062500001}]}"#;
    let marked = format!("\u{feff}{text}");
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let (little, big) = (u16::to_le_bytes, u16::to_be_bytes);
    let forms: [Vec<u8>; 4] =
        [utf16(&marked, little), utf16(&marked, big), utf16(text, little), marked.into()];
    for form in forms {
        let folder = Folder::new().with("scene.json", form).with("rays.csv", "0,0,0,0,0,1");
        let outcome = folder.run("cast --scene scene.json --rays rays.csv").ends(0, &[]);
        assert_eq!(outcome.columns("t"), [["1.0000001"]]);
    }
}

#[test]
fn npy_output_marks_what_does_not_apply_to_a_miss() {
    let folder = Folder::new()
        .with("scene.json", r#"{"shapes": [{"type": "rect", "size": [10, 10]}]}"#)
        .with("points.npy", npy(&[[1.0, 2.0], [50.0, 0.0]]));
    let floats = |values: &[f32]| values.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>();
    let hit =
        [&[0; 8][..], &[1], &floats(&[100.0, 1.0, 2.0, 0.0]), &[0; 8], &floats(&[1.0, 2.0]), &[1]];
    let nans = floats(&[f32::NAN; 4]);
    let miss = [&1u64.to_le_bytes()[..], &[0], &nans, &[255; 8], &nans[..8], &[255]];
    for backend in BACKENDS {
        let line = format!("cast --scene scene.json --points points.npy --backend {backend}");
        assert_eq!(folder.run(&format!("{line} -o hits.npy")).ends(0, &[]).stdout, "");
        let bytes = folder.read("hits.npy");
        let (header, data) = split_npy(&bytes);
        assert!(header.contains("('shape', '<u4')") && header.contains("(2,)"), "{header}");
        assert_eq!(data, [hit, miss].concat().concat());
    }
}

#[test]
fn a_compressed_table_is_sent_through_a_pipe() {
    let message = "error: rays.gz: this is compressed with gzip; pipe it through zcat and pass -\n";
    let folder = Folder::new().with("rays.gz", [0x1f, 0x8b, 8]);
    assert_eq!(folder.run(&format!("{GROUND} --rays rays.gz")).ends(2, &[]).stderr, message);
}
