// What every kernel is told. Twin of src/kernel/params.rs.

const WORKGROUP_SIZE: u32 = 64u;

struct Params {
    lens: Lens,
    plane: vec4u,
    // The rays that the buffers can hold, and the rays wanted, which the device may have set.
    capacity: u32,
    count: u32,
    mask: u32,
    cull_back: u32,
    by_draw_order: u32,
    t_min: f32,
    t_max: f32,
    max_hits: u32,
    // The scene's planes that this dispatch tests.
    first_plane: u32,
    end_plane: u32,
    // Always 2 and 0, which the compiler must not know.
    two: u32,
    zero: u32,
    offsets: SceneOffsets,
    // A screen point's tile is (point - xy) * zw.
    tiling: vec4f,
    max_steps: u32,
    // Whether each workgroup takes a tile of the grid, or a run of it.
    tiled: u32,
    // Whether rays hit the surfaces that their ends lie on.
    touching: u32,
    // For an inside test: the scene's `Openness`, plus `HAS_SEAMS` and `IS_SIGN`.
    traits: u32,
    radius: f32,
    // For an exposure: its `Facing`.
    facing: u32,
    cells: CellGrid,
    fan: FanGrid,
    grid: PixelGrid,
}

// Some cells of a grid. The first two each have a coarse part, and then the rest.
struct CellGrid {
    middle: array<vec4f, 2>,
    half_cell: array<vec4f, 2>,
    shape: vec4u,
    first: vec4u,
}

// Some rays of a fan: a row for each origin, and a column for each of some directions.
struct FanGrid {
    rows: u32,
    columns: u32,
    first_column: u32,
    // The origins that take each direction together.
    band: u32,
    // The quad at which the directions' sorted indices follow them, or 0.
    column_order: u32,
    padding: u32,
    tail_padding: vec2u,
}

// Where the scene's own arrays start in their buffers, in quads of 16 bytes.
struct SceneOffsets {
    nodes: u32,
    planes: u32,
    shapes: u32,
    plane_count: u32,
}

@group(0) @binding(0) var<uniform> params: Params;

// `value`, which no compiler can know.
fn pc_opaque(value: u32) -> u32 {
    return value ^ params.zero;
}

fn ray_count() -> u32 {
    return min(params.count, params.capacity);
}

struct Invocation {
    @builtin(workgroup_id) workgroup: vec3u,
    @builtin(num_workgroups) workgroups: vec3u,
    @builtin(local_invocation_index) lane: u32,
}

// A large batch needs more workgroups than one dimension allows.
fn workgroup_index(invocation: Invocation) -> u32 {
    return invocation.workgroup.y * invocation.workgroups.x + invocation.workgroup.x;
}

fn invocation_index(invocation: Invocation) -> u32 {
    return workgroup_index(invocation) * WORKGROUP_SIZE + invocation.lane;
}
