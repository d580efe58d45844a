// The closest point of a triangle, and where a moving sphere first touches it. Twin of
// src/geometry/proximity.rs.
//
// Corners are measured from the point, or from the sphere's centre as it starts. Projections are by
// Gram-Schmidt, so a sliver needs no case of its own, and nor does a capsule's axis.

// Squares of lengths beyond these could overflow, or be flushed to zero.
const LONGEST: f32 = 0x1p60f;
const SHORTEST: f32 = 0x1p-40f;
// The way that a sphere travels to what it never touches.
const NEVER: f32 = 0x1p100f;

// The triangle in hand.
var<private> piece: mat3x3f;

struct Foot {
    at: vec3f,
    uv: vec2f,
}

// The rest of `v`, and then the share of `axis` that it has.
fn split(v: vec3f, axis: vec3f) -> vec4f {
    let share = pc_dot(v, axis) / max(pc_dot(axis, axis), 0x1p-126f);
    // A share of a far shorter axis may be too large to use, and is too large to matter.
    let held = clamp(share, -LONGEST, LONGEST);
    return vec4f(v - held * axis, held);
}

fn length_of(v: vec3f) -> f32 {
    return sqrt(pc_dot(v, v));
}

fn seen_from(triangle: mat3x3f, point: vec3f) -> mat3x3f {
    return mat3x3f(triangle[0] - point, triangle[1] - point, triangle[2] - point);
}

// Three turns leave it as it was, and no copy of it takes registers meanwhile.
fn turn_piece() {
    piece = mat3x3f(piece[1], piece[2], piece[0]);
}

// From its first edge to its third corner. A second projection takes off what rounding left of the first.
fn altitude_of(triangle: mat3x3f) -> vec4f {
    let base = triangle[1] - triangle[0];
    let first = split(triangle[2] - triangle[0], base);
    return vec4f(split(first.xyz, base).xyz, first.w);
}

// Of length 1, or 0.
fn normal_of(triangle: mat3x3f) -> vec3f {
    return direction_and_length(cross(rescaled(triangle[1] - triangle[0]), rescaled(altitude_of(triangle).xyz))).xyz;
}

// The closest point of the triangle's plane.
fn on_plane(triangle: mat3x3f) -> Foot {
    let altitude = altitude_of(triangle);
    let along = split(triangle[0], triangle[1] - triangle[0]);
    let across = split(along.xyz, altitude.xyz);
    return Foot(across.xyz, vec2f(altitude.w * across.w - along.w, -across.w));
}

fn is_on_face(uv: vec2f) -> bool {
    return all(uv > vec2f()) & (uv.x + uv.y < 1.0);
}

// The closest point, and its share of the way from a to b. Both triangles at an edge get the same bits.
fn on_segment(a: vec3f, b: vec3f) -> vec4f {
    let is_swapped = select(select(b.z < a.z, b.y < a.y, b.y != a.y), b.x < a.x, b.x != a.x);
    let first = select(a, b, is_swapped);
    let last = select(b, a, is_swapped);
    let inner = split(first, first - last);
    let held = select(select(inner, vec4f(last, 1.0), inner.w >= 1.0), vec4f(first, 0.0), inner.w <= 0.0);
    return vec4f(held.xyz, select(held.w, 1.0 - held.w, is_swapped));
}

// It is measured from `point`.
fn on_piece(point: vec3f, is_endless: bool) -> Foot {
    var foot = on_plane(seen_from(piece, point));
    if is_on_face(foot.uv) | is_endless {
        return foot;
    }
    var least = PC_FAR;
    for (var turn = 0u; turn <= params.two; turn++) {
        let own = on_segment(piece[0] - point, piece[1] - point);
        let square = pc_dot(own.xyz, own.xyz);
        if square < least {
            let weights = select(vec2f(own.w, 0.0), vec2f(1.0 - own.w, own.w), turn == 1u);
            foot = Foot(own.xyz, select(weights, vec2f(0.0, 1.0 - own.w), turn == 2u));
            least = square;
        }
        turn_piece();
    }
    return foot;
}

// How far a sphere that starts clear of a triangle travels until it touches it. `way` is of length 1.
fn touch_piece(way: vec3f, radius: f32, edge_radius: f32) -> f32 {
    let normal = normal_of(piece);
    let depth = pc_dot(normal, piece[0]);
    let approach = pc_dot(normal, way) * select(-1.0, 1.0, depth > 0.0);
    // One that rests on the face may be within it by rounding.
    let left = max(abs(depth) - radius, 0.0);
    if approach * 4.0 * LONGEST > left {
        let travel = left / approach;
        if is_on_face(on_plane(seen_from(piece, way * travel)).uv) {
            return travel;
        }
    }
    var least = NEVER;
    for (var turn = 0u; turn <= params.two; turn++) {
        let beside = split(piece[0], piece[1] - piece[0]);
        let across = split(way, piece[1] - piece[0]);
        let on_side = touch_point(beside.xyz, across.xyz, edge_radius);
        let share = across.w * min(on_side, 4.0 * LONGEST) - beside.w;
        least = min(least, select(NEVER, on_side, (share >= 0.0) & (share <= 1.0)));
        least = min(least, touch_point(piece[0], way, edge_radius));
        turn_piece();
    }
    return least;
}

// It goes back from the nearest approach, so that nothing large is squared however far that is.
fn touch_point(point: vec3f, way: vec3f, radius: f32) -> f32 {
    let speed = length_of(way);
    let miss = split(point, way);
    let depth = radius * radius - pc_dot(miss.xyz, miss.xyz);
    let is_hit = (depth >= 0.0) & (miss.w > 0.0) & (speed > SHORTEST);
    return select(NEVER, max(miss.w - sqrt(max(depth, 0.0)) / max(speed, SHORTEST), 0.0), is_hit);
}
