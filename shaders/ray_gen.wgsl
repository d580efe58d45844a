// A kernel's rays, from any source but a fan. Twin of src/geometry/rays/mod.rs.

const FROM_RAYS: u32 = 0u;
const FROM_POINTS: u32 = 1u;
const FROM_PIXELS: u32 = 2u;
// What sort_points.wgsl writes.
const FROM_SORTED_POINTS: u32 = 3u;
const FROM_SEGMENTS: u32 = 4u;
const FROM_PROBES: u32 = 5u;
const FROM_CELLS: u32 = 6u;
override RAY_GEN: u32;

fn load_ray(input: u32) -> LimitedRay {
    if RAY_GEN == FROM_RAYS {
        return LimitedRay(ray_from_bits(load_ray_bits(input)), PC_FAR);
    }
    if RAY_GEN == FROM_SEGMENTS {
        let ends = load_ray_bits(input);
        return segment_ray(bitcast<vec3f>(ends.origin), bitcast<vec3f>(ends.direction));
    }
    if RAY_GEN == FROM_PROBES {
        let point = vec3u(inputs[2u * input], inputs[2u * input + 1u].x);
        return LimitedRay(PcRay(bitcast<vec3f>(point), vec3f(0.0, 0.0, 1.0)), PC_FAR);
    }
    if RAY_GEN == FROM_CELLS {
        return LimitedRay(PcRay(cell_centre(params.cells, input), vec3f(0.0, 0.0, 1.0)), PC_FAR);
    }
    if RAY_GEN == FROM_PIXELS {
        return pixel_ray(params.lens, pixel_centre(params.grid, input));
    }
    let point = inputs[select(input, 2u * input, RAY_GEN == FROM_SORTED_POINTS)];
    return pixel_ray(params.lens, bitcast<vec2f>(point) * params.lens.scale_factor);
}

// Only the last sum rounds much, so it nearly always has the bits that the host gets in f64.
fn cell_centre(grid: CellGrid, index: u32) -> vec3f {
    let layer = grid.first.z + index;
    let row = grid.first.y + layer / grid.shape.z;
    let cell = vec3u(grid.first.x + row / grid.shape.y, row % grid.shape.y, layer % grid.shape.z);
    let halves = vec3f(vec3i(2u * cell + 1u) - vec3i(grid.shape.xyz));
    let coarse = fence(grid.middle[0].xyz + halves * grid.half_cell[0].xyz);
    return coarse + fence(grid.middle[1].xyz + halves * grid.half_cell[1].xyz);
}

fn are_probes() -> bool {
    return (RAY_GEN == FROM_PROBES) | (RAY_GEN == FROM_CELLS);
}

// Twin of `Rays::open_ends`.
fn most_open_ends() -> u32 {
    return select(u32((RAY_GEN == FROM_RAYS) | are_probes()), 2u, RAY_GEN == FROM_SEGMENTS);
}

// Twin of src/geometry/rays/segment.rs.
fn segment_ray(start: vec3f, end: vec3f) -> LimitedRay {
    let offset = fence(end - start);
    // A GPU's root and quotient may be a step off even along an axis, where the CPU's are exact.
    let sizes = abs(offset);
    let is_on_axis = min(sizes.xyz, sizes.yzx) == vec3f();
    let along = select(direction_and_length(offset), vec4f(sign(offset), pc_max_abs(offset)), all(is_on_axis));
    return LimitedRay(PcRay(start, along.xyz), select(NOWHERE, along.w, pc_is_finite(offset)));
}

// The input that an invocation takes, if rays that are neighbours should share a workgroup.
fn coherent_input(invocation: Invocation) -> u32 {
    if (RAY_GEN == FROM_PIXELS) & (params.tiled != 0u) {
        return tiled_pixel(params.grid, workgroup_index(invocation), invocation.lane);
    }
    return invocation_index(invocation);
}

// Where an input's result goes.
fn result_index(input: u32) -> u32 {
    if RAY_GEN == FROM_SORTED_POINTS {
        return inputs[2u * input + 1u].x;
    }
    return input;
}

fn filter_index(input: u32) -> u32 {
    return result_index(input);
}
