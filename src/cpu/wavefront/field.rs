//! A step through a heightfield's tree. Boxes on a grid need no sorting, since the signs of a ray's
//! direction give their order.

use fearless_simd::prelude::*;

use super::stacks::{Stacks, Step};
use crate::cpu::columns::Column;
use crate::cpu::field::grandchildren;
use crate::cpu::slabs::Slabs;
use crate::scene::bvh::WIDE;
use crate::scene::mesh::Field;

impl Step for &Field {
    const MOST_CHILDREN: usize = WIDE;

    /// The last step must start at level 1.
    #[inline(always)]
    fn start(self, root: u32, height: usize) -> (u32, usize) {
        (root << (height % 2), height.div_ceil(2))
    }

    #[inline(always)]
    fn prefetch(self, link: u32) {
        self.prefetch_quarters(link);
    }

    #[inline(always)]
    fn step<S: Simd>(
        simd: S,
        stacks: &mut Stacks<Self>,
        slabs: &Slabs,
        t_max: &Column<f32>,
        _: bool,
    ) {
        stacks.step_wide(
            #[inline(always)]
            |ray, field, link| {
                let ([x, y, _], [sx, sy]) = (&slabs.inverse.0, field.layout.spacing);
                let heading = agree(x[ray], sx) | agree(y[ray], sy) << 1;
                let (sides, links, exist) = grandchildren(simd, field, link, heading);
                let (entry, entered) = slabs.one_enters_boxes(simd, &sides, ray, t_max[ray]);
                (entry, links, entered & exist)
            },
        );
    }
}

/// 1 if two signs are the same.
#[inline(always)]
fn agree(a: f32, b: f32) -> u32 {
    (a.to_bits() ^ !b.to_bits()) >> 31
}
