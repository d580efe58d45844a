//! What a device keeps between submissions, and the step from jobs to `embed` calls.

use std::ops::Range;

use super::IN_FLIGHT;
use super::directions::ResidentDirections;
use super::layout::{Attempt, Layout, Regions, makes_rays_on_host};
use super::scratch::{Scratch, append_packing};
use super::slot::Slot;
use crate::embed::buffers::Storage;
use crate::embed::inputs::{DeviceRayGen, Proof};
use crate::embed::{DevicePlanes, DeviceRays, DeviceScene, Raycaster, wgpu};
use crate::error::Result;
use crate::geometry::{Planes, RayGen};
use crate::job::{Exposure, Job, QueryKind, Setups, Target};
use crate::kernel::FanGrid;
use crate::kernel::residency::Residency;
use crate::scene::Hit;

#[derive(Debug)]
pub struct Recorder {
    device: wgpu::Device,
    pub raycaster: Raycaster,
    scenes: DeviceScene,
    pub directions: ResidentDirections,
    scratch: Scratch,
    pub idle_slots: Vec<Slot>,
    slots_made: usize,
    submissions: u64,
    /// The bytes that each submission sent and fetched.
    #[cfg(test)]
    pub traffic: Vec<u64>,
}

impl Recorder {
    pub fn new(device: &wgpu::Device) -> Result<Self> {
        let (raycaster, mut scenes) = (Raycaster::new(device)?, DeviceScene::new(device));
        scenes.residency = Residency::for_many_scenes();
        Ok(Self {
            device: device.clone(),
            raycaster,
            scenes,
            directions: ResidentDirections::default(),
            scratch: Scratch::default(),
            idle_slots: Vec::new(),
            slots_made: 0,
            submissions: 0,
            #[cfg(test)]
            traffic: Vec::new(),
        })
    }

    pub fn setups(&self) -> Setups {
        let compiles = self.raycaster.passes.kernels.compiled();
        Setups { compiles, allocations: self.slots_made + self.scenes.allocations }
    }

    pub fn take_slot(&mut self, layout: &Layout) -> Result<Slot> {
        let mut slot = match self.idle_slots.iter().position(|slot| slot.fits(layout)) {
            Some(index) => self.idle_slots.swap_remove(index),
            None => {
                self.slots_made += 1;
                Slot::new(&self.device, layout, self.idle_slots.pop())
            }
        };
        self.submissions += 1;
        slot.serial = self.submissions;
        Ok(slot)
    }

    pub fn return_slot(&mut self, slot: Slot) {
        slot.unmap_results();
        // One more than a batch uses, for rays that are cast again.
        if self.idle_slots.len() <= IN_FLIGHT {
            self.idle_slots.push(slot);
        }
    }

    pub fn record_casts(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        slot: &Slot,
        jobs: &[Job<'_>],
        layout: &Layout,
    ) -> Result<()> {
        for (index, job) in jobs.iter().enumerate().filter(|(_, job)| !job.rays.is_empty()) {
            let (regions, attempt) = (&layout.jobs[index], layout.attempt);
            let fan = job.rays.as_fan().filter(|_| !makes_rays_on_host(job));
            let directions = fan.map(|fan| self.directions.buffer(&self.device, fan.directions));
            let directions = directions.transpose()?;
            let rays =
                device_rays(job, slot, regions, directions.as_ref().zip(slot.fans.get(index)));
            self.record_cast(encoder, slot, (job, rays), regions, attempt)?;
        }
        Ok(())
    }

    fn record_cast(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        slot: &Slot,
        (job, rays): (&Job<'_>, DeviceRays<'_>),
        regions: &Regions,
        attempt: Attempt,
    ) -> Result<()> {
        let prunes = job.query().is_some_and(|query| query.max_hits().is_some());
        let mut rays = rays.with_max_steps(attempt.max_steps).with_pruning(prunes);
        rays.stack = attempt.stack;
        let values = || slot.output.slice(regions.values.clone());
        let (scene, mut query, kind) = match job.target {
            Target::Scene(scene, query, kind) => (scene, query, kind),
            Target::Planes(planes, precision) => {
                let planes = match planes {
                    Planes::One(plane) => DevicePlanes::One(plane),
                    Planes::PerRay(_) => {
                        DevicePlanes::PerRay(slot.input.slice(regions.operands.clone()))
                    }
                };
                return self.raycaster.cast_plane(encoder, planes, precision, rays, values());
            }
        };
        let mut hits = kind.hits.map(|_| values());
        if kind.lists_hits() {
            let capacity = attempt.capacity_for(job);
            query = query.with_max_hits(capacity);
            if attempt.packs(job) {
                let size = (job.rays.len() * capacity as usize * size_of::<Hit>()) as u64;
                hits = Some(self.scratch.lists.at_least(&self.device, size).slice(..));
            }
        }
        let counts = kind.counts.map(|_| slot.output.slice(regions.counts.clone()));
        // The scene is at hand here, so no mesh need outlive its cast.
        self.scenes.shells.is_idle = !kind.needs_shells(&query);
        self.scenes.transparent_shells.is_idle = kind != Exposure::INFO;
        self.scenes.update(encoder, scene)?;
        for shells in [&mut self.scenes.shells, &mut self.scenes.transparent_shells] {
            if !shells.is_idle {
                shells.send(&self.device)?;
            }
        }
        let mut plan = self.raycaster.plan(&self.scenes, (&query, kind), rays, [hits, counts])?;
        self.scratch.sorter.prepend(&self.device, encoder, (job, scene), &mut plan);
        if attempt.packs(job) {
            let part = |name, bytes: &Range<u64>| Storage::part(name, &slot.output, bytes.clone());
            append_packing(
                &mut plan,
                part("hits", &regions.values),
                part("counts", &regions.counts),
            );
        }
        self.raycaster.passes.record(encoder, &plan)
    }
}

fn device_rays<'a>(
    job: &Job<'a>,
    slot: &'a Slot,
    regions: &Regions,
    fan: Option<(&'a wgpu::Buffer, &FanGrid)>,
) -> DeviceRays<'a> {
    let uploaded = || slot.input.slice(regions.rays.clone());
    let mut rays = match (job.rays.ray_gen, fan) {
        (_, Some((directions, &grid))) => {
            let (origins, directions) = (uploaded(), directions.slice(..));
            DeviceRays::new(DeviceRayGen::Fan { origins, directions, grid: Some(grid) })
        }
        _ if makes_rays_on_host(job) => DeviceRays::buffer(uploaded()),
        (RayGen::Points(camera, _), _) => DeviceRays::points(camera, uploaded()),
        (RayGen::Pixels(camera, grid), _) => DeviceRays::grid(camera, grid),
        (RayGen::Segments(_), _) => DeviceRays::segments(uploaded()),
        (RayGen::Probes(_), _) => DeviceRays::probes(uploaded()),
        (RayGen::Cells(cells), _) => DeviceRays::new(DeviceRayGen::Cells(cells)),
        (RayGen::Slice(_) | RayGen::Zipped(..) | RayGen::Fan(_), _) => {
            DeviceRays::buffer(uploaded())
        }
    };
    if job.rays.filters.is_some() {
        rays = rays.with_filters(slot.input.slice(regions.operands.clone()));
    }
    let Range { start: offset, end } = regions.tally;
    let serial = slot.serial as u32;
    let rays = rays.with_tally(Proof { buffer: &slot.output, offset, size: end - offset, serial });
    slot.timestamps
        .as_ref()
        .map_or(rays, |(queries, begin)| rays.with_timestamps(queries, *begin, begin + 1))
}
