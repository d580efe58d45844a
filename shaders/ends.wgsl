// Whether an open end of a ray lies on a mesh's triangle. Twin of src/scene/mesh_ray.rs.

// In the mesh's space, and permuted by the ray's axes.
struct EndPoint {
    at: vec3f,
    sizes: vec3f,
    rounding: f32,
}

// A bit for each open end that may lie in a sheared triangle's plane, even by a near miss's tolerance.
fn ends_near_plane(x: vec3f, y: vec3f, depths: vec3f, areas: vec3f, span: f32) -> u32 {
    let ends = vec2f(0.0, end_at(1u) * instance.ray.speed);
    let area = areas.x + areas.y + areas.z;
    // The ends' heights above the plane, times twice the triangle's area.
    let volume = dot(areas, depths);
    let volumes = abs(vec2f(volume, select(volume, volume - ends.y * area, most_open_ends() == 2u)));
    let furthest = pc_max_abs(depths) + abs(ends.y);
    let side = 2.0 * span + (max(max(depths.x, depths.y), depths.z) - min(min(depths.x, depths.y), depths.z));
    let margin = instance.reach * (4.0 * ROUNDING);
    if min(volumes.x, volumes.y) > instance.reach * (16.0 * ROUNDING) * side * (side + furthest) {
        return 0u;
    }
    // The same again, with the normal in place of its bound.
    let rises = depths.yz - depths.x;
    let normal = 2.0 * (abs(dot(x.yz - x.x, vec2f(rises.y, -rises.x))) + abs(dot(y.yz - y.x, vec2f(rises.y, -rises.x)))) + abs(area);
    let distances = min(volumes / max(abs(area), TINY), vec2f(furthest));
    let is_clear = volumes > margin * (normal + 2.0 * side * distances) + ROUNDING * span * span * furthest;
    return (u32(!is_clear.x) | (u32(!is_clear.y) << 1u)) & ((1u << open_ends()) - 1u);
}

// A bit for the open end whose surface a near miss may bend away from: the nearer, if that sees its back.
fn end_behind(crossing: PcCrossing) -> u32 {
    let is_far = (most_open_ends() == 2u) & (2.0 * crossing.t >= end_at(1u));
    return u32((instance.reach > 0.0) & (crossing.front == is_far)) << u32(is_far);
}

// Whether one of a pack's triangles belongs to the surface that an open end lies on. `ends` has a bit for
// each that may be in its plane, and two places up, for one that it may bend away from.
fn leaves(world: PcRay, pack: u32, lane: u32, uv: vec2f, ends: u32, rounding: f32) -> bool {
    let ray = instance.ray;
    var is_left = false;
    for (var rest = (ends | (ends >> 2u)) & 3u; (rest != 0u) & !is_left; rest &= rest - 1u) {
        let t = end_at(firstTrailingBit(rest));
        let shape = load_shape(instance.slot);
        let sizes = turn_sizes(shape.rows, sizes_at(world, t, position_of(shape.rows))) + shape.unpadded.xyz;
        let point = EndPoint(ray.origin + vec3f(ray.slope, 1.0) * (ray.speed * t), pc_permute(sizes, ray.axes), rounding);
        let found = lies_in_plane(point, reload_triangle(pack, lane), uv);
        is_left = found.y & found.z;
        if !is_left & (found.x | (((ends >> 2u) & (1u << firstTrailingBit(rest))) != 0u)) {
            is_left = lies_on_mesh(point);
        }
    }
    return is_left;
}

// Whether the point lies in a triangle's plane as the rounding of the corners may have tilted it, whether in
// the plane as it is, and whether plainly within its outline. Its height is measured from the point with
// weights `uv`, since a sliver's normal is poor.
fn lies_in_plane(point: EndPoint, corners: mat3x3f, uv: vec2f) -> vec3<bool> {
    let a = corners[0] - point.at;
    let b = corners[1] - point.at;
    let c = corners[2] - point.at;
    let reach = max(max(abs(a), abs(b)), abs(c));
    let way = (1.0 - uv.x - uv.y) * a + uv.x * b + uv.y * c;
    let is_at_crossing = pc_max_abs(way) <= 2.0 * point.rounding * pc_max_abs(point.sizes + reach);
    let margins = point.sizes + reach + NOISE * (pc_max_abs(point.at) + pc_max_abs(reach));
    let magnitudes = max(max(abs(corners[0]), abs(corners[1])), abs(corners[2]));

    let p = corners[1] - corners[0];
    let q = corners[2] - corners[0];
    let per_side = 1.0 / max(max(max(pc_max_abs(p), pc_max_abs(q)), pc_max_abs(q - p)), TINY);
    let left = (p * per_side).yzx * (q * per_side).zxy;
    let right = (p * per_side).zxy * (q * per_side).yzx;
    let normal = fence(left) - fence(right);
    let size = pc_max_abs(normal);
    let distance = pc_max_abs(way) * per_side;
    let tilt = pc_dot(abs(normal), magnitudes) / max(size, TINY) * distance;
    let excess = abs(pc_dot(normal, way)) / point.rounding - pc_dot(abs(normal), margins);
    let is_in_plane = vec2f(excess) <= vec2f(tilt, pc_dot(abs(left) + abs(right), abs(way)));
    let is_within = is_at_crossing | (4.0 * distance < size * min(min(uv.x, uv.y), 1.0 - uv.x - uv.y));
    return vec3(is_in_plane & vec2(size > 0.0), is_within);
}

