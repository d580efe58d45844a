// Where a ray enters and leaves a collider. Twin of src/scene/collider_frame.rs.
//
// The ray is first slid along itself to beside the collider, so that nothing large is ever squared.
// Each test then finds one stretch of the line, which is why an entry never lacks its exit.

// A step below this takes a ray nowhere within the collider.
const PARALLEL: f32 = 0x1p-30f;
// An exit's t is at least this many times its entry's, so that the two sort in order.
const APART: f32 = 0x1.000004p0f;
// A collider's extents are below 2, so a line that comes no nearer than this misses it.
const BEYOND_REACH: f32 = 8.0;

// Stretches of a line, from x to y.
const NO_STRETCH: vec2f = vec2f(0x1p100f, -0x1p100f);
const WHOLE_LINE: vec2f = vec2f(-0x1p100f, 0x1p100f);

// A ray in a collider's space. It is at point + step * s when t is (s - depth) / speed.
struct Line {
    point: vec3f,
    step: vec3f,
    depth: f32,
    speed: f32,
}

// Where a line enters and leaves, and by which faces.
struct Chord {
    ends: vec2f,
    faces: vec2u,
    // Of a line that misses: whether it may pass within the margin that was given.
    is_close: bool,
}

// A collider at the end of the way into its space.
struct Solid {
    rows: array<vec4f, 3>,
    axes: array<vec4f, 3>,
    extents: vec3f,
    is_box: bool,
}

fn visit_collider(ray: PcRay, shape: ShapeRecord) {
    let local = localize(ray, shape.rows);
    var line = slide_near(local);
    if !pc_is_valid(local) | !pc_is_within(line.point, bitcast<u32>(BEYOND_REACH)) {
        return;
    }
    let first = bitcast<vec4f>(shape.padded);
    let second = shape.unpadded;
    let axes = array(first, second, vec4f(cross(first.xyz, second.xyz), 0.0));
    let solid = Solid(shape.rows, axes, vec3f(first.w, second.w, shape.unscale.x), shape.kind == BOX);
    line.point = turn(axes, line.point);
    line.step = turn(axes, line.step);

    // No margin below is larger.
    let most = 8.0 * ROUNDING * (shape.unscale.y * (pc_max_abs(ray.origin) + 1.5 * pc_max_abs(position_of(shape.rows))) + 2.0);
    var chord = chord_of(line, solid.is_box, solid.extents, most);
    let is_near_miss = chord.ends.x >= chord.ends.y;
    if (QUERY != INSIDE) & is_near_miss & chord.is_close {
        chord = near_chord(ray, solid, line, local.direction);
    }
    if chord.ends.x >= chord.ends.y {
        return;
    }
    var is_left = vec2(false);
    for (var end = 0u; end < open_ends(); end++) {
        let s = line.depth + end_at(end) * line.speed;
        if abs(s) < BEYOND_REACH + most {
            // From the ray's own point, since sliding it rounds by the collider's whole length.
            let point = turn(axes, pc_point_at(local, end_at(end)));
            let way = line.step * (select(chord.ends.x, chord.ends.y, end == 0u) - s);
            var found = lies_on(solid, mixed(solid, margins_at(ray, solid, end_at(end))), point, way);
            found.y |= found.x & is_near_miss;
            is_left = select(is_left, vec2(true), select(found.yx, found, end == 0u));
        }
    }
    var ts = (chord.ends - line.depth) / line.speed;
    ts.y = max(ts.y, ts.x * APART + 0x1p-126f);
    pick_collider();
    for (var end = 0u; end < 2u; end++) {
        let is_entry = end == 0u;
        let t = select(ts.y, ts.x, is_entry);
        let face = select(chord.faces.y, chord.faces.x, is_entry);
        let crossing = PcCrossing(pc_is_ahead(t) && !select(is_left.y, is_left.x, is_entry), is_entry, abs(t), vec2f());
        if takes(crossing) {
            let point = line.point + line.step * select(chord.ends.y, chord.ends.x, is_entry);
            let outwards = select(capsule_normal(point, solid.extents.y), box_normal(face), solid.is_box);
            face_local(turn_back(axes, outwards), shape.rows);
            offer_on_body(crossing, is_near_miss, shape.id, shape.order, face);
        }
    }
    leave_body();
}

