//! How many rays fit in a submission, and where their bytes go.

use std::ops::Range;

use super::pace::Load;
use crate::embed::buffers::{binding_limit, check_fits};
use crate::embed::kernels::max_invocations;
use crate::embed::wgpu;
use crate::error::{Error, Result};
use crate::geometry::{Fan, FanOrigin, Plane, Planes, Ray, RayFilter, RayGen};
use crate::job::{Job, Precision, Target};
use crate::kernel::{BULK_RAYS, MAX_STEPS, Stack, Tally, WORKGROUP_SIZE, fan, residency};
use crate::scene::Hit;

/// The most bytes that a submission uploads, and reads back. More gains nothing: it only delays
/// the first chunk's start and the last one's end.
pub const CHUNK_BYTES: u64 = 16 << 20;
/// The most bytes of lists that wait on the device to be packed.
const UNPACKED_BYTES: u64 = 128 << 20;
/// The size of the serial number that follows each submission's data.
pub const SERIAL_BYTES: u64 = 8;
const TALLY: u64 = size_of::<Tally>() as u64;
const WORD: u64 = size_of::<u32>() as u64;
const RAY: u64 = size_of::<Ray>() as u64;
const HIT: u64 = size_of::<Hit>() as u64;

/// How the rays of a submission are cast. Those that it does not finish are cast again.
#[derive(Clone, Copy, Debug)]
pub struct Attempt {
    /// The length of each ray's list on the device, when all hits are asked for.
    pub capacity: u32,
    /// If the lists are packed before they are read back, the hits that there is space for, for
    /// each ray on average.
    pub packed_hits: Option<f64>,
    pub max_steps: u32,
    pub stack: Stack,
}

impl Attempt {
    /// For few rays, whose lists are read back as they are.
    pub const PLAIN: Self = Self::with_capacity(8);

    pub const fn with_capacity(capacity: u32) -> Self {
        Self { capacity, packed_hits: None, max_steps: MAX_STEPS, stack: Stack::Full }
    }

    /// For many rays. Capacity that is not used stays on the device, so they can have plenty.
    pub fn packed(expected_hits_per_ray: f64) -> Self {
        Self { packed_hits: Some(1.125 * expected_hits_per_ray + 0.125), ..Self::with_capacity(32) }
    }

    /// The length of each of the job's lists on the device, or 0 if it asks for none.
    pub fn capacity_for(&self, job: &Job<'_>) -> u32 {
        match job.target {
            Target::Scene(_, query, kind) if kind.lists_hits() => {
                query.kept(self.capacity as usize) as u32
            }
            _ => 0,
        }
    }

    pub fn packs(&self, job: &Job<'_>) -> bool {
        self.packed_hits.is_some() && self.capacity_for(job) > 0
    }

    /// The sizes of the job's rays, operands, values and counts, were it `len` rays long.
    pub fn sizes(&self, job: &Job<'_>, len: u64) -> [u64; 4] {
        let origins = job.rays.as_fan().map(|fan| len.div_ceil(fan.directions.len().max(1) as u64));
        let rays = match job.rays.ray_gen {
            _ if makes_rays_on_host(job) => RAY * len,
            RayGen::Slice(_) | RayGen::Zipped(..) | RayGen::Segments(_) => RAY * len,
            RayGen::Probes(_) => size_of::<[f32; 4]>() as u64 * len,
            RayGen::Points(..) => size_of::<[f32; 2]>() as u64 * len,
            RayGen::Pixels(..) | RayGen::Cells(_) => 0,
            RayGen::Fan(_) => size_of::<FanOrigin>() as u64 * origins.unwrap_or(0),
        };
        let operands = match (job.target, job.rays.filters) {
            (Target::Planes(Planes::PerRay(_), _), _) => size_of::<Plane>() as u64 * len,
            (_, Some(_)) => size_of::<RayFilter>() as u64 * origins.unwrap_or(len),
            _ => 0,
        };
        let capacity = u64::from(self.capacity_for(job));
        let (values, counts) = match (job.target, self.packed_hits) {
            (Target::Planes(..), _) => (WORD * len, 0),
            (Target::Scene(..), Some(hits)) if capacity > 0 => {
                let hits = (hits.min(capacity as f64) * len as f64).ceil() as u64;
                (HIT * hits, WORD * (len + len.div_ceil(WORKGROUP_SIZE.into())))
            }
            (Target::Scene(_, _, kind), _) => {
                kind.bytes(len, origins.unwrap_or(0), capacity).into()
            }
        };
        [rays, operands, values, counts]
    }

