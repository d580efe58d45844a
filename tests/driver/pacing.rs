//! A heavy cast is spread over many short submits.

use planecast::bench::closed_mesh;
use planecast::{Backend, Camera, Caster, Mesh, Query, Rays, Rect, Scene, Transform};

use crate::faulty::under_each;

#[test]
fn a_slow_device_starts_with_little_and_then_gets_what_it_can_do_in_50_ms() {
    let outcomes = under_each(&[&[("DELAY", 5000)]], || {
        let mut scene = Scene::new();
        let wall = Rect::new([100.0; 2]).with_transform(Transform::at([0.0, 0.0, 5.0]));
        let first = scene.add(wall).unwrap();
        (1..700).for_each(|_| drop(scene.add(wall)));
        let camera = Camera::unity([0.0, 0.0, 160.0, 100.0]).build().unwrap();
        let caster = Caster::builder().backend(Backend::Gpu).build().unwrap();
        let hits = caster.nearest(&scene, &Query::new(), Rays::pixels(&camera).unwrap()).unwrap();
        assert!(hits.iter().all(|hit| hit.shape() == Some(first)));
        assert_eq!(hits.run().cpu_rays(), 0);
    });
    for outcome in outcomes {
        // Three are in flight before the first time is known. Tiles may be up to half empty.
        let submits = outcome.submits();
        let (untimed, timed) = submits.split_at(3);
        assert!(untimed.iter().all(|&workgroups| workgroups < 64), "{submits:?}");
        assert!(timed.len() > 10 && timed.iter().all(|&workgroups| workgroups < 24), "{submits:?}");
    }
}

#[test]
fn a_mesh_below_the_sky_is_not_cast_a_workgroup_at_a_time() {
    let outcomes = under_each(&[&[]], || {
        let (vertices, triangles) = closed_mesh(5000);
        let mut scene = Scene::new();
        scene.add(Mesh::new(vertices, triangles).unwrap().placed(Transform::IDENTITY)).unwrap();
        let camera = Camera::unity([0.0, 0.0, 500.0, 500.0]).position([0.0, 1.0, -4.0]);
        let camera = camera.build().unwrap();
        let caster = Caster::builder().backend(Backend::Gpu).build().unwrap();
        let hits = caster.nearest(&scene, &Query::new(), Rays::pixels(&camera).unwrap()).unwrap();
        assert!(hits.iter().filter(|hit| hit.is_hit()).count() > 30_000);
        assert_eq!(hits.run().cpu_rays(), 0);
    });
    for outcome in outcomes {
        let submits = outcome.submits();
        assert!(submits.iter().filter(|&&workgroups| workgroups < 8).count() < 4, "{submits:?}");
    }
}
