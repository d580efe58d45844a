//! The commands of docs/guide/recipes.md print what it says.

use std::path::Path;
use std::process::Command;

use crate::folder::{Folder, Outcome};

/// Boxes, each from one corner to another.
fn obj(boxes: &[[[f32; 3]; 2]]) -> String {
    let faces =
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let faces =
        faces.map(|[a, b, c, d]| format!("f {} {} {} {}\n", a - 8, b - 8, c - 8, d - 8)).concat();
    let of_box = |ends: &[[f32; 3]; 2]| {
        let vertex = |i: usize| {
            format!("v {} {} {}\n", ends[i & 1][0], ends[i >> 1 & 1][1], ends[i >> 2][2])
        };
        (0..8).map(vertex).collect::<String>() + &faces
    };
    boxes.iter().map(of_box).collect()
}

#[test]
fn each_command_prints_the_block_after_it() {
    let street = [
        [[-30.0, -30.0, -1.0], [40.0, 30.0, 0.0]],
        [[0.0, 0.0, 0.0], [10.0, 8.0, 12.0]],
        [[-5.0, -16.0, 0.0], [15.0, -8.0, 14.0]],
    ];
    let folder = Folder::new()
        .with("street.obj", obj(&street))
        .with("body.obj", obj(&[[[-0.3, -0.3, 0.0], [0.3, 0.3, 1.8]]]));
    let binaries = Path::new(env!("CARGO_BIN_EXE_planecast")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());

    let blocks: Vec<_> =
        include_str!("../../docs/guide/recipes.md").split("```").skip(1).step_by(2).collect();
    let recipes =
        blocks.windows(2).filter_map(|pair| Some((pair[0].strip_prefix("sh\n")?, pair[1])));
    assert_eq!(recipes.clone().count(), 3);
    for (script, printed) in recipes {
        let mut shell = Command::new("sh");
        shell
            .args(["-ec", script])
            .env("PATH", &path)
            .env("LC_ALL", "C")
            .current_dir(folder.path(""));
        let outcome = Outcome::from(shell.output().unwrap()).ends(0, &[]);
        assert_eq!((&*outcome.stdout, &*outcome.stderr), (printed.split_once('\n').unwrap().1, ""));
    }
}
