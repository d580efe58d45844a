// What the kernels report of themselves. Twin of src/kernel/tally.rs.
//
// A driver may skip a dispatch, or kill it half way, and still run the copies that follow.

struct Tally {
    // Starts short of a serial number by one for each workgroup of the cast.
    proof: atomic<u32>,
    // The steps of each workgroup's longest traversal, added up.
    steps: atomic<u32>,
    // The same for the planes that its rays were tested against.
    plane_tests: atomic<u32>,
    // The rays that were given up with a full stack.
    overflows: atomic<u32>,
    // The places that sort_points.wgsl and pack_lists.wgsl have handed out.
    sorted_points: atomic<u32>,
    packed_hits: atomic<u32>,
}

@group(0) @binding(4) var<storage, read_write> tally: Tally;

// Every invocation of every kernel ends here.
fn sign_off(invocation: Invocation) {
    workgroupBarrier();
    if invocation.lane == 0u {
        atomicAdd(&tally.proof, 1u);
    }
}
