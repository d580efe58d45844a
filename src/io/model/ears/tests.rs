use std::collections::HashSet;
use std::f64::consts::TAU;

use super::corners::area;
use super::*;
use crate::CancelToken;
use crate::io::model::limits::{MAX_CONCAVE_CORNERS, STEPS_FOR_A_CORNER};
use crate::stop::Stop;

const COUNT: usize = MAX_CONCAVE_CORNERS;

fn polar(radius: f64, turns: f64) -> Point {
    [radius * (TAU * turns).cos(), radius * (TAU * turns).sin()]
}

/// The triangles, and the steps that they took for each corner.
fn metered(outline: &[Point]) -> (Vec<[usize; 3]>, u64) {
    let effort = Effort::new(Stop::NEVER);
    let triangles = clip(outline, 0.0, &effort).unwrap();
    (triangles, effort.spent() / outline.len() as u64)
}

/// Clipping keeps the winding numbers, so triangles that all face forwards cover it exactly.
#[track_caller]
fn assert_covered(name: &str, outline: &[Point]) {
    let (triangles, steps) = metered(outline);
    assert!(steps < STEPS_FOR_A_CORNER, "{name} took {steps} steps a corner");
    let areas = triangles.iter().map(|it| area(outline[it[0]], outline[it[1]], outline[it[2]]));
    let backwards: f64 = areas.clone().filter(|&it| it < 0.0).sum();
    assert!(-backwards <= 1e-12 * areas.sum::<f64>(), "{name} folds by {backwards}");
    assert_eq!(triangles.len(), outline.len() - 2);
}

#[test]
fn the_largest_sound_faces_are_covered_for_what_they_earn() {
    let (mut random, share) = (fastrand::Rng::with_seed(7), |it: usize| it as f64 / COUNT as f64);
    let spiral = |it: usize| {
        let (turns, gap) = (200.0 * share(it.min(COUNT - 1 - it)), f64::from(it < COUNT / 2));
        polar(1.0 + turns + 0.5 * gap, turns)
    };
    let comb = |it: usize| match COUNT - it {
        1 => [-1.0, (it / 2) as f64],
        _ => [[0.0, 1.0, 1.0, 0.0][it % 4] * 1e4 + 1.0, (it / 2) as f64],
    };
    let crescent = |it: usize| {
        let [x, y] = polar(1.0, share(it.min(COUNT - 1 - it)));
        [x, if it < COUNT / 2 { y } else { 0.99 * y }]
    };
    let outlines: [(_, Vec<_>); 5] = [
        ("gear", (0..COUNT).map(|it| polar([1.0, 2.0][it % 2], share(it))).collect()),
        ("star", (0..COUNT).map(|it| polar(0.1 + random.f64(), share(it))).collect()),
        ("spiral", (0..COUNT).map(spiral).collect()),
        ("comb", (0..COUNT).map(comb).collect()),
        ("crescent", (0..COUNT).map(crescent).collect()),
    ];
    for (name, outline) in outlines {
        assert_covered(name, &outline);
        let turned = outline.iter().map(|[x, y]| [0.8 * x - 0.6 * y, 0.6 * x + 0.8 * y]);
        assert_covered(name, &Vec::from_iter(turned));
    }
}

/// The outline of triangles of a grid that are joined as a tree. It touches itself wherever two of them
/// meet without being joined, so it has bridges, holes and many corners in one place.
fn maze(random: &mut fastrand::Rng, size: i32, triangles: usize) -> Vec<[i32; 2]> {
    const AROUND: [[i32; 2]; 6] = [[1, 0], [1, 1], [0, 1], [-1, 0], [-1, -1], [0, -1]];
    let (mut ring, mut taken) = (vec![[0, 0], [1, 0], [1, 1]], HashSet::from([[2, 1]]));
    for _ in 0..triangles {
        let at = random.usize(..ring.len());
        let (a, b) = (ring[at], ring[(at + 1) % ring.len()]);
        let heading = AROUND.iter().position(|it| *it == [b[0] - a[0], b[1] - a[1]]).unwrap();
        let c = [0, 1].map(|axis| a[axis] + AROUND[(heading + 5) % 6][axis]);
        if c.iter().all(|it| it.abs() <= size) && taken.insert([0, 1].map(|i| a[i] + b[i] + c[i])) {
            ring.insert(at + 1, c);
        }
    }
    ring
}

