//! Segments, filters, fans, counts, sums, exposures, inside tests and normals, on a host's buffers.

use planecast::verify::Reference;
use planecast::*;

use super::embed::DeviceRays;
use super::host::{BLANK, HIT, Host, assert_refused};
use crate::scenes::{octahedron, pile, rays_over};

/// Every kind of shape, with meshes that are stretched, mirrored, flattened and tiny.
fn gallery() -> Scene {
    let mut scene = Scene::new();
    let scales = [[1.0, 0.3, 2.0], [-1.0, 1.0, 0.5], [1.0, 0.0, 1.0], [0.5; 3]];
    for (z, scale) in (1..).zip(scales) {
        let place = Transform::at([0.0, 0.0, 3.0 * z as f32]).with_rotation([
            0.1,
            0.3 * z as f32,
            0.2,
            1.0,
        ]);
        scene.add(octahedron().placed(place.with_scale(scale))).unwrap();
        scene.add(Rect::new([2.0; 2]).with_transform(place)).unwrap();
    }
    let colliders = [
        Collider::Sphere { radius: 0.6 },
        Collider::Capsule { radius: 0.3, height: 2.0 },
        Collider::Box { size: [1.0, 0.5, 0.7] },
    ];
    for (z, (collider, scale)) in (0..).zip(colliders.into_iter().cycle().zip(scales.repeat(2))) {
        let place = Transform::at([0.5, 0.0, 1.5 * z as f32]).with_rotation([
            0.3,
            0.1,
            0.2 * z as f32,
            1.0,
        ]);
        scene.add(collider.placed(place.with_scale(scale))).unwrap();
    }
    let small = octahedron().vertices().iter().map(|v| v.map(|it| it * 1e-25)).collect::<Vec<_>>();
    let small = Mesh::new(small, octahedron().triangles().to_vec()).unwrap();
    scene.add(small.placed(Transform::at([1.0, 0.0, -2.0]).with_scale([2e24; 3]))).unwrap();
    scene.add(Plane::from_raw([0.0, 3.0, -7.0], 140.0)).unwrap();
    scene
}

fn spread(i: usize) -> [f32; 3] {
    let at = i as f32;
    [1.5 * (1.7 * at).sin(), (0.9 * at).cos(), 5.0 + 8.0 * (0.4 * at).sin()]
}

