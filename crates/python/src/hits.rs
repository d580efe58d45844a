//! Hits as Python's users see them.

use std::array::from_fn;
use std::hint::select_unpredictable;
use std::mem::take;

use bytemuck::{Pod, Zeroable};
use numpy::IntoPyArray;
use planecast::{Hit, HitLists, Ray, Scene, ShapeId};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::block::Batch;
use crate::errors::no_memory;
use crate::heading::Heading;
use crate::vectors::{TASK, extend};

/// Twin of `RECORD` in `_hits.py`. It has the size of a [`Hit`], and takes that one's place.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Record {
    t: f32,
    shape: u32,
    primitive: u32,
    uv: [f32; 2],
    hit: u8,
    front: u8,
    heading: Heading,
}

impl Record {
    #[inline]
    pub fn new(ray: &Ray, hit: &Hit) -> Self {
        Self {
            // As bits, since the compiler would choose between floats by a branch.
            t: f32::from_bits(select_unpredictable(
                hit.is_hit(),
                hit.t().to_bits(),
                f32::INFINITY.to_bits(),
            )),
            shape: hit.shape().map_or(u32::MAX, ShapeId::index),
            primitive: hit.primitive(),
            uv: hit.uv(),
            hit: hit.is_hit().into(),
            front: hit.is_front().into(),
            heading: Heading::new(ray.direction()),
        }
    }

    /// The end of its ray, from its [`rough_point`] on.
    pub fn to_ray(self, rough: [f32; 3]) -> Ray {
        Ray::from_raw(rough, self.heading.direction())
    }

    /// As [that ray](Record::to_ray) meets it.
    pub fn to_hit(self) -> Hit {
        match self.hit {
            0 => Hit::MISS,
            _ => Hit::new(ShapeId::new(self.shape), self.primitive, 0.0, self.uv, self.front != 0),
        }
    }
}

/// Where in the scene a hit's `t` puts it. Moving that onto the surface waits until it is asked for.
#[inline]
pub fn rough_point(ray: &Ray, hit: &Hit) -> [f32; 3] {
    let (start, direction, t) = (ray.origin(), ray.direction(), f64::from(hit.t()));
    from_fn(|axis| (f64::from(start[axis]) + t * f64::from(direction[axis])) as f32)
}

/// Turns each ray's hit into a [`Record`] where it lies, and writes its rough point.
pub fn finish(batch: Batch<'_>, hits: &mut [Hit], points: &mut [[f32; 3]]) {
    let finish_task = |(task, (hits, points)): (usize, (&mut [Hit], &mut [[f32; 3]]))| {
        for ((index, hit), place) in (task * TASK..).zip(hits).zip(points) {
            let ray = batch.ray(index);
            *place = rough_point(&ray, hit);
            *hit = bytemuck::cast(Record::new(&ray, hit));
        }
    };
    match hits.len() <= TASK {
        true => finish_task((0, (hits, points))),
        false => hits
            .par_chunks_mut(TASK)
            .zip(points.par_chunks_mut(TASK))
            .enumerate()
            .for_each(finish_task),
    }
}

/// The hits of `all`, which grow with each block until NumPy takes them over.
#[pyclass(module = "planecast._core")]
pub struct Lists {
    records: Vec<Record>,
    points: Vec<[f32; 3]>,
    normals: Option<Vec<[f32; 3]>>,
    /// The most hits that there is memory for.
    limit: usize,
    /// The last block's, whose memory the next one uses again.
    pub found: HitLists,
}

impl Lists {
    pub fn room(&self) -> usize {
        self.limit.saturating_sub(self.records.len())
    }

    /// Adds the lists of `batch`, and writes where each now ends. Returns their normals, if it keeps any.
    pub fn append(
        &mut self,
        scene: &Scene,
        batch: Batch<'_>,
        lists: &HitLists,
        ends: &mut [i64],
    ) -> PyResult<Option<&[[f32; 3]]>> {
        let (hits, base) = (lists.hits(), self.records.len());
        // A hit's ray is the number of lists that have ended before it.
        let (mut owners, mut end) = (vec![0_u32; hits.len() + 1], 0);
        for (list, place) in lists.iter().zip(ends) {
            end += list.len();
            (owners[end], *place) = (owners[end] + 1, (base + end) as i64);
        }
        (1..hits.len()).for_each(|index| owners[index] += owners[index - 1]);
        let ray_of = |index: usize| batch.ray(owners[index] as usize);

        grow(&mut self.records, hits.len(), |i| Record::new(&ray_of(i), &hits[i]))?;
        grow(&mut self.points, hits.len(), |i| rough_point(&ray_of(i), &hits[i]))?;
        let Some(all) = &mut self.normals else { return Ok(None) };
        grow(all, hits.len(), |i| scene.normal_at(&ray_of(i), &hits[i]).unwrap_or_default())?;
        Ok(Some(&all[base..]))
    }
}

#[pymethods]
impl Lists {
    #[new]
    fn new(has_normals: bool, limit: usize) -> Self {
        Self {
            records: Vec::new(),
            points: Vec::new(),
            normals: has_normals.then(Vec::new),
            limit,
            found: HitLists::new(),
        }
    }

    /// The records, the rough points and any normals, each as a flat array.
    fn take<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let records = bytemuck::cast_vec::<Record, u32>(take(&mut self.records)).into_pyarray(py);
        let points = take(&mut self.points).into_flattened().into_pyarray(py);
        let normals = self.normals.take().map(|all| all.into_flattened().into_pyarray(py));
        (records, points, normals).into_bound_py_any(py)
    }
}

/// [`extend`] for what the user's rays decide the size of.
pub fn grow<T: Send>(
    items: &mut Vec<T>,
    len: usize,
    make: impl Fn(usize) -> T + Send + Sync,
) -> PyResult<()> {
    items.try_reserve_exact(len).map_err(|_| no_memory("the hits"))?;
    extend(items, len, make);
    Ok(())
}
