//! A scene that is edited in f64 world coordinates.

use std::collections::BTreeMap;

use glam::DVec3;
use planecast::io::SceneFile;
use planecast::{Collider, Geometry, Mesh, Origin, Scene, Shape, ShapeId};
use pyo3::prelude::*;

use crate::errors::{OrRaise, invalid};
use crate::placement::{Bounds, Placement, like, moved};

/// Further from the origin than this, f32 steps by about a centimetre in metres.
const COARSE: f64 = 65_536.0;

/// A shape's id, and whether it lies too far from an origin that the user did not choose.
pub type Placed = (u32, bool);

#[derive(Clone, Default)]
pub struct World {
    pub scene: Scene,
    pub origin: Origin,
    pub is_origin_given: bool,
    /// Until a shape with bounds decides the origin, the planes that must then move.
    pub early_planes: Option<BTreeMap<ShapeId, [f64; 4]>>,
    /// What was subtracted from a mesh's vertices, unless that was zero.
    pub mesh_origins: BTreeMap<ShapeId, Origin>,
    pub next_id: u32,
    /// Whether it has ever held a sphere or a capsule, whose normals cannot be had without the ray.
    pub has_round_shapes: bool,
}

impl World {
    pub fn new(origin: Option<Origin>) -> Self {
        Self {
            origin: origin.unwrap_or_default(),
            is_origin_given: origin.is_some(),
            early_planes: origin.is_none().then(BTreeMap::new),
            ..Self::default()
        }
    }

    pub fn from_file(file: &SceneFile, is_origin_given: bool) -> Self {
        let (scene, origin) = (file.scene().clone(), file.origin());
        let mut world = Self { scene, origin, is_origin_given, ..Self::default() };
        file.scene().iter().for_each(|(id, shape)| world.note(id, shape, file.mesh_origin(id)));
        world
    }

    pub fn shape(&self, id: u32) -> PyResult<&Shape> {
        self.scene.get(ShapeId::new(id)).ok_or_else(|| {
            invalid(
                "id",
                format!("is {id}, which is not in the scene; use one that is not removed"),
            )
        })
    }

    pub fn mesh(&self, id: u32) -> PyResult<&Mesh> {
        match self.shape(id)?.geometry() {
            Geometry::Mesh(mesh, _) => Ok(mesh),
            _ => Err(invalid("id", format!("is {id}, which is no mesh; use that of a mesh"))),
        }
    }

    pub fn mesh_origin(&self, id: u32) -> Origin {
        self.mesh_origins.get(&ShapeId::new(id)).copied().unwrap_or_default()
    }

    /// The origin that the scene would have with a shape of these bounds in it.
    fn origin_with(&self, bounds: Bounds) -> Origin {
        if self.early_planes.is_some() { bounds.origin() } else { self.origin }
    }

    /// The point to measure a new mesh's vertices from, given their own bounds.
    pub fn zero_for(&self, bounds: Bounds, placement: Placement) -> Origin {
        let origin = self.origin_with(bounds);
        let is_near = |it: DVec3| it.distance(origin.position().into()) <= it.length();
        // Neighbouring tiles then round their common vertices alike.
        let is_a_tile = placement == Placement::IDENTITY && bounds.corners().all(is_near);
        if is_a_tile { origin } else { bounds.origin() }
    }

    /// `shape`'s points were measured from `zero`, and `bounds` are in the world.
    pub fn add(
        &mut self,
        (shape, zero): (&Shape, Origin),
        placement: Placement,
        bounds: Bounds,
    ) -> PyResult<Placed> {
        let origin = self.origin_with(bounds);
        let id = self.insert(moved(shape, placement.transform(zero, origin)?)?, zero)?;
        if let Some(planes) = self.early_planes.take_if(|_| bounds.0.is_some()) {
            self.origin = origin;
            for (id, [x, y, z, distance]) in planes {
                let plane = Geometry::Plane(origin.plane([x, y, z], distance));
                self.scene.replace(id, like(self.shape(id.index())?, plane)).or_raise()?;
            }
        }
        Ok((id.index(), self.is_coarse(bounds)))
    }

    pub fn add_plane(&mut self, plane: [f64; 4], layers: u32, order: i32) -> PyResult<u32> {
        let [x, y, z, distance] = plane;
        let shape = Shape::from(self.origin.plane([x, y, z], distance));
        let id = self.insert(shape.with_layers(layers).with_order(order), Origin::ZERO)?;
        if let Some(planes) = &mut self.early_planes {
            planes.insert(id, plane);
        }
        Ok(id.index())
    }

    pub fn insert(&mut self, shape: Shape, zero: Origin) -> PyResult<ShapeId> {
        let id = self.scene.add(shape.clone()).or_raise()?;
        self.note(id, &shape, zero);
        Ok(id)
    }

    fn note(&mut self, id: ShapeId, shape: &Shape, zero: Origin) {
        self.has_round_shapes |= matches!(
            shape.geometry(),
            Geometry::Collider(Collider::Sphere { .. } | Collider::Capsule { .. }, _)
        );
        self.next_id = id.index() + 1;
        if zero != Origin::ZERO {
            self.mesh_origins.insert(id, zero);
        }
    }

    pub fn set_transform(&mut self, id: u32, placement: Placement) -> PyResult<Placed> {
        self.shape(id)?;
        let zero = self.mesh_origin(id);
        let transform = placement.transform(zero, self.origin)?;
        self.scene.set_transform(ShapeId::new(id), transform).or_raise()?;
        Ok((id, self.is_coarse(Bounds::around([placement.apply(zero.position())]))))
    }

    /// Puts `mesh`, whose vertices were measured from `zero`, in the place of another.
    pub fn set_mesh(&mut self, id: u32, mesh: Mesh, zero: Origin) -> PyResult<()> {
        let (shape, old_zero) = (self.shape(id)?, self.mesh_origin(id));
        let mut transform = shape.transform().unwrap_or_default();
        if zero != old_zero {
            let shift = DVec3::from(zero.position()) - DVec3::from(old_zero.position());
            transform = transform.with_position(Placement::of(&transform).apply(shift).as_vec3());
        }
        let shape = like(shape, Geometry::Mesh(mesh, transform));
        self.scene.replace(ShapeId::new(id), shape).or_raise()?;
        self.mesh_origins.insert(ShapeId::new(id), zero);
        Ok(())
    }

    pub fn remove(&mut self, id: u32) -> PyResult<()> {
        self.shape(id)?;
        let id = ShapeId::new(id);
        self.scene.remove(id).or_raise()?;
        self.mesh_origins.remove(&id);
        if let Some(planes) = &mut self.early_planes {
            planes.remove(&id);
        }
        Ok(())
    }

    fn is_coarse(&self, bounds: Bounds) -> bool {
        let needed = bounds.map(|corner| corner - DVec3::from(self.origin.position())).origin();
        !self.is_origin_given && needed.position().iter().any(|it| it.abs() > COARSE)
    }
}
