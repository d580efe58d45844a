// Rays, and the arithmetic that every intersection shares. Twin of src/geometry/ray.rs.

struct PcRay {
    origin: vec3f,
    direction: vec3f,
}

// A ray as buffers hold it: 24 bytes. A vec3f would be padded to 16.
struct PcPackedRay {
    origin: array<f32, 3>,
    direction: array<f32, 3>,
}

// Where a ray meets one surface. The other fields mean something only if `found`.
// Construct it with `&&`, not `&`: on Metal that gives an int, which a bool field refuses.
struct PcCrossing {
    found: bool,
    front: bool,
    t: f32,
    uv: vec2f,
}

const PC_SIGN: u32 = 0x80000000u;
const PC_MAGNITUDE: u32 = 0x7fffffffu;
const PC_INFINITY: u32 = 0x7f800000u;

fn pc_unpack_ray(ray: PcPackedRay) -> PcRay {
    return PcRay(
        vec3f(ray.origin[0], ray.origin[1], ray.origin[2]),
        vec3f(ray.direction[0], ray.direction[1], ray.direction[2]),
    );
}

fn pc_pack_ray(ray: PcRay) -> PcPackedRay {
    return PcPackedRay(
        array<f32, 3>(ray.origin.x, ray.origin.y, ray.origin.z),
        array<f32, 3>(ray.direction.x, ray.direction.y, ray.direction.z),
    );
}

fn pc_point_at(ray: PcRay, t: f32) -> vec3f {
    return vec3f(
        pc_mul_add(ray.direction.x, t, ray.origin.x),
        pc_mul_add(ray.direction.y, t, ray.origin.y),
        pc_mul_add(ray.direction.z, t, ray.origin.z),
    );
}

// Written out, because the built-in may sum in any order.
fn pc_dot(a: vec3f, b: vec3f) -> f32 {
    return pc_mul_add(a.z, b.z, pc_mul_add(a.y, b.y, a.x * b.x));
}

fn pc_max_abs(v: vec3f) -> f32 {
    return max(max(abs(v.x), abs(v.y)), abs(v.z));
}

// Drivers may assume that NaN and infinity never occur, so the tests below read the bits. A compiler
// can recognise even that by its constant, and drop it, so the constant goes through `pc_opaque`.

// Whether every component is smaller in size than the float with these bits. A NaN is not.
fn pc_is_within(v: vec3f, limit: u32) -> bool {
    return all((bitcast<vec3u>(v) & vec3u(PC_MAGNITUDE)) < vec3u(pc_opaque(limit)));
}

fn pc_is_finite(v: vec3f) -> bool {
    return pc_is_within(v, PC_INFINITY);
}

fn pc_is_valid(ray: PcRay) -> bool {
    let moves = any((bitcast<vec3u>(ray.direction) & vec3u(PC_MAGNITUDE)) != vec3u(0u));
    return moves & pc_is_finite(ray.origin) & pc_is_finite(ray.direction);
}

// Whether `t` is finite and not below zero. -0 is not.
fn pc_is_ahead(t: f32) -> bool {
    let bits = bitcast<u32>(t);
    return (bits < pc_opaque(PC_INFINITY)) | (bits == PC_SIGN);
}
