//! Rays and planes that are already on the device, or are made there.

use super::buffers::{Storage, check_usage, invalid};
use super::kernels::max_invocations;
use super::wgpu::{self, BufferSlice, BufferUsages};
use crate::error::Result;
use crate::geometry::{Camera, Cells, FanOrigin, PixelGrid, Plane, Ray, RayFilter};
use crate::kernel::{CellGrid, FanGrid, MAX_STEPS, Params, RayGenKind, Stack};

pub const WORD: u64 = size_of::<u32>() as u64;

/// The rays of an embedded cast.
///
/// Slices of buffers need `STORAGE` usage, and an offset that is a multiple of the device's
/// `min_storage_buffer_offset_alignment`. Their size gives the number of rays.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct DeviceRays<'a> {
    ray_gen: DeviceRayGen<'a>,
    pub(crate) count: Option<(&'a wgpu::Buffer, u64)>,
    timestamps: Option<(&'a wgpu::QuerySet, [u32; 2])>,
    proof: Option<Proof<'a>>,
    max_steps: u32,
    filters: Option<BufferSlice<'a>>,
    pub(crate) normals: Option<BufferSlice<'a>>,
    prunes: bool,
    pub(crate) stack: Stack,
}

/// Where the first `size` bytes of a cast's tally go.
#[derive(Clone, Copy, Debug)]
pub struct Proof<'a> {
    pub buffer: &'a wgpu::Buffer,
    pub offset: u64,
    pub size: u64,
    pub serial: u32,
}

