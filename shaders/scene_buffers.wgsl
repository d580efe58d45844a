// A scene's two buffers, in quads of bits: as floats, small integers might be flushed to zero.
// src/kernel/residency/ lays them out.

// The trees of scenes and of meshes, and planes.
@group(1) @binding(0) var<storage> nodes: array<vec4u>;
// Shapes, and packs of triangles.
@group(1) @binding(1) var<storage> primitives: array<vec4u>;

fn node_quad(index: u32) -> vec4u {
    return nodes[index];
}

fn primitive_quad(index: u32) -> vec4u {
    return primitives[index];
}

fn primitive_word(index: u32, lane: u32) -> u32 {
    return primitives[index][lane];
}
