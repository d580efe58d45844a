// What every kernel is given: its parameters and its rays. Twin of src/embed/params.rs.

const WORKGROUP_SIZE: u32 = 64u;

const FROM_RAYS: u32 = 0u;
const FROM_POINTS: u32 = 1u;
const FROM_PIXELS: u32 = 2u;
override SOURCE: u32;

struct Params {
    lens: Lens,
    plane: vec4u,
    // The rays that the buffers have room for, and the rays wanted, which the device may have set.
    capacity: u32,
    count: u32,
    mask: u32,
    cull_back: u32,
    by_draw_order: u32,
    t_min: f32,
    t_max: f32,
    max_hits: u32,
    // The scene's planes that this dispatch tests.
    first_plane: u32,
    end_plane: u32,
    // Always 2, which the compiler must not know.
    two: u32,
    padding: u32,
    grid: PixelGrid,
}

@group(0) @binding(0) var<uniform> params: Params;
// Three for each ray, or one for each point. They are bits, since a float may be flushed on load.
@group(0) @binding(1) var<storage> inputs: array<vec2u>;

fn ray_count() -> u32 {
    return min(params.count, params.capacity);
}

// A large batch needs more workgroups than one dimension allows.
fn invocation_index(id: vec3u, workgroups: vec3u) -> u32 {
    return id.y * workgroups.x * WORKGROUP_SIZE + id.x;
}

struct RayBits {
    origin: vec3u,
    direction: vec3u,
}

fn load_ray_bits(index: u32) -> RayBits {
    let middle = inputs[3u * index + 1u];
    return RayBits(vec3u(inputs[3u * index], middle.x), vec3u(middle.y, inputs[3u * index + 2u]));
}

fn ray_from_bits(bits: RayBits) -> PcRay {
    return PcRay(bitcast<vec3f>(bits.origin), bitcast<vec3f>(bits.direction));
}

fn load_ray(index: u32) -> LimitedRay {
    if SOURCE == FROM_RAYS {
        return LimitedRay(ray_from_bits(load_ray_bits(index)), PC_FAR);
    }
    if SOURCE == FROM_POINTS {
        return pixel_ray(params.lens, bitcast<vec2f>(inputs[index]) * params.lens.scale_factor);
    }
    return pixel_ray(params.lens, pixel_centre(params.grid, index));
}
