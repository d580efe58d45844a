//! A world as it was when a cast began. Other threads may edit the scene itself meanwhile.
//!
//! A hit keeps only a *rough* point, where its `t` puts it, or not even that if its ray can be made
//! again from a [`Trail`]. Its true point and normal are worked out when they are asked for.

use bytemuck::{cast, cast_mut, cast_slice, pod_read_unaligned};
use numpy::{Element, PyReadonlyArray2, PyReadwriteArray2};
use planecast::named::Points;
use planecast::{Arrival, Arrivals, Contact, Hit, Origin, World, WorldHits};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::debts::Debts;
use crate::heading::{Heading, Run};
use crate::process::Threads;
use crate::record::Record;
use crate::rows::{TASK, each, stays_here};

/// The rays of one block of a camera or a fan.
#[pyclass(frozen, module = "planecast._core")]
pub struct Trail(planecast::Trail<'static>);

impl Trail {
    /// Turns each hit into a [`Record`] where it lies.
    pub fn finish(hits: &mut WorldHits<'_>) -> Option<Self> {
        let trail = hits.trail()?;
        each(hits.split().0, |_, hit| *hit = cast(Record::new(hit)));
        Some(Self(trail))
    }
}

/// Records, and what tells where they lie.
#[derive(FromPyObject)]
enum Unsettled<'py> {
    Rough(PyReadonlyArray2<'py, u32>, PyReadonlyArray2<'py, u32>),
    Traced(PyReadonlyArray2<'py, u32>, Bound<'py, Trail>),
}

/// The second half of that, for any thread to read.
#[derive(Clone, Copy)]
enum Whence<'a> {
    Rough(&'a [u32]),
    Traced(Arrivals<'a>),
}

impl Unsettled<'_> {
    fn read(&self) -> PyResult<(&[Record], Whence<'_>)> {
        let (records, whence) = match self {
            Self::Rough(records, rough) => (records, Whence::Rough(rough.as_slice()?)),
            Self::Traced(records, trail) => (records, Whence::Traced(trail.get().0.arrivals())),
        };
        Ok((cast_slice(records.as_slice()?), whence))
    }
}

#[derive(Clone)]
#[pyclass(frozen, module = "planecast._core")]
pub struct Snapshot {
    pub world: World,
    pub debts: Debts,
    pub threads: Threads,
    pub verifies: bool,
    /// Whether hits give their points in float64.
    #[pyo3(get)]
    has_double_points: bool,
    /// What rough points are measured from, if float32 will do for them.
    origin: Option<Origin>,
    /// That of every hit, since a record has no room for it.
    contact: Contact,
}

impl Snapshot {
    pub fn new(
        (world, debts): (World, Debts),
        threads: Threads,
        verifies: bool,
        (rays_are_single, contact): (bool, Contact),
    ) -> Self {
        let has_double_points =
            Points::for_arrays(rays_are_single, world.is_rebased()) == Points::Double;
        let are_near = world.sites().len() == 1 && !world.has_planes();
        let origin = (are_near || !has_double_points).then(|| world.origin());
        Self { world, debts, threads, verifies, has_double_points, origin, contact }
    }

    /// Turns each hit into a [`Record`] where it lies, and writes its rough point and any normal.
    pub fn finish(&self, hits: &mut WorldHits<'_>, rough: &mut [u32], normals: &mut [[f32; 3]]) {
        let (hits, arrivals) = hits.split();
        let normal = |row: usize| self.world.normal_at(&arrivals.get(row, &hits[row]), &hits[row]);
        each(normals, |row, place| {
            *place = hits[row].is_hit().then(|| normal(row)).flatten().unwrap_or_default();
        });
        match self.origin {
            Some(origin) => {
                to_records(hits, arrivals, rough, |it| cast::<_, [u32; 3]>(origin.point(it)))
            }
            None => to_records(hits, arrivals, rough, cast::<_, [u32; 6]>),
        }
    }

    /// The end of a hit's ray. It is as coarse from a trail as from a rough point, so that a ray's
    /// point has the same bits in whatever form the ray was given.
    #[inline]
    fn arrival(&self, whence: &Whence<'_>, row: usize, mut record: Record) -> (Arrival, Hit) {
        let (arrival, hit) = match (whence, self.origin) {
            (Whence::Rough(rough), Some(origin)) => {
                let point: [f32; 3] = pod_read_unaligned(cast_slice(&rough[3 * row..][..3]));
                record.arrival(origin.world_point(point))
            }
            (Whence::Rough(rough), None) => {
                record.arrival(pod_read_unaligned(cast_slice(&rough[6 * row..][..6])))
            }
            (Whence::Traced(arrivals), origin) => {
                let arrival = arrivals.get(row, &record.hit().with_contact(self.contact));
                let rough = arrival.rough_point();
                record.heading = Heading::new(arrival.direction);
                record.arrival(origin.map_or(rough, |it| it.world_point(it.point(rough))))
            }
        };
        (arrival, hit.with_contact(self.contact))
    }

