//! Hover over the objects, and drag them over the ground.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::picking::backend::ray::{RayId, RayMap};
use bevy::prelude::*;
use bevy_planecast::PlanecastPickingPlugin;
use bevy_planecast::planecast::{Plane, Ray};

const PLAIN: Color = Color::srgb(0.35, 0.55, 0.85);
const HOVERED: Color = Color::srgb(1.0, 0.7, 0.2);

/// The level plane through the point that was grabbed, and where the object is from that point.
#[derive(Component)]
struct Grip {
    camera: Entity,
    plane: Plane,
    offset: Vec3,
}

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, PlanecastPickingPlugin))
        .add_systems(Startup, set_up)
        .add_observer(grab)
        .add_observer(drag)
        .add_observer(|it: On<PointerOver>, paint: Paint| paint.with(it.entity, HOVERED))
        .add_observer(|it: On<PointerOut>, paint: Paint| paint.with(it.entity, PLAIN))
        .run()
}

fn set_up(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let eye = Transform::from_xyz(0.0, 6.0, 9.0).looking_at(Vec3::ZERO, Vec3::Y);
    commands.spawn((Camera3d::default(), Tonemapping::Reinhard, eye));
    commands.spawn((
        DirectionalLight { shadow_maps_enabled: true, ..default() },
        Transform::from_xyz(3.0, 8.0, 4.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(6.0)))),
        MeshMaterial3d(materials.add(Color::srgb(0.5, 0.5, 0.5))),
        Pickable::IGNORE,
    ));

    let objects: [Mesh; 4] = [
        Cuboid::from_length(1.2).into(),
        Sphere::new(0.6).mesh().uv(256, 128),
        Torus::new(0.4, 0.9).into(),
        Cone::new(0.6, 1.2).into(),
    ];
    for (mesh, x) in objects.into_iter().zip([-3.3, -1.1, 1.1, 3.3]) {
        commands.spawn((
            Mesh3d(meshes.add(mesh)),
            MeshMaterial3d(materials.add(PLAIN)),
            Transform::from_xyz(x, 0.6, 0.0),
        ));
    }
}

fn grab(start: On<PointerDragStart>, objects: Query<&Transform>, mut commands: Commands) {
    if let (Ok(object), Some(point)) = (objects.get(start.entity), start.hit.position) {
        commands.entity(start.entity).insert(Grip {
            camera: start.hit.camera,
            plane: Plane::from_normal_and_point(Vec3::Y, point),
            offset: object.translation - point,
        });
    }
}

fn drag(drag: On<PointerDrag>, rays: Res<RayMap>, mut objects: Query<(&mut Transform, &Grip)>) {
    let Ok((mut object, grip)) = objects.get_mut(drag.entity) else { return };
    let Some(ray) = rays.map.get(&RayId::new(grip.camera, drag.pointer.id)) else { return };
    if let Some(t) = grip.plane.raycast(&Ray::from_raw(ray.origin, *ray.direction)) {
        object.translation = ray.get_point(t) + grip.offset;
    }
}

#[derive(bevy::ecs::system::SystemParam)]
struct Paint<'w, 's> {
    objects: Query<'w, 's, &'static MeshMaterial3d<StandardMaterial>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
}

impl Paint<'_, '_> {
    fn with(mut self, entity: Entity, colour: Color) {
        let material = self.objects.get(entity).ok().and_then(|it| self.materials.get_mut(it));
        if let Some(mut material) = material {
            material.base_color = colour;
        }
    }
}
