//! `Caster`, `verify` and `bench` work, and what cannot says so.

use planecast::bench::{Bench, Path, Work};
use planecast::{Backend, Caster, Check, Hit, Query, Rays, Service, Transform, verify};
use wasm_bindgen::prelude::*;

use crate::world;

#[wasm_bindgen]
pub fn every_query_passes_verification() {
    let (mut scene, rays, query) = (world::scene(), world::rays(200), Query::new());
    let ((origins, directions), points) = (world::fan(), world::points());
    for check in [Check::Full, Check::Sampled(500)] {
        let caster = Caster::builder().check(check).build().unwrap();
        let runs = [
            caster.cast_plane(&world::plane(), &rays).unwrap().run().clone(),
            caster.nearest_with_normals(&scene, &query, &rays).unwrap().run().clone(),
            caster.any(&scene, &query, &rays).unwrap().run().clone(),
            caster.all(&scene, &query, &rays).unwrap().run().clone(),
            caster.count(&scene, &query, &rays).unwrap().run().clone(),
            caster.inside(&scene, &query, Rays::probes(&points)).unwrap().run().clone(),
            caster
                .sum(&scene, &query, Rays::fan(&origins, &directions).unwrap())
                .unwrap()
                .run()
                .clone(),
        ];
        for report in runs.iter().map(|run| run.report().unwrap()) {
            assert!(report.passed() && report.is_conclusive(), "{report}");
        }
        let mesh = scene.iter().next().unwrap().0;
        scene.set_transforms(&[(mesh, Transform::at([0.3, 0.0, 0.0])); 2000]).unwrap();
    }
    assert!(!verify::nearest(&scene, &query, &rays[..1], &[Hit::MISS]).passed());
}

#[wasm_bindgen]
pub fn simd_gives_the_scalar_bits() {
    // The other build has none, as by default.
    assert_eq!(cfg!(target_feature = "simd128"), cfg!(feature = "wgpu-31"));
    let (scene, rays, query) = (world::scene(), world::rays(100), Query::new());
    let one_by_one =
        rays.iter().map(|ray| scene.raycast(ray, &query, |_, _| true).unwrap().unwrap());
    assert!(
        one_by_one.eq(Caster::new().unwrap().nearest(&scene, &query, &rays).unwrap().into_inner())
    );
}

#[wasm_bindgen]
pub fn the_benchmark_times_the_cpu() {
    let (scene, rays) = (world::scene(), world::rays(100));
    let work = Work::nearest(&scene, &Query::new(), &rays);
    let rows = Bench::new().quick().measure(&work, &[Path::Cpu]).unwrap();
    assert!(matches!(&rows[..], [row] if row.passed()));
}

#[wasm_bindgen]
pub fn what_needs_threads_or_blocking_names_what_to_use() {
    let refusal = Caster::builder().backend(Backend::Gpu).build().unwrap_err().to_string();
    assert!(refusal.contains("Raycaster"), "{refusal}");
    let refusal = Service::builder().build().unwrap_err().to_string();
    assert!(refusal.contains("use a `Caster`"), "{refusal}");
    assert!(Caster::new().unwrap().adapter().is_none());
}

#[wasm_bindgen]
pub fn results_that_memory_cannot_hold_are_an_error() {
    let (origins, directions) = world::fan();
    let origins = origins.repeat(100_000);
    let fan = Rays::fan(&origins, &directions).unwrap();
    assert!(Caster::new().unwrap().nearest(&world::scene(), &Query::new(), fan).is_err());
}
