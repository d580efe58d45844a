//! A tree with sixteen children a node, whether it is stored or made on demand.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::vectors::load;
use super::view::Boxes;
use crate::cpu::field::wide_node;
use crate::scene::bvh::{EMPTY, LEAF, Quad, WideTree};
use crate::scene::mesh::{AnyTree, Field};

#[derive(Clone, Copy)]
pub enum Wide<'a> {
    Stored(&'a WideTree),
    Implicit(&'a Field),
}

impl<'a> Wide<'a> {
    #[inline(always)]
    pub fn of(tree: AnyTree<'a>) -> Self {
        match tree {
            AnyTree::Stored(tree) => Self::Stored(tree.wide()),
            AnyTree::Implicit(field) => Self::Implicit(field),
        }
    }

    /// The link to its top, which may be its only leaf, or empty.
    #[inline(always)]
    pub fn root(self) -> u32 {
        match self {
            Self::Stored(tree) => match tree.nodes.len().checked_sub(1) {
                Some(last) => last as u32,
                None if tree.clusters.is_empty() => EMPTY,
                None => LEAF,
            },
            // The last step must start at level 2.
            Self::Implicit(field) => field.root() << (field.root().trailing_zeros() % 2),
        }
    }

    /// The boxes of a node's children, and their links.
    #[inline(always)]
    pub fn node<S: Simd>(self, simd: S, link: u32) -> (Boxes<S>, u32x16<S>) {
        match self {
            Self::Stored(tree) => {
                let node = &tree.nodes[link as usize];
                let boxes = [load(simd, &node.sides[0]), load(simd, &node.sides[1])];
                (boxes, u32x16::load_array_ref(simd, &node.links))
            }
            Self::Implicit(field) => {
                let ([a, b, c, x, y, z], links) = wide_node(simd, field, link);
                ([[a, b, c], [x, y, z]], links)
            }
        }
    }

    /// The packs, or the shape, of a leaf.
    #[inline(always)]
    pub fn cluster(self, index: u32) -> Quad {
        match self {
            Self::Stored(tree) => tree.clusters[index as usize],
            Self::Implicit(field) => field.cluster(index),
        }
    }
}
