// Prefix sums across a workgroup, for the kernels that hand out places in a buffer.

var<workgroup> sums: array<u32, WORKGROUP_SIZE>;
// The first of the workgroup's places, which its last lane claims.
var<workgroup> first_place: u32;

// The sum of the values of this lane and all lower ones. Every lane must call it.
fn inclusive_sum(lane: u32, value: u32) -> u32 {
    var sum = value;
    for (var stride = 1u; stride < WORKGROUP_SIZE; stride *= 2u) {
        sums[lane] = sum;
        workgroupBarrier();
        if lane >= stride {
            sum += sums[lane - stride];
        }
        workgroupBarrier();
    }
    return sum;
}
