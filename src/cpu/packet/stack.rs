//! A packet's way through one tree.

use fearless_simd::prelude::*;
use fearless_simd::u32x4;

use super::frustum::Frustum;
use super::{Lanes, Savings};
use crate::cpu::child_order::{keys, order_of, shuffle};
use crate::cpu::lanes::{set_bits, splat3};
use crate::cpu::slabs::Slabs;
use crate::scene::bvh::{LEAF, Node, WIDTH, most_deferred};

/// The children that a packet has put off.
#[derive(Default)]
pub struct Stack {
    /// Each is its parent's index times [`WIDTH`], plus its lane there.
    children: Vec<u32>,
    /// The groups that entered each one's parent.
    groups: Vec<u64>,
}

pub struct Descent<'a, S: Simd> {
    simd: S,
    nodes: &'a [Node],
    frustum: Frustum,
    stack: &'a mut Stack,
    top: usize,
}

impl<'a, S: Simd> Descent<'a, S> {
    #[inline(always)]
    pub fn new(
        simd: S,
        stack: &'a mut Stack,
        (nodes, root, height): (&'a [Node], u32, usize),
        (frustum, groups): (Frustum, u64),
    ) -> Self {
        if stack.children.len() < most_deferred(height) {
            stack.children.resize(most_deferred(height), 0);
            stack.groups.resize(most_deferred(height), 0);
        }
        let mut descent = Self { simd, nodes, frustum, stack, top: 0 };
        descent.open(root, groups);
        descent
    }

    /// Defers the children that the frustum enters, with the nearest on top.
    #[inline(always)]
    fn open(&mut self, index: u32, groups: u64) {
        let (entry, entered) = self.frustum.enters(self.simd, &self.nodes[index as usize]);
        let children = u32x4::simd_from(self.simd, [0, 1, 2, 3]) + index * WIDTH as u32;
        let sorted = children.swizzle_dyn(shuffle(self.simd, order_of(keys(entry, entered))));
        sorted.store_slice(&mut self.stack.children[self.top..][..WIDTH]);
        self.stack.groups[self.top..][..WIDTH].fill(groups);
        self.top += entered.to_bitmask().count_ones() as usize;
    }

    /// The next leaf that any ray enters, and the groups of those rays. Their lanes go to `lanes`.
    ///
    /// `t_max_under` says how far a group has to look under a link.
    #[inline(always)]
    pub fn next_leaf(
        &mut self,
        slabs: &Slabs,
        (lanes, savings): (&mut Lanes, &mut Savings),
        t_max_under: impl Fn(u32, usize) -> S::f32s,
    ) -> Option<(u32, u64)> {
        loop {
            self.top = self.top.checked_sub(1)?;
            let (child, waiting) = (self.stack.children[self.top] as usize, self.stack.groups[self.top]);
            let (node, lane) = (&self.nodes[child / WIDTH], child % WIDTH);
            let [a, b, c, d, e, f] = &node.sides;
            let (min, max) = ([a[lane], b[lane], c[lane]], [d[lane], e[lane], f[lane]]);
            let (corners, link) = ([splat3(self.simd, &min), splat3(self.simd, &max)], node.links[lane]);

            let (mut groups, mut rays) = (0, 0);
            for group in set_bits(waiting) {
                let entered = slabs.group_enters(self.simd, &corners, group, t_max_under(link, group));
                lanes[group] = entered.to_bitmask();
                groups |= u64::from(lanes[group] != 0) << group;
                rays += lanes[group].count_ones();
            }
            savings.add_box(waiting.count_ones(), rays);
            if groups == 0 {
                continue;
            }
            if link & LEAF != 0 {
                return Some((link & !LEAF, groups));
            }
            self.open(link, groups);
        }
    }
}
