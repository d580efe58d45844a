//! Finds the entities whose shapes may have changed.

use std::collections::HashSet;

use bevy_asset::{Asset, AssetEvent, AssetId, Assets};
use bevy_camera::visibility::InheritedVisibility;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_ecs::system::SystemParam;
use bevy_mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy_mesh::{Mesh, Mesh2d, Mesh3d};
use bevy_picking::mesh_picking::ray_cast::{RayCastBackfaces, SimplifiedMesh};
use bevy_transform::components::GlobalTransform;

use super::{HasMesh, RayCastLayers, Sources};

type Edited = Or<(
    Changed<GlobalTransform>,
    Changed<InheritedVisibility>,
    Changed<Mesh3d>,
    Changed<Mesh2d>,
    Changed<SimplifiedMesh>,
    Changed<SkinnedMesh>,
    Changed<RayCastLayers>,
    Added<RayCastBackfaces>,
    Added<Disabled>,
)>;

#[derive(SystemParam)]
pub struct Changes<'w, 's> {
    all: Query<'w, 's, Entity, HasMesh>,
    edited: Query<'w, 's, Entity, (HasMesh, Edited, Allow<Disabled>)>,
    moved: Query<'w, 's, Entity, (Changed<GlobalTransform>, Allow<Disabled>)>,
    removals: Removals<'w, 's>,
    unplaced: RemovedComponents<'w, 's, GlobalTransform>,
    meshes: MessageReader<'w, 's, AssetEvent<Mesh>>,
    bindposes: MessageReader<'w, 's, AssetEvent<SkinnedMeshInverseBindposes>>,
}

#[derive(SystemParam)]
struct Removals<'w, 's> {
    mesh_3d: RemovedComponents<'w, 's, Mesh3d>,
    mesh_2d: RemovedComponents<'w, 's, Mesh2d>,
    simplified: RemovedComponents<'w, 's, SimplifiedMesh>,
    skin: RemovedComponents<'w, 's, SkinnedMesh>,
    layers: RemovedComponents<'w, 's, RayCastLayers>,
    backfaces: RemovedComponents<'w, 's, RayCastBackfaces>,
    disabled: RemovedComponents<'w, 's, Disabled>,
}

impl Changes<'_, '_> {
    /// Each entity once, in an order that is the same from run to run. Assets that have changed are
    /// read again.
    pub fn take(
        &mut self,
        sources: &mut Sources,
        assets: &Assets<Mesh>,
        wants_hidden: bool,
    ) -> Vec<Entity> {
        let mut entities: Vec<Entity> = self.edited.iter().chain(self.removals.read()).collect();
        if std::mem::replace(&mut sources.has_hidden, wants_hidden) != wants_hidden {
            entities.extend(&self.all);
        }

        let changed: HashSet<_> = self.meshes.read().filter_map(changed_asset).collect();
        changed.iter().for_each(|&id| sources.meshes.refresh(id, assets));
        for id in sources.meshes.take_built().into_iter().chain(changed) {
            entities.extend(sources.meshes.users(id));
        }

        let skeletons = &sources.skeletons;
        for id in self.bindposes.read().filter_map(changed_asset) {
            entities.extend(skeletons.bound_by(id));
        }
        for entity in self.unplaced.read() {
            entities.extend(skeletons.moved_by(entity).chain([entity]));
        }
        if !skeletons.is_empty() {
            entities.extend(self.moved.iter().flat_map(|joint| skeletons.moved_by(joint)));
        }

        entities.sort_unstable();
        entities.dedup();
        entities
    }
}

impl Removals<'_, '_> {
    fn read(&mut self) -> impl Iterator<Item = Entity> {
        let meshes = self.mesh_3d.read().chain(self.mesh_2d.read()).chain(self.simplified.read());
        let options = self.skin.read().chain(self.layers.read()).chain(self.backfaces.read());
        meshes.chain(options).chain(self.disabled.read())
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
