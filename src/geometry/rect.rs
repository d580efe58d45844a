use std::array::from_fn;

use super::double::{self, Vector, narrow, widen};
use super::rounding::ROUNDING;
use super::vector::{dot, max_abs, normalize, rotate, sub};
use super::{Crossing, Ends, OpenEnds, Plane, Ray, Transform, matrix};
use crate::error::Flaw;

/// The cosine between the axes that a long chain of f32 rotations may leave.
const MOST_SHEAR: f64 = 1e-5;

/// A rectangle in its local xy plane, like Unity's `RectTransform`. Its front faces local −z.
///
/// ```
/// use planecast::{Camera, Rect, Transform};
///
/// let button = Rect::new([200.0, 80.0]).with_transform(Transform::at([300.0, 250.0, 0.0]));
/// let click = Camera::overlay().ray([320.0, 240.0]);
/// assert!(button.contains(&click));
/// assert_eq!(button.local_point(&click), Some([20.0, -10.0]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    size: [f32; 2],
    pivot: [f32; 2],
    padding: [f32; 4],
    transform: Transform,
}

impl Rect {
    /// A rectangle of this width and height, centred on the origin.
    pub fn new(size: impl Into<[f32; 2]>) -> Self {
        Self {
            size: size.into(),
            pivot: [0.5; 2],
            padding: [0.0; 4],
            transform: Transform::IDENTITY,
        }
    }

    /// Sets the point that sits at the position: (0, 0) is the bottom left and (1, 1) the top right.
    #[must_use]
    pub fn with_pivot(self, pivot: impl Into<[f32; 2]>) -> Self {
        Self { pivot: pivot.into(), ..self }
    }

    /// Shrinks the area that can be hit by (left, bottom, right, top). Negative values grow it.
    #[must_use]
    pub fn with_padding(self, padding: impl Into<[f32; 4]>) -> Self {
        Self { padding: padding.into(), ..self }
    }

    /// Places the rectangle. The z scale is ignored. A scene refuses a matrix whose x and y axes are
    /// not perpendicular.
    #[must_use]
    pub fn with_transform(self, transform: Transform) -> Self {
        Self { transform, ..self }
    }

    /// The width and height.
    pub fn size(&self) -> [f32; 2] {
        self.size
    }

    /// The pivot, as a share of the size.
    pub fn pivot(&self) -> [f32; 2] {
        self.pivot
    }

    /// The padding: left, bottom, right, top.
    pub fn padding(&self) -> [f32; 4] {
        self.padding
    }

    /// Where the rectangle is.
    pub fn transform(&self) -> Transform {
        self.transform
    }

    /// Where `ray` meets the rectangle's infinite plane: Unity's
    /// `ScreenPointToWorldPointInRectangle`, bit for bit.
    ///
    /// As in Unity the size plays no part, the rotation is not normalised, and a ray that starts
    /// in the plane gives its own origin.
    pub fn world_point(&self, ray: &Ray) -> Option<[f32; 3]> {
        let position = self.transform.position();
        let back = rotate(self.frame().rotation(), [0.0, 0.0, -1.0]);
        let plane = Plane::from_normal_and_point(back, position);
        if dot(normalize(sub(position, ray.origin())), plane.normal()) == 0.0 {
            return Some(ray.point_at(0.0));
        }
        plane.raycast(ray).map(|t| ray.point_at(t))
    }

    /// [`Rect::world_point`] measured from the pivot, before scale: Unity's
    /// `ScreenPointToLocalPointInRectangle`. An axis scaled to nothing gives 0.
    pub fn local_point(&self, ray: &Ray) -> Option<[f32; 2]> {
        let offset = double::sub(widen(self.world_point(ray)?), widen(self.transform.position()));
        let rows = self.frame().inverse_rows();
        Some(from_fn(|i| double::dot(rows[i], offset) as f32))
    }

    /// Whether `ray` hits the padded area at `t >= 0`: Unity's `RectangleContainsScreenPoint`.
    ///
    /// The left and bottom edges are inside, and the right and top ones are not. Scenes use the
    /// same test.
    pub fn contains(&self, ray: &Ray) -> bool {
        let rect = WorldRect::new(self);
        ray.is_valid() && self.check().is_ok() && rect.crossing(ray, &rect.padded).is_some()
    }

    pub(crate) fn check(&self) -> Result<(), Flaw> {
        Flaw::check_finite("size", &self.size)?;
        Flaw::check_finite("pivot", &self.pivot)?;
        Flaw::check_finite("padding", &self.padding)?;
        self.transform.check()?;
        if self.transform.is_matrix() {
            let [x, y, _] = matrix::unit_columns(&self.transform.columns());
            if double::dot(x, y).abs() > MOST_SHEAR {
                let problem = "shears the rectangle; make its x and y axes perpendicular to 6 digits, \
                               or use a mesh of two triangles";
                return Err(Flaw::new("matrix", problem));
            }
        }
        Ok(())
    }

