// The dispatches before and after sum_fan.wgsl or expose_fan.wgsl. Each invocation takes one origin.

// A count of hits, and the bits of a weight.
@group(0) @binding(2) var<storage, read_write> sums: array<vec2u>;
// Or the bits of a weight alone.
@group(0) @binding(2) var<storage, read_write> exposures: array<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn clear_totals(invocation: Invocation) {
    let origin = invocation_index(invocation);
    if origin < params.fan.rows {
        atomicStore(&totals[origin].hits, 0u);
        atomicStore(&totals[origin].is_unfinished, 0u);
        for (var word = 0u; word < WEIGHT_WORDS; word++) {
            atomicStore(&totals[origin].words[word], 0u);
        }
    }
    sign_off(invocation);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn round_totals(invocation: Invocation) {
    let origin = invocation_index(invocation);
    if was_cast(origin) {
        let sum = vec2u(atomicLoad(&totals[origin].hits), rounded_weight(origin));
        sums[origin] = select(sum, vec2u(PC_COUNT_UNFINISHED, 0u), is_unfinished(origin));
    }
    sign_off(invocation);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn round_exposures(invocation: Invocation) {
    let origin = invocation_index(invocation);
    if was_cast(origin) {
        exposures[origin] = select(rounded_weight(origin), PC_COUNT_UNFINISHED, is_unfinished(origin));
    }
    sign_off(invocation);
}

fn was_cast(origin: u32) -> bool {
    return (origin < params.fan.rows) & ((params.fan.columns == 0u) | (origin * params.fan.columns < ray_count()));
}

fn is_unfinished(origin: u32) -> bool {
    return atomicLoad(&totals[origin].is_unfinished) != 0u;
}

// To the nearest f32, with ties to even.
fn rounded_weight(origin: u32) -> u32 {
    let sign = atomicLoad(&totals[origin].words[WEIGHT_WORDS - 1u]) & PC_SIGN;
    // The magnitude's highest word that is not zero, the one under it, and all the rest together.
    var top = vec3u();
    var top_index = 0u;
    var below = vec2u();
    var carry = 1u;
    for (var index = 0u; index < WEIGHT_WORDS; index++) {
        var word = atomicLoad(&totals[origin].words[index]);
        if sign != 0u {
            word = ~word + carry;
            carry &= u32(word == 0u);
        }
        if word != 0u {
            top = vec3u(word, below);
            top_index = index;
        }
        below = vec2u(word, below.x | below.y);
    }
    if (top_index == 0u) & (top.x < 0x1000000u) {
        return sign | top.x;
    }
    let zeros = countLeadingZeros(top.x);
    let sticky = u32(((top.y << zeros) | top.z) != 0u);
    let window = (top.x << zeros) | ((top.y >> 1u) >> (31u - zeros)) | sticky;
    let rounds_up = (window & 0xffu) + ((window >> 8u) & 1u) > 0x80u;
    let exponent = 32u * top_index + 8u - zeros;
    return sign | min((exponent << 23u) + (window >> 8u) + u32(rounds_up), PC_INFINITY);
}
