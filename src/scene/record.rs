//! Shapes as the traversal reads them, on the host and on the device. Twin of `shaders/shape.wgsl`.

use bytemuck::{NoUninit, Pod, Zeroable};

use super::collider_frame::ColliderFrame;
use super::{Geometry, Heightfield, Instance, Material, Mesh, Pose, Shape};
use crate::error::Flaw;
use crate::geometry::double::{self, Vector, narrow, widen};
use crate::geometry::rounding::{sizes_at, turn_sizes};
use crate::geometry::vector::{dot, max_abs, sub};
use crate::geometry::{Bounds, Collider, Plane, Ray, Rect, Transform, WorldRect, matrix};

/// An infinite plane. These stay outside the BVH.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PlaneRecord {
    pub plane: Plane,
    pub id: u32,
    pub layers: u32,
    pub order: i32,
    pub material: Material,
}

/// What a shape in the tree is.
#[derive(Clone, Copy, Debug, NoUninit)]
#[repr(u32)]
pub(crate) enum ShapeKind {
    Rect = 0,
    /// An instance of one, or of a heightfield.
    Mesh = 1,
    /// A sphere is one with no shaft.
    Capsule = 2,
    Box = 3,
}

/// A shape in the tree.
#[derive(Clone, Copy, Debug, NoUninit)]
#[repr(C, align(16))]
pub(crate) struct ShapeRecord {
    /// A [`WorldRect`], a [`MeshFrame`] or a [`ColliderFrame`], as `kind` says.
    pub body: [f32; 22],
    pub kind: ShapeKind,
    /// The slot of the clipping rectangle, or `NO_CLIP`.
    pub clip: u32,
    pub id: u32,
    pub layers: u32,
    pub order: i32,
    pub material: Material,
}

/// The way from the world into an instance.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct MeshFrame {
    /// The inverse matrix by rows, each followed by one coordinate of the position.
    pub rows: [[f32; 4]; 3],
    /// The quads at which a device has the mesh's nodes and packs. They are set on the way there.
    pub first_quads: [u32; 2],
    /// The node there at which a search for one hit starts. It too is set on the way.
    pub split_root: u32,
    /// The largest coordinate in the mesh's tree.
    pub magnitude: f32,
    /// The sizes that the position adds to those of a point, in the mesh's space.
    pub placement: [f32; 3],
    /// 1, or 0 if it stands where its vertices are, so that placing it rounded nothing.
    pub is_moved: f32,
    /// The most that `rows` magnify the largest coordinate of a vector by.
    pub gain: f32,
    /// The largest of `placement`.
    pub placed: f32,
}

impl MeshFrame {
    /// It is set in the `split_root` of a heightfield.
    #[cfg_attr(not(own_device), allow(dead_code, reason = "only a device needs it"))]
    pub const IS_FIELD: u32 = 1 << 30;

    /// The ray in the mesh's space. It is not normalised, so `t` means the same in both.
    #[inline]
    pub fn localize(&self, ray: &Ray) -> Ray {
        let turn = |v: [f32; 3]| self.rows.map(|[x, y, z, _]| dot([x, y, z], v));
        let offset = sub(ray.origin(), self.rows.map(|row| row[3]));
        Ray::from_raw(turn(offset), turn(ray.direction()))
    }

    /// A function from points of the mesh's tree to those of the world.
    pub fn to_world(self) -> impl Fn(Vector) -> Vector {
        let columns = matrix::inverse_rows(&self.rows.map(|[x, y, z, _]| widen([x, y, z])));
        let position = widen(self.rows.map(|row| row[3]));
        move |local| double::add(position, double::along(&columns, local))
    }

    /// The [sizes](crate::geometry::rounding) of the point at `t` in the mesh's space, without the
    /// `placement`.
    #[inline]
    pub fn sizes_at(&self, ray: &Ray, t: f32) -> [f32; 3] {
        turn_sizes(&self.rows, sizes_at(ray, t, self.rows.map(|row| row[3])))
    }
}

impl ShapeRecord {
    pub const NO_CLIP: u32 = u32::MAX;

    #[inline]
    pub fn rect(&self) -> &WorldRect {
        bytemuck::cast_ref(&self.body)
    }

    #[inline]
    pub fn mesh_frame(&self) -> &MeshFrame {
        bytemuck::cast_ref(&self.body)
    }

    #[inline]
    pub fn collider_frame(&self) -> &ColliderFrame {
        bytemuck::cast_ref(&self.body)
    }
}

/// A shape that has passed its checks.
#[allow(clippy::large_enum_variant, reason = "it only passes from the check to the store")]
pub(super) enum Packed {
    Plane(PlaneRecord),
    Bounded(ShapeRecord, Body),
}