#[test]
fn faces_that_touch_themselves_are_covered() {
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..3000 {
        let ring = maze(&mut random, 1 + round % 7, 20 + round as usize / 5);
        // Without its corners in a line, others touch its edges in their middles.
        let outline = Vec::from_iter(ring.iter().map(|it| it.map(f64::from)));
        let at = |index: usize| outline[index % outline.len()];
        let is_bent =
            |&it: &usize| (0..2).any(|i| at(it)[i] + at(it + 2)[i] != 2.0 * at(it + 1)[i]);
        let bent = Vec::from_iter((0..outline.len()).filter(is_bent).map(|it| at(it + 1)));
        assert_covered(&format!("maze {round}"), &outline);
        assert_covered(&format!("bent maze {round}"), &bent);
    }
}

#[test]
fn faces_that_touch_themselves_are_covered_though_rounding_makes_them_cross() {
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..1500 {
        let (sin, cos) = (TAU * random.f64()).sin_cos();
        let turned = |[x, y]: [f64; 2]| {
            [cos * x - sin * y, sin * x + cos * y].map(|it| (1e6 * it).round() / 1e6)
        };
        let ring = maze(&mut random, 2 + round % 6, 20 + round as usize / 4);
        let outline = Vec::from_iter(ring.iter().map(|it| turned(it.map(f64::from))));
        let triangles = clip(&outline, 1e-5, &Effort::new(Stop::NEVER)).unwrap();
        let areas = triangles.iter().map(|it| area(outline[it[0]], outline[it[1]], outline[it[2]]));
        assert!(areas.fold(0.0, f64::min) > -1e-3, "maze {round}");
    }
}

#[test]
fn a_passage_with_no_width_gets_no_triangle() {
    let dumbbell =
        [[0, 0], [-9, 9], [-9, -9], [0, 0], [1, 0], [1, 1], [9, 9], [-7, 9], [1, 1], [1, 0]];
    assert_covered("dumbbell", &dumbbell.map(|it| it.map(f64::from)));
}

#[test]
fn a_bridge_may_bend() {
    let (frame, hole) =
        ([[0, 0], [40, 0], [40, 40], [0, 40]], [[20, 20], [20, 30], [30, 20], [20, 20]]);
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..200 {
        let bridge = Vec::from_iter((1..8).map(|it| [2 * it, random.i32(1..20)]));
        let ring =
            frame.iter().chain(&frame[..1]).chain(&bridge).chain(&hole).chain(bridge.iter().rev());
        assert_covered("bridge", &Vec::from_iter(ring.map(|it| it.map(f64::from))));
    }
}

#[test]
fn a_small_crossing_spoils_only_its_own_place() {
    let mut gear = Vec::from_iter((0..999).map(|it| polar([9.0, 9.1][it % 2], it as f64 / 999.0)));
    gear.swap(500, 502);
    let areas = metered(&gear).0.into_iter().map(|[a, b, c]| area(gear[a], gear[b], gear[c]));
    assert!(areas.filter(|&it| it < 0.0).sum::<f64>() > -0.1);
}

#[test]
fn a_knot_takes_no_more_than_it_earns() {
    let mut random = fastrand::Rng::with_seed(7);
    for places in [4, 1 << 20] {
        let knot =
            Vec::from_iter((0..COUNT).map(|_| [(); 2].map(|()| random.u32(..places).into())));
        let (triangles, steps) = metered(&knot);
        assert!(triangles.len() == COUNT - 2 && steps < STEPS_FOR_A_CORNER, "{steps}");
    }
}

#[test]
fn clipping_stops_when_it_is_cancelled() {
    let (token, gear) =
        (CancelToken::new(), [0, 1, 2, 3, 4].map(|it| polar(1.0, f64::from(it) / 5.0)));
    token.cancel();
    assert!(clip(&gear, 0.0, &Effort::new(Stop::on(&token))).is_err());
}
