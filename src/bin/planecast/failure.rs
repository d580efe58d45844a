//! Why a command stopped, and the exit status that says so.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::process::ExitCode;

use planecast::io::printable;

/// The end of a command that did not run to completion.
#[derive(Debug, PartialEq, Eq)]
pub enum Failure {
    /// The input was fine but the work could not be done: no adapter, a full disk.
    Running(String),
    /// An argument or an input file is wrong.
    BadInput(String),
    /// Verification found a wrong result.
    WrongResult(String),
    /// Whoever read the output has seen enough, as `head` does. Not an error.
    ClosedPipe,
}

impl Failure {
    pub fn running(message: impl Display) -> Self {
        Self::Running(message.to_string())
    }

    pub fn bad_input(message: impl Display) -> Self {
        Self::BadInput(message.to_string())
    }

    pub fn wrong_result(message: impl Display) -> Self {
        Self::WrongResult(message.to_string())
    }

    pub fn cannot_read(name: impl Display, error: io::Error) -> Self {
        Self::BadInput(format!("cannot read {name}: {error}"))
    }

    pub fn cannot_write(name: impl Display, error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Running(format!("cannot write {name}: {error}")),
        }
    }

    pub fn exit_status(&self) -> u8 {
        match self {
            Self::ClosedPipe => 0,
            Self::Running(_) => 1,
            Self::BadInput(_) => 2,
            Self::WrongResult(_) => 3,
        }
    }

    /// Tells the user on standard error, and gives what `main` should return.
    pub fn report(&self) -> ExitCode {
        if *self != Self::ClosedPipe {
            // `eprintln!` would panic if standard error were closed too.
            let _ = writeln!(io::stderr(), "error: {self}");
        }
        ExitCode::from(self.exit_status())
    }
}

impl From<planecast::Error> for Failure {
    fn from(error: planecast::Error) -> Self {
        use planecast::Error::{Invalid, LengthMismatch};
        match error {
            Invalid { .. } | LengthMismatch { .. } => Self::bad_input(error),
            _ => Self::running(error),
        }
    }
}

impl From<planecast::io::Error> for Failure {
    fn from(error: planecast::io::Error) -> Self {
        match error.kind() {
            // The command line has a better remedy than the library can name.
            planecast::io::ErrorKind::Compressed => Self::bad_input(format_args!(
                "{}: this is compressed with gzip; pipe it through zcat and pass -",
                error.file()
            )),
            _ => Self::bad_input(printable(error)),
        }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Running(text) | Self::BadInput(text) | Self::WrongResult(text) => text,
            Self::ClosedPipe => "the output pipe was closed",
        })
    }
}

impl std::error::Error for Failure {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cause_has_its_exit_status() {
        let write = |kind: io::ErrorKind| Failure::cannot_write("a", kind.into()).exit_status();
        assert_eq!(write(io::ErrorKind::BrokenPipe), 0);
        assert_eq!(write(io::ErrorKind::StorageFull), 1);
        assert_eq!(Failure::cannot_read("a", io::ErrorKind::NotFound.into()).exit_status(), 2);
        assert_eq!(Failure::wrong_result("ray 3").exit_status(), 3);
    }
}
