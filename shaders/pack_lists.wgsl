// Closes the gaps between the lists of an `all` query, so that only hits cross the bus.
// src/gpu/lists.rs reads the result.

// A hit's bits.
alias HitWords = array<u32, 7>;

// `params.max_hits` for each ray.
@group(0) @binding(1) var<storage> lists: array<HitWords>;
// Each workgroup's lists, end to end. Those that do not fit are left out.
@group(0) @binding(2) var<storage, read_write> packed: array<HitWords>;
// Each ray's count of hits, and then where each workgroup's lists start in `packed`.
@group(0) @binding(3) var<storage, read_write> counts: array<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn pack_lists(invocation: Invocation) {
    let ray = invocation_index(invocation);
    var len = 0u;
    if ray < ray_count() && counts[ray] != PC_COUNT_UNFINISHED {
        len = min(counts[ray], params.max_hits);
    }
    let end = inclusive_sum(invocation.lane, len);
    if (invocation.lane == WORKGROUP_SIZE - 1u) & (ray - invocation.lane < ray_count()) {
        first_place = atomicAdd(&tally.packed_hits, end);
        counts[ray_count() + workgroup_index(invocation)] = first_place;
    }
    workgroupBarrier();
    if first_place + end <= arrayLength(&packed) {
        for (var hit = 0u; hit < len; hit++) {
            packed[first_place + end - len + hit] = lists[ray * params.max_hits + hit];
        }
    }
    sign_off(invocation);
}
