// Sorts screen points by tile, so that a workgroup's rays run side by side. Twin of
// src/cpu/tiles.rs. It is a counting sort, in three dispatches.

const SIDE_BITS: u32 = 7u;
const TILES: u32 = 1u << (2u * SIDE_BITS);

struct Sorting {
    // Each tile's number of points, and later the place of its first. They start at 0.
    tiles: array<atomic<u32>, TILES>,
    // Each point's tile, and its rank there.
    ranks: array<vec2u>,
}

@group(0) @binding(1) var<storage> points: array<vec2u>;
@group(0) @binding(2) var<storage, read_write> sorting: Sorting;
// Each point, followed by its index in `points`.
@group(0) @binding(3) var<storage, read_write> sorted: array<vec4u>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn rank_points(invocation: Invocation) {
    let index = invocation_index(invocation);
    if index < ray_count() {
        let tile = tile_of(bitcast<vec2f>(points[index]));
        sorting.ranks[index] = vec2u(tile, atomicAdd(&sorting.tiles[tile], 1u));
    }
    sign_off(invocation);
}

// A workgroup's tiles form a square of 8 × 8, and stay together. The squares come in any order.
@compute @workgroup_size(WORKGROUP_SIZE)
fn place_tiles(invocation: Invocation) {
    let tile = invocation_index(invocation);
    var count = 0u;
    if tile < TILES {
        count = atomicLoad(&sorting.tiles[tile]);
    }
    let end = inclusive_sum(invocation.lane, count);
    if invocation.lane == WORKGROUP_SIZE - 1u {
        first_place = atomicAdd(&tally.sorted_points, end);
    }
    workgroupBarrier();
    if tile < TILES {
        atomicStore(&sorting.tiles[tile], first_place + end - count);
    }
    sign_off(invocation);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn move_points(invocation: Invocation) {
    let index = invocation_index(invocation);
    if index < ray_count() {
        let rank = sorting.ranks[index];
        sorted[atomicLoad(&sorting.tiles[rank.x]) + rank.y] = vec4u(points[index], index, 0u);
    }
    sign_off(invocation);
}

// Tiles are numbered along a Z curve. Any tile will do for a point that is not finite.
fn tile_of(point: vec2f) -> u32 {
    var bits = min(vec2u((point - params.tiling.xy) * params.tiling.zw), vec2u((1u << SIDE_BITS) - 1u));
    bits = (bits | (bits << vec2u(4u))) & vec2u(0x0f0fu);
    bits = (bits | (bits << vec2u(2u))) & vec2u(0x3333u);
    bits = (bits | (bits << vec2u(1u))) & vec2u(0x5555u);
    return bits.x | (bits.y << 1u);
}
