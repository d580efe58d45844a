//! A packet's way through one placed mesh.

use fearless_simd::prelude::*;

use super::collect::{Collector, Horizons, NOWHERE};
use super::lanes::{RayLanes, dot, set_bits, splat3};
use super::packet_stack::PacketStack;
use super::sheared_lanes::ShearedLanes;
use super::slabs::{PacketSlabs, Slabs};
use super::traverse::{Group, Search, takes};
use crate::scene::bvh::LEAF;
use crate::scene::record::MeshFrame;
use crate::scene::{Hit, TrianglePack};

/// The cosine of the widest angle between rays that are tried as a packet.
const LEAST_COSINE: f32 = 0.8;

/// Offers each of `lanes` its hits up to `t_max` on the instance in `slot`. If the rays would do
/// better apart, it does nothing and returns `false`.
#[inline(always)]
pub fn traverse<S: Simd, C: Collector>(
    simd: S,
    stack: &mut PacketStack<S>,
    (search, slot): (&Search<'_>, u32),
    group: &mut Group<'_, S, C>,
    lanes: u64,
    t_max: S::f32s,
) -> bool {
    if !(run_side_by_side(simd, group.rays, lanes) && stack.is_worth_trying(lanes)) {
        return false;
    }
    // A function of its own, which leaves the scene's loop its registers.
    simd.vectorize(
        #[inline(always)]
        || {
            let (shape, mesh) = (&search.store.records[slot as usize], &search.store.mesh(slot).0);
            let (local, culls) =
                (localize(simd, shape.mesh_frame(), group.rays), search.culls(shape));
            let live = S::mask32s::from_bitmask(simd, lanes) & local.is_valid();
            let mut t_max = live.select(t_max, S::f32s::splat(simd, NOWHERE));
            let slabs =
                PacketSlabs::new(Slabs::new(simd, &local, group.filters.t_min), live.to_bitmask());
            let sheared = ShearedLanes::new(simd, &local, live.to_bitmask());
            stack.descend::<C>(&slabs, &mesh.nodes[0], t_max);
            if let Some((_, leaf)) = stack.occluder.take().filter(|&(last, _)| last == slot) {
                stack.push(leaf, lanes);
            }
            while let Some((link, mut active)) = stack.next::<C>(t_max) {
                if link & LEAF == 0 {
                    stack.descend::<C>(&slabs, &mesh.nodes[link as usize], t_max);
                    continue;
                }
                let pack = &mesh.packs[(link & !LEAF) as usize];
                for (triangle, &index) in pack.indices.iter().enumerate() {
                    if index == TrianglePack::UNUSED {
                        break;
                    }
                    let sighting = sheared.look(pack, triangle);
                    let (candidates, t_min) = (active & sighting.candidates(), group.filters.t_min);
                    if candidates == 0 {
                        continue;
                    }
                    let sure = match C::READS_HITS {
                        true => 0,
                        false => candidates & sheared.sure_hits(&sighting, [t_min, t_max], culls),
                    };
                    set_bits(sure).for_each(|lane| group.found[lane].offer_on_body(Hit::MISS));
                    for lane in set_bits(candidates & !sure) {
                        let ray = sheared.get(lane);
                        if let Some(crossing) = ray.crossing(pack.corners_for(&ray, triangle))
                            && takes(&crossing, [t_min[lane], t_max[lane]], culls)
                        {
                            let hit = Hit::from_crossing(shape.id, shape.order, index, crossing);
                            group.found[lane].offer_on_body(hit);
                        }
                    }
                    if C::STOPS_AT_A_HIT && sure != 0 {
                        stack.occluder = Some((slot, link));
                    }
                    t_max = Horizons::new(simd, t_max, group.found).t_max_for(shape.order);
                    active &= t_max.simd_ge(0.0).to_bitmask();
                }
            }
            set_bits(lanes).for_each(|lane| group.found[lane].leave_body());
        },
    );
    true
}

/// A quick look that spares scattered rays a trial, which costs several times their own traversal.
#[inline(always)]
pub fn run_side_by_side<S: Simd>(simd: S, rays: &RayLanes<S>, lanes: u64) -> bool {
    let (first, all) = (lanes.trailing_zeros() as usize, &rays.direction);
    let along = dot::<S>(all, &splat3(simd, &rays.ray(first).direction()));
    let least = dot::<S>(all, all) * (along[first] * LEAST_COSINE * LEAST_COSINE);
    lanes & !(along * along.abs()).simd_ge(least).to_bitmask() == 0
}

/// [`MeshFrame::localize`] for each lane, with the same bits.
#[inline(always)]
fn localize<S: Simd>(simd: S, frame: &MeshFrame, rays: &RayLanes<S>) -> RayLanes<S> {
    let ([a, b, c], [x, y, z]) = (&frame.rows, rays.origin);
    let (offset, d) = ([x - a[3], y - b[3], z - c[3]], &rays.direction);
    let [a, b, c] = &[splat3(simd, a), splat3(simd, b), splat3(simd, c)];
    RayLanes {
        origin: [dot::<S>(a, &offset), dot::<S>(b, &offset), dot::<S>(c, &offset)],
        direction: [dot::<S>(a, d), dot::<S>(b, d), dot::<S>(c, d)],
        t_max: rays.t_max,
    }
}