// Whether a point in a triangle's plane is within its box and its edges.
fn lies_in_outline(point: EndPoint, corners: mat3x3f) -> bool {
    var offsets = mat3x3f(corners[0] - point.at, corners[1] - point.at, corners[2] - point.at);
    let low = min(min(offsets[0], offsets[1]), offsets[2]);
    let high = max(max(offsets[0], offsets[1]), offsets[2]);
    let margin = 2.0 * point.rounding * pc_max_abs(point.sizes + max(high, -low));
    let per_side = 1.0 / max(pc_max_abs(high - low), TINY);
    let normal = fenced_cross((offsets[1] - offsets[0]) * per_side, (offsets[2] - offsets[0]) * per_side);
    var is_within = all(max(low, -high) <= vec3f(margin));
    for (var edge = 0u; edge <= params.two; edge++) {
        // Corners that are all to one side rule it out along any axis, even a sliver's poor one.
        let axis = cross((offsets[1] - offsets[0]) * per_side, normal);
        let along = axis * offsets;
        let reach = vec3f(margin * (abs(axis.x) + abs(axis.y) + abs(axis.z)));
        is_within &= !all(along > reach) & !all(along < -reach);
        offsets = mat3x3f(offsets[1], offsets[2], offsets[0]);
    }
    return is_within;
}

// It borrows the top of the traversal's stack.
fn lies_on_mesh(point: EndPoint) -> bool {
    let margin = 2.0 * point.rounding * pc_max_abs(point.sizes);
    var is_on = false;
    if is_stack_full() {
        give_up();
        return false;
    }
    push(END);
    var link = ROOT;
    if in_field() {
        link = load_layout().root;
    }
    for (; link != END; link = pop()) {
        steps++;
        if is_stack_full() | gave_up() {
            give_up();
            return false;
        }
        if !is_on & (link < LEAF) {
            push_children(children_around(link, point.at, margin));
        } else if !is_on {
            let pack = pack_at(instance.first_pack, link - LEAF);
            for (var lane = 0u; lane < 2u * params.two; lane++) {
                // A stored pack's spare lanes repeat a triangle.
                let is_hole = in_field() && load_index(pack, lane) == UNUSED_TRIANGLE;
                if !is_hole && lies_in_plane(point, load_triangle(pack, instance.ray.axes, lane), vec2f()).y {
                    is_on |= lies_in_outline(point, reload_triangle(pack, lane));
                }
            }
        }
    }
    return is_on;
}

fn children_around(link: u32, point: vec3f, margin: f32) -> vec4u {
    if in_field() {
        let boxes = field_boxes(link);
        // The ray's axes are a rotation, which two more undo.
        let at = rotate(rotate(point, instance.ray.axes), instance.ray.axes);
        let below = max(max(boxes.low[0] - at.x, boxes.low[1] - at.y), boxes.low[2] - at.z);
        let above = max(max(at.x - boxes.high[0], at.y - boxes.high[1]), at.z - boxes.high[2]);
        return select(vec4u(EMPTY), boxes.links, max(below, above) <= vec4f(margin));
    }
    let node = level.first_node + link * NODE_QUADS;
    let sides = node + instance.ray.axes;
    let gaps = max(max(gaps_to(sides.x, point.x), gaps_to(sides.y, point.y)), gaps_to(sides.z, point.z));
    return select(vec4u(EMPTY), node_quad(node + NODE_LINKS), gaps <= vec4f(margin));
}

fn push_children(links: vec4u) {
    if links.x != EMPTY { push(links.x); }
    if links.y != EMPTY { push(links.y); }
    if links.z != EMPTY { push(links.z); }
    if links.w != EMPTY { push(links.w); }
}

// How far a coordinate is outside each child's box.
fn gaps_to(min_sides: u32, at: f32) -> vec4f {
    return max(bitcast<vec4f>(node_quad(min_sides)) - at, at - bitcast<vec4f>(node_quad(min_sides + NODE_MAX_SIDES)));
}
