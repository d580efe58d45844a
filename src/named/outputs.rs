//! Casts whose answers all go into a caller's own arrays.

use super::answers::Answers;
use super::kinds::Kind;
use super::settings::{Spec, names};
use super::text::doubt_of_report;
use crate::blocks::{TASK, for_each_block};
use crate::engine::Run;
use crate::error::{Error, Flaw, Result};
use crate::job::{Input, Scalar};
use crate::scene::Hit;
use crate::world::{Arrival, Runner, World, WorldHits, WorldRays};

/// Where [`Spec::cast_into`] writes. All may hold anything before, and may be longer than is needed.
///
/// A row is a ray, a point, an origin of a summed fan, or a listed hit. A miss gets NaN in the
/// optional columns.
#[derive(Debug, Default)]
pub struct Outputs<'a> {
    /// [`Kind::stride`] bytes for each row, aligned as a record is.
    pub records: &'a mut [u8],
    /// For lists, the row at which each ray's hits begin, and then the number of rows.
    pub offsets: Option<&'a mut [usize]>,
    /// See [`WorldHits::point`].
    pub points: Option<&'a mut [[f64; 3]]>,
    /// See [`WorldHits::spawn`].
    pub spawns: Option<&'a mut [[f64; 3]]>,
    /// See [`WorldHits::normal`].
    pub normals: Option<&'a mut [[f32; 3]]>,
    /// See [`WorldRays::depth`].
    pub depths: Option<&'a mut [f32]>,
}

/// What became of a cast into [`Outputs`].
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Filled {
    /// The rows that the answer has. If there is room for fewer, lists are cut short, and any other
    /// question is not cast.
    pub rows: usize,
    /// What ran where, with the report if the cast was verified.
    pub run: Run,
    /// What to tell the user.
    pub warnings: Vec<String>,
}

impl Outputs<'_> {
    /// The rows that every column has room for.
    fn room(&self, kind: &Kind) -> usize {
        let [points, spawns] = [&self.points, &self.spawns].map(|it| it.as_deref().map(<[_]>::len));
        let normals = self.normals.as_deref().map(<[_]>::len);
        let others = [points, spawns, normals, self.depths.as_deref().map(<[_]>::len)];
        others.into_iter().flatten().fold(self.records.len() / kind.stride, usize::min)
    }

    fn check(&self, kind: &Kind, rays: &WorldRays<'_>) -> Result<()> {
        let only = |name, is_given: bool, applies: fn(&Kind) -> bool| {
            if !is_given || applies(kind) {
                return Ok(());
            }
            let problem = format!("apply only to the query {}; drop them", names(applies));
            Err(Flaw::new(name, problem).of("results"))
        };
        only("offsets", self.offsets.is_some(), |it| it.lists_hits)?;
        only("points", self.points.is_some(), |it| it.lists_hits || it.has_hits())?;
        only("normals", self.normals.is_some(), |it| it.lists_hits || it.has_hits())?;
        only("spawns", self.spawns.is_some(), |it| it.has_hits() && it.input == Input::Rays)?;
        only("depths", self.depths.is_some(), |it| it.has_hits() && it.input == Input::Rays)?;
        if self.depths.is_some() && !rays.have_camera() {
            return Err(Flaw::new("depths", "need a camera; drop them").of("results"));
        }
        match self.offsets.as_deref().map(<[_]>::len).filter(|&it| it <= rays.len()) {
            Some(found) => {
                Error::check_length("offsets after the first", rays.len(), found.max(1) - 1)
            }
            None => Ok(()),
        }
    }

    /// Writes all but the records, for the first `rows`.
    fn describe(&mut self, hits: &WorldHits<'_>, rays: &WorldRays<'_>, rows: usize) {
        if let (Some([first, ends @ ..]), Some(lists)) = (self.offsets.as_deref_mut(), hits.lists())
        {
            *first = 0;
            ends.iter_mut().zip(lists).fold(0, |start, (end, list)| {
                *end = start + list.len();
                *end
            });
        }
        // A few rays stay on the calling thread, however many hits they have.
        let sizes = [rows, if rays.len() <= TASK { usize::MAX } else { TASK }];
        let world = hits.world();
        let (locator, rows) = (world.locator(rows), (hits, sizes));
        fill(&mut self.points, rows, [f64::NAN; 3], |_, at, hit| locator.point_at(at, hit));
        fill(&mut self.spawns, rows, [f64::NAN; 3], |_, at, hit| world.spawn_at(at, hit));
        fill(&mut self.normals, rows, [f32::NAN; 3], |_, at, hit| locator.normal_at(at, hit));
        fill(&mut self.depths, rows, f32::NAN, |ray, _, hit| rays.depth(ray, hit.t));
    }
}

