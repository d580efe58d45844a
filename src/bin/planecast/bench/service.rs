//! The `service` workload, whose rows also carry latencies.

use planecast::bench::{Bench, Latencies};
use serde::Serialize;

use super::record::Line;
use super::table::{grouped, time};
use crate::failure::Failure;

/// In seconds.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Percentiles {
    requests: usize,
    p50: f64,
    p90: f64,
    p99: f64,
    max: f64,
}

/// What the `batched` row carries besides.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct ServiceFacts {
    lone_latency: Percentiles,
    /// Through a `Caster`.
    lone_direct_latency: Percentiles,
    /// The difference of those two medians.
    added_seconds: f64,
    beside_huge_latency: Percentiles,
    huge_rays: usize,
    huge_seconds: f64,
}

impl From<&Latencies> for Percentiles {
    fn from(latencies: &Latencies) -> Self {
        let [p50, p90, p99, max] = [50.0, 90.0, 99.0, 100.0].map(|it| latencies.percentile(it));
        Self { requests: latencies.requests(), p50, p90, p99, max }
    }
}

/// With no adapter there are no rows.
pub fn measure(bench: &Bench, name: &str) -> Result<Vec<Line>, Failure> {
    if bench.adapter().is_err() {
        return Ok(Vec::new());
    }
    let times = bench.service().map_err(Failure::running)?;
    let mut lines: Vec<Line> = times.rows().iter().map(|row| Line::new(name, row)).collect();
    lines[0].service = Some(ServiceFacts {
        lone_latency: times.lone().into(),
        lone_direct_latency: times.lone_direct().into(),
        added_seconds: times.lone().percentile(50.0) - times.lone_direct().percentile(50.0),
        beside_huge_latency: times.beside_huge().into(),
        huge_rays: times.huge_rays(),
        huge_seconds: times.huge_seconds(),
    });
    Ok(lines)
}

/// The table of latencies, if the rows have any.
pub fn latencies(rows: &[Line]) -> Vec<String> {
    let Some(facts) = rows.iter().find_map(|row| row.service) else { return Vec::new() };
    let columns = |name: &str, [p50, p90, p99, max]: [String; 4]| {
        format!("  {name:<26} {p50:>9} {p90:>9} {p99:>9} {max:>9}")
    };
    let beside = format!("beside {} rays", grouped(facts.huge_rays));
    let named = rows.iter().filter_map(|row| Some((row.path.as_str(), row.latency?))).chain([
        ("alone", facts.lone_latency),
        ("alone, through a Caster", facts.lone_direct_latency),
        (beside.as_str(), facts.beside_huge_latency),
    ]);
    let mut lines = vec![columns("latency", ["p50", "p90", "p99", "max"].map(String::from))];
    lines.extend(named.map(|(name, it)| columns(name, [it.p50, it.p90, it.p99, it.max].map(time))));
    lines
}
