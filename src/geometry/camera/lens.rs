//! The one form that every camera is reduced to. Twin of `shaders/camera.wgsl`.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::Camera;
use crate::error::Flaw;
use crate::geometry::Ray;
use crate::geometry::double::{self, Vector};
use crate::geometry::vector::magnitude;

/// Keeps a pixel's index within u32.
const MAX_VIEWPORT_SIDE: f32 = 65_535.0;
/// Keeps pixel centres exact in f32.
const MAX_VIEWPORT_OFFSET: f32 = 4_000_000.0;

/// A ray's origin and direction as affine functions of the pixel.
///
/// No matrix is inverted for each ray, and the direction never involves the camera's position, so
/// it does not jitter far from the world's origin.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Lens {
    /// The value at `centre`, then its change for one pixel in x, and in y. Each is padded to 4.
    pub origin: [[f32; 4]; 3],
    /// As `origin`, and not yet normalised.
    pub direction: [[f32; 4]; 3],
    /// Min x, min y, max x, max y.
    pub viewport: [f32; 4],
    pub centre: [f32; 2],
    pub scale_factor: f32,
    /// Lengths of `direction` from the near plane to the far one, or 0 if there is no far plane.
    pub depth_range: f32,
}

impl Lens {
    pub const OVERLAY: Self = Self {
        origin: [[0.0, 0.0, -100.0, 0.0], [1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]],
        direction: [[0.0, 0.0, 1.0, 0.0], [0.0; 4], [0.0; 4]],
        viewport: [f32::MIN, f32::MIN, f32::MAX, f32::MAX],
        centre: [0.0; 2],
        scale_factor: 1.0,
        depth_range: 0.0,
    };

    /// [`Lens::pixel_ray`] for a point in the caller's units.
    #[inline]
    pub fn point_ray(&self, point: [f32; 2]) -> (Ray, f32) {
        self.pixel_ray([point[0] * self.scale_factor, point[1] * self.scale_factor])
    }

    /// The ray through a physical pixel and its `t` at the far plane, or −1 outside the viewport.
    #[inline]
    pub fn pixel_ray(&self, pixel: [f32; 2]) -> (Ray, f32) {
        let (x, y) = (pixel[0] - self.centre[0], pixel[1] - self.centre[1]);
        let affine = |[at_centre, per_x, per_y]: &[[f32; 4]; 3]| {
            [0, 1, 2].map(|i| at_centre[i] + (per_x[i] * x + per_y[i] * y))
        };
        let direction = affine(&self.direction);
        let length = magnitude(direction);
        let ray = Ray::from_raw(affine(&self.origin), direction.map(|value| value / length));

        let inside = (0..2).all(|i| (self.viewport[i]..self.viewport[i + 2]).contains(&pixel[i]));
        let far = if self.depth_range > 0.0 { self.depth_range * length } else { f32::INFINITY };
        (ray, if inside { far } else { -1.0 })
    }
}

/// A run of a viewport's pixels, counted from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PixelGrid {
    /// The centre of the top left pixel.
    pub top_left: [f32; 2],
    /// The change in y from one row to the next: 1 or −1.
    pub row_step: f32,
    pub columns: u32,
    pub start: u32,
    pub len: u32,
}

impl PixelGrid {
    #[inline]
    pub fn centre(&self, index: usize) -> [f32; 2] {
        let index = self.start + index as u32;
        let (column, row) = (index % self.columns, index / self.columns);
        [self.top_left[0] + column as f32, self.top_left[1] + row as f32 * self.row_step]
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        Self { start: self.start + range.start as u32, len: range.len() as u32, ..*self }
    }

    /// The pixels whose centres lie in the half-open `viewport`.
    fn new(viewport: [f32; 4], y_points_up: bool) -> Result<Self, Flaw> {
        Flaw::check_finite("viewport", &viewport)?;
        let [x, y, width, height] = viewport;
        let refuse = |rule: &str| Err(Flaw::new("viewport", format!("is {viewport:?}; {rule}")));
        if width.max(height) > MAX_VIEWPORT_SIDE || x.abs().max(y.abs()) > MAX_VIEWPORT_OFFSET {
            return refuse(&format!(
                "keep its sides within {MAX_VIEWPORT_SIDE} pixels and its offset within \
                 {MAX_VIEWPORT_OFFSET}"
            ));
        }
        let first_centre = |edge: f32| ((f64::from(edge) - 0.5).ceil() + 0.5) as f32;
        let [left, low, right, high] = [x, y, x + width, y + height].map(first_centre);
        if right <= left || high <= low {
            return refuse("it is empty, so give (x, y, width, height) covering at least a pixel");
        }
        let (columns, rows) = ((right - left) as u32, (high - low) as u32);
        let (top, row_step) = if y_points_up { (high - 1.0, -1.0) } else { (low, 1.0) };
        let len = columns.saturating_mul(rows);
        Ok(Self { top_left: [left, top], row_step, columns, start: 0, len })
    }
}

/// A camera's rays in its own space, as affine functions of a point in [−1, 1]² with y up.
pub(super) struct Frustum {
    /// The value at the centre, then its change for one unit in x, and in y.
    pub origin: [Vector; 3],
    pub direction: [Vector; 3],
    /// Lengths of `direction` from the near plane to the far one, which may be infinite.
    pub depth_range: f64,
}

impl Frustum {
    /// Moves the frustum into the world and maps `viewport` onto it.
    pub fn into_camera(
        self,
        axes: &[Vector; 3],
        position: Vector,
        viewport: [f32; 4],
        y_points_up: bool,
    ) -> Result<Camera, Flaw> {
        let pixels = PixelGrid::new(viewport, y_points_up)?;
        let [x, y, width, height] = viewport;
        let y_sign = if y_points_up { 1.0 } else { -1.0 };
        let per_pixel = [1.0, 2.0 / f64::from(width), y_sign * 2.0 / f64::from(height)];
        let to_world = |terms: [Vector; 3], factor: f64| {
            [0, 1, 2].map(|i| double::scale(double::along(axes, terms[i]), per_pixel[i] * factor))
        };
        let mut origin = to_world(self.origin, 1.0);
        origin[0] = double::add(origin[0], position);
        // A direction near length 1 cannot overflow or underflow when it is normalised.
        let length = double::length(double::along(axes, self.direction[0]));
        let direction = to_world(self.direction, length.recip());

        let pack = |terms: [Vector; 3]| terms.map(double::narrow).map(|[x, y, z]| [x, y, z, 0.0]);
        let depth_range = (self.depth_range * length) as f32;
        let lens = Lens {
            origin: pack(origin),
            direction: pack(direction),
            viewport: [x, y, x + width, y + height],
            centre: [x + 0.5 * width, y + 0.5 * height],
            scale_factor: 1.0,
            depth_range: if depth_range < 1e30 { depth_range.max(f32::MIN_POSITIVE) } else { 0.0 },
        };
        let corners = [[x, y], [x + width, y + height]];
        if !corners.iter().all(|&corner| lens.pixel_ray(corner).0.is_valid()) {
            return Err(Flaw::new(
                "projection",
                "gives rays too large for f32; use smaller values",
            ));
        }
        Ok(Camera { lens, pixels: Some(pixels) })
    }
}