/// `find` is given the number of a hit's ray.
fn fill<T: Copy + Send + Sync>(
    column: &mut Option<&mut [T]>,
    (hits, [rows, block]): (&WorldHits<'_>, [usize; 2]),
    of_miss: T,
    find: impl Fn(usize, &Arrival, &Hit) -> Option<T> + Sync,
) {
    let Some(column) = column else { return };
    let (arrivals, hits) = (hits.arrivals(), hits.hits());
    for_each_block(&mut column[..rows], block, |first, cells| {
        for (row, cell) in (first..).zip(cells) {
            let hit = Some(&hits[row]).filter(|it| it.is_hit());
            let found = hit.and_then(|it| find(arrivals.ray(row), &arrivals.get(row, it), it));
            *cell = found.unwrap_or(of_miss);
        }
    });
}

impl Spec {
    /// As [`cast`](Self::cast), for a binding whose users own the memory. It refuses what a table or a
    /// flag would not get as far as a cast with.
    ///
    /// # Errors
    /// Those of that, and [`Error::Invalid`] for points in place of rays or the reverse, a filter
    /// that ignores no shape of the world, an output that the question does not have, or a segment
    /// grid that does not fit in memory.
    pub async fn cast_into(
        &self,
        world: &World,
        runner: Runner<'_>,
        rays: WorldRays<'_>,
        mut outputs: Outputs<'_>,
    ) -> Result<Filled> {
        self.check_input(world, &rays)?;
        rays.check_room()?;
        outputs.check(self.kind, &rays)?;
        let (kind, room) = (self.kind, outputs.room(self.kind));
        let records = std::mem::take(&mut outputs.records);
        if kind.lists_hits {
            let answers = self.cast(world, runner, rays.clone(), None).await?;
            let len = answers.len().min(room) * kind.stride;
            records[..len].copy_from_slice(&answers.records()[..len]);
            return Ok(finish(&answers, &rays, outputs, room));
        }
        let rows = if self.is_summed() { rays.origin_count() } else { rays.len() };
        if rows > room {
            return Ok(Filled { rows, ..Filled::default() });
        }
        let records = &mut records[..rows * kind.stride];
        // Only bytes that are flags already can be lent as flags.
        if kind.scalar() == Some(Scalar::Flag) {
            records.fill(0);
        }
        let answers = self.cast(world, runner, rays.clone(), Some(records)).await?;
        Ok(finish(&answers, &rays, outputs, room))
    }

    fn check_input(&self, world: &World, rays: &WorldRays<'_>) -> Result<()> {
        let (name, wants_points) = (self.kind.name, self.kind.input == Input::Positions);
        if wants_points != rays.are_positions() {
            let problem = match wants_points {
                true => {
                    format!("are no points, which {name} is asked about; give points or a grid")
                }
                false => format!("are points, but {name} needs directions; give rays"),
            };
            return Err(Flaw::new("rays", problem).of("cast"));
        }
        let ignored = rays.own_filters().unwrap_or_default().iter().map(|it| it.ignore());
        match ignored
            .enumerate()
            .find_map(|(at, id)| Some((at, id.filter(|&it| world.get(it).is_none())?)))
        {
            Some((at, id)) => {
                let problem = format!("names {id}, which is not in this scene; name one that is");
                Err(Flaw::new("ignore", problem).of(format!("filter {at}")))
            }
            None => Ok(()),
        }
    }
}

fn finish(
    answers: &Answers<'_>,
    rays: &WorldRays<'_>,
    mut outputs: Outputs<'_>,
    room: usize,
) -> Filled {
    let (rows, run) = (answers.len(), answers.run().clone());
    if let Some(hits) = answers.hits() {
        outputs.describe(hits, rays, rows.min(room));
    }
    let warnings = [
        answers.doubt().map(str::to_owned),
        run.report().filter(|it| it.passed()).and_then(doubt_of_report),
        run.fallback().map(|why| format!("the CPU cast these rays, since {why}")),
    ];
    Filled { rows, warnings: warnings.into_iter().flatten().collect(), run }
}
