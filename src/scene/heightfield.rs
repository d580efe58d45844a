use std::fmt;

use super::mesh::Field;
use super::{Mesh, Shape};
use crate::error::Result;
use crate::geometry::Transform;
use crate::stop::Stop;

/// Terrain: a grid of heights, with z up. Clones share the data.
///
/// It is hit exactly as the [`Mesh`] is whose vertex in row `i` and column `j` lies at
/// `(j·sx, i·sy, height)`, but takes under 6 bytes a cell. Cell `(i, j)` is cut from `[i, j]` to
/// `[i + 1, j + 1]` into the primitive `2·(i·(columns − 1) + j)`, which has `[i, j + 1]`, and the next.
/// Its front is up. A triangle with a NaN corner is a hole.
///
/// ```
/// use planecast::{Heightfield, Query, Ray, Scene, Transform};
///
/// let slope = Heightfield::new([0.0, 1.0, 2.0, 0.0, 1.0, 2.0], 3, [10.0, 10.0])?;
/// let mut scene = Scene::new();
/// scene.add(slope.placed(Transform::IDENTITY))?;
/// let down = Ray::new([15.0, 2.0, 9.0], [0.0, 0.0, -1.0]);
/// let hit = scene.raycast(&down, &Query::new(), |_, _| true)?.unwrap();
/// assert_eq!((hit.t(), hit.primitive()), (7.5, 2));
/// # Ok::<(), planecast::Error>(())
/// ```
#[derive(Clone)]
pub struct Heightfield(pub(crate) Mesh);

impl Heightfield {
    /// The most heights that one may have.
    pub const MOST_SAMPLES: usize = super::mesh::field::MOST_SAMPLES;

    /// Takes `heights` row by row, with so many `columns`. `spacing` is the step in x from one column to
    /// the next, and in y from one row to the next. For a raster with north up, the second is negative.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) for fewer than 2 rows or columns, more than 2²⁰ of
    /// either or 2²⁹ samples, a spacing of 0, or a height beyond ±10³⁰.
    pub fn new(heights: impl Into<Vec<f32>>, columns: usize, spacing: [f32; 2]) -> Result<Self> {
        Self::until(heights.into(), columns, spacing, Stop::NEVER)
    }

    /// As [`new`](Self::new), unless it is stopped.
    pub(crate) fn until(
        heights: Vec<f32>,
        columns: usize,
        spacing: [f32; 2],
        stop: Stop<'_>,
    ) -> Result<Self> {
        let field = Field::new(heights, columns, spacing, stop);
        Ok(Self(Mesh::of_field(field.map_err(|flaw| flaw.of("heightfield"))?)))
    }

    /// A shape that puts it at `transform`, which may mirror, stretch or shear it, or flatten its heights.
    ///
    /// A scene refuses one that is flattened in another way, or sheared almost flat.
    pub fn placed(&self, transform: Transform) -> Shape {
        self.0.placed(transform)
    }

    /// The heights, row by row.
    pub fn heights(&self) -> &[f32] {
        self.field().heights()
    }

    /// The number of samples in a row.
    pub fn columns(&self) -> usize {
        self.field().layout.columns as usize
    }

    /// The number of rows of samples.
    pub fn rows(&self) -> usize {
        self.field().layout.rows as usize
    }

    /// The steps in x and in y.
    pub fn spacing(&self) -> [f32; 2] {
        self.field().layout.spacing
    }

    /// The corners of a primitive, in the order that a hit's `uv` takes them. `None` for a hole.
    pub fn corners(&self, primitive: u32) -> Option<[[f32; 3]; 3]> {
        self.field().corners(primitive)
    }

    /// The bytes that it takes on the host, and on each device that casts against it.
    pub fn bytes(&self) -> usize {
        self.0.device_bytes()
    }

    pub(crate) fn field(&self) -> &Field {
        self.0.0.field().expect("it was made of a field")
    }
}

impl fmt::Debug for Heightfield {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Heightfield")
            .field("rows", &self.rows())
            .field("columns", &self.columns())
            .field("spacing", &self.spacing())
            .finish()
    }
}
