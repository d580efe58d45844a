use proptest::prelude::*;

use crate::Plane;
use crate::io::table::testing::{RAW_RAYS, read_all};
use crate::io::table::{PLANES, POINTS};
use crate::io::testing::{damaged, seeded};

const ROWS: [[f32; 2]; 3] = [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]];

fn npy(descr: &str, fortran_order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let text =
        format!("{{'descr': {descr}, 'fortran_order': {fortran_order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(text.len() as u16).to_le_bytes()[..], text.as_bytes(), data].concat()
}

fn saved_forms() -> Vec<Vec<u8>> {
    let values = [1_u8, 2, 3, 4, 5, 6];
    let plain = |descr, data: &[u8]| npy(descr, "False", "(3, 2)", data);
    vec![
        plain("'<f4'", values.map(|it| f32::from(it).to_le_bytes()).as_flattened()),
        plain("'>f4'", values.map(|it| f32::from(it).to_be_bytes()).as_flattened()),
        plain("'<f8'", values.map(|it| f64::from(it).to_le_bytes()).as_flattened()),
        plain("'>f8'", values.map(|it| f64::from(it).to_be_bytes()).as_flattened()),
        plain("'<i8'", values.map(|it| i64::from(it).to_le_bytes()).as_flattened()),
        plain("'>u2'", values.map(|it| u16::from(it).to_be_bytes()).as_flattened()),
        npy("'|u1'", "True", "(3L, 2L)", &[1, 3, 5, 2, 4, 6]),
        npy(
            "[('Y', '|i1'), ('name', '<U1'), ('x', '>i2')]",
            "False",
            "(3,)",
            b"\x02a\0\0\0\0\x01\x04b\0\0\0\0\x03\x06c\0\0\0\0\x05",
        ),
        npy("[('point', '|u1', (2,))]", "False", "(3,)", &values),
        npy(
            "[('rgb', '|u1', (1, 3)), (('Place', 'XY'), '>i2', 2), ('tag', [('a', '|S1', (2,))])]",
            "False",
            "(3,)",
            b"rgb\0\x01\0\x02aargb\0\x03\0\x04bbrgb\0\x05\0\x06cc",
        ),
        npy(
            "[('point', '|u1', (2,)), ('x', '|u1', (1,)), ('y', '|u1')]",
            "False",
            "(3,)",
            &[9, 9, 1, 2, 9, 9, 3, 4, 9, 9, 5, 6],
        ),
    ]
}

#[test]
fn subarrays_hold_the_vectors_of_rays_and_planes() {
    let record = |descr, data: &[u8]| npy(descr, "False", "(1,)", data);
    let ray = record("[('direction', '|u1', (3,)), ('origin', '|u1', (3,))]", &[4, 5, 6, 1, 2, 3]);
    assert_eq!(read_all("t.npy", ray, RAW_RAYS, 9).unwrap(), [[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]]);
    for descr in [
        "[('normal', '|u1', (3,)), ('distance', '|u1'), ('n', '|u1')]",
        "[('n', '|u1', (3,)), ('d', '|u1'), ('distance', '|u1')]",
    ] {
        let planes = read_all("t.npy", record(descr, &[1, 2, 3, 4, 5]), PLANES, 9).unwrap();
        assert_eq!(planes, [Plane::from_raw([1.0, 2.0, 3.0], 4.0)]);
    }
}

#[test]
fn every_type_and_order_reads_alike() {
    for form in saved_forms() {
        for block_rows in [1, 2, 3, 4] {
            assert_eq!(read_all("t.npy", &form, POINTS, block_rows).unwrap(), ROWS);
        }
    }
    let read =
        |shape, data| read_all("no-extension", npy("'|i1'", "False", shape, data), POINTS, 9);
    assert_eq!(read("(2,)", &[255, 2]).unwrap(), [[-1.0, 2.0]]);
    assert!(read("(0, 2)", &[]).unwrap().is_empty());
}

#[test]
fn rows_stay_in_order_across_chunks() {
    let data: Vec<u8> = (0..200_000).flat_map(i32::to_le_bytes).collect();
    for (order, row_step, column_step) in [("False", 2, 1), ("True", 1, 100_000)] {
        let rows = read_all("t.npy", npy("'<i4'", order, "(100000, 2)", &data), POINTS, 70_001);
        let expected =
            (0..100_000).map(|row| [0, column_step].map(|at| (row * row_step + at) as f32));
        assert!(rows.unwrap().into_iter().eq(expected));
    }
}

#[test]
fn a_wrong_file_is_explained() {
    let bytes = |shape, data| npy("'|u1'", "False", shape, data);
    let fields = |descr| npy(descr, "False", "(0,)", &[]);
    for (file, problem) in [
        (bytes("(3, 2)", &[0; 5]), "claims 3 rows, but it holds 2"),
        (bytes("(18446744073709551615, 2)", &[0; 2]), "but it holds 1"),
        (bytes("(1, 2)", &[0; 4]), "more data follows"),
        (bytes("(2, 3)", &[0; 6]), "shape (2, 3), but needs (N, 2)"),
        (bytes(&"(".repeat(60_000), &[]), "the header is damaged"),
        (bytes("(3, 2)", &[])[..20].to_vec(), "truncated in its header"),
        (npy("'|O'", "False", "(1, 2)", &[]), "the type \"|O\""),
        (npy("[('x', '<f4')]", "False", "(0,)", &[]), "no column named y"),
        (fields("[('click', '<f4', (2,))]"), "hold them together: point"),
        (fields("[('point', '<f4', (3,))]"), "\"point\" holds 3 values; give it 2"),
        (fields("[('x', '<f4', (0,)), ('y', '<f4')]"), "\"x\" holds 0 values; give it 1"),
        (fields("[('x', [('a', '<f4')]), ('y', '<f4')]"), "\"x\" has fields of its own"),
        (fields("[('xy', '<f4', 2), ('point', '<f4', 2)]"), "could both be x,y"),
        (
            fields("[('xy', '<f4', 2), ('a', '<f8', (4000000000, 4000000000))]"),
            "the limit is 4 MiB",
        ),
        (b"\x93NUMPY\x02\0\xff\xff\xff\xff".to_vec(), "the header claims 4294967295 bytes"),
        (b"PK\x03\x04".to_vec(), ".npz"),
        (Vec::new(), "not a .npy file"),
    ] {
        let error = read_all("t.npy", file, POINTS, 9).unwrap_err();
        assert!(error.to_string().contains(problem), "{error}");
    }
}

#[test]
fn axes_of_length_1_cost_no_work_for_each_row() {
    use super::array::{Array, Storage};
    use super::header::{Dtype, Header};

    let ones = "1, ".repeat(5000);
    let bytes = npy("'|u1'", "True", &format!("({ones}3, {ones}2)"), &[1, 3, 5, 2, 4, 6]);
    assert_eq!(read_all("a.npy", bytes, POINTS, 2).unwrap(), ROWS);

    let shape = [&[1; 5000][..], &[3, 1, 4, 2]].concat();
    let header = Header { dtype: Dtype::Plain("|u1".into()), fortran_order: true, shape };
    let storage = Array::new(&header, &POINTS.columns).unwrap().storage;
    assert!(matches!(storage, Storage::Transposed(_, lengths) if lengths == [3, 4]));

    let wrong = read_all("a.npy", npy("'|u1'", "True", &format!("({ones})"), &[1]), POINTS, 2);
    assert!(wrong.unwrap_err().to_string().len() < 400);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn damage_is_read_or_refused(bytes in damaged(saved_forms())) {
        if let Err(error) = read_all("t.npy", bytes, POINTS, 2) {
            prop_assert!(error.to_string().contains("t.npy"));
        }
    }
}
