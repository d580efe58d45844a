//! The fallback policy, on a device that is lost or gives wrong results.

use super::Engine;
use super::faulty::Faults;
use crate::job::{PlaneTarget, TypedTarget};
use crate::{Backend, Cast, Check, Error, Fallback, Plane, Planes, Precision, Ray, Result};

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
