//! Runs a command, or a test's own body, on the faulty driver.

use std::process::Command;

use crate::loader::folder;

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
        self.reported("faulty: submitted ")
    }

    /// The bytes of all staging buffers at each submit.
    pub fn staging_bytes(&self) -> Vec<u32> {
        self.reported("faulty: staging ")
    }

    fn reported(&self, prefix: &str) -> Vec<u32> {
        let counts = self.stderr.lines().filter_map(|line| line.strip_prefix(prefix));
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
    command.env("LD_PRELOAD", folder().join("libvulkan.so.1"));
    let output = command.env("RAYON_NUM_THREADS", "2").output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Outcome { status: output.status.code(), stdout, stderr }
}
