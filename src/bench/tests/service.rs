//! The `service` workload at a small size, and its percentiles.

use std::time::Duration;

use crate::bench::service::Sizes;
use crate::bench::{Latencies, Path};
use crate::error::Error;

#[test]
fn percentiles_go_by_nearest_rank() {
    let latencies = Latencies::new((1..=200).rev().map(Duration::from_secs).collect());
    let found = [0.0, 50.0, 99.0, 99.9, 100.0].map(|percent| latencies.percentile(percent));
    assert_eq!(found, [1.0, 100.0, 198.0, 200.0, 200.0]);
}

#[test]
fn the_service_workload_times_and_checks_every_request() {
    let sizes =
        Sizes { requests: 300, unbatched_requests: 70, lone_requests: 5, huge_rays: 200_001 };
    let outcome = super::bench().service_of(sizes);
    if !cfg!(own_device) {
        return assert!(matches!(outcome, Err(Error::NoAdapter { .. })));
    }
    let times = outcome.unwrap();
    let rows: Vec<_> = times.rows().iter().map(|row| (row.path(), row.checked_rays())).collect();
    assert_eq!(rows, [(Path::Batched, 30_000), (Path::Unbatched, 7000)]);
    for row in times.rows() {
        assert!(row.passed());
        assert_eq!(row.latencies().unwrap().requests(), row.runs().len() * row.rays() / 100);
    }
    assert_eq!((times.lone().requests(), times.lone_direct().requests()), (5, 5));
    assert!(times.beside_huge().requests() >= 64 && times.huge_seconds() > 0.0);
}
