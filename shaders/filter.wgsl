// What a ray may hit, if it has a filter of its own. Twin of src/geometry/rays/filter.rs.

// The bits of t_min and t_max, the mask, and the id to ignore.
@group(0) @binding(6) var<storage> filters: array<vec4u>;

var<private> own_t_min: f32;
var<private> own_mask: u32;
var<private> ignored: u32;

// Takes up an input's filter, and narrows the end of its range.
fn apply_filter(input: u32, t_max: f32) -> f32 {
    let bits = filters[filter_index(input)];
    let sizes = bits.xy & vec2u(PC_MAGNITUDE);
    // A shader may do anything with an infinity or a NaN.
    let range = bitcast<vec2f>((bits.xy & vec2u(PC_SIGN)) | min(sizes, vec2u(PC_INFINITY - 1u)));
    own_t_min = max(params.t_min, range.x);
    own_mask = params.mask & bits.z;
    ignored = bits.w;
    let end = min(t_max, range.y);
    return select(NOWHERE, end, all(sizes <= vec2u(PC_INFINITY)) & (own_t_min <= end));
}

// It stands in the place of t_min, with its sign bit set.
fn own_radius(input: u32) -> f32 {
    let bits = filters[filter_index(input)].x;
    return select(PC_FAR, bitcast<f32>(min(bits & PC_MAGNITUDE, PC_INFINITY - 1u)), bits >= PC_SIGN);
}

fn start_at_zero() {
    own_t_min = 0.0;
}

fn t_min() -> f32 {
    return own_t_min;
}

fn mask() -> u32 {
    return own_mask;
}

fn wants(layers: u32, id: u32) -> bool {
    return ((layers & own_mask) != 0u) & (id != ignored);
}
