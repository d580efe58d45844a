//! The share of the input that is cast at once.

use std::ops::Range;

use planecast::{Camera, Plane, Ray, Rays};

use crate::failure::Failure;

/// Enough to keep a GPU busy, and few enough that three blocks in flight take little memory.
pub const BLOCK_RAYS: usize = 1 << 18;

/// Some consecutive rays. Only the last block is short.
pub struct Block {
    /// The number of its first ray in the whole input.
    pub first: u64,
    pub items: Items,
    /// One for each ray with `--planes`, and otherwise none.
    pub planes: Vec<Plane>,
    /// How much of the input has been read: bytes of a table, or pixels.
    pub progress: u64,
}

pub enum Items {
    Rays(Vec<Ray>),
    Points(Vec<[f32; 2]>),
    Pixels(Range<u64>),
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

    pub fn len(&self) -> usize {
        match &self.items {
            Items::Rays(rays) => rays.len(),
            Items::Points(points) => points.len(),
            Items::Pixels(range) => (range.end - range.start) as usize,
        }
    }
}
