// In place of traverse.wgsl, for a point or a moving sphere. Twin of src/cpu/near/.
//
// A placement keeps a ray's t, but not distances. So only boxes are tested in a mesh's own space, and its
// triangles are taken out into the world.

const SPHERE: u32 = 1u;
const POINT: u32 = 2u;
const SIGNED_POINT: u32 = 3u;
const BALL: u32 = 4u;
override FIGURE: u32;

// More than a distance to a box errs by, as a share of the lengths in it.
const BOX_MARGIN: f32 = 0x1p-18f;

// The tree that the seeker is in.
struct Level {
    first_node: u32,
    // A sphere's, with the boxes grown by its radius. A point keeps in them its weights, and the least
    // and the greatest corner of a box around it.
    slabs: Slabs,
}

var<private> level: Level;
var<private> radius: f32;

fn take_up(input: u32) {
    let own = own_radius(input);
    radius = min(params.radius, own);
    if (FIGURE != SPHERE) | (own < PC_FAR) {
        start_at_zero();
    }
    if FIGURE == BALL {
        t_max = min(t_max, radius);
    }
}

// An inside test has left its answer where the distance will go. If that is unfinished, so is this.
fn sign_of_range() -> u32 {
    if FIGURE != SIGNED_POINT {
        return 0u;
    }
    return select(counts[ray_index], PC_SIGN, counts[ray_index] == 1u);
}

fn in_mesh() -> bool {
    return HAS_MESHES & (level.first_node != params.offsets.nodes);
}

fn traverse(ray: PcRay) {
    enter_scene(ray);
    push(END);
    var link = ROOT;
    while (link != END) & !is_settled() {
        // A sphere's leaves cost so much that it pays to wait until every invocation has one.
        for (var turn = 0u; select(turn < params.two, !gave_up(), FIGURE == SPHERE) & (link < LEAF); turn++) {
            steps++;
            link = descend(near_children(link));
        }
        if (link >= LEAF) & (link != END) {
            link = visit_leaf(ray, link);
        }
    }
    leave_body();
}

fn enter_scene(ray: PcRay) {
    enter(params.offsets.nodes, ray.origin, ray, pc_max_abs(ray.origin), vec3f(1.0), 1.0);
}

// `gains` are the most that each local coordinate changes over a unit of the world. With shear, the gaps
// to a box repeat one another by up to `overlap`.
fn enter(first_node: u32, centre: vec3f, local: PcRay, size: f32, gains: vec3f, overlap: f32) {
    var slabs: Slabs;
    if FIGURE == SPHERE {
        // A touching sphere takes in what it only rests on.
        let graze = select(0.0, 8.0 * ROUNDING * (pc_max_abs(centre) + radius), open_ends() == 0u);
        let growth = min(radius + graze, LONGEST) * gains;
        slabs = make_slabs(local, max(size, pc_max_abs(growth)));
        slabs.near_offset -= growth * abs(slabs.inverse);
        slabs.far_offset += growth * abs(slabs.inverse);
    } else {
        slabs = Slabs((1.0 - BOX_MARGIN) / (gains * overlap), local.origin - size * BOX_MARGIN, local.origin + size * BOX_MARGIN);
    }
    level = Level(first_node, slabs);
}

// A sphere's hit falls short, so a piece that is touched a little later may still come first.
fn horizon() -> f32 {
    return min(t_max_by_distance(), 0x1p127f) * select(1.0, 1.0 + 4.0 * ROUNDING, FIGURE == SPHERE);
}

fn near_children(link: u32) -> vec4u {
    if in_field() {
        if FIGURE == SPHERE {
            return entered_in_field(level.slabs, link, horizon());
        }
        let boxes = field_boxes(link);
        return within_reach(squares_to(boxes.low, boxes.high), boxes.links);
    }
    let node = level.first_node + link * NODE_QUADS;
    if (mask() != 0xffffffffu) && !in_mesh() && ((load_summary(node).layers & mask()) == 0u) {
        return vec4u(EMPTY);
    }
    if FIGURE == SPHERE {
        return entered_children(level.slabs, node, horizon());
    }
    let sides = node + vec3u(0u, 1u, 2u);
    return within_reach(squares_to(load_sides(sides), load_sides(sides + NODE_MAX_SIDES)), node_quad(node + NODE_LINKS));
}

