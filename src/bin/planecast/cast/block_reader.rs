//! Reads the rays, and their planes if each has its own, a block at a time.

use std::sync::mpsc;
use std::{iter, panic, thread};

use planecast::io::_results::overlay_rays;
use planecast::io::Reader;
use planecast::{Camera, Origin, Plane, Ray, Rays};

use super::args::Args;
use super::block::{BLOCK_RAYS, Block, Items};
use crate::console::counted;
use crate::failure::Failure;
use crate::input::{self, Table};

/// The input of a cast.
pub struct BlockReader {
    ray_gen: RayGen,
    planes: Option<Table<Plane>>,
    rays_read: u64,
}

enum RayGen {
    Rays(Table<Ray>),
    Points(Table<[f32; 2]>),
    Pixels { count: u64 },
}

impl BlockReader {
    pub fn open(args: &Args, camera: &Camera, origin: Origin) -> Result<Self, Failure> {
        let ray_gen = match (&args.rays, &args.points) {
            (Some(path), _) => RayGen::Rays(input::table(path, origin, Reader::rays)?),
            // An overlay has no position to rebase, so its rays are.
            (_, Some(path)) if args.camera.is_none() && origin != Origin::ZERO => {
                RayGen::Rays(input::table(path, origin, |it, input| {
                    it.screen_points(input).map(overlay_rays)
                })?)
            }
            (_, Some(path)) => RayGen::Points(input::table(path, origin, Reader::screen_points)?),
            _ => RayGen::Pixels { count: Rays::pixels(camera)?.len() as u64 },
        };
        let planes = args.planes.as_deref().map(|path| input::table(path, origin, Reader::planes));
        let reader = Self { ray_gen, planes: planes.transpose()?, rays_read: 0 };
        if let (Some(rays), Some(table)) = (reader.ray_gen.count(), &reader.planes)
            && let Some(planes) = table.row_count().filter(|&planes| planes != rays)
        {
            return Err(mismatch(table, &counted(planes, "plane"), &counted(rays, "ray")));
        }
        Ok(reader)
    }

    /// The bytes of the table or the number of pixels. A pipe has no size.
    pub fn size(&self) -> Option<u64> {
        match &self.ray_gen {
            RayGen::Rays(table) => table.total_bytes(),
            RayGen::Points(table) => table.total_bytes(),
            RayGen::Pixels { count } => Some(*count),
        }
    }

    /// Every block, read ahead on another thread.
    ///
    /// The thread is not waited for if the caller stops early, as it may be stuck on a silent pipe.
    pub fn blocks(mut self) -> impl Iterator<Item = Result<Block, Failure>> {
        let (sender, receiver) = mpsc::sync_channel(0);
        let mut reader = Some(thread::spawn(move || {
            loop {
                let block = self.read();
                let is_full = block.as_ref().is_ok_and(|block| block.len() == BLOCK_RAYS);
                if sender.send(block).is_err() || !is_full {
                    break;
                }
            }
        }));
        iter::from_fn(move || {
            receiver.recv().ok().or_else(|| {
                // A reader that died must not pass for the end of the input.
                reader.take()?.join().unwrap_or_else(|cause| panic::resume_unwind(cause));
                None
            })
        })
    }

    fn read(&mut self) -> Result<Block, Failure> {
        let first = self.rays_read;
        let (items, progress) = match &mut self.ray_gen {
            RayGen::Rays(table) => (Items::Rays(table.read(BLOCK_RAYS)?), table.bytes_read()),
            RayGen::Points(table) => (Items::Points(table.read(BLOCK_RAYS)?), table.bytes_read()),
            RayGen::Pixels { count } => {
                let end = (first + BLOCK_RAYS as u64).min(*count);
                (Items::Pixels(first..end), end)
            }
        };
        let mut block = Block { first, items, planes: Vec::new(), progress };
        self.rays_read += block.len() as u64;

        if let Some(table) = &mut self.planes {
            block.planes = table.read(BLOCK_RAYS)?;
            if block.planes.len() != block.len() {
                let so_far = |len: usize, noun| {
                    let bound = if len == BLOCK_RAYS { "at least " } else { "" };
                    bound.to_owned() + &counted(first + len as u64, noun)
                };
                let planes = so_far(block.planes.len(), "plane");
                return Err(mismatch(table, &planes, &so_far(block.len(), "ray")));
            }
        }
        Ok(block)
    }
}

impl RayGen {
    /// The number of rays, where it is known in advance.
    fn count(&self) -> Option<u64> {
        match self {
            Self::Rays(table) => table.row_count(),
            Self::Points(table) => table.row_count(),
            Self::Pixels { count } => Some(*count),
        }
    }
}

fn mismatch(table: &Table<Plane>, planes: &str, rays: &str) -> Failure {
    let name = table.name();
    Failure::bad_input(format!("{name} has {planes} for {rays}; --planes needs one for each ray"))
}
