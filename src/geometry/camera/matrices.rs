use std::array::from_fn;

use super::Camera;
use super::lens::Frustum;
use crate::error::{Flaw, Result};
use crate::geometry::double::{self, Vector};
use crate::geometry::matrix;

/// The depths that a projection gives its near and far planes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Depth {
    /// The near plane is at 0.
    Standard,
    /// The near plane is at 1: reverse-Z, as in Bevy.
    Reversed,
    /// The near plane is at −1 and the far plane at 1, as in OpenGL, three.js and Unity's
    /// `projectionMatrix`.
    OpenGl,
}

/// Builds a [`Camera`] from view and projection matrices. Start with [`Camera::matrices`].
///
/// The projection may be perspective or orthographic, of either handedness, off-centre, and
/// without a far plane.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct MatrixCamera {
    view: [f32; 16],
    projection: [f32; 16],
    depth: Depth,
    viewport: [f32; 4],
    scale_factor: f32,
}

impl MatrixCamera {
    pub(super) fn new(
        view: [f32; 16],
        projection: [f32; 16],
        depth: Depth,
        viewport: [f32; 4],
    ) -> Self {
        Self { view, projection, depth, viewport, scale_factor: 1.0 }
    }

    /// Sets the physical pixels in one unit of a screen point: the window's DPI scale.
    pub fn scale_factor(self, scale_factor: f32) -> Self {
        Self { scale_factor, ..self }
    }

    pub(crate) fn with_view(self, view: [f32; 16]) -> Self {
        Self { view, ..self }
    }

    /// Makes the camera.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid), naming the field, for a non-finite value, an
    /// empty viewport, a singular matrix, an oblique near plane, or a perspective matrix that
    /// contradicts the stated [`Depth`].
    pub fn build(&self) -> Result<Camera> {
        self.camera().map_err(|flaw| flaw.of("camera"))
    }

    fn camera(&self) -> Result<Camera, Flaw> {
        Flaw::check_finite("view", &self.view)?;
        Flaw::check_finite("projection", &self.projection)?;
        Flaw::check_positive("scale_factor", self.scale_factor)?;
        let (axes, position) = invert_view(rows(&self.view))?;
        let frustum = unproject(rows(&self.projection), self.depth)?;
        let mut camera = frustum.into_camera(&axes, position, self.viewport, false)?;
        camera.lens.scale_factor = self.scale_factor;
        Ok(camera)
    }
}

fn rows(column_major: &[f32; 16]) -> [[f64; 4]; 4] {
    from_fn(|row| from_fn(|column| column_major[4 * column + row].into()))
}

/// The camera's axes and position in the world.
fn invert_view(view: [[f64; 4]; 4]) -> Result<([Vector; 3], Vector), Flaw> {
    // A matrix that was inverted in f32 is affine only to within rounding.
    let [x, y, z, w] = view[3];
    if double::length([x, y, z]) > 1e-6 || (w - 1.0).abs() > 1e-3 {
        let problem = "does not end in the row 0, 0, 0, 1; pass an affine matrix, column-major";
        return Err(Flaw::new("view", problem));
    }
    let linear: [Vector; 3] = from_fn(|row| from_fn(|column| view[row][column] / w));
    let (adjugate, determinant) = (matrix::cofactors(&linear), matrix::determinant(&linear));
    if determinant.abs() <= 1e-7 * linear.map(double::length).iter().product::<f64>() {
        return Err(Flaw::new("view", "is singular; pass the inverse of the camera's transform"));
    }
    let axes = adjugate.map(|axis| double::scale(axis, determinant.recip()));
    Ok((axes, double::along(&axes, from_fn(|row| -view[row][3] / w))))
}

fn unproject(projection: [[f64; 4]; 4], depth: Depth) -> Result<Frustum, Flaw> {
    let [x_row, y_row, [zx, zy, zz, z1], [wx, wy, wz, w1]] = projection;
    if [zx, zy, wx, wy] != [0.0; 4] {
        let problem = "has an oblique near plane, or is not column-major; pass the plain \
                       projection, without the view or a clip plane folded in";
        return Err(Flaw::new("projection", problem));
    }
    let determinant = x_row[0] * y_row[1] - x_row[1] * y_row[0];
    if determinant == 0.0 || zz * w1 == z1 * wz {
        return Err(Flaw::new("projection", "is singular; give it a width, a height and a depth"));
    }

    let view_z = |depth: f64| (depth * w1 - z1) / (zz - depth * wz);
    let (near, far) = match depth {
        Depth::Standard => (view_z(0.0), view_z(1.0)),
        Depth::Reversed => (view_z(1.0), view_z(0.0)),
        Depth::OpenGl => (view_z(-1.0), view_z(1.0)),
    };
    let (near_w, far_w) = (wz * near + w1, wz * far + w1);
    let perspective = wz != 0.0;
    if perspective && (!near_w.is_finite() || near_w <= 0.0 || (0.0..=near_w).contains(&far_w)) {
        let problem = format!(
            "is {depth:?}, which puts this projection's near plane beyond its far plane; state \
             the other depth"
        );
        return Err(Flaw::new("depth", problem));
    }
    let forward = if perspective { wz.signum() } else { (far - near).signum() };
    // Some infinite projections put the far plane just past infinity, which is behind the eye.
    let depth_range = if perspective && far_w < 0.0 { f64::INFINITY } else { (far - near).abs() };

    let solve = |x: f64, y: f64, z: f64| {
        [
            (y_row[1] * x - x_row[1] * y) / determinant,
            (x_row[0] * y - y_row[0] * x) / determinant,
            z,
        ]
    };
    // The view-space points (`one` is 1) or vectors (0) at this z that project to each x and y.
    let slice = |z: f64, one: f64| {
        let w = wz * z + w1 * one;
        let centre = solve(-x_row[2] * z - x_row[3] * one, -y_row[2] * z - y_row[3] * one, z);
        [centre, solve(w, 0.0, 0.0), solve(0.0, w, 0.0)]
    };
    Ok(Frustum { origin: slice(near, 1.0), direction: slice(forward, 0.0), depth_range })
}
