//! Scene files that would multiply what their models cost.

use std::sync::atomic::{AtomicUsize, Ordering};

use planecast::io::{ErrorKind, Reader};

use super::{TRIANGLE, scene_of, text};

#[test]
fn no_more_models_are_loaded_once_they_are_past_the_quota() {
    let model = Reader::new().model(text("a.obj", &TRIANGLE.repeat(10))).unwrap();
    let asked = AtomicUsize::new(0);
    let reader = Reader::new().with_max_triangles(25).with_resolver(|_| {
        asked.fetch_add(1, Ordering::Relaxed);
        Ok(model.clone())
    });
    let error = reader.world(text("s.json", &scene_of(&["a", "b", "c", "d", "e"]))).unwrap_err();
    assert_eq!((error.kind(), asked.load(Ordering::Relaxed)), (ErrorKind::TooLarge, 3));
}

#[test]
fn rasters_share_the_quota_and_each_warns_once() {
    let folder = tempfile::tempdir().unwrap();
    let holes = "ncols 8\nnrows 8\nxllcorner 0\nyllcorner 0\ncellsize 1\n".to_owned()
        + &"-9999 ".repeat(64);
    for name in ["a.asc", "b.asc"] {
        std::fs::write(folder.path().join(name), &holes).unwrap();
    }
    let scene = scene_of(&["a.asc", "b.asc"].repeat(50));
    let reader = Reader::new().with_folder(folder.path());
    let read =
        |triangles| reader.clone().with_max_triangles(triangles).world(text("s.json", &scene));
    assert_eq!(read(8).unwrap().warnings().len(), 2);
    assert_eq!(read(7).unwrap_err().kind(), ErrorKind::TooLarge);
}

#[test]
fn flattened_copies_are_charged_for_vertices_that_no_triangle_uses() {
    let model = Reader::new().model(text("a.obj", &("v 0 0 0\n".repeat(297) + TRIANGLE))).unwrap();
    let shape = |it| {
        format!(
            r#"{{"type": "mesh", "path": "a", "matrix": [1,0,0,0, 0,1,0,0, {it},1,0,0, 0,0,0,1]}}"#
        )
    };
    let scene = format!(r#"{{"shapes": [{}]}}"#, Vec::from_iter((1..=9).map(shape)).join(","));
    let reader = Reader::new().with_resolver(|_| Ok(model.clone()));
    let read =
        |triangles| reader.clone().with_max_triangles(triangles).world(text("s.json", &scene));
    assert_eq!(read(1000).unwrap().len(), 9);
    assert!(read(800).unwrap_err().to_string().contains("flattened instances"));
}
