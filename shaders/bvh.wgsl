// Box tests on four-wide nodes. Twin of src/scene/bvh/node.rs, and of src/cpu/slabs.rs.

const LEAF: u32 = 0x80000000u;
const EMPTY: u32 = 0xffffffffu;
const BOX_PADDING: f32 = 0x1p-19f;
const MIN_SLOPE: f32 = 0x1p-40f;
const SHORT_DIRECTION: f32 = 0x1p-100f;
const SHORT_PADDING: f32 = 4.0;

struct Node {
    // Min x, y, z, then max x, y, z, for each child.
    sides: array<vec4f, 6>,
    links: vec4u,
    // Every layer below the node, and the largest draw order.
    layers: u32,
    order: i32,
    padding: vec2u,
}

// A ray made ready for box tests.
struct Slabs {
    // The origin, shifted so as to pad the min sides, and the max sides.
    origin_for_min: vec3f,
    origin_for_max: vec3f,
    inverse: vec3f,
}

fn make_slabs(ray: PcRay) -> Slabs {
    let size = pc_max_abs(ray.direction);
    let pad = pc_max_abs(ray.origin) * BOX_PADDING + select(0.0, SHORT_PADDING, size < SHORT_DIRECTION);
    let least = max(size * MIN_SLOPE, 0x1p-126f);
    let inverse = 1.0 / max(abs(ray.direction), vec3f(least));
    return Slabs(ray.origin + pad, ray.origin - pad, select(inverse, -inverse, ray.direction < vec3f()));
}

// The links of the children that the ray enters within `reach`, nearest first, then EMPTY.
fn entered_children(slabs: Slabs, node: Node, reach: f32) -> vec4u {
    let x0 = (node.sides[0] - slabs.origin_for_min.x) * slabs.inverse.x;
    let y0 = (node.sides[1] - slabs.origin_for_min.y) * slabs.inverse.y;
    let z0 = (node.sides[2] - slabs.origin_for_min.z) * slabs.inverse.z;
    let x1 = (node.sides[3] - slabs.origin_for_max.x) * slabs.inverse.x;
    let y1 = (node.sides[4] - slabs.origin_for_max.y) * slabs.inverse.y;
    let z1 = (node.sides[5] - slabs.origin_for_max.z) * slabs.inverse.z;
    let entry = max(max(min(x0, x1), min(y0, y1)), max(min(z0, z1), vec4f(params.t_min)));
    let exit = min(min(max(x0, x1), max(y0, y1)), min(max(z0, z1), vec4f(reach)));

    // The bits of a distance sort as it does. Its lowest two make way for the lane's number.
    var keys = (bitcast<vec4u>(entry) & vec4u(PC_MAGNITUDE - 3u)) | vec4u(0u, 1u, 2u, 3u);
    keys = select(vec4u(EMPTY), keys, entry <= exit);
    keys = select(keys, vec4u(EMPTY), node.links == vec4u(EMPTY));
    keys = vec4u(min(keys.xz, keys.yw), max(keys.xz, keys.yw));
    keys = vec4u(min(keys.xz, keys.yw), max(keys.xz, keys.yw));
    keys = vec4u(keys.x, min(keys.y, keys.z), max(keys.y, keys.z), keys.w);

    let lanes = keys & vec4u(3u);
    let links = vec4u(node.links[lanes.x], node.links[lanes.y], node.links[lanes.z], node.links[lanes.w]);
    return select(links, vec4u(EMPTY), keys == vec4u(EMPTY));
}