    /// Its transform as a rotation and a scale.
    pub(crate) fn frame(&self) -> Transform {
        self.transform.of_xy_plane()
    }

    /// The local area left by `padding`, as (min x, min y, max x, max y).
    pub(crate) fn area(&self, padding: [f32; 4]) -> [f64; 4] {
        from_fn(|side| {
            let (size, pivot) = (f64::from(self.size[side % 2]), f64::from(self.pivot[side % 2]));
            let padding = f64::from(padding[side]);
            if side < 2 { -pivot * size + padding } else { (1.0 - pivot) * size - padding }
        })
    }

    /// The corners of the padded area in the world.
    pub(crate) fn corners(&self) -> [Vector; 4] {
        let [left, bottom, right, top] = self.area(self.padding);
        [[left, bottom, 0.0], [right, bottom, 0.0], [left, top, 0.0], [right, top, 0.0]]
            .map(self.frame().local_to_world())
    }
}

/// A rectangle as the hit test wants it. Twin of `shaders/rect.wgsl`.
///
/// Edges are measured from the world's origin, not from the pivot. Unrotated neighbours then
/// compare one and the same number with their shared edge, and no ray falls between them.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct WorldRect {
    pub plane: Plane,
    /// The unit x and y axes, each followed by the pivot's coordinate along it.
    pub axes: [[f32; 4]; 2],
    /// Edges along those axes: min x, min y, max x, max y.
    pub padded: [f32; 4],
    pub unpadded: [f32; 4],
    /// Local units in one world unit.
    pub unscale: [f32; 2],
}

impl WorldRect {
    pub fn new(rect: &Rect) -> Self {
        let frame = rect.frame();
        let (world_axes, scale) = (frame.axes(), frame.scale());
        let position = widen(rect.transform.position());
        let axes: [_; 2] =
            from_fn(|i| narrow(double::scale(world_axes[i], scale[i].signum().into())));
        let normal = narrow(double::scale(world_axes[2], -1.0));
        let pivot = axes.map(|axis| double::dot(widen(axis), position));
        let unscale = from_fn(|i| scale[i].abs().recip());

        let has_area = (0..2).all(|i| rect.size[i] > 0.0 && f32::is_finite(unscale[i]));
        let edges = |padding: [f32; 4]| {
            let area = if has_area { rect.area(padding) } else { [0.0; 4] };
            from_fn(|side| (pivot[side % 2] + area[side] * f64::from(scale[side % 2].abs())) as f32)
        };
        Self {
            plane: Plane::from_raw(normal, -double::dot(widen(normal), position) as f32),
            axes: from_fn(|i| [axes[i][0], axes[i][1], axes[i][2], pivot[i] as f32]),
            padded: edges(rect.padding),
            unpadded: edges([0.0; 4]),
            unscale,
        }
    }

    pub fn can_be_hit(&self) -> bool {
        self.padded[0] < self.padded[2] && self.padded[1] < self.padded[3]
    }

    /// Whether an open end of `ray` lies in its plane.
    #[inline]
    pub fn holds_an_end(&self, ray: &Ray, ends: Ends) -> bool {
        let ([x, y], normal, distance) = (self.axes, self.plane.normal(), self.plane.distance());
        let is_plainly_off = || {
            let size = 2.0 * max_abs(ray.origin()) + self.position_size();
            (dot(ray.origin(), normal) + distance).abs() > ROUNDING * size
        };
        if ends.open == OpenEnds::Neither || ends.open == OpenEnds::Start && is_plainly_off() {
            return false;
        }
        let position = from_fn(|i| x[i] * x[3] + y[i] * y[3] - normal[i] * distance);
        self.plane.holds_an_end(ray, ends, position)
    }

    /// At least the distance of its position from zero.
    #[inline]
    pub fn position_size(&self) -> f32 {
        self.axes[0][3].abs() + self.axes[1][3].abs() + self.plane.distance().abs()
    }

    /// Where `ray` crosses the half-open area within `edges`, at a finite `t >= 0`.
    #[inline]
    pub fn crossing(&self, ray: &Ray, edges: &[f32; 4]) -> Option<Crossing> {
        let (crossing, is_inside) = self.plane_crossing(ray, edges)?;
        is_inside.then_some(crossing)
    }

    /// Where it crosses the plane unless it is parallel, and whether that is such a crossing.
    #[inline]
    pub fn plane_crossing(&self, ray: &Ray, edges: &[f32; 4]) -> Option<(Crossing, bool)> {
        let (t, front) = self.plane.crossing(ray)?;
        let point = ray.point_at(t);
        let [x, y] =
            [0, 1].map(|i| dot(point, [self.axes[i][0], self.axes[i][1], self.axes[i][2]]));
        let inside = (x >= edges[0]) & (y >= edges[1]) & (x < edges[2]) & (y < edges[3]);
        let uv = [(x - self.axes[0][3]) * self.unscale[0], (y - self.axes[1][3]) * self.unscale[1]];
        Some((Crossing { t: t.abs(), uv, front }, inside & (0.0..=f32::MAX).contains(&t)))
    }
}
