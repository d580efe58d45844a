//! The world's meshes as a `Scene`.
//!
//! Work that may never be needed is put off. A mesh that has to be deformed, or whose BVH is not
//! built yet, is only a box until a ray meets that. So no cast sees an old pose, or misses a mesh.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_math::{Dir3, Vec3, Vec3A};
use bevy_shape::{Aabb3d, RayCast3d};
use planecast::{Hit, Mesh, Ray, Rays, Scene, Shape, ShapeId, Transform};

use crate::build_pool;
use crate::hit::MeshHit;
use crate::instance::Instance;

/// More rays than this are taken to meet every box.
const FEW_RAYS: usize = 256;

/// Holds the place of a shape that is put off or gone.
static NOTHING: LazyLock<Shape> = LazyLock::new(|| {
    Mesh::new([Vec3::ZERO; 0], []).expect("an empty mesh is valid").placed(Transform::IDENTITY)
});

#[derive(Resource, Default)]
pub struct Mirror {
    shapes: EntityHashMap<ShapeId>,
    /// By the shape's id.
    entries: Vec<Option<Entry>>,
    /// A scene never reuses an id, and a game may spawn for ever.
    free: Vec<ShapeId>,
    arrivals: i32,
    /// Behind a lock, so that systems that cast can run side by side.
    stage: Mutex<Stage>,
}

struct Entry {
    entity: Entity,
    instance: Instance,
    /// Of two hits at one distance, the later arrival's comes first.
    arrival: i32,
}

#[derive(Default)]
struct Stage {
    scene: Scene,
    put_off: HashMap<ShapeId, Aabb3d>,
    deformed: HashMap<ShapeId, Deformed>,
}

/// A shape's mesh as it was last morphed or skinned.
struct Deformed {
    mesh: Mesh,
    /// Even if it is not, its BVH fits the next pose better than the bind pose's does.
    is_current: bool,
}

impl Mirror {
    pub fn insert(&mut self, entity: Entity, instance: Instance) {
        let stage = self.stage.get_mut().unwrap_or_else(PoisonError::into_inner);
        let id = *self.shapes.entry(entity).or_insert_with(|| {
            self.arrivals = self.arrivals.wrapping_add(1);
            self.free.pop().unwrap_or_else(|| {
                self.entries.push(None);
                stage.scene.add(NOTHING.clone()).expect("memory ends before the ids do")
            })
        });
        let slot = &mut self.entries[id.index() as usize];
        match (slot.as_ref().map(|it| &it.instance), stage.deformed.get_mut(&id)) {
            (Some(old), Some(last)) if Arc::ptr_eq(&old.geometry, &instance.geometry) => {
                last.is_current &= instance.deforms_like(old);
            }
            (_, Some(_)) => _ = stage.deformed.remove(&id),
            (_, None) => {}
        }
        let arrival = slot.as_ref().map_or(self.arrivals, |old| old.arrival);
        let entry = slot.insert(Entry { entity, instance, arrival });
        if stage.is_ready(id, &entry.instance) {
            stage.show(id, entry);
        } else {
            stage.hide(id);
            stage.put_off.extend(entry.instance.bounds().map(|bounds| (id, bounds)));
        }
    }

    pub fn remove(&mut self, entity: Entity) {
        if let Some(id) = self.shapes.remove(&entity) {
            let stage = self.stage.get_mut().unwrap_or_else(PoisonError::into_inner);
            stage.hide(id);
            stage.deformed.remove(&id);
            self.entries[id.index() as usize] = None;
            self.free.push(id);
        }
    }

    /// A snapshot that has all within `reach` of some points.
    pub fn scene_near(&self, points: Rays<'_>, reach: f32) -> Scene {
        let is_near = |bounds: &Aabb3d, point: Vec3A| {
            point.distance(bounds.closest_point(point))
                <= 1.001 * reach + 1e-5 * point.abs().max_element()
        };
        let is_needed =
            |bounds: &Aabb3d| points.iter().any(|it| is_near(bounds, it.origin().into()));
        if points.len() <= FEW_RAYS { self.scene_with(is_needed) } else { self.whole_scene() }
    }

