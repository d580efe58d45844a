//! Programs and files as users of the first release wrote them.
//!
//! Nothing in this folder is ever edited: if it stops passing, the change broke a promise. What a
//! later release adds gets a folder of its own.

mod bulk;
#[cfg(feature = "cli")]
mod commands;
#[cfg(feature = "_test-wgpu-31")]
mod renderer;
mod server;
mod types;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn backends() -> impl Iterator<Item = planecast::Backend> {
    use planecast::Backend::{Auto, Cpu, Gpu};
    [Auto, Cpu].into_iter().chain(cfg!(feature = "gpu").then_some(Gpu))
}
