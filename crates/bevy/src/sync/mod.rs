//! Keeps the mirror up with the world. Only what has changed is looked at.

mod changes;
mod skeletons;

use bevy_asset::{AssetId, Assets, Handle};
use bevy_camera::visibility::InheritedVisibility;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_mesh::skinning::SkinnedMesh;
use bevy_mesh::{Mesh, Mesh2d, Mesh3d};
use bevy_picking::mesh_picking::MeshPickingSettings;
use bevy_picking::mesh_picking::ray_cast::{RayCastBackfaces, RayCastVisibility, SimplifiedMesh};
use bevy_reflect::prelude::*;
use bevy_transform::components::GlobalTransform;

use crate::instance::Instance;
use crate::meshes::Meshes;
use crate::mirror::Mirror;
use changes::Changes;
use skeletons::{Joints, Skeletons};

/// The bits that a [`RayQuery`](crate::RayQuery)'s mask is tested against. Without it they are 1.
///
/// With no bit set, the entity is hit by nothing, not even a pointer.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[reflect(Component, Default)]
pub struct RayCastLayers(pub u32);

impl Default for RayCastLayers {
    fn default() -> Self {
        Self(1)
    }
}

type HasMesh = Or<(With<Mesh3d>, With<Mesh2d>, With<SimplifiedMesh>)>;

/// All that decides an entity's shape. [`Changes`] watches each of them.
#[derive(QueryData)]
pub struct Target {
    simplified: Option<&'static SimplifiedMesh>,
    mesh_3d: Option<&'static Mesh3d>,
    mesh_2d: Option<&'static Mesh2d>,
    skin: Option<&'static SkinnedMesh>,
    transform: &'static GlobalTransform,
    visibility: Option<&'static InheritedVisibility>,
    layers: Option<&'static RayCastLayers>,
    has_backfaces: Has<RayCastBackfaces>,
}

/// What each entity's shape was made from, so that a change to that finds the entity.
#[derive(Default)]
pub struct Sources {
    meshes: Meshes,
    mesh_of: EntityHashMap<AssetId<Mesh>>,
    skeletons: Skeletons,
    has_hidden: bool,
}

pub fn update_mirror(
    mut mirror: ResMut<Mirror>,
    mut sources: Local<Sources>,
    mut changes: Changes,
    targets: Query<Target, HasMesh>,
    joints: Joints,
    assets: Res<Assets<Mesh>>,
    settings: Res<MeshPickingSettings>,
) {
    let wants_hidden = matches!(settings.ray_cast_visibility, RayCastVisibility::Any);
    for entity in changes.take(&mut sources, &assets, wants_hidden) {
        let is_seen = |it: &TargetItem| wants_hidden || it.visibility.is_none_or(|it| it.get());
        let target = targets.get(entity).ok().filter(is_seen);
        sources.follow(entity, target.as_ref());
        match target.and_then(|target| sources.instance(&target, &joints, &assets)) {
            Some(instance) => mirror.insert(entity, instance),
            None => mirror.remove(entity),
        }
    }
}

impl<'w> TargetItem<'w, '_> {
    fn handle(&self) -> Option<&'w Handle<Mesh>> {
        let drawn = self.mesh_3d.map(|it| &it.0).or(self.mesh_2d.map(|it| &it.0));
        self.simplified.map(|it| &it.0).or(drawn)
    }
}

impl Sources {
    fn follow(&mut self, entity: Entity, target: Option<&TargetItem>) {
        self.skeletons.follow(entity, target.and_then(|it| it.skin));
        let new = target.and_then(TargetItem::handle).map(Handle::id);
        if self.mesh_of.get(&entity) != new.as_ref() {
            if let Some(old) = self.mesh_of.remove(&entity) {
                self.meshes.users.remove(old, entity);
            }
            if let Some(new) = new {
                self.mesh_of.insert(entity, new);
                self.meshes.users.add(new, entity);
            }
        }
    }

    fn instance(
        &mut self,
        target: &TargetItem,
        joints: &Joints,
        assets: &Assets<Mesh>,
    ) -> Option<Instance> {
        let handle = target.handle()?;
        let geometry = self.meshes.get(handle, assets)?;
        let (pose, transform) = match target.skin {
            // A skinned mesh goes where its joints are, wherever its entity is.
            Some(skin) if !geometry.joint_bounds.is_empty() => {
                let posed = joints.pose(skin, &geometry);
                let (pose, place) =
                    posed.inspect_err(|it| self.meshes.warn_once(handle, it)).ok()??;
                (Some(pose), place)
            }
            _ => (None, target.transform.affine()),
        };
        Some(Instance {
            geometry,
            pose,
            transform,
            layers: target.layers.copied().unwrap_or_default().0,
            is_two_sided: target.has_backfaces || target.mesh_2d.is_some(),
        })
    }
}
