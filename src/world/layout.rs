//! Lays out a world whose shapes are all known, as a file's are.

use std::cmp::Reverse;
use std::sync::Arc;

use super::clusters::{Cluster, quantile};
use super::part::Part;
use super::state::State;
use super::{Rebasing, World, WorldShape};
use crate::error::Result;
use crate::geometry::{Aabb, Affine, Origin};
use crate::scene::next_id;
use crate::stop::{Cancelled, Stop};

/// The sites that some shapes will need. With them in place, the order of the shapes does not matter.
#[derive(Default)]
pub(crate) struct Layout {
    /// Each with the number of its triangles.
    parts: Vec<(Part, usize)>,
}

impl Layout {
    pub fn note_shape(&mut self, shape: &WorldShape) {
        self.parts.extend(shape.parts().into_iter().filter(|it| !it.is_empty()).map(|it| (it, 1)));
    }

    pub fn note_cluster(&mut self, cluster: &Cluster, affine: &Affine) {
        let part = Part::new(cluster.core.placed(affine), cluster.len);
        self.parts.extend((!part.is_empty()).then_some((part, cluster.len)));
    }

    /// Each group of parts as one, the heaviest first.
    fn groups(&self, stop: Stop<'_>) -> Result<Vec<Part>, Cancelled> {
        let part = |at: u32| self.parts[at as usize].0;
        let bounds = self.parts.iter().fold(Aabb::EMPTY, |all, (it, _)| all.union(&it.bounds));
        let mut clusters =
            Cluster::whole(self.parts.len(), bounds).split(|at| part(at).bounds, stop)?;
        clusters.sort_by_cached_key(|it| {
            Reverse(it.items.iter().flatten().map(|&at| self.parts[at as usize].1).sum::<usize>())
        });
        let whole = |it: &Cluster| {
            let limit = quantile(it.sample().map(|at| part(at).limit), 0.5)?;
            Some(Part { bounds: it.core, limit })
        };
        Ok(clusters.iter().filter_map(whole).collect())
    }

    /// The origin that each group needs, the heaviest's first.
    pub fn origins(&self, stop: Stop<'_>) -> Result<Vec<Origin>, Cancelled> {
        Ok(self.groups(stop)?.iter().map(Part::origin).collect())
    }

    /// An empty world with these sites. Fill it by [`World::append`], and then [`World::tidy`].
    pub fn into_world(self, rebasing: Rebasing, stop: Stop<'_>) -> Result<World> {
        let mut state = State::new(rebasing);
        let first = Vec::from_iter(state.sites.keys().copied());
        for group in self.groups(stop)?.into_iter().filter(|_| rebasing == Rebasing::Auto) {
            state.found(group.origin(), group)?;
            state.tidy(first.iter().copied());
        }
        Ok(World(Arc::new(state)))
    }
}

impl World {
    pub(crate) fn append(&mut self, shape: WorldShape) -> Result<()> {
        let id = next_id(self.0.next_id, self.len())?;
        Arc::make_mut(&mut self.0).put(id, shape, &[])
    }

    pub(crate) fn tidy(&mut self) {
        let state = Arc::make_mut(&mut self.0);
        state.tidy(Vec::from_iter(state.sites.keys().copied()));
    }
}
