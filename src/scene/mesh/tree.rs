//! A mesh's nodes and packs.

use std::sync::OnceLock;

use super::pack::{TrianglePack, map_slice};
use super::{occlusion, split_tree};
use crate::geometry::Bounds;
use crate::scene::bvh::{self, Child, EMPTY, Item, LEAF, Node, WideTree};
use crate::stop::{Cancelled, Stop, to_the_end};

const TRIANGLES_IN_A_TASK: usize = 1 << 13;
/// As on most models.
const WIDE_BYTES_FOR_A_PACK: usize = 21;

pub struct MeshTree {
    /// The whole tree, with its root first, and then any [split tree](split_tree).
    pub nodes: Vec<Node>,
    /// What the leaves of both index.
    pub packs: Vec<TrianglePack>,
    /// The root of the split tree, or 0 if there is none.
    pub split_root: u32,
    /// The most nodes on any way down from either root.
    pub height: usize,
    wide: OnceLock<WideTree>,
}

impl MeshTree {
    pub(super) fn build(
        triangles: usize,
        corners: impl Fn(u32) -> [[f32; 3]; 3] + Copy + Sync,
        stop: Stop<'_>,
    ) -> Result<Self, Cancelled> {
        let item = |index| Item::new(Bounds::around(corners(index)).padded(), index);
        let items = stop.map_indices(triangles, TRIANGLES_IN_A_TASK, |index| item(index as u32))?;
        let (mut nodes, quads) = bvh::build_over_quads(&mut { items }, stop)?;
        let packs = map_slice(&quads, stop, |&quad| TrianglePack::new(quad, corners))?;
        let whole = nodes.len();
        let split_root = split_tree::append(&mut nodes, &packs, stop)?.unwrap_or(0);
        let (len, mut heights) = (nodes.len(), vec![0_u8; nodes.len()]);
        let children_first = || (0..whole).rev().chain((whole..len).rev());
        occlusion::put_likely_hits_first(&mut nodes, children_first(), &packs, stop)?;
        for index in children_first() {
            stop.check_at(index)?;
            let below =
                nodes[index].links.into_iter().filter_map(|link| heights.get(link as usize));
            heights[index] = 1 + below.max().unwrap_or(&0);
        }
        let height = heights[0].max(heights[split_root as usize]).into();
        Ok(Self { nodes, packs, split_root, height, wide: OnceLock::new() })
    }

    /// The whole tree around the same triangles with new corners. Fragments cannot follow those.
    pub(super) fn refitted(&self, corners: impl Fn(u32) -> [[f32; 3]; 3] + Copy + Sync) -> Self {
        let packs = to_the_end(|stop| {
            map_slice(&self.packs, stop, |pack| TrianglePack::new(pack.indices, corners))
        });
        let leaves = to_the_end(|stop| map_slice(&packs, stop, TrianglePack::bounds));
        let mut nodes = self.whole().to_vec();
        for index in (0..nodes.len()).rev() {
            for (lane, link) in nodes[index].links.into_iter().enumerate() {
                let bounds = match link {
                    EMPTY => continue,
                    LEAF.. => leaves[(link & !LEAF) as usize],
                    _ => nodes[link as usize].bounds(),
                };
                nodes[index].set_child(lane, Child { link, bounds });
            }
        }
        Self { nodes, packs, split_root: 0, height: self.height, wide: OnceLock::new() }
    }

    /// The whole tree as bundles of rays take it, which the first of them makes.
    #[inline]
    pub fn wide(&self) -> &WideTree {
        self.wide.get_or_init(|| WideTree::over_packs(&self.nodes))
    }

    pub(super) fn wide_bytes(&self) -> usize {
        self.wide.get().map_or(WIDE_BYTES_FOR_A_PACK * self.packs.len(), WideTree::bytes)
    }

    /// Where a search starts, given whether it may meet a triangle twice.
    #[inline]
    pub fn root(&self, may_repeat: bool) -> u32 {
        if may_repeat { self.split_root } else { 0 }
    }

    /// The nodes of the whole tree.
    pub(super) fn whole(&self) -> &[Node] {
        if self.split_root == 0 { &self.nodes } else { &self.nodes[..self.split_root as usize] }
    }

    /// The area of those over that of some of the triangles' boxes, which no build could shrink.
    pub(super) fn looseness(&self, stop: Stop<'_>) -> Result<f64, Cancelled> {
        let (mut triangles, mut nodes) = (0.0, 0.0);
        for run in stop.runs(&self.packs) {
            triangles += run?.iter().map(|pack| pack.bounds_of(0).half_area()).sum::<f64>();
        }
        for run in stop.runs(&self.whole()[1..]) {
            nodes += run?.iter().map(|node| node.bounds().half_area()).sum::<f64>();
        }
        Ok(nodes / triangles.max(f64::MIN_POSITIVE))
    }
}