    /// The larger of the input and the output of `len` rays like the job's.
    pub fn bytes(&self, job: &Job<'_>, len: u64) -> u64 {
        let [rays, operands, values, counts] = self.sizes(job, len);
        (rays + operands).max(values + counts)
    }

    /// The most rays whose input, and whose output, each fit in `bytes` and in one dispatch.
    pub fn len_within(&self, bytes: u64, limits: &wgpu::Limits, job: &Job<'_>) -> Result<usize> {
        let binding = binding_limit(limits);
        let mut most = max_invocations(limits);
        if let Target::Scene(scene, ..) = job.target {
            residency::scene_bytes(scene.store(), binding)?;
        }
        let limit = bytes.min(binding).saturating_sub(alignment(limits) + TALLY + SERIAL_BYTES);
        if self.packs(job) {
            most =
                most.min(UNPACKED_BYTES.min(binding) / (HIT * u64::from(self.capacity_for(job))));
        }
        // Sizes are even only over whole workgroups if they are packed, and over whole rows of a fan.
        let unit = if self.packs(job) { WORKGROUP_SIZE.into() } else { 1 };
        let mut fitting = limit / self.bytes(job, unit) * unit;
        if let Some(Fan { directions, .. }) = job.rays.as_fan() {
            check_fits(limits, "the fan's directions", fan::direction_bytes(directions))?;
            let rows = unit * directions.len().max(1) as u64;
            fitting = fitting.max(limit / self.bytes(job, rows) * rows);
        }
        let most = most.min(fitting);
        match most {
            0 => Err(Error::TooLarge { what: "one ray's data", needed: self.bytes(job, 1), limit }),
            // A whole number of invocations needs one dispatch fewer.
            len => Ok((len - len % u64::from(BULK_RAYS)).max(1) as usize),
        }
    }
}

/// The places of one job's data. Those that it does not use are empty.
#[derive(Clone, Debug)]
pub struct Regions {
    /// In the input buffer: what the rays are made from, and their planes or filters.
    pub rays: Range<u64>,
    pub operands: Range<u64>,
    /// In the output buffer: `enter`s or hits, counts, and what the kernels report.
    pub values: Range<u64>,
    pub counts: Range<u64>,
    pub tally: Range<u64>,
}

/// The places of a submission's data.
#[derive(Clone, Debug)]
pub struct Layout {
    pub jobs: Vec<Regions>,
    /// Where the data ends, and the serial number goes.
    pub input_end: u64,
    pub output_end: u64,
    pub attempt: Attempt,
    pub load: Load,
}

impl Layout {
    pub fn new(limits: &wgpu::Limits, jobs: &[Job<'_>], attempt: Attempt) -> Self {
        let load = Load::default();
        let mut layout = Self { jobs: Vec::new(), input_end: 0, output_end: 0, attempt, load };
        let place = |end: &mut u64, size: u64, alignment: u64| {
            let start = if size == 0 { *end } else { end.next_multiple_of(alignment) };
            *end = start + size;
            start..*end
        };
        for job in jobs {
            let [rays, operands, values, counts] = attempt.sizes(job, job.rays.len() as u64);
            layout.jobs.push(Regions {
                rays: place(&mut layout.input_end, rays, alignment(limits)),
                operands: place(&mut layout.input_end, operands, alignment(limits)),
                values: place(&mut layout.output_end, values, alignment(limits)),
                counts: place(&mut layout.output_end, counts, alignment(limits)),
                tally: place(
                    &mut layout.output_end,
                    if job.rays.is_empty() { 0 } else { TALLY },
                    WORD,
                ),
            });
            if let Target::Scene(..) = job.target {
                layout.load.add(job.rays.len());
            }
        }
        layout
    }
}

fn alignment(limits: &wgpu::Limits) -> u64 {
    limits.min_storage_buffer_offset_alignment.into()
}

/// Whether the host makes the rays, since a device cannot promise their bits.
pub fn makes_rays_on_host(job: &Job<'_>) -> bool {
    matches!(job.target, Target::Planes(_, Precision::Exact))
}
