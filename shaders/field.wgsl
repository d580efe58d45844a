// A heightfield's nodes and packs, which are made on demand. Twin of src/scene/mesh/field/.
//
// Where a mesh has its nodes, a field has its layout and then its spans. Where a mesh has its packs, a
// field has its heights. A sample or a cell is named by its column and its row.

override HAS_FIELDS: bool;

// It is set in a field's root, as its shape has that.
const IS_FIELD: u32 = 0x40000000u;
const FIELD_STARTS: u32 = 2u;
const FIELD_SPANS: u32 = 10u;

struct Layout {
    last_sample: vec2u,
    shift: u32,
    root: u32,
    spacing: vec2f,
    is_mirrored: bool,
}

// A node's children, by axis.
struct Boxes {
    low: mat3x4f,
    high: mat3x4f,
    links: vec4u,
}

// The quad at which the heights begin, or EMPTY in any other mesh.
var<private> first_heights: u32;

fn in_field() -> bool {
    return HAS_FIELDS & in_mesh() & (first_heights != EMPTY);
}

// Returns the link at which the search of a mesh starts, given whether it may meet a triangle twice. See
// src/scene/mesh/split_tree.rs.
fn enter_tree(shape: ShapeRecord, may_repeat: bool) -> u32 {
    if HAS_FIELDS {
        first_heights = select(EMPTY, shape.padded.y, shape.padded.z >= IS_FIELD);
        if shape.padded.z >= IS_FIELD {
            return shape.padded.z - IS_FIELD;
        }
    }
    return select(ROOT, shape.padded.z, may_repeat);
}

fn load_layout() -> Layout {
    let sizes = node_quad(level.first_node);
    let rest = node_quad(level.first_node + 1u);
    return Layout(sizes.xy - 1u, sizes.z, sizes.w, bitcast<vec2f>(rest.xy), rest.z != 0u);
}

fn first_cell(field: Layout, pack: u32) -> vec2u {
    let row = pack >> field.shift;
    return vec2u(2u * (pack ^ (row << field.shift)), row);
}

// Beyond the border, it is that of the border.
fn height_bits(field: Layout, sample: vec2u) -> u32 {
    let within = min(sample, field.last_sample);
    let index = within.y * (field.last_sample.x + 1u) + within.x;
    return primitive_word(first_heights + index / 4u, index % 4u);
}

fn are_holes(bits: vec3u) -> vec3<bool> {
    return (bits & vec3u(PC_MAGNITUDE)) > vec3u(pc_opaque(PC_INFINITY));
}

// It is rounded before any use, so that every triangle that shares it has its bits.
fn field_vertex(field: Layout, sample: vec2u) -> vec3f {
    return vec3f(fence((vec2f(sample) * field.spacing).xyy).xy, bitcast<f32>(height_bits(field, sample)));
}

// From a cell to the corner that only one of its triangles has.
fn own_corner(lane: u32) -> vec2u {
    return vec2u(1u - lane % 2u, lane % 2u);
}

fn field_triangle(pack: u32, axes: vec3u, lane: u32) -> mat3x3f {
    let field = load_layout();
    let cell = first_cell(field, pack) + vec2u(lane / 2u, 0u);
    let own = rotate(field_vertex(field, cell + own_corner(lane)), axes);
    let far = rotate(field_vertex(field, cell + 1u), axes);
    let is_far_first = (lane % 2u == 1u) != field.is_mirrored;
    return mat3x3f(rotate(field_vertex(field, cell), axes), select(own, far, is_far_first), select(far, own, is_far_first));
}

// `pc_permute` with no index, which would put the vector in memory.
fn rotate(v: vec3f, axes: vec3u) -> vec3f {
    return select(select(v.zzz, v.yyy, axes == vec3u(1u)), v.xxx, axes == vec3u(0u));
}

fn field_index(pack: u32, lane: u32) -> u32 {
    let field = load_layout();
    let cell = first_cell(field, pack) + vec2u(lane / 2u, 0u);
    let bits = vec3u(height_bits(field, cell), height_bits(field, cell + own_corner(lane)), height_bits(field, cell + 1u));
    let index = 2u * (cell.y * field.last_sample.x + cell.x) + lane % 2u;
    return select(index, UNUSED_TRIANGLE, any(are_holes(bits)) | (cell.x >= field.last_sample.x));
}

// A bit for each of a pack's triangles that is no hole.
fn field_triangles(pack: u32) -> u32 {
    let indices = vec4u(field_index(pack, 0u), field_index(pack, 1u), field_index(pack, 2u), field_index(pack, 3u));
    return bits_of(indices != vec4u(UNUSED_TRIANGLE));
}

