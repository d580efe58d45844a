//! What the figures were measured on.

use std::env::consts::{ARCH, OS};
use std::process::Command;

use planecast::bench::Bench;
use serde::Serialize;

use crate::console::counted;

#[derive(Debug, Serialize)]
pub struct Machine {
    pub version: &'static str,
    pub debug_build: bool,
    system: String,
    cpu: String,
    simd: &'static str,
    threads: usize,
    pub adapter: Option<Adapter>,
    /// Why there is none, and how to get one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_adapter: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Adapter {
    name: String,
    backend: String,
    pub driver: String,
    pub software: bool,
    #[serde(skip)]
    description: String,
}

impl Machine {
    pub fn new(bench: &Bench) -> Self {
        let adapter = bench.adapter().map(|adapter| Adapter {
            name: adapter.name().to_owned(),
            backend: adapter.api().to_owned(),
            driver: adapter.driver().to_owned(),
            software: adapter.is_software(),
            description: adapter.to_string(),
        });
        Self {
            version: env!("CARGO_PKG_VERSION"),
            debug_build: cfg!(debug_build),
            system: format!("{OS} {ARCH}"),
            cpu: cpu_name().unwrap_or_else(|| ARCH.to_owned()),
            simd: bench.simd(),
            threads: bench.threads(),
            no_adapter: adapter.as_ref().err().map(ToString::to_string),
            adapter: adapter.ok(),
        }
    }

    pub fn describe_cpu(&self) -> String {
        format!("{}, {}, {}", self.cpu, self.simd, counted(self.threads as u64, "thread"))
    }

    pub fn describe_gpu(&self) -> &str {
        self.adapter.as_ref().map_or("no adapter", |adapter| &adapter.description)
    }
}

fn cpu_name() -> Option<String> {
    let name = match OS {
        "windows" => std::env::var("PROCESSOR_IDENTIFIER").ok()?,
        "macos" => {
            let output = Command::new("sysctl").args(["-n", "machdep.cpu.brand_string"]).output();
            String::from_utf8(output.ok()?.stdout).ok()?
        }
        _ => {
            let facts = std::fs::read_to_string("/proc/cpuinfo").ok()?;
            let line = facts.lines().find(|line| line.starts_with("model name"))?;
            line.split_once(':')?.1.to_owned()
        }
    };
    Some(name.trim().to_owned()).filter(|name| !name.is_empty())
}
