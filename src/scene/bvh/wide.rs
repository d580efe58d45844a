//! A tree collapsed to sixteen children a node, for the CPU's bundles of rays.
//!
//! It shares the leaves of the tree that it is made from, so it takes about 6 bytes a triangle.

use std::array::from_fn;

use super::{EMPTY, LEAF, Node, Quad, WIDTH};
use crate::geometry::Bounds;

/// Children in a node.
pub const WIDE: usize = 16;
/// Leaves share a cluster if its box has at most this many times the area of their own.
const LOOSEST: f64 = 1.5;

#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub struct WideNode {
    /// The least corners by axis, and the greatest.
    pub sides: [[[f32; WIDE]; 3]; 2],
    /// A leaf is the index of a cluster.
    pub links: [u32; WIDE],
}

#[derive(Debug)]
pub struct WideTree {
    /// The root is last. Without any, the tree is one cluster or none.
    pub nodes: Vec<WideNode>,
    /// Neighbouring leaves of the narrow tree.
    pub clusters: Vec<Quad>,
}

impl WideTree {
    /// Of a mesh's tree, with up to four packs in a cluster.
    pub fn over_packs(nodes: &[Node]) -> Self {
        Self::new(nodes, WIDTH)
    }

    /// Of a scene's tree, with one shape in each.
    pub fn over_shapes(nodes: &[Node]) -> Self {
        Self::new(nodes, 1)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.clusters[..])
    }

    fn new(narrow: &[Node], cluster_size: usize) -> Self {
        let tree = Self { nodes: Vec::new(), clusters: Vec::new() };
        let mut builder = Builder { narrow, cluster_size, tree, loose: Vec::new() };
        builder.collapse(0);
        match builder.loose[..] {
            [] => {}
            [Part { links, leaves: 1.., .. }] => builder.tree.clusters.push(links),
            _ => builder.wrap(0, builder.loose.len()),
        }
        builder.tree.nodes.shrink_to_fit();
        builder.tree.clusters.shrink_to_fit();
        builder.tree
    }
}

/// A wide node or a cluster that has no parent yet.
#[derive(Clone, Copy)]
struct Part {
    bounds: Bounds,
    links: Quad,
    /// Those of a cluster, or 0 for a node.
    leaves: usize,
}

struct Builder<'a> {
    narrow: &'a [Node],
    cluster_size: usize,
    tree: WideTree,
    loose: Vec<Part>,
}

impl Builder<'_> {
    /// Makes a subtree into at most [`WIDE`] loose parts. Working upwards fills the lowest nodes, which
    /// are most of them.
    fn collapse(&mut self, index: u32) {
        let (start, mut lens) = (self.loose.len(), [0; WIDTH]);
        for (lane, child) in self.narrow[index as usize].children().enumerate() {
            let first = self.loose.len();
            if child.link & LEAF == 0 {
                self.collapse(child.link);
            } else {
                let links = [child.link & !LEAF, EMPTY, EMPTY, EMPTY];
                self.loose.push(Part { bounds: child.bounds, links, leaves: 1 });
            }
            if self.loose.len() == first + 1 {
                self.join_last(start);
            }
            lens[lane] = self.loose.len() - first;
        }
        while self.loose.len() - start > WIDE {
            let lane = (0..WIDTH).max_by_key(|&lane| lens[lane]).unwrap_or(0);
            self.wrap(start + lens[..lane].iter().sum::<usize>(), lens[lane]);
            lens[lane] = 1;
        }
    }

    /// Adds the last part to the cluster from `start` on that suits it best, if any does.
    fn join_last(&mut self, start: usize) {
        let [others @ .., last] = &mut self.loose[start..] else { return };
        let (area, mut best) = (last.bounds.half_area(), (LOOSEST, None));
        for other in others {
            if other.leaves.min(last.leaves) > 0 && other.leaves + last.leaves <= self.cluster_size
            {
                let both = other.bounds.union(&last.bounds);
                let looseness = both.half_area() / (other.bounds.half_area() + area);
                if looseness < best.0 {
                    best = (looseness, Some((other, both)));
                }
            }
        }
        if let (_, Some((other, both))) = best {
            other.links[other.leaves..][..last.leaves].copy_from_slice(&last.links[..last.leaves]);
            (other.bounds, other.leaves) = (both, other.leaves + last.leaves);
            self.loose.pop();
        }
    }

    /// Puts a node in the place of `len` loose parts.
    fn wrap(&mut self, first: usize, len: usize) {
        let mut node = WideNode { sides: [[[0.0; WIDE]; 3]; 2], links: [EMPTY; WIDE] };
        let mut bounds = Bounds::EMPTY;
        for (lane, part) in self.loose.drain(first..first + len).enumerate() {
            for axis in 0..3 {
                node.sides[0][axis][lane] = part.bounds.min[axis];
                node.sides[1][axis][lane] = part.bounds.max[axis];
            }
            node.links[lane] = part.links[0];
            if part.leaves > 0 {
                node.links[lane] = LEAF | self.tree.clusters.len() as u32;
                self.tree.clusters.push(part.links);
            }
            bounds = bounds.union(&part.bounds);
        }
        let links = from_fn(|_| self.tree.nodes.len() as u32);
        self.loose.insert(first, Part { bounds, links, leaves: 0 });
        self.tree.nodes.push(node);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Mesh;
    use crate::testing::{bumpy_ball, rods};

    #[test]
    fn each_pack_is_in_one_cluster_and_inside_every_box_above_that() {
        for (vertices, triangles) in [rods(1, 1), rods(2, 300), bumpy_ball(1, 60, 70)] {
            let mesh = Mesh::new(vertices, triangles).unwrap();
            let (tree, wide) = (&mesh.listed().tree, mesh.listed().tree.wide());
            let mut seen = vec![0; tree.packs.len()];
            let mut stack = match wide.nodes.len() as u32 {
                0 => Vec::from_iter(
                    (0..wide.clusters.len() as u32).map(|it| (LEAF | it, tree.nodes[0].bounds())),
                ),
                len => vec![(len - 1, tree.nodes[0].bounds())],
            };
            while let Some((link, outer)) = stack.pop() {
                if let Some(WideNode { sides, links }) = wide.nodes.get(link as usize) {
                    for lane in (0..WIDE).filter(|&lane| links[lane] != EMPTY) {
                        let [min, max] = sides.map(|corner| corner.map(|it| it[lane]));
                        assert!(outer.contains(&Bounds { min, max }));
                        stack.push((links[lane], Bounds { min, max }));
                    }
                    continue;
                }
                for pack in
                    wide.clusters[(link & !LEAF) as usize].into_iter().filter(|&it| it != EMPTY)
                {
                    let corners = (0..4).flat_map(|lane| tree.packs[pack as usize].triangle(lane));
                    assert!(outer.contains(&Bounds::around(corners)));
                    seen[pack as usize] += 1;
                }
            }
            assert!(seen.iter().all(|&it| it == 1));
        }
    }

    #[test]
    fn a_smooth_mesh_takes_under_seven_bytes_a_triangle() {
        let (vertices, triangles) = bumpy_ball(1, 100, 100);
        let mesh = Mesh::new(vertices, triangles).unwrap();
        let bytes = mesh.listed().tree.wide().bytes();
        assert!(bytes < 7 * mesh.triangles().len(), "{bytes}");
    }
}
