//! A point is inside if a person looking at the model would say so.

use fastrand::Rng;
use glam::DVec3;
use planecast::*;

use crate::solids::{Model, askew, placed, scatter, scene_of};
use crate::{CASTERS, assert_passes};

const QUERY: Query = Query::new();

/// Holds both backends to `truth` at points from −1 to 10, and `verify` to finding each flipped answer.
#[track_caller]
fn assert_inside(scene: &Scene, truth: impl Fn(DVec3) -> Option<bool>) {
    let random = &mut Rng::with_seed(1);
    let points = (0..1500).map(|_| 4.5 + 5.5 * scatter(random));
    let (points, expected): (Vec<[f32; 3]>, Vec<bool>) =
        points.filter_map(|it| Some((it.as_vec3().to_array(), truth(it)?))).unzip();
    let (probes, reference) = (Rays::probes(&points), verify::Reference::new(scene));
    for caster in &*CASTERS {
        let found = caster.inside(scene, &QUERY, probes).unwrap();
        let wrong = (0..points.len()).find(|&i| found[i] != expected[i]);
        assert_eq!(wrong.map(|i| (points[i], found[i])), None);
    }
    assert_passes(reference.inside(&QUERY, probes, &expected));
    let flipped: Vec<bool> = expected.iter().map(|it| !it).collect();
    assert!(reference.inside(&QUERY, probes, &flipped).wrong() * 100 > points.len() * 99);
}

fn within(point: DVec3, low: [f64; 3], high: [f64; 3]) -> bool {
    point.cmpgt(low.into()).all() && point.cmplt(high.into()).all()
}

fn in_cube(point: DVec3, low: f64, high: f64) -> bool {
    within(point, [low; 3], [high; 3])
}

/// The model, and the same with the faults that must change nothing.
fn spoiled(model: Model) -> [Scene; 6] {
    let (random, twice) = (&mut Rng::with_seed(2), |other| Model::joined([model.clone(), other]));
    let (reversed, mixed) =
        (model.clone().flipped(|| true), model.clone().flipped(|| random.bool()));
    [
        twice(model.clone()),
        twice(reversed.clone()),
        reversed,
        mixed,
        model.clone().unwelded(),
        model.clone(),
    ]
    .map(|it| it.scene())
}

#[test]
fn solids_that_overlap_are_their_union() {
    let boxes = [
        ([0.0, 0.0, 0.0], [5.0, 5.0, 5.0]),
        ([3.0, 3.0, 3.0], [8.0, 8.0, 8.0]),
        // Flush in a corner of the first, and a beam whose ends are buried in two others.
        ([0.0, 0.0, 0.0], [2.0, 2.0, 2.0]),
        ([7.0, 0.0, 0.0], [9.0, 2.5, 5.0]),
        ([4.0, 0.5, 1.0], [8.0, 2.0, 4.0]),
    ];
    let truth = |point| Some(boxes.iter().any(|&(low, high)| within(point, low, high)));
    let parts = boxes.map(|(low, high)| Model::cuboid(low, high));
    spoiled(Model::joined(parts.clone())).iter().for_each(|scene| assert_inside(scene, truth));
    assert_inside(&scene_of(parts.map(|it| it.mesh().placed(Transform::IDENTITY))), truth);
}

#[test]
fn boxes_on_a_lattice_are_their_union_whatever_they_share() {
    let random = &mut Rng::with_seed(3);
    for count in (0..60).map(|it| 2 + it % 4) {
        let mut span = || {
            let low = random.u8(..3);
            [low, random.u8(low + 1..=3)].map(|it| 3.0 * f64::from(it))
        };
        let boxes: Vec<_> = (0..count)
            .map(|_| [span(), span(), span()])
            .map(|it| (it.map(|s| s[0]), it.map(|s| s[1])))
            .collect();
        // One that lies wholly within another is a cavity.
        if boxes.iter().all(|&(low, high)| low != [3.0; 3] || high != [6.0; 3]) {
            let model = Model::joined(boxes.iter().map(|&(low, high)| Model::cuboid(low, high)));
            assert_inside(&model.scene(), |point| {
                Some(boxes.iter().any(|&(low, high)| within(point, low, high)))
            });
        }
    }
}

#[test]
fn a_floorless_house_may_stand_on_a_slope_or_in_a_hollow() {
    let heights: [fn(f64, f64) -> f64; 2] =
        [|x, y| 0.09 * x + 0.06 * y, |x, y| 0.002 * (x * x + y * y)];
    for height in heights {
        let ground = Model::terrain(20, 3.0, |x, y| height(x - 30.0, y - 30.0))
            .mapped(|it| it - DVec3::new(30.0, 30.0, 0.0));
        let house = Model::cuboid([1.0, 1.0, 0.0], [8.0, 8.0, 5.0]).part(|it| it >= 2);
        assert_inside(&Model::joined([ground, house]).scene(), |it| {
            (it.z > height(it.x, it.y) + 0.1).then(|| within(it, [1.0, 1.0, 0.0], [8.0, 8.0, 5.0]))
        });
    }
}

