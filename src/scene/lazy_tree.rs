//! A scene's tree, which catches up with the edits only when it is needed. However many shapes
//! have moved by then, each node is refitted once.

use std::sync::{Mutex, OnceLock, PoisonError};

use super::bvh::{Occupant, Tree};

#[derive(Debug, Default)]
pub(super) struct LazyTree {
    ready: OnceLock<Tree>,
    /// The tree as it last was, and the slots that have changed since.
    behind: Mutex<Option<(Tree, Vec<u32>)>>,
}

impl LazyTree {
    /// It must not use rayon: a thread that waits there may take up a cast, and wait here for itself.
    #[inline]
    pub fn get(&self, slots: usize, occupant: impl Fn(u32) -> Option<Occupant>) -> &Tree {
        self.ready.get_or_init(|| {
            let behind = self.behind.lock().unwrap_or_else(PoisonError::into_inner).take();
            let Some((mut tree, mut changed)) = behind else {
                return Tree::build(
                    (0..slots as u32).filter_map(|slot| Some((slot, occupant(slot)?))),
                );
            };
            tidy(&mut changed);
            tree.update(changed.into_iter().map(|slot| (slot, occupant(slot))));
            tree
        })
    }

    /// Gives up the tree if it is up to date. With none, changes are not noted.
    pub fn take_ready(&mut self) -> Option<Tree> {
        self.ready.take()
    }

    /// Notes a change to one of so many `slots`.
    pub fn note(&mut self, slot: u32, slots: usize) {
        let behind = self.behind.get_mut().unwrap_or_else(PoisonError::into_inner);
        if let Some(tree) = self.ready.take() {
            *behind = Some((tree, Vec::new()));
        }
        if let Some((_, changed)) = behind {
            changed.push(slot);
            if changed.len() > 2 * slots {
                tidy(changed);
            }
        }
    }
}

impl From<Tree> for LazyTree {
    fn from(tree: Tree) -> Self {
        Self { ready: tree.into(), behind: Mutex::default() }
    }
}

/// A tree that is behind is not copied, so bring it up to date first.
impl Clone for LazyTree {
    fn clone(&self) -> Self {
        Self { ready: self.ready.clone(), behind: Mutex::default() }
    }
}

fn tidy(slots: &mut Vec<u32>) {
    slots.sort_unstable();
    slots.dedup();
}
