//! The rays of a batch in a world's own coordinates.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::camera::WorldCamera;
use super::directions::WorldDirections;
use crate::error::{Error, Flaw, Result};
use crate::geometry::double::{self, Vector, narrow, widen};
use crate::geometry::{FanOrigin, Origin, OwnedRays, PROBE_DIRECTION, Ray, RayFilter, Rays};
use crate::world::part::doubt_of_f32;
use crate::world::vectors::{Cycled, Reading, Repeated, Vectors};

/// What [`Rays`] are to a scene, these are to a [`World`](crate::World). They are made from
/// [`Vectors`] of either precision. Clones and parts share the data.
#[derive(Clone)]
pub struct WorldRays<'a> {
    pub(super) source: Arc<Source<'a>>,
    /// One for each row of the source, from the given one on.
    pub(super) filters: Option<(usize, Arc<Cow<'a, [RayFilter]>>)>,
    /// What the source's positions are measured from.
    pub(super) zero: Vector,
    pub(super) range: Range<usize>,
    /// Whether a fan's turns stand for normals, and leave its directions as they are.
    pub(super) is_fixed: bool,
}

type Rows<'a> = Box<dyn Vectors + 'a>;

pub(super) enum Source<'a> {
    Rays {
        starts: Rows<'a>,
        directions: Rows<'a>,
        are_normalised: bool,
    },
    Packed(Arc<OwnedRays>),
    Lent(&'a [Ray]),
    /// With the number of ends, if each start has the same ones.
    Segments([Rows<'a>; 2], Option<usize>),
    Positions(Rows<'a>),
    /// With no `turns`, none is turned.
    Fan {
        starts: Rows<'a>,
        turns: Vec<FanOrigin>,
        directions: WorldDirections,
    },
    /// With no points, every pixel.
    Screen(Box<WorldCamera>, Option<Rows<'a>>),
}

/// One ray in f64.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub start: Vector,
    pub direction: Vector,
    /// The direction as the engine gets it.
    pub rounded: [f32; 3],
    pub t_max: f64,
    /// That of a segment.
    pub end: Option<Vector>,
}

impl Line {
    fn of_rounded(start: Vector, (ray, t_max): (Ray, f32)) -> Self {
        let (start, rounded) = (double::add(start, widen(ray.origin())), ray.direction());
        Self { start, direction: widen(rounded), rounded, t_max: t_max.into(), end: None }
    }

    pub fn at(&self, t: f64) -> Vector {
        double::add(self.start, double::scale(self.direction, t))
    }
}

fn grid_len(rows: usize, columns: usize, subject: &str) -> Result<usize> {
    rows.checked_mul(columns).ok_or_else(|| {
        let problem = format!("are {rows} × {columns}, too many to index; split the origins");
        Flaw::new("rays", problem).of(subject)
    })
}

/// Two lists of the same length, or of which one has a single row.
fn paired<'a>(
    a: impl Vectors + 'a,
    b: impl Vectors + 'a,
    what: &'static str,
) -> Result<[Rows<'a>; 2]> {
    Ok(match (a.count(), b.count()) {
        (rays, found) if rays == found => [Box::new(a), Box::new(b)],
        (1, len) => [Box::new(Repeated(a, len)), Box::new(b)],
        (len, 1) => [Box::new(a), Box::new(Repeated(b, len))],
        (rays, found) => return Err(Error::LengthMismatch { what, rays, found }),
    })
}

impl<'a> WorldRays<'a> {
    fn of(len: usize, source: Source<'a>) -> Self {
        Self {
            source: source.into(),
            filters: None,
            zero: [0.0; 3],
            range: 0..len,
            is_fixed: false,
        }
    }

    /// A ray from each start, along a direction of any length, which is normalised. Either list may
    /// have one row for all.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`] for any other lengths that differ.
    pub fn new(starts: impl Vectors + 'a, directions: impl Vectors + 'a) -> Result<Self> {
        let [starts, directions] = paired(starts, directions, "directions")?;
        Ok(Self::of(starts.count(), Source::Rays { starts, directions, are_normalised: true }))
    }

    /// Takes the directions as given. A hit's `t` then counts their lengths.
    ///
    /// # Errors
    /// As [`WorldRays::new`].
    pub fn from_raw(starts: impl Vectors + 'a, directions: impl Vectors + 'a) -> Result<Self> {
        let [starts, directions] = paired(starts, directions, "directions")?;
        Ok(Self::of(starts.count(), Source::Rays { starts, directions, are_normalised: false }))
    }

    /// As [`Rays::segments`].
    ///
    /// # Errors
    /// As [`WorldRays::new`].
    pub fn segments(starts: impl Vectors + 'a, ends: impl Vectors + 'a) -> Result<Self> {
        let ends = paired(starts, ends, "ends")?;
        Ok(Self::of(ends[0].count(), Source::Segments(ends, None)))
    }

    /// A segment from every start to every end. With M ends, segment i·M + j is from start i to end j.
    ///
    /// # Errors
    /// [`Error::Invalid`] if a `usize` cannot number them.
    pub fn segment_grid(starts: impl Vectors + 'a, ends: impl Vectors + 'a) -> Result<Self> {
        let (len, width) = (grid_len(starts.count(), ends.count(), "segments")?, ends.count());
        let starts = Box::new(Cycled { rows: starts, times: width, len });
        let ends = Box::new(Cycled { rows: ends, times: 1, len });
        Ok(Self::of(len, Source::Segments([starts, ends], (len > 0).then_some(width))))
    }

    /// As [`Positions`](crate::Positions). They may be a [`Grid`](crate::Grid).
    pub fn positions(positions: impl Vectors + 'a) -> Self {
        Self::of(positions.count(), Source::Positions(Box::new(positions)))
    }

    /// As [`Rays::fan`]. `turns` is empty, or has a rotation for each start; their positions play no part.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`] for any other number of turns, and [`Error::Invalid`] if a `usize`
    /// cannot number the rays.
    pub fn fan(
        starts: impl Vectors + 'a,
        turns: Vec<FanOrigin>,
        directions: &WorldDirections,
    ) -> Result<Self> {
        let (rows, columns) = (starts.count(), directions.len());
        Error::check_length("turns", rows, if turns.is_empty() { rows } else { turns.len() })?;
        let len = grid_len(rows, columns, "fan")?;
        Ok(Self::of(
            len,
            Source::Fan { starts: Box::new(starts), turns, directions: directions.clone() },
        ))
    }

    /// As [`Rays::pixels`].
    ///
    /// # Errors
    /// Those of that.
    pub fn pixels(camera: &WorldCamera) -> Result<Self> {
        Ok(Self::of(Rays::pixels(&camera.at_eye)?.len(), Source::Screen(Box::new(*camera), None)))
    }

    /// As [`Rays::points`]. The third number of each point plays no part.
    pub fn points(camera: &WorldCamera, points: impl Vectors + 'a) -> Self {
        Self::of(points.count(), Source::Screen(Box::new(*camera), Some(Box::new(points))))
    }

    /// Says that the positions are measured from `origin`, as float32 must be to keep its digits.
    #[must_use]
    pub fn measured_from(self, origin: Origin) -> Self {
        Self { zero: origin.position(), ..self }
    }

    /// As [`Rays::with_filters`].
    ///
    /// # Errors
    /// [`Error::LengthMismatch`] unless there is one for each ray, or for each origin of a fan.
    pub fn with_filters(self, filters: impl Into<Cow<'a, [RayFilter]>>) -> Result<Self> {
        let filters = filters.into();
        Error::check_length("filters", self.rows().len(), filters.len())?;
        Ok(Self { filters: Some((self.rows().start, filters.into())), ..self })
    }

    /// The number of rays.
    pub fn len(&self) -> usize {
        self.range.len()
    }

    /// Whether there are no rays.
    pub fn is_empty(&self) -> bool {
        self.range.is_empty()
    }

    /// Those of the rays in `range` that the batch has.
    #[must_use]
    pub fn part(&self, range: Range<usize>) -> Self {
        let [start, end] = [range.start, range.end].map(|it| self.range.start + it.min(self.len()));
        Self { range: start..end.max(start), ..self.clone() }
    }

    /// How many of the first rays, up to `most`, make a part. A fan's parts are whole origins, unless
    /// one origin has more rays than that.
    pub fn part_len(&self, most: usize) -> usize {
        let (most, width) = (most.clamp(1, self.len().max(1)).min(self.len()), self.width().max(1));
        if most < width {
            most.min(width - self.range.start % width)
        } else {
            most - (self.range.start + most) % width
        }
    }

    /// Whether the positions are float32.
    pub fn is_single(&self) -> bool {
        match &*self.source {
            Source::Packed(_) | Source::Lent(_) => true,
            Source::Rays { starts, .. }
            | Source::Positions(starts)
            | Source::Fan { starts, .. } => starts.is_single(),
            Source::Segments(ends, _) => ends.iter().all(|it| it.is_single()),
            Source::Screen(camera, points) => {
                camera.is_overlay() && points.as_ref().is_some_and(|it| it.is_single())
            }
        }
    }

    /// How many rays are not finite or have no direction, and the first of them.
    pub fn invalid(&self) -> (usize, Option<usize>) {
        let among = |flags: &mut dyn Iterator<Item = bool>| {
            flags
                .enumerate()
                .filter(|it| it.1)
                .fold((0, None), |(count, first), (at, _)| (count + 1, first.or(Some(at))))
        };
        let is_invalid =
            |start: Vector, direction| !Ray::from_raw(narrow(start), direction).is_valid();
        match &*self.source {
            Source::Screen(_, None) => (0, None),
            Source::Rays { starts, directions, are_normalised: true } => {
                let [starts, directions] = [starts, directions].map(|it| Reading::of(&**it));
                among(&mut self.rows().map(|at| {
                    let direction = directions.vector(at);
                    let is_aimed =
                        direction != [0.0; 3] && direction.iter().all(|it| it.is_finite());
                    !is_aimed || is_invalid(starts.vector(at), PROBE_DIRECTION)
                }))
            }
            // Its rays may be too many to go through.
            Source::Fan { starts, directions, .. }
                if self.len().is_multiple_of(self.width().max(1)) =>
            {
                let width = directions.len();
                let usual = among(
                    &mut (0..width)
                        .map(|at| is_invalid([0.0; 3], directions.rounded.direction(at))),
                );
                self.rows().enumerate().fold((0, None), |(count, first), (row, at)| {
                    let own = if is_invalid(starts.vector(at), PROBE_DIRECTION) {
                        (width, Some(0))
                    } else {
                        usual
                    };
                    (
                        count + own.0,
                        first.or(own.1.filter(|_| own.0 > 0).map(|it| row * width + it)),
                    )
                })
            }
            _ => among(
                &mut (0..self.len())
                    .map(|at| self.line(at))
                    .map(|it| is_invalid(it.start, it.rounded)),
            ),
        }
    }

    /// Where one of the first rays starts.
    pub fn first_start(&self) -> Option<[f64; 3]> {
        (0..self.len().min(64))
            .map(|ray| self.line(ray).start)
            .find(|it| double::length(*it).is_finite())
    }

    /// A warning, if they are float32 and start so far beyond `limit` that they have lost digits.
    pub(super) fn doubt(&self, limit: f64) -> Option<String> {
        let (has_starts, has_ends) = match &*self.source {
            Source::Segments([starts, ends], _) => (starts.is_single(), ends.is_single()),
            _ => (self.is_single(), false),
        };
        let len = if has_starts || has_ends { self.len() } else { 0 };
        let sample = (0..len).step_by(len / 64 + 1).map(|ray| self.line(ray));
        let points =
            sample.flat_map(|it| [has_starts.then_some(it.start), it.end.filter(|_| has_ends)]);
        let sizes = points.flatten().map(|it| double::max_abs(double::sub(it, self.zero)));
        doubt_of_f32(
            "the rays' positions",
            sizes.filter(|it| it.is_finite()).fold(0.0, f64::max),
            limit,
        )
    }

    /// Whether they are a fan.
    pub fn is_fan(&self) -> bool {
        matches!(*self.source, Source::Fan { .. })
    }

    /// Whether they are [positions](Self::positions).
    pub(crate) fn are_positions(&self) -> bool {
        matches!(*self.source, Source::Positions(_))
    }

    /// Whether they come from a camera.
    pub(crate) fn have_camera(&self) -> bool {
        matches!(*self.source, Source::Screen(..))
    }

    /// Refuses a segment grid that there is no memory to spell out. A caller's own arrays bound the
    /// size of any other source.
    pub(crate) fn check_room(&self) -> Result<()> {
        let mut room = Vec::<[[f32; 3]; 2]>::new();
        let len = if matches!(*self.source, Source::Segments(_, Some(_))) { self.len() } else { 0 };
        room.try_reserve_exact(len).map_err(|_| {
            let problem = format!("are {len}, which do not fit in memory; split the starts");
            Flaw::new("rays", problem).of("segments")
        })?;
        // An allocation that is never used would be optimised away.
        std::hint::black_box(&room);
        Ok(())
    }

    /// The number of a fan's origins, and otherwise of rays. It takes so many [filters](Self::with_filters).
    pub fn origin_count(&self) -> usize {
        self.rows().len()
    }

    /// The depth of the point at `t` on a camera's ray: how far it is from the eye along the camera's
    /// axis. An infinite `t` stays so. It is `None` for other rays, and past the last one.
    #[inline]
    pub fn depth(&self, ray: usize, t: f32) -> Option<f32> {
        let Source::Screen(camera, points) = &*self.source else { return None };
        let (at, own) = ((ray < self.len()).then(|| self.range.start + ray)?, &camera.at_eye);
        if !t.is_finite() {
            return Some(t);
        }
        let (ray, _) = match points.as_ref().map(|it| narrow(it.vector(at))) {
            Some([x, y, _]) => own.lens.point_ray([x, y]),
            None => own.lens.pixel_ray(own.pixel_grid().ok()?.centre(at)),
        };
        Some(camera.depth(&ray, t))
    }

    /// The same rays with no filters and nothing borrowed, if they are pixels, a grid or a fan.
    pub(super) fn detached(&self) -> Option<WorldRays<'static>> {
        let (source, skipped) = match &*self.source {
            Source::Screen(camera, None) => (Source::Screen(camera.clone(), None), 0),
            Source::Positions(points) => (Source::Positions(Box::new(*points.as_grid()?)), 0),
            Source::Fan { starts, turns, directions } => {
                let starts = Box::new(Vec::from_iter(self.rows().map(|row| starts.vector(row))));
                let turns = turns.get(self.rows()).unwrap_or_default().to_vec();
                let skipped = self.rows().start * directions.len();
                (Source::Fan { starts, turns, directions: directions.clone() }, skipped)
            }
            _ => return None,
        };
        let range = self.range.start - skipped..self.range.end - skipped;
        Some(WorldRays { source: source.into(), filters: None, range, ..*self })
    }

    /// The same with no range in their filters.
    pub(super) fn endless(&self) -> Self {
        let open = |all: &[RayFilter]| Arc::new(all.iter().map(RayFilter::endless).collect());
        Self {
            filters: self.filters.as_ref().map(|(first, all)| (*first, open(all))),
            ..self.clone()
        }
    }

    /// The number of a fan's directions, and otherwise 1.
    pub(super) fn width(&self) -> usize {
        if let Source::Fan { directions, .. } = &*self.source { directions.len() } else { 1 }
    }

    /// The rows of the source that the rays come from.
    pub(super) fn rows(&self) -> Range<usize> {
        match (&*self.source, self.width()) {
            (Source::Fan { starts, .. }, 0) => 0..starts.count(),
            (_, width) if self.is_empty() => self.range.start / width..self.range.start / width,
            (_, width) => self.range.start / width..self.range.end.div_ceil(width),
        }
    }

    /// Those of its [rows](Self::rows).
    pub(crate) fn own_filters(&self) -> Option<&[RayFilter]> {
        self.filters
            .as_ref()
            .map(|(first, all)| &all[self.rows().start - first..self.rows().end - first])
    }

    pub(super) fn filter(&self, index: usize) -> RayFilter {
        self.filters.as_ref().map_or(RayFilter::new(), |(first, all)| {
            all[(self.range.start + index) / self.width() - first]
        })
    }

    pub(super) fn line(&self, index: usize) -> Line {
        let at = self.range.start + index;
        let in_world = |point: Vector| {
            if self.zero == [0.0; 3] { point } else { double::add(point, self.zero) }
        };
        let endless = |start, direction, rounded| Line {
            start: in_world(start),
            direction,
            rounded,
            t_max: f64::INFINITY,
            end: None,
        };
        match &*self.source {
            Source::Rays { starts, directions, are_normalised } => match directions.vector(at) {
                given if *are_normalised => {
                    endless(starts.vector(at), double::unit(given), double::rounded_unit(given))
                }
                given => endless(starts.vector(at), given, narrow(given)),
            },
            Source::Packed(rays) => Line::of_rounded(self.zero, rays.as_rays().with_t_max(at)),
            Source::Lent(rays) => Line::of_rounded(self.zero, Rays::from(*rays).with_t_max(at)),
            Source::Segments([starts, ends], _) => {
                let (start, end) = (starts.vector(at), ends.vector(at));
                let (direction, t_max) = (
                    double::unit(double::sub(end, start)),
                    double::length(double::sub(end, start)),
                );
                Line {
                    t_max,
                    end: Some(in_world(end)),
                    ..endless(start, direction, narrow(direction))
                }
            }
            Source::Positions(points) => {
                endless(points.vector(at), widen(PROBE_DIRECTION), PROBE_DIRECTION)
            }
            Source::Fan { starts, turns, directions } => {
                let (row, column) = (at / directions.len(), at % directions.len());
                let rounded = directions.rounded.direction(column);
                match turns
                    .get(row)
                    .filter(|_| !self.is_fixed)
                    .map(|turn| turn.ray(rounded).direction())
                {
                    Some(turned) if turned != rounded => {
                        endless(starts.vector(row), widen(turned), turned)
                    }
                    _ => endless(starts.vector(row), directions.exact(column), rounded),
                }
            }
            Source::Screen(camera, points) => match points.as_ref().map(|it| it.vector(at)) {
                Some([x, y, _]) if camera.is_overlay() => {
                    Line::of_rounded(in_world([x, y, 0.0]), camera.at_eye.lens.point_ray([0.0; 2]))
                }
                Some([x, y, _]) => Line::of_rounded(
                    in_world(camera.eye.position()),
                    camera.at_eye.lens.point_ray([x as f32, y as f32]),
                ),
                None => {
                    let pixels = Rays::pixels(&camera.at_eye).expect("`pixels` has checked that");
                    Line::of_rounded(in_world(camera.eye.position()), pixels.with_t_max(at))
                }
            },
        }
    }
}

/// Rays that are used as given, and are not copied.
impl From<Vec<Ray>> for WorldRays<'_> {
    fn from(rays: Vec<Ray>) -> Self {
        Self::of(rays.len(), Source::Packed(Arc::new(rays.into())))
    }
}

/// Rays that are used as given, and are cast where they lie.
impl<'a> From<&'a [Ray]> for WorldRays<'a> {
    fn from(rays: &'a [Ray]) -> Self {
        Self::of(rays.len(), Source::Lent(rays))
    }
}

impl fmt::Debug for WorldRays<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorldRays").field("len", &self.len()).finish_non_exhaustive()
    }
}
