// Unity's plane raycast. Twin of src/geometry/plane.rs.

// The points x where dot(normal, x) + distance = 0.
struct PcPlane {
    normal: vec3f,
    distance: f32,
}

// The bits of 2^-146. As a float it would be flushed to zero, and parallel rays would hit.
const PC_PARALLEL_LIMIT: u32 = 8u;

// Where the ray's line crosses, at any t. Not found if it is parallel.
fn pc_line_crossing(ray: PcRay, plane: PcPlane) -> PcCrossing {
    let approach = pc_dot(ray.direction, plane.normal);
    let gap = -pc_dot(ray.origin, plane.normal) - plane.distance;
    let crosses = (bitcast<u32>(approach) & PC_MAGNITUDE) >= PC_PARALLEL_LIMIT;
    return PcCrossing(crosses, approach < 0.0, gap / approach, vec2f());
}

// Unity's `enter`: positive for a hit, 0 for a parallel ray, negative for a plane behind.
fn pc_plane_enter(ray: PcRay, plane: PcPlane) -> f32 {
    let crossing = pc_line_crossing(ray, plane);
    return select(0.0, crossing.t, crossing.found);
}

// A plane as a scene hits it: at a finite t > 0.
fn pc_plane_crossing(ray: PcRay, plane: PcPlane) -> PcCrossing {
    var crossing = pc_line_crossing(ray, plane);
    crossing.found &= bitcast<u32>(crossing.t) - 1u < pc_opaque(PC_INFINITY - 1u);
    return crossing;
}

// `pc_plane_enter` with the CPU's bits on every driver. All values are the bits of f32s.
fn pc_exact_plane_enter(origin: vec3u, direction: vec3u, plane: vec4u) -> u32 {
    let approach = pc_exact_dot(direction, plane.xyz);
    let gap = pc_exact_sub(pc_exact_dot(origin, plane.xyz) ^ PC_SIGN, plane.w);
    return select(pc_exact_div(gap, approach), 0u, (approach & PC_MAGNITUDE) < PC_PARALLEL_LIMIT);
}
