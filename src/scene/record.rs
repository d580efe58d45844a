//! Shapes as the traversal reads them, on the host and on the device. Twin of `shaders/shape.wgsl`.

use bytemuck::{NoUninit, Pod, Zeroable};

use super::bvh::Summary;
use super::mesh_table::MeshOffset;
use super::{Geometry, Mesh, Shape};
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
    /// The inverse rotation and scale by rows, each followed by one coordinate of the position.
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
    /// The box is `None` if nothing can hit the shape.
    Bounded(ShapeRecord, Option<Bounds>),
}

impl Packed {
    pub fn new(shape: &Shape, id: u32, clip: u32) -> Result<Self, Flaw> {
        let (layers, order) = (shape.layers(), shape.order());
        let (kind, (body, bounds)) = match shape.geometry() {
            &Geometry::Plane(plane) => {
                Flaw::check_finite("normal", &plane.normal())?;
                Flaw::check_finite("distance", &[plane.distance()])?;
                return Ok(Self::Plane(PlaneRecord { plane, id, layers, order, padding: 0 }));
            }
            Geometry::Rect(rect) => (ShapeKind::Rect, pack_rect(rect)?),
            Geometry::Mesh(mesh, transform) => (ShapeKind::Mesh, pack_mesh(mesh, transform)?),
        };
        Ok(Self::Bounded(ShapeRecord { body, kind, clip, id, layers, order, padding: 0 }, bounds))
    }
}

type Body = ([f32; 22], Option<Bounds>);

fn pack_rect(rect: &Rect) -> Result<Body, Flaw> {
    rect.check()?;
    let world = WorldRect::new(rect);
    let bounds = Bounds::around_corners(rect.corners()).ok_or_else(too_large)?;
    Ok((bytemuck::cast(world), world.can_be_hit().then_some(bounds)))
}

fn pack_mesh(mesh: &Mesh, transform: &Transform) -> Result<Body, Flaw> {
    transform.check()?;
    let (inverse, position) = (transform.inverse_rows().map(narrow), transform.position());
    let rows = [0, 1, 2].map(|i| [inverse[i][0], inverse[i][1], inverse[i][2], position[i]]);
    let body = bytemuck::cast(MeshFrame { rows, ..MeshFrame::zeroed() });

    let has_volume = transform.scale().iter().all(|scale| scale.recip().is_finite());
    if !has_volume || mesh.triangles().is_empty() {
        return Ok((body, None));
    }
    // The boxes one level down fit a rotated mesh more tightly than its own box.
    let corners = mesh.0.nodes[0].children().flat_map(|child| child.bounds.corners());
    let bounds = Bounds::around_corners(corners.map(widen).map(transform.local_to_world()));
    Ok((body, Some(bounds.ok_or_else(too_large)?)))
}

fn too_large() -> Flaw {
    Flaw::new(
        "scale",
        "takes the shape beyond the range of f32; shrink it, or the shape's size, vertices or position",
    )
}
