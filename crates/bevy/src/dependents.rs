//! The entities to look at again when something that they were made from changes.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, RandomState};

use bevy_ecs::entity::{Entity, EntityHashMap, EntityHashSet};

/// A source with no dependents takes no room.
pub struct Dependents<Source, Hasher = RandomState>(HashMap<Source, EntityHashSet, Hasher>);

impl<Source, Hasher: Default> Default for Dependents<Source, Hasher> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<Source: Copy + Eq + Hash, Hasher: BuildHasher> Dependents<Source, Hasher> {
    pub fn of(&self, source: Source) -> impl Iterator<Item = Entity> {
        self.0.get(&source).into_iter().flatten().copied()
    }

    pub fn add(&mut self, source: Source, entity: Entity) {
        self.0.entry(source).or_default().insert(entity);
    }

    pub fn remove(&mut self, source: Source, entity: Entity) {
        if self.0.get_mut(&source).is_some_and(|all| all.remove(&entity) && all.is_empty()) {
            self.0.remove(&source);
        }
    }

    /// For entities with one source at most, which `source_of` keeps.
    pub fn follow(
        &mut self,
        source_of: &mut EntityHashMap<Source>,
        entity: Entity,
        new: Option<Source>,
    ) {
        if source_of.get(&entity) != new.as_ref() {
            if let Some(old) = source_of.remove(&entity) {
                self.remove(old, entity);
            }
            if let Some(new) = new {
                source_of.insert(entity, new);
                self.add(new, entity);
            }
        }
    }
}
