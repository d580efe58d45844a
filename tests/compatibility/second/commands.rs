//! Scripts that call `planecast`, and the results that they stored.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::FILES;

fn planecast(words: &str, output: Option<&Path>) -> Vec<u8> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_planecast"));
    command.current_dir(FILES).args(words.split(' '));
    command.args(output.into_iter().flat_map(|it| [Path::new("-o"), it]));
    let run = command.output().unwrap();
    assert!(run.status.success(), "{words}: {}", String::from_utf8_lossy(&run.stderr));
    run.stdout
}

#[test]
fn results_are_the_same_bytes() {
    let folder = tempfile::tempdir().unwrap();
    for (flags, stored) in [
        ("--scene colliders.json --rays rays.csv --normals", "normals.csv"),
        (
            "--scene colliders.json --rays rays.csv --query count --per-shape --cull-back",
            "count.npy",
        ),
        (
            "--scene colliders.json --rays filtered.csv --per-ray t_min,t_max,mask,ignore",
            "filtered.csv",
        ),
        ("--scene colliders.json --segments segments.csv --query count", "segments.csv"),
        (
            "--scene colliders.json --origins origins.csv --directions directions.csv --query any --sum",
            "sums.csv",
        ),
        (
            "--scene colliders.json --origins turned.csv --directions directions.csv --query any --sum",
            "sums.npy",
        ),
        ("--scene colliders.json --inside positions.csv", "inside.csv"),
        ("--scene colliders.json --inside positions.csv", "inside.npy"),
        ("--scene models.json --rays rays.csv --query all --normals", "cloud.ply"),
        ("--scene wheels.gltf --pixels --camera opengl.json --query count", "pixels.csv"),
        ("--scene objects.obj --split-objects --rays rays.csv --query all", "objects.csv"),
        ("--scene roof.ply --rays survey.csv", "survey.csv"),
        ("--scene roof.ply --rays survey.csv --origin 431250,5412780,0", "survey.npy"),
        (
            "--plane 0,0,1,-20 --origins turned.csv --directions directions.csv --origin none",
            "fan.csv",
        ),
    ] {
        let output = folder.path().join(stored);
        planecast(&format!("cast {flags} --backend cpu --verify"), Some(&output));
        let [written, stored] =
            [output, Path::new(FILES).join("results").join(stored)].map(|it| fs::read(it).unwrap());
        assert!(written == stored, "{flags}:\n{}", String::from_utf8_lossy(&written));
    }
}

#[test]
fn info_keeps_its_keys() {
    let info: serde_json::Value =
        serde_json::from_slice(&planecast("info roof.ply --json", None)).unwrap();
    assert_eq!((&info["shapes"], &info["triangles"]), (&1.into(), &4.into()));
    assert_eq!(
        (info["bounds"][1][0].as_f64(), info["origin"][1].as_f64()),
        (Some(431_252.25), Some(5_412_781.0))
    );
    assert_eq!(info["names"], serde_json::json!([null]));
}

#[test]
fn the_other_commands_keep_their_flags() {
    assert!(planecast("adapters --check", None).starts_with(b"passed"));
    let bench = planecast("bench --quick --json --scene wheels.glb", None);
    let bench: serde_json::Value = serde_json::from_slice(&bench).unwrap();
    assert_eq!(
        (&bench["rows"][0]["workload"], &bench["rows"][0]["triangles"]),
        (&"scene".into(), &2.into())
    );
}
