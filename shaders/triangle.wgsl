// The watertight triangle test. Twin of src/geometry/triangle.rs.
//
// A driver may fuse or reorder the same shear differently for two triangles that share a vertex,
// and a ray could then pass between them. So an f32 sign is trusted only outside its error bound.
// Inside it, the shear is redone in integers and the signs are exact.

// From this span up, a weight or the sum of the three may overflow, and its sign means nothing.
const PC_SPAN_LIMIT: f32 = 0x1p60f;

struct PcShearedRay {
    // The axes that become x, y and depth. Corners are passed in this order.
    axes: vec3u,
    origin: vec3f,
    slope: vec2f,
    // The direction's depth component.
    speed: f32,
}

fn pc_shear_ray(ray: PcRay) -> PcShearedRay {
    let size = abs(ray.direction);
    let main_axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
    let axes = (vec3u(1u, 2u, 0u) + main_axis) % 3u;
    let direction = pc_permute(ray.direction, axes);
    return PcShearedRay(axes, pc_permute(ray.origin, axes), direction.xy / direction.z, direction.z);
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
    // integer path's, and that sum is at most:
    let magnitude = 2.0 * pc_max_abs(ray.origin) + span + pc_max_abs(depths);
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

// Where the ray crosses a triangle whose corners are permuted by `ray.axes`, at a finite t >= 0.
fn pc_sheared_crossing(ray: PcShearedRay, a: vec3f, b: vec3f, c: vec3f) -> PcCrossing {
    let estimate = pc_estimate(ray, a, b, c);
    var weights = abs(estimate.weights);
    var sides = vec3i(sign(estimate.weights));
    // A sliver's weights cancel too much to place the hit, even when their signs are sure.
    let stout = 16.0 * (weights.x + weights.y + weights.z) > estimate.span * estimate.span;
    if !(all(weights > vec3f(estimate.error)) & stout & (estimate.span < PC_SPAN_LIMIT)) {
        let p = pc_exact_shear(ray, a);
        let q = pc_exact_shear(ray, b);
        let r = pc_exact_shear(ray, c);
        let qr = pc_product_difference(q.x, r.y, q.y, r.x);
        let rp = pc_product_difference(r.x, p.y, r.y, p.x);
        let pq = pc_product_difference(p.x, q.y, p.y, q.x);
        sides = vec3i(pc_side(qr.value, q, r), pc_side(rp.value, r, p), pc_side(pq.value, p, q));
        let exponents = vec3i(qr.exponent, rp.exponent, pq.exponent);
        let shifts = exponents - max(max(exponents.x, exponents.y), exponents.z);
        weights = ldexp(abs(vec3f(qr.value, rp.value, pq.value)), max(shifts, vec3i(-100)));
    }
    let inside = abs(sides.x + sides.y + sides.z) == 3;
    let uv = weights.yz / (weights.x + weights.y + weights.z);
    // Written from one corner, so that triangles at one depth tie exactly.
    let rise = estimate.depths.yz - estimate.depths.x;
    let t = pc_mul_add(uv.y, rise.y, pc_mul_add(uv.x, rise.x, estimate.depths.x)) / ray.speed;
    return PcCrossing(inside && pc_is_ahead(t), (sides.x > 0) != (ray.speed > 0.0), abs(t), uv);
}

// The bits of a corner's sheared x and y, which depend on nothing but the corner and the ray.
fn pc_exact_shear(ray: PcShearedRay, corner: vec3f) -> vec2u {
    let bits = bitcast<vec3u>(corner);
    let origin = bitcast<vec3u>(ray.origin);
    let slope = bitcast<vec2u>(ray.slope);
    let depth = pc_exact_sub(bits.z, origin.z);
    return vec2u(
        pc_exact_sub(pc_exact_sub(bits.x, origin.x), pc_exact_mul(slope.x, depth)),
        pc_exact_sub(pc_exact_sub(bits.y, origin.y), pc_exact_mul(slope.y, depth)),
    );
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
