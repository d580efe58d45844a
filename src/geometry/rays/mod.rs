//! Where a batch's rays come from. Twin of `shaders/ray_gen.wgsl`.

mod facing;
mod fan;
mod filter;
mod grid;
mod neighbours;
mod owned;
pub(crate) mod segment;

use std::ops::Range;

pub use facing::Facing;
pub(crate) use facing::{GRAZING, Light};
#[cfg(own_device)]
pub(crate) use fan::DirectionTable;
pub(crate) use fan::{Fan, SortedDirections};
pub use fan::{FanDirections, FanOrigin};
pub use filter::RayFilter;
pub(crate) use grid::Cells;
pub use grid::Grid;
pub(crate) use neighbours::{Placed, in_compact_runs, is_in_order, neighbours_together, places_in};
pub use owned::OwnedRays;
use segment::{Segment, segment_ray};

use super::{Camera, OpenEnds, PixelGrid, Ray};
use crate::error::{Error, Flaw, Result};

/// Along an axis, a triangle's edges are tested with no rounding beyond one subtraction.
pub(crate) const PROBE_DIRECTION: [f32; 3] = [0.0, 0.0, 1.0];

/// The rays of a batch: a slice, or something smaller that a backend makes them from.
///
/// Casts take `impl Into<Rays>`, so a slice of [`Ray`]s passes straight in.
///
/// | Source | Bytes that go to a GPU |
/// |---|---|
/// | A slice, [`zip`](Rays::zip) or [`segments`](Rays::segments) | 24 for each ray |
/// | [`probes`](Rays::probes) | 16 for each ray |
/// | [`points`](Rays::points) | 8 for each ray |
/// | [`fan`](Rays::fan) | 52 for each origin, and 20 for each direction |
/// | [`pixels`](Rays::pixels) or a [`Grid`] | none |
///
/// ```
/// use planecast::{Camera, Rays};
///
/// let camera = Camera::unity([0.0, 0.0, 640.0, 480.0]).build()?;
/// assert_eq!(Rays::points(&camera, &[[320.0, 240.0]]).len(), 1);
/// assert_eq!(Rays::pixels(&camera)?.len(), 640 * 480);
/// # Ok::<(), planecast::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Rays<'a> {
    pub(crate) ray_gen: RayGen<'a>,
    /// One for each ray, or for each origin of a fan.
    pub(crate) filters: Option<&'a [RayFilter]>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum RayGen<'a> {
    Slice(&'a [Ray]),
    /// Origins, and as many directions.
    Zipped(&'a [[f32; 3]], &'a [[f32; 3]]),
    Points(&'a Camera, &'a [[f32; 2]]),
    Pixels(&'a Camera, PixelGrid),
    Segments(&'a [Segment]),
    Probes(&'a [[f32; 3]]),
    /// Probes too.
    Cells(Cells<'a>),
    Fan(Fan<'a>),
}

impl<'a> Rays<'a> {
    pub(crate) fn new(ray_gen: RayGen<'a>) -> Self {
        Self { ray_gen, filters: None }
    }

    /// Rays whose origins and directions lie in separate arrays, which are not copied. Both are used
    /// as given, as by [`Ray::from_raw`].
    ///
    /// # Errors
    /// [`Error::LengthMismatch`] unless there is one direction for each origin.
    pub fn zip(origins: &'a [[f32; 3]], directions: &'a [[f32; 3]]) -> Result<Self> {
        Error::check_length("directions", origins.len(), directions.len())?;
        Ok(Self::new(RayGen::Zipped(origins, directions)))
    }

    /// One ray through each screen point, as [`Camera::ray`] makes it.
    ///
    /// For a slice of glam's `Vec2` or the like, pass `bytemuck::cast_slice(points)`.
    pub fn points(camera: &'a Camera, points: &'a [[f32; 2]]) -> Self {
        Self::new(RayGen::Points(camera, points))
    }

    /// One ray through the centre of each physical pixel: top row first, left to right.
    ///
    /// # Errors
    /// [`Error::Invalid`] for the overlay camera, which has no viewport.
    pub fn pixels(camera: &'a Camera) -> Result<Self> {
        Ok(Self::new(RayGen::Pixels(camera, camera.pixel_grid()?)))
    }

    /// Lines of sight through a scene, from `a` to `b` for each `[a, b]`.
    ///
    /// `t` is the distance from `a`, and ends at `b`. A segment hits no surface that `a` or `b` lies
    /// on, and one of no length hits nothing.
    pub fn segments(segments: &'a [[[f32; 3]; 2]]) -> Self {
        Self::new(RayGen::Segments(segments))
    }

    /// One ray along +z from each point, as [`Caster::inside`](crate::Caster::inside) needs.
    pub fn probes(points: &'a [[f32; 3]]) -> Self {
        Self::new(RayGen::Probes(points))
    }

    /// Every origin with every direction. With M directions, ray i·M + j is origin i's along
    /// direction j. The rays never exist all at once.
    ///
    /// ```
    /// use planecast::{FanDirections, FanOrigin, Ray, Rays};
    ///
    /// let on_a_wall = FanOrigin::at([5.0, 0.0, 2.0]).with_normal([1.0, 0.0, 0.0])?;
    /// let origins = [FanOrigin::at([0.0; 3]), on_a_wall];
    /// let directions = FanDirections::new([[0.0, 0.0, 1.0], [0.0, 1.0, 0.0]])?;
    /// let fan = Rays::fan(&origins, &directions)?;
    /// assert_eq!(fan.get(2), Some(Ray::new([5.0, 0.0, 2.0], [1.0, 0.0, 0.0])));
    /// # Ok::<(), planecast::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Invalid`] if a `usize` cannot number the rays.
    pub fn fan(origins: &'a [FanOrigin], directions: &'a FanDirections) -> Result<Self> {
        let (rows, columns) = (origins.len(), directions.len());
        let len = rows.checked_mul(columns).ok_or_else(|| {
            let problem = format!("are {rows} × {columns}, too many to index; split the origins");
            Flaw::new("rays", problem).of("fan")
        })?;
        Ok(Self::new(RayGen::Fan(Fan { origins, directions, start: 0, len })))
    }

    /// Narrows a scene query for each ray, or for each origin of a fan.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`] unless there is one filter for each ray, and [`Error::Invalid`]
    /// unless a fan has one for each origin.
    pub fn with_filters(self, filters: &'a [RayFilter]) -> Result<Self> {
        match self.as_fan() {
            Some(Fan { origins, .. }) if origins.len() != filters.len() => {
                let (found, origins) = (filters.len(), origins.len());
                let problem = format!("are {found} for {origins} origins; pass one for each");
                return Err(Flaw::new("filters", problem).of("fan"));
            }
            Some(_) => {}
            None => Error::check_length("filters", self.len(), filters.len())?,
        }
        Ok(Self { filters: Some(filters), ..self })
    }

    /// The number of rays.
    pub fn len(&self) -> usize {
        match self.ray_gen {
            RayGen::Slice(rays) => rays.len(),
            RayGen::Points(_, points) => points.len(),
            RayGen::Pixels(_, grid) => grid.len as usize,
            RayGen::Segments(segments) => segments.len(),
            RayGen::Zipped(points, _) | RayGen::Probes(points) => points.len(),
            RayGen::Cells(cells) => cells.len,
            RayGen::Fan(fan) => fan.len,
        }
    }

    /// Whether there are no rays.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Ray `index`, made on the host.
    pub fn get(&self, index: usize) -> Option<Ray> {
        (index < self.len()).then(|| self.at(index))
    }

    /// The rays in `range` with their filters, or `None` if they are not all in the batch.
    pub fn part(&self, range: Range<usize>) -> Option<Self> {
        (range.start <= range.end && range.end <= self.len()).then(|| self.slice(range))
    }

    /// Every ray in order, made on the host.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Ray> + use<'a> {
        let rays = *self;
        (0..self.len()).map(move |index| rays.at(index))
    }

    /// The batch in order, in parts of at most `size` rays (at least 1).
    ///
    /// A fan's parts are whole origins, unless one origin has more than `size` rays.
    pub fn chunks(&self, size: usize) -> impl Iterator<Item = Self> + use<'a> {
        let rays = *self;
        self.ranges(size).map(move |range| rays.slice(range))
    }

    /// The indices of each part that [`Rays::chunks`] gives.
    pub(crate) fn ranges(&self, size: usize) -> impl Iterator<Item = Range<usize>> + use<'a> {
        let (rays, mut end) = (*self, 0);
        std::iter::from_fn(move || {
            let start = end;
            end += rays.slice(start..rays.len()).chunk_len(size.max(1));
            (start < end).then_some(start..end)
        })
    }

    /// How many of the first rays, up to `most`, make one chunk.
    pub(crate) fn chunk_len(&self, most: usize) -> usize {
        self.as_fan().map_or(most.min(self.len()), |fan| fan.rectangle_len(most))
    }

    /// A camera's rays start on its near plane, which is no surface, so they pass over nothing.
    #[inline]
    pub(crate) fn open_ends(&self, touching: bool) -> OpenEnds {
        match self.ray_gen {
            _ if touching => OpenEnds::Neither,
            RayGen::Points(..) | RayGen::Pixels(..) => OpenEnds::Neither,
            RayGen::Segments(_) => OpenEnds::Both,
            _ => OpenEnds::Start,
        }
    }

    /// A fan's rays with as many other directions.
    pub(crate) fn along(self, directions: &'a FanDirections) -> Self {
        let fan = self.as_fan().map(|fan| RayGen::Fan(Fan { directions, ..fan }));
        Self { ray_gen: fan.unwrap_or(self.ray_gen), ..self }
    }

    pub(crate) fn as_fan(&self) -> Option<Fan<'a>> {
        match self.ray_gen {
            RayGen::Fan(fan) => Some(fan),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn at(&self, index: usize) -> Ray {
        self.with_t_max(index).0
    }

    /// Ray `index` and the largest `t` at which it can hit a scene: a segment's length, the far
    /// plane's, or a negative number for a point outside the viewport.
    #[inline]
    pub(crate) fn with_t_max(&self, index: usize) -> (Ray, f32) {
        let endless = |ray: Ray| (ray, f32::INFINITY);
        match self.ray_gen {
            RayGen::Slice(rays) => endless(rays[index]),
            RayGen::Zipped(origins, directions) => {
                endless(Ray::from_raw(origins[index], directions[index]))
            }
            RayGen::Points(camera, points) => camera.lens.point_ray(points[index]),
            RayGen::Pixels(camera, grid) => camera.lens.pixel_ray(grid.centre(index)),
            RayGen::Segments(segments) => segment_ray(segments[index]),
            RayGen::Probes(points) => endless(Ray::from_raw(points[index], PROBE_DIRECTION)),
            RayGen::Cells(cells) => endless(Ray::from_raw(cells.point(index), PROBE_DIRECTION)),
            RayGen::Fan(fan) => endless(fan.ray(fan.cell(index))),
        }
    }

    /// The filter of ray `index`.
    #[inline]
    pub(crate) fn filter(&self, index: usize) -> RayFilter {
        match (self.filters, &self.ray_gen) {
            (None, _) => RayFilter::new(),
            (Some(filters), RayGen::Fan(fan)) => filters[fan.cell(index).0],
            (Some(filters), _) => filters[index],
        }
    }

    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        let filtered = self.as_fan().map_or(range.clone(), |fan| fan.rows(&range));
        let ray_gen = match self.ray_gen {
            RayGen::Slice(rays) => RayGen::Slice(&rays[range]),
            RayGen::Zipped(origins, directions) => {
                RayGen::Zipped(&origins[range.clone()], &directions[range])
            }
            RayGen::Points(camera, points) => RayGen::Points(camera, &points[range]),
            RayGen::Pixels(camera, grid) => RayGen::Pixels(camera, grid.slice(range)),
            RayGen::Segments(segments) => RayGen::Segments(&segments[range]),
            RayGen::Probes(points) => RayGen::Probes(&points[range]),
            RayGen::Cells(cells) => RayGen::Cells(cells.slice(range)),
            RayGen::Fan(fan) => RayGen::Fan(fan.slice(range)),
        };
        Self { ray_gen, filters: self.filters.map(|filters| &filters[filtered]) }
    }
}

impl<'a> From<&'a [Ray]> for Rays<'a> {
    fn from(rays: &'a [Ray]) -> Self {
        Self::new(RayGen::Slice(rays))
    }
}

impl<'a> From<&'a Vec<Ray>> for Rays<'a> {
    fn from(rays: &'a Vec<Ray>) -> Self {
        Self::new(RayGen::Slice(rays))
    }
}

impl<'a, const N: usize> From<&'a [Ray; N]> for Rays<'a> {
    fn from(rays: &'a [Ray; N]) -> Self {
        Self::new(RayGen::Slice(rays))
    }
}

/// Points in space, as the input of a question such as [`Inside`](crate::ask::Inside).
#[derive(Clone, Copy, Debug)]
pub struct Positions<'a>(pub &'a [[f32; 3]]);

impl<'a> From<Positions<'a>> for Rays<'a> {
    fn from(positions: Positions<'a>) -> Self {
        Self::probes(positions.0)
    }
}
