// A scene's two buffers, in quads of bits: as floats, small integers might be flushed to zero.
// src/kernel/scene_layout.rs lays them out.

// The scene's tree, then the meshes' trees, then the planes.
@group(1) @binding(0) var<storage> nodes: array<vec4u>;
// Shapes, then packs of triangles.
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
