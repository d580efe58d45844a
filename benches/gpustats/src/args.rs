//! The command line.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use crate::spirv::Checks;
use crate::workload::Workload;

/// Compiles planecast's kernels for an AMD chip that is not there, and counts their work.
#[derive(Parser)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print the registers, occupancy and sizes of each kernel
    Stats {
        /// A folder like planecast's shaders/
        shaders: PathBuf,
        /// Only kernels with one of these in their name
        #[arg(value_name = "PART-OF-A-NAME")]
        parts: Vec<String>,
    },
    /// Emulate the machine code, count its work and verify its answers
    Run {
        /// A folder like planecast's shaders/
        shaders: PathBuf,
        /// Such as mesh:n=1e6/any. README.md lists the words
        #[arg(value_name = "WORKLOAD[/QUERY]")]
        #[arg(default_values = ["rects", "rects/all", "mesh", "mesh/any"])]
        workloads: Vec<Workload>,
    },
    /// Run the workloads of budgets.txt, and fail if one is over its budget or wrong
    Check {
        /// A folder like planecast's shaders/
        shaders: PathBuf,
    },
}

#[derive(clap::Args)]
pub struct Options {
    /// Leave out index checks, as `create_shader_module_trusted` can
    #[arg(long, global = true)]
    no_index_checks: bool,
    /// Leave out loop bounds, as `create_shader_module_trusted` can
    #[arg(long, global = true)]
    no_loop_bounds: bool,
    /// Check buffer accesses, as wgpu does without robustBufferAccess2
    #[arg(long, global = true)]
    buffer_checks: bool,
    /// Set one more override constant
    #[arg(long = "set", global = true, value_name = "NAME=VALUE", value_parser = constant)]
    pub constants: Vec<(String, f64)>,
    /// Write SPIR-V, listings and each workload's profile to this folder
    #[arg(long, global = true, value_name = "FOLDER")]
    pub dump: Option<PathBuf>,
}

impl Options {
    pub fn checks(&self) -> Checks {
        Checks {
            indices: !self.no_index_checks,
            loops: !self.no_loop_bounds,
            buffers: self.buffer_checks,
        }
    }
}

fn constant(text: &str) -> Result<(String, f64), &'static str> {
    let parsed =
        text.split_once('=').and_then(|(name, value)| Some((name.into(), value.parse().ok()?)));
    parsed.ok_or("give a name and a number, as in --set=HAS_MESHES=1")
}
