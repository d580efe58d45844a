// Pixels to rays. Twin of src/geometry/camera/lens.rs.

struct Lens {
    // The value at `centre`, then its change for one pixel in x, and in y.
    origin: array<vec4f, 3>,
    direction: array<vec4f, 3>,
    viewport: vec4f,
    centre: vec2f,
    scale_factor: f32,
    // 0 if there is no far plane.
    depth_range: f32,
}

struct PixelGrid {
    top_left: vec2f,
    row_step: f32,
    columns: u32,
    start: u32,
    len: u32,
}

// A ray and the largest t at which it can hit a scene, which is negative if it can hit nothing.
struct LimitedRay {
    ray: PcRay,
    t_max: f32,
}

const NOWHERE: f32 = -1.0;
const TILE_SIDE: u32 = 8u;

fn pixel_centre(grid: PixelGrid, index: u32) -> vec2f {
    let row = (grid.start + index) / grid.columns;
    let column = grid.start + index - row * grid.columns;
    return grid.top_left + vec2f(f32(column), f32(row) * grid.row_step);
}

// The index of the pixel that falls to one lane of a workgroup that takes a tile of 8 × 8. It is
// past the end for a lane outside the grid.
fn tiled_pixel(grid: PixelGrid, tile: u32, lane: u32) -> u32 {
    let tiles_across = (grid.columns + TILE_SIDE - 1u) / TILE_SIDE;
    let column = tile % tiles_across * TILE_SIDE + lane % TILE_SIDE;
    let row = tile / tiles_across * TILE_SIDE + lane / TILE_SIDE;
    return select(grid.len, row * grid.columns + column - grid.start % grid.columns, column < grid.columns);
}

fn pixel_ray(lens: Lens, pixel: vec2f) -> LimitedRay {
    let offset = pixel - lens.centre;
    let direction = affine(lens.direction, offset);
    let norm = sqrt(pc_dot(direction, direction));
    let inside = pc_is_finite(pixel.xyy) & all(pixel >= lens.viewport.xy) & all(pixel < lens.viewport.zw);
    let far = select(PC_FAR, lens.depth_range * norm, lens.depth_range > 0.0);
    return LimitedRay(PcRay(affine(lens.origin, offset), direction / norm), select(NOWHERE, far, inside));
}

fn affine(terms: array<vec4f, 3>, offset: vec2f) -> vec3f {
    return terms[0].xyz + (terms[1].xyz * offset.x + terms[2].xyz * offset.y);
}
