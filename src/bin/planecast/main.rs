//! The `planecast` command line.

// No command uses the file formats yet.
#![allow(dead_code)]

mod failure;
mod input;
mod mesh_file;
mod output;
mod table;

use std::process::ExitCode;

fn main() -> ExitCode {
    failure::Failure::bad_input("this build has no commands").report()
}
