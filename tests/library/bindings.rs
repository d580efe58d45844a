//! What `named` has for bindings whose users own the memory. The tests of the C library cover the rest.

use std::sync::mpsc::channel;
use std::thread;
use std::time::Duration;

use bytemuck::{cast_slice, cast_slice_mut};
use planecast::named::{Filled, Outputs, SharedWorld, Spec, Strided, Workers};
use planecast::{
    Backend, Caster, Collider, Error, Hit, Placement, Query, Ray, RayFilter, ShapeId, Vectors,
    World, WorldGeometry, WorldRays, WorldShape, ask,
};

/// Over a plane, a ball beside each place, and one mesh with a triangle under each.
fn world_at(places: &[[f64; 3]]) -> World {
    let mut world = World::new();
    let corners =
        |&[x, y, z]: &[f64; 3]| [[x - 9.0, y - 9.0, z], [x + 9.0, y - 9.0, z], [x, y + 9.0, z]];
    let vertices = Vec::from_iter(places.iter().flat_map(corners));
    let triangles = (0..places.len() as u32).map(|at| [0, 1, 2].map(|it| 3 * at + it)).collect();
    let mesh = world.build_mesh(vertices, triangles, &Placement::IDENTITY).unwrap();
    world.add(WorldGeometry::Mesh(mesh)).unwrap();
    for &[x, y, z] in places {
        let ball = Collider::Sphere { radius: 3.0 };
        world.add(WorldShape::new(ball, Placement::at([x, y, z + 4.0]))).unwrap();
    }
    world.add(WorldGeometry::Plane([0.0, 0.0, 1.0, 5.0])).unwrap();
    world
}

#[test]
fn a_lone_ray_has_the_bits_of_a_batch() {
    let (near, far) = ([0.0; 3], [431_250.37, 541_278.81, 2.0]);
    let caster = Caster::builder().backend(Backend::Cpu).build().unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for places in [&[near][..], &[far], &[near, far]] {
        let (world, mut shapes) = (world_at(places), std::collections::BTreeSet::new());
        assert_eq!(world.sites().len(), places.len());
        for round in 0..600 {
            let [x, y, _] =
                places[round % places.len()].map(|it| it as f32 + 20.0 * random.f32() - 10.0);
            let height = if round % 5 == 0 { 700_000.0 } else { 20.0 };
            let rays = [Ray::new([x, y, height], [0.0, 0.0, -1.0])];
            let query = Query::new().with_radius(if round % 3 == 0 { 0.5 } else { 0.0 });
            let ignore = (round % 7 == 0).then(|| ShapeId::new(1));

            let filters = vec![RayFilter::new().with_ignore(ignore)];
            let batch = WorldRays::from(rays.to_vec()).with_filters(filters).unwrap();
            let batch = world.cast(&caster, ask::Nearest(query), batch).unwrap();
            let (hit, arrival) = world.raycast(&rays[0], &query, ignore).unwrap().unwrap();
            assert_eq!(hit, batch.hits()[0]);
            assert_eq!(world.point_at(&arrival, &hit), batch.point(0));
            assert_eq!(world.normal_at(&arrival, &hit), batch.normal(0));
            shapes.insert(hit.shape());

            let ray = [[f64::from(x) + 0.01, y.into(), height.into()], [0.01, 0.0, -1.0]];
            let batch = || {
                let rays = WorldRays::from_raw([ray[0]], [ray[1]]).unwrap();
                rays.with_filters(vec![RayFilter::new().with_ignore(ignore)]).unwrap()
            };
            let located = |(hit, arrival): (Hit, _)| (hit, world.point_at(&arrival, &hit));
            let first = world.cast(&caster, ask::Nearest(query), batch()).unwrap();
            let lone = world.raycast_from(ray, &query, ignore).unwrap().map(located);
            assert_eq!(lone, Some((first.hits()[0], first.point(0))));

            let query = Query::new().with_per_shape(round % 2 == 0);
            let query = if round % 4 < 2 { query.with_max_hits(2) } else { query };
            let all = world.cast(&caster, ask::All(query), batch()).unwrap();
            let lone = world.raycast_all(ray, &query, ignore).unwrap().into_iter().map(located);
            assert!(lone.eq(all.hits().iter().enumerate().map(|(row, it)| (*it, all.point(row)))));
        }
        assert_eq!(shapes.len(), world.len());
    }
}

