use bevy_app::{AnimationSystems, App, Plugin, PostUpdate, PreStartup, PreUpdate};
use bevy_asset::AssetEventSystems;
use bevy_camera::visibility::VisibilitySystems;
use bevy_ecs::prelude::*;
use bevy_mesh::{
    mark_2d_meshes_as_changed_if_their_assets_changed,
    mark_3d_meshes_as_changed_if_their_assets_changed,
};
use bevy_picking::PickingSystems;
use bevy_picking::backend::ray::RayMap;
use bevy_picking::mesh_picking::{MeshPickingPlugin, MeshPickingSettings};
use bevy_transform::TransformSystems;

use crate::mirror::Mirror;
use crate::propagation::make_up_for_missing_plugins;
use crate::{picking, sync};

/// Picks 3D and 2D meshes, and keeps the mirror of them that [`MeshCaster`](crate::MeshCaster)
/// casts at.
///
/// It replaces [`MeshPickingPlugin`], and obeys the same [`MeshPickingSettings`] and components.
#[derive(Clone, Copy, Debug, Default)]
pub struct PlanecastPickingPlugin;

/// Where the mirror catches up with the world, in `PostUpdate`. Casts see no later change until the
/// next frame's.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PlanecastSystems;

impl Plugin for PlanecastPickingPlugin {
    fn build(&self, app: &mut App) {
        let after_its_inputs = PlanecastSystems
            .after(AnimationSystems)
            .after(TransformSystems::Propagate)
            .after(VisibilitySystems::VisibilityPropagate)
            .after(AssetEventSystems)
            .after(mark_2d_meshes_as_changed_if_their_assets_changed)
            .after(mark_3d_meshes_as_changed_if_their_assets_changed);
        // A server may cast rays and have no pointers.
        let pick = picking::update_hits.run_if(resource_exists::<RayMap>);
        app.init_resource::<MeshPickingSettings>()
            .init_resource::<Mirror>()
            .register_type::<sync::RayCastLayers>()
            .configure_sets(PostUpdate, after_its_inputs)
            .add_systems(PreStartup, make_up_for_missing_plugins.ambiguous_with_all())
            .add_systems(PostUpdate, sync::update_mirror.in_set(PlanecastSystems))
            .add_systems(PreUpdate, pick.in_set(PickingSystems::Backend));
    }

    fn finish(&self, app: &mut App) {
        if app.is_plugin_added::<MeshPickingPlugin>() {
            log::warn!(
                "every mesh is picked twice; remove `MeshPickingPlugin`, which \
                 `PlanecastPickingPlugin` replaces"
            );
        }
    }
}
