//! Each entity's morph weights, which another entity may hold.

use bevy_ecs::entity::{EntityHash, EntityHashMap};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_mesh::morph::{MeshMorphWeights, MorphWeights};

use crate::dependents::Dependents;

#[derive(SystemParam)]
pub struct Weights<'w, 's> {
    held: Query<'w, 's, &'static MorphWeights>,
}

impl Weights<'_, '_> {
    /// As for the renderer, a holder that is gone or disabled has none.
    pub fn of<'a>(&'a self, source: Option<&'a MeshMorphWeights>) -> &'a [f32] {
        match source {
            Some(MeshMorphWeights::Value { weights }) => weights,
            Some(&MeshMorphWeights::Reference(holder)) => {
                self.held.get(holder).map_or(&[], MorphWeights::weights)
            }
            None => &[],
        }
    }
}

/// Which entities take their weights from which.
#[derive(Default)]
pub struct Holders {
    holder_of: EntityHashMap<Entity>,
    followers: Dependents<Entity, EntityHash>,
}

impl Holders {
    pub fn follow(&mut self, entity: Entity, source: Option<&MeshMorphWeights>) {
        let new = match source {
            Some(&MeshMorphWeights::Reference(holder)) => Some(holder),
            _ => None,
        };
        self.followers.follow(&mut self.holder_of, entity, new);
    }
}

#[derive(SystemParam)]
pub struct HolderChanges<'w, 's> {
    changed: Query<'w, 's, Entity, Changed<MorphWeights>>,
    removed: RemovedComponents<'w, 's, MorphWeights>,
    disabled: Query<'w, 's, Entity, (Added<Disabled>, With<MorphWeights>)>,
    enabled: RemovedComponents<'w, 's, Disabled>,
}

impl HolderChanges<'_, '_> {
    /// Adds the entities whose holders have changed.
    pub fn report(&mut self, holders: &Holders, entities: &mut Vec<Entity>) {
        let removals = self.removed.read().chain(self.enabled.read());
        let all = self.changed.iter().chain(&self.disabled).chain(removals);
        entities.extend(all.flat_map(|holder| holders.followers.of(holder)));
    }
}
