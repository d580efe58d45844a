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
    let extents = vec3f(first.w, second.w, shape.unscale.x);
    line.point = turn(axes, line.point);
    line.step = turn(axes, line.step);

    var chord: Chord;
    if shape.kind == BOX {
        chord = in_box(line, extents);
    } else {
        chord.ends = in_capsule(line, extents.x, extents.y);
    }
    if chord.ends.x >= chord.ends.y {
        return;
    }
    var ts = (chord.ends - line.depth) / line.speed;
    ts.y = max(ts.y, ts.x * APART + 0x1p-126f);
    for (var end = 0u; end < 2u; end++) {
        let is_entry = end == 0u;
        let t = select(ts.y, ts.x, is_entry);
        let face = select(chord.faces.y, chord.faces.x, is_entry);
        let crossing = PcCrossing(pc_is_ahead(t), is_entry, abs(t), vec2f());
        let point = line.point + line.step * select(chord.ends.y, chord.ends.x, is_entry);
        let outwards = select(capsule_normal(point, extents.y), box_normal(face), shape.kind == BOX);
        face_local(turn_back(axes, outwards), shape.rows);
        offer(crossing, shape.id, shape.order, face);
        if PER_SHAPE & takes(crossing) {
            break;
        }
    }
    leave_body();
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

fn in_box(line: Line, extents: vec3f) -> Chord {
    var chord = Chord(WHOLE_LINE, vec2u());
    chord = between_faces(chord, 0u, line.point.x, line.step.x, extents.x);
    chord = between_faces(chord, 1u, line.point.y, line.step.y, extents.y);
    return between_faces(chord, 2u, line.point.z, line.step.z, extents.z);
}

// The part of a chord between a box's two faces on one axis.
fn between_faces(chord: Chord, axis: u32, at: f32, step: f32, extent: f32) -> Chord {
    let slab = in_slab(at, step, extent);
    let face = 2u * axis + u32(step < 0.0);
    let narrows = vec2(slab.x > chord.ends.x, chord.ends.y > slab.y);
    return Chord(select(chord.ends, slab, narrows), select(chord.faces, vec2u(face, face ^ 1u), narrows));
}

// A capsule is convex, so its stretch runs from the first of its parts' to the last. No part has to
// decide which side of a seam the ray is on.
fn in_capsule(line: Line, radius: f32, shaft: f32) -> vec2f {
    let across = vec3f(1.0, 0.0, 1.0);
    let tube = in_ball(line.point * across, line.step * across, radius);
    let slab = in_slab(line.point.y, line.step.y, shaft);
    let clipped = vec2f(max(tube.x, slab.x), min(tube.y, slab.y));
    let middle = select(NO_STRETCH, clipped, clipped.x < clipped.y);
    let top = in_ball(line.point - vec3f(0.0, shaft, 0.0), line.step, radius);
    let bottom = in_ball(line.point + vec3f(0.0, shaft, 0.0), line.step, radius);
    return vec2f(min(middle.x, min(top.x, bottom.x)), max(middle.y, max(top.y, bottom.y)));
}

// A line that runs in the lower side is inside, and one in the upper side is not.
fn in_slab(at: f32, step: f32, extent: f32) -> vec2f {
    if abs(step) < PARALLEL {
        return select(NO_STRETCH, WHOLE_LINE, (at >= -extent) & (extent > at));
    }
    return (vec2f(-extent, extent) * sign(step) - at) / step;
}

// From the line's nearest point to the centre, as in Haines et al., "Precision Improvements for
// Ray/Sphere Intersection", 2019.
fn in_ball(point: vec3f, step: vec3f, radius: f32) -> vec2f {
    let square = pc_dot(step, step);
    let inverse = 1.0 / max(square, PARALLEL * PARALLEL);
    let middle = -pc_dot(point, step) * inverse;
    let nearest = point + step * middle;
    let room = radius * radius - pc_dot(nearest, nearest);
    let chord = middle + vec2f(-1.0, 1.0) * sqrt(max(room, 0.0) * inverse);
    return select(NO_STRETCH, chord, (room > 0.0) & (square >= PARALLEL * PARALLEL));
}

fn capsule_normal(point: vec3f, shaft: f32) -> vec3f {
    return vec3f(point.x, point.y - clamp(point.y, -shaft, shaft), point.z);
}

fn box_normal(face: u32) -> vec3f {
    return vec3f(vec3u(face >> 1u) == vec3u(0u, 1u, 2u)) * select(-1.0, 1.0, (face & 1u) == 1u);
}
