// A scene's planes and shapes as the device holds them. Twin of src/scene/record.rs.

const RECT: u32 = 0u;
const MESH: u32 = 1u;
const CAPSULE: u32 = 2u;
const BOX: u32 = 3u;
const NO_CLIP: u32 = 0xffffffffu;
// A bit of a material. The rest is the transmittance.
const TWO_SIDED: u32 = 0x80000000u;

const PLANE_QUADS: u32 = 2u;
const SHAPE_QUADS: u32 = 7u;

struct PlaneRecord {
    plane: PcPlane,
    id: u32,
    layers: u32,
    order: i32,
    material: u32,
}

struct ShapeRecord {
    // A rectangle's plane and axes, or the rows of a mesh's or a collider's frame.
    rows: array<vec4f, 3>,
    // A rectangle's padded edges, or the quads at which a mesh's nodes and packs begin, the root of
    // its split tree and its magnitude. A collider has its axes, extents and gain from here on.
    padded: vec4u,
    // A mesh's placement, and whether it is moved. Then come its gain and its largest placement.
    unpadded: vec4f,
    unscale: vec2f,
    kind: u32,
    clip: u32,
    id: u32,
    layers: u32,
    order: i32,
    material: u32,
}

fn primitive_floats(index: u32) -> vec4f {
    return bitcast<vec4f>(primitive_quad(index));
}

fn load_plane(index: u32) -> PlaneRecord {
    let first = params.offsets.planes + index * PLANE_QUADS;
    let plane = bitcast<vec4f>(node_quad(first));
    let tags = node_quad(first + 1u);
    return PlaneRecord(PcPlane(plane.xyz, plane.w), tags.x, tags.y, bitcast<i32>(tags.z), tags.w);
}

fn load_shape(slot: u32) -> ShapeRecord {
    let first = params.offsets.shapes + slot * SHAPE_QUADS;
    let mixed = primitive_quad(first + 5u);
    let tags = primitive_quad(first + 6u);
    return ShapeRecord(
        array(primitive_floats(first), primitive_floats(first + 1u), primitive_floats(first + 2u)),
        primitive_quad(first + 3u),
        primitive_floats(first + 4u),
        bitcast<vec2f>(mixed.xy),
        mixed.z,
        mixed.w,
        tags.x,
        tags.y,
        bitcast<i32>(tags.z),
        tags.w,
    );
}

fn rect_of(shape: ShapeRecord, edges: vec4f) -> PcRect {
    let plane = PcPlane(shape.rows[0].xyz, shape.rows[0].w);
    return PcRect(plane, shape.rows[1], shape.rows[2], edges, shape.unscale);
}

fn visit_rect(ray: PcRay, shape: ShapeRecord) {
    var crossing = pc_rect_crossing(ray, rect_of(shape, bitcast<vec4f>(shape.padded)));
    for (var slot = shape.clip; crossing.found & (slot != NO_CLIP); steps++) {
        let clip = load_shape(slot);
        crossing.found = pc_rect_crossing(ray, rect_of(clip, clip.unpadded)).found;
        slot = clip.clip;
    }
    if takes(crossing) && (open_ends() == 0u || !rect_holds_an_end(ray, rect_of(shape, shape.unpadded))) {
        face_plane(shape.rows[0].xyz);
        keep(make_hit(crossing, shape.id, shape.order, 0u));
    }
}

// The ray in a shape's own space. It is not normalised, so t means the same in both.
fn localize(ray: PcRay, rows: array<vec4f, 3>) -> PcRay {
    return PcRay(turn(rows, ray.origin - position_of(rows)), turn(rows, ray.direction));
}

fn position_of(rows: array<vec4f, 3>) -> vec3f {
    return vec3f(rows[0].w, rows[1].w, rows[2].w);
}

fn turn(rows: array<vec4f, 3>, v: vec3f) -> vec3f {
    return vec3f(pc_dot(rows[0].xyz, v), pc_dot(rows[1].xyz, v), pc_dot(rows[2].xyz, v));
}

// Takes a normal the other way. That keeps it perpendicular under any stretch, and outwards in a mirror.
fn turn_back(rows: array<vec4f, 3>, v: vec3f) -> vec3f {
    return v.x * rows[0].xyz + v.y * rows[1].xyz + v.z * rows[2].xyz;
}
