//! Scalar geometry. It is the reference that the SIMD code and the shaders follow.

mod aabb;
mod affine;
pub(crate) mod ballot;
mod bounds;
mod camera;
mod collider;
pub(crate) mod double;
pub(crate) mod matrix;
mod near_miss;
mod origin;
mod plane;
pub(crate) mod planes;
mod proximity;
mod ray;
mod rays;
mod rect;
pub(crate) mod rounding;
mod transform;
mod triangle;
pub mod vector;

pub(crate) use aabb::Aabb;
pub(crate) use affine::Affine;
pub(crate) use bounds::Bounds;
pub use camera::{Camera, Depth, MatrixCamera, UnityCamera};
pub(crate) use camera::{Lens, PixelGrid};
pub use collider::Collider;
pub(crate) use origin::FAR;
pub use origin::Origin;
pub(crate) use plane::PARALLEL_LIMIT;
pub use plane::Plane;
pub use planes::{OwnedPlanes, Planes};
pub(crate) use proximity::{Foot, Piece, gap_to_capsule, on_triangle};
pub use ray::Ray;
#[cfg(own_device)]
pub(crate) use rays::DirectionTable;
pub(crate) use rays::{
    Cells, Fan, GRAZING, Light, PROBE_DIRECTION, Placed, RayGen, SortedDirections, in_compact_runs,
    is_in_order, neighbours_together, places_in, segment,
};
pub use rays::{Facing, FanDirections, FanOrigin, Grid, OwnedRays, Positions, RayFilter, Rays};
pub use rect::Rect;
pub(crate) use rect::WorldRect;
pub(crate) use rounding::{Ends, OpenEnds};
pub use transform::Transform;
pub(crate) use triangle::{BLENDING, NEAR, ShearedRay};

/// Where a ray meets one surface.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Crossing {
    pub t: f32,
    pub uv: [f32; 2],
    pub front: bool,
}
