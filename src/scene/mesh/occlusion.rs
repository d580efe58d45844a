//! The order in which a ray that wants any hit at all tries a node's children: first the one with
//! the best chance of a hit for the work that it takes.

use super::TrianglePack;
use super::pack::map_slice;
use crate::geometry::double::length;
use crate::scene::bvh::{EMPTY, LEAF, Node, WIDTH};
use crate::stop::{Cancelled, Stop};

/// What a pack takes, in steps through a node.
pub const PACK_COST: f64 = 1.5;

/// What awaits a random ray that enters a subtree's box.
#[derive(Clone, Copy, Default)]
struct Prospect {
    chance: f64,
    cost: f64,
}

/// Sorts each node's children, given the nodes' indices with children before their parents.
pub fn put_likely_hits_first(
    nodes: &mut [Node],
    order: impl Iterator<Item = usize>,
    packs: &[TrianglePack],
    stop: Stop<'_>,
) -> Result<(), Cancelled> {
    let covers = map_slice(packs, stop, |pack| (area(pack), pack.bounds().half_area()))?;
    let mut prospects = vec![Prospect::default(); nodes.len()];
    for index in order {
        stop.check_at(index)?;
        let node = &mut nodes[index];
        let mut children = [0, 1, 2, 3].map(|lane| {
            let child = node.child(lane);
            let prospect = match child.link {
                EMPTY => Prospect { chance: -1.0, cost: 1.0 },
                LEAF.. => {
                    let (area, of_box) = covers[(child.link & !LEAF) as usize];
                    Prospect { chance: (area / of_box).min(1.0), cost: PACK_COST }
                }
                link => prospects[link as usize],
            };
            (prospect.chance / prospect.cost, child, prospect)
        });
        children.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (area, mut misses, mut cost) = (node.bounds().half_area(), 1.0, 1.0);
        for (_, child, prospect) in children.iter().filter(|(_, child, _)| child.link != EMPTY) {
            let enters = (child.bounds.half_area() / area).min(1.0);
            cost += misses * enters * prospect.cost;
            misses *= 1.0 - enters * prospect.chance;
        }
        (0..WIDTH).for_each(|lane| node.set_child(lane, children[lane].1));
        prospects[index] = Prospect { chance: 1.0 - misses, cost };
    }
    Ok(())
}

fn area(pack: &TrianglePack) -> f64 {
    pack.normals().map(|normal| length(normal) / 2.0).sum()
}
