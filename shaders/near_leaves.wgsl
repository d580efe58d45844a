// The shapes that a point or a sphere comes to. Twin of src/cpu/near/seeker.rs.
//
// Each is some triangles, which one loop takes out into the world: a pack's four, a box's twelve, a
// rectangle's two, or a capsule's axis with a thickness around it.

// The squares of a round shape's axes may differ by this share. The host refuses far less.
const MOST_UNEVEN: f32 = 0x1p-14f;
// A rectangle is the last face of a box with no depth.
const LAST_FACE: u32 = 0xc00u;
const ALL_FACES: u32 = 0xfffu;
// Dispatches are paced by steps, and a sweep takes about as long as this many.
const SWEEP_STEPS: u32 = 4u;

// The shape that the seeker is at.
struct Body {
    slot: u32,
    // From its own points to the world's, less its position.
    columns: mat3x3f,
    // That, less the seeker's centre.
    shift: vec3f,
}

var<private> body: Body;

// Each visit returns the next link.
fn visit_leaf(ray: PcRay, link: u32) -> u32 {
    steps++;
    if HAS_MESHES & (link == END_OF_MESH) {
        leave_body();
        enter_scene(ray);
        return pop();
    }
    var kind = MESH;
    var pack = 0u;
    var candidates = 0u;
    var thickness = 0.0;
    var is_within = false;
    if in_mesh() {
        pack = pack_at(load_shape(body.slot).padded.y, link - LEAF);
        candidates = near_triangles(pack);
    } else {
        let shape = load_shape(link - LEAF);
        kind = shape.kind;
        if !wants(shape.layers, shape.id) {
            return pop();
        }
        body.slot = link - LEAF;
        if kind == RECT {
            take_rect(ray, shape);
            candidates = LAST_FACE;
        } else if HAS_MESHES & (kind == MESH) {
            take_mesh(ray, shape);
            return enter_tree(shape, true);
        } else if HAS_COLLIDERS {
            let beneath = take_collider(ray, shape);
            is_within = (beneath != ALL_FACES) & (kind == BOX);
            thickness = select(0.0, length_of(body.columns[0]), kind == CAPSULE);
            candidates = select(beneath, 1u, kind == CAPSULE);
        }
    }
    for (; candidates != 0u; candidates &= candidates - 1u) {
        let index = firstTrailingBit(candidates);
        var local = mat3x3f(vec3f(0.0, -1.0, 0.0), vec3f(0.0, 1.0, 0.0), vec3f(0.0, 1.0, 0.0));
        if HAS_MESHES & (kind == MESH) {
            local = load_triangle(pack, vec3u(0u, 1u, 2u), index);
        } else if kind != CAPSULE {
            local = box_triangle(index);
        }
        piece = seen_from(body.columns * local, -body.shift);
        visit_piece(ray, thickness, is_within, pack, candidates);
        steps += select(1u, SWEEP_STEPS, FIGURE == SPHERE);
    }
    if kind != MESH {
        leave_body();
    }
    return pop();
}

// A bit for each of a pack's triangles whose own box is in reach.
fn near_triangles(pack: u32) -> u32 {
    // A field's pack is so small that its own box has told most of that.
    if in_field() {
        return field_triangles(pack);
    }
    let reach = horizon();
    var first = vec4f(select(0.0, t_min(), FIGURE == SPHERE));
    var last = vec4f(reach);
    for (var axis = 0u; axis < 3u; axis++) {
        let a = primitive_floats(pack + axis);
        let b = primitive_floats(pack + 3u + axis);
        let c = primitive_floats(pack + 6u + axis);
        let pad = max(max(abs(a), abs(b)), abs(c)) * BOX_PADDING;
        let low = min(min(a, b), c) - pad;
        let high = max(max(a, b), c) + pad;
        let own = vec3f(pick(level.slabs.inverse, axis), pick(level.slabs.near_offset, axis), pick(level.slabs.far_offset, axis));
        if FIGURE == SPHERE {
            first = max(first, select(low, high, own.x < 0.0) * own.x + own.y);
            last = min(last, select(high, low, own.x < 0.0) * own.x + own.z);
        } else {
            let gaps = clamp(max(low - own.z, own.y - high) * own.x, vec4f(), vec4f(2.0 * LONGEST));
            first += gaps * gaps;
        }
    }
    if FIGURE != SPHERE {
        last = vec4f(min(reach, 4.0 * LONGEST) * min(reach, 4.0 * LONGEST));
    }
    return bits_of((first <= last) & (primitive_quad(pack + PACK_INDICES) != vec4u(UNUSED_TRIANGLE)));
}

// An index that is not a constant would put the vector in memory.
fn pick(v: vec3f, axis: u32) -> f32 {
    return select(select(v.z, v.y, axis == 1u), v.x, axis == 0u);
}

