//! Finds the entities whose shapes may have changed.

use std::collections::HashSet;

use bevy_asset::{Asset, AssetEvent, AssetId, Assets};
use bevy_camera::visibility::InheritedVisibility;
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_ecs::system::SystemParam;
use bevy_mesh::morph::MeshMorphWeights;
use bevy_mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy_mesh::{Mesh, Mesh2d, Mesh3d};
use bevy_picking::mesh_picking::ray_cast::{RayCastBackfaces, SimplifiedMesh};
use bevy_transform::components::GlobalTransform;

use super::visibility::VisibilityChanges;
use super::weights::HolderChanges;
use super::{HasMesh, RayCastLayers, Sources};

#[derive(SystemParam)]
pub struct Changes<'w, 's> {
    all: Query<'w, 's, Entity, HasMesh>,
    transform: Watch<'w, 's, GlobalTransform>,
    visibility: Watch<'w, 's, InheritedVisibility>,
    mesh_3d: Watch<'w, 's, Mesh3d>,
    mesh_2d: Watch<'w, 's, Mesh2d>,
    simplified: Watch<'w, 's, SimplifiedMesh>,
    skin: Watch<'w, 's, SkinnedMesh>,
    weights: Watch<'w, 's, MeshMorphWeights>,
    layers: Watch<'w, 's, RayCastLayers>,
    backfaces: Watch<'w, 's, RayCastBackfaces>,
    disabled: Watch<'w, 's, Disabled>,
    own_visibility: VisibilityChanges<'w, 's>,
    holders: HolderChanges<'w, 's>,
    moved_joints: Query<'w, 's, Entity, (Changed<GlobalTransform>, Allow<Disabled>)>,
    lost_joints: RemovedComponents<'w, 's, GlobalTransform>,
    meshes: MessageReader<'w, 's, AssetEvent<Mesh>>,
    bindposes: Option<MessageReader<'w, 's, AssetEvent<SkinnedMeshInverseBindposes>>>,
}

/// Unlike one `Or` of many filters, a query for each component skips the tables that lack it.
#[derive(SystemParam)]
struct Watch<'w, 's, T: Component> {
    changed: Query<'w, 's, Entity, (Changed<T>, HasMesh)>,
    removed: RemovedComponents<'w, 's, T>,
}

impl<T: Component> Watch<'_, '_, T> {
    fn report(&mut self, entities: &mut Vec<Entity>) {
        self.changed.iter().for_each(|entity| entities.push(entity));
        entities.extend(self.removed.read());
    }
}

impl Changes<'_, '_> {
    /// Each entity once, and new ones in the order of their tables, which is that of spawning.
    /// Assets that have changed are read again.
    pub fn take(
        &mut self,
        sources: &mut Sources,
        assets: &Assets<Mesh>,
        wants_hidden: bool,
    ) -> Vec<Entity> {
        let mut entities = Vec::new();
        self.transform.report(&mut entities);
        self.visibility.report(&mut entities);
        self.mesh_3d.report(&mut entities);
        self.mesh_2d.report(&mut entities);
        self.simplified.report(&mut entities);
        self.skin.report(&mut entities);
        self.weights.report(&mut entities);
        self.layers.report(&mut entities);
        self.backfaces.report(&mut entities);
        self.disabled.report(&mut entities);
        self.own_visibility.report(&mut entities);
        self.holders.report(&sources.holders, &mut entities);
        if std::mem::replace(&mut sources.has_hidden, wants_hidden) != wants_hidden {
            entities.extend(&self.all);
        }

        let changed: HashSet<_> = self.meshes.read().filter_map(changed_asset).collect();
        changed.iter().for_each(|&id| sources.meshes.refresh(id, assets));
        for id in sources.meshes.take_built().into_iter().chain(changed) {
            entities.extend(sources.meshes.users.of(id));
        }

        let skeletons = &sources.skeletons;
        for id in self.bindposes.iter_mut().flat_map(|it| it.read()).filter_map(changed_asset) {
            entities.extend(skeletons.bound_by(id));
        }
        entities.extend(self.lost_joints.read().flat_map(|joint| skeletons.moved_by(joint)));
        if !skeletons.is_empty() {
            self.moved_joints.iter().for_each(|joint| entities.extend(skeletons.moved_by(joint)));
        }

        let mut seen = EntityHashSet::with_capacity(entities.len());
        entities.retain(|&entity| seen.insert(entity));
        entities
    }
}

fn changed_asset<A: Asset>(event: &AssetEvent<A>) -> Option<AssetId<A>> {
    match *event {
        AssetEvent::Added { id } | AssetEvent::Modified { id } | AssetEvent::Removed { id } => {
            Some(id)
        }
        AssetEvent::Unused { .. } | AssetEvent::LoadedWithDependencies { .. } => None,
    }
}
