//! A four-wide bounding volume hierarchy, in one layout for the CPU and the GPU.

mod build;
mod node;
mod nodes;
mod split;
mod tree;
mod visit;
mod wide;

pub(crate) use build::{Quad, build, build_over_quads, build_until};
pub(crate) use node::{Child, EMPTY, LEAF, Node, Summary, WIDTH, most_deferred};
pub(crate) use nodes::{Nodes, prefetch};
pub(crate) use split::Item;
pub(crate) use tree::{Occupant, Tree};
pub(crate) use visit::any_leaf;
pub(crate) use wide::{WIDE, WideTree};
