// A mesh's leaves: packs of four triangles. Twin of src/cpu/triangles.rs.

// A pack's quads: x, y and z of the triangles' first corners, second and third, then their indices.
const PACK_INDICES: u32 = 9u;
const PACK_QUADS: u32 = 10u;
const UNUSED_TRIANGLE: u32 = 0xffffffffu;

// The placed mesh that a traversal is inside.
struct Instance {
    ray: PcShearedRay,
    id: u32,
    order: i32,
    first_pack: u32,
    slot: u32,
    // As in `Margins`.
    reach: f32,
}

var<private> instance: Instance;

// What the exact test makes of a triangle, and what the rules for edges and ends must look into.
struct Sighting {
    crossing: PcCrossing,
    plane: PcPlaneDepth,
    may_be_near_miss: bool,
    // A bit for each that may lie in its plane.
    ends: u32,
}

// Twin of `Margins::new`.
fn make_instance(world: PcRay, local: PcRay, shape: ShapeRecord, slot: u32) -> Instance {
    var ray = pc_shear_ray(local);
    ray.origin = fence(ray.origin);
    ray.slope = fence(ray.slope.xyy).xy;
    let gain = shape.unscale.x;
    let placed = shape.unscale.y;
    let own = gain * pc_max_abs(world.origin - position_of(shape.rows));
    let magnitude = bitcast<f32>(shape.padded.w);
    var reach = own + placed + 2.0 * magnitude;
    if most_open_ends() == 2u {
        reach += gain * pc_max_abs(world.direction) * segment_length;
    } else if ray.distance > magnitude + 16.0 * ROUNDING * reach {
        reach = 0.0;
    }
    if QUERY != INSIDE {
        ray.distance = max(ray.distance, own + placed * shape.unpadded.w);
    }
    return Instance(ray, shape.id, shape.order, shape.padded.y, slot, select(0.0, reach, open_ends() > 0u));
}

// A stored pack is named by its first quad, and a field's by its index.
fn pack_at(first_pack: u32, index: u32) -> u32 {
    return select(first_pack + index * PACK_QUADS, index, in_field());
}

// A bit for each of a pack's triangles that passes the cheap test. Its lanes are written out, since a
// compiler that keeps a loop here keeps the corners in memory.
fn find_candidates(pack: u32) -> u32 {
    if in_field() {
        let lanes = vec4(may_cross_field(pack, 0u), may_cross_field(pack, 1u), may_cross_field(pack, 2u), may_cross_field(pack, 3u));
        return bits_of(lanes) & field_triangles(pack);
    }
    let axes = pack + instance.ray.axes;
    let a = load_corners(axes);
    let b = load_corners(axes + 3u);
    let c = load_corners(axes + 6u);
    let indices = primitive_quad(pack + PACK_INDICES);
    var candidates = is_candidate(instance.ray, a[0], b[0], c[0], indices[0]);
    candidates |= is_candidate(instance.ray, a[1], b[1], c[1], indices[1]) << 1u;
    candidates |= is_candidate(instance.ray, a[2], b[2], c[2], indices[2]) << 2u;
    return candidates | (is_candidate(instance.ray, a[3], b[3], c[3], indices[3]) << 3u);
}

fn may_cross_field(pack: u32, lane: u32) -> bool {
    let corners = field_triangle(pack, instance.ray.axes, lane);
    return pc_may_cross(pc_estimate(instance.ray, corners[0], corners[1], corners[2]));
}

fn visit_pack(world: PcRay, index: u32) {
    let pack = pack_at(instance.first_pack, index);
    // The cheap test comes first for all four, so that few invocations wait on the full one.
    var candidates = find_candidates(pack);

    // A candidate is loaded again, which frees the registers of the other three.
    for (; candidates != 0u; candidates &= candidates - 1u) {
        let lane = firstTrailingBit(candidates);
        let sighting = sight(instance.ray, load_triangle(pack, instance.ray.axes, lane));
        var crossing = sighting.crossing;
        var ends = sighting.ends;
        if sighting.may_be_near_miss {
            crossing = near_miss(instance.ray, reload_triangle(pack, lane), sizes_for_edges(world), sighting.plane);
            ends |= end_behind(crossing) << 2u;
        }
        var is_taken = takes(crossing);
        if is_taken & (ends != 0u) {
            // An edge's margin reaches beyond its triangle's own.
            let rounding = select(ROUNDING, 2.0 * ROUNDING, sighting.may_be_near_miss);
            is_taken = !leaves(world, pack, lane, crossing.uv, ends, rounding);
        }
        if is_taken {
            face_triangle(pack, lane);
            pick_triangle(pack, lane);
            let primitive = load_index(pack, lane);
            offer_on_body(crossing, sighting.may_be_near_miss, instance.id, instance.order, primitive);
        }
        steps++;
    }
}

