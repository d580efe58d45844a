//! The `planecast` command line.

// Default features ask for it, but a browser has no command line.
#![cfg_attr(target_family = "wasm", no_main)]
#![cfg(not(target_family = "wasm"))]

// Each module imports only from those above it.
mod failure;

mod colour;
mod console;
mod paths;

mod overwrite;

mod input;
mod output;

mod adapters;
mod bench;
mod cast;
mod demo;
mod info;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

const EXAMPLES: &str = "\
Examples:
  planecast demo
  planecast cast --plane 0,1,0,0 --rays rays.csv --verify
  planecast cast --scene level.json --pixels --camera camera.json -o view.png
  planecast cast --help
  planecast info city.glb
  planecast bench --quick

Exit status:
  0  done
  1  failed while running: no adapter, a lost device, a full disk
  2  bad arguments or input
  3  verification found a wrong result

WGPU_BACKEND (vulkan, metal, dx12, gl) and WGPU_ADAPTER_NAME choose the adapter.";

/// Casts millions of rays at planes, rectangles and meshes, on a GPU or the CPU.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Cast and verify 8 million rays, time the GPU beside the CPU, and draw demo.png
    Demo(demo::Args),
    /// List the GPU adapters that can run the kernels, best first, or check them
    Adapters(adapters::Args),
    /// Cast rays, screen points or pixels at a plane or a scene
    Cast(Box<cast::Args>),
    /// Show the shapes, triangles, bounds and names of a scene or a model
    Info(info::Args),
    /// Time the CPU against the GPU, and check both
    Bench(bench::Args),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Demo(args) => demo::run(&args),
        Command::Adapters(args) => adapters::run(&args),
        Command::Cast(args) => cast::run(&args),
        Command::Info(args) => info::run(&args),
        Command::Bench(args) => bench::run(&args),
    };
    outcome.map_or_else(|failure| failure.report(), |()| ExitCode::SUCCESS)
}
