//! Rays from packed records. The options say what a record is, as a JSON body's keys do.

use axum::body::Body;
use planecast::io::{FilterColumn, RayRows, RowKind, weighted_direction};
use planecast::named::Input;
use planecast::{Origin, Ray, RayFilter, WorldCamera, WorldDirections, WorldRays};

use super::answer::Ask;
use super::shaping::{self, FILTER_HINT, PER_RAY_CLASH, Shaping, check_count};
use super::{JSON, sized};
use crate::app::App;
use crate::body::Reading;
use crate::options::Options;
use crate::problem::{Problem, Result};
use crate::queue::Permit;

/// A record that is not cast where it lies takes up to so many times its size.
const GROWTH: usize = 10;
const WORD: usize = size_of::<f32>();

pub struct Layout {
    source: Source,
    per_ray: Vec<FilterColumn>,
    /// What the positions are measured from.
    origin: Origin,
}

enum Source {
    Rays,
    Segments,
    Positions,
    Screen(Box<WorldCamera>),
    Pixels(Box<WorldCamera>),
    /// The origins follow so many directions, and have so many numbers after their positions.
    Fan {
        directions: usize,
        turn: usize,
    },
}

impl Layout {
    pub fn new(
        options: &Options<'_>,
        Shaping { per_ray, is_pixels }: Shaping,
        ask: &Ask,
    ) -> Result<Self> {
        let origin = options.origin()?.origin().unwrap_or_default();
        let camera = options.get("camera", "`overlay`, or what a camera file holds", |text| {
            match text.trim() {
                "overlay" => Some(Ok(WorldCamera::overlay())),
                text => text.starts_with('{').then(|| shaping::camera(text)),
            }
        });
        let directions = options.get("directions", "their number", |text| text.parse().ok())?;
        let turn = options.get("per_origin", "normal or rotation", |text| match text {
            "normal" => Some(3),
            "rotation" => Some(4),
            _ => None,
        })?;
        let refuse = |clash: &str| Err(Problem::bad_input(clash));
        let source =
            match (options.flag("segments")?, camera?.transpose()?.map(Box::new), directions) {
                (_, None, _) if is_pixels => return refuse("`pixels` needs a `camera`; give one"),
                (.., None) if turn.is_some() || ask.spec.is_summed() => {
                    return refuse(
                        "this takes only a fan; give the number of its `directions`, or send JSON",
                    );
                }
                (false, None, None) if ask.spec.kind.input == Input::Positions => Source::Positions,
                (false, None, None) => Source::Rays,
                (true, None, None) => Source::Segments,
                (_, Some(_), _) if !per_ray.is_empty() => return refuse(PER_RAY_CLASH),
                (false, Some(_), None) if origin != Origin::ZERO && ask.version().is_some() => {
                    return refuse(
                        "`origin` does not apply to a `camera`, which is in the world; drop it",
                    );
                }
                (false, Some(camera), None) if is_pixels => Source::Pixels(camera),
                (false, Some(camera), None) => Source::Screen(camera),
                (false, None, Some(directions)) => {
                    Source::Fan { directions, turn: turn.unwrap_or(0) }
                }
                _ => {
                    return refuse(
                        "`segments`, `camera` and `directions` exclude one another; keep one",
                    );
                }
            };
        Ok(Self { source, per_ray, origin })
    }

    /// What a record is called, and its numbers.
    fn record(&self) -> (&'static str, usize) {
        let (noun, own) = match self.source {
            Source::Rays => ("ray", 6),
            Source::Segments => ("segment", 6),
            Source::Positions => ("point", 3),
            Source::Screen(_) | Source::Pixels(_) => ("point", 2),
            Source::Fan { turn, .. } => ("origin", 3 + turn),
        };
        (noun, own + self.per_ray.len())
    }

    /// The bytes before the first record.
    fn head(&self) -> usize {
        match self.source {
            Source::Fan { directions, .. } => directions.saturating_mul(4 * WORD),
            _ => 0,
        }
    }

