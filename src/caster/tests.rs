//! Casts that would take hours, or more memory than there is.

use std::time::Duration;

use crate::testing::{pile, through};
use crate::{
    Backend, Camera, CancelToken, Caster, Check, Error, Grid, Positions, Query, Ray, Rays, Scene,
    Sort, ask,
};

fn cpu() -> Caster {
    Caster::builder().backend(Backend::Cpu).build().unwrap()
}

fn impatient(caster: &Caster) -> Caster {
    caster.with_cancel_token(CancelToken::after(Duration::from_millis(3)))
}

/// One ray, a packet, and rays that go apart.
fn sources() -> [Vec<Ray>; 3] {
    let apart = |i: usize| Ray::new([0.0, 0.0, -1.0], [(i % 2) as f32 * 8.0 - 4.0, 0.0, 1.0]);
    [vec![through()], vec![through(); 3000], (0..100).map(apart).collect()]
}

#[test]
fn a_token_stops_every_question_within_a_ray() {
    let (caster, scene, query) = (cpu(), pile(100_000, 20_000), Query::new());
    let mut errors = Vec::new();
    for rays in sources() {
        let points = Vec::from_iter(rays.iter().map(Ray::origin));
        errors.extend([
            impatient(&caster).nearest(&scene, &query, &rays).err(),
            impatient(&caster).nearest(&scene, &query.with_radius(0.5), &rays).err(),
            impatient(&caster).count(&scene, &query, &rays).err(),
            impatient(&caster).all(&scene, &query, &rays).err(),
            impatient(&caster).all(&scene, &query.with_max_hits(3), &rays).err(),
            impatient(&caster).any(&scene, &query.with_cull_back(true), &rays).err(),
            impatient(&caster).inside(&scene, &query, Positions(&points)).err(),
            impatient(&caster).closest(&scene, &query, Positions(&points)).err(),
            impatient(&caster).overlaps(&scene, &query.with_radius(2.0), Positions(&points)).err(),
            impatient(&caster).cast(&scene, ask::SignedDistances(query), Positions(&points)).err(),
        ]);
    }
    let camera = Camera::unity([0.0, 0.0, 256.0, 256.0]).build().unwrap();
    let pixels = Rays::pixels(&camera).unwrap();
    let mut ahead = Scene::new();
    for (_, shape) in scene.iter() {
        let id = ahead.add(shape.clone()).unwrap();
        ahead.set_transform(id, crate::Transform::at([0.0, 0.0, 2.0])).unwrap();
    }
    errors.push(impatient(&caster).nearest(&ahead, &query, pixels).err());
    assert_eq!(errors, vec![Some(Error::Cancelled {}); 31]);
}

#[test]
fn a_token_stops_a_check_and_leaves_other_casts_alone() {
    let caster = Caster::builder().backend(Backend::Cpu).check(Check::Full).build().unwrap();
    let (scene, query) = (pile(100_000, 100), Query::new().with_max_hits(1).with_per_shape(true));
    let stopped = impatient(&caster).all(&scene, &query, &[through(); 500]);
    assert_eq!(stopped.err(), Some(Error::Cancelled {}));
    let counts = caster.count(&pile(3, 2), &Query::new(), &[through()]).unwrap();
    assert!(counts[0] == 6 && counts.run().report().unwrap().passed());
}

#[test]
fn one_ray_stops_at_the_limit_on_hits() {
    let (scene, query) = (pile(100_000, 20_000), Query::new().with_max_total_hits(1000));
    for rays in sources() {
        for query in [
            query,
            query.with_max_hits(u32::MAX),
            query.with_max_hits(1 << 30).with_sort(Sort::Draw),
        ] {
            let refusal = cpu().all(&scene, &query, &rays).err();
            assert_eq!(refusal, Some(Error::TooManyHits { limit: 1000 }));
        }
    }
}

#[test]
fn lists_that_just_fit_the_limit_are_whole() {
    let scene = pile(100, 10);
    for rays in sources() {
        for (query, each) in [(Query::new(), 1000), (Query::new().with_max_hits(300), 300)] {
            let hits = each * rays.len();
            let within = |limit| cpu().all(&scene, &query.with_max_total_hits(limit), &rays);
            assert_eq!(within(hits).unwrap().hits().len(), hits);
            assert_eq!(within(hits - 1).err(), Some(Error::TooManyHits { limit: hits - 1 }));
        }
    }
}

#[test]
fn a_grid_with_too_many_crossings_to_hold_is_probed() {
    let (mut scene, solid) = (Scene::new(), crate::Collider::Box { size: [2.0, 2.0, 1.0] });
    for _ in 0..2100 {
        scene.add(solid.placed(crate::Transform::IDENTITY)).unwrap();
    }
    let grid = Grid::new([-0.9, -0.9, -1.0], [0.9, 0.9, 1.0], [32, 32, 4]).unwrap();
    let inside = cpu().inside(&scene, &Query::new(), &grid).unwrap();
    assert!(*inside == [false, true, true, false].repeat(1024));
}
