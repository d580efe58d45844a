//! Builds trees from the top down. The root is node 0, and parents come before their children.
//!
//! Bottom-up clustering, as in the obvhs crate, merges one pair in each pass when boxes coincide or
//! are evenly spaced. That is what stacked UI looks like, and it takes quadratic time and gives a
//! tree as deep as the stack. Here such boxes are split at the median.

use std::array::from_fn;

use fearless_simd::{Level, dispatch};

use super::split::{Item, Part};
use super::{Child, EMPTY, LEAF, Node, WIDTH};
use crate::blocks::map_tasks;
use crate::stop::{Cancelled, Stop, to_the_end};

/// Below this depth only median splits are made, which bounds the depth and the build time.
const MAX_HEURISTIC_DEPTH: usize = 20;
/// A subtree with no more items than this is built by one thread.
const ITEMS_IN_A_TASK: usize = 1 << 13;
/// A subtree with no more items than this is built without a look at the token.
const ITEMS_AT_A_STRETCH: usize = 1 << 10;

/// The indices of a leaf's items, and [`EMPTY`] for any that it lacks.
pub type Quad = [u32; 4];

/// A tree whose leaves are the items' indices, built on the calling thread.
pub fn build(items: &mut [Item]) -> Vec<Node> {
    to_the_end(|stop| build_until(items, stop))
}

pub fn build_until(items: &mut [Item], stop: Stop<'_>) -> Result<Vec<Node>, Cancelled> {
    let mut builder = Builder::new(1);
    builder.node(Part::new(items, stop)?, 0, stop)?;
    Ok(builder.nodes)
}

/// A tree whose leaves index quads of items. It is the same on any number of threads.
pub fn build_over_quads(
    items: &mut [Item],
    stop: Stop<'_>,
) -> Result<(Vec<Node>, Vec<Quad>), Cancelled> {
    let mut tasks = Vec::new();
    Task::run(Part::new(items, stop)?, 0, stop)?.list(None, &mut tasks);
    let count = |len: fn(&Builder) -> usize| tasks.iter().map(|(_, task)| len(task)).sum();
    let mut nodes: Vec<Node> = Vec::with_capacity(count(|task| task.nodes.len()));
    let (mut quads, mut roots) = (Vec::with_capacity(count(|task| task.quads.len())), Vec::new());
    for (parent, task) in tasks {
        stop.check()?;
        let (root, first_quad) = (nodes.len() as u32, quads.len() as u32);
        roots.push(root as usize);
        parent.into_iter().for_each(|(task, lane)| nodes[roots[task]].links[lane] = root);
        let moved = |link: u32| link.saturating_add(if link < LEAF { root } else { first_quad });
        nodes.extend(task.nodes.iter().map(|node| Node { links: node.links.map(moved), ..*node }));
        quads.extend(task.quads);
    }
    Ok((nodes, quads))
}

/// A subtree that one thread built, and the tasks that are to hang from some lanes of its root.
struct Task(Builder, Vec<(usize, Task)>);

impl Task {
    fn run(part: Part<'_>, depth: usize, stop: Stop<'_>) -> Result<Self, Cancelled> {
        let mut builder = Builder::new(4);
        if part.items.len() <= ITEMS_IN_A_TASK {
            builder.node(part, depth, stop)?;
            return Ok(Self(builder, Vec::new()));
        }
        let (mut node, mut large) = (Node::new(&[]), Vec::new());
        for (lane, part) in builder.divide(part, depth, stop)?.into_iter().flatten().enumerate() {
            node.set_child(lane, Child { link: EMPTY, bounds: part.bounds });
            match builder.leaf(&part) {
                Some(link) => node.links[lane] = link,
                None => large.push((lane, part)),
            }
        }
        builder.nodes.push(node);
        let below = map_tasks(large, |(lane, part)| Ok((lane, Self::run(part, depth + 1, stop)?)));
        Ok(Self(builder, below.into_iter().collect::<Result<_, Cancelled>>()?))
    }

    /// Lists it before those below it, each with its parent's place in the list and its lane there.
    fn list(
        self,
        parent: Option<(usize, usize)>,
        list: &mut Vec<(Option<(usize, usize)>, Builder)>,
    ) {
        let place = list.len();
        list.push((parent, self.0));
        self.1.into_iter().for_each(|(lane, task)| task.list(Some((place, lane)), list));
    }
}

struct Builder {
    nodes: Vec<Node>,
    quads: Vec<Quad>,
    /// 1, or 4 for quads.
    leaf_size: usize,
    level: Level,
}

impl Builder {
    fn new(leaf_size: usize) -> Self {
        Self { nodes: Vec::new(), quads: Vec::new(), leaf_size, level: Level::new() }
    }

    fn node(&mut self, part: Part<'_>, depth: usize, stop: Stop<'_>) -> Result<u32, Cancelled> {
        let stop = if part.items.len() > ITEMS_AT_A_STRETCH { stop } else { Stop::NEVER };
        let index = self.nodes.len();
        self.nodes.push(Node::new(&[]));
        for (lane, part) in self.divide(part, depth, stop)?.into_iter().flatten().enumerate() {
            let bounds = part.bounds;
            let link = self.leaf(&part).map_or_else(|| self.node(part, depth + 1, stop), Ok)?;
            self.nodes[index].set_child(lane, Child { link, bounds });
        }
        Ok(index as u32)
    }

    /// A link to the part as a leaf, if it is small enough.
    fn leaf(&mut self, Part { items, .. }: &Part<'_>) -> Option<u32> {
        if items.len() > self.leaf_size {
            return None;
        }
        if self.leaf_size == 1 {
            return Some(LEAF | items[0].index());
        }
        self.quads.push(from_fn(|lane| items.get(lane).map_or(EMPTY, Item::index)));
        Some(LEAF | (self.quads.len() as u32 - 1))
    }

    /// Splits the part that rays most often enter, until there are enough parts to fill a node.
    fn divide<'a>(
        &self,
        whole: Part<'a>,
        depth: usize,
        stop: Stop<'_>,
    ) -> Result<[Option<Part<'a>>; WIDTH], Cancelled> {
        let (by_area, leaf_size) = (depth < MAX_HEURISTIC_DEPTH, self.leaf_size);
        let most = whole.items.len() - whole.items.len() / 4;
        let priority = |part: &Option<Part<'_>>| {
            let part = part.as_ref().filter(|part| part.items.len() > leaf_size)?;
            let len = part.items.len();
            // A part that would just fill a node of its own is best left whole.
            let fills_a_node = len > (WIDTH - 1) * leaf_size && len <= WIDTH * leaf_size;
            Some(match by_area && !fills_a_node {
                // Splitting around one that holds most of the items would make the tree deep.
                true if len > most => f64::INFINITY,
                true => part.bounds.half_area(),
                false => -1.0 / len as f64,
            })
        };
        let mut parts = [(!whole.items.is_empty()).then_some(whole), None, None, None];
        for free in 1..WIDTH {
            let splittable = (0..free).filter_map(|lane| Some((lane, priority(&parts[lane])?)));
            let chosen = splittable.max_by(|a, b| a.1.total_cmp(&b.1));
            let Some((lane, Some(part))) = chosen.map(|(lane, _)| (lane, parts[lane].take()))
            else {
                break;
            };
            [parts[lane], parts[free]] =
                dispatch!(self.level, simd => part.split(simd, leaf_size, by_area, stop))?
                    .map(Some);
        }
        Ok(parts)
    }
}
