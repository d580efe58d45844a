//! Other ways to ask for what the rest of these tests cover.

use planecast::bench::{Bench, Path, Work, Workload, closed_mesh};
use planecast::*;

use crate::random_scene::Random;
use crate::{assert_passes, casters};

#[test]
fn a_cast_into_the_callers_memory_gives_the_same_answers() {
    let mut random = Random::new(1);
    let (scene, rays, query) = (&random.scene(150), &random.rays(500), &Query::new());
    for caster in casters(Precision::Fast) {
        let (mut hits, mut counts) = (vec![Hit::MISS; 500], vec![7; 500]);
        let (mut any, mut inside, mut lists) = (vec![true; 500], vec![true; 500], HitLists::new());
        let runs = [
            caster.0.cast_into(scene, ask::Nearest(*query), rays, &mut hits),
            caster.0.cast_into(scene, ask::Any(*query), rays, &mut any),
            caster.0.cast_into(scene, ask::All(*query), rays, &mut lists),
            caster.0.cast_into(scene, ask::Count(*query), rays, &mut counts),
            caster.0.cast_into(scene, ask::Inside(*query), rays, &mut inside),
        ];
        assert!(runs.into_iter().all(|run| run.unwrap().unfinished_rays() == 0));
        assert!(hits == *caster.nearest(scene, query, rays).unwrap());
        assert!(any == *caster.any(scene, query, rays).unwrap());
        assert!(lists == *caster.all(scene, query, rays).unwrap());
        assert!(counts == *caster.count(scene, query, rays).unwrap());
        assert!(inside == *caster.inside(scene, query, rays).unwrap());
        assert_passes(verify::Reference::new(scene).count(query, rays, &counts));
        assert_passes(verify::Reference::new(scene).inside(query, rays, &inside));
    }
}

#[test]
fn a_request_that_is_made_beforehand_asks_the_same() -> Result<()> {
    const UP: [f32; 3] = [0.0, 0.0, 1.0];
    let (mut scene, query, service) = (Scene::new(), &Query::new(), Service::new()?);
    scene.add(Collider::Sphere { radius: 1.0 }.placed(Transform::at([0.0, 0.0, 4.0])))?;
    service.prepare(&scene);
    service.warm_up(&scene);
    let line = OwnedRays::segments(vec![[[0.0; 3], [0.0, 0.0, 9.0]]]);
    let probe = OwnedRays::probes(vec![[0.0, 0.0, 4.0]]);
    let fan =
        OwnedRays::fan(vec![FanOrigin::at([0.0; 3])], &FanDirections::weighted([(UP, 2.5)])?)?;
    assert_eq!(*service.cast(Request::new(&scene, ask::Count(*query), line.clone())).wait()?, [2]);
    assert_eq!(*service.cast(Request::new(&scene, ask::Inside(*query), probe)).wait()?, [true]);
    assert_eq!(
        *service.cast(Request::new(&scene, ask::Sums(*query), fan)).wait()?,
        [Sum::new(1, 2.5)]
    );
    let hits = service.cast(Request::new(&scene, ask::NearestWithNormals(*query), line)).wait()?;
    assert_eq!(hits[0].1, [0.0, 0.0, -1.0]);
    let exact = Request::plane(Plane::from_raw(UP, -3.0), [Ray::new([0.0; 3], UP)]);
    assert_eq!(*service.cast(exact.with_precision(Precision::Exact)).wait()?, [3.0]);
    Ok(())
}

#[test]
fn a_later_layer_is_drawn_over_any_order_of_an_earlier_one() {
    let orders = draw_orders(&[(0, 7), (1, 0), (0, 2)]);
    assert!(orders[1] > orders[0] && orders[0] > orders[2], "{orders:?}");
}

#[test]
fn a_users_own_scene_and_mesh_become_workloads() -> Result<()> {
    let (vertices, triangles) = closed_mesh(100);
    let fan = Workload::fan_from(vertices, triangles)?;
    let (scene, rays) = (fan.scene().unwrap(), fan.rays().chunks(600).next().unwrap());
    for work in
        [Work::new(scene, ask::Count::new(), rays), Work::new(scene, ask::Sums::new(), rays)]
    {
        assert!(Bench::new().with_rounds(1).measure(&work, &[Path::Cpu])?[0].passed());
    }
    assert_eq!(Workload::scene_from(scene.clone())?.scene().map(Scene::len), Some(scene.len()));
    Ok(())
}
