//! The exact test of each ray of a group against the one triangle that a filter left it.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use fearless_simd::u32x4;

use crate::cpu::filters::FilterLanes;
use crate::cpu::lanes::RayLanes;
use crate::cpu::search::Search;
use crate::cpu::sheared_lanes::{CrossingLanes, ShearedLanes};
use crate::cpu::visits::{localize, margins};
use crate::geometry::{FanOrigin, OpenEnds};
use crate::scene::mesh::Packs;
use crate::scene::record::ShapeRecord;

/// The number of no triangle.
pub const NONE: u32 = u32::MAX;

/// A pack of a placed mesh.
#[derive(Clone, Copy)]
pub struct Met {
    pub slot: u32,
    pub pack: u32,
}

/// The outcome for the lanes whose triangles are in one placed mesh.
pub struct Verdict<'a, S: Simd> {
    pub slot: u32,
    pub shape: &'a ShapeRecord,
    pub lanes: u64,
    /// Those with a hit that the query takes.
    pub taken: S::mask32s,
    pub primitives: S::u32s,
    pub crossings: CrossingLanes<S>,
}

/// Tests the first of some `lanes`, and the others whose `triangles` are in the same placed mesh.
#[inline(always)]
pub fn test<'a, S: Simd>(
    simd: S,
    (search, met): (&Search<'a>, &[Met]),
    ((world, filters), open_ends): (&(RayLanes<S>, FilterLanes<S>), OpenEnds),
    (triangles, lanes): (S::u32s, u64),
) -> Verdict<'a, S> {
    let (places, mut rest, mut same) = (triangles >> 2, lanes, 0);
    let slot = met[places[rest.trailing_zeros() as usize % S::u32s::LEN] as usize].slot;
    let (shape, tree) = (&search.store.records[slot as usize], search.store.mesh(slot).0.tree());
    // Value n lies in bytes 4n to 4n + 3.
    let choice: S::u8s =
        ((triangles & 3) * 0x0404_0404 + u32::from_ne_bytes([0, 1, 2, 3])).bitcast();
    let (mut corners, mut primitives) = ([[S::f32s::splat(simd, 0.0); 3]; 3], triangles);
    while rest != 0 {
        let place = places[rest.trailing_zeros() as usize % S::u32s::LEN];
        let (are_here, Met { slot: own, pack }) = (places.simd_eq(place), met[place as usize]);
        rest &= !are_here.to_bitmask();
        if own != slot {
            continue;
        }
        same |= are_here.to_bitmask() & lanes;
        let pack = &*tree.pack(pack);
        for (values, quad) in corners.as_flattened_mut().iter_mut().zip(pack.corners.as_flattened())
        {
            let quad = S::f32s::block_splat(f32x4::simd_from(simd, *quad));
            *values = are_here.select(quad.swizzle_dyn_within_blocks(choice), *values);
        }
        let indices = S::u32s::block_splat(u32x4::simd_from(simd, pack.indices));
        primitives = are_here.select(indices.swizzle_dyn_within_blocks(choice), primitives);
    }

    let (frame, zero) = (shape.mesh_frame(), S::f32s::splat(simd, 0.0));
    // Placing a mesh where it is changes at most the signs of zeros, which no answer shows.
    let (mut local, mut lanes) = (*world, same);
    if frame.rows != FanOrigin::at([0.0; 3]).rows {
        local = localize(simd, frame, world);
        lanes &= local.is_valid().to_bitmask();
    }
    let length = if open_ends == OpenEnds::Both { world.t_max } else { zero };
    let margins = margins(simd, frame, (open_ends, length), [world, &local]);
    let (rays, axes) = ShearedLanes::new(simd, &local, (margins, length));
    let corners = [axes.reorder(corners[0]), axes.reorder(corners[1]), axes.reorder(corners[2])];
    let crossings = rays.crossings(&corners, lanes & filters.t_max.simd_ge(0.0).to_bitmask());
    let range = [filters.t_min, filters.t_max];
    let taken = crossings.taken(range, S::mask32s::splat(simd, search.culls(shape)));
    Verdict { slot, shape, lanes: same, taken, primitives, crossings }
}