fn chord_of(line: Line, is_box: bool, extents: vec3f, margin: f32) -> Chord {
    if is_box {
        return in_box(line, extents, margin);
    }
    return in_capsule(line, extents.x, extents.y, margin);
}

// The chord of the collider once rounding has grown it, with the growth taken off its ends.
fn near_chord(ray: PcRay, solid: Solid, line: Line, direction: vec3f) -> Chord {
    // Along the ray a margin changes nothing, so that of its main axis goes to the others.
    let own = margins_at(ray, solid, 0.0);
    let is_main = abs(direction) == vec3f(line.speed);
    let first = vec3(is_main.x, is_main.y && !is_main.x, !is_main.x && !is_main.y);
    let along = pc_max_abs(select(vec3f(), own, first));
    let margins = mixed(solid, select(own + abs(direction) / line.speed * along, vec3f(), first));
    let growth = direction_and_length(margins).w;
    var chord = chord_of(line, solid.is_box, solid.extents + select(vec3f(growth, 0.0, 0.0), margins, solid.is_box), 0.0);
    if chord.ends.x < chord.ends.y {
        let steps = max(abs(line.step), vec3f(PARALLEL));
        let of_faces = vec2f(pc_dot(abs(box_normal(chord.faces.x)), margins / steps), pc_dot(abs(box_normal(chord.faces.y)), margins / steps));
        let of_ball = sqrt(growth * (2.0 * solid.extents.x + growth) / pc_dot(line.step, line.step));
        let insets = min(select(vec2f(of_ball), of_faces, solid.is_box), vec2f(0.5 * (chord.ends.y - chord.ends.x)));
        chord.ends += insets * vec2f(1.0, -1.0);
        chord.ends.y = max(chord.ends.y, chord.ends.x + abs(chord.ends.x) * 0x1p-22f + 0x1p-100f);
        // A round one has grown alike all over, though a squashed one's margins are far from alike.
        let middle = line.point + line.step * (0.5 * (chord.ends.x + chord.ends.y));
        let outwards = direction_and_length(capsule_normal(middle, solid.extents.y));
        if !solid.is_box & (outwards.w - solid.extents.x > 2.0 * pc_dot(abs(outwards.xyz), margins)) {
            chord.ends = NO_STRETCH;
        }
    }
    return chord;
}

// How far rounding may move the point at `t`, at the end of the first leg.
fn margins_at(ray: PcRay, solid: Solid, t: f32) -> vec3f {
    return ROUNDING * turn_sizes(solid.rows, placed_sizes_at(ray, t, position_of(solid.rows)));
}

// Margins at the end of the second leg, with those of the extents.
fn mixed(solid: Solid, margins: vec3f) -> vec3f {
    return turn_sizes(solid.axes, margins) + ROUNDING * solid.extents;
}

// Whether a point lies on the surface, and whether it stays above or within that part of it if it
// moves by `way`.
fn lies_on(solid: Solid, margins: vec3f, point: vec3f, way: vec3f) -> vec2<bool> {
    if solid.is_box {
        let is_near = all(abs(point) <= solid.extents + margins);
        let below = vec3u(abs(point + solid.extents) <= margins);
        let above = vec3u(abs(point - solid.extents) <= margins);
        let stays = (below & vec3u(way <= 4.0 * margins)) | (above & vec3u(way >= -4.0 * margins));
        return vec2(is_near && any((below | above) != vec3u()), is_near && any(stays != vec3u()));
    }
    let outwards = direction_and_length(capsule_normal(point, solid.extents.y));
    let margin = pc_dot(abs(outwards.xyz), margins);
    let is_on = abs(outwards.w - solid.extents.x) <= margin;
    return vec2(is_on, is_on && pc_dot(outwards.xyz, way) >= -4.0 * margin);
}

