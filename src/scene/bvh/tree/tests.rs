use std::array::from_fn;

use fastrand::Rng;

use super::*;

fn occupant(slot: u32, at: [f32; 3]) -> Occupant {
    let summary = Summary { layers: 1 << (slot % 32), order: slot as i32 };
    Occupant { bounds: Bounds { min: at, max: at.map(|it| it + 1.0) }, summary }
}

fn built(places: &[[f32; 3]]) -> Tree {
    Tree::build((0..).zip(places).map(|(slot, &at)| (slot, occupant(slot, at))))
}

/// Checks all that is kept below `index`, collects the leaves, and returns the depth.
fn audit(tree: &Tree, index: u32, leaves: &mut Vec<(u32, [f32; 3])>) -> u16 {
    let (node, first, mut summary) = (tree.node(index), leaves.len(), Summary::NOTHING);
    let depths = node.children().map(|child| {
        if child.link & LEAF != 0 {
            let slot = child.link & !LEAF;
            assert_eq!(tree.leaves[slot as usize].parent, index);
            summary = summary.union(occupant(slot, [0.0; 3]).summary);
            leaves.push((slot, child.bounds.min));
            return 0;
        }
        assert_eq!(tree.branch(child.link).parent, index);
        assert_eq!(child.bounds, tree.node(child.link).bounds());
        summary = summary.union(tree.node(child.link).summary);
        audit(tree, child.link, leaves)
    });
    let (depth, branch) = (1 + depths.max().unwrap_or(0), tree.branch(index));
    assert_eq!(node.summary, summary);
    assert_eq!(
        (branch.census.height, branch.census.leaves),
        (depth, (leaves.len() - first) as u32)
    );
    depth
}

/// In proportion to the nodes that a random ray visits.
fn cost(tree: &Tree, index: u32) -> f64 {
    let below = tree.node(index).links.into_iter().filter(|link| link & LEAF == 0);
    tree.node(index).bounds().half_area() + below.map(|link| cost(tree, link)).sum::<f64>()
}

#[test]
fn stacks_rows_and_spirals_stay_shallow_when_built_and_when_inserted() {
    let layouts: [fn(u32) -> f32; 3] = [|_| 0.0, |i| i as f32, |i| 1.004f32.powi(i as i32)];
    for position in layouts {
        let places: Vec<_> = (0..20_000).map(|i| [position(i), 0.0, 0.0]).collect();
        let mut grown = built(&[]);
        for (slot, &at) in (0..).zip(&places) {
            grown.update([(slot, Some(occupant(slot, at)))].into_iter());
        }
        for tree in [built(&places), grown] {
            let mut leaves = Vec::new();
            let depth = audit(&tree, ROOT, &mut leaves);
            assert!(depth <= 24, "depth {depth}");
            assert_eq!(leaves.len(), 20_000);
        }
    }
}

#[test]
fn random_edits_keep_every_shape_in_one_leaf_and_memory_flat() {
    let mut random = Rng::with_seed(2);
    let places: Vec<_> = (0..300).map(|i| [i as f32, 0.0, 0.0]).collect();
    let (mut tree, mut places) = (built(&places), Vec::from_iter(places.into_iter().map(Some)));
    for step in 0..20_000 {
        let count = [1, 1, 1, 5, 30, 200][random.usize(..6)];
        let slots = random.choose_multiple(0..300, count);
        for &slot in &slots {
            let x = places[slot as usize].filter(|_| random.bool()).map_or(300.0, |at| at[0] + 1.0);
            places[slot as usize] = (random.u8(..4) > 0).then(|| [random.f32() * x, 0.0, 0.0]);
        }
        let change = |&slot: &u32| (slot, places[slot as usize].map(|at| occupant(slot, at)));
        tree.update(slots.iter().map(change));
        if step % 20 == 0 {
            let mut leaves = Vec::new();
            assert!(audit(&tree, ROOT, &mut leaves) <= 14);
            leaves.sort_by_key(|leaf| leaf.0);
            assert!(
                leaves.into_iter().eq((0..).zip(&places).filter_map(|(i, at)| Some((i, (*at)?))))
            );
        }
    }
    assert!(tree.nodes.len() < 600, "{} nodes", tree.nodes.len());
}

#[test]
fn a_tree_stays_nearly_as_good_as_new_however_its_shapes_move() {
    // The share that moves, its step for a spacing of 5, and the width of squads that move as one.
    for (every, speed, squad) in
        [(3, 0.2, 0.1), (3, 2.0, 0.1), (1, 0.5, 0.1), (1, 1.0, 15.0), (50, 60.0, 0.1)]
    {
        let mut random = Rng::with_seed(3);
        let mut places: Vec<[f32; 3]> =
            (0..8000).map(|_| from_fn(|_| 100.0 * random.f32())).collect();
        let step_from = |at: &[f32; 3]| {
            let mut random =
                Rng::with_seed(at.iter().fold(0, |seed, it| seed << 12 | (it / squad) as u64));
            from_fn(|_| speed * (2.0 * random.f32() - 1.0))
        };
        let steps: Vec<[f32; 3]> = places.iter().map(step_from).collect();
        let mut tree = built(&places);
        for tick in 1..=60 {
            tree.update((0..8000).step_by(every).map(|slot| {
                places[slot] = from_fn(|i| (places[slot][i] + steps[slot][i]).rem_euclid(100.0));
                (slot as u32, Some(occupant(slot as u32, places[slot])))
            }));
            if tick % 10 == 0 {
                let wear = cost(&tree, ROOT) / cost(&built(&places), ROOT);
                assert!(wear < 1.4, "{wear} after {tick} ticks at {speed}");
            }
        }
    }
}
