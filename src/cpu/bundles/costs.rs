//! What each step takes, as estimated from profiles with AVX-512. A unit is between one cycle and two.

use crate::scene::Store;

pub const WALK: u64 = 300;
pub const MESH: u64 = 100;
pub const PACK: u64 = 110;

// The mask fan's.
pub const MASKED_NODE: u64 = 130;
pub const GROUP_AT_A_PACK: u64 = 35;

// Those of beams.
pub const RAY_IN_A_TILE: u64 = 10;
pub const TILE_OF_PIXELS: u64 = 1000;
pub const NODE: u64 = 110;
pub const GROUP_AT_A_NODE: u64 = 45;
pub const GROUP_AT_A_TRIANGLE: u64 = 20;
pub const EXACT_TEST: u64 = 250;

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

/// The plain traversal sorts neither segments nor the origins of few directions, so it is slow unless
/// their points come in order. If they do, sorting pays only if each point is `used` often.
pub fn for_points(plain: u64, is_in_order: bool, used: usize) -> Option<u64> {
    match is_in_order {
        true => (used >= 8).then_some(plain / 2),
        false => Some(2 * plain),
    }
}

/// Where a wide fan's walks are long, its packets' are too.
pub fn for_masks(plain: u64, directions: usize) -> u64 {
    if directions >= 256 { plain * 3 / 2 } else { plain }
}

pub fn for_a_sweep(plain: u64) -> u64 {
    plain * 3 / 4
}

pub fn for_a_lidar(plain: u64) -> u64 {
    plain / 3
}

pub fn for_a_camera(plain: u64) -> u64 {
    plain / 5
}
