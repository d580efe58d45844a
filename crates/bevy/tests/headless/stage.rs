//! A Bevy app with a camera and a pointer, but no renderer.

#![allow(dead_code, reason = "the benchmark and the unit tests each use a part")]

use bevy_app::{App, Plugins, TaskPoolPlugin};
use bevy_asset::{AssetPlugin, Assets, Handle};
use bevy_camera::visibility::VisibilityPlugin;
use bevy_camera::{
    Camera, CameraProjectionPlugin, NormalizedRenderTarget, Projection, RenderTargetInfo,
};
use bevy_ecs::prelude::*;
use bevy_math::{UVec2, Vec2, Vec3};
use bevy_mesh::{Mesh, Mesh3d, MeshPlugin};
use bevy_picking::backend::HitData;
use bevy_picking::hover::HoverMap;
use bevy_picking::pointer::{Location, PointerId, PointerLocation};
use bevy_picking::{InteractionPlugin, PickingPlugin};
use bevy_time::TimePlugin;
use bevy_transform::TransformPlugin;
use bevy_transform::components::{GlobalTransform, Transform};
use bevy_window::{PrimaryWindow, Window, WindowRef};

pub const SIZE: f32 = 800.0;
pub const CENTRE: Vec2 = Vec2::splat(SIZE / 2.0);
/// The camera is here, and looks at the origin.
pub const EYE: Vec3 = Vec3::new(0.0, 0.0, 10.0);

pub struct Stage {
    pub app: App,
    pub camera: Entity,
    pointer: Entity,
    target: NormalizedRenderTarget,
}

impl Stage {
    pub fn new<M>(backend: impl Plugins<M>) -> Self {
        Self::without_visibility((VisibilityPlugin, backend))
    }

    pub fn without_visibility<M>(backend: impl Plugins<M>) -> Self {
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), TimePlugin, AssetPlugin::default()))
            .add_plugins((TransformPlugin, MeshPlugin, CameraProjectionPlugin))
            .add_plugins((PickingPlugin, InteractionPlugin))
            .add_plugins(backend)
            .finish();
        let world = app.world_mut();
        let window = world.spawn((Window::default(), PrimaryWindow)).id();
        let target = WindowRef::Primary.normalize(Some(window)).unwrap();
        let pointer = world.spawn(PointerId::Mouse).id();
        let camera = world.spawn(Transform::from_translation(EYE)).id();
        let mut stage =
            Self { app, camera, pointer, target: NormalizedRenderTarget::Window(target) };
        stage.project(Projection::default());
        stage
    }

    /// Does what the renderer would for the camera.
    pub fn project(&mut self, mut projection: Projection) {
        projection.update(SIZE, SIZE);
        let mut camera = Camera::default();
        camera.computed.clip_from_view = projection.get_clip_from_view();
        camera.computed.target_info =
            Some(RenderTargetInfo { physical_size: UVec2::splat(SIZE as u32), scale_factor: 1.0 });
        self.entity(self.camera).insert((camera, projection));
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world().entity_mut(entity)
    }

    pub fn meshes(&mut self) -> Mut<'_, Assets<Mesh>> {
        self.world().resource_mut()
    }

    pub fn add(&mut self, mesh: impl Into<Mesh>) -> Handle<Mesh> {
        self.meshes().add(mesh)
    }

    pub fn spawn(&mut self, mesh: impl Into<Mesh>, rest: impl Bundle) -> Entity {
        let mesh = Mesh3d(self.add(mesh));
        self.world().spawn((mesh, rest)).id()
    }

    /// What is hovered at `position` once the world has settled, nearest first.
    pub fn hover(&mut self, position: Vec2) -> Vec<(Entity, HitData)> {
        let location = Location { target: self.target.clone(), position };
        self.entity(self.pointer).insert(PointerLocation::new(location));
        self.app.update();
        self.app.update();
        let hovered = self.world().resource::<HoverMap>()[&PointerId::Mouse].clone();
        let mut hovered: Vec<_> = hovered.into_iter().collect();
        // The window is hovered when nothing blocks it.
        hovered.retain(|&(entity, _)| !self.entity(entity).contains::<Window>());
        hovered.sort_by(|a, b| a.1.depth.total_cmp(&b.1.depth));
        hovered
    }

    pub fn hovered(&mut self, position: Vec2) -> Vec<Entity> {
        self.hover(position).into_iter().map(|(entity, _)| entity).collect()
    }

    /// Where a point in the world is on the screen.
    pub fn on_screen(&mut self, point: Vec3) -> Vec2 {
        let camera = self.entity(self.camera);
        camera
            .get::<Camera>()
            .unwrap()
            .world_to_viewport(&GlobalTransform::from_translation(EYE), point)
            .unwrap()
    }
}
