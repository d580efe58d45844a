//! Which entities are shown, whether or not Bevy works that out.

use bevy_camera::visibility::{InheritedVisibility, Visibility};
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;

use super::HasMesh;
use crate::propagation::UnpropagatedVisibility;

/// Under `VisibilityPlugin` every mesh has a `Visibility`.
type Inherits = Or<(With<Visibility>, HasMesh)>;
type Reshown = Or<(Changed<Visibility>, Changed<ChildOf>)>;

#[derive(SystemParam)]
pub struct Visibilities<'w, 's> {
    unpropagated: Option<Res<'w, UnpropagatedVisibility>>,
    inherited: Query<'w, 's, &'static InheritedVisibility>,
    own: Query<'w, 's, (Option<&'static Visibility>, Option<&'static ChildOf>), Inherits>,
}

impl Visibilities<'_, '_> {
    pub fn is_shown(&self, mut entity: Entity) -> bool {
        if self.unpropagated.is_none() {
            return self.inherited.get(entity).ok().is_none_or(|it| it.get());
        }
        loop {
            match self.own.get(entity) {
                Ok((Some(Visibility::Hidden), _)) => return false,
                Ok((None | Some(Visibility::Inherited), Some(child))) => entity = child.parent(),
                _ => return true,
            }
        }
    }
}

/// What would change an `InheritedVisibility`, where nothing does.
#[derive(SystemParam)]
pub struct VisibilityChanges<'w, 's> {
    unpropagated: Option<Res<'w, UnpropagatedVisibility>>,
    changed: Query<'w, 's, Entity, Reshown>,
    removed: RemovedComponents<'w, 's, Visibility>,
    orphaned: RemovedComponents<'w, 's, ChildOf>,
    children: Query<'w, 's, &'static Children>,
}

impl VisibilityChanges<'_, '_> {
    /// Adds the entities that may have been shown or hidden.
    pub fn report(&mut self, entities: &mut Vec<Entity>) {
        if self.unpropagated.is_some() {
            for root in self.changed.iter().chain(self.removed.read()).chain(self.orphaned.read()) {
                entities.push(root);
                entities.extend(self.children.iter_descendants(root));
            }
        }
    }
}
