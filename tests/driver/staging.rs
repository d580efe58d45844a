//! The buffers that scenes are uploaded through do not outlive their use.

use planecast::{Backend, Caster, Plane, Query, Ray, Scene};

use crate::faulty::under_each;

const MIB: u32 = 1 << 20;

#[test]
fn large_staging_buffers_are_freed_soon_after_the_last_large_upload() {
    let outcomes = under_each(&[&[]], || {
        let caster = Caster::builder().backend(Backend::Gpu).build().unwrap();
        let cast = |planes: usize| {
            let mut scene = Scene::new();
            (0..planes).for_each(|_| _ = scene.add(Plane::from_raw([0.0, 0.0, 1.0], -1.0)));
            let found =
                caster.any(&scene, &Query::new(), &[Ray::new([0.0; 3], [0.0, 0.0, 1.0])]).unwrap();
            assert_eq!((found[0], found.run().gpu_rays()), (true, 1));
        };
        // Each large scene takes over 4 MiB.
        [&[150_000; 5][..], &[1; 35]].concat().into_iter().for_each(cast);
    });
    for outcome in outcomes {
        let bytes = outcome.staging_bytes();
        assert!(bytes[4] > 4 * MIB && bytes[39] < MIB, "{bytes:?}");
    }
}
