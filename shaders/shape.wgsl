// A scene's shapes as the device holds them. Twin of src/scene/record.rs.

const RECT: u32 = 0u;
const NO_CLIP: u32 = 0xffffffffu;
const UNUSED_TRIANGLE: u32 = 0xffffffffu;

struct PlaneRecord {
    plane: PcPlane,
    id: u32,
    layers: u32,
    order: i32,
    padding: u32,
}

struct ShapeRecord {
    // A rectangle's plane and axes, or the rows of a mesh's frame.
    rows: array<vec4f, 3>,
    // A rectangle's padded edges, or a mesh's first node and first pack. Small integers would be
    // subnormal as floats, and might be flushed.
    padded: vec4u,
    unpadded: vec4f,
    unscale: vec2f,
    kind: u32,
    clip: u32,
    id: u32,
    layers: u32,
    order: i32,
    padding: u32,
}

struct TrianglePack {
    // By corner, axis and triangle.
    corners: array<array<vec4f, 3>, 3>,
    indices: vec4u,
}

@group(1) @binding(0) var<storage> planes: array<PlaneRecord>;
@group(1) @binding(1) var<storage> shapes: array<ShapeRecord>;
@group(1) @binding(2) var<storage> scene_nodes: array<Node>;
@group(1) @binding(3) var<storage> mesh_nodes: array<Node>;
@group(1) @binding(4) var<storage> packs: array<TrianglePack>;

fn rect_of(shape: ShapeRecord, edges: vec4f) -> PcRect {
    let plane = PcPlane(shape.rows[0].xyz, shape.rows[0].w);
    return PcRect(plane, shape.rows[1], shape.rows[2], edges, shape.unscale);
}

// The ray in a mesh's space. It is not normalised, so t means the same in both.
fn localize(ray: PcRay, rows: array<vec4f, 3>) -> PcRay {
    let offset = ray.origin - vec3f(rows[0].w, rows[1].w, rows[2].w);
    return PcRay(turn(rows, offset), turn(rows, ray.direction));
}

fn turn(rows: array<vec4f, 3>, v: vec3f) -> vec3f {
    return vec3f(pc_dot(rows[0].xyz, v), pc_dot(rows[1].xyz, v), pc_dot(rows[2].xyz, v));
}

// One corner of a pack's four triangles: a column for each of `axes`.
fn load_corners(pack: u32, corner: u32, axes: vec3u) -> mat3x4f {
    let by_axis = &packs[pack].corners[corner];
    return mat3x4f((*by_axis)[axes.x], (*by_axis)[axes.y], (*by_axis)[axes.z]);
}

fn corner_in(corners: mat3x4f, lane: u32) -> vec3f {
    return vec3f(corners[0][lane], corners[1][lane], corners[2][lane]);
}