    /// A snapshot that has all that `rays` may hit, or spheres of this radius along them.
    pub fn scene_for(&self, rays: Rays<'_>, radius: f32) -> Scene {
        let probes = (rays.len() <= FEW_RAYS)
            .then(|| rays.iter().map(|ray| probe(ray, radius)).collect::<Option<Vec<_>>>());
        match probes.flatten() {
            Some(probes) => self.scene_with(|bounds| probes.iter().any(|meets| meets(bounds))),
            None => self.whole_scene(),
        }
    }

    pub fn whole_scene(&self) -> Scene {
        self.scene_with(|_| true)
    }

    pub fn shape(&self, entity: Entity) -> Option<ShapeId> {
        self.shapes.get(&entity).copied()
    }

    pub fn entity(&self, id: ShapeId) -> Option<Entity> {
        self.entry(id).map(|entry| entry.entity)
    }

    /// `None` for a miss.
    pub fn describe(&self, scene: &Scene, ray: &Ray, hit: &Hit) -> Option<MeshHit> {
        let Entry { entity, instance, .. } = self.entry(hit.shape()?)?;
        Some(MeshHit::new(*entity, instance, scene, ray, hit))
    }

    fn entry(&self, id: ShapeId) -> Option<&Entry> {
        self.entries.get(id.index() as usize)?.as_ref()
    }

    fn scene_with(&self, is_needed: impl Fn(&Aabb3d) -> bool) -> Scene {
        let mut stage = self.stage.lock().unwrap_or_else(PoisonError::into_inner);
        let stage = &mut *stage;
        let needed = stage.put_off.extract_if(|_, bounds| is_needed(bounds));
        let needed: Vec<_> = needed.filter_map(|(id, _)| Some((id, self.entry(id)?))).collect();
        if !needed.is_empty() {
            // First, since nothing on the pool may wait for a build.
            needed.iter().for_each(|(_, entry)| _ = entry.instance.geometry.mesh());
            build_pool::run(|| needed.into_iter().for_each(|(id, entry)| stage.show(id, entry)));
        }
        stage.scene.clone()
    }
}

impl Stage {
    /// Whether [`Stage::show`] has nothing to build or deform.
    fn is_ready(&self, id: ShapeId, instance: &Instance) -> bool {
        match instance.is_deformed() {
            true => self.deformed.get(&id).is_some_and(|it| it.is_current),
            false => instance.geometry.is_built(),
        }
    }

    fn show(&mut self, id: ShapeId, Entry { instance, arrival, .. }: &Entry) {
        self.put_off.remove(&id);
        let shape = self.mesh(id, instance).and_then(|mesh| instance.shape(mesh));
        // A scene refuses a shape that reaches beyond f32.
        if shape.is_none_or(|shape| self.scene.replace(id, shape.with_order(*arrival)).is_err()) {
            self.hide(id);
        }
    }

    /// `None` if a vertex is not finite.
    fn mesh<'a>(&'a mut self, id: ShapeId, instance: &'a Instance) -> Option<&'a Mesh> {
        let at_rest = instance.geometry.mesh()?;
        if !instance.is_deformed() {
            return Some(at_rest);
        }
        if !self.is_ready(id, instance) {
            let last = self.deformed.get(&id).map_or(at_rest, |it| &it.mesh);
            let mesh = last.with_vertices(instance.vertices()).ok()?;
            self.deformed.insert(id, Deformed { mesh, is_current: true });
        }
        Some(&self.deformed[&id].mesh)
    }

    fn hide(&mut self, id: ShapeId) {
        // One that was put off is hidden already, as an animated character is in most frames.
        if self.put_off.remove(&id).is_none() {
            self.scene.replace(id, NOTHING.clone()).expect("no shape is ever removed");
        }
    }
}

