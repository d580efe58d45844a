// The parts of the watertight triangle test. Twin of src/geometry/triangle.rs.
//
// A driver may fuse or reorder the same shear differently for two triangles that share a vertex,
// and a ray could then pass between them. So the estimate here only rules triangles out. The rest
// need a shear that depends on nothing but the corner and the ray: mesh.wgsl makes one with fences,
// and host.wgsl, which has no uniform to build a fence from, makes one in integers.

// From this span up, a weight or the sum of the three may overflow, and its sign means nothing.
const PC_SPAN_LIMIT: f32 = 0x1p60f;
// A triangle is near a ray's origin if it comes within this share of its own furthest depth.
const PC_NEAR: f32 = 0.125;
// What blending a triangle's depths may err by, as a share of the furthest.
const PC_BLENDING: f32 = 0x1p-20f;

struct PcShearedRay {
    // The axes that become x, y and depth. Corners are passed in this order.
    axes: vec3u,
    origin: vec3f,
    slope: vec2f,
    // The direction's depth component.
    speed: f32,
    // At least the origin's largest coordinate.
    distance: f32,
}

fn pc_shear_ray(ray: PcRay) -> PcShearedRay {
    let size = abs(ray.direction);
    let main_axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
    let axes = (vec3u(1u, 2u, 0u) + main_axis) % 3u;
    let direction = pc_permute(ray.direction, axes);
    return PcShearedRay(axes, pc_permute(ray.origin, axes), direction.xy / direction.z, direction.z, pc_max_abs(ray.origin));
}

fn pc_permute(v: vec3f, axes: vec3u) -> vec3f {
    return vec3f(v[axes.x], v[axes.y], v[axes.z]);
}

struct PcEstimate {
    // For each corner, twice the signed area between the ray and the opposite edge.
    weights: vec3f,
    depths: vec3f,
    // No weight is further than this from its exact value.
    error: f32,
    // The largest sheared x or y.
    span: f32,
}

fn pc_estimate(ray: PcShearedRay, a: vec3f, b: vec3f, c: vec3f) -> PcEstimate {
    let depths = vec3f(a.z, b.z, c.z) - ray.origin.z;
    let x = pc_shear(vec3f(a.x, b.x, c.x) - ray.origin.x, depths, ray.slope.x);
    let y = pc_shear(vec3f(a.y, b.y, c.y) - ray.origin.y, depths, ray.slope.y);
    let weights = vec3f(
        pc_mul_add(x.y, y.z, -(y.y * x.z)),
        pc_mul_add(x.z, y.x, -(y.z * x.x)),
        pc_mul_add(x.x, y.y, -(y.x * x.y)),
    );
    let span = max(pc_max_abs(x), pc_max_abs(y));
    // In any order and rounding, a coordinate is within 16 ulps of |corner| + |origin| of the
    // repeatable shear's, and that sum is at most:
    let magnitude = 2.0 * ray.distance + span + pc_max_abs(depths);
    let shift = 0x1p-19f * magnitude;
    // Four shifted factors, the rounding of their products, the second order, and underflow.
    return PcEstimate(weights, depths, shift * (5.0 * span + 2.0 * shift) + 0x1p-100f, span);
}

fn pc_shear(offsets: vec3f, depths: vec3f, slope: f32) -> vec3f {
    return vec3f(
        pc_mul_add(-slope, depths.x, offsets.x),
        pc_mul_add(-slope, depths.y, offsets.y),
        pc_mul_add(-slope, depths.z, offsets.z),
    );
}

// False only if the ray is certainly outside.
fn pc_may_cross(estimate: PcEstimate) -> bool {
    let error = vec3f(estimate.error);
    let disagree = any(estimate.weights > error) & any(estimate.weights < -error);
    return !(disagree & (estimate.span < PC_SPAN_LIMIT));
}

// Where the ray stands towards each corner's opposite edge.
struct PcEdges {
    // In proportion to the areas between the ray and the edges.
    weights: vec3f,
    // 1 or -1, or 0 for an edge of no length.
    sides: vec3i,
}

fn pc_rounded_edges(areas: vec3f) -> PcEdges {
    return PcEdges(abs(areas), vec3i(sign(areas)));
}

// A sliver's weights cancel too much to place the hit, even when their signs are sure.
fn pc_is_sliver(edges: PcEdges, span: f32) -> bool {
    return !(16.0 * (edges.weights.x + edges.weights.y + edges.weights.z) > span * span);
}

