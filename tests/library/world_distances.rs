//! Points and spheres in a world of several sites, through a caster and a service.

use planecast::named::{Answers, Points, Spec};
use planecast::*;

use crate::CASTERS;
use crate::world::{MAP, PLACES, plus, villages};

fn cast<'a>(
    runner: Runner<'_>,
    world: &World,
    words: &[&str],
    input: WorldRays<'a>,
) -> Answers<'a> {
    let mut spec = Spec::new(words[0]).unwrap();
    words[1..].chunks(2).for_each(|it| spec.set(it[0], it[1]).unwrap());
    spec.verifies = true;
    let answers = pollster::block_on(spec.cast(world, runner, input, None)).unwrap();
    assert!(answers.run().report().unwrap().passed(), "{}", answers.run().report().unwrap());
    assert_eq!(answers.run().unfinished_rays(), 0);
    answers
}

fn on_every_runner(test: impl Fn(Runner<'_>)) {
    CASTERS.iter().for_each(|caster| test(Runner::Caster(&caster.0)));
    test(Runner::Service(&Service::builder().backend(Backend::Cpu).build().unwrap()));
}

#[track_caller]
fn assert_at(hits: &WorldHits<'_>, row: usize, t: f32, point: [f64; 3]) {
    let (hit, found) = (hits.hits()[row], hits.point(row).unwrap());
    assert!((hit.t() - t).abs() <= 1e-5 * t.abs().max(1.0), "{hit:?} is not at {t}");
    assert!((0..3).all(|i| (found[i] - point[i]).abs() < 1e-5), "{found:?} is not {point:?}");
}

#[test]
fn each_point_finds_the_site_that_is_nearest() {
    let world = villages();
    let around = |offset| PLACES.map(|it| plus(it, offset));
    on_every_runner(|runner| {
        let at = |words: &[&str], offset| {
            cast(runner, &world, words, WorldRays::positions(around(offset)))
        };
        let (near, signed) =
            (at(&["closest"], [0.1, 0.2, -3.0]), at(&["closest", "signed", ""], [0.0, 0.0, 0.66]));
        for row in 0..PLACES.len() {
            assert_at(near.hits().unwrap(), row, 3.0, around([0.1, 0.2, 0.0])[row]);
            assert_at(signed.hits().unwrap(), row, -0.04, around([0.0, 0.0, 0.7])[row]);
        }
        let distances = at(&["distance", "signed", ""], [0.0, 0.0, 0.66]);
        assert!(
            bytemuck::cast_slice::<_, f32>(distances.records())
                .iter()
                .all(|it| (it + 0.04).abs() < 1e-5)
        );
        let lists = at(&["overlaps", "radius", "0.3"], [0.0, 0.0, 0.55]);
        let shapes = lists.hits().unwrap().hits().iter().map(|it| it.shape().unwrap().index());
        assert!(shapes.eq([0, 1, 3, 4, 6, 7, 9, 10]));
        assert_eq!(lists.columns(0..8, 0, Points::Double).len(), 3);

        // All of these start at one site, and its own shapes are not for them.
        let mut lone = world.clone();
        [3, 4].into_iter().for_each(|id| _ = lone.remove(ShapeId::new(id)).unwrap());
        let filters = Vec::from([2, 5].map(|id| RayFilter::new().with_ignore(ShapeId::new(id))));
        let away = cast(
            runner,
            &lone,
            &["closest"],
            WorldRays::positions([MAP; 2]).with_filters(filters).unwrap(),
        );
        let shapes = away.hits().unwrap().hits().iter().map(|it| it.shape().unwrap().index());
        assert!(matches!(Vec::from_iter(shapes)[..], [5, 6..9]));
    });
}

#[test]
fn a_grid_on_the_map_keeps_its_digits() {
    let (world, corner) = (villages(), |it: f64| plus(MAP, [it, it, 0.6 + it]));
    let grid = Grid::new(corner(-0.03), corner(0.03), [3; 3]).unwrap();
    on_every_runner(|runner| {
        let found = cast(runner, &world, &["distance", "signed", ""], WorldRays::positions(grid));
        let found: &[f32] = bytemuck::cast_slice(found.records());
        assert!((found[13] + 0.1).abs() < 1e-5 && (found[14] + 0.08).abs() < 1e-5, "{found:?}");
    });
}

#[test]
fn a_sphere_from_orbit_touches_what_its_centre_would_miss() {
    let (world, starts) = (villages(), PLACES.map(|it| plus(it, [0.0, 3.25, 7e5])));
    let filters = vec![RayFilter::new().with_radius(5.0); 4];
    on_every_runner(|runner| {
        let rays = WorldRays::new(starts, [[0.0, 0.0, -1.0]])
            .unwrap()
            .with_filters(filters.clone())
            .unwrap();
        let mut floors = world.clone();
        (0..12).filter(|id| id % 3 < 2).for_each(|id| _ = floors.remove(ShapeId::new(id)).unwrap());
        let found = cast(runner, &floors, &["nearest", "radius", "9"], rays);
        for (row, place) in PLACES.into_iter().enumerate() {
            assert_at(found.hits().unwrap(), row, 7e5 - 4.0, plus(place, [0.0, 0.25, 0.0]));
            crate::assert_near(found.hits().unwrap().normal(row).unwrap(), [0.0, 0.6, 0.8]);
        }
    });
}

#[test]
fn a_plane_is_met_far_from_every_site() {
    let (mut world, far) = (villages(), [9e7, -9e7, -5e6]);
    world.add(WorldGeometry::Plane([0.0, 0.0, 1.0, 5e6])).unwrap();
    on_every_runner(|runner| {
        let near = cast(
            runner,
            &world,
            &["closest"],
            WorldRays::positions([plus(far, [0.0, 0.0, -0.125])]),
        );
        assert_at(near.hits().unwrap(), 0, 0.125, far);
        let starts = [2.3, 0.3, 0.3, 0.2].map(|z| plus(far, [0.0, 0.0, z]));
        let ways = [[1.0, 0.0, -1.0], [1.0, 0.0, 0.0], [1.0, 0.0, -1.0], [0.0, 0.0, 1.0]];
        let found = cast(
            runner,
            &world,
            &["nearest", "radius", "0.3"],
            WorldRays::from_raw(starts, ways).unwrap(),
        );
        let hits = found.hits().unwrap();
        assert_at(hits, 0, 2.0, plus(far, [2.0, 0.0, 0.0]));
        assert!(!hits.hits()[1].is_hit());
        (2..4).for_each(|row| assert_at(hits, row, 0.0, far));
    });
}
