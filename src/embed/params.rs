//! A dispatch's parameters. Twin of `shaders/source.wgsl`.

use bytemuck::{Pod, Zeroable};

use crate::geometry::{Lens, PixelGrid, Plane};
use crate::scene::{Query, Sort};

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Params {
    pub lens: Lens,
    pub plane: Plane,
    pub capacity: u32,
    pub count: u32,
    pub mask: u32,
    pub cull_back: u32,
    pub by_draw_order: u32,
    pub t_min: f32,
    pub t_max: f32,
    pub max_hits: u32,
    pub first_plane: u32,
    pub end_plane: u32,
    pub two: u32,
    pub padding: u32,
    pub grid: PixelGrid,
    pub tail_padding: [u32; 2],
}

impl Params {
    pub fn for_rays(count: u32) -> Self {
        Self { capacity: count, count, two: 2, ..Self::zeroed() }
    }

    pub fn with_query(self, query: &Query) -> Self {
        Self {
            mask: query.mask(),
            cull_back: query.cull_back().into(),
            by_draw_order: (query.sort() == Sort::Draw).into(),
            // A shader may do anything with an infinity.
            t_min: query.t_min().min(f32::MAX),
            t_max: query.t_max().min(f32::MAX),
            max_hits: query.max_hits().unwrap_or(0),
            ..self
        }
    }
}
