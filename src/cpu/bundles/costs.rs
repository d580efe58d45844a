//! What each step takes, as estimated from profiles with AVX-512. A unit is between one cycle and two.

use crate::scene::Store;

pub const WALK: u64 = 200;
pub const MESH: u64 = 30;
pub const VIEW: u64 = 100;
pub const CLUSTER: u64 = 100;

// The mask fan's.
pub const ORIGIN: u64 = 500;
pub const MASKED_NODE: u64 = 130;
pub const MASKED_CHILD: u64 = 12;
pub const TEST: u64 = 13;

// Those of beams.
pub const RAY_IN_A_TILE: u64 = 4;
pub const NODE: u64 = 60;
pub const BEAM_AT_A_NODE: u64 = 12;
pub const RAYS_AT_A_BOX: u64 = 25;
pub const BEAM_AT_A_CLUSTER: u64 = 20;
pub const BEAM_AT_A_TRIANGLE: u64 = 25;
pub const STRAY: u64 = 14;
pub const EXACT_TEST: u64 = 200;

/// A walk gives up once it has taken this many times what its rays are expected to take plainly.
pub const PATIENCE: u64 = 4;

/// What the plain traversal takes for a ray among neighbours. It loses less than the paths do from
/// having fewer `lanes`, so it counts as cheaper there.
pub fn plain(store: &Store, lanes: usize) -> u64 {
    let levels = |items: usize| u64::from((items + 1).ilog2());
    let level = match lanes {
        16.. => 20,
        8.. => 17,
        _ => 12,
    };
    level * (levels(store.records.len() - 1) + levels(store.meshes.packs)).max(10)
}

// What each kind of batch may take, given that. The more it suits packets, the less they take.

pub fn for_a_fan(plain: u64) -> u64 {
    plain * 5 / 4
}

/// The plain traversal does not sort segments, so it is slow unless their ends come in order. If they
/// do, sorting them pays only for several eyes.
pub fn for_sights(plain: u64, is_in_order: bool, eyes: usize) -> Option<u64> {
    if is_in_order { (eyes > 2).then_some(plain / 3) } else { Some(plain) }
}

pub fn for_a_lidar(plain: u64) -> u64 {
    plain / 2
}

pub fn for_a_camera(plain: u64) -> u64 {
    plain * 2 / 5
}
