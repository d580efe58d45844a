//! Batches that own their sources.

use std::sync::Arc;

use super::segment::Segment;
use super::{Cells, Fan, FanDirections, FanOrigin, Grid, RayFilter, RayGen, Rays};
use crate::error::Result;
use crate::geometry::{Camera, PixelGrid, Ray};

/// A batch that owns what [`Rays`] borrows, as a [`Request`](crate::Request) must.
///
/// A `Vec<Ray>` is moved in, an `Arc<[Ray]>` is shared, and a slice or a [`Rays`] is copied.
#[derive(Clone, Debug)]
pub struct OwnedRays {
    storage: Storage,
    filters: Option<Vec<RayFilter>>,
}

#[derive(Clone, Debug)]
enum Storage {
    Unique(Vec<Ray>),
    Shared(Arc<[Ray]>),
    Borrowed(Arc<OwnedRays>),
    Points(Box<Camera>, Vec<[f32; 2]>),
    Pixels(Box<Camera>, PixelGrid),
    Segments(Vec<Segment>),
    Probes(Vec<[f32; 3]>),
    Cells { grid: Box<Grid>, start: usize, len: usize },
    Fan { origins: Vec<FanOrigin>, directions: FanDirections, start: usize, len: usize },
}

impl OwnedRays {
    fn new(storage: Storage) -> Self {
        Self { storage, filters: None }
    }

    /// As [`Rays::points`], without copying the points.
    pub fn points(camera: &Camera, points: Vec<[f32; 2]>) -> Self {
        Self::new(Storage::Points(Box::new(*camera), points))
    }

    /// As [`Rays::segments`], without copying the segments.
    pub fn segments(segments: Vec<[[f32; 3]; 2]>) -> Self {
        Self::new(Storage::Segments(segments))
    }

    /// As [`Rays::probes`], without copying the points.
    pub fn probes(points: Vec<[f32; 3]>) -> Self {
        Self::new(Storage::Probes(points))
    }

    /// As [`Rays::fan`], without copying the origins or the directions.
    ///
    /// # Errors
    /// Those of [`Rays::fan`].
    pub fn fan(origins: Vec<FanOrigin>, directions: &FanDirections) -> Result<Self> {
        let len = Rays::fan(&origins, directions)?.len();
        Ok(Self::part_of_fan(origins, directions, [0, len]))
    }

    /// `len` rays of a fan, from its first origin's direction `start` on.
    pub(crate) fn part_of_fan(
        origins: Vec<FanOrigin>,
        directions: &FanDirections,
        [start, len]: [usize; 2],
    ) -> Self {
        Self::new(Storage::Fan { origins, directions: directions.clone(), start, len })
    }

    /// The same batch, with nothing copied. It can take no filters of its own.
    pub(crate) fn sharing(other: &Arc<Self>) -> Self {
        Self::new(Storage::Borrowed(Arc::clone(other)))
    }

    /// As [`Rays::with_filters`], without copying the filters.
    ///
    /// # Errors
    /// Those of [`Rays::with_filters`].
    pub fn with_filters(self, filters: Vec<RayFilter>) -> Result<Self> {
        self.as_rays().with_filters(&filters)?;
        Ok(self.with_matching_filters(Some(filters)))
    }

    /// `filters` must be as many as [`Rays::with_filters`] asks for.
    pub(crate) fn with_matching_filters(self, filters: Option<Vec<RayFilter>>) -> Self {
        Self { filters, ..self }
    }

    /// Borrows the batch.
    pub fn as_rays(&self) -> Rays<'_> {
        let ray_gen = match &self.storage {
            Storage::Unique(rays) => RayGen::Slice(rays),
            Storage::Shared(rays) => RayGen::Slice(rays),
            Storage::Borrowed(other) => return other.as_rays(),
            Storage::Points(camera, points) => RayGen::Points(camera, points),
            Storage::Pixels(camera, grid) => RayGen::Pixels(camera, *grid),
            Storage::Segments(segments) => RayGen::Segments(segments),
            Storage::Probes(points) => RayGen::Probes(points),
            &Storage::Cells { ref grid, start, len } => RayGen::Cells(Cells { grid, start, len }),
            &Storage::Fan { ref origins, ref directions, start, len } => {
                RayGen::Fan(Fan { origins, directions, start, len })
            }
        };
        Rays { ray_gen, filters: self.filters.as_deref() }
    }

    /// The memory that this keeps alive.
    pub(crate) fn heap_bytes(&self) -> usize {
        fn bytes<T>(items: &Vec<T>) -> usize {
            items.capacity() * size_of::<T>()
        }
        let source = match &self.storage {
            Storage::Unique(rays) => bytes(rays),
            Storage::Shared(rays) => size_of_val(&**rays),
            Storage::Borrowed(other) => other.heap_bytes(),
            Storage::Points(_, points) => size_of::<Camera>() + bytes(points),
            Storage::Pixels(..) => size_of::<Camera>(),
            Storage::Segments(segments) => bytes(segments),
            Storage::Probes(points) => bytes(points),
            Storage::Cells { .. } => size_of::<Grid>(),
            Storage::Fan { origins, directions, .. } => {
                bytes(origins) + size_of_val(directions.as_raw())
            }
        };
        source + self.filters.as_ref().map_or(0, bytes)
    }
}

