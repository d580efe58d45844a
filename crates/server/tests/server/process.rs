//! Starts and stops the server.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use serde_json::Value;
use tempfile::NamedTempFile;

use crate::client::Client;

pub struct Server {
    pub child: Child,
    pub address: String,
    stdout: BufReader<ChildStdout>,
    log: NamedTempFile,
}

/// On the CPU and a free port, unless the flags say otherwise.
pub fn command(flags: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_planecast-server"));
    for (flag, value) in [("--listen", "127.0.0.1:0"), ("--backend", "cpu")] {
        command.args((!flags.contains(flag)).then_some([flag, value]).iter().flatten());
    }
    command.args(flags.split_whitespace()).env_remove("PLANECAST_TOKEN").env_remove("RUST_LOG");
    command
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let waits = || std::thread::sleep(Duration::from_millis(10));
    assert!((0..6000).any(|_| holds() || (waits(), false).1), "it never came to be that {what}");
}

impl Server {
    pub fn start(flags: &str) -> Self {
        Self::spawn(&mut command(flags))
    }

    pub fn with_scene(flags: &str, scene: &Value) -> Self {
        let server = Self::start(flags);
        server.client().json("PUT /v1/scenes/s", scene).ok();
        server
    }

    pub fn spawn(command: &mut Command) -> Self {
        let (log, mut line) = (NamedTempFile::new().unwrap(), String::new());
        let mut child =
            command.stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        stdout.read_line(&mut line).unwrap();
        let address =
            line.strip_prefix("listening on http://").unwrap_or_default().trim_end().to_owned();
        let server = Self { child, address, stdout, log };
        assert!(!server.address.is_empty(), "{line}{}", server.log());
        server
    }

    pub fn client(&self) -> Client {
        Client::connect(&self.address).unwrap()
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    /// `name` has its labels, and no `planecast_`.
    pub fn metric(&self, name: &str) -> f64 {
        let text = self.client().get("/metrics").ok().text();
        let value = text.lines().find_map(|line| line.strip_prefix(&format!("planecast_{name} ")));
        value.unwrap_or_else(|| panic!("no {name} in {text}")).parse().unwrap()
    }

    #[track_caller]
    pub fn wait_for(&self, name: &str, value: f64) {
        eventually(&format!("{name} is {value}"), || self.metric(name) == value);
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Waits for the exit status. Nothing more may have gone to standard output.
    pub fn status(&mut self) -> Option<i32> {
        eventually("it has exited", || self.child.try_wait().unwrap().is_some());
        assert_eq!(self.stdout.by_ref().bytes().count(), 0);
        self.child.wait().unwrap().code()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
        assert!(std::thread::panicking() || !self.log().contains("panicked"), "{}", self.log());
    }
}
