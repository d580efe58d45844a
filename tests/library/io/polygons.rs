//! Faces of more than three corners.

use std::collections::HashMap;
use std::f64::consts::TAU;

use planecast::io::{Error, ErrorKind, Reader};

use super::text;

/// Each puts a flat outline somewhere in space, and two turn it over.
const POSES: [fn([f64; 2]) -> [f64; 3]; 4] = [
    |[x, y]| [x, y, 0.0],
    |[x, y]| [y, x, 3.0],
    |[x, y]| [0.5 * x + 0.25 * y, -y, x],
    |[x, y]| [431_250.0, 5_412_780.0 + x, y],
];

fn triangulate(corners: &[[f64; 3]]) -> Result<Vec<[u32; 3]>, Error> {
    let face: String = (1..=corners.len()).map(|index| format!(" {index}")).collect();
    let vertices: String = corners.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n")).collect();
    let model = Reader::new().model(text("a.obj", &format!("f{face}\n{vertices}")))?;
    Ok(model.to_mesh()?.triangles().to_vec())
}

fn points(coordinates: &[i32]) -> Vec<[f64; 2]> {
    coordinates.as_chunks().0.iter().map(|point| point.map(f64::from)).collect()
}

fn star(count: usize, mut radius: impl FnMut(usize) -> f64) -> Vec<[f64; 2]> {
    let corner = |index| {
        let ((y, x), radius) = ((TAU * index as f64 / count as f64).sin_cos(), radius(index));
        [radius * x, radius * y]
    };
    (0..count).map(corner).collect()
}

/// Triangles that all face forwards, and whose unshared edges are the outline, cover it exactly.
#[track_caller]
fn assert_covered(outline: &[[f64; 2]]) {
    let count = outline.len() as u32;
    for pose in POSES {
        let triangles =
            triangulate(&outline.iter().copied().map(pose).collect::<Vec<_>>()).unwrap();
        assert_eq!(triangles.len(), outline.len() - 2);
        let mut edges: HashMap<_, i32> = HashMap::new();
        let mut walk = |from: u32, to: u32| {
            *edges.entry((from.min(to), from.max(to))).or_default() +=
                if from < to { 1 } else { -1 };
        };
        (0..count).for_each(|corner| walk((corner + 1) % count, corner));
        for &[i, j, k] in &triangles {
            let [a, b, c] = [i, j, k].map(|corner| outline[corner as usize]);
            let area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
            assert!(area > -1e-5, "{:?} faces backwards in {outline:?}", [i, j, k]);
            [(i, j), (j, k), (k, i)].into_iter().for_each(|(from, to)| walk(from, to));
        }
        assert!(edges.values().all(|&it| it == 0), "{triangles:?} leave a crack in {outline:?}");
    }
}

#[test]
fn a_concave_face_is_covered_from_whichever_corner_it_starts() {
    let dart = [0, 0, 2, 1, 4, 0, 2, 4];
    let comb = [0, 0, 3, 0, 6, 0, 6, 0, 6, 5, 4, 5, 4, 1, 3, 1, 2, 1, 2, 5, 0, 5, 0, 2];
    let window = [0, 0, 5, 0, 5, 3, 0, 3, 0, 0, 2, 1, 2, 2, 3, 2, 3, 1, 2, 1];
    let whisker = [0, 0, 4, 0, 4, 2, 6, 2, 6, 5, 6, 2, 4, 2, 4, 4, 2, 1, 0, 4];
    for coordinates in [&dart[..], &comb, &window, &whisker] {
        let mut outline = points(coordinates);
        for _ in 0..outline.len() {
            assert_covered(&outline);
            // A face of many corners is cut by other code.
            assert_covered(&outline.iter().flat_map(|&it| [it; 20]).collect::<Vec<_>>());
            outline.rotate_left(1);
        }
    }
}

#[test]
fn random_stars_are_covered() {
    let mut random = fastrand::Rng::with_seed(7);
    for count in 4..150 {
        assert_covered(&star(count, |_| 0.1 + random.f64()));
    }
}

#[test]
fn a_face_that_a_fan_covers_stays_one() {
    let in_a_line = points(&[0, 0, 1, 0, 2, 0, 3, 0, 3, 2, 1, 2, 0, 2]);
    let printed = vec![[0.0, 0.0], [1.0, 0.333334], [3.0, 1.0], [0.0, 2.0]];
    let seen_from_its_start = points(&[2, 1, 4, 0, 2, 4, 0, 0]);
    let bow_tie = points(&[0, 0, 1, 0, 0, 1, 1, 1]);
    for outline in [in_a_line, printed, seen_from_its_start, bow_tie, star(33_000, |_| 1.0)] {
        let fan: Vec<_> = (2..outline.len() as u32).map(|last| [0, last - 1, last]).collect();
        assert_eq!(
            triangulate(&outline.into_iter().map(POSES[0]).collect::<Vec<_>>()).unwrap(),
            fan
        );
    }
}

#[test]
fn a_concave_face_has_a_limit() {
    let gear = star(33_000, |index| [1.0, 2.0][index % 2]);
    let error = triangulate(&gear.into_iter().map(POSES[0]).collect::<Vec<_>>()).unwrap_err();
    assert_eq!((error.kind(), error.line()), (ErrorKind::TooLarge, Some(1)));
}

#[test]
fn faces_that_touch_themselves_over_and_over_are_refused() {
    // Every ear has a corner in the middle, where all the petals meet.
    let rim = star(30_000, |_| 1.0).into_iter().map(|[x, y]| format!("v {x} {y} 0\n"));
    let vertices = format!("v 0 0 0\n{}", rim.collect::<String>());
    let petals: String =
        (0..10_000).map(|it| format!(" {} {} 1", 3 * it + 2, 3 * it + 3)).collect();
    let model = vertices + &format!("f{petals}\n").repeat(20);
    let error = Reader::new().model(text("a.obj", &model)).unwrap_err();
    assert!(error.kind() == ErrorKind::TooLarge && error.line() > Some(30_002), "{error}");
}