impl Packed {
    pub fn new(shape: &Shape, id: u32, clip: u32) -> Result<Self, Flaw> {
        let (layers, order, material) = (shape.layers(), shape.order(), Material::of(shape)?);
        let (kind, transform) = match shape.geometry() {
            &Geometry::Plane(plane) => {
                Flaw::check_finite("normal", &plane.normal())?;
                Flaw::check_finite("distance", &[plane.distance()])?;
                return Ok(Self::Plane(PlaneRecord { plane, id, layers, order, material }));
            }
            Geometry::Rect(rect) => (ShapeKind::Rect, &rect.transform()),
            Geometry::Mesh(_, transform) | Geometry::Heightfield(_, transform) => {
                (ShapeKind::Mesh, transform)
            }
            Geometry::Collider(Collider::Box { .. }, transform) => (ShapeKind::Box, transform),
            Geometry::Collider(_, transform) => (ShapeKind::Capsule, transform),
        };
        let body = Body::new(shape.geometry(), transform)?;
        Ok(Self::Bounded(
            ShapeRecord { body: body.words, kind, clip, id, layers, order, material },
            body,
        ))
    }
}

/// All of a shape that follows from its transform.
#[derive(Default)]
pub(super) struct Body {
    pub words: [f32; 22],
    /// `None` if nothing can hit it.
    pub bounds: Option<Bounds>,
    /// The copy that stands in for its mesh.
    pub baked: Option<Mesh>,
}

impl Body {
    /// That of `geometry` if it were at `transform`.
    pub fn new(geometry: &Geometry, transform: &Transform) -> Result<Self, Flaw> {
        match geometry {
            Geometry::Plane(_) => {
                Err(Flaw::new("transform", "does not apply to a plane; replace the plane instead"))
            }
            Geometry::Rect(rect) => Self::of_rect(&rect.with_transform(*transform)),
            Geometry::Mesh(mesh, _) | Geometry::Heightfield(Heightfield(mesh), _) => {
                Self::of_mesh(mesh, transform)
            }
            Geometry::Collider(collider, _) => Self::of_collider(collider, transform),
        }
    }

    fn of_rect(rect: &Rect) -> Result<Self, Flaw> {
        rect.check()?;
        let (world, corners) = (WorldRect::new(rect), rect.corners());
        let extreme = |pick: fn(f64, f64) -> f64| {
            [0, 1, 2].map(|i| corners.iter().fold(corners[0][i], |most, it| pick(most, it[i])))
        };
        let bounds = between([extreme(f64::min), extreme(f64::max)])?;
        Ok(Self {
            words: bytemuck::cast(world),
            bounds: world.can_be_hit().then_some(bounds),
            baked: None,
        })
    }

    fn of_mesh(mesh: &Mesh, transform: &Transform) -> Result<Self, Flaw> {
        transform.check()?;
        let Some(instance) = Instance::new(mesh, transform)? else { return Ok(Self::default()) };
        let (inverse, position) = (instance.inverse_rows.map(narrow), narrow(instance.position));
        let rows = [0, 1, 2].map(|i| [inverse[i][0], inverse[i][1], inverse[i][2], position[i]]);
        let met = instance.baked.as_ref().unwrap_or(mesh);
        let (bounds, own) = (between(instance.extremes(met))?, met.0.tree().top().bounds());
        let placement = turn_sizes(&rows, position.map(|it| 0.5 * it.abs()));
        let words = bytemuck::cast(MeshFrame {
            rows,
            magnitude: max_abs(own.min).max(max_abs(own.max)),
            placement,
            gain: max_abs(turn_sizes(&rows, [1.0; 3])),
            placed: max_abs(placement),
            is_moved: (!instance.is_in_place()).into(),
            ..MeshFrame::zeroed()
        });
        Ok(Self { words, bounds: Some(bounds), baked: instance.baked })
    }

    fn of_collider(collider: &Collider, transform: &Transform) -> Result<Self, Flaw> {
        collider.check()?;
        transform.check()?;
        let Some(pose) = Pose::new(collider, transform) else { return Ok(Self::default()) };
        let bounds = between([
            double::sub(pose.position, pose.reach),
            double::add(pose.position, pose.reach),
        ])?;
        Ok(Self {
            words: bytemuck::cast(ColliderFrame::new(&pose)),
            bounds: Some(bounds),
            baked: None,
        })
    }
}

#[inline]
fn between(extremes: [Vector; 2]) -> Result<Bounds, Flaw> {
    Bounds::between(extremes).ok_or_else(Flaw::beyond_f32)
}
