//! Records the compiler and its flags for the report.

use std::env;
use std::process::Command;

fn main() {
    let variable = |name| env::var(name).expect("Cargo sets it");
    let output = Command::new(variable("RUSTC")).arg("-V").output().expect("rustc runs");
    let version = String::from_utf8_lossy(&output.stdout);
    let version: Vec<_> = version.split_whitespace().take(2).collect();
    let flags = variable("CARGO_ENCODED_RUSTFLAGS").replace('\x1f', " ");
    let flags = format!("-C opt-level={} {flags}", variable("OPT_LEVEL"));
    println!("cargo::rustc-env=RUSTC_VERSION={}", version.join(" "));
    println!("cargo::rustc-env=BUILD_FLAGS={}", flags.trim());
    println!("cargo::rerun-if-changed=build.rs");
}
