//! Keeps the mirror up with the world. Only what has changed is looked at.

mod changes;
mod skeletons;
mod visibility;
mod weights;

use bevy_asset::{AssetId, Assets, Handle};
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_ecs::system::SystemParam;
use bevy_mesh::morph::MeshMorphWeights;
use bevy_mesh::skinning::SkinnedMesh;
use bevy_mesh::{Mesh, Mesh2d, Mesh3d};
use bevy_picking::mesh_picking::MeshPickingSettings;
use bevy_picking::mesh_picking::ray_cast::{RayCastBackfaces, RayCastVisibility, SimplifiedMesh};
use bevy_reflect::prelude::*;
use bevy_transform::components::GlobalTransform;

use crate::instance::Instance;
use crate::meshes::Meshes;
use crate::mirror::Mirror;
use crate::morph::Morph;
use changes::Changes;
use skeletons::{Joints, Skeletons};
use visibility::Visibilities;
use weights::{Holders, Weights};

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

/// The components that decide a shown entity's shape. [`Changes`] watches each of them.
#[derive(QueryData)]
pub struct Target {
    simplified: Option<&'static SimplifiedMesh>,
    mesh_3d: Option<&'static Mesh3d>,
    mesh_2d: Option<&'static Mesh2d>,
    skin: Option<&'static SkinnedMesh>,
    weights: Option<&'static MeshMorphWeights>,
    transform: &'static GlobalTransform,
    layers: Option<&'static RayCastLayers>,
    has_backfaces: Has<RayCastBackfaces>,
}

/// What a [`Target`] refers to.
#[derive(SystemParam)]
pub struct Referents<'w, 's> {
    assets: Res<'w, Assets<Mesh>>,
    joints: Joints<'w, 's>,
    weights: Weights<'w, 's>,
}

/// What each entity's shape was made from, so that a change to that finds the entity.
#[derive(Default)]
pub struct Sources {
    meshes: Meshes,
    mesh_of: EntityHashMap<AssetId<Mesh>>,
    skeletons: Skeletons,
    holders: Holders,
    has_hidden: bool,
}

pub fn update_mirror(
    mut mirror: ResMut<Mirror>,
    mut sources: Local<Sources>,
    mut changes: Changes,
    targets: Query<Target, HasMesh>,
    visibilities: Visibilities,
    referents: Referents,
    settings: Res<MeshPickingSettings>,
) {
    let wants_hidden = matches!(settings.ray_cast_visibility, RayCastVisibility::Any);
    for entity in changes.take(&mut sources, &referents.assets, wants_hidden) {
        let target =
            targets.get(entity).ok().filter(|_| wants_hidden || visibilities.is_shown(entity));
        sources.follow(entity, target.as_ref());
        match target.and_then(|target| sources.instance(&target, &referents)) {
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

    /// Bevy neither morphs nor skins a 2D mesh.
    fn can_deform(&self) -> bool {
        self.mesh_3d.is_some() || self.mesh_2d.is_none()
    }
}

impl Sources {
    fn follow(&mut self, entity: Entity, target: Option<&TargetItem>) {
        self.skeletons.follow(entity, target.and_then(|it| it.skin));
        self.holders.follow(entity, target.and_then(|it| it.weights));
        let mesh = target.and_then(TargetItem::handle).map(Handle::id);
        self.meshes.users.follow(&mut self.mesh_of, entity, mesh);
    }

    fn instance(&mut self, target: &TargetItem, referents: &Referents) -> Option<Instance> {
        let (handle, Referents { assets, joints, weights }) = (target.handle()?, referents);
        let geometry = self.meshes.get(handle, assets)?;
        let weights = weights.of(target.weights.filter(|_| target.can_deform()));
        let morph = Morph::new(weights, &geometry.surface.morph_targets)?;
        let (pose, transform) = match target.skin.filter(|_| target.can_deform()) {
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
            morph,
            pose,
            transform,
            layers: target.layers.copied().unwrap_or_default().0,
            is_two_sided: target.has_backfaces || target.mesh_2d.is_some(),
        })
    }
}
