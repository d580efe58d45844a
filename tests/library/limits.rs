use planecast::{Camera, Error, Precision, Query, Ray, Rays, Rect, Scene};

use super::{Unaided, casters};

fn stack(depth: usize) -> Scene {
    let mut scene = Scene::new();
    for _ in 0..depth {
        scene.add(Rect::new([2.0, 2.0])).unwrap();
    }
    scene
}

fn through() -> Ray {
    Ray::new([0.0, 0.0, -1.0], [0.0, 0.0, 1.0])
}

#[test]
fn lists_may_reach_the_total_of_hits_but_not_pass_it() {
    // Lists that fit the GPU's first attempt, need a second, and are left to the CPU.
    for (depth, rays) in [(3, 5), (3, 90_000), (20, 5000), (40_000, 2)] {
        let (scene, rays) = (stack(depth), vec![through(); rays]);
        for (query, kept) in [(Query::new(), depth), (Query::new().with_max_hits(2), 2)] {
            let total = kept * rays.len();
            for Unaided(caster) in casters(Precision::Fast) {
                let past = caster.all(&scene, &query.with_max_total_hits(total - 1), &rays);
                assert!(
                    matches!(past, Err(Error::TooManyHits { limit, .. }) if limit == total - 1)
                );
                let lists = caster.all(&scene, &query.with_max_total_hits(total), &rays).unwrap();
                assert_eq!((lists.hits().len(), lists.run().fallback()), (total, None));
                assert!(lists.run().unfinished_rays() == 0 || depth == 40_000);
            }
        }
    }
}

#[test]
fn a_cast_stops_at_the_total_of_hits_without_finding_the_rest() {
    // Finding them all would take 140 GB.
    let camera = Camera::unity([0.0, 0.0, 5000.0, 5000.0]).position([0.0, 0.0, -1.0]).build();
    let (scene, camera) = (stack(200), camera.unwrap());
    let query = Query::new().with_max_total_hits(100_000);
    for caster in casters(Precision::Fast) {
        let error = caster.all(&scene, &query, Rays::pixels(&camera).unwrap()).unwrap_err();
        assert!(error.to_string().contains("more than 100000 hits in all"), "{error}");
    }
}

/// Runs itself again in a process that may take only 1 GiB.
#[cfg(target_os = "linux")]
#[test]
fn results_that_memory_cannot_hold_are_refused() {
    use planecast::{Backend, Caster, Plane, Service};

    if std::env::var_os("IS_CAPPED").is_none() {
        let script = r#"ulimit -d 1048576; exec "$0" results_that_memory_cannot_hold"#;
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", script]).arg(std::env::current_exe().unwrap());
        let run = shell.env("IS_CAPPED", "1").env("RAYON_NUM_THREADS", "2").output().unwrap();
        assert!(String::from_utf8_lossy(&run.stdout).contains("ok. 1 passed"), "{run:?}");
        return;
    }
    let caster = Caster::builder().backend(Backend::Cpu).build().unwrap();
    let service = Service::builder().backend(Backend::Cpu).build().unwrap();
    let square = |side| Camera::unity([0.0, 0.0, side, side]).build().unwrap();
    let (vast, large) = (square(65_535.0), square(9000.0));
    let (vast, large) = (Rays::pixels(&vast).unwrap(), Rays::pixels(&large).unwrap());
    let (scene, query, plane) = (Scene::new(), Query::new(), Plane::from_raw([0.0, 1.0, 0.0], 1.0));
    for error in [
        caster.cast_plane(&plane, vast).err(),
        caster.nearest(&scene, &query, large).err(),
        caster.nearest(&scene, &query, vast).err(),
        caster.any(&scene, &query, vast).err(),
        caster.all(&scene, &query, vast).err(),
        service.nearest(&scene, &query, vast).wait().err(),
        service.all(&scene, &query, vast).wait().err(),
    ] {
        assert!(matches!(error, Some(Error::Invalid { field: "rays", .. })), "{error:?}");
    }
}