/// A test of whether the ray meets a box, which errs towards yes. `None` if Bevy cannot take the ray.
fn probe(ray: Ray, radius: f32) -> Option<impl Fn(&Aabb3d) -> bool> {
    let (origin, direction) = (Vec3::from(ray.origin()), Dir3::new(ray.direction().into()).ok()?);
    let cast = RayCast3d::new(origin, direction, f32::INFINITY);
    // The test rounds in proportion to how far away the box is.
    let slack = 1e-5 * origin.abs().max_element() + 1.001 * radius.min(1e30);
    Some(move |bounds: &Aabb3d| {
        cast.aabb_intersection_at(&Aabb3d { min: bounds.min - slack, max: bounds.max + slack })
            .is_some()
    })
}

#[cfg(test)]
#[path = "../tests/headless/stage.rs"]
mod stage;

#[cfg(test)]
mod tests {
    use bevy_asset::Assets;
    use bevy_math::{Mat4, Vec3};
    use bevy_mesh::morph::{MeshMorphWeights, MorphAttributes};
    use bevy_mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
    use bevy_mesh::{Mesh, VertexAttributeValues};
    use bevy_shape::Cuboid;
    use bevy_transform::components::Transform;

    use super::stage::{CENTRE, Stage};
    use super::{DetectChanges, Entity, Mirror};
    use crate::PlanecastPickingPlugin;

    /// A cube that follows one joint, which it gives.
    fn skinned_cube(stage: &mut Stage, x: f32) -> Entity {
        let cube = Mesh::from(Cuboid::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![[1.0, 0.0, 0.0, 0.0]; 24])
            .with_inserted_attribute(
                Mesh::ATTRIBUTE_JOINT_INDEX,
                VertexAttributeValues::Uint16x4(vec![[0; 4]; 24]),
            );
        let joint = stage.world().spawn(Transform::from_xyz(x, 0.0, 0.0)).id();
        let mut bindposes = stage.world().resource_mut::<Assets<SkinnedMeshInverseBindposes>>();
        let inverse_bindposes = bindposes.add(vec![Mat4::IDENTITY]);
        stage.spawn(cube, SkinnedMesh { inverse_bindposes, joints: vec![joint] });
        joint
    }

    #[test]
    fn only_the_mesh_under_the_pointer_is_skinned() {
        let mut stage = Stage::new(PlanecastPickingPlugin);
        for x in [-2.0, 0.0, 2.0] {
            skinned_cube(&mut stage, x);
        }
        assert_eq!(stage.hovered(CENTRE).len(), 1);
        assert_eq!(stage.world().resource::<Mirror>().stage.lock().unwrap().put_off.len(), 2);
    }

    #[test]
    fn a_mesh_is_morphed_only_under_the_pointer_and_not_again_for_a_move() {
        let mut stage = Stage::new(PlanecastPickingPlugin);
        let shift = MorphAttributes { position: 0.1 * Vec3::X, ..Default::default() };
        let cube = Mesh::from(Cuboid::default()).with_morph_targets(vec![shift; 24]);
        let [_, middle, _] = [-2.0, 0.0, 2.0].map(|x| {
            let weights = MeshMorphWeights::Value { weights: vec![1.0] };
            stage.spawn(cube.clone(), (weights, Transform::from_xyz(x, 0.0, 0.0)))
        });
        for y in [0.0, 3.0] {
            stage.entity(middle).insert(Transform::from_xyz(0.0, y, 0.0));
            assert_eq!(stage.hovered(CENTRE).is_empty(), y > 0.0);
            assert_eq!(stage.world().resource::<Mirror>().stage.lock().unwrap().put_off.len(), 2);
        }
    }

    #[test]
    fn a_frame_in_which_nothing_changes_leaves_the_mirror_alone() {
        let mut stage = Stage::new(PlanecastPickingPlugin);
        stage.spawn(Cuboid::default(), ());
        let joint = skinned_cube(&mut stage, 2.0);
        let last_change = |stage: &mut Stage| {
            stage.hover(CENTRE);
            stage.world().resource_ref::<Mirror>().last_changed()
        };
        let settled = last_change(&mut stage);
        assert_eq!(last_change(&mut stage), settled);
        stage.entity(joint).insert(Transform::default());
        assert_ne!(last_change(&mut stage), settled);
    }
}
