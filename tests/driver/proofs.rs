//! A dispatch that is skipped or cut short never passes for one that ran.

use planecast::bench::Workload;
use planecast::{Backend, Caster, Error, Fallback, Plane, Precision, Query, Rays, Service};

use crate::faulty::{Faults, planecast, under_each};

const SKIPPED_OR_CUT: [Faults<'_>; 2] = [&[("SKIP", -1)], &[("CUT", 1)]];

fn ground() -> Plane {
    Plane::from_raw([0.0, 1.0, 0.0], 1.0)
}

#[track_caller]
fn assert_caught(error: Option<&Error>) {
    let caught =
        matches!(error, Some(Error::DeviceFailed { detail, .. }) if detail.contains("skipped"));
    assert!(caught, "{error:?}");
}

#[test]
fn a_caster_fails_on_planes_and_on_every_query() {
    under_each(&SKIPPED_OR_CUT, || {
        let workload = Workload::random_rects(10, 203);
        let (scene, query) = (workload.scene().unwrap(), &Query::new());
        let (points, rays): (Rays<'_>, Vec<_>) =
            (workload.rays(), workload.rays().iter().collect());
        let builder = Caster::builder().backend(Backend::Gpu);
        let caster = builder.clone().build().unwrap();
        let exact = builder.precision(Precision::Exact).build().unwrap();
        assert_caught(caster.cast_plane(&ground(), &rays).err().as_ref());
        assert_caught(caster.cast_plane(&ground(), points).err().as_ref());
        assert_caught(exact.cast_plane(&ground(), &rays).err().as_ref());
        assert_caught(caster.nearest(scene, query, points).err().as_ref());
        assert_caught(caster.any(scene, query, &rays).err().as_ref());
        assert_caught(caster.all(scene, query, &rays).err().as_ref());
    });
}

#[test]
fn any_one_dispatch_of_a_cast_is_missed() {
    // Two for the plane batch, two for the many planes, and one for the rectangles.
    let skips = [1, 2, 3, 4, 5].map(|dispatch| [("SKIP", dispatch)]);
    under_each(&skips.each_ref().map(|it| &it[..]), || {
        let caster = Caster::builder().backend(Backend::Gpu).build().unwrap();
        let workload = Workload::random_planes(9000, 11);
        let enter = caster.cast_plane(&ground(), workload.rays());
        let hits = caster.nearest(workload.scene().unwrap(), &Query::new(), workload.rays());
        let rects = Workload::random_rects(10, 11);
        let found = caster.any(rects.scene().unwrap(), &Query::new(), rects.rays());
        let errors: Vec<Error> =
            [enter.err(), hits.err(), found.err()].into_iter().flatten().collect();
        assert_eq!(errors.len(), 1);
        assert_caught(errors.first());
    });
}

#[test]
fn a_service_answers_from_the_cpu_and_soon_stops_opening_devices() {
    let outcomes = under_each(&[SKIPPED_OR_CUT[0], SKIPPED_OR_CUT[1], &[("LOSE", 1)]], || {
        let service = Service::builder().backend(Backend::Gpu).build().unwrap();
        let rays: Vec<_> = Workload::random_rays(100).rays().iter().collect();
        let expected: Vec<f32> = rays.iter().map(|ray| ground().enter(ray)).collect();
        for _ in 0..20 {
            let enter = service.cast_plane(ground(), rays.clone()).wait().unwrap();
            assert_eq!(*enter, expected);
            assert!(matches!(enter.run().fallback(), Some(Fallback::Failed(_))));
        }
    });
    outcomes.iter().for_each(|outcome| assert_eq!(outcome.devices_opened(), 2));
}

#[test]
fn the_command_prints_no_result_and_fails() {
    let rays = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
    std::fs::write(&rays, "0,2,0,0,-1,0\n").unwrap();
    let line = format!("cast --backend gpu --plane 0,1,0,0 --rays {}", rays.path().display());
    let (sound, skipped) = (planecast(&[], &line), planecast(&[("SKIP", -1)], &line));
    assert_eq!((sound.status, sound.stdout.lines().count()), (Some(0), 2));
    assert!(skipped.status == Some(1) && skipped.stdout.lines().count() < 2, "{skipped:?}");
    assert!(skipped.stderr.contains("skipped a dispatch"), "{skipped:?}");
}
