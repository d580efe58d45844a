//! What a device keeps between submissions, and the step from jobs to `embed` calls.

use super::IN_FLIGHT;
use super::layout::{Layout, Regions, makes_rays_on_host};
use super::slot::Slot;
use crate::embed::{DevicePlanes, DeviceRays, DeviceScene, Raycaster, wgpu};
use crate::error::Result;
use crate::geometry::{Planes, Source};
use crate::job::{Job, Question, Target};
use crate::scene::Scene;
use crate::scene::stamped::Stamp;

/// Scenes that stay on the device. The one unused for longest makes way for a new one.
const RESIDENT_SCENES: usize = 8;

#[derive(Debug)]
pub struct Recorder {
    device: wgpu::Device,
    pub raycaster: Raycaster,
    /// By lineage, with the last one used at the end.
    scenes: Vec<(Stamp, DeviceScene)>,
    pub idle_slots: Vec<Slot>,
    submissions: u64,
}

impl Recorder {
    pub fn new(device: &wgpu::Device) -> Result<Self> {
        let raycaster = Raycaster::new(device)?;
        Ok(Self {
            device: device.clone(),
            raycaster,
            scenes: Vec::new(),
            idle_slots: Vec::new(),
            submissions: 0,
        })
    }

    pub fn take_slot(&mut self, layout: &Layout) -> Result<Slot> {
        let mut slot = match self.idle_slots.iter().position(|slot| slot.fits(layout)) {
            Some(index) => self.idle_slots.swap_remove(index),
            None => Slot::new(&self.device, layout, self.idle_slots.pop()),
        };
        self.submissions += 1;
        slot.serial = self.submissions;
        Ok(slot)
    }

    pub fn return_slot(&mut self, slot: Slot) {
        slot.unmap_results();
        // One more than a batch uses, for the second attempt at long lists.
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
        for (job, regions) in jobs.iter().zip(&layout.jobs).filter(|(job, _)| !job.rays.is_empty())
        {
            let mut rays = device_rays(job, slot, regions);
            if let Some(queries) = &slot.timestamps {
                rays = rays.with_timestamps(queries, 0, 1);
            }
            let values = || slot.output.slice(regions.values.clone());
            let counts = || slot.output.slice(regions.counts.clone());
            match job.target {
                Target::Planes(planes, precision) => {
                    let planes = match planes {
                        Planes::One(plane) => DevicePlanes::One(plane),
                        Planes::PerRay(_) => {
                            DevicePlanes::PerRay(slot.input.slice(regions.planes.clone()))
                        }
                    };
                    self.raycaster.cast_plane(encoder, planes, precision, rays, values())?;
                }
                Target::Scene(scene, query, question) => {
                    let resident = resident_copy(&mut self.scenes, &self.device, scene);
                    resident.update(encoder, scene)?;
                    match question {
                        Question::Nearest => {
                            self.raycaster.nearest(encoder, resident, &query, rays, values())?
                        }
                        Question::Any => {
                            self.raycaster.any(encoder, resident, &query, rays, counts())?
                        }
                        Question::All => {
                            let query = query.with_max_hits(layout.room(&query));
                            self.raycaster.all(
                                encoder,
                                resident,
                                &query,
                                rays,
                                values(),
                                counts(),
                            )?;
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

fn device_rays<'a>(job: &Job<'a>, slot: &'a Slot, regions: &Regions) -> DeviceRays<'a> {
    let uploaded = || slot.input.slice(regions.rays.clone());
    match job.rays.0 {
        Source::Points(camera, _) if !makes_rays_on_host(job) => {
            DeviceRays::points(camera, uploaded())
        }
        Source::Pixels(camera, grid) if !makes_rays_on_host(job) => DeviceRays::grid(camera, grid),
        _ => DeviceRays::buffer(uploaded()),
    }
}

/// The device's copy that is likely to differ least from `scene`.
fn resident_copy<'a>(
    scenes: &'a mut Vec<(Stamp, DeviceScene)>,
    device: &wgpu::Device,
    scene: &Scene,
) -> &'a mut DeviceScene {
    let lineage = scene.store().lineage;
    let copy = match scenes.iter().position(|(other, _)| *other == lineage) {
        Some(index) => scenes.remove(index).1,
        None if scenes.len() == RESIDENT_SCENES => scenes.remove(0).1,
        None => DeviceScene::new(device),
    };
    scenes.push((lineage, copy));
    let last = scenes.len() - 1;
    &mut scenes[last].1
}
