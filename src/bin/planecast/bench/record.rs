//! All that a run found, in the form of its JSON.

use planecast::Geometry;
use planecast::bench::{Clock, Row, Workload};
use serde::Serialize;

use super::latency::{Percentiles, ServiceFacts};
use super::machine::Machine;
use crate::failure::Failure;

#[derive(Debug, Serialize)]
pub struct Record {
    #[serde(flatten)]
    pub machine: Machine,
    quick: bool,
    pub rows: Vec<Line>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub crossovers: Vec<Crossover>,
}

impl Record {
    pub fn new(machine: Machine, quick: bool) -> Self {
        Self { machine, quick, rows: Vec::new(), crossovers: Vec::new() }
    }

    /// Fails if any path gave a wrong result.
    pub fn verdict(&self) -> Result<(), Failure> {
        let describe = |Line { workload, path, check, .. }: &Line| {
            let Check { wrong, rays, details, .. } = check;
            let details = details.as_ref().map(|text| format!("\n{text}")).unwrap_or_default();
            format!("{workload} on {path} has {wrong} wrong results in {rays} checked{details}")
        };
        let wrong: Vec<_> =
            self.rows.iter().filter(|row| !row.check.passed).map(describe).collect();
        if wrong.is_empty() { Ok(()) } else { Err(Failure::wrong_result(wrong.join("\n"))) }
    }
}

/// One path on one workload.
#[derive(Debug, Serialize)]
pub struct Line {
    pub workload: String,
    pub path: String,
    pub rays: usize,
    pub seconds: f64,
    pub rays_per_second: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub share_of_floor: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    pub clock: &'static str,
    wall_seconds: f64,
    runs: usize,
    fastest_seconds: f64,
    slowest_seconds: f64,
    pub unfinished: usize,
    pub check: Check,
    #[serde(flatten)]
    pub scene: Option<SceneFacts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latency: Option<Percentiles>,
    #[serde(flatten)]
    pub service: Option<ServiceFacts>,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub passed: bool,
    pub rays: usize,
    pub wrong: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    borderline: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    undecidable: Option<usize>,
    /// The first wrong rays, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    details: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct SceneFacts {
    pub shapes: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build_seconds: Option<f64>,
    #[serde(flatten)]
    pub mesh: Option<MeshFacts>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct MeshFacts {
    /// A mesh counts each time that it is placed.
    pub triangles: usize,
    /// On a device, BVH included.
    pub bytes_per_triangle: f64,
}

/// The outcome of one sweep.
#[derive(Debug, Serialize)]
pub struct Crossover {
    pub workload: String,
    #[serde(skip)]
    pub title: String,
    /// The batch from which the GPU leads.
    pub rays: Option<usize>,
    pub largest_batch: usize,
}

impl Line {
    pub const TIMESTAMPS: &str = "timestamps";

    pub fn all(name: &str, workload: &Workload, rows: &[Row]) -> Vec<Self> {
        let scene = SceneFacts::new(workload);
        rows.iter().map(|row| Self { scene, ..Self::new(name, row) }).collect()
    }

    pub fn new(workload: &str, row: &Row) -> Self {
        let (runs, report) = (row.runs(), row.report());
        Self {
            workload: workload.to_owned(),
            path: row.path().to_string(),
            rays: row.rays(),
            seconds: row.seconds(),
            rays_per_second: row.rays_per_second(),
            share_of_floor: row.share_of_floor(),
            method: row.method().map(String::from),
            clock: if row.clock() == Clock::Timestamps { Self::TIMESTAMPS } else { "wall" },
            wall_seconds: row.wall_seconds(),
            runs: runs.len(),
            fastest_seconds: runs[0],
            slowest_seconds: runs[runs.len() - 1],
            unfinished: row.unfinished_rays(),
            check: Check {
                passed: row.passed(),
                rays: row.checked_rays(),
                wrong: row.wrong_rays(),
                borderline: report.map(|report| report.borderline()),
                undecidable: report.map(|report| report.undecidable()),
                details: report.filter(|report| !report.passed()).map(ToString::to_string),
            },
            scene: None,
            latency: row.latencies().map(Percentiles::from),
            service: None,
        }
    }
}

impl SceneFacts {
    fn new(workload: &Workload) -> Option<Self> {
        let scene = workload.scene()?;
        let (mut triangles, mut bytes) = (0, 0);
        for (_, shape) in scene.iter() {
            if let Geometry::Mesh(mesh, _) = shape.geometry() {
                (triangles, bytes) =
                    (triangles + mesh.triangles().len(), bytes + mesh.device_bytes());
            }
        }
        let mesh = (triangles > 0)
            .then(|| MeshFacts { triangles, bytes_per_triangle: bytes as f64 / triangles as f64 });
        Some(Self { shapes: scene.len(), build_seconds: workload.build_seconds(), mesh })
    }
}