impl<'a> Proof<'a> {
    pub fn bytes(&self) -> Storage<'a> {
        Storage::part("proof", self.buffer, self.offset..self.offset + self.size)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum DeviceRayGen<'a> {
    Rays(BufferSlice<'a>),
    Points(&'a Camera, BufferSlice<'a>),
    Pixels(&'a Camera, PixelGrid),
    Segments(BufferSlice<'a>),
    Probes(BufferSlice<'a>),
    Cells(Cells<'a>),
    /// With no grid, the sizes of the buffers give it.
    Fan {
        origins: BufferSlice<'a>,
        directions: BufferSlice<'a>,
        grid: Option<FanGrid>,
    },
}

impl<'a> DeviceRays<'a> {
    pub(crate) fn new(ray_gen: DeviceRayGen<'a>) -> Self {
        Self {
            ray_gen,
            count: None,
            timestamps: None,
            proof: None,
            max_steps: MAX_STEPS,
            filters: None,
            normals: None,
            prunes: false,
            stack: Stack::Full,
        }
    }

    /// [`Ray`]s in a buffer, 24 bytes each.
    pub fn buffer(rays: BufferSlice<'a>) -> Self {
        Self::new(DeviceRayGen::Rays(rays))
    }

    /// Screen points in a buffer, two f32s each.
    pub fn points(camera: &'a Camera, points: BufferSlice<'a>) -> Self {
        Self::new(DeviceRayGen::Points(camera, points))
    }

    /// Segments in a buffer, as [`Rays::segments`](crate::Rays::segments) has them: 24 bytes each.
    pub fn segments(segments: BufferSlice<'a>) -> Self {
        Self::new(DeviceRayGen::Segments(segments))
    }

    /// A ray along +z from each point in a buffer. A point takes 16 bytes, as a `vec3f` or a `vec4f`
    /// does in an array, and the last four are not read.
    pub fn probes(points: BufferSlice<'a>) -> Self {
        Self::new(DeviceRayGen::Probes(points))
    }

    /// Narrows a scene query by a [`RayFilter`] of 16 bytes for each ray, or each origin of a fan.
    pub fn with_filters(self, filters: BufferSlice<'a>) -> Self {
        Self { filters: Some(filters), ..self }
    }

    /// Lets a cast for all hits skip what lies beyond a list that is known to be cut, which can be
    /// far quicker. A count above `max_hits` then says only that the list was cut.
    pub fn with_pruning(self, prunes: bool) -> Self {
        Self { prunes, ..self }
    }

    pub(crate) fn grid(camera: &'a Camera, grid: PixelGrid) -> Self {
        Self::new(DeviceRayGen::Pixels(camera, grid))
    }

    /// Writes timestamps to these two queries before and after the cast, which needs the device's
    /// `TIMESTAMP_QUERY` feature. A cast of no rays writes none.
    pub fn with_timestamps(self, queries: &'a wgpu::QuerySet, begin: u32, end: u32) -> Self {
        Self { timestamps: Some((queries, [begin, end])), ..self }
    }

    pub(crate) fn with_tally(self, proof: Proof<'a>) -> Self {
        Self { proof: Some(proof), ..self }
    }

    /// Leaves a ray unfinished once it has taken this many steps through a scene, which bounds the
    /// cast's work by rays × steps. The default is the most allowed, 32,768.
    ///
    /// A step is a node, a shape, a leaf of triangles, or moving a hit within a list. Most rays take
    /// fewer than 200. A scene's planes are all tested, and do not count.
    pub fn with_max_steps(self, max_steps: u32) -> Self {
        Self { max_steps, ..self }
    }

    pub(crate) fn check(self, limits: &wgpu::Limits) -> Result<CheckedRays<'a>> {
        let (mut directions, mut fan) = (None, FanGrid::default());
        let (kind, camera, buffer, len) = match self.ray_gen {
            DeviceRayGen::Rays(slice) => {
                let (buffer, len) = whole_items::<Ray>(limits, "rays", slice)?;
                (RayGenKind::Rays, None, Some(buffer), len)
            }
            DeviceRayGen::Points(camera, slice) => {
                let (buffer, len) = whole_items::<[f32; 2]>(limits, "points", slice)?;
                (RayGenKind::Points, Some(camera), Some(buffer), len)
            }
            DeviceRayGen::Pixels(camera, grid) => {
                (RayGenKind::Pixels, Some(camera), None, grid.len.into())
            }
            DeviceRayGen::Segments(slice) => {
                let (buffer, len) = whole_items::<[[f32; 3]; 2]>(limits, "segments", slice)?;
                (RayGenKind::Segments, None, Some(buffer), len)
            }
            DeviceRayGen::Probes(slice) => {
                let (buffer, len) = whole_items::<[f32; 4]>(limits, "points", slice)?;
                (RayGenKind::Probes, None, Some(buffer), len)
            }
            DeviceRayGen::Cells(cells) => (RayGenKind::Cells, None, None, cells.len as u64),
            DeviceRayGen::Fan { origins, directions: slice, grid } => {
                let (origins, rows) = match grid {
                    Some(_) => whole_items::<[f32; 4]>(limits, "origins", origins)?,
                    None => whole_items::<FanOrigin>(limits, "origins", origins)?,
                };
                let (buffer, columns) = whole_items::<[f32; 4]>(limits, "directions", slice)?;
                let [rows, columns] = [rows, columns].map(|it| it.min(u32::MAX.into()) as u32);
                (directions, fan) = (Some(buffer), grid.unwrap_or(FanGrid::new(rows, columns)));
                (RayGenKind::Fan, None, Some(origins), u64::from(fan.rows) * u64::from(fan.columns))
            }
        };
        let most = max_invocations(limits);
        if len > most {
            return Err(invalid(
                "rays",
                format!("has {len} rays; split them into casts of {most}"),
            ));
        }
        if let Some((buffer, offset)) = self.count {
            check_word("count", buffer, offset, BufferUsages::COPY_SRC)?;
        }
        if let Some(Proof { buffer, offset, .. }) = self.proof {
            check_word("proof", buffer, offset, BufferUsages::COPY_DST)?;
        }
        self.check_timestamps()?;
        let filtered = if kind == RayGenKind::Fan { fan.rows.into() } else { len };
        let filter_bytes = filtered * size_of::<RayFilter>() as u64;
        let filters = self.filters.map(|it| Storage::new(limits, "filters", it, filter_bytes));
        let Self { count, timestamps, proof, max_steps, prunes, .. } = self;
        if !(1..=MAX_STEPS).contains(&max_steps) {
            return Err(invalid("max_steps", format!("is {max_steps}; use 1 to {MAX_STEPS}")));
        }

        let mut params = Params { max_steps, fan, ..Params::for_rays(len as u32) };
        if let Some(camera) = camera {
            params.lens = camera.lens;
        }
        match self.ray_gen {
            DeviceRayGen::Pixels(_, grid) => params.grid = grid,
            DeviceRayGen::Cells(cells) => params.cells = CellGrid::new(cells),
            _ => {}
        }
        let filters = filters.transpose()?;
        Ok(CheckedRays {
            kind,
            buffer,
            directions,
            filters,
            last_binding: None,
            prunes,
            params,
            count,
            timestamps,
            proof,
        })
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

fn check_word(
    name: &'static str,
    buffer: &wgpu::Buffer,
    offset: u64,
    usage: BufferUsages,
) -> Result<()> {
    if !offset.is_multiple_of(WORD) || offset.saturating_add(WORD) > buffer.size() {
        let problem = format!(
            "is at byte {offset} of {}; use a multiple of 4 inside the buffer",
            buffer.size()
        );
        return Err(invalid(name, problem));
    }
    check_usage(name, buffer, usage).map_err(|flaw| flaw.of("cast"))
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
pub struct CheckedRays<'a> {
    pub kind: RayGenKind,
    pub buffer: Option<Storage<'a>>,
    pub directions: Option<Storage<'a>>,
    pub filters: Option<Storage<'a>>,
    /// The place for normals, or an inside test's shells.
    pub last_binding: Option<Storage<'a>>,
    pub prunes: bool,
    pub params: Params,
    pub count: Option<(&'a wgpu::Buffer, u64)>,
    timestamps: Option<(&'a wgpu::QuerySet, [u32; 2])>,
    pub proof: Option<Proof<'a>>,
}

impl CheckedRays<'_> {
    /// What a pass writes if it is the cast's first, or its last.
    pub fn timestamps_of(
        &self,
        first: bool,
        last: bool,
    ) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let (query_set, [begin, end]) = self.timestamps.filter(|_| first || last)?;
        Some(wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: first.then_some(begin),
            end_of_pass_write_index: last.then_some(end),
        })
    }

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
