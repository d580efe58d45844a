//! A plain walk through a tree, for work that is too rare to need SIMD.

use super::{EMPTY, LEAF, Nodes};
use crate::geometry::Bounds;

/// Whether `test` holds for any leaf under `link` whose links and boxes all pass `enters`.
pub fn any_leaf<'a>(
    nodes: impl Nodes<'a>,
    link: u32,
    enters: &impl Fn(u32, &Bounds) -> bool,
    test: &mut impl FnMut(u32) -> bool,
) -> bool {
    if link & LEAF != 0 {
        return link != EMPTY && test(link & !LEAF);
    }
    let node = nodes.node(link);
    let mut children = node.children();
    children.any(|it| enters(it.link, &it.bounds) && any_leaf(nodes, it.link, enters, test))
}
