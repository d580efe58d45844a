//! Rasters and heights in scene files.

use planecast::io::{ErrorKind, Reader};

use super::{drop_from, text};

const GRID: &str = "ncols 3\nnrows 2\nxllcorner 431250\nyllcorner 5412780\ncellsize 2\n\
                    NODATA_value -9999\n10 12 14\n20 22 -9999\n";

fn reader() -> Reader<'static> {
    Reader::new().with_auto_origin()
}

#[test]
fn a_raster_faces_up_with_its_samples_at_its_pixels_centres() {
    let file = reader().scene(text("dem.ASC", GRID)).unwrap();
    assert_eq!(
        file.bounds(),
        Some([[431_251.0, 5_412_781.0, 10.0], [431_253.0, 5_412_783.0, 22.0]])
    );
    let hit = drop_from(&file, [431_252.0, 5_412_782.5, 100.0]);
    assert_eq!((hit.t(), hit.primitive(), hit.is_front()), (86.5, 0, true));
    assert!(!drop_from(&file, [431_254.0, 5_412_782.5, 100.0]).is_hit());
}

#[test]
fn a_world_file_may_turn_a_raster_and_a_scene_may_move_it() {
    let folder = tempfile::tempdir().unwrap();
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/library/io/plain.tif");
    std::fs::copy(stored, folder.path().join("dem.tif")).unwrap();
    // Columns step by (3, 4), and rows by (8, -6).
    std::fs::write(folder.path().join("dem.tfw"), "3\n4\n8\n-6\n431250\n5412780\n").unwrap();
    let scene =
        r#"{"shapes": [{"type": "heightfield", "path": "dem.tif", "position": [0, 0, 50]}]}"#;
    let file = reader().with_folder(folder.path()).scene(text("scene.json", scene)).unwrap();
    assert_eq!(file.other_files(), ["dem.tif", "dem.tfw"].map(|it| folder.path().join(it)));
    // The sample of row i and column j is 10i + j high.
    let hit = drop_from(
        &file,
        [431_250.0 + 1.5 * 3.0 + 0.25 * 8.0, 5_412_780.0 + 1.5 * 4.0 - 0.25 * 6.0, 100.0],
    );
    assert!((hit.t() - 46.0).abs() < 1e-4 && hit.primitive() == 2 && hit.is_front(), "{hit:?}");
}

#[test]
fn a_resolver_gives_a_raster_to_a_scene() {
    let model = Reader::new().model(text("dem.asc", GRID)).unwrap();
    assert_eq!((model.triangle_count(), model.vertex_count()), (4, 6));
    assert!(model.to_mesh().unwrap_err().to_string().contains("read it as a scene"));
    let scene =
        r#"{"shapes": [{"type": "heightfield", "path": "a"}, {"type": "mesh", "path": "a"}]}"#;
    let world = reader().with_resolver(|_| Ok(model.clone())).world(text("scene.json", scene));
    assert_eq!(world.unwrap().triangle_count(), 8);
}

#[test]
fn a_bad_heightfield_in_a_scene_file_is_refused_by_its_key() {
    let triangle = Reader::new().model(text("a.obj", super::TRIANGLE)).unwrap();
    for (keys, cause) in [
        (r#""heights": [[1, 2], [3]]"#, "has 1 in row 1, but 2 in row 0"),
        (r#""heights": [[1, 2]]"#, "at least 2 rows"),
        (r#""heights": [1, 2, 3, 4]"#, "a list, in brackets"),
        (r#""heights": [[1, 2], [3, 4]], "spacing": [0, 1]"#, "`spacing`"),
        (r#""path": "a.obj""#, "is no .tif or .asc raster"),
        (r#""path": "a.tif", "spacing": [1, 1]"#, "a raster has its own"),
    ] {
        let scene = format!(r#"{{"shapes": [{{"type": "heightfield", {keys}}}]}}"#);
        let error = reader()
            .with_resolver(|_| Ok(triangle.clone()))
            .world(text("s.json", &scene))
            .unwrap_err();
        assert!(error.kind() == ErrorKind::Invalid && error.to_string().contains(cause), "{error}");
    }
}
