//! Makes up for a missing `TransformPlugin` or `VisibilityPlugin`.
//!
//! Adding them would make an app panic that adds them later, and `Plugin::finish` does not run for
//! one that only calls `update`. So the schedule is looked at when the app starts.

use bevy_app::{PostStartup, PostUpdate};
use bevy_camera::visibility::VisibilitySystems;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{NodeId, ScheduleGraph, ScheduleLabel};
use bevy_tasks::{ComputeTaskPool, TaskPool};
use bevy_transform::TransformSystems;
use bevy_transform::systems::{
    StaticTransformOptimizations, mark_dirty_trees, propagate_parent_transforms,
    sync_simple_transforms,
};

/// Says that nothing writes `InheritedVisibility` or `ViewVisibility`, which then read as hidden.
#[derive(Resource)]
pub struct UnpropagatedVisibility;

pub fn make_up_for_missing_plugins(world: &mut World) {
    // Bevy's system for this is private, so the mirror follows `Visibility` itself.
    if !has_systems(world, VisibilitySystems::VisibilityPropagate) {
        world.insert_resource(UnpropagatedVisibility);
    }
    if !has_systems(world, TransformSystems::Propagate) {
        ComputeTaskPool::get_or_init(TaskPool::new);
        world.init_resource::<StaticTransformOptimizations>();
        for label in [PostStartup.intern(), PostUpdate.intern()] {
            let systems = (mark_dirty_trees, propagate_parent_transforms, sync_simple_transforms);
            let systems = systems.chain().in_set(TransformSystems::Propagate);
            world.resource_mut::<Schedules>().add_systems(label, systems);
        }
    }
}

/// They need not be Bevy's: a floating origin brings its own.
fn has_systems(world: &World, set: impl SystemSet) -> bool {
    fn leads_to_system(graph: &ScheduleGraph, node: NodeId) -> bool {
        let mut members = graph.hierarchy().graph().neighbors(node);
        matches!(node, NodeId::System(_)) || members.any(|it| leads_to_system(graph, it))
    }
    world.resource::<Schedules>().get(PostUpdate).map(Schedule::graph).is_some_and(|graph| {
        let key = graph.system_sets.get_key(set.intern());
        key.is_some_and(|key| leads_to_system(graph, NodeId::Set(key)))
    })
}
