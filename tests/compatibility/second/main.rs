//! Programs and files as users of the second release wrote them.
//!
//! Nothing in this folder is ever edited: if it stops passing, the change broke a promise. The other
//! packages' tests run `bevy.rs`, `client.py` and `program.py`.

#[cfg(feature = "cli")]
mod commands;
mod library;
#[cfg(feature = "io")]
mod readers;
#[cfg(feature = "_test-wgpu-31")]
mod renderer;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

#[cfg(feature = "io")]
const FILES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compatibility/second/files");
