//! Scripts that call `planecast cast` on one stored file of each format.

use std::fs;
use std::path::Path;
use std::process::Command;

const FILES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compatibility/files");

/// Runs `planecast cast` among the files, and gives what it wrote to a file named like `stored`.
fn cast(flags: &str, stored: &str) -> [Vec<u8>; 2] {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join(stored);
    let mut command = Command::new(env!("CARGO_BIN_EXE_planecast"));
    command.current_dir(FILES).arg("cast").args(flags.split(' ')).arg("-o").arg(&output);
    let run = command.output().unwrap();
    assert!(run.status.success(), "{flags}: {}", String::from_utf8_lossy(&run.stderr));
    [output, Path::new(FILES).join("results").join(stored)].map(|path| fs::read(path).unwrap())
}

#[test]
fn results_that_no_rounding_touches_are_the_same_bytes() {
    for (flags, stored) in [
        ("--plane 0,0,-1,20 --rays rays.csv --backend auto", "plane.csv"),
        ("--planes planes.csv --rays rays.npy --backend gpu --exact --verify", "planes.npy"),
        ("--scene scene.json --rays spreadsheet.csv --backend cpu", "nearest.csv"),
        ("--scene scene.json --rays rays.npy --query nearest --backend cpu", "nearest.npy"),
        ("--scene quad.obj --rays rays.csv --query any --backend gpu", "any.npy"),
    ] {
        let [written, stored] = cast(flags, stored);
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
        for backend in ["cpu", "gpu"] {
            let flags = format!("--scene scene.json {flags} --backend {backend} --verify");
            let [written, stored] = cast(&flags, stored).map(|it| String::from_utf8(it).unwrap());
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
    let [written, stored] = cast(flags, "mask.png").map(|bytes| {
        let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        (reader.next_frame(&mut pixels).unwrap().width, pixels)
    });
    assert_eq!(written, stored);
}