#[test]
fn solids_that_touch_are_their_union() {
    let block = |i: i32| {
        let low = [i % 3, i / 3 % 3, i / 9].map(|it| 3.0 * f64::from(it));
        (low, low.map(|it| it + 3.0))
    };
    for kept in [(0..27).collect(), vec![0, 1], vec![0, 3], vec![0, 4, 8, 12, 13, 26]] {
        let truth = |point| {
            Some(kept.iter().map(|&i| block(i)).any(|(low, high)| within(point, low, high)))
        };
        let model = Model::joined(
            kept.iter().map(|&i| block(i)).map(|(low, high)| Model::cuboid(low, high)),
        );
        spoiled(model).iter().for_each(|scene| assert_inside(scene, truth));
    }
}

#[test]
fn a_shell_within_another_is_a_cavity_and_one_within_that_is_solid() {
    let resting = ([2.0, 2.0, 1.0], [3.0, 7.0, 4.0]);
    let shells = [
        Model::cube(0.0, 9.0),
        Model::cube(1.0, 8.0),
        Model::cube(4.0, 7.0),
        Model::cuboid(resting.0, resting.1),
    ];
    let truth = |it| {
        Some(
            in_cube(it, 0.0, 9.0) && !in_cube(it, 1.0, 8.0)
                || in_cube(it, 4.0, 7.0)
                || within(it, resting.0, resting.1),
        )
    };
    spoiled(Model::joined(shells.clone())).iter().for_each(|scene| assert_inside(scene, truth));
    // Only within one mesh.
    assert_inside(&scene_of(shells.map(|it| it.mesh().placed(Transform::IDENTITY))), |it| {
        Some(in_cube(it, 0.0, 9.0))
    });
}

#[test]
fn a_bar_with_both_ends_in_one_solid_is_no_cavity() {
    let mut ring = Model::ball(4.5).mapped(|it| {
        it.with_z(
            it.z - 9.0 * (-(it.x * it.x + it.y * it.y) / 4.0).exp() * f64::from(it.z > 0.0) * 0.7,
        ) + 4.5
    });
    let without = ring.scene();
    ring = Model::joined([ring, Model::cuboid([1.2, 4.0, 5.0], [7.8, 5.0, 6.0])]);
    let points = [[4.5, 4.5, 5.5], [1.4, 4.5, 5.5]];
    for caster in &*CASTERS {
        assert_eq!(*caster.inside(&without, &QUERY, Rays::probes(&points)).unwrap(), [false, true]);
        assert_eq!(
            *caster.inside(&ring.scene(), &QUERY, Rays::probes(&points)).unwrap(),
            [true, true]
        );
    }
}

#[test]
fn holes_change_nothing() {
    let house = Model::cube(2.0, 7.0);
    for wall in 0..6 {
        let open = house.clone().part(|it| it / 2 != wall);
        spoiled(open)
            .iter()
            .for_each(|scene| assert_inside(scene, |it| Some(in_cube(it, 2.0, 7.0))));
    }
    let scan = Model::ball(4.0).part(|it| it >= 20 && it % 23 != 0).mapped(|it| it + 4.5);
    let truth = |it: DVec3| {
        Some(it.distance(DVec3::splat(4.5)))
            .filter(|it| !(3.7..4.0).contains(it))
            .map(|it| it < 4.0)
    };
    assert_inside(&scan.scene(), truth);

    let (floorless, inner) = (Model::cube(0.0, 9.0).part(|it| it >= 2), Model::cube(3.0, 6.0));
    let hollow = Model::joined([floorless.clone(), inner.clone().flipped(|| true)]);
    assert_inside(&hollow.scene(), |it| Some(in_cube(it, 0.0, 9.0) && !in_cube(it, 3.0, 6.0)));
    assert_inside(&Model::joined([floorless, inner]).scene(), |it| Some(in_cube(it, 0.0, 9.0)));
}

#[test]
fn a_solid_may_be_split_over_several_shapes() {
    let (house, centre) = (Model::cube(-2.5, 2.5), DVec3::splat(4.5));
    let scene = scene_of((0..6).map(|wall| {
        house.clone().part(|it| it / 2 == wall).mesh().placed(placed(askew(), centre))
    }));
    assert_inside(&scene, |it| Some(in_cube(askew().inverse() * (it - centre), -2.5, 2.5)));

    let probe = [centre.as_vec3().to_array()];
    for caster in &*CASTERS {
        assert_eq!(
            *caster.inside(&scene, &QUERY.with_mask(2), Rays::probes(&probe)).unwrap(),
            [false]
        );
        let aslant =
            [Ray::new(probe[0], [0.3, -0.8, 0.1]), Ray::new([30.0, 4.5, 4.5], [-1.0, 0.0, 0.0])];
        assert_eq!(*caster.inside(&scene, &QUERY, &aslant).unwrap(), [true, false]);
    }
}

