//! Requests whose few rays take longer than any slice should.

use std::time::Duration;

use super::{assert_fell, falling};
use crate::testing::{pile, through};
use crate::{Backend, Check, Positions, Query, Ray, Service};

fn cpu(check: Check) -> Service {
    Service::builder().backend(Backend::Cpu).check(check).build().unwrap()
}

#[test]
fn small_requests_pass_endless_ones_which_stop_when_they_are_dropped() {
    let (service, scene, query) = (cpu(Check::Off), pile(100_000, 20_000), Query::new());
    let counts =
        [1, 64, 4096, 100_000].map(|len| service.count(&scene, &query, vec![through(); len]));
    let closest = service.closest(&scene, &query, Positions(&[[0.0, 0.0, -1.0]; 500]));
    let sphere = service.nearest(&scene, &query.with_radius(0.5), [through()]);
    for height in 1..50 {
        assert_fell(service.cast(falling(height, 10)), height, 10);
        std::thread::sleep(Duration::from_millis(2));
    }
    assert_eq!(service.counters().queued_requests(), 6);
    drop((counts, closest, sphere));
    service.shutdown();
    assert_eq!((service.counters().cancelled(), service.counters().queued_bytes()), (6, 0));
}

#[test]
fn a_request_that_is_a_little_costly_passes_many_endless_ones() {
    let (service, endless, query) = (cpu(Check::Off), pile(100_000, 20_000), Query::new());
    let crowd = Vec::from_iter((0..40).map(|_| service.count(&endless, &query, [through(); 64])));
    let counts = service.count(&pile(1000, 500), &query, [through(); 2]).wait().unwrap();
    assert_eq!(
        (&counts[..], service.counters().queued_requests()),
        (&[500_000; 2][..], crowd.len())
    );
}

#[test]
fn costly_rays_among_cheap_ones_get_their_answers() {
    let (service, scene) = (cpu(Check::Off), pile(300, 100));
    let beside = Ray::new([50.0, 0.0, -1.0], [0.0, 0.0, 1.0]);
    let rays = [vec![beside; 5000], vec![through(); 130], vec![beside; 5000]].concat();
    let large = service.count(&scene, &Query::new(), rays.clone());
    let small = service.all(&scene, &Query::new(), rays[4990..5030].to_vec());
    service.shutdown();
    let expected = Vec::from_iter(rays.iter().map(|&it| if it == through() { 30_000 } else { 0 }));
    assert!(*large.wait().unwrap() == expected);
    let lens = Vec::from_iter(small.wait().unwrap().iter().map(|it| it.len() as u32));
    assert_eq!(lens, expected[4990..5030]);
}

#[test]
fn a_check_that_overruns_is_made_again_in_full() {
    let (service, scene) = (cpu(Check::Full), pile(300, 100));
    let hits = service.nearest(&scene, &Query::new(), [through(); 20]).wait().unwrap();
    let report = hits.run().report().unwrap();
    assert!(report.passed() && report.rays() == 20, "{report}");
    assert!(service.counters().batches() > 1);
}
