// What the rays of one origin add up to, with no rounding. Twin of src/scene/sum.rs.

const WEIGHT_WORDS: u32 = 10u;

struct Total {
    hits: atomic<u32>,
    is_unfinished: atomic<u32>,
    // One integer in two's complement, the lowest word first, in units of 2^-149.
    words: array<atomic<u32>, WEIGHT_WORDS>,
}

@group(0) @binding(3) var<storage, read_write> totals: array<Total>;

// A signed integer of 64 bits, the low word first, in the units of one word of a total.
struct Addend {
    word: u32,
    value: vec2u,
}

// It takes at most 55 bits, so a workgroup's add up without overflow.
fn addend_of(weight: u32) -> Addend {
    let exponent = (weight & PC_MAGNITUDE) >> 23u;
    let mantissa = i32((weight & 0x7fffffu) | select(0u, 0x800000u, exponent > 0u));
    let value = select(mantissa, -mantissa, weight >= PC_SIGN);
    let shift = max(exponent, 1u) - 1u;
    let high = (value >> 1u) >> (31u - shift % 32u);
    return Addend(shift / 32u, vec2u(bitcast<u32>(value) << (shift % 32u), bitcast<u32>(high)));
}

// Each invocation passes on the carries that it causes, so their order does not matter.
fn add_to_total(origin: u32, hits: u32, addend: Addend) {
    atomicAdd(&totals[origin].hits, hits);
    var rest = addend.value;
    for (var word = addend.word; (word < WEIGHT_WORDS) & any(rest != vec2u()); word++) {
        let old = atomicAdd(&totals[origin].words[word], rest.x);
        let next = bitcast<i32>(rest.y) + i32(old + rest.x < old);
        rest = bitcast<vec2u>(vec2i(next, next >> 31u));
    }
}
