// What counts as on a surface. Twin of src/geometry/rounding.rs.

const ROUNDING: f32 = 0x1p-21f;
const NOISE: f32 = 0x1p-10f;
const OFF_SEAMS: vec3f = vec3f(4.0, 3.0, -3.0) * 0x1p-23f;
const TINY: f32 = 0x1p-126f;

// The t of a segment's end.
var<private> segment_length: f32;

// How many of the ray's ends pass over the surface that they lie on: none, its start, or both.
fn open_ends() -> u32 {
    return select(0u, most_open_ends(), (QUERY != INSIDE) & (params.touching == 0u));
}

// The t of the start, or of the last open end.
fn end_at(end: u32) -> f32 {
    return select(0.0, segment_length, (most_open_ends() == 2u) & (end == 1u));
}

fn sizes_at(ray: PcRay, t: f32, position: vec3f) -> vec3f {
    return abs(ray.origin - position) + abs(ray.direction) * t;
}

fn placed_sizes_at(ray: PcRay, t: f32, position: vec3f) -> vec3f {
    let sizes = sizes_at(ray, t, position) + 0.5 * abs(position);
    return sizes + NOISE * pc_max_abs(sizes);
}

fn turn_sizes(rows: array<vec4f, 3>, sizes: vec3f) -> vec3f {
    return turn(array(abs(rows[0]), abs(rows[1]), abs(rows[2])), sizes);
}

fn plane_holds_an_end(ray: PcRay, plane: PcPlane, position: vec3f) -> bool {
    let holds_start = (open_ends() > 0u) & plane_holds(ray, plane, position, 0.0);
    return holds_start | ((open_ends() > 1u) & plane_holds(ray, plane, position, end_at(1u)));
}

fn plane_holds(ray: PcRay, plane: PcPlane, position: vec3f, t: f32) -> bool {
    let margins = ROUNDING * (placed_sizes_at(ray, t, vec3f()) + 0.5 * abs(position));
    return abs(pc_dot(pc_point_at(ray, t), plane.normal) + plane.distance) <= pc_dot(abs(plane.normal), margins);
}

// Twin of `WorldRect::holds_an_end`.
fn rect_holds_an_end(ray: PcRay, rect: PcRect) -> bool {
    let plane = rect.plane;
    let size = 2.0 * pc_max_abs(ray.origin) + abs(rect.x_axis.w) + abs(rect.y_axis.w) + abs(plane.distance);
    let height = pc_dot(ray.origin, plane.normal) + plane.distance;
    if (most_open_ends() < 2u) & (abs(height) > ROUNDING * size) {
        return false;
    }
    let position = rect.x_axis.xyz * rect.x_axis.w + rect.y_axis.xyz * rect.y_axis.w - plane.normal * plane.distance;
    return plane_holds_an_end(ray, plane, position);
}