fn sizes_for_edges(world: PcRay) -> vec3f {
    let shape = load_shape(instance.slot);
    let sizes = turn_sizes(shape.rows, abs(world.origin - position_of(shape.rows)));
    return pc_permute(sizes + shape.unpadded.xyz * shape.unpadded.w, instance.ray.axes);
}

// 1 or 0.
fn is_candidate(ray: PcShearedRay, a: vec3f, b: vec3f, c: vec3f, index: u32) -> u32 {
    return u32(pc_may_cross(pc_estimate(ray, a, b, c)) & (index != UNUSED_TRIANGLE));
}

// One corner of each triangle.
fn load_corners(axes: vec3u) -> mat4x3f {
    return transpose(mat3x4f(primitive_floats(axes.x), primitive_floats(axes.y), primitive_floats(axes.z)));
}

// Its corners' coordinates come in the order of `axes`.
fn load_triangle(pack: u32, axes: vec3u, lane: u32) -> mat3x3f {
    if in_field() {
        return field_triangle(pack, axes, lane);
    }
    let quads = pack + axes;
    return mat3x3f(load_corner(quads, lane), load_corner(quads + 3u, lane), load_corner(quads + 6u, lane));
}

fn load_index(pack: u32, lane: u32) -> u32 {
    if in_field() {
        return field_index(pack, lane);
    }
    return primitive_word(pack + PACK_INDICES, lane);
}

// The compiler cannot tell that it has loaded these before, so it keeps no registers for them meanwhile.
fn reload_triangle(pack: u32, lane: u32) -> mat3x3f {
    return load_triangle(pack ^ params.zero, instance.ray.axes, lane);
}

fn load_corner(axes: vec3u, lane: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(primitive_word(axes.x, lane), primitive_word(axes.y, lane), primitive_word(axes.z, lane)));
}

// Where the ray crosses a triangle whose corners are permuted by `ray.axes`, at a finite t >= 0.
fn sight(ray: PcShearedRay, triangle: mat3x3f) -> Sighting {
    let a = triangle[0];
    let b = triangle[1];
    let c = triangle[2];
    // One rounding at a time, so that a corner gets the same bits in every triangle.
    let depths = fence(vec3f(a.z, b.z, c.z) - ray.origin.z);
    let plane = pc_plane_depth(ray, a, b, c, depths);
    let x = fence(fence(vec3f(a.x, b.x, c.x) - ray.origin.x) - fence(ray.slope.x * depths));
    let y = fence(fence(vec3f(a.y, b.y, c.y) - ray.origin.y) - fence(ray.slope.y * depths));
    // Rounding keeps two products in order, so their difference has the right sign or is 0.
    let areas = fence(x.yzx * y.zxy) - fence(y.yzx * x.zxy);
    let span = max(pc_max_abs(x), pc_max_abs(y));

    var edges = pc_rounded_edges(areas);
    // Below this, a product may have been flushed to zero.
    let is_sure = all(edges.weights > vec3f(0x1p-100f)) & (span < PC_SPAN_LIMIT);
    let is_outside = any(areas > vec3f()) & any(areas < vec3f());
    // These come first, so that the exact test has their registers.
    let ends = ends_near_plane(x, y, depths, areas, span);
    let is_well_inside = pc_is_well_inside(areas, span, depths);
    // A list that has a hit takes no near miss.
    var is_close = (QUERY != INSIDE) & (((QUERY != ALL) & (QUERY != COUNT)) | (found_count == 0u));
    if is_close & is_outside {
        is_close = is_near_edges(ray, x, y, areas, span + pc_max_abs(depths));
    }
    if !is_sure | (pc_is_sliver(edges, span) & !is_outside) {
        let corners = transpose(mat2x3f(x, y));
        edges = pc_exact_edges(bitcast<vec2u>(corners[0]), bitcast<vec2u>(corners[1]), bitcast<vec2u>(corners[2]));
    }
    let crossing = pc_edges_crossing(ray, edges, depths, plane, is_well_inside);
    return Sighting(crossing, plane, is_close && !pc_is_inside(edges), ends);
}