fn within_reach(squares: vec4f, links: vec4u) -> vec4u {
    let reach = min(t_max_by_distance(), 4.0 * LONGEST);
    let is_near = (squares <= vec4f(reach * reach)) & (links != vec4u(EMPTY));
    return nearest_first(select(vec4f(PC_FAR), squares, is_near), select(vec4u(EMPTY), links, is_near));
}

// The squares of the distances to four boxes, in the world's units.
fn squares_to(low: mat3x4f, high: mat3x4f) -> vec4f {
    return squares_along(low[0], high[0], 0u) + squares_along(low[1], high[1], 1u) + squares_along(low[2], high[2], 2u);
}

fn squares_along(low: vec4f, high: vec4f, axis: u32) -> vec4f {
    let below = low - level.slabs.far_offset[axis];
    let above = level.slabs.near_offset[axis] - high;
    let gaps = clamp(max(below, above) * level.slabs.inverse[axis], vec4f(), vec4f(2.0 * LONGEST));
    return gaps * gaps;
}

fn centre_of(ray: PcRay) -> vec3f {
    return select(ray.origin, pc_point_at(ray, t_min()), FIGURE == SPHERE);
}

// How far a sphere may enter a surface by rounding alone. `sizes` are those of the surface's own points.
fn tolerance(ray: PcRay, across: vec3f, own: vec3f) -> f32 {
    let sizes = own + abs(centre_of(ray)) + radius;
    return ROUNDING * (pc_dot(abs(across), sizes) + NOISE * pc_max_abs(sizes));
}

// A sphere that is moved to the t that this gives is not sunk into the surface by the rounding of that
// move, so it can be cast on from there.
fn short_of(ray: PcRay, t: f32, across: vec3f) -> f32 {
    if (QUERY == ANY) | (QUERY == SUM) {
        return t;
    }
    let heading = direction_and_length(ray.direction);
    let parts = rescaled(across) * heading.xyz;
    let slant = pc_dot(abs(parts), vec3f(1.0)) / max(abs(pc_dot(parts, vec3f(1.0))), SHORTEST);
    let least = ROUNDING * t;
    // From an edge it draws away much sooner than from a face.
    let most = sqrt(2.0 * min(radius, LONGEST) / max(least * heading.w, SHORTEST));
    return max(t - least * max(min(slant, most), 1.0), t_min());
}

fn visit_planes(ray: PcRay) {
    var index = params.first_plane;
    for (; (index < params.end_plane) & !is_settled(); index++) {
        let record = load_plane(index);
        let unit = direction_and_length(record.plane.normal);
        if wants(record.layers, record.id) & (unit.w > 0.0) {
            let height = pc_dot(unit.xyz, centre_of(ray)) + record.plane.distance / unit.w;
            let outwards = select(-unit.xyz, unit.xyz, height >= 0.0);
            var t = abs(height);
            if FIGURE == SPHERE {
                t = sweep_to_plane(ray, outwards, abs(height));
                t = select(t, short_of(ray, t, outwards), t > 0.0);
            }
            if (t >= 0.0) & (t <= t_max) {
                face_plane(outwards);
                keep(near_hit(PcCrossing(true, height >= 0.0, t, vec2f()), record.id, record.order, 0u));
            }
        }
    }
    atomicMax(&most_plane_tests, index - params.first_plane);
}

// The t at which a sphere touches a plane, or a negative number.
fn sweep_to_plane(ray: PcRay, outwards: vec3f, height: f32) -> f32 {
    let graze = tolerance(ray, outwards, abs(outwards) * height);
    let approach = -pc_dot(outwards, ray.direction);
    // A plane has no end, so the rounding of a direction along it would lead into it.
    let heads_in = approach > ROUNDING * pc_dot(abs(outwards), abs(ray.direction));
    let core = max(radius - graze, 0.5 * radius);
    if select(height <= radius + graze, (height <= core) & (radius > 0.0), open_ends() > 0u) {
        return t_min();
    }
    let is_left = (radius == 0.0) & (height <= graze);
    let lowest = height - approach * (segment_length - t_min());
    let ends_on_it = (open_ends() == 2u) & (lowest > select(core, -graze, radius == 0.0));
    return select(NOWHERE, t_min() + max(height - radius, 0.0) / approach, heads_in & !is_left & !ends_on_it);
}

fn near_hit(crossing: PcCrossing, shape: u32, order: i32, primitive: u32) -> PcHit {
    var hit = make_hit(crossing, shape, select(0, order, FIGURE == SPHERE), primitive);
    hit.flags |= select(PC_HIT_CLOSEST, PC_HIT_SPHERE, FIGURE == SPHERE);
    return hit;
}