#[test]
fn open_sheets_enclose_nothing() {
    let floor = |z: f64| {
        Model::terrain(2, 50.0, move |_, _| z).mapped(|it| it - DVec3::new(45.0, 45.0, 0.0))
    };
    for floors in [
        vec![floor(7.0)],
        vec![floor(2.0), floor(4.0), floor(7.0)],
        vec![floor(2.0), floor(7.0).flipped(|| true)],
    ] {
        assert_inside(&Model::joined(floors).scene(), |_| Some(false));
    }
    assert_inside(
        &Model::joined([floor(2.0), floor(5.0)]).mapped(|it| askew() * it).scene(),
        |_| Some(false),
    );
}

#[test]
fn many_points_vote_as_few_do() {
    let (scene, random) = (Model::ball(4.0).part(|it| it % 5 != 0).scene(), &mut Rng::with_seed(3));
    let points: Vec<[f32; 3]> =
        (0..40_000).map(|_| (4.2 * scatter(random)).as_vec3().into()).collect();
    let caster = &CASTERS[0];
    let together = caster.inside(&scene, &QUERY, Rays::probes(&points)).unwrap();
    let apart =
        points.chunks(100).flat_map(|it| caster.inside(&scene, &QUERY, Rays::probes(it)).unwrap());
    assert!(together.iter().copied().eq(apart));
    assert_passes(verify::Reference::new(&scene).inside(&QUERY, Rays::probes(&points), &together));
}

#[test]
fn solids_that_tile_space_share_out_their_faces() {
    let lattice: Vec<[f32; 3]> =
        (0..125).map(|i| [i % 5, i / 5 % 5, i / 25].map(|it| it as f32)).collect();
    let column = |x: f64| {
        Model::joined(
            (0..4)
                .map(|i| [x, f64::from(i % 2 * 2), f64::from(i / 2 * 2)])
                .map(|low| Model::cuboid(low, low.map(|it| it + 2.0))),
        )
    };
    for caster in &*CASTERS {
        let [left, right] = [0.0, 2.0]
            .map(|x| caster.inside(&column(x).scene(), &QUERY, Rays::probes(&lattice)).unwrap());
        assert!((0..125).all(|i| !(left[i] && right[i])));
        assert_eq!(left.iter().chain(right.iter()).filter(|&&it| it).count(), 64);
    }
}

#[test]
fn no_point_falls_between_placed_tiles() {
    let cube = Model::cube(-0.5, 0.5).mesh();
    for side in [0.1, 0.2, 0.7, 13.3] {
        let cell = |i: i32, count: i32| {
            DVec3::new((i % count).into(), (i / count % count).into(), (i / count / count).into())
        };
        let place = |i| Transform::at((side * (cell(i, 6) - 1.5)).as_vec3());
        let points: Vec<[f32; 3]> = (0..11 * 11 * 11)
            .map(|i| (side * (0.5 * cell(i, 11) - 1.5)).as_vec3().into())
            .collect();
        for scene in [
            scene_of((0..216).map(|i| cube.placed(place(i).with_scale([side as f32; 3])))),
            scene_of((0..216).map(|i| Collider::Box { size: [side as f32; 3] }.placed(place(i)))),
        ] {
            for caster in &*CASTERS {
                let found = caster.inside(&scene, &QUERY, Rays::probes(&points)).unwrap();
                assert_eq!(found.iter().zip(&points).find(|it| !it.0), None, "{side}");
                assert!(
                    verify::Reference::new(&scene)
                        .inside(&QUERY, Rays::probes(&points), &found)
                        .passed()
                );
            }
        }
    }
}

#[test]
fn shells_follow_edits() {
    let (mut scene, point) =
        (Model::joined([Model::cube(0.0, 9.0), Model::cube(3.0, 6.0)]).scene(), [[4.0; 3]]);
    let (moved, casters) =
        (Model::joined([Model::cube(0.0, 9.0), Model::cube(3.0, 12.0)]), &*CASTERS);
    let assert_is = |scene: &Scene, expected: bool| {
        casters.iter().for_each(|it| {
            assert_eq!(*it.inside(scene, &QUERY, Rays::probes(&point)).unwrap(), [expected])
        });
    };
    assert_is(&scene, false);
    let hollow = scene.clone();
    scene.set_vertices(ShapeId::new(0), moved.0.iter().map(|it| it.as_vec3())).unwrap();
    assert_is(&scene, true);
    assert_is(&hollow, false);
    scene
        .replace(
            ShapeId::new(0),
            Model::cube(0.0, 9.0).part(|it| it >= 2).mesh().placed(Transform::IDENTITY),
        )
        .unwrap();
    assert_is(&scene, true);
}