// The least and the greatest of three heights in a row.
fn span_of_run(field: Layout, sample: vec2u) -> vec2f {
    let bits = vec3u(height_bits(field, sample), height_bits(field, sample + vec2u(1u, 0u)), height_bits(field, sample + vec2u(2u, 0u)));
    let low = bitcast<vec3f>(select(bits, vec3u(bitcast<u32>(PC_FAR)), are_holes(bits)));
    let high = bitcast<vec3f>(select(bits, vec3u(bitcast<u32>(-PC_FAR)), are_holes(bits)));
    return vec2f(min(min(low.x, low.y), low.z), max(max(high.x, high.y), high.z));
}

// Those of a node's children.
fn spans_of(field: Layout, cell: vec2u, tier: u32) -> mat2x4f {
    if tier > 0u {
        let shifts = vec2u(tier + 2u, tier + 1u);
        let width = (((field.last_sample.x - 1u) >> shifts.x) | 1u) + 1u;
        let starts = node_quad(level.first_node + FIELD_STARTS + tier / 4u);
        let start = select(select(starts.x, starts.y, tier % 2u == 1u), select(starts.z, starts.w, tier % 2u == 1u), tier % 4u >= 2u);
        let node = cell >> shifts;
        let first = level.first_node + FIELD_SPANS + 2u * (start + node.y * width + node.x);
        return mat2x4f(bitcast<vec4f>(node_quad(first)), bitcast<vec4f>(node_quad(first + 1u)));
    }
    let middle = mat2x2f(span_of_run(field, cell + vec2u(0u, 1u)), span_of_run(field, cell + vec2u(2u, 1u)));
    let inner = transpose(mat4x2f(middle[0], middle[1], middle[0], middle[1]));
    let outer = transpose(mat4x2f(
        span_of_run(field, cell),
        span_of_run(field, cell + vec2u(2u, 0u)),
        span_of_run(field, cell + vec2u(0u, 2u)),
        span_of_run(field, cell + vec2u(2u, 2u)),
    ));
    return mat2x4f(min(inner[0], outer[0]), max(inner[1], outer[1]));
}

// On one axis, the sides of children of `size` that begin at some samples.
fn sides_of(first: vec4u, size: u32, last: u32, spacing: f32) -> mat2x4f {
    let near = vec4f(first) * spacing;
    let far = vec4f(min(first + size, vec4u(last))) * spacing;
    return mat2x4f(min(near, far), max(near, far));
}

fn field_boxes(link: u32) -> Boxes {
    let field = load_layout();
    let first = link & (link - 1u);
    let size = link ^ first;
    let cell = first_cell(field, first);
    let columns = cell.x + vec4u(0u, 2u, 0u, 2u) * size;
    let rows = cell.y + vec4u(0u, 0u, 1u, 1u) * size;
    let x = sides_of(columns, 2u * size, field.last_sample.x, field.spacing.x);
    let y = sides_of(rows, size, field.last_sample.y, field.spacing.y);
    let z = spans_of(field, cell, firstTrailingBit(link));
    let pad = max(max(max(-x[0], x[1]), max(-y[0], y[1])), max(-z[0], z[1])) * BOX_PADDING;
    let down = size << field.shift;
    let links = vec4u(first | select(size / 2u, LEAF, size == 1u)) | vec4u(0u, size, down, size | down);
    let exist = (columns < vec4u(field.last_sample.x)) & (rows < vec4u(field.last_sample.y)) & (z[0] <= z[1]);
    return Boxes(mat3x4f(x[0] - pad, y[0] - pad, z[0] - pad), mat3x4f(x[1] + pad, y[1] + pad, z[1] + pad), select(vec4u(EMPTY), links, exist));
}

// As `entered_children`.
fn entered_in_field(slabs: Slabs, link: u32, t_max: f32) -> vec4u {
    let boxes = field_boxes(link);
    let flip = slabs.inverse < vec3f();
    let near = mat3x4f(select(boxes.low[0], boxes.high[0], flip.x), select(boxes.low[1], boxes.high[1], flip.y), select(boxes.low[2], boxes.high[2], flip.z));
    let far = mat3x4f(select(boxes.high[0], boxes.low[0], flip.x), select(boxes.high[1], boxes.low[1], flip.y), select(boxes.high[2], boxes.low[2], flip.z));
    return entered_between(entry_by(slabs, near), exit_by(slabs, far, t_max), boxes.links);
}
