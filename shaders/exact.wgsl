// IEEE binary32 arithmetic on the bits, in integers: round to nearest even, subnormals kept.
// It has no loops and needs no optional feature.

const PC_NAN: u32 = 0x7fc00000u;

// A finite magnitude as significand * 2^exponent. Bit 23 of the significand is its highest, unless
// it is zero.
struct PcParts {
    significand: u32,
    exponent: i32,
}

fn pc_parts(bits: u32) -> PcParts {
    let field = (bits >> 23u) & 0xffu;
    let stored = (bits & 0x7fffffu) | select(0x800000u, 0u, field == 0u);
    let shift = 23u - firstLeadingBit(stored | 1u);
    return PcParts(stored << shift, i32(max(field, 1u)) - 150 - i32(shift));
}

// The f32 nearest to significand * 2^exponent. A caller that has dropped bits sets bit 0, and
// passes at least 26 significant ones.
fn pc_round(significand: u32, exponent: i32) -> u32 {
    let top = firstLeadingBit(significand | 1u);
    let aligned = significand << (31u - top);
    let field = exponent + i32(top) + 127;
    let subnormal_shift = u32(clamp(1 - field, 0, 24));
    let kept = (aligned >> 8u) >> subnormal_shift;
    let dropped = aligned << (24u - subnormal_shift);
    let round_up = u32(dropped > 0x80000000u - (kept & 1u));
    // The leading bit of `kept` adds the 1 that is missing from the field, as does a carry.
    let bits = (u32(clamp(field - 1, 0, 254)) << 23u) + kept + round_up;
    return select(min(bits, PC_INFINITY), 0u, (significand == 0u) | (field < -23));
}

// The 48-bit product of two 24-bit numbers, as its high and low 24 bits.
fn pc_wide_product(a: u32, b: u32) -> vec2u {
    let middle = (a >> 12u) * (b & 0xfffu) + (a & 0xfffu) * (b >> 12u);
    let low = (a & 0xfffu) * (b & 0xfffu) + ((middle & 0xfffu) << 12u);
    return vec2u((a >> 12u) * (b >> 12u) + (middle >> 12u) + (low >> 24u), low & 0xffffffu);
}

fn pc_exact_mul(a: u32, b: u32) -> u32 {
    let x = pc_parts(a);
    let y = pc_parts(b);
    let product = pc_wide_product(x.significand, y.significand);
    let significand = (product.x << 8u) | (product.y >> 16u) | u32((product.y & 0xffffu) != 0u);
    let finite = pc_round(significand, x.exponent + y.exponent + 16);

    let larger = max(a & PC_MAGNITUDE, b & PC_MAGNITUDE);
    let smaller = min(a & PC_MAGNITUDE, b & PC_MAGNITUDE);
    let special = select(larger, PC_NAN, smaller == 0u);
    return ((a ^ b) & PC_SIGN) | select(finite, special, larger >= PC_INFINITY);
}

fn pc_exact_add(a: u32, b: u32) -> u32 {
    let a_is_larger = (a & PC_MAGNITUDE) >= (b & PC_MAGNITUDE);
    let larger = select(b, a, a_is_larger);
    let x = pc_parts(larger);
    let y = pc_parts(select(a, b, a_is_larger));

    // Six guard bits. Whatever is shifted past them leaves a trace in the lowest.
    let shift = u32(min(x.exponent - y.exponent, 31));
    let wide = y.significand << 6u;
    let aligned = (wide >> shift) | u32(((wide >> shift) << shift) != wide);
    let opposed = ((a ^ b) & PC_SIGN) != 0u;
    let sum = select((x.significand << 6u) + aligned, (x.significand << 6u) - aligned, opposed);
    let finite = (select(larger, a & b, sum == 0u) & PC_SIGN) | pc_round(sum, x.exponent - 6);

    let special = select(larger, PC_NAN, (a ^ b) == PC_SIGN);
    return select(finite, special, (larger & PC_MAGNITUDE) >= PC_INFINITY);
}

fn pc_exact_sub(a: u32, b: u32) -> u32 {
    return pc_exact_add(a, b ^ PC_SIGN);
}

// Seven more bits of a long division whose state is (quotient, remainder).
fn pc_divide_step(state: vec2u, divisor: u32) -> vec2u {
    let digits = (state.y << 7u) / divisor;
    return vec2u((state.x << 7u) + digits, (state.y << 7u) - digits * divisor);
}

fn pc_exact_div(a: u32, b: u32) -> u32 {
    let x = pc_parts(a);
    let y = pc_parts(b);
    let divisor = y.significand | 0x800000u;
    let half_way = pc_divide_step(pc_divide_step(vec2u(0u, x.significand), divisor), divisor);
    let state = pc_divide_step(pc_divide_step(half_way, divisor), divisor);
    var magnitude = pc_round(state.x | u32(state.y != 0u), x.exponent - y.exponent - 28);

    let above = a & PC_MAGNITUDE;
    let below = b & PC_MAGNITUDE;
    magnitude = select(magnitude, 0u, below == PC_INFINITY);
    magnitude = select(magnitude, PC_INFINITY, (above == PC_INFINITY) | (below == 0u));
    let no_limit = (above == below) & ((above == 0u) | (above == PC_INFINITY));
    magnitude = select(magnitude, PC_NAN, no_limit | (max(above, below) > PC_INFINITY));
    return ((a ^ b) & PC_SIGN) | magnitude;
}

fn pc_exact_dot(a: vec3u, b: vec3u) -> u32 {
    let xy = pc_exact_add(pc_exact_mul(a.x, b.x), pc_exact_mul(a.y, b.y));
    return pc_exact_add(xy, pc_exact_mul(a.z, b.z));
}

// value * 2^exponent, which may lie outside the range of f32.
struct PcScaled {
    value: f32,
    exponent: i32,
}

const PC_EXPONENT_OF_ZERO: i32 = -1000;

// a * b - c * d with the right sign, and to within 2 ulps however much cancels.
fn pc_product_difference(a: u32, b: u32, c: u32, d: u32) -> PcScaled {
    let first = pc_signed_product(a, b);
    let second = pc_signed_product(c, d);
    // Products cancel only if their exponents are within 2, and then no bit is lost here.
    let exponent = max(first.z, second.z) - 2;
    let difference = pc_align_product(first, exponent) - pc_align_product(second, exponent);
    let small = f32(difference.x * 0x1000000 + difference.y);
    let large = f32(difference.x) * 16777216.0 + f32(difference.y);
    let value = select(large, small, abs(difference.x) < 64);
    return PcScaled(value, select(exponent, PC_EXPONENT_OF_ZERO, value == 0.0));
}

// The product's signed high and low 24 bits, and its exponent.
fn pc_signed_product(a: u32, b: u32) -> vec3i {
    let x = pc_parts(a);
    let y = pc_parts(b);
    let product = vec2i(pc_wide_product(x.significand, y.significand));
    let exponent = select(x.exponent + y.exponent, PC_EXPONENT_OF_ZERO, product.x == 0);
    return vec3i(select(product, -product, ((a ^ b) & PC_SIGN) != 0u), exponent);
}

fn pc_align_product(product: vec3i, exponent: i32) -> vec2i {
    let shift = product.z - exponent;
    let shrunk = vec2i(sign(product.x) * (abs(product.x) >> u32(clamp(-shift, 0, 31))), 0);
    return select(shrunk, product.xy * (1i << u32(max(shift, 0))), shift >= 0);
}