impl Rays<'_> {
    /// The rays at `indices`, as a batch of their own. A fan's are made on the host.
    pub(crate) fn gather(&self, indices: &[usize]) -> OwnedRays {
        let rays = match self.ray_gen {
            RayGen::Points(camera, points) => OwnedRays::points(camera, pick(points, indices)),
            RayGen::Pixels(camera, grid) => OwnedRays::points(
                &camera.in_physical_pixels(),
                indices.iter().map(|&index| grid.centre(index)).collect(),
            ),
            RayGen::Segments(segments) => OwnedRays::segments(pick(segments, indices)),
            RayGen::Probes(_) | RayGen::Cells(_) => {
                OwnedRays::probes(indices.iter().map(|&index| self.at(index).origin()).collect())
            }
            RayGen::Slice(_) | RayGen::Zipped(..) | RayGen::Fan(_) => {
                indices.iter().map(|&index| self.at(index)).collect()
            }
        };
        let filters = self.filters.map(|_| indices.iter().map(|&i| self.filter(i)).collect());
        rays.with_matching_filters(filters)
    }
}

impl Fan<'_> {
    /// Some rows of a rectangle whose origins have these `filters`, as a fan of their own.
    #[cfg(any(own_device, feature = "_gpustats"))]
    pub(crate) fn gather(&self, filters: Option<&[RayFilter]>, rows: &[usize]) -> OwnedRays {
        let storage = Storage::Fan {
            origins: pick(self.origins, rows),
            directions: self.directions.clone(),
            start: self.start,
            len: rows.len() * self.columns().len(),
        };
        OwnedRays { storage, filters: filters.map(|filters| pick(filters, rows)) }
    }
}

fn pick<T: Copy>(items: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&index| items[index]).collect()
}

impl From<Vec<Ray>> for OwnedRays {
    fn from(rays: Vec<Ray>) -> Self {
        Self::new(Storage::Unique(rays))
    }
}

impl From<Arc<[Ray]>> for OwnedRays {
    fn from(rays: Arc<[Ray]>) -> Self {
        Self::new(Storage::Shared(rays))
    }
}

impl<const N: usize> From<[Ray; N]> for OwnedRays {
    fn from(rays: [Ray; N]) -> Self {
        Vec::from(rays).into()
    }
}

impl<'a, Borrowed: Into<Rays<'a>>> From<Borrowed> for OwnedRays {
    fn from(rays: Borrowed) -> Self {
        let rays @ Rays { ray_gen, filters } = rays.into();
        let storage = match ray_gen {
            RayGen::Slice(rays) => Storage::Unique(rays.to_vec()),
            RayGen::Zipped(..) => Storage::Unique(rays.iter().collect()),
            RayGen::Points(camera, points) => Storage::Points(Box::new(*camera), points.to_vec()),
            RayGen::Pixels(camera, grid) => Storage::Pixels(Box::new(*camera), grid),
            RayGen::Segments(segments) => Storage::Segments(segments.to_vec()),
            RayGen::Probes(points) => Storage::Probes(points.to_vec()),
            RayGen::Cells(Cells { grid, start, len }) => {
                Storage::Cells { grid: Box::new(*grid), start, len }
            }
            RayGen::Fan(Fan { origins, directions, start, len }) => Storage::Fan {
                origins: origins.to_vec(),
                directions: directions.clone(),
                start,
                len,
            },
        };
        Self { storage, filters: filters.map(<[_]>::to_vec) }
    }
}

impl FromIterator<Ray> for OwnedRays {
    fn from_iter<I: IntoIterator<Item = Ray>>(rays: I) -> Self {
        Vec::from_iter(rays).into()
    }
}
