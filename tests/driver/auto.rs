//! `Backend::Auto` on an adapter that passes for hardware.

use planecast::bench::Workload;
use planecast::{Cast, Caster, Check, Hit, OwnedRays, Query, Run, Service};

use crate::faulty::{DISCRETE, Faults, INTEGRATED, under_each};

/// Far slower than any CPU, whichever driver is underneath.
const SLOW: (&str, i32) = ("DELAY", 3000);
const SLOW_ADAPTERS: [Faults<'_>; 2] = [&[DISCRETE, SLOW], &[INTEGRATED, SLOW]];
/// Many times the casts that pay for opening a device.
const PATIENCE: usize = 20_000;

/// Scattered rays, few enough for a service to batch.
fn frame() -> (Workload, OwnedRays) {
    let workload = Workload::random_rects(10_000, 4000);
    let rays = workload.rays().iter().collect::<Vec<_>>().into();
    (workload, rays)
}

fn assert_gpu_is_tried_and_dropped(mut cast: impl FnMut() -> Cast<Vec<Hit>>) {
    let mut on_gpu = || {
        let run = cast().run().clone();
        assert!(run.report().unwrap().passed() && run.fallback().is_none(), "{run:?}");
        run.gpu_rays() > 0
    };
    let first = (0..PATIENCE).position(|_| on_gpu());
    assert!(matches!(first, Some(1..)), "{first:?}");
    let later = (0..40).filter(|_| on_gpu()).count();
    assert!((1..=4).contains(&later), "{later}");
}

#[test]
fn a_caster_opens_any_hardware_once_that_would_pay_and_leaves_it_if_it_is_slow() {
    let outcomes = under_each(&SLOW_ADAPTERS, || {
        let (workload, rays) = frame();
        let caster = Caster::builder().check(Check::Sampled(20)).build().unwrap();
        let scene = workload.scene().unwrap();
        assert_gpu_is_tried_and_dropped(|| {
            caster.nearest(scene, &Query::new(), rays.as_rays()).unwrap()
        });
    });
    outcomes.iter().for_each(|outcome| assert_eq!(outcome.devices_opened(), 1));
}

#[test]
fn a_service_learns_from_its_batches_in_the_same_way() {
    under_each(&SLOW_ADAPTERS, || {
        let (workload, rays) = frame();
        let service = Service::builder().check(Check::Sampled(20)).build().unwrap();
        let scene = workload.scene().unwrap();
        assert_gpu_is_tried_and_dropped(|| {
            service.nearest(scene, &Query::new(), rays.clone()).wait().unwrap()
        });
    });
}

#[test]
fn a_long_cast_is_not_trusted_to_a_slow_gpu_before_a_sample_has_been_timed() {
    const RAYS: usize = 8_000_000;
    let outcomes = under_each(&[&[INTEGRATED, ("DELAY", 100)]], || {
        let workload = Workload::random_rects(10_000, RAYS);
        let found =
            Caster::new().unwrap().any(workload.scene().unwrap(), &Query::new(), workload.rays());
        assert_eq!(found.unwrap().run().cpu_rays(), RAYS);
    });
    for outcome in outcomes {
        let workgroups: u32 = outcome.submits().iter().sum();
        assert!((1..RAYS / 64 / 5).contains(&(workgroups as usize)), "{workgroups}");
    }
}

#[test]
fn a_device_that_is_lost_twice_is_left_alone() {
    let outcomes = under_each(&[&[DISCRETE, ("LOSE", 1)], &[DISCRETE, ("SKIP", -1)]], || {
        let (workload, rays) = frame();
        let caster = Caster::builder().check(Check::Sampled(20)).build().unwrap();
        let cast = || caster.nearest(workload.scene().unwrap(), &Query::new(), rays.as_rays());
        let runs = (0..PATIENCE).map(|_| cast().unwrap().run().clone());
        let fallen: Vec<Run> = runs.filter(|run| run.fallback().is_some()).take(30).collect();
        assert_eq!(fallen.len(), 30);
        assert!(fallen.iter().all(|run| run.gpu_rays() == 0 && run.report().unwrap().passed()));
    });
    outcomes.iter().for_each(|outcome| assert_eq!(outcome.devices_opened(), 2));
}
