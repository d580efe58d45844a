//! Runs a command, or a test's own body, on the faulty driver.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

/// Variables of `faulty.c`, without their `FAULTY_`.
pub type Faults<'a> = &'a [(&'a str, i32)];

pub const INTEGRATED: (&str, i32) = ("TYPE", 1);
pub const DISCRETE: (&str, i32) = ("TYPE", 2);
const IS_CHILD: &str = "FAULTY_CHILD";

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn devices_opened(&self) -> usize {
        self.stderr.matches("faulty: opened").count()
    }

    /// The workgroups of each submit.
    pub fn submits(&self) -> Vec<u32> {
        let counts = self.stderr.lines().filter_map(|line| line.strip_prefix("faulty: submitted "));
        counts.map(|count| count.parse().unwrap()).collect()
    }
}

/// Runs `planecast` with these arguments.
pub fn planecast(faults: Faults<'_>, arguments: &str) -> Outcome {
    run(Command::new(env!("CARGO_BIN_EXE_planecast")).args(arguments.split(' ')), faults)
}

/// Runs `body` in a process for each set of faults, and returns their outcomes. A driver is chosen
/// when a process starts, so the calling test is run again there. In that process this returns none.
pub fn under_each(sets: &[Faults<'_>], body: impl FnOnce()) -> Vec<Outcome> {
    if std::env::var_os(IS_CHILD).is_some() {
        body();
        return Vec::new();
    }
    let test = std::thread::current().name().unwrap().to_owned();
    let child = |faults: &Faults<'_>| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        let outcome =
            run(command.args([&test, "--exact", "--nocapture"]).env(IS_CHILD, "1"), faults);
        assert!(
            outcome.stdout.contains("ok. 1 passed"),
            "{faults:?}: {}{}",
            outcome.stdout,
            outcome.stderr
        );
        assert!(outcome.devices_opened() > 0, "the faulty driver was not used");
        outcome
    };
    sets.iter().map(child).collect()
}

fn run(command: &mut Command, faults: Faults<'_>) -> Outcome {
    command.envs(faults.iter().map(|(name, value)| (format!("FAULTY_{name}"), value.to_string())));
    command.env("LD_LIBRARY_PATH", folder()).env("WGPU_BACKEND", "vulkan");
    let output = command.env("RAYON_NUM_THREADS", "2").output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Outcome { status: output.status.code(), stdout, stderr }
}

/// Where the driver has been built.
fn folder() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| {
        let loader = Command::new("cc").arg("-print-file-name=libvulkan.so.1").output().unwrap();
        let loader = String::from_utf8(loader.stdout).unwrap();
        assert!(loader.starts_with('/'), "these tests need the Vulkan loader");
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("faulty");
        std::fs::create_dir_all(&folder).unwrap();
        // Another process may be using the last one.
        let built = tempfile::NamedTempFile::new_in(&folder).unwrap();
        let status = Command::new("cc")
            .args(["-shared", "-fPIC", "-O1", "-Wall", "-Werror", "-Wl,-z,nodelete"])
            .arg(format!("-DLOADER={:?}", loader.trim()))
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/driver/faulty.c"))
            .args(["-ldl", "-o"])
            .arg(built.path())
            .status();
        assert!(status.unwrap().success());
        built.persist(folder.join("libvulkan.so.1")).unwrap();
        folder
    })
}
