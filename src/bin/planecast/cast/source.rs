//! Reads the rays, and their planes if each has its own, a block at a time.

use std::ops::Range;
use std::sync::mpsc;
use std::{iter, panic, thread};

use planecast::io::Reader;
use planecast::{Camera, Plane, Ray, Rays};

use super::Args;
use crate::console::counted;
use crate::failure::Failure;
use crate::input::{self, Table};

/// Enough to keep a GPU busy, and few enough that three blocks in flight take little memory.
pub const BLOCK_RAYS: usize = 1 << 18;

/// The input of a cast.
pub struct Source {
    origin: Origin,
    planes: Option<Table<Plane>>,
    rays_read: u64,
}

enum Origin {
    Rays(Table<Ray>),
    Points(Table<[f32; 2]>),
    Pixels { count: u64 },
}

/// The next rays of a [`Source`]. Only the last block is short.
pub struct Block {
    /// The number of its first ray in the whole input.
    pub first: u64,
    items: Items,
    /// One for each ray with `--planes`, and otherwise none.
    pub planes: Vec<Plane>,
    /// How much of [`Source::size`] has been read.
    pub progress: u64,
}

enum Items {
    Rays(Vec<Ray>),
    Points(Vec<[f32; 2]>),
    Pixels(Range<u64>),
}

impl Source {
    pub fn open(args: &Args, camera: &Camera) -> Result<Self, Failure> {
        let origin = match (&args.rays, &args.points) {
            (Some(path), _) => Origin::Rays(input::table(path, Reader::rays)?),
            (_, Some(path)) => Origin::Points(input::table(path, Reader::screen_points)?),
            _ => Origin::Pixels { count: Rays::pixels(camera)?.len() as u64 },
        };
        let planes = args.planes.as_deref().map(|path| input::table(path, Reader::planes));
        let source = Self { origin, planes: planes.transpose()?, rays_read: 0 };
        if let (Some(rays), Some(table)) = (source.origin.count(), &source.planes)
            && let Some(planes) = table.row_count().filter(|&planes| planes != rays)
        {
            return Err(mismatch(table, &counted(planes, "plane"), &counted(rays, "ray")));
        }
        Ok(source)
    }

    /// The bytes of the table or the number of pixels. A pipe has no size.
    pub fn size(&self) -> Option<u64> {
        match &self.origin {
            Origin::Rays(table) => table.total_bytes(),
            Origin::Points(table) => table.total_bytes(),
            Origin::Pixels { count } => Some(*count),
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
        let (items, progress) = match &mut self.origin {
            Origin::Rays(table) => (Items::Rays(table.read(BLOCK_RAYS)?), table.bytes_read()),
            Origin::Points(table) => (Items::Points(table.read(BLOCK_RAYS)?), table.bytes_read()),
            Origin::Pixels { count } => {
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

impl Origin {
    /// The number of rays, where it is known in advance.
    fn count(&self) -> Option<u64> {
        match self {
            Self::Rays(table) => table.row_count(),
            Self::Points(table) => table.row_count(),
            Self::Pixels { count } => Some(*count),
        }
    }
}

impl Block {
    pub fn rays<'a>(&'a self, camera: &'a Camera) -> Result<Rays<'a>, Failure> {
        Ok(match &self.items {
            Items::Rays(rays) => rays.into(),
            Items::Points(points) => Rays::points(camera, points),
            Items::Pixels(range) => {
                let index = range.start as usize / BLOCK_RAYS;
                Rays::pixels(camera)?.chunks(BLOCK_RAYS).nth(index).unwrap_or((&[]).into())
            }
        })
    }

    fn len(&self) -> usize {
        match &self.items {
            Items::Rays(rays) => rays.len(),
            Items::Points(points) => points.len(),
            Items::Pixels(range) => (range.end - range.start) as usize,
        }
    }
}

fn mismatch(table: &Table<Plane>, planes: &str, rays: &str) -> Failure {
    let name = table.name();
    Failure::bad_input(format!("{name} has {planes} for {rays}; --planes needs one for each ray"))
}
