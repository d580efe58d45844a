//! The fallback policy, on a device that is lost or gives wrong results.

use std::sync::atomic::Ordering;

use super::engine::Engine;
use crate::{Backend, Cast, Caster, Check, Error, Fallback, Plane, Precision, Ray, Result};

const RAYS: usize = 1000;

fn caster(check: Check, falls_back: bool) -> Caster {
    let engine = Engine::new(Backend::Gpu, Backend::Gpu.wanted(), check, falls_back)
        .expect("these tests need an adapter");
    Caster { engine: engine.into(), precision: Precision::Fast }
}

fn drop_from(caster: &Caster, height: f32) -> Result<Cast<Vec<f32>>> {
    let rays = vec![Ray::new([0.0, height, 0.0], [0.0, -1.0, 0.0]); RAYS];
    caster.cast_plane(&Plane::from_raw([0.0, 1.0, 0.0], 0.0), &rays)
}

fn lose_device(caster: &Caster) {
    caster.engine.device.current().unwrap().destroy();
}

#[track_caller]
fn assert_back_on_the_gpu(caster: &Caster) {
    let enter = drop_from(caster, 3.0).unwrap();
    assert_eq!(*enter, [3.0; RAYS]);
    assert_eq!((enter.run().gpu_rays(), enter.run().fallback()), (RAYS, None));
}

#[test]
fn the_gpu_backend_reports_a_lost_device_and_opens_another() {
    let caster = Caster::builder().backend(Backend::Gpu).build().unwrap();
    for _ in 0..2 {
        lose_device(&caster);
        assert!(matches!(drop_from(&caster, 2.0), Err(Error::DeviceFailed { .. })));
        assert_back_on_the_gpu(&caster);
    }
}

#[test]
fn a_caster_that_falls_back_answers_from_the_cpu_and_says_so() {
    let caster = caster(Check::Off, true);
    lose_device(&caster);
    let enter = drop_from(&caster, 2.0).unwrap();
    assert_eq!(*enter, [2.0; RAYS]);
    assert_eq!((enter.run().gpu_rays(), enter.run().cpu_rays()), (0, RAYS));
    assert!(matches!(enter.run().fallback(), Some(Fallback::Failed(Error::DeviceFailed { .. }))));
    assert_back_on_the_gpu(&caster);
}

#[test]
fn a_wrong_result_is_caught_and_redone() {
    for (check, judged) in [(Check::Full, RAYS), (Check::Sampled(10), 10)] {
        let caster = caster(check, false);
        caster.engine.casts_to_spoil.store(1, Ordering::SeqCst);
        let enter = drop_from(&caster, 2.0).unwrap();
        assert_eq!(*enter, [2.0; RAYS]);
        assert_eq!(enter.run().fallback(), Some(&Fallback::WrongResult));
        assert_eq!((enter.run().gpu_rays(), enter.run().cpu_rays()), (0, RAYS));
        let report = enter.run().report().unwrap();
        assert_eq!((report.rays(), report.wrong()), (judged, judged / 2));
        assert!(report.first_wrong().iter().all(|wrong| wrong.index() >= RAYS / 2));
        assert_back_on_the_gpu(&caster);
    }
}

#[test]
fn without_a_check_the_same_wrong_result_gets_through() {
    let caster = caster(Check::Off, false);
    caster.engine.casts_to_spoil.store(1, Ordering::SeqCst);
    let enter = drop_from(&caster, 2.0).unwrap();
    assert_eq!((enter[0], enter[RAYS - 1], enter.run().report()), (2.0, -2.0, None));
}
