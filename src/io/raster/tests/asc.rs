use proptest::proptest;

use super::{assert_refused, assert_sound_or_refused, heights, read, read_beside, read_from};
use crate::io::ErrorKind;
use crate::io::input::Quota;
use crate::io::testing::{damaged, in_memory, seeded, utf16};

const GRID: &str = "ncols 3\nnrows 2\nxllcorner 431250.5\nyllcorner 5412780\ncellsize 2\n\
                    NODATA_value -9999\n1 2.5 3\n-9999 5 6\n";
const HEIGHTS: [Option<f32>; 6] = [Some(1.0), Some(2.5), Some(3.0), None, Some(5.0), Some(6.0)];

fn forms() -> Vec<Vec<u8>> {
    let texts = [
        GRID.to_owned(),
        GRID.trim_end().to_uppercase(),
        format!("\u{feff}{}\x1a", GRID.replace('\n', " \r\n\r\n").replace(' ', "\t ")),
        GRID.replace('.', ",").replace(' ', ";"),
        GRID.replace("2.5 3\n-9999 ", "2.5\n3 -9999\n"),
        GRID.replace("ncols 3\n", "").replace("cellsize 2", "dy = 2\nncols: 3.0\ndx 2"),
        GRID.replace("xllcorner 431250", "xllcenter 431251")
            .replace("corner 5412780", "center 5412781"),
        GRID.replace("NODATA_value -9999\n", "# no mark\n"),
        GRID.replace("-9999", "*"),
        GRID.replace("-9999", "nan"),
        GRID.replace("value -9999", "value -9999.9").replace("-9999 ", "-9999.900390625 "),
        GRID.replace("-9999 ", "-3.40282e+38 "),
    ];
    texts.map(String::into_bytes).into_iter().chain([utf16(GRID, u16::to_le_bytes)]).collect()
}

#[test]
fn every_form_reads_alike() {
    for form in forms() {
        let text = String::from_utf8_lossy(&form);
        let raster = read("a.ASC", &form).unwrap_or_else(|error| panic!("{error} in {text:?}"));
        assert_eq!((raster.columns, raster.rows, heights(&raster)), (3, 2, HEIGHTS.into()));
        assert_eq!(raster.origin, [431_251.5, 5_412_783.0], "{text:?}");
        assert_eq!(raster.steps, [[2.0, 0.0], [0.0, -2.0]]);
    }
}

#[test]
fn pixels_need_not_be_square() {
    let raster = read("a.asc", GRID.replace("cellsize 2", "dx 1\ndy 4")).unwrap();
    assert_eq!(
        (raster.origin, raster.steps),
        ([431_251.0, 5_412_786.0], [[1.0, 0.0], [0.0, -4.0]])
    );
}

#[test]
fn damage_is_located() {
    for (whole, damaged, problem) in [
        ("ncols 3\n", "", "the header has no ncols"),
        ("cellsize", "dx", "the header has no dy"),
        ("cellsize 2", "cellsize 0", "must be above zero"),
        ("cellsize 2", "cellsize 1e300", "no finite place"),
        ("cellsize", "north:", "line 5: \"north\" is not expected"),
        ("nrows", "ncols", "line 2: give \"ncols\" once"),
        ("nrows 2", "nrows two", "line 2: give \"nrows\" once, with one finite number"),
        ("nrows 2", "nrows 2.5", "whole numbers"),
        ("nrows 2", "nrows 1", "has 3 by 1 samples, and a surface needs 2 by 2"),
        ("nrows 2", "nrows 1e18", "is limited to 536870912 samples"),
        (
            "nrows 2",
            "nrows 3",
            "line 8: the file is truncated or lacks values: it has 6 of the 3 by 3",
        ),
        ("5 6\n", "5\n\n\n", "line 8: the file is truncated or lacks values"),
        ("6\n", "6\n7 8 9\n", "line 9: the file has more values"),
        ("1 2.5 3", "1,2.5,3", "line 7: \"1,2.5,3\" is not"),
        ("5 6", "5 six", "line 8: \"six\" is not a height"),
    ] {
        assert_refused(read("a.asc", GRID.replacen(whole, damaged, 1)), problem);
    }
    assert_refused(read("points.asc", "1 2 3\n4 5 6\n"), "gdal_grid");
}

#[test]
fn samples_count_against_the_quota_of_triangles() {
    let within = |triangles| {
        let quota = Quota { triangles, ..Quota::default() };
        read_from(in_memory("a.asc", GRID.as_bytes()).within(&quota), None).map(|it| it.rows)
    };
    assert_eq!((within(1).unwrap(), within(0).unwrap_err().kind()), (2, ErrorKind::TooLarge));
}

fn placed(x: &str, y: &str, size: &str) -> String {
    GRID.replace("431250.5", x).replace("5412780", y).replace("size 2", &format!("size {size}"))
}

#[test]
fn degrees_are_known_by_their_size() {
    for size in ["0.000277777778", "0.001", "0.008333333333", "0.016666666667"] {
        assert_refused(read("a.asc", placed("-122.5", "37", size)), "seems to be in degrees");
    }
    for (x, y, size) in [("0", "0", "0.001"), ("431250", "37", "0.001"), ("8", "47", "0.05")] {
        assert_eq!(heights(&read("a.asc", placed(x, y, size)).unwrap()), HEIGHTS);
    }
}

#[test]
fn a_prj_file_gives_the_kind_and_the_units() {
    let degrees = r#"GEOGCS["WGS 84",UNIT["Degree",0.0174532925199433]]"#;
    let metres = format!(r#"PROJCS["UTM",{degrees},UNIT["Meter",1.0]]"#);
    let with =
        |size, prj: &str| read_beside("a.asc", placed("8", "47", size).as_bytes(), ("a.prj", prj));
    for prj in [degrees, "Projection    GEOGRAPHIC\r\nUnits DD\r\n"] {
        assert_refused(with("1", prj), "is in degrees");
    }
    assert_eq!(heights(&with("0.001", &metres).unwrap()), HEIGHTS);
    let feet_over_metres = [
        format!(r#"{metres},VERTCS["NAVD_1988",UNIT["Foot",0.3048]]"#),
        "Projection UTM\nZunits FEET\nUnits METERS\n".to_owned(),
    ];
    for prj in feet_over_metres {
        assert_eq!(heights(&with("1", &prj).unwrap())[3..5], [None, Some(1.524)]);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn damage_gives_a_sound_raster_or_is_refused(bytes in damaged(forms())) {
        assert_sound_or_refused("a.asc", &bytes);
    }
}
