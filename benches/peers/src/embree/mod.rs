//! Embree 4, at each build quality and packet width.

mod capsules;
mod ffi;

use std::array::from_fn;
use std::sync::Arc;

use planecast::{Mesh, Ray};
use rayon::prelude::*;

pub use capsules::Capsules;
pub use ffi::{Build, Embree};

use crate::error::Result;
use crate::input::{Input, Workload};
use crate::surfaces::{Surfaces, corners};
use crate::timing::Entrant;
use crate::trial::{BLOCK, Found, Nearest, Trial};
use ffi::{Packet, Quality, Scene};

/// The second splits primitives, which does not always pay.
pub const QUALITIES: [(&str, Quality); 2] = [("medium", Quality::Medium), ("high", Quality::High)];

/// The same surfaces at each quality.
pub struct Scenes<'a>(Vec<(&'static str, Arc<Scene<'a>>)>);

impl<'a> Scenes<'a> {
    /// Robust ones.
    pub fn of_mesh(embree: &'a Embree, mesh: &Mesh) -> Result<Self> {
        Self::new(embree, &Surfaces::Mesh(mesh.clone()), true, false)
    }

    fn new(
        embree: &'a Embree,
        surfaces: &Surfaces,
        is_robust: bool,
        has_filter: bool,
    ) -> Result<Self> {
        let build = |(name, quality)| {
            Ok((name, scene(embree, surfaces, Build { quality, is_robust, has_filter })?.into()))
        };
        QUALITIES.into_iter().map(build).collect::<Result<_>>().map(Self)
    }

    /// One for each quality and width, and for packets each of the `hints` of coherence.
    fn entrants(
        &self,
        rays: &[Ray],
        range: [f32; 2],
        hints: &[bool],
        workload: Workload,
    ) -> Vec<Entrant<'a>> {
        let (singles, eights, sixteens) =
            (pack::<1>(rays, range), pack::<8>(rays, range), pack::<16>(rays, range));
        let mut entrants = Vec::new();
        for (name, scene) in &self.0 {
            entrants.push(entrant((name, false), scene.clone(), singles.clone(), workload));
            for &is_coherent in hints {
                entrants.extend([
                    entrant((name, is_coherent), scene.clone(), eights.clone(), workload),
                    entrant((name, is_coherent), scene.clone(), sixteens.clone(), workload),
                ]);
            }
        }
        entrants
    }
}

pub fn entrants<'a>(
    embree: &'a Embree,
    input: &Input,
    is_robust: bool,
) -> Result<Vec<Entrant<'a>>> {
    let scenes =
        Scenes::new(embree, &input.surfaces, is_robust, input.workload == Workload::RectsAll)?;
    Ok(scenes.entrants(&input.rays, [0.0, f32::INFINITY], &[false], input.workload))
}

pub fn job_entrants<'a>(
    scenes: &Scenes<'a>,
    rays: &[Ray],
    range: [f32; 2],
    wants_any: bool,
) -> Vec<Entrant<'a>> {
    let like = if wants_any { Workload::MeshAny } else { Workload::Mesh };
    scenes.entrants(rays, range, &[false, true], like)
}

fn scene<'a>(embree: &'a Embree, surfaces: &Surfaces, build: Build) -> Result<Scene<'a>> {
    match surfaces {
        Surfaces::Planes(_) => unreachable!("Embree has no infinite planes"),
        Surfaces::Mesh(mesh) => embree.scene(mesh.vertices(), mesh.triangles(), build),
        Surfaces::Rects(rects) => {
            let vertices: Vec<_> = rects.iter().flat_map(corners).collect();
            let indices: Vec<_> = (0..vertices.len() as u32).collect();
            embree.scene(&vertices, indices.as_chunks::<4>().0, build)
        }
    }
}

/// The last packet is filled up with copies of the last ray.
fn pack<const N: usize>(rays: &[Ray], range: [f32; 2]) -> Arc<[Packet<N>]> {
    let packet = |rays: &[Ray]| {
        let ray = |lane: usize| rays[lane.min(rays.len() - 1)];
        Packet {
            range,
            origin: from_fn(|axis| from_fn(|lane| ray(lane).origin()[axis])),
            direction: from_fn(|axis| from_fn(|lane| ray(lane).direction()[axis])),
        }
    };
    rays.chunks(N).map(packet).collect()
}

fn entrant<'a, const N: usize>(
    (quality, is_coherent): (&str, bool),
    scene: Arc<Scene<'a>>,
    packets: Arc<[Packet<N>]>,
    workload: Workload,
) -> Entrant<'a> {
    let setting = match N {
        1 => format!("{quality} quality, single rays"),
        _ if is_coherent => format!("{quality} quality, coherent packets of {N}"),
        _ => format!("{quality} quality, packets of {N}"),
    };
    if workload == Workload::RectsAll {
        let blocks = packets.chunks(BLOCK / N).map(|_| Lists::default()).collect();
        return Entrant::new(setting, AllHits { scene, packets, blocks });
    }
    if workload == Workload::MeshAny {
        let cast = move |packets: &[Packet<N>], answers: &mut [bool]| {
            for (packet, answers) in packets.iter().zip(answers.as_chunks_mut().0) {
                *answers = scene.is_occluded(packet, is_coherent);
            }
        };
        return Entrant::new(setting, Nearest::new(packets, N, cast));
    }
    let cast = move |packets: &[Packet<N>], answers: &mut [Found]| {
        for (packet, answers) in packets.iter().zip(answers.as_chunks_mut().0) {
            *answers = scene.nearest(packet, is_coherent);
        }
    };
    Entrant::new(setting, Nearest::new(packets, N, cast))
}

struct AllHits<'a, const N: usize> {
    scene: Arc<Scene<'a>>,
    packets: Arc<[Packet<N>]>,
    blocks: Vec<Lists>,
}

/// The sorted hits of a block of rays. The warm-up leaves it with all the room that it needs.
#[derive(Default)]
// Threads write the lengths of neighbouring blocks, which must not share a cache line.
#[repr(align(128))]
struct Lists {
    hits: Vec<Found>,
    ends: Vec<u32>,
}

impl<const N: usize> Trial for AllHits<'_, N> {
    fn run(&mut self) {
        let scratch = || from_fn(|_| Vec::with_capacity(64));
        let blocks = self.packets.par_chunks(BLOCK / N).zip(&mut self.blocks);
        blocks.for_each_init(scratch, |scratch, (packets, Lists { hits, ends })| {
            hits.clear();
            ends.clear();
            for packet in packets {
                self.scene.all(packet, scratch);
                for list in scratch.iter_mut() {
                    // No t is negative, so its bits sort as it does.
                    list.sort_unstable_by_key(|hit| {
                        u64::from(hit.t.to_bits()) << 32 | u64::from(hit.index)
                    });
                    // A quad is met twice on its diagonal, and once in each leaf that holds it.
                    list.dedup_by_key(|hit| hit.index);
                    hits.append(list);
                    ends.push(hits.len() as u32);
                }
            }
        });
    }

    fn read(&self, ray: usize, found: &mut Vec<Found>) {
        let (Lists { hits, ends }, ray) = (&self.blocks[ray / BLOCK], ray % BLOCK);
        let start = ray.checked_sub(1).map_or(0, |previous| ends[previous]);
        found.extend_from_slice(&hits[start as usize..ends[ray] as usize]);
    }
}
