// What only a host's shaders call. src/wgsl.rs lists the names that they may rely on.

// There is no uniform here to hide a value behind, as params.wgsl does.
fn pc_opaque(value: u32) -> u32 {
    return value;
}

fn pc_is_front(hit: PcHit) -> bool {
    return (hit.flags & PC_HIT_FRONT) != 0u;
}

fn pc_is_unfinished(hit: PcHit) -> bool {
    return (hit.flags & PC_HIT_UNFINISHED) != 0u;
}

// The points origin + u * x_axis + v * y_axis, for (u, v) in [low, high). The axes must be
// perpendicular, and may have any length. The front faces along cross(y_axis, x_axis).
fn pc_rect(origin: vec3f, x_axis: vec3f, y_axis: vec3f, low: vec2f, high: vec2f) -> PcRect {
    let scale = sqrt(vec2f(pc_dot(x_axis, x_axis), pc_dot(y_axis, y_axis)));
    if !all(scale > vec2f()) {
        return PcRect();
    }
    let x = x_axis / scale.x;
    let y = y_axis / scale.y;
    let normal = cross(y, x);
    let pivot = vec2f(pc_dot(x, origin), pc_dot(y, origin));
    return PcRect(
        PcPlane(normal, -pc_dot(normal, origin)),
        vec4f(x, pivot.x),
        vec4f(y, pivot.y),
        vec4f(pivot + low * scale, pivot + high * scale),
        1.0 / scale,
    );
}

// Where the ray crosses the triangle, at a finite t >= 0. It is watertight.
fn pc_triangle_crossing(ray: PcRay, a: vec3f, b: vec3f, c: vec3f) -> PcCrossing {
    let sheared = pc_shear_ray(ray);
    let p = pc_permute(a, sheared.axes);
    let q = pc_permute(b, sheared.axes);
    let r = pc_permute(c, sheared.axes);
    let estimate = pc_estimate(sheared, p, q, r);
    if !(pc_is_valid(ray) & pc_may_cross(estimate)) {
        return PcCrossing();
    }
    var edges = pc_rounded_edges(estimate.weights);
    let is_sure = all(edges.weights > vec3f(estimate.error)) & (estimate.span < PC_SPAN_LIMIT);
    if !is_sure | pc_is_sliver(edges, estimate.span) {
        edges = pc_exact_edges(pc_exact_shear(sheared, p), pc_exact_shear(sheared, q), pc_exact_shear(sheared, r));
    }
    let plane = pc_plane_depth(sheared, p, q, r, estimate.depths);
    return pc_edges_crossing(sheared, edges, estimate.depths, plane, pc_is_well_inside(estimate.weights, estimate.span, estimate.depths));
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
