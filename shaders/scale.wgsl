// Scaling by a power of two is exact, and keeps a vector's squares in range at any length.

const SMALLEST_UNIT: u32 = 0x00800000u;
const LARGEST_UNIT: u32 = 0x7e800000u;
// Less the bits of such a power, it gives the reciprocal's.
const RECIPROCAL: u32 = 0x7f000000u;

// The bits of the power of two that the largest component is one or two times.
fn unit_of(v: vec3f) -> u32 {
    return clamp(bitcast<u32>(pc_max_abs(v)) & PC_INFINITY, SMALLEST_UNIT, LARGEST_UNIT);
}

fn rescaled(v: vec3f) -> vec3f {
    return fence(v * bitcast<f32>(RECIPROCAL - unit_of(v)));
}

// A direction, which is zero if `v` is, and then the length.
fn direction_and_length(v: vec3f) -> vec4f {
    let scaled = rescaled(v);
    let norm = sqrt(pc_dot(scaled, scaled));
    return vec4f(scaled / max(norm, 0x1p-126f), norm * bitcast<f32>(unit_of(v)));
}

// `v`, rounded. No compiler can fuse or reorder across it, since none knows that `zero` is 0.
fn fence(v: vec3f) -> vec3f {
    return bitcast<vec3f>(bitcast<vec3u>(v) ^ vec3u(params.zero));
}

// It is zero for equal vectors. `cross` may round only one product of each pair, and leave the difference.
fn fenced_cross(a: vec3f, b: vec3f) -> vec3f {
    return fence(a.yzx * b.zxy) - fence(a.zxy * b.yzx);
}
