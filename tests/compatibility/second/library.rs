//! A game and a daylight study.

use std::fmt::Debug;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use planecast::bench::{Bench, Path, Work, Workload};
use planecast::verify::Reference;
use planecast::*;

use crate::Outcome;

const UP: [f32; 3] = [0.0, 0.0, 1.0];

/// A ball over (0, 0), a capsule over (4, 0) and a box over (8, 0), each centred 4 up.
pub fn colliders() -> Outcome<Scene> {
    let mut scene = Scene::new();
    let shapes = [
        Collider::Sphere { radius: 1.0 },
        Collider::Capsule { radius: 0.5, height: 4.0 },
        Collider::Box { size: [2.0; 3] },
    ];
    for (collider, x) in shapes.into_iter().zip([0.0, 4.0, 8.0]) {
        scene.add(collider.placed(Transform::at([x, 0.0, 4.0])))?;
    }
    Ok(scene)
}

/// Under the ball and beside it, each looking up and down.
pub fn fan() -> Outcome<(Vec<FanOrigin>, FanDirections)> {
    let turned = FanOrigin::at([2.0, 0.0, 0.0]).with_rotation([1.0, 0.0, 0.0, 0.0])?;
    let origins = vec![FanOrigin::at([0.0; 3]).with_normal(UP)?, turned];
    Ok((origins, FanDirections::weighted([(UP, 2.5), ([0.0, 0.0, -1.0], 8.0)])?))
}

#[test]
fn a_caster_answers_queries_in_bulk() -> Outcome {
    let (scene, query, (origins, directions)) = (colliders()?, Query::new(), fan()?);
    let mut builders = vec![Caster::builder().backend(Backend::Cpu)];
    #[cfg(feature = "gpu")]
    builders.push(Caster::builder().backend(Backend::Gpu).adapter(&adapters()[0]));
    builders.push(Caster::builder());
    for builder in builders {
        let (caster, reference) = (builder.build()?, Reference::new(&scene));
        let rays = Rays::zip(&[[0.0; 3], [8.0, 0.0, 0.0], [2.0, 0.0, 0.0]], &[UP; 3])?;

        let mut counts = [0u32; 3];
        caster.count_into(&scene, &query, rays, &mut counts)?;
        assert_eq!(counts, [2, 2, 0]);
        let report = verify::count(&scene, &query, rays, &counts);
        assert!(report.passed() && report.is_conclusive());
        assert!(reference.count(&query, rays, &counts).passed());
        assert_eq!(
            *caster.count(
                &scene,
                &query.with_per_shape(true),
                rays.part(1..3).ok_or("no part")?
            )?,
            [1, 0]
        );

        let hits: Cast<Vec<(Hit, [f32; 3])>> = caster.nearest_with_normals(&scene, &query, rays)?;
        assert_eq!((hits[1].0.primitive(), hits[1].1), (4, [0.0, 0.0, -1.0]));
        assert!(reference.nearest_with_normals(&query, rays, &hits).passed());
        let lists = caster.all(&scene, &query, rays)?;
        let normal = |(ray, hits): (Ray, &[Hit])| {
            hits.iter().filter_map(|hit| scene.normal_at(&ray, hit)).collect::<Vec<_>>()
        };
        let normals: Vec<[f32; 3]> = rays.iter().zip(lists.iter()).flat_map(normal).collect();
        assert!(reference.all_with_normals(&query, rays, &lists, &normals).passed());

        let (probes, mut inside) = (Rays::probes(&[[4.0, 1.0, 4.0], [2.0, 0.0, 4.0]]), [false; 2]);
        caster.inside_into(&scene, &query, probes, &mut inside)?;
        assert_eq!(
            (inside, caster.inside(&scene, &query, probes)?.into_inner()),
            ([true, false], vec![true, false])
        );
        assert!(verify::inside(&scene, &query, probes, &inside).passed());
        assert!(reference.inside(&query, probes, &inside).passed());

        let sight = [[[0.0; 3], [0.0, 0.0, 9.0]]; 4];
        let all = RayFilter::new();
        let filters = [
            all.with_t_min(4.0),
            all.with_t_max(2.0),
            all.with_mask(2),
            all.with_ignore(ShapeId::new(0)),
        ];
        let lines = Rays::segments(&sight).with_filters(&filters)?;
        assert_eq!(*caster.any(&scene, &query, lines)?, [true, false, false, false]);

        let fan = Rays::fan(&origins, &directions)?;
        let sums: Vec<Sum> = caster.sum(&scene, &query, fan)?.into_inner();
        assert_eq!((sums[0].hits(), sums[0].weight(), sums[0].is_unfinished()), (1, 2.5, false));
        assert_eq!(sums[1], Sum::default());
        assert!(
            verify::sum(&scene, &query, fan, &sums).passed()
                && reference.sum(&query, fan, &sums).passed()
        );
    }
    Ok(())
}

