//! The places that each ray of a wave has yet to visit, in one tree each.

use bytemuck::cast_slice;
use fearless_simd::prelude::*;
use fearless_simd::u32x4;
use prefetch_index::prefetch_index;

use super::list::RayList;
use crate::cpu::child_order;
use crate::cpu::columns::Column;
use crate::cpu::slabs::Slabs;
use crate::scene::bvh::{EMPTY, LEAF, Node, WIDTH, most_deferred};

#[derive(Default)]
pub struct Stacks<'a> {
    /// The stacks end to end, each `depth` long. An empty link lies at the bottom of each.
    links: Vec<u32>,
    /// The bits of the `t` at which the ray enters each.
    entries: Vec<u32>,
    depth: usize,
    /// The index just above each ray's top.
    tops: Column<u32>,
    pub trees: Column<&'a [Node]>,
    /// The link that each ray is at.
    places: Column<u32>,
    pub at_node: RayList,
    pub at_leaf: RayList,
}

impl<'a> Stacks<'a> {
    /// Makes room for this many rays in trees of this height. No ray may be under way.
    #[inline(always)]
    pub fn reserve(&mut self, rays: usize, height: usize) {
        if self.depth <= most_deferred(height) || self.links.len() < rays * self.depth {
            self.depth = self.depth.max(most_deferred(height) + 1);
            (self.links, self.entries) = (vec![EMPTY; rays * self.depth], vec![0; rays * self.depth]);
        }
    }

    /// Puts each ray of `at_node` at a root.
    #[inline(always)]
    pub fn start(&mut self, tree_of: impl Fn(usize) -> (&'a [Node], u32)) {
        for ray in self.at_node.iter() {
            (self.trees[ray], self.places[ray]) = tree_of(ray);
            self.tops[ray] = (ray * self.depth + 1) as u32;
        }
    }

    /// The index of the node or the leaf that a ray is at.
    #[inline(always)]
    pub fn place(&self, ray: usize) -> usize {
        (self.places[ray] & !LEAF) as usize
    }

    /// Whether the nodes are due. The longer list goes first, since each pass has a cost of its own.
    #[inline(always)]
    pub fn wants_a_step(&self) -> bool {
        self.at_node.len() > self.at_leaf.len()
    }

    /// Takes each ray that is at a node to its next place.
    #[inline(never)]
    pub fn step<S: Simd>(&mut self, simd: S, slabs: &Slabs, t_max: &Column<f32>, sorts: bool) {
        simd.vectorize(#[inline(always)] || {
            match sorts {
                true => self.open_nodes::<S, true>(simd, slabs, t_max),
                false => self.open_nodes::<S, false>(simd, slabs, t_max),
            }
            let Self { links, tops, places, at_node, at_leaf, .. } = self;
            let links = &links[..];
            at_node.retain(#[inline(always)] |ray| {
                let link = pop(links, &mut tops[ray], &mut places[ray]);
                at_leaf.push_if(ray, (LEAF..EMPTY).contains(&link));
                link < LEAF
            });
        });
    }

    #[inline(always)]
    fn open_nodes<S: Simd, const SORTS: bool>(&mut self, simd: S, slabs: &Slabs, t_max: &Column<f32>) {
        let (links, entries) = (&mut self.links[..], &mut self.entries[..]);
        let entries = &mut entries[..links.len()];
        for ray in self.at_node.iter() {
            let (node, top) = (&self.trees[ray][self.places[ray] as usize], self.tops[ray] as usize);
            let (entry, entered) = slabs.one_enters(simd, node, ray, t_max[ray]);
            let order = match SORTS {
                true => child_order::farthest_first(entry, entered),
                false => child_order::as_they_are(simd, entered),
            };
            u32x4::simd_from(simd, node.links).swizzle_dyn(order).store_slice(&mut links[top..top + WIDTH]);
            if SORTS {
                entry.to_bits().swizzle_dyn(order).store_slice(&mut entries[top..top + WIDTH]);
            }
            self.tops[ray] += entered.to_bitmask().count_ones();
        }
    }

    /// Moves `rays` on from the leaves that they were at.
    #[inline(always)]
    pub fn move_on(&mut self, rays: &RayList) {
        let links = &self.links[..];
        for ray in rays.iter() {
            let link = pop(links, &mut self.tops[ray], &mut self.places[ray]);
            self.at_leaf.push_if(ray, (LEAF..EMPTY).contains(&link));
            self.at_node.push_if(ray, link < LEAF);
        }
    }

    /// Drops what a ray would enter beyond `t_max`, if its steps were sorted. Doing so at each hit,
    /// which is rare, spares a test at each step.
    #[inline(always)]
    pub fn prune(&mut self, ray: usize, t_max: f32) {
        let range = ray * self.depth + 1..self.tops[ray] as usize;
        let (links, entries) = (&mut self.links[range.clone()], &mut self.entries[range.clone()]);
        let mut kept = 0;
        for index in 0..links.len() {
            (links[kept], entries[kept]) = (links[index], entries[index]);
            kept += usize::from(f32::from_bits(entries[index]) <= t_max);
        }
        self.tops[ray] = (range.start + kept) as u32;
    }

    /// Drops all that a ray has yet to visit.
    #[inline(always)]
    pub fn abandon(&mut self, ray: usize) {
        self.tops[ray] = (ray * self.depth + 1) as u32;
    }

    /// Starts loading the nodes of the next step, so that they arrive together.
    #[inline(always)]
    pub fn prefetch_nodes(&self) {
        self.at_node.iter().for_each(|ray| prefetch(self.trees[ray], self.place(ray)));
    }
}

#[inline(always)]
fn pop(links: &[u32], top: &mut u32, place: &mut u32) -> u32 {
    *top -= 1;
    *place = links[*top as usize];
    *place
}

#[inline(always)]
pub fn prefetch<T: bytemuck::NoUninit>(items: &[T], index: usize) {
    let (bytes, first) = (cast_slice::<T, u8>(items), index * size_of::<T>());
    (0..size_of::<T>()).step_by(64).for_each(|offset| prefetch_index(bytes, first + offset));
}
