// A fan's rays, in place of ray_gen.wgsl. Twin of src/geometry/rays/fan.rs.
//
// An input is a cell of `params.fan`, counted row by row. Rows are origins, and columns directions.

// Three for each origin: a row of its rotation, then a coordinate of its position.
@group(0) @binding(1) var<storage> origins: array<vec4u>;
// Each with its weight.
@group(0) @binding(5) var<storage> directions: array<vec4u>;

fn row_of(input: u32) -> u32 {
    return input / params.fan.columns;
}

fn direction_of(input: u32) -> vec4u {
    return directions[params.fan.first_column + input - row_of(input) * params.fan.columns];
}

fn load_ray(input: u32) -> LimitedRay {
    let first = 3u * row_of(input);
    let x = bitcast<vec4f>(origins[first]);
    let y = bitcast<vec4f>(origins[first + 1u]);
    let z = bitcast<vec4f>(origins[first + 2u]);
    let along = bitcast<vec3f>(direction_of(input).xyz);
    let turned = vec3f(pc_dot(x.xyz, along), pc_dot(y.xyz, along), pc_dot(z.xyz, along));
    return LimitedRay(PcRay(vec3f(x.w, y.w, z.w), turned), PC_FAR);
}

fn most_open_ends() -> u32 {
    return 1u;
}

fn are_probes() -> bool {
    return false;
}

// A band of origins takes one direction after another. Twin of src/cpu/fan_order.rs.
fn coherent_input(invocation: Invocation) -> u32 {
    let fan = params.fan;
    let place = invocation_index(invocation);
    if place >= params.capacity {
        return place;
    }
    let first_row = place / (fan.band * fan.columns) * fan.band;
    let height = min(fan.band, fan.rows - first_row);
    let in_band = place - first_row * fan.columns;
    var column = in_band / height;
    let row = first_row + in_band - column * height;
    if fan.column_order != 0u {
        column = directions[fan.column_order + column / 4u][column % 4u];
    }
    return row * fan.columns + column;
}

fn result_index(input: u32) -> u32 {
    return input;
}

fn filter_index(input: u32) -> u32 {
    return row_of(input);
}
