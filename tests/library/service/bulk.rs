//! Sums, counts, inside tests and normals, whole and in slices.

use planecast::bench::closed_mesh;
use planecast::*;

use super::{builders, start};
use crate::unaided::{Unaided, unaided};

#[test]
fn a_service_answers_as_a_caster_does() {
    let (mut scene, (vertices, triangles)) = (Scene::new(), closed_mesh(500));
    scene.add(Mesh::new(vertices.clone(), triangles).unwrap().placed(Transform::IDENTITY)).unwrap();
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
