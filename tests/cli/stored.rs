//! Files that users stored with each format version still open, and give the results stored with them.

use std::fs;
use std::path::Path;

use crate::folder::{BACKENDS, Folder, Outcome};

const V1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/v1");
const V2: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/v2");

/// Runs `planecast cast` among a version's files. Gives what it wrote, and the `stored` result.
fn cast(version: &str, flags: &str, stored: &str) -> [Vec<u8>; 2] {
    let folder = Folder::new();
    let mut command = folder.command(&format!("cast {flags} -o"));
    let run = command.arg(folder.path(stored)).current_dir(version).output().unwrap();
    Outcome::from(run).ends(0, &[]);
    [folder.read(stored), fs::read(Path::new(version).join("results").join(stored)).unwrap()]
}

#[test]
fn results_of_version_2_are_the_same_bytes() {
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
        ("--scene wheels.gltf --pixels --camera opengl.json --query count", "pixels.csv"),
        ("--scene objects.obj --split-objects --rays rays.csv --query all", "objects.csv"),
        ("--scene roof.ply --rays survey.csv", "survey.csv"),
        ("--scene roof.ply --rays survey.csv --origin 431250,5412780,0", "survey.npy"),
        (
            "--plane 0,0,1,-20 --origins turned.csv --directions directions.csv --origin none",
            "fan.csv",
        ),
    ] {
        let [written, stored] = cast(V2, &format!("{flags} --backend cpu --verify"), stored);
        assert!(written == stored, "{flags}:\n{}", String::from_utf8_lossy(&written));
    }
}

#[test]
fn a_cloud_of_version_2_differs_only_in_that_its_points_were_floats() {
    let flags = "--scene models.json --rays rays.csv --query all --normals --backend cpu";
    let [written, stored] = cast(V2, flags, "cloud.ply");
    let (header, vertices) = written.split_at(written.len() - 3 * 40);
    let mut narrowed = str::from_utf8(header).unwrap().replace("double", "float").into_bytes();
    for vertex in vertices.chunks(40) {
        let point: [f64; 3] = bytemuck::pod_read_unaligned(&vertex[..24]);
        narrowed.extend(
            point.iter().flat_map(|&it| (it as f32).to_le_bytes()).chain(vertex[24..].to_vec()),
        );
    }
    assert_eq!(narrowed, stored);
}

#[test]
fn a_result_of_version_1_differs_only_by_the_ray_on_a_border() {
    let flags = "--scene quad.obj --rays rays.csv --query any --backend gpu --touching";
    let [written, mut stored] = cast(V1, flags, "any.npy");
    // The first of seven rows of nine bytes, whose ray meets the quad's upper edge.
    let border = stored.len() - 7 * 9 + 8;
    assert_eq!(std::mem::replace(&mut stored[border], 1), 0);
    assert_eq!(written, stored);
}

#[test]
fn results_of_version_1_that_no_rounding_touches_are_the_same_bytes() {
    for (flags, stored) in [
        ("--plane 0,0,-1,20 --rays rays.csv --backend auto", "plane.csv"),
        ("--planes planes.csv --rays rays.npy --backend gpu --exact --verify", "planes.npy"),
        ("--scene scene.json --rays spreadsheet.csv --backend cpu", "nearest.csv"),
        ("--scene scene.json --rays rays.npy --query nearest --backend cpu", "nearest.npy"),
    ] {
        let [written, stored] = cast(V1, flags, stored);
        assert!(written == stored, "{flags}:\n{}", String::from_utf8_lossy(&written));
    }
}

#[test]
fn queries_and_cameras_give_the_same_rows() {
    for (flags, stored) in [
        ("--rays rays.csv --query all --sort draw --max-hits 2", "all.csv"),
        ("--rays rays.csv --query any --t-min 1 --t-max 5 --mask 0x1 --cull-back", "any.csv"),
        ("--points points.csv --sort distance", "overlay.csv"),
        ("--points points.csv --camera perspective.json", "perspective.csv"),
        ("--points points.csv --camera matrices.json", "matrices.csv"),
    ] {
        for backend in BACKENDS {
            let flags = format!("--scene scene.json {flags} --backend {backend} --verify");
            let [written, stored] =
                cast(V1, &flags, stored).map(|it| String::from_utf8(it).unwrap());
            let [found, expected] =
                [&written, &stored].map(|it| it.split([',', '\n']).collect::<Vec<_>>());
            let same = |(a, b): (&&str, &&str)| match (a.parse::<f32>(), b.parse::<f32>()) {
                (Ok(a), Ok(b)) => (a - b).abs() < 1e-4,
                _ => a == b,
            };
            let is_same = found.len() == expected.len() && found.iter().zip(&expected).all(same);
            assert!(is_same, "{flags}:\n{written}");
        }
    }
}

#[test]
fn a_picture_has_the_same_pixels() {
    let flags = "--scene scene.json --pixels --camera orthographic.json --query any --mask 1";
    let [written, stored] = cast(V1, flags, "mask.png").map(|bytes| {
        let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        (reader.next_frame(&mut pixels).unwrap().width, pixels)
    });
    assert_eq!(written, stored);
}

#[test]
fn a_stored_model_is_described_and_timed() {
    let json = |line: &str| -> serde_json::Value {
        let run = Folder::new().command(line).current_dir(V2).output().unwrap();
        serde_json::from_str(&Outcome::from(run).ends(0, &[]).stdout).unwrap()
    };
    let info = json("info roof.ply --json");
    assert_eq!((&info["shapes"], &info["triangles"]), (&1.into(), &4.into()));
    assert_eq!([&info["bounds"][1][0], &info["origin"][1]], [431_252.25, 5_412_781.0]);
    let row = &json("bench --quick --json --scene wheels.glb")["rows"][0];
    assert_eq!((&row["workload"], &row["triangles"]), (&"scene".into(), &2.into()));
}
