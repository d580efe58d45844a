//! What a fan keeps between casts: its directions, and how each origin turns them.

use bytemuck::cast_slice_mut;
use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray2};
use planecast::named::Spec;
use planecast::{FanOrigin, Vectors, WorldDirections};
use pyo3::prelude::*;

use crate::errors::{OrRaise, raise_for_row};
use crate::needs;
use crate::process::Workers;
use crate::vectors::{Floats, Rows};

/// The engine sorts them once, and a device keeps them, for as long as this lives.
#[pyclass(frozen, module = "planecast._core")]
pub struct Directions(pub WorldDirections);

#[pymethods]
impl Directions {
    #[new]
    fn new(
        py: Python<'_>,
        directions: Floats<'_>,
        weights: Option<PyReadonlyArray1<'_, f32>>,
    ) -> PyResult<Self> {
        let (rows, weights) =
            (directions.rows(), weights.as_ref().map(|it| it.as_slice()).transpose()?);
        let _claim = needs::directions(rows.count()).claim()?;
        Workers::Caller.detach(py, || WorldDirections::from_raw(rows, weights).or_raise()).map(Self)
    }
}

/// Writes the engine's `FanOrigin` for each row of `given`, which is a normal or a quaternion. The
/// normal of one of the `sensors` of an exposure may be zero.
#[pyfunction]
pub fn turns(
    py: Python<'_>,
    name: &str,
    given: PyReadonlyArray2<'_, f32>,
    mut out: PyReadwriteArray2<'_, f32>,
) -> PyResult<()> {
    let kind = Spec::new(if name == "sensors" { "exposure" } else { "any" }).or_raise()?.kind;
    let (width, given) = (given.as_array().ncols(), given.as_slice()?);
    let out: &mut [FanOrigin] = cast_slice_mut(out.as_slice_mut()?);
    Workers::Caller.detach(py, || {
        for (row, (it, place)) in given.chunks(width).zip(out).enumerate() {
            let locate = |error| raise_for_row(name, format!("origin {row}"), error);
            *place = kind.turn(it).map_err(locate)?;
        }
        Ok(())
    })
}

/// Directions that each have a turn of their own, for rays of a fan that are spelled out.
pub struct Turned<'a>(pub Rows<'a>, pub &'a [FanOrigin]);

impl Vectors for Turned<'_> {
    fn count(&self) -> usize {
        self.0.count()
    }

    fn vector(&self, row: usize) -> [f64; 3] {
        self.1[row].ray(self.0.vector(row).map(|it| it as f32)).direction().map(f64::from)
    }

    fn is_single(&self) -> bool {
        true
    }
}
