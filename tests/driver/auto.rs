//! `Backend::Auto` on an adapter that passes for hardware.

use planecast::bench::Workload;
use planecast::*;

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
        let report = run.report().unwrap();
        assert!(report.passed() && report.is_conclusive(), "{run:?}");
        assert_eq!((run.unfinished_rays(), run.fallback()), (0, None));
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
fn slow_compiles_do_not_send_later_casts_to_the_cpu() {
    fn casts(mut cast: impl FnMut(&Scene, OwnedRays) -> Cast<Vec<Hit>>) {
        let (workload, rays) = frame();
        let filtered = rays.clone().with_filters(vec![RayFilter::new(); 4000]).unwrap();
        let (scene, mut with_ball) = (workload.scene().unwrap(), workload.scene().unwrap().clone());
        with_ball.add(Collider::Sphere { radius: 1.0 }.placed(Transform::IDENTITY)).unwrap();
        // Each compiles a kernel. Even a GPU that loses is tried now and then, unless it seems hopeless.
        for (scene, rays) in [(scene, &rays), (scene, &filtered), (&with_ball, &rays)] {
            let runs = (0..PATIENCE).map(|_| cast(scene, rays.clone()).run().clone());
            assert_eq!(runs.filter(|run| run.gpu_rays() == 4000).take(3).count(), 3);
        }
    }
    under_each(&[&[DISCRETE, ("FAST", -1), ("COMPILE", 1_000_000)]], || {
        let (caster, service) = (Caster::new().unwrap(), Service::new().unwrap());
        assert!(caster.adapter().is_some() && service.adapter().is_some());
        casts(|scene, rays| caster.nearest(scene, &Query::new(), rays.as_rays()).unwrap());
        casts(|scene, rays| service.nearest(scene, &Query::new(), rays).wait().unwrap());
    });
}

#[test]
fn a_long_cast_leaves_a_gpu_that_is_slow_from_the_start_or_turns_slow() {
    const RAYS: usize = 8_000_000;
    // The first is far slower than even a busy CPU, so it earns no further trials.
    let sets: [Faults<'_>; 2] =
        [&[INTEGRATED, ("DELAY", 1000)], &[DISCRETE, ("DELAY", 100), ("FAST", 12_000)]];
    let outcomes = under_each(&sets, || {
        let workload = Workload::random_rects(10_000, RAYS);
        let (scene, query, rays) = (workload.scene().unwrap(), &Query::new(), workload.rays());
        let found = Caster::new().unwrap().any(scene, query, rays).unwrap();
        let run = found.run();
        assert_eq!((run.gpu_rays() + run.cpu_rays(), run.unfinished_rays()), (RAYS, 0));
        assert!((1..RAYS * 2 / 3).contains(&run.gpu_rays()) && run.fallback().is_none(), "{run:?}");
        let on_cpu =
            Caster::builder().backend(Backend::Cpu).build().unwrap().any(scene, query, rays);
        // Rays within rounding of an edge may differ.
        assert!(found.iter().zip(&on_cpu.unwrap()).filter(|(a, b)| a != b).count() < 100);
    });
    if let [always_slow, _] = &outcomes[..] {
        let workgroups: u32 = always_slow.submits().iter().sum();
        assert!((workgroups as usize) < RAYS / 64 / 5, "{workgroups}");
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
