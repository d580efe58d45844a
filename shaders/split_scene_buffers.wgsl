// In place of scene_buffers.wgsl, when a buffer is too large for one binding and takes two.

@group(1) @binding(0) var<storage> nodes: array<vec4u>;
@group(1) @binding(1) var<storage> primitives: array<vec4u>;
@group(1) @binding(2) var<storage> later_nodes: array<vec4u>;
@group(1) @binding(3) var<storage> later_primitives: array<vec4u>;

fn node_quad(index: u32) -> vec4u {
    if index < arrayLength(&nodes) {
        return nodes[index];
    }
    return later_nodes[index - arrayLength(&nodes)];
}

fn primitive_quad(index: u32) -> vec4u {
    if index < arrayLength(&primitives) {
        return primitives[index];
    }
    return later_primitives[index - arrayLength(&primitives)];
}

fn primitive_word(index: u32, lane: u32) -> u32 {
    return primitive_quad(index)[lane];
}
