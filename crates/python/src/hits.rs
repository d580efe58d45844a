//! Hits as Python's users see them.

use std::array::from_fn;
use std::hint::select_unpredictable;
use std::mem::take;

use bytemuck::{Pod, Zeroable};
use numpy::{Element, IntoPyArray};
use planecast::{Hit, HitLists, Origin, Ray, Scene, ShapeId};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::block::Batch;
use crate::errors::no_memory;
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
    padding: [u8; 6],
}

impl Record {
    #[inline]
    pub fn new(hit: &Hit) -> Self {
        Self {
            t: t_or(hit, f32::INFINITY),
            shape: hit.shape().map_or(u32::MAX, ShapeId::index),
            primitive: hit.primitive(),
            uv: hit.uv(),
            hit: hit.is_hit().into(),
            front: hit.is_front().into(),
            padding: [0; 6],
        }
    }

    pub fn to_hit(self) -> Hit {
        match self.hit {
            0 => Hit::MISS,
            _ => {
                Hit::new(ShapeId::new(self.shape), self.primitive, self.t, self.uv, self.front != 0)
            }
        }
    }
}

/// The type of a point's coordinates.
pub trait Real: Element + Pod {
    fn from_f64(value: f64) -> Self;
}

impl Real for f32 {
    fn from_f64(value: f64) -> Self {
        value as Self
    }
}

impl Real for f64 {
    fn from_f64(value: f64) -> Self {
        value
    }
}

/// As bits, since the compiler would choose between floats by a branch.
#[inline]
fn t_or(hit: &Hit, on_a_miss: f32) -> f32 {
    f32::from_bits(select_unpredictable(hit.is_hit(), hit.t().to_bits(), on_a_miss.to_bits()))
}

/// Where in the world a ray hit. It is NaN for a miss.
#[inline]
pub fn point<T: Real>(origin: Origin, ray: &Ray, hit: &Hit) -> [T; 3] {
    let t = f64::from(t_or(hit, f32::NAN));
    let (start, direction) = (origin.world_point(ray.origin()), ray.direction());
    from_fn(|axis| T::from_f64(start[axis] + t * f64::from(direction[axis])))
}

/// Turns each ray's hit into a [`Record`] where it lies, and writes its point.
pub fn finish<T: Real>(origin: Origin, batch: Batch<'_>, hits: &mut [Hit], points: &mut [[T; 3]]) {
    let finish_task = |(task, (hits, points)): (usize, (&mut [Hit], &mut [[T; 3]]))| {
        for ((index, hit), place) in (task * TASK..).zip(hits).zip(points) {
            *place = point(origin, &batch.ray(index), hit);
            *hit = bytemuck::cast(Record::new(hit));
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
    points: Points,
    normals: Option<Vec<[f32; 3]>>,
    /// The most hits that there is memory for.
    limit: usize,
    /// The last block's, whose memory the next one uses again.
    pub found: HitLists,
}

enum Points {
    Single(Vec<[f32; 3]>),
    Double(Vec<[f64; 3]>),
}

impl Lists {
    pub fn room(&self) -> usize {
        self.limit.saturating_sub(self.records.len())
    }

    /// Adds the lists of `batch`, and writes where each now ends. Returns their normals, if it keeps any.
    pub fn append(
        &mut self,
        (scene, origin): (&Scene, Origin),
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

        grow(&mut self.records, hits.len(), |i| Record::new(&hits[i]))?;
        match &mut self.points {
            Points::Single(all) => grow(all, hits.len(), |i| point(origin, &ray_of(i), &hits[i]))?,
            Points::Double(all) => grow(all, hits.len(), |i| point(origin, &ray_of(i), &hits[i]))?,
        }
        let Some(all) = &mut self.normals else { return Ok(None) };
        grow(all, hits.len(), |i| scene.normal_at(&ray_of(i), &hits[i]).unwrap_or_default())?;
        Ok(Some(&all[base..]))
    }
}

#[pymethods]
impl Lists {
    #[new]
    fn new(has_double_points: bool, has_normals: bool, limit: usize) -> Self {
        let points =
            if has_double_points { Points::Double(vec![]) } else { Points::Single(vec![]) };
        Self {
            records: Vec::new(),
            points,
            normals: has_normals.then(Vec::new),
            limit,
            found: HitLists::new(),
        }
    }

    /// The records, the points and any normals, each as a flat array.
    fn take<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let records = bytemuck::cast_vec::<Record, u32>(take(&mut self.records)).into_pyarray(py);
        let points = match &mut self.points {
            Points::Single(all) => take(all).into_flattened().into_pyarray(py).into_any(),
            Points::Double(all) => take(all).into_flattened().into_pyarray(py).into_any(),
        };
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