    /// The rays, and the memory that they take.
    pub async fn read(
        &self,
        app: &App,
        ask: &Ask,
        (body, permit): (Body, &Permit),
    ) -> Result<(WorldRays<'static>, usize)> {
        let (limits, size) = (&app.flags.limits, WORD * self.record().1);
        let check =
            |bytes: usize| check_count(bytes.saturating_sub(self.head()) / size, limits, false);
        // Only whole rays that need no rebasing are cast where they lie.
        let is_moved =
            ask.version().is_some_and(|it| it.world.sites().any(|(own, _)| own != self.origin));
        let copies = match self.source {
            Source::Rays => 1 + usize::from(is_moved) + self.per_ray.len().min(2),
            Source::Positions if self.per_ray.is_empty() => 2,
            _ => GROWTH,
        };
        // Its results have their place from the start, so that it is not refused once it has been read.
        let growth = copies + ask.result_bytes(1, &app.queue).div_ceil(size);
        let reading = Reading { check: &check, ..app.reading(growth) };
        let (rays, bytes) = match self.source {
            Source::Rays if self.per_ray.is_empty() => {
                let (rays, bytes) = reading.read::<Ray>(body, permit).await?;
                self.check_whole(bytes).map(|()| (rays.into(), bytes))?
            }
            Source::Positions if self.per_ray.is_empty() => {
                let (points, bytes) = reading.read::<[f32; 3]>(body, permit).await?;
                self.check_whole(bytes).map(|()| (WorldRays::positions(points), bytes))?
            }
            _ => {
                let (words, bytes) = reading.read::<f32>(body, permit).await?;
                self.check_whole(bytes)?;
                (sized(bytes, || self.unpack(&words, ask))?, bytes)
            }
        };
        check_count(rays.len(), limits, ask.spec.is_summed())?;
        let is_of_a_camera = matches!(self.source, Source::Screen(_) | Source::Pixels(_));
        Ok((if is_of_a_camera { rays } else { rays.measured_from(self.origin) }, copies * bytes))
    }

    fn check_whole(&self, bytes: usize) -> Result<()> {
        let (noun, numbers) = self.record();
        let detail = match bytes.checked_sub(self.head()) {
            Some(1..) if matches!(self.source, Source::Pixels(_)) => {
                "`pixels` takes an empty body; drop it, or the points".to_owned()
            }
            Some(rest) if rest % (WORD * numbers) == 0 => return Ok(()),
            Some(rest) => format!(
                "{rest} bytes are not whole {noun}s of {}; send {numbers} little-endian numbers of 4 bytes for each, or JSON as {JSON}. {FILTER_HINT}",
                WORD * numbers
            ),
            None => format!(
                "the body must begin with {} bytes for its `directions`, but has {bytes}; send 4 float32 for each",
                self.head()
            ),
        };
        Err(Problem::bad_input(detail))
    }

    fn unpack(&self, words: &[f32], ask: &Ask) -> Result<WorldRays<'static>> {
        let ((head, words), (noun, numbers)) = (words.split_at(self.head() / WORD), self.record());
        let refuse = |noun: &str, row: usize, problem: String| {
            Problem::bad_input(format!("{noun} {row}: {problem}"))
        };
        let (shapes, own) = (ask.shape_ids(), numbers - self.per_ray.len());
        let filter = |(row, record): (usize, &[f32])| {
            let set = |filter, (column, word): (&FilterColumn, &f32)| match column {
                FilterColumn::Mask | FilterColumn::Ignore => {
                    column.set(filter, word.to_bits().into(), shapes)
                }
                _ => column.set(filter, (*word).into(), shapes),
            };
            self.per_ray
                .iter()
                .zip(&record[own..])
                .try_fold(RayFilter::new(), set)
                .map_err(|it| refuse(noun, row, it))
        };
        let records = words.chunks_exact(numbers);
        let gather = |kind: RowKind| {
            let (mut rows, mut row) =
                (RayRows::new(kind, Vec::new(), shapes).of_singles(), Vec::new());
            for (index, record) in records.clone().enumerate() {
                row.splice(.., record[..own].iter().map(|&it| f64::from(it)));
                rows.push(&row).map_err(|it| refuse(noun, index, it))?;
            }
            Ok::<_, Problem>(rows.take()?)
        };
        let rays = match &self.source {
            Source::Rays => Vec::from_iter(
                records.clone().map(|it| bytemuck::cast_slice::<_, Ray>(&it[..own])[0]),
            )
            .into(),
            Source::Segments => gather(RowKind::Segments)?,
            Source::Positions => gather(RowKind::Positions)?,
            Source::Screen(camera) => gather(RowKind::Points(camera.clone()))?,
            Source::Pixels(camera) => WorldRays::pixels(camera)?,
            Source::Fan { .. } => {
                let direction = |(row, it): (usize, &[f32; 4])| {
                    weighted_direction(&it.map(f64::from))
                        .map_err(|it| refuse("direction", row, it))
                };
                let (directions, weights): (Vec<_>, Vec<_>) =
                    head.as_chunks().0.iter().enumerate().map(direction).collect::<Result<_>>()?;
                gather(RowKind::of_fan(
                    ask.spec.kind,
                    WorldDirections::new(directions, Some(&weights))?,
                ))?
            }
        };
        match self.per_ray.is_empty() {
            true => Ok(rays),
            false => {
                Ok(rays
                    .with_filters(records.enumerate().map(filter).collect::<Result<Vec<_>>>()?)?)
            }
        }
    }
}
