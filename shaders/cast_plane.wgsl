// Plane batches. Twin of src/cpu/plane.rs.

override EXACT: bool;
override PLANE_PER_RAY: bool;

@group(0) @binding(2) var<storage> planes: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> enters: array<u32>;

// The same buffers as `inputs` and `enters`, in wider words: two rays fill three of them.
@group(0) @binding(1) var<storage> wide_inputs: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> wide_enters: array<vec4u>;

// Rays from a buffer, four at a time. The work is bound by memory, so all of it moves in 16 bytes.
@compute @workgroup_size(WORKGROUP_SIZE)
fn cast_fours(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let four = invocation_index(id, workgroups);
    let common_plane = params.plane;
    if four < ray_count() / 4u {
        wide_enters[four] = vec4u(enter_pair(2u * four, common_plane), enter_pair(2u * four + 1u, common_plane));
    }
}

fn enter_pair(pair: u32, common_plane: vec4u) -> vec2u {
    let a = wide_inputs[3u * pair];
    let b = wide_inputs[3u * pair + 1u];
    let c = wide_inputs[3u * pair + 2u];
    return vec2u(
        enter(RayBits(a.xyz, vec3u(a.w, b.xy)), plane_of(2u * pair, common_plane)),
        enter(RayBits(vec3u(b.zw, c.x), c.yzw), plane_of(2u * pair + 1u, common_plane)),
    );
}

// The rays that `cast_fours` leaves over, since its words would overrun their buffers.
@compute @workgroup_size(3)
fn cast_rest(@builtin(local_invocation_index) offset: u32) {
    let index = ray_count() / 4u * 4u + offset;
    if index < ray_count() {
        enters[index] = enter(load_ray_bits(index), plane_of(index, params.plane));
    }
}

// Rays from a camera.
@compute @workgroup_size(WORKGROUP_SIZE)
fn cast_camera_rays(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let index = invocation_index(id, workgroups);
    if index < ray_count() {
        enters[index] = fast_enter(load_ray(index).ray, plane_of(index, params.plane));
    }
}

fn enter(ray: RayBits, plane: vec4u) -> u32 {
    if EXACT {
        return pc_exact_plane_enter(ray.origin, ray.direction, plane);
    }
    return fast_enter(ray_from_bits(ray), plane);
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
