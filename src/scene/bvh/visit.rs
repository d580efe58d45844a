//! A plain walk through a tree, for work that is too rare to need SIMD.

use super::{EMPTY, LEAF, Node};
use crate::geometry::Bounds;

/// Whether `test` holds for any leaf under `link` whose links and boxes all pass `enters`.
pub fn any_leaf(
    nodes: &[Node],
    link: u32,
    enters: &impl Fn(u32, &Bounds) -> bool,
    test: &mut impl FnMut(u32) -> bool,
) -> bool {
    if link & LEAF != 0 {
        return link != EMPTY && test(link & !LEAF);
    }
    let mut children = nodes[link as usize].children();
    children.any(|it| enters(it.link, &it.bounds) && any_leaf(nodes, it.link, enters, test))
}
