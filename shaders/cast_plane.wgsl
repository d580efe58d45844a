// Plane batches. Twin of src/cpu/plane.rs.

override PLANE_PER_RAY: bool;

@group(0) @binding(2) var<storage> planes: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> enters: array<u32>;

// The same buffers as `inputs` and `enters`, in wider words: two rays fill three of them.
@group(0) @binding(1) var<storage> wide_inputs: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> enter_pairs: array<vec2u>;

const BULK_RAYS: u32 = 8u;

// Rays from a buffer. The work is bound by memory, so each invocation takes a pair from each quarter
// of the batch: its neighbours read neighbouring bytes, and four runs of loads are in flight.
@compute @workgroup_size(WORKGROUP_SIZE)
fn cast_bulk(invocation: Invocation) {
    let quarter = ray_count() / BULK_RAYS;
    let pairs = invocation_index(invocation) + quarter * vec4u(0u, 1u, 2u, 3u);
    let common_plane = params.plane;
    if pairs.x < quarter {
        let a = enter_pair(pairs.x, common_plane);
        let b = enter_pair(pairs.y, common_plane);
        let c = enter_pair(pairs.z, common_plane);
        let d = enter_pair(pairs.w, common_plane);
        enter_pairs[pairs.x] = a;
        enter_pairs[pairs.y] = b;
        enter_pairs[pairs.z] = c;
        enter_pairs[pairs.w] = d;
    }
    sign_off(invocation);
}

fn enter_pair(pair: u32, common_plane: vec4u) -> vec2u {
    let a = wide_inputs[3u * pair];
    let b = wide_inputs[3u * pair + 1u];
    let c = wide_inputs[3u * pair + 2u];
    let first = ray_from_bits(RayBits(a.xyz, vec3u(a.w, b.xy)));
    let second = ray_from_bits(RayBits(vec3u(b.zw, c.x), c.yzw));
    return vec2u(
        fast_enter(first, plane_of(2u * pair, common_plane)),
        fast_enter(second, plane_of(2u * pair + 1u, common_plane)),
    );
}

// The rays that `cast_bulk` leaves over.
@compute @workgroup_size(WORKGROUP_SIZE)
fn cast_rest(invocation: Invocation) {
    cast_one(ray_count() / BULK_RAYS * BULK_RAYS + invocation.lane);
    sign_off(invocation);
}

// Rays that the device makes.
@compute @workgroup_size(WORKGROUP_SIZE)
fn cast_made_rays(invocation: Invocation) {
    cast_one(invocation_index(invocation));
    sign_off(invocation);
}

fn cast_one(index: u32) {
    if index < ray_count() {
        enters[index] = fast_enter(load_ray(index).ray, plane_of(index, params.plane));
    }
}

// One ray an invocation: with eight inlined, Windows' FXC compiles for half a minute.
@compute @workgroup_size(WORKGROUP_SIZE)
fn cast_exact(invocation: Invocation) {
    let index = invocation_index(invocation);
    if index < ray_count() {
        let ray = load_ray_bits(index);
        enters[index] = pc_exact_plane_enter(ray.origin, ray.direction, plane_of(index, params.plane));
    }
    sign_off(invocation);
}

fn fast_enter(ray: PcRay, plane: vec4u) -> u32 {
    return bitcast<u32>(pc_plane_enter(ray, PcPlane(bitcast<vec3f>(plane.xyz), bitcast<f32>(plane.w))));
}

fn plane_of(index: u32, common_plane: vec4u) -> vec4u {
    if PLANE_PER_RAY {
        return planes[index];
    }
    return common_plane;
}
