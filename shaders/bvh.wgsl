// Box tests on four-wide nodes. Twin of src/scene/bvh/node.rs, and of src/cpu/slabs.rs.

const LEAF: u32 = 0x80000000u;
const EMPTY: u32 = 0xffffffffu;
const BOX_PADDING: f32 = 0x1p-19f;
const MIN_SLOPE: f32 = 0x1p-40f;
const SHORT_DIRECTION: f32 = 0x1p-100f;

// A node's quads: its children's min x, y, z and max x, y, z, their links, and a summary.
const NODE_MAX_SIDES: u32 = 3u;
const NODE_LINKS: u32 = 6u;
const NODE_SUMMARY: u32 = 7u;
const NODE_QUADS: u32 = 8u;

// Every layer below a node of the scene's tree, and the largest draw order.
struct Summary {
    layers: u32,
    order: i32,
}

fn load_summary(node: u32) -> Summary {
    let quad = node_quad(node + NODE_SUMMARY);
    return Summary(quad.x, bitcast<i32>(quad.y));
}

// A ray made ready for box tests. It meets a side at t = side * inverse + offset.
//
// Each rounding in that is the same as moving the side, and together they stay within the boxes'
// padding. docs/reference/accuracy.md has the sum.
struct Slabs {
    inverse: vec3f,
    // For the sides that the ray enters by, and leaves by. Each pads the box.
    near_offset: vec3f,
    far_offset: vec3f,
}

// `distance` is at least the origin's largest coordinate.
fn make_slabs(ray: PcRay, distance: f32) -> Slabs {
    let size = pc_max_abs(ray.direction);
    let scale = max(distance, 1.0);
    if size < scale * SHORT_DIRECTION {
        // The offsets could overflow, so such a ray enters every box.
        return Slabs(vec3f(), vec3f(), vec3f(PC_FAR));
    }
    // It bends the ray by at most 2^-26 of the way travelled, and keeps the offsets below 2^127.
    let least = max(size * MIN_SLOPE, scale * 0x1p-126f);
    let steepness = 1.0 / max(abs(ray.direction), vec3f(least));
    let inverse = select(steepness, -steepness, ray.direction < vec3f());
    // The second term is for products that are flushed to zero.
    let pad = distance * BOX_PADDING * steepness + 0x1p-124f;
    let offset = -ray.origin * inverse;
    return Slabs(inverse, offset - pad, offset + pad);
}

struct Child {
    entry: f32,
    link: u32,
}

// The links of the children that the ray enters within `t_max`, nearest first. Others are EMPTY.
fn entered_children(slabs: Slabs, node: u32, t_max: f32) -> vec4u {
    let flip = select(vec3u(), vec3u(NODE_MAX_SIDES), slabs.inverse < vec3f());
    let near = node + vec3u(0u, 1u, 2u) + flip;
    let far = node + vec3u(0u, 1u, 2u) + NODE_MAX_SIDES - flip;
    let entry = entry_by(slabs, load_sides(near));
    let exit = exit_by(slabs, load_sides(far), t_max);
    return entered_between(entry, exit, node_quad(node + NODE_LINKS));
}

fn load_sides(quads: vec3u) -> mat3x4f {
    return mat3x4f(bitcast<vec4f>(node_quad(quads.x)), bitcast<vec4f>(node_quad(quads.y)), bitcast<vec4f>(node_quad(quads.z)));
}

// Where the ray enters four boxes, given the sides that it would enter by.
fn entry_by(slabs: Slabs, near: mat3x4f) -> vec4f {
    return max(
        max(near[0] * slabs.inverse.x + slabs.near_offset.x, vec4f(t_min())),
        max(near[1] * slabs.inverse.y + slabs.near_offset.y, near[2] * slabs.inverse.z + slabs.near_offset.z),
    );
}

fn exit_by(slabs: Slabs, far: mat3x4f, t_max: f32) -> vec4f {
    return min(
        min(far[0] * slabs.inverse.x + slabs.far_offset.x, vec4f(t_max)),
        min(far[1] * slabs.inverse.y + slabs.far_offset.y, far[2] * slabs.inverse.z + slabs.far_offset.z),
    );
}

fn entered_between(entry: vec4f, exit: vec4f, links: vec4u) -> vec4u {
    return nearest_first(select(vec4f(PC_FAR), entry, entry <= exit), select(vec4u(EMPTY), links, entry <= exit));
}

fn nearest_first(keys: vec4f, links: vec4u) -> vec4u {
    let ab = in_order(Child(keys.x, links.x), Child(keys.y, links.y));
    let cd = in_order(Child(keys.z, links.z), Child(keys.w, links.w));
    let low = in_order(ab[0], cd[0]);
    let high = in_order(ab[1], cd[1]);
    let middle = in_order(low[1], high[0]);
    return vec4u(low[0].link, middle[0].link, middle[1].link, high[1].link);
}

// A bit for each lane that holds.
fn bits_of(lanes: vec4<bool>) -> u32 {
    let bits = select(vec4u(), vec4u(1u, 2u, 4u, 8u), lanes);
    return bits.x | bits.y | bits.z | bits.w;
}

fn in_order(a: Child, b: Child) -> array<Child, 2> {
    let swap = b.entry < a.entry;
    return array(
        Child(min(a.entry, b.entry), select(a.link, b.link, swap)),
        Child(max(a.entry, b.entry), select(b.link, a.link, swap)),
    );
}
