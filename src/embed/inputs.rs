//! Rays and planes that are already on the device, or are made there.

use super::buffers::{Storage, check_usage, invalid};
use super::kernels::{SourceKind, max_invocations};
use super::params::Params;
use super::wgpu::{self, BufferSlice, BufferUsages};
use crate::error::Result;
use crate::geometry::{Camera, PixelGrid, Plane, Ray};

/// The rays of an embedded cast.
///
/// Slices of buffers need `STORAGE` usage, and an offset that is a multiple of the device's
/// `min_storage_buffer_offset_alignment`. Their size gives the number of rays.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct DeviceRays<'a> {
    source: Source<'a>,
    count: Option<(&'a wgpu::Buffer, u64)>,
    timestamps: Option<(&'a wgpu::QuerySet, [u32; 2])>,
}

#[derive(Clone, Copy, Debug)]
enum Source<'a> {
    Rays(BufferSlice<'a>),
    Points(&'a Camera, BufferSlice<'a>),
    Pixels(&'a Camera, PixelGrid),
}

impl<'a> DeviceRays<'a> {
    fn new(source: Source<'a>) -> Self {
        Self { source, count: None, timestamps: None }
    }

    /// [`Ray`]s in a buffer, 24 bytes each.
    pub fn buffer(rays: BufferSlice<'a>) -> Self {
        Self::new(Source::Rays(rays))
    }

    /// Screen points in a buffer, two f32s each.
    pub fn points(camera: &'a Camera, points: BufferSlice<'a>) -> Self {
        Self::new(Source::Points(camera, points))
    }

    /// One screen point, such as the cursor. It needs no buffer.
    pub fn point(camera: &'a Camera, point: impl Into<[f32; 2]>) -> Self {
        let top_left = point.into().map(|value| value * camera.lens.scale_factor);
        Self::grid(camera, PixelGrid { top_left, row_step: 0.0, columns: 1, start: 0, len: 1 })
    }

    /// The centre of each physical pixel: top row first, left to right.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) for the overlay camera, which has no viewport.
    pub fn pixels(camera: &'a Camera) -> Result<Self> {
        Ok(Self::grid(camera, camera.pixel_grid()?))
    }

    pub(crate) fn grid(camera: &'a Camera, grid: PixelGrid) -> Self {
        Self::new(Source::Pixels(camera, grid))
    }

    /// Casts no more rays than the u32 at `offset` in `buffer` says when the cast runs. The
    /// results of later rays are left as they were.
    ///
    /// The buffer needs `COPY_SRC` usage.
    pub fn with_count_from(self, buffer: &'a wgpu::Buffer, offset: u64) -> Self {
        Self { count: Some((buffer, offset)), ..self }
    }

    /// Writes timestamps to these two queries before and after the cast, which needs the device's
    /// `TIMESTAMP_QUERY` feature. A cast of no rays writes none.
    pub fn with_timestamps(self, queries: &'a wgpu::QuerySet, begin: u32, end: u32) -> Self {
        Self { timestamps: Some((queries, [begin, end])), ..self }
    }

    pub(super) fn check(self, limits: &wgpu::Limits) -> Result<CheckedRays<'a>> {
        let (kind, camera, buffer, len) = match self.source {
            Source::Rays(slice) => {
                let (buffer, len) = whole_items::<Ray>(limits, "rays", slice)?;
                (SourceKind::Rays, None, Some(buffer), len)
            }
            Source::Points(camera, slice) => {
                let (buffer, len) = whole_items::<[f32; 2]>(limits, "points", slice)?;
                (SourceKind::Points, Some(camera), Some(buffer), len)
            }
            Source::Pixels(camera, grid) => {
                (SourceKind::Pixels, Some(camera), None, grid.len.into())
            }
        };
        let most = max_invocations(limits);
        if len > most {
            return Err(invalid(
                "rays",
                format!("has {len} rays; split them into casts of {most}"),
            ));
        }
        self.check_count()?;
        self.check_timestamps()?;

        let mut params = Params::for_rays(len as u32);
        if let Some(camera) = camera {
            params.lens = camera.lens;
        }
        if let Source::Pixels(_, grid) = self.source {
            params.grid = grid;
        }
        Ok(CheckedRays { kind, buffer, params, count: self.count, timestamps: self.timestamps })
    }

    fn check_count(&self) -> Result<()> {
        let Some((buffer, offset)) = self.count else { return Ok(()) };
        if !offset.is_multiple_of(4) || offset.saturating_add(4) > buffer.size() {
            let problem = format!(
                "is at byte {offset} of {}; use a multiple of 4 inside the buffer",
                buffer.size()
            );
            return Err(invalid("count", problem));
        }
        check_usage("count", buffer, BufferUsages::COPY_SRC).map_err(|flaw| flaw.of("cast"))
    }

    fn check_timestamps(&self) -> Result<()> {
        let Some((queries, [begin, end])) = self.timestamps else { return Ok(()) };
        let is_timestamp = matches!(queries.ty(), wgpu::QueryType::Timestamp);
        if is_timestamp && begin != end && begin.max(end) < queries.count() {
            return Ok(());
        }
        let problem =
            format!("are {begin} and {end}; use two different queries of a timestamp set");
        Err(invalid("timestamps", problem))
    }
}

fn whole_items<'a, T>(
    limits: &wgpu::Limits,
    name: &'static str,
    slice: BufferSlice<'a>,
) -> Result<(Storage<'a>, u64)> {
    let (size, item) = (slice.size(), size_of::<T>() as u64);
    if !size.is_multiple_of(item) {
        return Err(invalid(name, format!("has {size} bytes; slice it to a multiple of {item}")));
    }
    Ok((Storage::new(limits, name, slice, size)?, size / item))
}

/// [`DeviceRays`] that are fit to record.
pub(super) struct CheckedRays<'a> {
    pub kind: SourceKind,
    pub buffer: Option<Storage<'a>>,
    pub params: Params,
    pub count: Option<(&'a wgpu::Buffer, u64)>,
    pub timestamps: Option<(&'a wgpu::QuerySet, [u32; 2])>,
}

impl CheckedRays<'_> {
    pub fn len(&self) -> u32 {
        self.params.capacity
    }

    /// The size of one `T` for each ray.
    pub fn bytes_of<T>(&self) -> u64 {
        u64::from(self.len()) * size_of::<T>() as u64
    }
}

/// The planes of an embedded batch. A `&Plane` converts into it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum DevicePlanes<'a> {
    /// Every ray meets this plane.
    One(Plane),
    /// Ray `i` meets plane `i` of this buffer, at 16 bytes each.
    PerRay(BufferSlice<'a>),
}

impl From<&Plane> for DevicePlanes<'_> {
    fn from(plane: &Plane) -> Self {
        Self::One(*plane)
    }
}
