//! Shapes as the traversal reads them, on the host and on the device. Twin of `shaders/shape.wgsl`.

use bytemuck::{NoUninit, Pod, Zeroable};

use super::bvh::Summary;
use super::mesh_table::MeshOffset;
use super::store::Slot;
use super::{Geometry, Instance, Mesh, Shape};
use crate::error::Flaw;
use crate::geometry::double::{narrow, widen};
use crate::geometry::vector::{dot, sub};
use crate::geometry::{Bounds, Plane, Ray, Rect, Transform, WorldRect};

/// An infinite plane. These stay outside the BVH.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PlaneRecord {
    pub plane: Plane,
    pub id: u32,
    pub layers: u32,
    pub order: i32,
    pub padding: u32,
}

/// What a shape in the tree is.
#[derive(Clone, Copy, Debug, NoUninit)]
#[repr(u32)]
pub(crate) enum ShapeKind {
    Rect = 0,
    /// An instance of one.
    Mesh = 1,
}

/// A shape in the tree.
#[derive(Clone, Copy, Debug, NoUninit)]
#[repr(C, align(16))]
pub(crate) struct ShapeRecord {
    /// A [`WorldRect`] or a [`MeshFrame`], as `kind` says.
    pub body: [f32; 22],
    pub kind: ShapeKind,
    /// The slot of the clipping rectangle, or `NO_CLIP`.
    pub clip: u32,
    pub id: u32,
    pub layers: u32,
    pub order: i32,
    pub padding: u32,
}

/// The way from the world into an instance.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct MeshFrame {
    /// The inverse matrix by rows, each followed by one coordinate of the position.
    pub rows: [[f32; 4]; 3],
    pub first_node: u32,
    pub first_pack: u32,
    pub padding: [u32; 8],
}

impl MeshFrame {
    /// The ray in the mesh's space. It is not normalised, so `t` means the same in both.
    #[inline]
    pub fn localize(&self, ray: &Ray) -> Ray {
        let turn = |v: [f32; 3]| self.rows.map(|[x, y, z, _]| dot([x, y, z], v));
        let offset = sub(ray.origin(), self.rows.map(|row| row[3]));
        Ray::from_raw(turn(offset), turn(ray.direction()))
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

    pub(super) fn set_mesh_offset(&mut self, offset: MeshOffset) {
        let frame: &mut MeshFrame = bytemuck::cast_mut(&mut self.body);
        (frame.first_node, frame.first_pack) = (offset.nodes, offset.packs);
    }

    pub(super) fn summary(&self) -> Summary {
        Summary { layers: self.layers, order: self.order }
    }
}

/// A shape that has passed its checks.
pub(super) enum Packed {
    Plane(PlaneRecord),
    Bounded(ShapeRecord, Slot),
}

impl Packed {
    pub fn new(shape: &Shape, id: u32, clip: u32) -> Result<Self, Flaw> {
        let (layers, order) = (shape.layers(), shape.order());
        let (kind, (body, slot)) = match shape.geometry() {
            &Geometry::Plane(plane) => {
                Flaw::check_finite("normal", &plane.normal())?;
                Flaw::check_finite("distance", &[plane.distance()])?;
                return Ok(Self::Plane(PlaneRecord { plane, id, layers, order, padding: 0 }));
            }
            Geometry::Rect(rect) => (ShapeKind::Rect, pack_rect(rect)?),
            Geometry::Mesh(mesh, transform) => (ShapeKind::Mesh, pack_mesh(mesh, transform)?),
        };
        Ok(Self::Bounded(ShapeRecord { body, kind, clip, id, layers, order, padding: 0 }, slot))
    }
}

type Body = ([f32; 22], Slot);

fn pack_rect(rect: &Rect) -> Result<Body, Flaw> {
    rect.check()?;
    let world = WorldRect::new(rect);
    let bounds = Bounds::around_corners(rect.corners()).ok_or_else(Flaw::beyond_f32)?;
    Ok((bytemuck::cast(world), Slot { bounds: world.can_be_hit().then_some(bounds), mesh: None }))
}

fn pack_mesh(mesh: &Mesh, transform: &Transform) -> Result<Body, Flaw> {
    transform.check()?;
    let Some(instance) = Instance::new(mesh, transform)? else {
        return Ok(([0.0; 22], Slot { bounds: None, mesh: Some(mesh.clone()) }));
    };
    let (inverse, position) = (instance.inverse_rows.map(narrow), narrow(instance.position));
    let rows = [0, 1, 2].map(|i| [inverse[i][0], inverse[i][1], inverse[i][2], position[i]]);
    let body = bytemuck::cast(MeshFrame { rows, ..MeshFrame::zeroed() });

    // The boxes one level down fit a rotated mesh more tightly than its own box.
    let corners = instance.mesh.0.nodes[0].children().flat_map(|child| child.bounds.corners());
    let bounds = Bounds::around_corners(corners.map(|corner| instance.to_world(widen(corner))));
    Ok((
        body,
        Slot { bounds: Some(bounds.ok_or_else(Flaw::beyond_f32)?), mesh: Some(instance.mesh) },
    ))
}
