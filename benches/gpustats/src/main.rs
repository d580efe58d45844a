//! planecast's kernels through AMD's Vulkan compiler, with no GPU. See README.md.

mod answers;
mod args;
mod budgets;
mod compiler;
mod driver;
mod figures;
mod isa;
mod listing;
mod run;
mod sample;
mod spirv;
mod stats;
mod wave;
mod workload;

use std::process::ExitCode;

use clap::Parser;

use args::{Args, Command};
use compiler::Compiler;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    match execute(Args::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn execute(Args { command, options }: Args) -> Result<()> {
    match command {
        Command::Stats { shaders, parts } => {
            let recipes = stats::matching(&parts)?;
            stats::print(&Compiler::new(shaders, options)?, &recipes)
        }
        Command::Run { shaders, workloads } => {
            run::run(&Compiler::new(shaders, options)?, workloads.iter().map(|it| (it, None)))
        }
        Command::Check { shaders } => {
            let budgets = budgets::committed()?;
            let budgets = budgets.iter().map(|(workload, budget)| (workload, Some(*budget)));
            run::run(&Compiler::new(shaders, options)?, budgets)
        }
    }
}
