//! How long the `service` workload's requests waited, in the form of its JSON.

use planecast::bench::Latencies;
use serde::Serialize;

/// In seconds.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Percentiles {
    requests: usize,
    pub p50: f64,
    pub p90: f64,
    pub p99: f64,
    pub max: f64,
}

/// What the `batched` row carries besides.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct ServiceFacts {
    pub lone_latency: Percentiles,
    /// Through a `Caster`.
    pub lone_direct_latency: Percentiles,
    /// The difference of those two medians.
    pub added_seconds: f64,
    pub beside_huge_latency: Percentiles,
    pub huge_rays: usize,
    pub huge_seconds: f64,
}

impl From<&Latencies> for Percentiles {
    fn from(latencies: &Latencies) -> Self {
        let [p50, p90, p99, max] = [50.0, 90.0, 99.0, 100.0].map(|it| latencies.percentile(it));
        Self { requests: latencies.requests(), p50, p90, p99, max }
    }
}
