//! Where a traversal gets its nodes. Most trees store them, and a heightfield's makes them on demand.

use std::borrow::Cow;

use bytemuck::{NoUninit, cast_slice};
use prefetch_index::prefetch_index;

use super::Node;

pub trait Nodes<'a>: Copy {
    fn node(self, link: u32) -> Cow<'a, Node>;

    /// Starts loading what [`Nodes::node`] will read.
    #[inline(always)]
    fn prefetch_node(self, _link: u32) {}
}

impl<'a> Nodes<'a> for &'a [Node] {
    #[inline(always)]
    fn node(self, link: u32) -> Cow<'a, Node> {
        Cow::Borrowed(&self[link as usize])
    }

    #[inline(always)]
    fn prefetch_node(self, link: u32) {
        prefetch(self, link as usize);
    }
}

/// Starts loading every cache line of an item.
#[inline(always)]
pub fn prefetch<T: NoUninit>(items: &[T], index: usize) {
    let (bytes, first) = (cast_slice::<T, u8>(items), index * size_of::<T>());
    (0..size_of::<T>()).step_by(64).for_each(|offset| prefetch_index(bytes, first + offset));
}