#[test]
fn every_query_of_every_source_is_verified_with_its_normals() {
    const ROOM: usize = 3;
    let (host, scene) = (Host::new(), gallery());
    let (mut raycaster, copy, judge) =
        (host.raycaster(), host.upload(&scene), Reference::new(&scene));
    let points: Vec<_> = (0..330).map(spread).collect();
    let segments: Vec<_> = (0..330).map(|i| [spread(i), spread(i + 7)]).collect();
    let filters: Vec<_> =
        (0..330).map(|i| RayFilter::new().with_ignore(ShapeId::new(i % 9))).collect();
    let starts = (0..10).map(spread).chain([[0.1, 0.05, 3.0]]);
    let origins: Vec<_> =
        starts.map(|at| FanOrigin::at(at).with_normal([0.1, 0.2, 1.0]).unwrap()).collect();
    let directions = FanDirections::new((0..30).map(spread)).unwrap();
    let padded: Vec<_> = points.iter().map(|&[x, y, z]| [x, y, z, f32::NAN]).collect();
    let buffers = [
        host.buffer(&segments),
        host.buffer(&filters),
        host.buffer(&padded),
        host.buffer(&origins),
        host.buffer(directions.as_raw()),
    ];
    let [ends, narrow, probes, from, along] = buffers.each_ref().map(|buffer| buffer.slice(..));
    for (rays, on_device, per_shape) in [
        (
            Rays::segments(&segments).with_filters(&filters).unwrap(),
            DeviceRays::segments(ends).with_filters(narrow),
            false,
        ),
        (Rays::probes(&points), DeviceRays::probes(probes), true),
        (
            Rays::fan(&origins, &directions).unwrap(),
            DeviceRays::fan(from, along).with_pruning(true),
            false,
        ),
    ] {
        let query = &Query::new().with_per_shape(per_shape).with_max_hits(ROOM as u32);
        let [nearest, normal, hits, normals, lengths, counts, inside] =
            [HIT, 12, 3 * HIT, 3 * 12, 4, 4, 4].map(|size| host.blank(330 * size));
        let mut encoder = host.encoder();
        let with = |normals| on_device.with_normals(normals);
        raycaster
            .nearest(&mut encoder, &copy, query, with(normal.slice(..)), nearest.slice(..))
            .unwrap();
        raycaster
            .all(
                &mut encoder,
                &copy,
                query,
                with(normals.slice(..)),
                hits.slice(..),
                lengths.slice(..),
            )
            .unwrap();
        raycaster.count(&mut encoder, &copy, query, on_device, counts.slice(..)).unwrap();
        raycaster.inside(&mut encoder, &copy, query, on_device, inside.slice(..)).unwrap();
        host.finish(encoder);

        let (hits, normals) = (host.read::<Hit>(&hits), host.read::<[f32; 3]>(&normals));
        let (mut lists, mut listed) = (HitLists::new(), Vec::new());
        for (ray, len) in host.read::<u32>(&lengths).into_iter().enumerate() {
            let places = ray * ROOM..ray * ROOM + ROOM.min(len as usize);
            lists.push(&hits[places.clone()], len as usize > ROOM);
            listed.extend_from_slice(&normals[places]);
        }
        let nearest: Vec<_> = host.read(&nearest).into_iter().zip(host.read(&normal)).collect();
        let inside: Vec<_> = host.read::<u32>(&inside).iter().map(|&it| it == 1).collect();
        assert!(listed.len() > 100 && inside.contains(&true), "{on_device:?}: {}", listed.len());
        for report in [
            judge.nearest_with_normals(query, rays, &nearest),
            judge.all_with_normals(query, rays, &lists, &listed),
            judge.count(query, rays, &host.read(&counts)),
            judge.inside(query, rays, &inside),
        ] {
            assert!(report.passed() && report.is_conclusive(), "{report}");
        }
    }
}

#[test]
fn a_sum_is_rounded_to_the_bits_of_the_cpu() {
    let (host, mut scene, mut random) = (Host::new(), Scene::new(), fastrand::Rng::with_seed(1));
    scene.add(Plane::from_raw([0.0, 0.0, -1.0], 1.0)).unwrap();
    let (mut raycaster, copy) = (host.raycaster(), host.upload(&scene));
    let cpu = Caster::builder().backend(Backend::Cpu).build().unwrap();
    // Each origin's range takes in one more of the directions.
    let filters: Vec<_> = (0..70).map(|i| RayFilter::new().with_t_max(i as f32 + 0.5)).collect();
    let origins = [FanOrigin::at([0.0; 3]); 70];
    let least = f32::from_bits(1);
    let mut cases = vec![
        vec![f32::MAX, f32::MAX, -least, -f32::MAX, -f32::MAX, least, least, -1.0],
        vec![16_777_216.0, 1.0, 1e-40, -1e-40, 2.0, -1e-40, -3e7],
    ];
    for exponents in [0..3, 0..40, 100..130, 230..255, 0..255] {
        let mut weight = || random.u32(..) & 0x807f_ffff | random.u32(exponents.clone()) << 23;
        cases.push((0..69).map(|_| f32::from_bits(weight())).collect());
    }
    for weights in cases {
        let entries = (1..).zip(weights).map(|(t, weight)| [0.0, 0.0, 1.0 / t as f32, weight]);
        let directions = FanDirections::from_raw(entries.collect()).unwrap();
        let buffers = [
            host.buffer(&origins),
            host.buffer(directions.as_raw()),
            host.buffer(&filters),
            host.blank(8 * 71),
        ];
        let [from, along, narrow, sums] = buffers.each_ref().map(|buffer| buffer.slice(..));
        let (fan, mut encoder) =
            (DeviceRays::fan(from, along).with_filters(narrow), host.encoder());
        raycaster.sum(&mut encoder, &copy, &Query::new(), fan, sums).unwrap();
        host.finish(encoder);
        let fan = Rays::fan(&origins, &directions).unwrap().with_filters(&filters).unwrap();
        let expected = cpu.sum(&scene, &Query::new(), fan).unwrap();
        assert_eq!(
            host.read::<u32>(&buffers[3]),
            [bytemuck::cast_slice(&expected), &[BLANK; 2]].concat()
        );
    }
}

