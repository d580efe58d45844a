//! A grid gives the answers of its points.

use glam::DVec3;
use planecast::ask::{Closest, Inside, SignedDistances};
use planecast::*;

use crate::solids::{Model, askew, placed, scene_of};
use crate::{CASTERS, assert_refused};

fn scenes() -> Vec<Scene> {
    let hollow =
        Model::joined([Model::cube(-1.0, 1.0), Model::ball(0.75), Model::cube(-0.25, 0.25)]);
    let turned = placed(askew(), DVec3::new(0.1, 0.2, 0.3));
    let tiles =
        [-0.5, 0.5].map(|z| Model::cube(-0.5, 0.5).mesh().placed(Transform::at([0.25, 0.0, z])));
    let round = [Collider::Sphere { radius: 1.0 }, Collider::Box { size: [1.0, 2.0, 0.5] }];
    let overlapping =
        round.map(|it| it.placed(turned)).into_iter().chain([hollow.mesh().placed(turned)]);
    vec![
        hollow.scene(),
        scene_of(tiles),
        scene_of(overlapping),
        Model::ball(1.0).part(|it| it > 30).scene(),
    ]
}

#[test]
fn a_grid_is_inside_where_its_points_are() {
    // The first has centres on the cubes' faces, edges and corners.
    let grids = [
        Grid::new([-1.125; 3], [1.125; 3], [9; 3]),
        Grid::new([-1.3, -1.1, -0.7], [1.2, 1.4, 1.9], [23, 19, 31]),
        Grid::new([-2.0, -2.0, 0.1], [2.0, 2.0, 0.1], [15, 15, 1]),
    ];
    for (scene, grid) in
        scenes().iter().flat_map(|it| grids.iter().flatten().map(move |grid| (it, grid)))
    {
        let (all, len) = (Rays::from(grid), grid.cells());
        let points = Vec::from_iter(all.iter().map(|it| it.origin()));
        for caster in CASTERS.iter() {
            let expected = caster.verified(scene, Inside::new(), Positions(&points));
            assert!(expected.contains(&true) && expected.contains(&false));
            assert_eq!(caster.verified(scene, Inside::new(), grid), expected);
            assert_eq!(
                caster.verified(scene, Inside::new(), all.part(40..len - 40).unwrap()),
                expected[40..len - 40]
            );
            let signed = caster.verified(scene, SignedDistances::new(), grid);
            assert!(signed.iter().map(|it| it.is_sign_negative()).eq(expected));
        }
    }
}

#[test]
fn columns_that_fill_many_blocks_have_the_same_answers() {
    let grid = Grid::new([-1.2; 3], [1.2; 3], [61, 67, 71]).unwrap();
    let rays = Rays::from(&grid).part(5..grid.cells()).unwrap();
    let (points, caster) = (Vec::from_iter(rays.iter().map(|it| it.origin())), &CASTERS[0]);
    for scene in &scenes()[..3] {
        let inside = |points| caster.inside(scene, &Query::new(), points).unwrap().into_inner();
        assert!(inside(rays) == inside(Rays::probes(&points)));
    }
}

#[test]
fn cells_far_into_a_vast_grid_are_where_they_should_be() {
    let grid = Grid::new([-3.0, 1.0, -0.7], [9.0, 2.0, 0.9], [4_000_000, 3000, 90]).unwrap();
    let cells = Rays::from(&grid).part(grid.cells() - 270_200..grid.cells() - 269_900).unwrap();
    let scene =
        scene_of([Plane::from_raw([0.6, 0.0, 0.8], 0.0), Plane::from_raw([0.0, 1.0, 0.0], 5.0)]);
    for caster in CASTERS.iter() {
        assert!(caster.verified(&scene, Closest::new(), cells).iter().all(Hit::is_hit));
    }
}

#[test]
fn a_grid_that_is_empty_reversed_or_too_large_is_refused_by_name() {
    let (low, high) = ([0.0; 3], [1.0; 3]);
    for shape in [[4, 0, 4], [1 << 23, 1, 1], [1 << 14; 3], [usize::MAX; 3]] {
        assert_refused(Grid::new(low, high, shape), "grid", "shape");
    }
    for high in [[1.0, -1.0, 1.0], low, [1.0, 1.0, f64::INFINITY], [1e39; 3]] {
        assert_refused(Grid::new(low, high, [2; 3]), "grid", "high");
    }
    assert_refused(Grid::new([f64::NAN; 3], high, [2; 3]), "grid", "low");
}