// From the bits of the corners' sheared x and y.
fn pc_exact_edges(p: vec2u, q: vec2u, r: vec2u) -> PcEdges {
    let qr = pc_product_difference(q.x, r.y, q.y, r.x);
    let rp = pc_product_difference(r.x, p.y, r.y, p.x);
    let pq = pc_product_difference(p.x, q.y, p.y, q.x);
    let exponents = vec3i(qr.exponent, rp.exponent, pq.exponent);
    let shifts = exponents - max(max(exponents.x, exponents.y), exponents.z);
    return PcEdges(
        ldexp(abs(vec3f(qr.value, rp.value, pq.value)), max(shifts, vec3i(-100))),
        vec3i(pc_side(qr.value, q, r), pc_side(rp.value, r, p), pc_side(pq.value, p, q)),
    );
}

fn pc_is_inside(edges: PcEdges) -> bool {
    return abs(edges.sides.x + edges.sides.y + edges.sides.z) == 3;
}

// Whether a ray that is inside would be so with no rounding too.
fn pc_is_well_inside(areas: vec3f, span: f32, depths: vec3f) -> bool {
    return min(min(abs(areas.x), abs(areas.y)), abs(areas.z)) > (span + pc_max_abs(depths)) * span * (2.0 * PC_BLENDING);
}

// Where the ray crosses the triangle, at a finite t >= 0.
fn pc_edges_crossing(ray: PcShearedRay, edges: PcEdges, depths: vec3f, plane: PcPlaneDepth, is_well_inside: bool) -> PcCrossing {
    let uv = edges.weights.yz / (edges.weights.x + edges.weights.y + edges.weights.z);
    // Written from one corner, so that triangles at one depth tie exactly.
    let rise = depths.yz - depths.x;
    let blended = pc_mul_add(uv.y, rise.y, pc_mul_add(uv.x, rise.x, depths.x));
    var depth = blended;
    if plane.is_better {
        // A grazing ray may meet the plane far outside a triangle that only rounding gave it.
        let leeway = PC_BLENDING * pc_max_abs(depths);
        depth = select(clamp(plane.depth, blended - leeway, blended + leeway), plane.depth, is_well_inside);
    }
    let t = depth / ray.speed;
    return PcCrossing(pc_is_inside(edges) && pc_is_ahead(t), (edges.sides.x > 0) != (ray.speed > 0.0), abs(t), uv);
}

struct PcPlaneDepth {
    depth: f32,
    is_better: bool,
}

// Blending a triangle's depths errs by a share of its size, which near it may be more than the whole
// distance. Its plane's equation does better if the far corners' offsets hardly count in it, as on
// a level floor.
fn pc_plane_depth(ray: PcShearedRay, a: vec3f, b: vec3f, c: vec3f, depths: vec3f) -> PcPlaneDepth {
    let low = min(min(depths.x, depths.y), depths.z);
    let high = max(max(depths.x, depths.y), depths.z);
    let furthest = max(high, -low);
    if max(low, -high) > PC_NEAR * furthest {
        return PcPlaneDepth();
    }
    let ab = b - a;
    let ac = c - a;
    let offset = a - ray.origin;
    let left = ab.yzx * ac.zxy;
    let right = ab.zxy * ac.yzx;
    let area = left - right;
    let size = pc_max_abs(area);
    // Level triangles then all have the same normal, and tie.
    let normal = select(area / size, sign(area), abs(area) == vec3f(size));
    let direction = vec3f(ray.slope, 1.0);
    let height = pc_dot(normal, offset);
    let approach = pc_dot(normal, direction);
    let depth = height / approach;

    // The equation is off by at most 12 ulps of `error`, and blending may be off by 10 of `extent`.
    let terms = (abs(left) + abs(right)) / size;
    let error = pc_dot(terms, abs(offset) + abs(depth * direction));
    let extent = max(pc_max_abs(offset), furthest);
    let is_in_range = (max(max(pc_max_abs(ab), pc_max_abs(ac)), extent) < 0x1p48f)
        & (min(size, abs(approach)) > 0x1p-100f)
        & (pc_max_abs(abs(left) + abs(right)) < 0x1p16f * size)
        & (abs(height) <= 2.0 * furthest * abs(approach));
    return PcPlaneDepth(clamp(depth, low, high), is_in_range && (error < 0.5 * extent));
}

// The side of an edge that the ray is on. A ray exactly on it is treated as if moved by (e, e^2).
fn pc_side(area: f32, start: vec2u, end: vec2u) -> i32 {
    let ahead = pc_ordinal(end) > pc_ordinal(start);
    let behind = pc_ordinal(end) < pc_ordinal(start);
    let run = vec2i(ahead) - vec2i(behind);
    return select(i32(sign(area)), select(-run.y, run.x, run.y == 0), area == 0.0);
}

// Integers that are ordered as the floats with these bits are.
fn pc_ordinal(bits: vec2u) -> vec2i {
    let magnitude = vec2i(bits & vec2u(PC_MAGNITUDE));
    return select(magnitude, -magnitude, bits >= vec2u(PC_SIGN));
}