// Two for each face of the box from -1 to 1.
fn box_triangle(index: u32) -> mat3x3f {
    let out = select(-1.0, 1.0, (index & 2u) != 0u);
    let turn = select(-1.0, 1.0, (index & 1u) != 0u);
    let axis = index / 4u;
    return mat3x3f(about(vec3f(out, -1.0, -1.0), axis), about(vec3f(out, turn, -turn), axis), about(vec3f(out, 1.0, 1.0), axis));
}

// Moves x to an axis.
fn about(v: vec3f, axis: u32) -> vec3f {
    return select(select(v.yzx, v.zxy, axis == 1u), v, axis == 0u);
}

// Makes `body` the inverse of some rows. Returns their lengths, and how far their gaps may overlap.
fn invert(ray: PcRay, rows: array<vec4f, 3>) -> vec4f {
    let x = direction_and_length(rows[0].xyz);
    let y = direction_and_length(rows[1].xyz);
    let z = direction_and_length(rows[2].xyz);
    let per_volume = 1.0 / pc_dot(x.xyz, cross(y.xyz, z.xyz));
    body.columns = mat3x3f(cross(y.xyz, z.xyz) * (per_volume / x.w), cross(z.xyz, x.xyz) * (per_volume / y.w), cross(x.xyz, y.xyz) * (per_volume / z.w));
    body.shift = position_of(rows) - centre_of(ray);
    // Gershgorin's bound.
    let cosines = abs(vec3f(pc_dot(x.xyz, y.xyz), pc_dot(y.xyz, z.xyz), pc_dot(z.xyz, x.xyz)));
    return vec4f(x.w, y.w, z.w, sqrt(1.0 + pc_max_abs(cosines + cosines.yzx)));
}

fn take_mesh(ray: PcRay, shape: ShapeRecord) {
    let gains = invert(ray, shape.rows);
    let size = shape.unscale.x * pc_max_abs(ray.origin - position_of(shape.rows));
    enter(shape.padded.x, ray.origin, localize(ray, shape.rows), size, gains.xyz, gains.w);
    // With only END below, there is no scene to go back to.
    if stack_holds(2u) {
        push(END_OF_MESH);
    }
}

// Returns the triangles of its box that may be closest. From within, one stands for its face's plane.
fn take_collider(ray: PcRay, shape: ShapeRecord) -> u32 {
    let gains = invert(ray, shape.rows);
    let first = bitcast<vec4f>(shape.padded);
    let axes = array(first, shape.unpadded, vec4f(cross(first.xyz, shape.unpadded.xyz), 0.0));
    let extents = vec3f(first.w, shape.unpadded.w, shape.unscale.x);
    body.columns *= mat3x3f(axes[0].xyz * extents.x, axes[1].xyz * extents.y, axes[2].xyz * extents.z);
    let unevenness = max(pc_max_abs(gains.xyz / gains.x - 1.0), gains.w - 1.0);
    if (shape.kind == CAPSULE) & (unevenness > MOST_UNEVEN) {
        give_up();
    }
    let point = -turn(axes, turn(shape.rows, body.shift));
    if !all(abs(point) < extents) {
        return ALL_FACES;
    }
    let steepness = vec3f(steepness_of(shape, axes[0]), steepness_of(shape, axes[1]), steepness_of(shape, axes[2]));
    let depths = (extents - abs(point)) / steepness;
    let axis = select(select(2u, 1u, depths.y <= depths.z), 0u, all(depths.xx <= depths.yz));
    return 1u << (4u * axis + 2u * u32(pick(point, axis) > 0.0));
}

// How much a collider's coordinate along one of its axes changes over a unit of the world.
fn steepness_of(shape: ShapeRecord, axis: vec4f) -> f32 {
    return direction_and_length(turn_back(shape.rows, axis.xyz)).w;
}

fn take_rect(ray: PcRay, shape: ShapeRecord) {
    let edges = bitcast<vec4f>(shape.padded);
    let middle = 0.5 * (edges.xy + edges.zw);
    let half = 0.5 * (edges.zw - edges.xy);
    body.columns = mat3x3f(shape.rows[1].xyz * half.x, shape.rows[2].xyz * half.y, vec3f());
    body.shift = shape.rows[1].xyz * middle.x + shape.rows[2].xyz * middle.y - shape.rows[0].xyz * shape.rows[0].w - centre_of(ray);
}

fn sizes_of_piece(thickness: f32) -> vec3f {
    return max(max(abs(piece[0]), abs(piece[1])), abs(piece[2])) + thickness;
}

