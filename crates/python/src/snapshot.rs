//! A world as it was when a cast began. Other threads may edit the scene itself meanwhile.
//!
//! A hit keeps only a *rough* point, where its `t` puts it. Its true point and normal are worked out
//! from that when they are asked for.

use bytemuck::{cast, cast_slice, pod_read_unaligned};
use numpy::{Element, PyReadonlyArray2, PyReadwriteArray2};
use planecast::named::Points;
use planecast::{Arrival, Arrivals, Hit, Origin, World, WorldHits};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::process::{Threads, Workers};
use crate::record::Record;

/// The rows that one thread takes at a time. No more than this are dealt with on the calling one.
const TASK: usize = 1 << 12;

#[derive(Clone)]
#[pyclass(frozen, module = "planecast._core")]
pub struct Snapshot {
    pub world: World,
    pub threads: Threads,
    pub verifies: bool,
    /// Whether hits give their points in float64.
    #[pyo3(get)]
    has_double_points: bool,
    /// What rough points are measured from, if float32 will do for them.
    origin: Option<Origin>,
}

impl Snapshot {
    pub fn new(world: World, threads: Threads, verifies: bool, rays_are_single: bool) -> Self {
        let has_double_points =
            Points::for_arrays(rays_are_single, world.is_rebased()) == Points::Double;
        let are_near = world.sites().len() == 1 && !world.has_planes();
        let origin = (are_near || !has_double_points).then(|| world.origin());
        Self { world, threads, verifies, has_double_points, origin }
    }

    /// Turns each hit into a [`Record`] where it lies, and writes its rough point and any normal.
    pub fn finish(&self, hits: &mut WorldHits<'_>, rough: &mut [u32], normals: &mut [[f32; 3]]) {
        let (hits, arrivals) = hits.split();
        let normal = |row: usize| self.world.normal_at(&arrivals.get(row, &hits[row]), &hits[row]);
        fill(normals, |row| hits[row].is_hit().then(|| normal(row)).flatten().unwrap_or_default());
        match self.origin {
            Some(origin) => {
                to_records(hits, arrivals, rough, |it| cast::<_, [u32; 3]>(origin.point(it)))
            }
            None => to_records(hits, arrivals, rough, cast::<_, [u32; 6]>),
        }
    }

    /// Has `find` work out a vector for each hit, and gives `nothing` to a miss.
    fn settle<T: Element + Copy + Send + Sync>(
        &self,
        (records, rough): Unsettled<'_>,
        mut out: PyReadwriteArray2<'_, T>,
        nothing: T,
        find: impl Fn(&Arrival, &Hit) -> Option<[T; 3]> + Send + Sync,
    ) -> PyResult<()> {
        let (py, out) = (records.py(), out.as_slice_mut()?.as_chunks_mut().0);
        let (records, rough): (&[Record], _) = (cast_slice(records.as_slice()?), rough.as_slice()?);
        let point = |row: usize| match self.origin {
            Some(origin) => origin
                .world_point(pod_read_unaligned::<[f32; 3]>(cast_slice(&rough[3 * row..][..3]))),
            None => pod_read_unaligned(cast_slice(&rough[6 * row..][..6])),
        };
        let vector =
            |row: usize| records[row].arrival(point(row)).and_then(|(it, hit)| find(&it, &hit));
        let workers = if out.len() <= TASK { Workers::Caller } else { self.threads.pool(py)? };
        workers.detach(py, || {
            fill(out, |row| vector(row).unwrap_or([nothing; 3]));
            Ok(())
        })
    }
}

/// Records, and their rough points.
type Unsettled<'py> = (PyReadonlyArray2<'py, u32>, PyReadonlyArray2<'py, u32>);

fn to_records<const WORDS: usize>(
    hits: &mut [Hit],
    arrivals: Arrivals<'_>,
    rough: &mut [u32],
    pack: impl Fn([f64; 3]) -> [u32; WORDS] + Sync,
) {
    let task = |(task, (hits, rough)): (usize, (&mut [Hit], &mut [[u32; WORDS]]))| {
        for ((row, hit), place) in (task * TASK..).zip(hits).zip(rough) {
            let arrival = arrivals.get(row, hit);
            (*place, *hit) =
                (pack(arrival.rough_point()), cast(Record::new(arrival.direction, hit)));
        }
    };
    let rough = rough.as_chunks_mut().0;
    match stays_here(hits.len()) {
        true => task((0, (hits, rough))),
        false => {
            hits.par_chunks_mut(TASK).zip(rough.par_chunks_mut(TASK)).enumerate().for_each(task)
        }
    }
}

/// A few rays may have many hits, and are cast on no pool.
pub fn stays_here(rows: usize) -> bool {
    rows <= TASK || rayon::current_thread_index().is_none()
}

fn fill<T: Send>(items: &mut [T], make: impl Fn(usize) -> T + Send + Sync) {
    let set = |(row, item): (usize, &mut T)| *item = make(row);
    match stays_here(items.len()) {
        true => items.iter_mut().enumerate().for_each(set),
        false => items.par_iter_mut().with_min_len(TASK).enumerate().for_each(set),
    }
}

#[pymethods]
impl Snapshot {
    /// The size of a rough point.
    #[getter]
    pub fn rough_words(&self) -> usize {
        if self.origin.is_some() { 3 } else { 6 }
    }

    #[getter]
    fn has_round_shapes(&self) -> bool {
        self.world.has_round_shapes()
    }

    fn normals(&self, hits: Unsettled<'_>, out: PyReadwriteArray2<'_, f32>) -> PyResult<()> {
        self.settle(hits, out, 0.0, |arrival, hit| self.world.normal_at(arrival, hit))
    }

    /// The hits' points, or those to spawn rays from.
    fn points(&self, hits: Unsettled<'_>, to_spawn: bool, out: &Bound<'_, PyAny>) -> PyResult<()> {
        let locate = if to_spawn { World::spawn_at } else { World::point_at };
        let point = |arrival: &Arrival, hit: &Hit| locate(&self.world, arrival, hit);
        match out.extract() {
            Ok(out) => {
                self.settle(hits, out, f32::NAN, |it, hit| Some(point(it, hit)?.map(|x| x as f32)))
            }
            Err(_) => self.settle(hits, out.extract()?, f64::NAN, point),
        }
    }
}