#[test]
fn a_placed_triangle_is_that_of_the_placed_mesh() {
    let (mut world, id) = (world_at(&[[0.0; 3], [431_250.37, 541_278.81, 2.0]]), ShapeId::new(0));
    for scale in [[1.0, 2.0, 1.0], [-1.0, 2.0, 1.0]] {
        world.set_placement(id, Placement::at([1.0, 2.0, 3.0]).with_scale(scale)).unwrap();
        let (vertices, triangles) = world.placed_mesh(id).unwrap();
        for primitive in 0..3 {
            let corners = triangles.get(primitive).map(|it| it.map(|at| vertices[at as usize]));
            assert_eq!(world.placed_triangle(id, primitive as u32).unwrap(), corners);
        }
    }
    assert!(world.placed_triangle(ShapeId::new(1), 0).is_err());
}

fn cast(name: &str, world: &World, rays: &[Ray], outputs: Outputs<'_>) -> Result<Filled, Error> {
    Workers::new().cast((world, Backend::Cpu), &Spec::new(name)?, rays.into(), outputs)
}

#[test]
fn the_shortest_column_cuts_the_lists() {
    let (world, rays) = (world_at(&[[0.0; 3]]), [Ray::new([0.0, 0.0, 20.0], [0.0, 0.0, -1.0]); 2]);
    let (mut hits, mut offsets, mut points) = ([Hit::MISS; 8], [9; 4], [[0.0; 3]; 5]);
    let (records, points_place) = (cast_slice_mut(&mut hits), Some(&mut points[..]));
    let outputs = Outputs {
        records,
        offsets: Some(&mut offsets),
        points: points_place,
        ..Outputs::default()
    };
    assert_eq!(cast("all", &world, &rays, outputs).unwrap().rows, 8);
    assert_eq!(offsets, [0, 4, 8, 9]);
    assert_eq!(points.map(|it| it[2]), [7.0, 1.0, 0.0, -5.0, 7.0]);
    assert_eq!(hits.iter().filter(|it| it.is_hit()).count(), 5);

    let outputs = Outputs { offsets: Some(&mut offsets[..2]), ..Outputs::default() };
    assert!(matches!(cast("all", &world, &rays, outputs), Err(Error::LengthMismatch { .. })));
}

#[test]
fn strided_rows_need_no_alignment_but_must_be_lent_whole() {
    let numbers = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0_f64];
    let shifted = [&[0][..], cast_slice(&numbers)].concat();
    let rows = |bytes, count| Strided::new("rows", [count, 0], true, |_| Ok::<_, Error>(bytes));
    assert_eq!(rows(cast_slice(&numbers), 2).unwrap().as_double().unwrap()[1], [4.0, 5.0, 6.0]);
    assert_eq!(rows(&shifted[1..], 2).unwrap().vector(1), [4.0, 5.0, 6.0]);
    assert!(rows(&shifted, 3).unwrap_err().to_string().contains("count of 3"));
}

#[test]
fn busy_workers_hold_up_no_reader_and_no_edit_that_builds_nothing() {
    let (shared, workers) = (SharedWorld::new(world_at(&[[0.0; 3]])), Workers::new());
    let (mesh, ball) = (ShapeId::new(0), ShapeId::new(1));
    let place = |id, to| shared.edit(&workers, [to], None, |it| it.set_placement(id, to)).unwrap();
    let flat = Placement::IDENTITY.with_scale([1.0, 1.0, 0.0]);
    workers.set_threads(1).unwrap();
    place(mesh, flat);

    let ((started, has_started), (done, is_done)) = (channel(), channel());
    let occupy = move || {
        started.send(()).unwrap();
        is_done.recv_timeout(Duration::from_secs(20))
    };
    thread::scope(|scope| {
        let batch = scope.spawn(|| workers.run(occupy).unwrap());
        has_started.recv().unwrap();
        place(ball, Placement::at([1.0; 3]));
        shared.edit(&workers, [], Some(ball), |it| it.set_layers(ball, 2)).unwrap();

        let waiting =
            scope.spawn(|| shared.edit(&workers, [], Some(mesh), |it| it.set_layers(mesh, 2)));
        thread::sleep(Duration::from_millis(100));
        assert_eq!(shared.read(|it| it.get(mesh).unwrap().layers), 1);
        done.send(()).unwrap();
        batch.join().unwrap().expect("nothing waited for the batch");
        waiting.join().unwrap().unwrap();
    });
}

#[test]
fn only_a_sensors_normal_may_be_zero() {
    let [any, exposure] = ["any", "exposure"].map(|it| Spec::new(it).unwrap().kind);
    let normals = Some(&[[0.0, 1.0, 0.0], [0.0; 3]][..]);
    assert_eq!(exposure.turns(normals, None).unwrap().len(), 2);
    assert!(any.turns(normals, None).unwrap_err().to_string().contains("origin 1"));
    assert!(exposure.turn(&[0.0; 4]).is_err() && any.turn(&[1.0; 2]).is_err());
}
