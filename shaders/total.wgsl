// What the rays of one origin add up to, with no rounding. Twin of src/scene/sum.rs.

const WEIGHT_WORDS: u32 = 10u;

struct Total {
    hits: atomic<u32>,
    is_unfinished: atomic<u32>,
    // One integer in two's complement, the lowest word first, in units of 2^-149.
    words: array<atomic<u32>, WEIGHT_WORDS>,
}

@group(0) @binding(3) var<storage, read_write> totals: array<Total>;

// Each invocation passes on the carries that it causes, so their order does not matter.
fn add_hit(origin: u32, weight: u32) {
    atomicAdd(&totals[origin].hits, 1u);
    let exponent = (weight & PC_MAGNITUDE) >> 23u;
    let mantissa = (weight & 0x7fffffu) | select(0u, 0x800000u, exponent > 0u);
    let shift = max(exponent, 1u) - 1u;
    let is_negative = weight >= PC_SIGN;
    var low = mantissa << (shift % 32u);
    var high = (mantissa >> 1u) >> (31u - shift % 32u);
    for (var word = shift / 32u; (word < WEIGHT_WORDS) & ((low | high) != 0u); word++) {
        let old = atomicAdd(&totals[origin].words[word], select(low, 0u - low, is_negative));
        low = high + u32(select(old + low < old, old < low, is_negative));
        high = 0u;
    }
}
