// Casts a fan, and adds the light of each ray to the total of its origin, as sum_fan.wgsl does.
// Twin of src/geometry/rays/facing.rs.

const EVERYWHERE: u32 = 0u;
const COSINE: u32 = 2u;
const GRAZING: f32 = 0x1p-20f;

// Only transmission.wgsl makes it less.
var<private> transmitted: f32 = 1.0;

@compute @workgroup_size(WORKGROUP_SIZE)
fn expose_fan(invocation: Invocation) {
    clear_subtotal(invocation.lane);
    begin_workgroup(invocation);
    let input = coherent_input(invocation);
    if input < ray_count() {
        best = pc_miss();
        // A ray that could bring nothing has no range.
        trace_ray(input, LimitedRay(ray_to_light(input), select(NOWHERE, PC_FAR, gain_of(input) != 0.0)));
        if gave_up() {
            leave_unfinished(row_of(input));
        }
    }
    // Its gain is worked out again, so that no register holds it meanwhile.
    let light = gain_of(pc_opaque(input)) * transmitted;
    let is_lit = (input < ray_count()) & (found_count == 0u) & (light != 0.0);
    add_hit(row_of(input), addend_of(bitcast<u32>(light)), is_lit);
    flush_subtotal(invocation.lane);
    report_effort(invocation);
}

// An origin's rotation turns nothing if it stands for a normal.
fn ray_to_light(input: u32) -> PcRay {
    let turned = load_ray(input).ray;
    let fixed = bitcast<vec3f>(direction_of(input).xyz);
    return PcRay(turned.origin, select(fixed, turned.direction, params.facing == EVERYWHERE));
}

// What a ray brings if nothing is in its way.
fn gain_of(input: u32) -> f32 {
    let first = 3u * row_of(input);
    let normal = bitcast<vec3f>(vec3u(origins[first].z, origins[first + 1u].z, origins[first + 2u].z));
    let ray = ray_to_light(input);
    let cosine = pc_dot(normal, direction_and_length(ray.direction).xyz);
    let is_above = (params.facing == EVERYWHERE) | (cosine > GRAZING);
    let gain = bitcast<f32>(direction_of(input).w) * select(1.0, min(cosine, 1.0), params.facing == COSINE);
    return select(0.0, gain, is_above & pc_is_valid(ray) & pc_is_finite(normal));
}
