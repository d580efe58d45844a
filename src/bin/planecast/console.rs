//! Lines of text for the user. Unlike `println!`, nothing here panics on a closed stream.

use std::fmt::Display;
use std::io::{self, Write};

use crate::failure::Failure;

/// Writes a line to standard output.
pub fn print(line: impl Display) -> Result<(), Failure> {
    writeln!(io::stdout(), "{line}").map_err(|it| Failure::cannot_write("standard output", it))
}

/// Writes a line to standard error, if anyone is listening.
pub fn tell(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// A count with its noun: `1 ray`, `2 rays`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A point as `--origin` takes it.
pub fn spell(point: [f64; 3]) -> String {
    point.map(|value| value.to_string()).join(",")
}
