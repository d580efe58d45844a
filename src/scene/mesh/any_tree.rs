//! A mesh's tree, whether it is stored or made on demand.
//!
//! The tightest loops are compiled once for each kind. All others take an [`AnyTree`].

use std::borrow::Cow;

use super::{Field, MeshTree, TrianglePack};
use crate::scene::bvh::{EMPTY, LEAF, Node, Nodes, Quad, WideNode, WideTree, prefetch};

/// Where a traversal gets a mesh's leaves.
pub trait Packs<'a>: Copy {
    fn pack(self, index: u32) -> Cow<'a, TrianglePack>;

    /// Starts loading what [`Packs::pack`] will read.
    #[inline(always)]
    fn prefetch_pack(self, _index: u32) {}
}

impl<'a> Packs<'a> for &'a [TrianglePack] {
    #[inline(always)]
    fn pack(self, index: u32) -> Cow<'a, TrianglePack> {
        Cow::Borrowed(&self[index as usize])
    }

    #[inline(always)]
    fn prefetch_pack(self, index: u32) {
        prefetch(self, index as usize);
    }
}

#[derive(Clone, Copy)]
pub enum AnyTree<'a> {
    Stored(&'a MeshTree),
    Implicit(&'a Field),
}

impl<'a> AnyTree<'a> {
    /// Where a search starts, given whether it may meet a triangle twice.
    #[inline]
    pub fn root(self, may_repeat: bool) -> u32 {
        match self {
            Self::Stored(tree) => tree.root(may_repeat),
            Self::Implicit(field) => field.root(),
        }
    }

    /// The root of the whole tree.
    #[inline]
    pub fn top(self) -> Cow<'a, Node> {
        self.node(self.root(false))
    }

    /// The most nodes on any way down.
    #[inline]
    pub fn height(self) -> usize {
        match self {
            Self::Stored(tree) => tree.height,
            Self::Implicit(field) => field.height(),
        }
    }

    /// Its nodes and its packs, as many as it would have if they were all stored.
    pub fn lens(self) -> [usize; 2] {
        match self {
            Self::Stored(tree) => [tree.nodes.len(), tree.packs.len()],
            Self::Implicit(field) => field.lens(),
        }
    }

    /// As bundles of rays take it.
    #[inline]
    pub fn wide(self) -> AnyWideTree<'a> {
        match self {
            Self::Stored(tree) => AnyWideTree::Stored(tree.wide()),
            Self::Implicit(field) => AnyWideTree::Implicit(field),
        }
    }
}

impl<'a> Nodes<'a> for AnyTree<'a> {
    #[inline(always)]
    fn node(self, link: u32) -> Cow<'a, Node> {
        #[inline(never)]
        fn made(field: &Field, link: u32) -> Cow<'_, Node> {
            field.node(link)
        }
        match self {
            Self::Stored(tree) => tree.nodes.node(link),
            Self::Implicit(field) => made(field, link),
        }
    }
}

impl<'a> Packs<'a> for AnyTree<'a> {
    #[inline(always)]
    fn pack(self, index: u32) -> Cow<'a, TrianglePack> {
        #[inline(never)]
        fn made(field: &Field, index: u32) -> Cow<'_, TrianglePack> {
            field.pack(index)
        }
        match self {
            Self::Stored(tree) => tree.packs.pack(index),
            Self::Implicit(field) => made(field, index),
        }
    }
}

#[derive(Clone, Copy)]
pub enum AnyWideTree<'a> {
    Stored(&'a WideTree),
    Implicit(&'a Field),
}

impl<'a> AnyWideTree<'a> {
    /// The link to its top, which may be a leaf or empty.
    #[inline(always)]
    pub fn root(self) -> u32 {
        match self {
            Self::Stored(tree) => match tree.nodes.len().checked_sub(1) {
                Some(last) => last as u32,
                None if tree.clusters.is_empty() => EMPTY,
                None => LEAF,
            },
            Self::Implicit(field) => field.root(),
        }
    }

    #[inline(always)]
    pub fn node(self, link: u32) -> Cow<'a, WideNode> {
        match self {
            Self::Stored(tree) => Cow::Borrowed(&tree.nodes[link as usize]),
            Self::Implicit(field) => Cow::Owned(field.wide_node(link)),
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
