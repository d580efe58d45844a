// Plane batches. Twin of src/cpu/plane.rs.

override EXACT: bool;
override PLANE_PER_RAY: bool;

@group(0) @binding(2) var<storage> planes: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> enters: array<u32>;

// The same buffers as `inputs` and `enters`, in wider words: two rays fill three of them.
@group(0) @binding(1) var<storage> ray_pairs: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> enter_pairs: array<vec2u>;

// Rays from a buffer. The work is bound by memory, so it moves 16 bytes at a time.
@compute @workgroup_size(WORKGROUP_SIZE)
fn cast_pairs(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let pair = invocation_index(id, workgroups);
    if pair < ray_count() / 2u {
        let a = ray_pairs[3u * pair];
        let b = ray_pairs[3u * pair + 1u];
        let c = ray_pairs[3u * pair + 2u];
        enter_pairs[pair] = vec2u(
            enter(RayBits(a.xyz, vec3u(a.w, b.xy)), 2u * pair),
            enter(RayBits(vec3u(b.zw, c.x), c.yzw), 2u * pair + 1u),
        );
    }
}

// The ray that `cast_pairs` leaves over, whose last 16-byte word would overrun the buffer.
@compute @workgroup_size(1)
fn cast_odd_ray() {
    if ray_count() % 2u == 1u {
        let last = ray_count() - 1u;
        enters[last] = enter(load_ray_bits(last), last);
    }
}

// Rays from a camera.
@compute @workgroup_size(WORKGROUP_SIZE)
fn cast_camera_rays(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let index = invocation_index(id, workgroups);
    if index < ray_count() {
        enters[index] = fast_enter(load_ray(index).ray, load_plane(index));
    }
}

fn enter(ray: RayBits, index: u32) -> u32 {
    if EXACT {
        return pc_exact_plane_enter(ray.origin, ray.direction, load_plane(index));
    }
    return fast_enter(ray_from_bits(ray), load_plane(index));
}

fn fast_enter(ray: PcRay, plane: vec4u) -> u32 {
    return bitcast<u32>(pc_plane_enter(ray, PcPlane(bitcast<vec3f>(plane.xyz), bitcast<f32>(plane.w))));
}

fn load_plane(index: u32) -> vec4u {
    if PLANE_PER_RAY {
        return planes[index];
    }
    return params.plane;
}
