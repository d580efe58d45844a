// Closes a triangle's edges. Twin of src/geometry/near_miss.rs.

// False only if a sheared triangle, whose offsets are at most `extent`, can have no near miss.
fn is_near_edges(ray: PcShearedRay, x: vec3f, y: vec3f, areas: vec3f, extent: f32) -> bool {
    let margins = (1.0 + abs(ray.slope)) * ((ray.distance + extent) * (1.01 * ROUNDING));
    let span = max(pc_max_abs(x), pc_max_abs(y));
    let reach = margins.x * abs(y.zxy - y.yzx) + margins.y * abs(x.zxy - x.yzx) + (span * span * 0x1p-22f + TINY);
    return !(any(areas > reach) & any(areas < -reach));
}

// The first point of the triangle's outline that the ray passes within rounding of. Corners and sizes
// are permuted by `ray.axes`.
fn near_miss(ray: PcShearedRay, corners: mat3x3f, sizes: vec3f, plane: PcPlaneDepth) -> PcCrossing {
    var offsets = mat3x3f(corners[0] - ray.origin, corners[1] - ray.origin, corners[2] - ray.origin);
    // Fenced, so that it is 0 if two corners coincide.
    let axes = transpose(offsets);
    let x = axes[0] - fence(ray.slope.x * axes[2]);
    let y = axes[1] - fence(ray.slope.y * axes[2]);
    let area = fenced_cross(x - x.x, y - y.x).x;

    var first = PcCrossing(false, (area > 0.0) != (ray.speed > 0.0), PC_FAR, vec2f());
    for (var edge = 0u; edge <= params.two; edge++) {
        // The margins depend on the edge alone, so that both of its triangles agree.
        let size = ROUNDING * (sizes + max(abs(offsets[0]), abs(offsets[1])));
        let per_margin = 1.0 / max(size.xy + abs(ray.slope) * size.z, vec2f(TINY));
        let start = sheared(ray, offsets[0]) * per_margin;
        let end = sheared(ray, offsets[1]) * per_margin;
        let way = end - start;
        let overlaps = all(max(min(start, end), -max(start, end)) <= vec2f(1.0));
        if overlaps & (abs(start.x * end.y - start.y * end.x) <= abs(way.x) + abs(way.y)) {
            let share = saturate(-dot(start, way) / max(dot(way, way), TINY));
            let depth = offsets[0].z + share * (offsets[1].z - offsets[0].z);
            // A ray just above a large triangle may pass near an edge well before or after its plane.
            let t = select(depth, plane.depth, plane.is_better & (abs(depth - plane.depth) <= 2.0 * size.z)) / ray.speed;
            if (t >= 0.0) & (t < first.t) & (area != 0.0) {
                let uv = select(select(vec2f(0.0, 1.0 - share), vec2f(1.0 - share, share), edge == 1u), vec2f(share, 0.0), edge == 0u);
                first = PcCrossing(true, first.front, abs(t), uv);
            }
        }
        offsets = mat3x3f(offsets[1], offsets[2], offsets[0]);
    }
    return first;
}

fn sheared(ray: PcShearedRay, offset: vec3f) -> vec2f {
    return offset.xy - ray.slope * offset.z;
}
