//! Runs of many blocks, and outputs that fail on the way.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use crate::folder::{BACKENDS, Folder, Outcome};
use crate::script::rect;
use crate::tables::{npy, split_npy};

/// The binary reads this many rays at a time.
const BLOCK: usize = 1 << 18;
/// Two blocks of pixels, each a world unit wide.
const CAMERA: &str =
    r#"{"viewport": [0, 0, 600, 500], "position": [0, 0, -10], "orthographic_size": 250}"#;
const MANY_ROWS: &str = "cast --plane 0,0,1,0 --pixels --camera camera.json";

#[test]
fn rays_and_planes_stay_in_step_across_blocks() {
    let count = 2 * BLOCK + 3;
    let mut rays: Vec<_> = (0..count).map(|i| [0.0, i as f32, 0.0, 0.0, -1.0, 0.0]).collect();
    let planes: Vec<_> = (0..count).map(|i| [0.0, 1.0, 0.0, 1.0 + i as f32]).collect();
    rays[BLOCK + 7][4] = 0.0;
    let folder = Folder::new().with("rays.npy", npy(&rays)).with("planes.npy", npy(&planes));
    for backend in BACKENDS {
        let line = "cast --rays rays.npy --planes planes.npy --verify --exact -o hits.npy";
        let phrases = [&format!("passed: {count} rays")[..], &format!("is ray {}", BLOCK + 7)];
        folder.run(&format!("{line} --backend {backend}")).ends(0, &phrases);
        let bytes = folder.read("hits.npy");
        let records = split_npy(&bytes).1.chunks(25);
        assert_eq!(records.len(), count);
        for (ray, record) in records.enumerate() {
            let t = if ray == BLOCK + 7 { 0.0 } else { (2 * ray + 1) as f32 };
            assert_eq!(record[..8], (ray as u64).to_le_bytes());
            assert_eq!(record[9..13], t.to_le_bytes());
        }
    }
}

#[test]
fn a_plane_too_many_is_noticed_after_a_whole_block() {
    let folder = Folder::new()
        .with("points.npy", npy(&vec![[0.0; 2]; BLOCK]))
        .with("planes.csv", "0,0,1,0\n".repeat(BLOCK + 1))
        .with("hits.npy", "earlier");
    let phrase = format!("{} planes for {BLOCK} rays", BLOCK + 1);
    folder.run("cast --points points.npy --planes planes.csv -o hits.npy").ends(2, &[&phrase]);
    assert_eq!((folder.read("hits.npy"), folder.file_count()), (b"earlier".into(), 3));
}

#[test]
fn lists_that_outgrow_their_share_of_memory_are_still_whole() {
    // Two stacks, each under one pixel: the first pixel of rows 100 and 499.
    let stack =
        |y: f32, depth: usize| vec![rect([1, 1], json!({"position": [-299.5, y, 0]})); depth];
    let shapes = [stack(149.5, 150), stack(-249.5, 120)].concat();
    let scene = json!({"shapes": shapes}).to_string();
    let folder = Folder::new().with("scene.json", scene).with("camera.json", CAMERA);
    for (backend, flags, kept) in
        [("gpu", "", 150), ("cpu", "", 150), ("cpu", "--max-hits 130", 130)]
    {
        let line = "cast --scene scene.json --pixels --camera camera.json --query all --verify";
        let outcome = folder.run(&format!("{line} --backend {backend} {flags}"));
        let outcome = outcome.ends(0, &["passed: 300000 rays"]);
        let hits = (0..kept).map(|id| [60_000, id]).chain((150..270).map(|id| [299_400, id]));
        let expected: Vec<_> = hits.map(|row| row.map(|it: u32| it.to_string())).collect();
        assert_eq!(outcome.columns("ray,shape"), expected);
        assert_eq!(outcome.stderr.contains("--max-hits"), kept < 150);
    }
}

#[test]
fn a_closed_pipe_is_quiet() {
    let folder = Folder::new().with("camera.json", CAMERA);
    let mut command = folder.command(&format!("{MANY_ROWS} --backend cpu"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let first_line = BufReader::new(child.stdout.take().unwrap()).lines().next();
    assert_eq!(first_line.unwrap().unwrap(), "ray,hit,t,x,y,z");
    assert_eq!(Outcome::from(child.wait_with_output().unwrap()).ends(0, &[]).stderr, "");
}

#[test]
fn a_killed_run_leaves_the_old_file() {
    let folder = Folder::new().with("hits.csv", "earlier");
    let mut command = folder.command("cast --plane 0,1,0,0 --rays - --backend cpu -o hits.csv");
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    // Reading runs only a few blocks ahead, so the output is open by the time these are taken.
    child.stdin.as_ref().unwrap().write_all("0,1,0,0,-1,0\n".repeat(4 * BLOCK).as_bytes()).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(folder.read("hits.csv"), b"earlier");

    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{Mode, OFlags, open};
        let has_unnamed_files =
            open(folder.path(""), OFlags::TMPFILE | OFlags::WRONLY, Mode::RUSR).is_ok();
        assert_eq!(folder.file_count(), if has_unnamed_files { 1 } else { 2 });
    }
}

#[test]
fn an_output_that_cannot_be_written_is_status_1() {
    let folder = Folder::new().with("camera.json", CAMERA);
    for name in ["absent/hits.csv", "absent/view.png"] {
        folder.run(&format!("{MANY_ROWS} -o {name}")).ends(1, &["cannot write", name]);
    }
    if cfg!(target_os = "linux") {
        folder.run(&format!("{MANY_ROWS} -o /dev/full")).ends(1, &["No space left"]);
    }
}
