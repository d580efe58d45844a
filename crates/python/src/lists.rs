//! The hits of `all`, which grow with each block until NumPy takes them over.

use std::mem::take;

use numpy::IntoPyArray;
use planecast::WorldHits;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::errors::no_memory;
use crate::rows::stays_here;
use crate::snapshot::Snapshot;

#[pyclass(module = "planecast._core")]
pub struct Lists {
    records: Vec<u32>,
    rough: Vec<u32>,
    normals: Option<Vec<[f32; 3]>>,
    /// The hits that there is still memory for.
    pub room: usize,
}

impl Lists {
    pub fn append(&mut self, snapshot: &Snapshot, hits: &mut WorldHits<'_>) -> PyResult<()> {
        let len = hits.hits().len();
        let rough = grow(&mut self.rough, len * snapshot.rough_words())?;
        let normals = self.normals.as_mut().map(|all| grow(all, len)).transpose()?;
        snapshot.finish(hits, rough, normals.unwrap_or_default());
        let words: &[u32] = bytemuck::cast_slice(hits.hits());
        reserve(&mut self.records, words.len())?;
        match stays_here(len) {
            true => self.records.extend(words),
            false => self.records.par_extend(words),
        }
        self.room = self.room.saturating_sub(len);
        Ok(())
    }
}

fn reserve<T>(items: &mut Vec<T>, len: usize) -> PyResult<()> {
    items.try_reserve_exact(len).map_err(|_| no_memory("the hits"))
}

/// Adds `len` items, and returns those. Threads share the first touch of the new pages.
fn grow<T: Clone + Default + Send>(items: &mut Vec<T>, len: usize) -> PyResult<&mut [T]> {
    let first = items.len();
    reserve(items, len)?;
    match stays_here(len) {
        true => items.resize(first + len, T::default()),
        false => items.par_extend(rayon::iter::repeat_n(T::default(), len)),
    }
    Ok(&mut items[first..])
}

#[pymethods]
impl Lists {
    #[new]
    fn new(has_normals: bool, room: usize) -> Self {
        Self { records: Vec::new(), rough: Vec::new(), normals: has_normals.then(Vec::new), room }
    }

    /// The records, the rough points and any normals, each as a flat array.
    fn take<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let [records, rough] =
            [&mut self.records, &mut self.rough].map(|it| take(it).into_pyarray(py));
        let normals = self.normals.take().map(|all| all.into_flattened().into_pyarray(py));
        (records, rough, normals).into_bound_py_any(py)
    }
}
