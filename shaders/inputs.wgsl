// The buffer that rays are read or made from.

// Three for each ray or segment, two for each probe, one for each point, or two for each sorted
// point: the point, then its index. They are bits, since a float may be flushed on load.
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