#[test]
fn a_service_answers_them_too() -> Outcome {
    let (scene, query, (origins, directions)) = (colliders()?, Query::new(), fan()?);
    let batched = Arc::new(AtomicUsize::new(0));
    let tally = Arc::clone(&batched);
    let observe = move |_requests: usize, rays: usize| _ = tally.fetch_add(rays, Ordering::Relaxed);
    let service = Service::builder().on_batch(observe).build()?;
    service.prepare(&scene);
    service.warm_up(&scene);

    let line = OwnedRays::segments(vec![[[0.0; 3], [0.0, 0.0, 9.0]]])
        .with_filters(vec![RayFilter::default()])?;
    let (probe, fan) =
        (OwnedRays::probes(vec![[0.0, 0.0, 4.0]]), OwnedRays::fan(origins, &directions)?);
    for count in [
        service.count(&scene, &query, line.clone()),
        service.cast(Request::count(&scene, &query, line.clone())),
    ] {
        assert_eq!(*count.wait()?, [2]);
    }
    for inside in [
        service.inside(&scene, &query, probe.clone()),
        service.cast(Request::inside(&scene, &query, probe)),
    ] {
        assert_eq!(*inside.wait()?, [true]);
    }
    for sums in
        [service.sum(&scene, &query, fan.clone()), service.cast(Request::sum(&scene, &query, fan))]
    {
        assert_eq!(sums.wait()?[0], Sum::new(1, 2.5));
    }
    let request = Request::nearest_with_normals(&scene, &query, line.clone());
    for hits in [service.nearest_with_normals(&scene, &query, line), service.cast(request)] {
        assert_eq!(hits.wait()?[0].1, [0.0, 0.0, -1.0]);
    }
    let exact = Request::plane(Plane::from_raw(UP, -3.0), [Ray::new([0.0; 3], UP)])
        .with_precision(Precision::Exact);
    assert_eq!(*service.cast(exact).wait()?, [3.0]);
    assert!(batched.load(Ordering::Relaxed) > 0);
    Ok(())
}

#[test]
fn a_world_moves() -> Outcome {
    let corners = |z: f32| [[-1.0, -1.0, z], [3.0, -1.0, z], [-1.0, 3.0, z]];
    let (mut scene, sail) = (colliders()?, Mesh::new(corners(9.0), [[0, 1, 2]])?);
    let mut reference = Reference::new(&scene);
    let sheared = [1.0, 0.0, 0.0, 0.0, 0.5, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 1.0];
    let place = Transform::from_matrix(sheared)?;
    assert_eq!(place.matrix(), sheared);
    let (ball, sail) = (
        ShapeId::new(0),
        scene.add(sail.with_vertices(corners(7.0))?.placed(place).with_two_sided(true))?,
    );
    assert!(scene.get(sail).is_some_and(Shape::is_two_sided));
    assert!(matches!(
        scene.get(ball).map(Shape::geometry),
        Some(Geometry::Collider(Collider::Sphere { radius: 1.0 }, _))
    ));

    let (ray, query) = (Ray::new([0.0; 3], UP), Query::new().with_cull_back(true));
    let seen = |scene: &Scene| {
        scene.raycast(&ray, &query, |_: ShapeId, _: &Shape| true).map(|it| it.map(|hit| hit.t()))
    };
    scene.set_transforms(&[(ball, Transform::at([0.0, 0.0, 6.0]))])?;
    assert_eq!(seen(&scene)?, Some(5.0));
    scene.set_layers(ball, 0)?;
    assert_eq!(seen(&scene)?, Some(8.0));
    scene.set_vertices(sail, corners(1.0))?;
    assert_eq!(seen(&scene)?, Some(2.0));
    assert_eq!(scene.bounds(), Some([[-1.5, -2.0, 2.0], [9.0, 3.0, 7.0]]));
    reference.update(&scene);
    assert!(reference.count(&query, &[ray], &[1]).passed() && !query.per_shape());
    Ok(())
}

