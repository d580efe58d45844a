// A kernel's rays: loaded, or made from screen points or pixels. Twin of src/geometry/rays.rs.

const FROM_RAYS: u32 = 0u;
const FROM_POINTS: u32 = 1u;
const FROM_PIXELS: u32 = 2u;
// What sort_points.wgsl writes.
const FROM_SORTED_POINTS: u32 = 3u;
override RAY_GEN: u32;

// Three for each ray, one for each point, or two for each sorted point: the point, then its index.
// They are bits, since a float may be flushed on load.
@group(0) @binding(1) var<storage> inputs: array<vec2u>;

struct RayBits {
    origin: vec3u,
    direction: vec3u,
}

fn load_ray_bits(input: u32) -> RayBits {
    let middle = inputs[3u * input + 1u];
    return RayBits(vec3u(inputs[3u * input], middle.x), vec3u(middle.y, inputs[3u * input + 2u]));
}

fn ray_from_bits(bits: RayBits) -> PcRay {
    return PcRay(bitcast<vec3f>(bits.origin), bitcast<vec3f>(bits.direction));
}

fn load_ray(input: u32) -> LimitedRay {
    if RAY_GEN == FROM_RAYS {
        return LimitedRay(ray_from_bits(load_ray_bits(input)), PC_FAR);
    }
    if RAY_GEN == FROM_PIXELS {
        return pixel_ray(params.lens, pixel_centre(params.grid, input));
    }
    let point = inputs[select(input, 2u * input, RAY_GEN == FROM_SORTED_POINTS)];
    return pixel_ray(params.lens, bitcast<vec2f>(point) * params.lens.scale_factor);
}

// The input that an invocation takes, if rays that are neighbours should share a workgroup.
fn coherent_input(invocation: Invocation) -> u32 {
    if (RAY_GEN == FROM_PIXELS) & (params.tiled != 0u) {
        return tiled_pixel(params.grid, workgroup_index(invocation), invocation.lane);
    }
    return invocation_index(invocation);
}

// Where an input's result goes.
fn result_index(input: u32) -> u32 {
    if RAY_GEN == FROM_SORTED_POINTS {
        return inputs[2u * input + 1u].x;
    }
    return input;
}
