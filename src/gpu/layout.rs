//! How many rays fit in a submission, and where their bytes go.

use std::ops::Range;

use crate::embed::buffers::binding_limit;
use crate::embed::kernels::{BULK_RAYS, max_invocations};
use crate::embed::{DeviceScene, wgpu};
use crate::error::{Error, Result};
use crate::geometry::{Plane, Planes, Ray, Source};
use crate::job::{Job, Precision, Question, Target};
use crate::scene::{Hit, Query};

/// The most bytes that a submission uploads, and reads back. More gains nothing: it only delays
/// the first chunk's start and the last one's end.
pub const CHUNK_BYTES: u64 = 16 << 20;
/// Ray-plane tests in a submission, which must end long before a driver's watchdog fires.
const CHUNK_PLANE_TESTS: u64 = 1 << 28;
/// The length of each ray's list at the first attempt. Rays with more hits are cast again.
pub const FIRST_ROOM: u32 = 8;
/// The size of the serial number that follows each submission's data.
pub const SERIAL_BYTES: u64 = 8;

/// The places of one job's data. Those that it does not use are empty.
#[derive(Clone, Debug)]
pub struct Regions {
    /// In the input buffer.
    pub rays: Range<u64>,
    pub planes: Range<u64>,
    /// In the output buffer: `enter`s or hits, and counts.
    pub values: Range<u64>,
    pub counts: Range<u64>,
}

/// The places of a submission's data.
#[derive(Clone, Debug)]
pub struct Layout {
    pub(super) jobs: Vec<Regions>,
    /// Where the data ends, and the serial number goes.
    pub(super) input_end: u64,
    pub(super) output_end: u64,
    room: u32,
}

impl Layout {
    pub(super) fn new(limits: &wgpu::Limits, jobs: &[Job<'_>], room: u32) -> Self {
        let mut layout = Self { jobs: Vec::new(), input_end: 0, output_end: 0, room };
        for job in jobs {
            let place = |end: &mut u64, bytes_per_ray: u64| {
                let start =
                    if bytes_per_ray == 0 { *end } else { end.next_multiple_of(alignment(limits)) };
                *end = start + bytes_per_ray * job.rays.len() as u64;
                start..*end
            };
            let [rays, planes, values, counts] = bytes_per_ray(job, room);
            layout.jobs.push(Regions {
                rays: place(&mut layout.input_end, rays),
                planes: place(&mut layout.input_end, planes),
                values: place(&mut layout.output_end, values),
                counts: place(&mut layout.output_end, counts),
            });
        }
        layout
    }

    /// The length of each ray's list on the device.
    pub(super) fn room(&self, query: &Query) -> u32 {
        capped_room(query, self.room)
    }
}

fn capped_room(query: &Query, room: u32) -> u32 {
    query.kept(room as usize) as u32
}

fn alignment(limits: &wgpu::Limits) -> u64 {
    limits.min_storage_buffer_offset_alignment.into()
}

/// Whether the host makes the rays, since a device cannot promise their bits.
pub fn makes_rays_on_host(job: &Job<'_>) -> bool {
    matches!(job.target, Target::Planes(_, Precision::Exact))
}

/// In the order of [`Regions`].
pub fn bytes_per_ray(job: &Job<'_>, room: u32) -> [u64; 4] {
    let rays = match job.rays.0 {
        Source::Points(..) if !makes_rays_on_host(job) => size_of::<[f32; 2]>(),
        Source::Pixels(..) if !makes_rays_on_host(job) => 0,
        _ => size_of::<Ray>(),
    } as u64;
    let (word, hit) = (size_of::<u32>() as u64, size_of::<Hit>() as u64);
    match job.target {
        Target::Planes(Planes::One(_), _) => [rays, 0, word, 0],
        Target::Planes(Planes::PerRay(_), _) => [rays, size_of::<Plane>() as u64, word, 0],
        Target::Scene(_, _, Question::Nearest) => [rays, 0, hit, 0],
        Target::Scene(_, _, Question::Any) => [rays, 0, 0, word],
        Target::Scene(_, query, Question::All) => {
            [rays, 0, hit * u64::from(capped_room(&query, room)), word]
        }
    }
}

pub fn chunk_len(limits: &wgpu::Limits, job: &Job<'_>, room: u32) -> Result<usize> {
    len_within(CHUNK_BYTES, limits, job, room)
}

/// The most rays whose input, and whose output, each fit in `bytes` and in one dispatch.
pub fn len_within(bytes: u64, limits: &wgpu::Limits, job: &Job<'_>, room: u32) -> Result<usize> {
    let mut most = max_invocations(limits);
    if let Target::Scene(scene, ..) = job.target {
        DeviceScene::check_fits(limits, scene)?;
        // A walk through the tree counts as a few hundred plane tests.
        most = most.min(CHUNK_PLANE_TESTS / (scene.store().planes.len() as u64 + 256)).max(1);
    }
    let [rays, planes, values, counts] = bytes_per_ray(job, room);
    let needed = (rays + planes).max(values + counts);
    let limit = bytes.min(binding_limit(limits)).saturating_sub(alignment(limits) + SERIAL_BYTES);
    match most.min(limit / needed) {
        0 => Err(Error::TooLarge { what: "one ray's data", needed, limit }),
        // A whole number of invocations needs one dispatch fewer.
        len => Ok((len - len % u64::from(BULK_RAYS)).max(1) as usize),
    }
}

/// How many of the first `jobs` together take no more bytes and no more time than one chunk.
pub fn how_many_fit(limits: &wgpu::Limits, jobs: &[Job<'_>]) -> usize {
    let limit = CHUNK_BYTES.min(binding_limit(limits)).saturating_sub(SERIAL_BYTES);
    let mut chunks = 0.0;
    let fits = |(job, regions): &(&Job<'_>, &Regions)| {
        chunk_len(limits, job, FIRST_ROOM).is_ok_and(|len| {
            chunks += job.rays.len() as f64 / len as f64;
            chunks <= 1.0 && regions.planes.end.max(regions.counts.end) <= limit
        })
    };
    jobs.iter().zip(&Layout::new(limits, jobs, FIRST_ROOM).jobs).take_while(fits).count()
}