#[test]
fn exposures_are_verified_as_one_shape_after_another_turns_transparent() {
    let (host, mut scene, question) = (Host::new(), gallery(), ask::Exposure::new().with_cosine());
    let (mut raycaster, mut copy) = (host.raycaster(), host.upload(&scene));
    let origins = Vec::from_iter((0..20).map(|i| FanOrigin::at(spread(i)).facing(spread(i + 9))));
    let directions = FanDirections::new((0..90).map(spread)).unwrap();
    let buffers = [host.buffer(&origins), host.buffer(directions.as_raw()), host.blank(4 * 21)];
    let [from, along, exposures] = buffers.each_ref().map(|buffer| buffer.slice(..));
    let (fan, mut totals) = (Rays::fan(&origins, &directions).unwrap(), Vec::new());
    for id in (0..scene.len() as u32).map(ShapeId::new) {
        let (on_device, mut encoder) = (DeviceRays::fan(from, along), host.encoder());
        copy.update(&mut encoder, &scene).unwrap();
        raycaster.cast(&mut encoder, &copy, question, on_device, &[exposures]).unwrap();
        host.finish(encoder);
        let found = host.read::<f32>(&buffers[2]);
        let report = Reference::new(&scene).check(question, fan, &found[..20]);
        assert!(report.passed() && report.is_conclusive(), "{report}");
        assert_eq!(found[20].to_bits(), BLANK);
        totals.push(found[..20].iter().sum::<f32>());
        scene.set_transmittance(id, 0.9).unwrap();
    }
    assert!(totals.is_sorted() && totals[0] < totals[totals.len() - 1], "{totals:?}");
}

#[test]
fn a_count_from_the_device_leaves_the_sums_of_later_origins_alone() {
    let (host, mut scene) = (Host::new(), Scene::new());
    scene.add(Plane::from_raw([0.0, 0.0, -1.0], 1.0)).unwrap();
    let (mut raycaster, copy) = (host.raycaster(), host.upload(&scene));
    let origins = host.buffer(&[FanOrigin::at([0.0; 3]); 3]);
    let directions = host.buffer(&[[0.0f32, 0.0, 1.0, 1.0]; 2]);
    for (count, expected) in [(0, [BLANK; 3]), (3, [2, 1, BLANK])] {
        let (count, sums, mut encoder) = (host.buffer(&[count]), host.blank(24), host.encoder());
        let fan =
            DeviceRays::fan(origins.slice(..), directions.slice(..)).with_count_from(&count, 0);
        raycaster.sum(&mut encoder, &copy, &Query::new(), fan, sums.slice(..)).unwrap();
        host.finish(encoder);
        let hits: Vec<_> = host.read::<[u32; 2]>(&sums).iter().map(|sum| sum[0]).collect();
        assert_eq!(hits, expected);
    }
}

#[test]
fn a_sum_with_a_ray_that_was_given_up_says_so() {
    let host = Host::new();
    let (mut raycaster, copy, mut encoder) =
        (host.raycaster(), host.upload(&pile()), host.encoder());
    let origins: Vec<_> = rays_over(2).iter().map(|ray| FanOrigin::at(ray.origin())).collect();
    let (origins, directions, sums) =
        (host.buffer(&origins), host.buffer(&[[0.0f32, 0.0, 1.0, 2.5]]), host.blank(16));
    let fan = DeviceRays::fan(origins.slice(..), directions.slice(..));
    raycaster
        .sum(&mut encoder, &copy, &Query::new().with_cull_back(true), fan, sums.slice(..))
        .unwrap();
    host.finish(encoder);
    let sums = host.read::<Sum>(&sums);
    // Mesa 22 may cut the neighbour short too.
    assert!(sums[0].is_unfinished(), "{sums:?}");
    assert!(sums[1].is_unfinished() || sums[1] == Sum::new(1, 2.5), "{sums:?}");
}

