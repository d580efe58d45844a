//! A second top for a mesh's tree, in which packs of long or large triangles are cut into fragments.
//!
//! Each fragment leads to its whole pack, so a ray may meet a triangle more than once. Only queries
//! that want one hit on the mesh go this way, and the others keep to the whole tree. Subtrees that
//! are too small to cut are shared by both, so its size follows the trouble and not the mesh.

use super::TrianglePack;
use super::fragments::{Grid, least_area};
use super::occlusion::PACK_COST;
use crate::scene::bvh::{self, Child, EMPTY, Item, LEAF, Node};
use crate::stop::{Cancelled, Stop};

/// A mesh with fewer packs is cheap to search however it is cut.
const FEWEST_PACKS: usize = 32;
/// The cuts that a box of merit 1 gets, over the square root of the number of packs.
const FINENESS: f64 = 0.8;
/// It is kept if it takes no more than this share of the whole tree's work.
const WORTHWHILE: f64 = 0.95;

/// Appends it to `nodes` if it pays, and returns its root.
pub fn append(
    nodes: &mut Vec<Node>,
    packs: &[TrianglePack],
    stop: Stop<'_>,
) -> Result<Option<u32>, Cancelled> {
    if packs.len() < FEWEST_PACKS {
        return Ok(None);
    }
    let grid = Grid::new(&nodes[0].bounds());
    let pieces = plan(&Tree { nodes, packs, grid: &grid, stop })?;

    // Each piece stands for all the work under it.
    let (mut items, work) = (Vec::new(), work_under(nodes, stop)?);
    let (mut before, mut after) = (0.0, 0.0);
    for (index, &Piece { child, count }) in (0..).zip(&pieces) {
        stop.check()?;
        before += work_in(&child, &work);
        let mut take = |bounds| {
            after += work_in(&Child { bounds, ..child }, &work);
            items.push(Item::new(bounds, index));
        };
        match count {
            1 => take(child.bounds),
            _ => grid.shatter(&packs[(child.link & !LEAF) as usize], count, &mut take),
        }
    }
    // Nodes gain about as much as leaves, if they gain at all, so most meshes are spared the build.
    if 2.0 * (before - after) < (1.0 - WORTHWHILE) * work[0] {
        return Ok(None);
    }
    let top = bvh::build_until(&mut items, stop)?;
    after += top.iter().map(|node| node.bounds().half_area()).sum::<f64>();
    let root = nodes.len() as u32;
    let relink = |link: u32| match link {
        EMPTY => EMPTY,
        LEAF.. => pieces[(link & !LEAF) as usize].child.link,
        _ => root + link,
    };
    Ok((after < WORTHWHILE * work[0]).then(|| {
        nodes.reserve_exact(top.len());
        nodes.extend(top.iter().map(|node| Node { links: node.links.map(relink), ..*node }));
        root
    }))
}

/// A subtree that is shared, or a pack and the number of its fragments.
struct Piece {
    child: Child,
    count: usize,
}

struct Tree<'a> {
    nodes: &'a [Node],
    packs: &'a [TrianglePack],
    grid: &'a Grid,
    stop: Stop<'a>,
}

/// The finest cutting whose nodes stay within about 3 MB, or for a large mesh 2 bytes a triangle.
fn plan(tree: &Tree<'_>) -> Result<Vec<Piece>, Cancelled> {
    let packs = tree.packs.len();
    let budget = (16 * packs).min(1 << 16).max(packs / 6);
    // A smooth surface comes to some multiple of the square of this.
    let mut fineness = FINENESS * (packs.min(budget / 4) as f64).sqrt();
    loop {
        let mut pieces = Vec::new();
        tree.gather(0, fineness, &mut pieces)?;
        let count: usize = pieces.iter().map(|piece| piece.count).sum();
        if count <= budget {
            return Ok(pieces);
        }
        fineness *= 0.9 * (budget as f64 / count as f64).sqrt();
    }
}

impl Tree<'_> {
    fn gather(&self, index: u32, fineness: f64, pieces: &mut Vec<Piece>) -> Result<(), Cancelled> {
        self.stop.check()?;
        for child in self.nodes[index as usize].children() {
            // Cubes of numbers of cuts. Most boxes get none or one, and so need no root.
            let per_area = fineness.powi(3) * self.grid.merit_per_area(&child.bounds);
            let area = child.bounds.half_area();
            match (child.link, per_area * area >= 1.0) {
                (_, false) => pieces.push(Piece { child, count: 1 }),
                (..LEAF, _) => self.gather(child.link, fineness, pieces)?,
                (link, _) => {
                    let cube = per_area * (area - least_area(&self.packs[(link & !LEAF) as usize]));
                    let cuts =
                        if cube < 8.0 { usize::from(cube >= 1.0) } else { cube.cbrt() as usize };
                    pieces.push(Piece { child, count: 1 + cuts });
                }
            }
        }
        Ok(())
    }
}

/// For each node, the work that random rays do in it and under it, by the surface area heuristic.
fn work_under(nodes: &[Node], stop: Stop<'_>) -> Result<Vec<f64>, Cancelled> {
    let mut work = vec![0.0; nodes.len()];
    for (index, node) in nodes.iter().enumerate().rev() {
        stop.check_at(index)?;
        let below: f64 = node.children().map(|child| work_in(&child, &work)).sum();
        work[index] = node.bounds().half_area() + below;
    }
    Ok(work)
}

fn work_in(child: &Child, under: &[f64]) -> f64 {
    match child.link {
        LEAF.. => PACK_COST * child.bounds.half_area(),
        link => under[link as usize],
    }
}
