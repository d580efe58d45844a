//! Runs under a cap on memory and processor time, which kills one that takes in too much.

use std::fs::File;
use std::process::Command;

use crate::folder::{Folder, Outcome};
use crate::tables::{npy, npy_of};

const PIXELS: &str = r#"{"viewport": [0, 0, 2000, 2000], "position": [0, 0, -10]}"#;

/// Runs a shell line, in which `cast` is the command on two CPU threads.
fn capped(folder: &Folder, mebibytes: usize, line: &str) -> Outcome {
    let script = format!(
        r#"cast() {{ ulimit -d {}; ulimit -t 60; "$0" cast --backend cpu "$@"; }}; {line}"#,
        mebibytes << 10
    );
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_planecast")]).env("RAYON_NUM_THREADS", "2");
    shell.current_dir(folder.path("")).output().unwrap().into()
}

/// Adds zeros that take no space on the disk.
fn lengthen(folder: &Folder, name: &str, bytes: u64) {
    File::options().write(true).open(folder.path(name)).unwrap().set_len(bytes).unwrap();
}

#[test]
fn what_is_past_a_limit_is_refused_before_it_is_held() {
    let triangles = (1u32 << 28) + 1;
    let folder = Folder::new()
        .with("rays.npy", npy(&[[0.0, 0.0, 0.0, 0.0, 0.0, 1.0]]))
        .with("huge.stl", [&[0; 80][..], &triangles.to_le_bytes()].concat())
        .with("huge.json", r#"{"shapes": ["#)
        .with("wide.json", r#"{"viewport": [0, 0, 65536, 1]}"#)
        .with("vast.json", r#"{"viewport": [0, 0, 16384, 16385]}"#);
    lengthen(&folder, "huge.stl", 84 + 50 * u64::from(triangles));
    lengthen(&folder, "huge.json", (1 << 30) + 1);
    for (line, phrase) in [
        ("cast --scene huge.stl --rays rays.npy", "limited to 268435456 triangles"),
        ("cast --scene huge.json --rays rays.npy", "limited to 1 GiB"),
        ("cast --plane 0,0,1,0 --pixels --camera wide.json", "within 65535 pixels"),
        ("cast --plane 0,0,1,0 --pixels --camera vast.json -o a.png", "268435456 pixels"),
        (r"yes 1, | tr -d '\n' | cast --plane 0,0,1,0 --rays -", "4 MiB"),
    ] {
        capped(&folder, 128, line).ends(2, &[phrase]);
    }
}

#[test]
fn too_many_shapes_are_refused_before_any_is_built() {
    let scene = format!(r#"{{"shapes": [{}{{}}]}}"#, "{},".repeat(1 << 24));
    let folder = Folder::new().with("scene.json", scene).with("camera.json", PIXELS);
    capped(&folder, 1024, "cast --scene scene.json --pixels --camera camera.json")
        .ends(2, &["16777217 items, and the limit is 16777216"]);
}

#[test]
fn rays_stream_through_less_memory_than_they_take() {
    let line = "yes 0,2,0,0,-1,0 | head -n 8000000 | cast --plane 0,1,0,0 --rays - | tail -n 1";
    assert_eq!(capped(&Folder::new(), 128, line).stdout, "7999999,1,2,0,0,0\n");
}

#[test]
fn a_fan_is_summed_in_far_less_memory_than_its_rays_would_take() {
    let folder = Folder::new()
        .with(
            "ground.json",
            r#"{"shapes": [{"type": "plane", "normal": [0, 0, 1], "distance": 0}]}"#,
        )
        .with("origins.csv", "0,0,1\n".repeat(70_000))
        .with("directions.csv", "0,0,-1,0.5\n0,0,1,9\n".repeat(300));
    let line = "cast --scene ground.json --origins origins.csv --directions directions.csv --query any --sum | tail -n 1";
    assert_eq!(capped(&folder, 128, line).stdout, "69999,300,150\n");
}

#[test]
fn a_fan_past_a_limit_is_refused_from_its_headers() {
    let header = |rows: u64| npy_of("'|u1'", &format!("({rows}, 3)"), [].into_iter());
    let folder = Folder::new()
        .with("vast.npy", header(1 << 62))
        .with("wide.npy", header((1 << 26) + 1))
        .with("few.csv", "0,0,1\n".repeat(9));
    lengthen(&folder, "wide.npy", 128 + 3 * ((1 << 26) + 1));
    for (line, phrase) in [
        (
            "cat vast.npy | cast --plane 0,0,1,0 --origins - --directions few.csv",
            "too many rays to number",
        ),
        (
            "cast --plane 0,0,1,0 --origins few.csv --directions wide.npy",
            "more than 67108864 directions",
        ),
    ] {
        capped(&folder, 128, line).ends(2, &[phrase]);
    }
}

#[test]
fn a_model_that_the_memory_cannot_hold_is_refused() {
    let strip = r#"{"attributes": {"POSITION": 0}, "mode": 5}"#;
    let gltf = format!(
        r#"{{"asset": {{"version": "2.0"}}, "nodes": [{{"mesh": 0}}], "meshes": [{{"primitives": [{}]}}],
            "accessors": [{{"bufferView": 0, "type": "VEC3", "componentType": 5121, "count": 100000}}],
            "bufferViews": [{{"buffer": 0, "byteLength": 300000}}],
            "buffers": [{{"uri": "zeros.bin", "byteLength": 300000}}]}}"#,
        vec![strip; 1000].join(",")
    );
    let sphere = r#"{"type": "sphere", "radius": 1}"#;
    let fans =
        |count| "v 0 0 0\n".to_owned() + &format!("f{}\n", " 1".repeat(100_000)).repeat(count);
    let folder = Folder::new()
        .with("rays.npy", npy(&[[0.0, 0.0, 0.0, 0.0, 0.0, 1.0]]))
        .with("zeros.bin", vec![0; 300_000])
        .with("strips.gltf", gltf)
        .with("many.json", format!(r#"{{"shapes": [{}]}}"#, vec![sphere; 600_000].join(",")))
        .with("unbuilt.obj", fans(20))
        .with("unread.obj", fans(120))
        .with("unread.stl", [&[0; 80][..], &4_000_000_u32.to_le_bytes()].concat());
    lengthen(&folder, "unread.stl", 84 + 50 * 4_000_000);
    for name in ["strips.gltf", "many.json", "unbuilt.obj", "unread.obj", "unread.stl"] {
        let line = format!("cast --scene {name} --rays rays.npy");
        capped(&folder, 128, &line).ends(2, &[name, "not enough memory"]);
    }
}
