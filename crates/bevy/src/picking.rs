//! The picking backend.

use bevy_camera::Camera;
use bevy_camera::visibility::{RenderLayers, ViewVisibility};
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_picking::Pickable;
use bevy_picking::backend::ray::RayMap;
use bevy_picking::backend::{HitData, PointerHits};
use bevy_picking::mesh_picking::ray_cast::RayCastVisibility;
use bevy_picking::mesh_picking::{MeshPickingCamera, MeshPickingSettings};

use crate::caster::MeshCaster;
use crate::propagation::UnpropagatedVisibility;

/// A pointer's ray starts on the near plane, and hits what lies there.
const FRONT_FACES: planecast::Query =
    planecast::Query::new().with_cull_back(true).with_touching(true);

pub fn update_hits(
    settings: Res<MeshPickingSettings>,
    unpropagated: Option<Res<UnpropagatedVisibility>>,
    rays: Res<RayMap>,
    cameras: Query<(&Camera, Has<MeshPickingCamera>, Option<&RenderLayers>)>,
    targets: Query<(Option<&Pickable>, Option<&RenderLayers>, Option<&ViewVisibility>)>,
    mut caster: MeshCaster,
    mut output: MessageWriter<PointerHits>,
) -> Result {
    let needs_view = matches!(settings.ray_cast_visibility, RayCastVisibility::VisibleInView)
        && unpropagated.is_none();
    let blocks = |entity: Entity| {
        targets.get(entity).ok().and_then(|it| it.0).is_none_or(|it| it.should_block_lower)
    };
    for (id, &ray) in rays.iter() {
        let Ok((camera, is_marked, camera_layers)) = cameras.get(id.camera) else { continue };
        if settings.require_markers && !is_marked {
            continue;
        }
        let can_pick = |entity: Entity| {
            targets.get(entity).is_ok_and(|(pickable, layers, view)| {
                pickable.map_or(!settings.require_markers, |it| it.is_hoverable)
                    && camera_layers.unwrap_or_default().intersects(layers.unwrap_or_default())
                    && (!needs_view || view.is_some_and(|it| it.get()))
            })
        };

        let (mut picks, mut passed) = (Vec::new(), EntityHashSet::new());
        while let Some(hit) =
            caster.cast_ray(ray, &FRONT_FACES, |it| !passed.contains(&it) && can_pick(it))?
        {
            let (point, normal) = (Some(hit.point), Some(hit.normal));
            picks.push((
                hit.entity,
                HitData::new_with_extra(id.camera, hit.distance, point, normal, hit),
            ));
            if blocks(hit.entity) {
                break;
            }
            passed.insert(hit.entity);
        }
        if !picks.is_empty() {
            output.write(PointerHits::new(id.pointer, picks, camera.order as f32));
        }
    }
    Ok(())
}
