//! PNG output.

use serde_json::json;

use crate::folder::{BACKENDS, Folder};
use crate::script::rect;

#[test]
fn each_query_draws_its_hits_the_right_way_up() {
    // In a 4 × 2 view, one rectangle covers pixels 0 and 1 of the top row, and one behind it 1 and 2.
    let at = |x: i32, z: i32| rect([2, 1], json!({"position": [x, 0.5, z]}));
    let folder = Folder::new()
        .with("scene.json", json!({"shapes": [at(-1, 1), at(0, 2)]}).to_string())
        .with("camera.json", r#"{"viewport": [0, 0, 4, 2], "orthographic_size": 1}"#);
    for backend in BACKENDS {
        for (query, pattern) in
            [("any", "aaab bbbb"), ("nearest", "aabc cccc"), ("all", "abcd dddd")]
        {
            let line = "cast --scene scene.json --pixels --camera camera.json -o view.png";
            folder.run(&format!("{line} --query {query} --backend {backend}")).ends(0, &[]);
            assert_eq!(letters(&folder.picture("view.png")), pattern, "{query} on {backend}");
        }
    }
}

#[test]
fn a_plane_is_chequered_below_its_horizon() {
    let camera = r#"{"viewport": [0, 0, 64, 48], "position": [0, 2, 0]}"#;
    let folder = Folder::new().with("camera.json", camera);
    folder.run("cast --plane 0,1,0,0 --pixels --camera camera.json -o view.png").ends(0, &[]);
    let rows = folder.picture("view.png");
    let (sky, ground) = rows.split_at(24);
    assert!(sky.concat().iter().all(|pixel| *pixel == sky[0][0]));
    assert!(ground.concat().iter().all(|pixel| pixel[0] > sky[0][0][0] + 40));
    let edges = ground[23].windows(2).filter(|pair| pair[0][0].abs_diff(pair[1][0]) > 10).count();
    assert!((3..16).contains(&edges), "{edges}");
}

#[test]
fn a_picture_too_large_to_hold_is_refused() {
    let folder = Folder::new().with("camera.json", r#"{"viewport": [0, 0, 60000, 60000]}"#);
    let line = "cast --plane 0,1,0,0 --pixels --camera camera.json -o view.png";
    folder.run(line).ends(2, &["60000 × 60000", "limit"]);
}

/// A letter for each colour, in order of appearance, with a space between rows.
fn letters(rows: &[Vec<[u8; 3]>]) -> String {
    let mut seen = Vec::new();
    let mut letter = |pixel: &[u8; 3]| {
        if !seen.contains(pixel) {
            seen.push(*pixel);
        }
        char::from(b'a' + seen.iter().position(|it| it == pixel).unwrap() as u8)
    };
    let rows: Vec<String> = rows.iter().map(|row| row.iter().map(&mut letter).collect()).collect();
    rows.join(" ")
}