// It is the first of the `candidates`.
fn visit_piece(ray: PcRay, thickness: f32, is_within: bool, pack: u32, candidates: u32) {
    let sizes = sizes_of_piece(thickness);
    let is_tiny = any(sizes > vec3f()) & all(sizes < vec3f(SHORTEST));
    if is_tiny | !pc_is_within(sizes + select(0.0, radius, FIGURE == SPHERE), bitcast<u32>(LONGEST)) {
        give_up();
        return;
    }
    var foot = on_piece(vec3f(), is_within);
    let gap = length_of(foot.at) - thickness;
    let is_outside = !is_within && gap >= 0.0;
    var t = select(abs(gap), select(0.0, gap, is_outside), FIGURE == BALL);
    if FIGURE == SPHERE {
        t = t_min();
        if !is_within {
            t = sweep(ray, thickness, foot.at);
        }
        if t < 0.0 {
            return;
        }
        foot = on_piece(ray.direction * (t - t_min()), is_within);
        t = short_of(ray, t, foot.at);
    }
    if t > t_max_by_distance() {
        return;
    }
    let shape = load_shape(body.slot);
    var crossing = PcCrossing(true, is_outside, t, vec2f());
    var primitive = select(0u, firstTrailingBit(candidates) / 2u, shape.kind == BOX);
    if HAS_MESHES & (shape.kind == MESH) {
        primitive = load_index(pack, firstTrailingBit(candidates));
        let volume = determinant(mat3x3f(rescaled(shape.rows[0].xyz), rescaled(shape.rows[1].xyz), rescaled(shape.rows[2].xyz)));
        let depth = pc_dot(cross(piece[1] - piece[0], rescaled(piece[2] - piece[0])), foot.at);
        crossing.front = select(depth >= 0.0, depth <= 0.0, volume > 0.0);
        crossing.uv = foot.uv;
    } else if shape.kind == RECT {
        let point = select(ray.origin, pc_point_at(ray, t), FIGURE == SPHERE) + foot.at;
        crossing.front = pc_dot(shape.rows[0].xyz, foot.at) <= 0.0;
        crossing.uv = (vec2f(pc_dot(point, shape.rows[1].xyz), pc_dot(point, shape.rows[2].xyz)) - vec2f(shape.rows[1].w, shape.rows[2].w)) * shape.unscale;
    }
    face_plane(select(-foot.at, foot.at, !is_outside & (shape.kind == CAPSULE)));
    let hit = near_hit(crossing, shape.id, shape.order, primitive);
    if !PER_SHAPE {
        keep(hit);
    } else if sorts_before(hit, first_on_body) {
        first_on_body = hit;
        hold_normal();
    }
}

// How far a sphere may enter the piece by rounding alone, where its foot lies this way.
fn graze_at(ray: PcRay, thickness: f32, foot: vec3f) -> f32 {
    return tolerance(ray, direction_and_length(foot).xyz, sizes_of_piece(thickness) + abs(body.shift + centre_of(ray)));
}

// The t at which a sphere touches the piece, if it goes on to enter it by more than rounding. Otherwise it
// is negative. `start` is the foot as it starts.
fn sweep(ray: PcRay, thickness: f32, start: vec3f) -> f32 {
    let gap = length_of(start);
    var size = radius + thickness;
    let rests = abs(gap - size) <= graze_at(ray, thickness, start);
    if rests & (open_ends() == 0u) {
        return t_min();
    }
    // One of no size passes over what its ends lie on, as a ray does.
    if rests & (radius == 0.0) {
        return NOWHERE;
    }
    // First the sphere itself, and then its core. One register keeps the gap for the first turn, and the
    // sphere's t for the second.
    var kept = gap;
    var is_clear = gap > size;
    for (var turn = 0u; turn < params.two; turn++) {
        let way = direction_and_length(ray.direction).xyz;
        var travel = 0.0;
        if is_clear {
            // Even a sphere of no size must not slip between a face and its edges.
            travel = touch_piece(way, size, max(size, ROUNDING * pc_max_abs(sizes_of_piece(thickness))));
        }
        let found = t_min() + travel / pc_dot(way, ray.direction);
        if turn > 0u {
            return select(NOWHERE, kept, (travel < NEVER) & ((open_ends() < 2u) | (found <= segment_length)));
        }
        if (travel == NEVER) | (found > horizon()) {
            return NOWHERE;
        }
        if (open_ends() == 0u) | ((radius == 0.0) & (open_ends() == 1u)) {
            return found;
        }
        let foot = on_piece(ray.direction * (select(found, segment_length, radius == 0.0) - t_min()), false).at;
        let graze = graze_at(ray, thickness, foot);
        if radius == 0.0 {
            return select(found, NOWHERE, abs(length_of(foot) - thickness) <= graze);
        }
        size = thickness + max(radius - graze, 0.5 * radius);
        is_clear = kept > size;
        kept = found;
    }
    return NOWHERE;
}
