//! A scratch folder to run the binary in.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;

pub const BACKENDS: [&str; 2] = ["cpu", "gpu"];

pub struct Folder(TempDir);

/// What a run left on its streams.
#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn file_count(&self) -> usize {
        fs::read_dir(self.0.path()).unwrap().count()
    }

    /// A PNG file's rows of pixels.
    pub fn picture(&self, name: &str) -> Vec<Vec<[u8; 3]>> {
        let decoder = png::Decoder::new(std::io::Cursor::new(self.read(name)));
        let mut reader = decoder.read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut bytes).unwrap().width as usize;
        bytes.as_chunks().0.chunks(width).map(<[_]>::to_vec).collect()
    }

    /// `line` is split at spaces, and `< FILE` at its end gives standard input.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_planecast"));
        let (arguments, stdin) = line.split_once(" < ").unwrap_or((line, ""));
        if !stdin.is_empty() {
            command.stdin(fs::File::open(self.path(stdin)).unwrap());
        }
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        self.command(line).output().unwrap().into()
    }

    pub fn run_without_adapter(&self, line: &str) -> Outcome {
        self.command(line).env("WGPU_ADAPTER_NAME", "no such device").output().unwrap().into()
    }
}

impl From<Output> for Outcome {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let [stdout, stderr] = [stdout, stderr].map(|it| String::from_utf8(it).unwrap());
        Self { status: status.code(), stdout, stderr }
    }
}

impl Outcome {
    /// Asserts the exit status, and that standard error holds each of `phrases`. Unless one of them
    /// expects it, the CPU must not have stood in for the GPU, nor a check have been inconclusive.
    #[track_caller]
    pub fn ends(self, status: i32, phrases: &[&str]) -> Self {
        for doubt in ["the CPU redid", "fell back", "inconclusive"] {
            let is_expected = phrases.iter().any(|phrase| phrase.contains(doubt));
            assert!(is_expected || !self.stderr.contains(doubt), "{}", self.stderr);
        }
        self.says(status, phrases)
    }

    /// Only the first half of [`Outcome::ends`].
    #[track_caller]
    pub fn says(self, status: i32, phrases: &[&str]) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "no {phrase:?} in: {}", self.stderr);
        }
        self
    }

    /// The cells of some columns of the CSV on standard output, row by row.
    pub fn columns(&self, names: &str) -> Vec<Vec<&str>> {
        let mut lines = self.stdout.lines().map(|line| line.split(',').collect::<Vec<_>>());
        let header = lines.next().expect("a header");
        let place = |name| header.iter().position(|&it| it == name).expect(name);
        let places: Vec<usize> = names.split(',').map(place).collect();
        lines.map(|cells| places.iter().map(|&place| cells[place]).collect()).collect()
    }
}
