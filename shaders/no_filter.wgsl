// In place of filter.wgsl, for rays that all take the query's range and mask.

fn apply_filter(input: u32, t_max: f32) -> f32 {
    return t_max;
}

fn own_radius(input: u32) -> f32 {
    return PC_FAR;
}

fn start_at_zero() {}

fn t_min() -> f32 {
    return params.t_min;
}

fn mask() -> u32 {
    return params.mask;
}

fn wants(layers: u32, id: u32) -> bool {
    return (layers & params.mask) != 0u;
}
