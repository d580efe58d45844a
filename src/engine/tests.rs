//! The fallback policy, on a device that is lost or gives wrong results, and jobs in legs.

use super::estimate::Side;
use super::faulty::Faults;
use super::relay::run_in_legs;
use super::{Engine, Opener, Order};
use crate::job::{All, Batch, PlaneTarget, QueryKind, Sums, TypedTarget};
use crate::scene::sum::Totals;
use crate::{Backend, Cast, Check, Error, Fallback, Plane, Planes, Precision, Ray, Result};
use crate::{FanDirections, FanOrigin, HitLists, Query, Rays, Scene};

const RAYS: usize = 1000;

fn engine(check: Check, falls_back: bool) -> (Engine, Faults) {
    let faults = Faults::default();
    let engine = Engine::new(Backend::Gpu, faults.clone(), check, falls_back);
    (engine.expect("these tests need an adapter"), faults)
}

fn drop_from(engine: &Engine, height: f32) -> Result<Cast<Vec<f32>>> {
    let (rays, mut results) =
        ([Ray::new([0.0, height, 0.0], [0.0, -1.0, 0.0]); RAYS], vec![0.0; RAYS]);
    let planes = Planes::One(Plane::from_raw([0.0, 1.0, 0.0], 0.0));
    let target = PlaneTarget { planes, precision: Precision::Fast };
    let run = engine.run(target.batch((&rays).into(), &mut results))?;
    Ok(Cast { results, run })
}

#[track_caller]
fn assert_back_on_the_gpu(engine: &Engine) {
    let enter = drop_from(engine, 3.0).unwrap();
    assert_eq!(*enter, [3.0; RAYS]);
    assert_eq!((enter.run().gpu_rays(), enter.run().fallback()), (RAYS, None));
}

#[test]
fn the_gpu_backend_reports_a_lost_device_and_opens_another() {
    let (engine, faults) = engine(Check::Off, false);
    for _ in 0..2 {
        faults.lose_device();
        assert!(matches!(drop_from(&engine, 2.0), Err(Error::DeviceFailed { .. })));
        assert_back_on_the_gpu(&engine);
    }
}

#[test]
fn an_engine_that_falls_back_answers_from_the_cpu_and_says_so() {
    let (engine, faults) = engine(Check::Off, true);
    faults.lose_device();
    let enter = drop_from(&engine, 2.0).unwrap();
    assert_eq!(*enter, [2.0; RAYS]);
    assert_eq!((enter.run().gpu_rays(), enter.run().cpu_rays()), (0, RAYS));
    assert!(matches!(enter.run().fallback(), Some(Fallback::Failed(Error::DeviceFailed { .. }))));
    assert_back_on_the_gpu(&engine);
}

#[test]
fn a_wrong_result_is_caught_and_redone() {
    for (check, judged) in [(Check::Full, RAYS), (Check::Sampled(10), 10)] {
        let (engine, faults) = engine(check, false);
        faults.spoil_a_cast();
        let enter = drop_from(&engine, 2.0).unwrap();
        assert_eq!(*enter, [2.0; RAYS]);
        assert_eq!(enter.run().fallback(), Some(&Fallback::WrongResult));
        assert_eq!((enter.run().gpu_rays(), enter.run().cpu_rays()), (0, RAYS));
        let report = enter.run().report().unwrap();
        assert_eq!((report.rays(), report.wrong()), (judged, judged / 2));
        assert!(report.first_wrong().iter().all(|wrong| wrong.index() >= RAYS / 2));
        assert_back_on_the_gpu(&engine);
    }
}

#[test]
fn without_a_check_the_same_wrong_result_gets_through() {
    let (engine, faults) = engine(Check::Off, false);
    faults.spoil_a_cast();
    let enter = drop_from(&engine, 2.0).unwrap();
    assert_eq!((enter[0], enter[RAYS - 1], enter.run().report()), (2.0, -2.0, None));
}

#[test]
fn lists_and_sums_are_whole_when_the_sides_take_turns_between_origins_or_within_one() {
    let (gpu, mut scene, query) = (Faults::default().open().unwrap(), Scene::new(), Query::new());
    (1..4).for_each(|z| _ = scene.add(Plane::from_raw([0.0, 0.0, 1.0], -z as f32)));
    let origins: Vec<_> = (0..5).map(|z| FanOrigin::at([0.0, 0.0, z as f32 + 0.5])).collect();
    let up_or_down = |i: i32| ([0.0, 0.0, if i % 3 == 0 { -1.0 } else { 1.0 }], (-1.7f32).powi(i));
    let directions = FanDirections::weighted((0..40).map(up_or_down)).unwrap();
    let fan = Rays::fan(&origins, &directions).unwrap();
    let cast = |batch: Box<dyn Batch + '_>, share: f64| {
        let (mut order, mut side) = (Order::new(batch, Check::Off), Side::Cpu);
        let next_leg = || {
            side = side.other();
            (side, share)
        };
        run_in_legs(&*gpu, &mut order, next_leg, |_, _, _| {}).unwrap();
        let run = order.finish().unwrap();
        assert_eq!((run.gpu_rays() + run.cpu_rays(), run.unfinished_rays()), (fan.len(), 0));
        assert_eq!(run.cpu_rays() > 0, share < 1.0);
    };
    let [whole, by_origins, by_parts] = [1.0, 0.45, 0.07].map(|share| {
        let (mut lists, mut totals) = (HitLists::new(), Totals::default());
        cast(All::of(&scene, query).batch(fan, &mut lists), share);
        cast(Sums::of(&scene, query).batch(fan, &mut totals), share);
        (lists, totals.sums)
    });
    assert_eq!((whole.0.len(), whole.1[0].hits()), (200, 26));
    assert!(by_origins == whole && by_parts == whole);
}
