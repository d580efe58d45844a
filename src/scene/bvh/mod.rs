//! A four-wide bounding volume hierarchy, in one layout for the CPU and the GPU.

mod build;
mod node;
mod tree;

pub(crate) use build::{Item, build};
pub(crate) use node::{Child, EMPTY, LEAF, Node, Summary, WIDTH, height, most_deferred};
pub(crate) use tree::{Occupant, Tree};