fn slide_near(ray: PcRay) -> Line {
    let speed = pc_max_abs(ray.direction);
    let is_main = abs(ray.direction) == vec3f(speed);
    // Exactly 1 on the main axis, where the point must come out as 0.
    let step = select(ray.direction / speed, sign(ray.direction), is_main);
    let depths = ray.origin * step;
    let depth = select(select(depths.z, depths.y, is_main.y), depths.x, is_main.x);
    return Line(ray.origin - step * depth, step, depth, speed);
}

fn in_box(line: Line, extents: vec3f, margin: f32) -> Chord {
    var chord = Chord(WHOLE_LINE, vec2u(), false);
    chord = between_faces(chord, 0u, line.point.x, line.step.x, extents.x);
    chord = between_faces(chord, 1u, line.point.y, line.step.y, extents.y);
    chord = between_faces(chord, 2u, line.point.z, line.step.z, extents.z);
    let least_step = min(min(abs(line.step.x), abs(line.step.y)), abs(line.step.z));
    chord.is_close = least_step < PARALLEL || (chord.ends.x - chord.ends.y) * least_step <= 2.0 * margin;
    return chord;
}

// The part of a chord between a box's two faces on one axis.
fn between_faces(chord: Chord, axis: u32, at: f32, step: f32, extent: f32) -> Chord {
    let slab = in_slab(at, step, extent);
    let face = 2u * axis + u32(step < 0.0);
    let narrows = vec2(slab.x > chord.ends.x, chord.ends.y > slab.y);
    return Chord(select(chord.ends, slab, narrows), select(chord.faces, vec2u(face, face ^ 1u), narrows), false);
}

// A capsule is convex, so its stretch runs from the first of its parts' to the last. No part has to
// decide which side of a seam the ray is on.
fn in_capsule(line: Line, radius: f32, shaft: f32, margin: f32) -> Chord {
    let across = vec3f(1.0, 0.0, 1.0);
    let tube = in_ball(line.point * across, line.step * across, radius);
    let slab = in_slab(line.point.y, line.step.y, shaft);
    let clipped = vec2f(max(tube.x, slab.x), min(tube.y, slab.y));
    let middle = select(NO_STRETCH, clipped, clipped.x < clipped.y);
    let top = in_ball(line.point - vec3f(0.0, shaft, 0.0), line.step, radius);
    let bottom = in_ball(line.point + vec3f(0.0, shaft, 0.0), line.step, radius);
    let ends = vec2f(min(middle.x, min(top.x, bottom.x)), max(middle.y, max(top.y, bottom.y)));
    return Chord(ends, vec2u(), min(min(abs(top.z), abs(bottom.z)), abs(tube.z)) <= margin * (2.0 * radius + margin));
}

// A line that runs in the lower side is inside, and one in the upper side is not.
fn in_slab(at: f32, step: f32, extent: f32) -> vec2f {
    if abs(step) < PARALLEL {
        return select(NO_STRETCH, WHOLE_LINE, (at >= -extent) & (extent > at));
    }
    return (vec2f(-extent, extent) * sign(step) - at) / step;
}

// From the line's nearest point to the centre, as in Haines et al., "Precision Improvements for
// Ray/Sphere Intersection", 2019. After the stretch comes the square of the radius less that of the distance.
fn in_ball(point: vec3f, step: vec3f, radius: f32) -> vec3f {
    let square = pc_dot(step, step);
    let inverse = 1.0 / max(square, PARALLEL * PARALLEL);
    let middle = -pc_dot(point, step) * inverse;
    let nearest = point + step * middle;
    let room = radius * radius - pc_dot(nearest, nearest);
    let chord = middle + vec2f(-1.0, 1.0) * sqrt(max(room, 0.0) * inverse);
    return vec3f(select(NO_STRETCH, chord, (room > 0.0) & (square >= PARALLEL * PARALLEL)), room);
}

fn capsule_normal(point: vec3f, shaft: f32) -> vec3f {
    return vec3f(point.x, point.y - clamp(point.y, -shaft, shaft), point.z);
}

fn box_normal(face: u32) -> vec3f {
    return vec3f(vec3u(face >> 1u) == vec3u(0u, 1u, 2u)) * select(-1.0, 1.0, (face & 1u) == 1u);
}
