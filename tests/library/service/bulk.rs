//! Sums, exposures, counts, inside tests and normals, whole and in slices.

use planecast::bench::closed_mesh;
use planecast::*;

use super::{builders, start};
use crate::unaided::{Unaided, unaided};

#[test]
fn requests_that_share_a_dispatch_keep_their_own_radii_and_questions() {
    let mut random = crate::random_scene::Random::new(1);
    let (scene, sphere) = (random.measurable_scene(30), Query::new().with_radius(1.0));
    let batches = [(); 6].map(|()| (random.rays(20), random.radii(20)));
    let batches =
        batches.each_ref().map(|(rays, radii)| Rays::from(rays).with_filters(radii).unwrap());
    for builder in builders() {
        let (service, reference) = (start(builder), verify::Reference::new(&scene));
        let limited = |at: usize| sphere.with_t_max(2.0 + at as f32);
        let asked = Vec::from_iter(batches.into_iter().enumerate().map(|(at, rays)| {
            let near = service.closest(&scene, &Query::new(), rays);
            (
                at,
                near,
                service.nearest(&scene, &limited(at), rays),
                service.overlaps(&scene, &sphere, rays),
            )
        }));
        for (at, near, hits, lists) in asked {
            crate::assert_passes(reference.check(
                ask::Closest::new(),
                batches[at],
                &unaided(near.wait()).unwrap(),
            ));
            crate::assert_passes(reference.nearest(
                &limited(at),
                batches[at],
                &unaided(hits.wait()).unwrap(),
            ));
            crate::assert_passes(reference.check(
                ask::Overlaps(sphere),
                batches[at],
                &unaided(lists.wait()).unwrap(),
            ));
        }
    }
}

#[test]
fn a_service_answers_as_a_caster_does() {
    let (mut scene, (vertices, triangles)) = (Scene::new(), closed_mesh(500));
    let ball = Mesh::new(vertices.clone(), triangles).unwrap().placed(Transform::IDENTITY);
    scene.add(ball.with_transmittance(0.6)).unwrap();
    let (query, spiral) = (Query::new(), |i: usize| {
        [(i as f32).cos(), (0.7 * i as f32).sin(), (0.3 * i as f32).cos()]
    });
    for (builder, backend) in builders().zip([Backend::Cpu, Backend::Gpu]) {
        let service = start(builder.check(Check::Sampled(500)));
        let caster = Unaided(Caster::builder().backend(backend).build().unwrap());
        // The longer are sliced: between origins, and within them.
        for (origins, directions) in [(2, 9), (3, 0), (200, 77), (2, 20_000)] {
            let directions =
                FanDirections::weighted((0..directions).map(|i| (spiral(i), 1.0 / (1 + i) as f32)))
                    .unwrap();
            let origins: Vec<_> = (0..origins).map(|i| FanOrigin::at(spiral(i + 1))).collect();
            let fan = Rays::fan(&origins, &directions).unwrap();
            let sums = unaided(service.sum(&scene, &query, fan).wait()).unwrap();
            assert_eq!(*sums, *caster.sum(&scene, &query, fan).unwrap());
            crate::assert_passes(sums.run().report().unwrap());
            let question = ask::Exposure::new().with_cosine();
            let light = unaided(service.cast(Request::new(&scene, question, fan)).wait()).unwrap();
            assert_eq!(*light, caster.verified(&scene, question, fan));
            crate::assert_passes(light.run().report().unwrap());
            assert_eq!(
                *unaided(service.count(&scene, &query, fan).wait()).unwrap(),
                *caster.count(&scene, &query, fan).unwrap()
            );
        }
        let probes = Rays::probes(&[[0.0; 3], [0.0, 0.0, -5.0], [0.0, 0.0, 5.0]]);
        assert_eq!(
            *unaided(service.inside(&scene, &query, probes).wait()).unwrap(),
            [true, false, false]
        );
        let hits = unaided(service.nearest_with_normals(&scene, &query, probes).wait()).unwrap();
        assert!(hits[0].1[2] > 0.1 && hits[1].1[2] < -0.1 && hits[2] == (Hit::MISS, [0.0; 3]));
        assert!(service.sum(&scene, &query, probes).wait().is_err());
    }
}
