//! Reads the rays, and their planes if each has its own, a block at a time.

use std::sync::mpsc;
use std::{iter, panic, thread};

use planecast::io::Reader;
use planecast::{Camera, Origin, Plane, Scene};

use super::args::Args;
use super::block::{BLOCK_RAYS, Block};
use super::source::{self, Part, Source};
use crate::console::counted;
use crate::failure::Failure;
use crate::input::{self, Table};

/// The input of a cast.
pub struct BlockReader {
    source: Box<dyn Source>,
    planes: Option<Table<Plane>>,
    rays_read: u64,
}

impl BlockReader {
    pub fn open(
        args: &Args,
        camera: &Camera,
        origin: Origin,
        scene: Option<&Scene>,
    ) -> Result<Self, Failure> {
        let source = source::open(args, camera, origin, scene)?;
        let planes = args.planes.as_deref().map(|path| input::table(path, origin, Reader::planes));
        let reader = Self { source, planes: planes.transpose()?, rays_read: 0 };
        if let (Some(rays), Some(table)) = (reader.source.count(), &reader.planes)
            && let Some(planes) = table.row_count().filter(|&planes| planes != rays)
        {
            return Err(mismatch(table, &counted(planes, "plane"), &counted(rays, "ray")));
        }
        Ok(reader)
    }

    /// The bytes of the table or the number of pixels. A pipe has no size.
    pub fn size(&self) -> Option<u64> {
        self.source.size()
    }

    /// Every block, read ahead on another thread.
    ///
    /// The thread is not waited for if the caller stops early, as it may be stuck on a silent pipe.
    pub fn blocks(mut self) -> impl Iterator<Item = Result<Block, Failure>> {
        let (sender, receiver) = mpsc::sync_channel(0);
        let mut reader = Some(thread::spawn(move || {
            while let Some(block) = self.read().transpose() {
                let has_failed = block.is_err();
                if sender.send(block).is_err() || has_failed {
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

    fn read(&mut self) -> Result<Option<Block>, Failure> {
        let (first, part) = (self.rays_read, self.source.read()?);
        let len = part.as_ref().map_or(0, |part| part.rays.as_rays().len());
        self.rays_read += len as u64;

        let mut planes = Vec::new();
        if let Some(table) = &mut self.planes {
            planes = table.read(if part.is_some() { len } else { BLOCK_RAYS })?;
            if planes.len() != len {
                let so_far = |len: usize, may_go_on: bool, noun| {
                    let bound = if may_go_on { "at least " } else { "" };
                    bound.to_owned() + &counted(first + len as u64, noun)
                };
                let has_more_rays = part.is_some() && self.source.read()?.is_some();
                let planes = so_far(planes.len(), planes.len() == BLOCK_RAYS, "plane");
                return Err(mismatch(table, &planes, &so_far(len, has_more_rays, "ray")));
            }
        }
        Ok(part.map(|Part { rays, invalid, progress }| Block {
            first,
            rays,
            planes,
            invalid,
            progress,
        }))
    }
}

fn mismatch(table: &Table<Plane>, planes: &str, rays: &str) -> Failure {
    let name = table.name();
    Failure::bad_input(format!("{name} has {planes} for {rays}; --planes needs one for each ray"))
}