#[test]
fn map_coordinates_are_rebased() -> Outcome {
    let origin = Origin::near([[431_000.0, 5_412_000.0, 200.0], [431_500.0, 5_412_800.0, 260.0]]);
    assert_eq!(origin, Origin::new([431_300.0, 5_412_400.0, 0.0])?);
    let (world, local) = ([431_300.25, 5_412_400.5, 2.0], [0.25, 0.5, 2.0]);
    assert_eq!((origin.point(world), origin.world_point(local)), (local, world));
    assert_eq!(origin.ray(world, UP), Ray::new(local, UP));
    assert_eq!(origin.plane([1.0, 0.0, 0.0], -431_301.0), Plane::from_raw([1.0, 0.0, 0.0], -1.0));
    let place = glam::DMat4::from_translation(world.into());
    assert_eq!(origin.transform(place.to_cols_array())?.position(), local);
    let view = origin.view(place.inverse().to_cols_array());
    let projection = glam::Mat4::from_scale(glam::vec3(1.0, 1.0, -1.0)).to_cols_array();
    let camera = Camera::matrices(view, projection, Depth::OpenGl, [0.0, 0.0, 2.0, 2.0]).build()?;
    assert_eq!(camera.ray([1.0, 1.0]), Ray::new([0.25, 0.5, 3.0], [0.0, 0.0, -1.0]));
    assert_eq!(Origin::ZERO.position(), Origin::default().position());
    Ok(())
}

#[test]
fn its_own_work_is_timed() -> Outcome {
    let (scene, query, (origins, directions)) = (colliders()?, Query::new(), fan()?);
    let fan = Rays::fan(&origins, &directions)?;
    for work in [Work::count(&scene, &query, fan), Work::sum(&scene, &query, fan)] {
        assert!(Bench::new().quick().measure(&work, &[Path::Cpu])?[0].passed());
    }
    assert_eq!(Workload::scene_from(scene)?.scene().map(Scene::len), Some(3));
    let _: [fn() -> Workload; 3] = [Workload::fan, Workload::fan_rays, Workload::segments];
    let (vertices, triangles) = bench::closed_mesh(100);
    assert!(!Workload::fan_from(vertices, triangles)?.rays().is_empty());
    Ok(())
}

#[test]
fn buffers_keep_their_layouts() -> Outcome {
    let filter =
        RayFilter::new().with_t_min(1.0).with_t_max(2.0).with_mask(3).with_ignore(ShapeId::new(4));
    assert_eq!(bytemuck::cast::<_, [u32; 4]>(filter), [1f32.to_bits(), 2f32.to_bits(), 3, 4]);
    assert_eq!(
        (filter.t_min(), filter.t_max(), filter.mask(), filter.ignore()),
        (1.0, 2.0, 3, Some(ShapeId::new(4)))
    );
    assert_eq!(bytemuck::cast::<_, [u32; 2]>(Sum::new(7, 0.5)), [7, 0.5f32.to_bits()]);

    let origin = FanOrigin::at([1.0, 2.0, 3.0]);
    assert_eq!((size_of::<FanOrigin>(), origin.ray(UP)), (48, Ray::new(origin.position(), UP)));
    let directions =
        FanDirections::from_raw(FanDirections::new([[0.0, 0.0, 2.0]])?.as_raw().to_vec())?;
    assert_eq!(directions.as_raw(), [[0.0, 0.0, 1.0, 1.0]]);
    assert!(!directions.is_empty() && directions.len() <= FanDirections::MAX);
    Ok(())
}

// A failure here is a compile error.
const _: () = {
    const fn cloned<T: Send + Sync + Debug + Clone>() {}
    const fn compared<T: Send + Sync + Debug + Copy + PartialEq>() {}

    compared::<(Collider, FanOrigin, Origin, RayFilter, Sum)>();
    cloned::<FanDirections>();
};
