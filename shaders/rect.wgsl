// The rectangle test. Twin of `WorldRect` in src/geometry/rect.rs.

struct PcRect {
    plane: PcPlane,
    // Each is a unit axis, followed by the pivot's coordinate along it.
    x_axis: vec4f,
    y_axis: vec4f,
    // Along those axes: min x, min y, max x, max y.
    edges: vec4f,
    // Local units in one world unit.
    unscale: vec2f,
}

// Where the ray crosses the half-open area, at a finite t >= 0.
fn pc_rect_crossing(ray: PcRay, rect: PcRect) -> PcCrossing {
    let on_plane = pc_line_crossing(ray, rect.plane);
    let point = pc_point_at(ray, on_plane.t);
    let along = vec2f(pc_dot(point, rect.x_axis.xyz), pc_dot(point, rect.y_axis.xyz));
    let inside = all(along >= rect.edges.xy) & all(along < rect.edges.zw);
    return PcCrossing(
        on_plane.found && pc_is_ahead(on_plane.t) && inside,
        on_plane.front,
        abs(on_plane.t),
        (along - vec2f(rect.x_axis.w, rect.y_axis.w)) * rect.unscale,
    );
}
