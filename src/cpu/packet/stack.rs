//! A packet's way through one tree.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, mask32x4, u32x4};

use super::frustum::Frustum;
use super::savings::Savings;
use crate::cpu::child_order::{keys, order_of, shuffle};
use crate::cpu::columns::{RaySet, WAVE};
use crate::cpu::lanes::splat3;
use crate::cpu::slabs::Slabs;
use crate::scene::bvh::{EMPTY, LEAF, Node, Nodes, WIDTH, most_deferred};

/// The children that a packet has put off.
#[derive(Default)]
pub struct Stack {
    /// Each is its parent's index times [`WIDTH`], plus its lane there.
    children: Vec<u32>,
    /// Those that entered each one's parent or, with no frustum, the child itself.
    rays: Vec<RaySet>,
}

pub struct Descent<'a, S: Simd, N> {
    simd: S,
    nodes: N,
    /// Only a search for near hits has one.
    frustum: Option<Frustum>,
    stack: &'a mut Stack,
    top: usize,
    /// The root and all the rays, until they set out.
    start: Option<(u32, RaySet)>,
}

impl<'a, 'n, S: Simd, N: Nodes<'n>> Descent<'a, S, N> {
    /// Of some rays from a root, in a tree of this height.
    #[inline(always)]
    pub fn new(
        simd: S,
        stack: &'a mut Stack,
        (nodes, height): (N, usize),
        start: (u32, RaySet),
        frustum: Option<Frustum>,
    ) -> Self {
        if stack.children.len() < most_deferred(WIDTH, height) {
            stack.children.resize(most_deferred(WIDTH, height), 0);
            stack.rays.resize(most_deferred(WIDTH, height), RaySet::default());
        }
        Self { simd, nodes, frustum, stack, top: 0, start: Some(start) }
    }

    /// The next leaf that any rays enter, and those rays.
    ///
    /// `t_max_under` says how far a group has to look under a link.
    #[inline(always)]
    pub fn next_leaf(
        &mut self,
        slabs: &Slabs,
        savings: &mut Savings,
        t_max_under: impl Fn(u32, usize) -> S::f32s,
    ) -> Option<(u32, RaySet)> {
        let mut next = self.start.take();
        loop {
            let (link, rays) = match next.take() {
                Some(start) => start,
                None => self.pop(slabs, savings, &t_max_under)?,
            };
            if rays.is_empty() {
                continue;
            } else if link & LEAF != 0 {
                return Some((link & !LEAF, rays));
            }
            match &self.frustum {
                Some(frustum) => {
                    let node = &*self.nodes.node(link);
                    self.defer_by_distance(link, frustum.enters(self.simd, node), rays);
                }
                None => self.defer_by_lane(link, (slabs, savings), rays, &t_max_under),
            }
        }
    }

    /// Defers the children that the frustum enters, with the nearest on top. The rays are tested
    /// against each only when its turn comes, since they may have found nearer hits by then.
    #[inline(always)]
    fn defer_by_distance(
        &mut self,
        index: u32,
        (entry, entered): (f32x4<S>, mask32x4<S>),
        rays: RaySet,
    ) {
        let children = u32x4::simd_from(self.simd, [0, 1, 2, 3]) + index * WIDTH as u32;
        let sorted = children.swizzle_dyn(shuffle(self.simd, order_of(keys(entry, entered))));
        sorted.store_slice(&mut self.stack.children[self.top..][..WIDTH]);
        self.stack.rays[self.top..][..WIDTH].fill(rays);
        self.top += entered.to_bitmask().count_ones() as usize;
    }

    /// Tests the rays against all the children at once, and defers those that any enter.
    #[inline(always)]
    fn defer_by_lane(
        &mut self,
        index: u32,
        (slabs, savings): (&Slabs, &mut Savings),
        rays: RaySet,
        t_max_under: &impl Fn(u32, usize) -> S::f32s,
    ) {
        let (node, mut entering) = (&*self.nodes.node(index), [RaySet::default(); WIDTH]);
        for group in rays.groups::<S>() {
            let t_max = t_max_under(index, group);
            for (lane, entering) in entering.iter_mut().enumerate() {
                let entered =
                    slabs.group_enters(self.simd, &self.corners(node, lane), group, t_max);
                entering.add::<S>(group, entered.to_bitmask());
            }
        }
        savings.add_node(rays.groups::<S>().len(), rays);
        let (children, mut kept) = (&mut self.stack.children[self.top..][..WIDTH], 0);
        let sets = &mut self.stack.rays[self.top..][..WIDTH];
        for (lane, entering) in entering.into_iter().enumerate().rev() {
            (children[kept % WIDTH], sets[kept % WIDTH]) =
                (index * WIDTH as u32 + lane as u32, entering);
            kept += usize::from(!entering.is_empty() & (node.links[lane] != EMPTY));
        }
        self.top += kept;
    }

    /// The link on top of the stack, and the rays that still have to go there.
    #[inline(always)]
    fn pop(
        &mut self,
        slabs: &Slabs,
        savings: &mut Savings,
        t_max_under: &impl Fn(u32, usize) -> S::f32s,
    ) -> Option<(u32, RaySet)> {
        self.top = self.top.checked_sub(1)?;
        let (child, waiting) = (self.stack.children[self.top] as usize, self.stack.rays[self.top]);
        let (node, lane) = (&*self.nodes.node((child / WIDTH) as u32), child % WIDTH);
        let (link, mut rays) = (node.links[lane], RaySet::default());
        if self.frustum.is_some() {
            let corners = self.corners(node, lane);
            for group in waiting.groups::<S>() {
                let entered =
                    slabs.group_enters(self.simd, &corners, group, t_max_under(link, group));
                rays.add::<S>(group, entered.to_bitmask());
            }
            savings.add_box(waiting.groups::<S>().len(), rays);
        } else {
            for group in 0..WAVE / S::f32s::LEN {
                rays.add::<S>(group, t_max_under(link, group).simd_ge(0.0).to_bitmask());
            }
            rays.0 &= waiting.0;
        }
        Some((link, rays))
    }

    #[inline(always)]
    fn corners(&self, node: &Node, lane: usize) -> [[S::f32s; 3]; 2] {
        let [a, b, c, d, e, f] = &node.sides;
        [
            splat3(self.simd, &[a[lane], b[lane], c[lane]]),
            splat3(self.simd, &[d[lane], e[lane], f[lane]]),
        ]
    }
}
