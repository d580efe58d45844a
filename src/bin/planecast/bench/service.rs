//! The `service` workload, whose rows also carry latencies.

use planecast::bench::Bench;

use super::latency::ServiceFacts;
use super::record::Line;
use crate::failure::Failure;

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