    /// Has `find` work out a point for each hit, unless it is `known`, and gives `nothing` to a miss.
    fn locate<T: Element + Copy + Send + Sync>(
        &self,
        hits: Unsettled<'_>,
        mut out: PyReadwriteArray2<'_, T>,
        (nothing, known): (T, impl Fn(&Hit) -> Option<[T; 3]> + Send + Sync),
        find: impl Fn(&Arrival, &Hit) -> Option<[T; 3]> + Send + Sync,
    ) -> PyResult<()> {
        let (py, out) = (out.py(), out.as_slice_mut()?.as_chunks_mut().0);
        let (records, whence) = hits.read()?;
        let point = |row: usize| {
            let record = Some(records[row]).filter(Record::is_hit)?;
            known(&record.hit()).or_else(|| {
                let (arrival, hit) = self.arrival(&whence, row, record);
                find(&arrival, &hit)
            })
        };
        self.threads.for_rows(py, out.len())?.detach(py, || {
            each(out, |row, place| *place = point(row).unwrap_or([nothing; 3]));
            Ok(())
        })
    }

    /// A sphere's normal needs the ray itself. Without a trail, [`Self::finish`] has given those.
    #[inline(never)]
    fn normal(&self, whence: &Whence<'_>, row: usize, record: Record) -> [f32; 3] {
        let (arrival, hit) = match whence {
            Whence::Traced(arrivals) => {
                let hit = record.hit().with_contact(self.contact);
                (arrivals.get(row, &hit), hit)
            }
            Whence::Rough(_) => self.arrival(whence, row, record),
        };
        self.world.normal_at(&arrival, &hit).unwrap_or_default()
    }
}

fn to_records<const WORDS: usize>(
    hits: &mut [Hit],
    arrivals: Arrivals<'_>,
    rough: &mut [u32],
    pack: impl Fn([f64; 3]) -> [u32; WORDS] + Sync,
) {
    let task = |(task, (hits, rough)): (usize, (&mut [Hit], &mut [[u32; WORDS]]))| {
        let (mut run, mut found) = (Run::new(), [0; Run::LEN]);
        let runs = hits.chunks_mut(Run::LEN).zip(rough.chunks_mut(Run::LEN));
        for (first, (hits, rough)) in (task * TASK..).step_by(Run::LEN).zip(runs) {
            // A miss needs neither. They are left out with no branch, which could not be foreseen.
            let mut len = 0;
            for (at, hit) in hits.iter().enumerate() {
                found[len] = at;
                len += usize::from(hit.is_hit());
            }
            for (place, &at) in found[..len].iter().enumerate() {
                let arrival = arrivals.get(first + at, &hits[at]);
                rough[at] = pack(arrival.rough_point());
                run.set(place, arrival.direction);
            }
            hits.iter_mut().for_each(|hit| *hit = cast(Record::new(hit)));
            for (&at, heading) in found.iter().zip(run.headings(len)) {
                cast_mut::<_, Record>(&mut hits[at]).heading = heading;
            }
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

#[pymethods]
impl Snapshot {
    /// The size of a rough point.
    #[getter]
    pub fn rough_words(&self) -> usize {
        if self.origin.is_some() { 3 } else { 6 }
    }

    /// Whether some normals need more than a rough point.
    #[getter]
    fn has_round_normals(&self) -> bool {
        self.world.has_round_shapes() || self.contact == Contact::Sphere
    }

    fn normals(&self, hits: Unsettled<'_>, mut out: PyReadwriteArray2<'_, f32>) -> PyResult<()> {
        let (py, out) = (out.py(), out.as_slice_mut()?.as_chunks_mut().0);
        let (records, whence) = hits.read()?;
        self.threads.for_rows(py, out.len())?.detach(py, || {
            let table = self.world.face_normals(out.len());
            each(out, |row, place| {
                let (shape, primitive) = records[row].face();
                let known = table.get(shape, primitive).filter(|_| self.contact != Contact::Sphere);
                *place = known.unwrap_or_else(|| self.normal(&whence, row, records[row]));
            });
            Ok(())
        })
    }

    /// The hits' points, or those to spawn rays from.
    fn points(&self, hits: Unsettled<'_>, to_spawn: bool, out: &Bound<'_, PyAny>) -> PyResult<()> {
        let locator = self.world.locator(if to_spawn { 0 } else { out.len()? });
        let point = |arrival: &Arrival, hit: &Hit| match to_spawn {
            true => self.world.spawn_at(arrival, hit),
            false => locator.point_at(arrival, hit),
        };
        let contact = |hit: &Hit| (self.contact != Contact::Ray).then(|| locator.contact(hit))?;
        let narrow = |[x, y, z]: [f64; 3]| [x as f32, y as f32, z as f32];
        match out.extract() {
            Ok(out) => {
                let known = |hit: &Hit| contact(hit).map(narrow);
                self.locate(hits, out, (f32::NAN, known), |it, hit| point(it, hit).map(narrow))
            }
            Err(_) => self.locate(hits, out.extract()?, (f64::NAN, contact), point),
        }
    }
}