#[test]
fn buffers_that_do_not_fit_the_cast_are_refused() {
    let host = Host::new();
    let (mut raycaster, copy, encoder) =
        (host.raycaster(), host.upload(&gallery()), &mut host.encoder());
    let buffers = [96, 96, 16, 4096, 4096].map(|size| host.blank(size));
    let ([a, b, short, out, more], query) =
        (buffers.each_ref().map(|it| it.slice(..)), &Query::new());
    let (rays, fan) = (DeviceRays::segments(a), DeviceRays::fan(a, b));
    assert_refused(
        raycaster.count(encoder, &copy, query, rays.with_filters(short), out),
        "filters",
        "need 64",
    );
    assert_refused(
        raycaster.nearest(encoder, &copy, query, rays.with_normals(short), out),
        "normals",
        "need 48",
    );
    assert_refused(
        raycaster.nearest(encoder, &copy, query, rays.with_normals(out), out),
        "normals",
        "overlaps",
    );
    assert_refused(
        raycaster.any(encoder, &copy, query, rays.with_normals(more), out),
        "normals",
        "go with hits",
    );
    assert_refused(raycaster.sum(encoder, &copy, query, rays, out), "rays", "not a fan");
    assert_refused(raycaster.sum(encoder, &copy, query, fan, b), "sums", "same buffer");
    assert_refused(
        raycaster.any(encoder, &copy, query, DeviceRays::fan(short, b), out),
        "origins",
        "multiple of 48",
    );
    let plane = &Plane::from_raw([1.0; 3], 0.0);
    assert_refused(
        raycaster.cast_plane(encoder, plane, Precision::Fast, rays, out),
        "rays",
        "segments",
    );
    let everything = fan.with_filters(a).with_normals(more);
    assert_refused(
        raycaster.nearest(encoder, &copy, query, everything, out),
        "limits",
        "9 storage buffers",
    );
}

#[test]
fn a_grid_gets_its_signed_distances_closest_points_and_overlaps() {
    let (host, mut scene) = (Host::new(), Scene::new());
    scene.add(octahedron().placed(Transform::IDENTITY.with_scale([1.0, 2.0, -1.5]))).unwrap();
    scene.add(Collider::Sphere { radius: 0.5 }.placed(Transform::at([1.0; 3]))).unwrap();
    let (mut raycaster, copy, mut encoder) =
        (host.raycaster(), host.upload(&scene), host.encoder());
    let (grid, query) = (Grid::new([-1.5; 3], [1.7; 3], [5, 6, 7]).unwrap(), Query::new());
    let [distances, counts, normals] = [4, 4, 12].map(|bytes| host.blank(210 * bytes));
    let [hits, lists] = [1, 2].map(|room| host.blank(210 * room * HIT));
    let (cells, ball) = (DeviceRays::cells(&grid), query.with_radius(0.6).with_max_hits(2));
    raycaster
        .cast(&mut encoder, &copy, ask::SignedDistances(query), cells, &[distances.slice(..)])
        .unwrap();
    raycaster
        .closest(&mut encoder, &copy, &query, cells.with_normals(normals.slice(..)), hits.slice(..))
        .unwrap();
    raycaster
        .overlaps(&mut encoder, &copy, &ball, cells, lists.slice(..), counts.slice(..))
        .unwrap();
    host.finish(encoder);

    let (judge, distances, hits) =
        (Reference::new(&scene), host.read::<f32>(&distances), host.read::<Hit>(&hits));
    assert!(distances.iter().any(|&it| it < 0.0));
    assert!(judge.check(ask::SignedDistances(query), &grid, &distances).passed());
    assert!(judge.check(ask::Closest(query), &grid, &hits).passed());
    for ((ray, hit), way) in Rays::from(&grid).iter().zip(hits).zip(host.read::<[f32; 3]>(&normals))
    {
        let (point, centre) = (scene.point_at(&ray, &hit).unwrap(), ray.origin());
        assert!((0..3).all(|i| (point[i] + hit.t() * way[i] - centre[i]).abs() < 1e-4));
    }
    let mut found = HitLists::new();
    for (list, count) in host.read::<Hit>(&lists).chunks(2).zip(host.read::<u32>(&counts)) {
        found.push(&list[..count as usize], false);
    }
    assert!(judge.check(ask::Overlaps(ball), &grid, &found).passed());
    assert!(found.hits().len() > 20);
}
