// The share of light that gets along one ray, in place of inside.wgsl. Twin of src/cpu/transmission.rs.

// The role of a plane or a rectangle.
const PANE: u32 = 4u;
const SEAM_WIDTH: f32 = 0x1p-12f;
const SEAM_DEPTH: f32 = 0x1p-19f;

// Of the hit on offer.
var<private> part: u32 = 2u * PANE;
// Entries less exits, through the solids of this body.
var<private> solid_depth: i32;
var<private> has_crossed: bool;
// The last four t at which the ray crossed an open shell beside an edge, with the least transmittance
// at each, which has yet to be applied. Then comes the size of its start.
var<private> seams: vec4f = vec4f(-0x1p126f);
var<private> seam_shares: vec4f = vec4f(1.0);
var<private> start_size: f32;

// As in a count, near misses stand in for the crossings of a ray that has none.
fn search(ray: PcRay) {
    start_size = min(pc_max_abs(ray.origin) / max(pc_max_abs(ray.direction), TINY), 0x1p126f);
    traverse(ray);
    transmitted *= (seam_shares.x * seam_shares.y) * (seam_shares.z * seam_shares.w);
    transmitted = select(grazed, transmitted, has_crossed);
}

// The table has only the meshes that are transparent.
fn pick_triangle(pack: u32, lane: u32) {
    if transmittance > 0.0 {
        part = part_of(pack, lane);
    }
}

fn pick_collider() {
    part = 2u * SOLID;
}

// A body counts as often as the ray enters its solids or leaves them, whichever is more.
fn cross_part(front: bool, t: f32, uv: vec2f) {
    let role = part / 2u;
    let is_entry = (front != (part % 2u == 1u)) != (role == CAVITY);
    let step = select(select(-1, 1, is_entry), 0, role >= OPEN);
    if (role == OPEN) & (transmittance > 0.0) & (min(min(uv.x, uv.y), 1.0 - uv.x - uv.y) < SEAM_WIDTH) {
        cross_seam(t);
    } else if role != 0u {
        transmitted *= select(1.0, transmittance, step * solid_depth >= 0);
        solid_depth += step;
    }
    has_crossed |= role != 0u;
    found_count |= u32(transmitted == 0.0);
}

// Sheets that abut may overlap by their rounding, so of the crossings at one seam only the darkest counts.
fn cross_seam(t: f32) {
    let is_same = abs(seams - t) <= vec4f(SEAM_DEPTH * (start_size + t));
    if any(is_same) {
        seam_shares = select(seam_shares, min(seam_shares, vec4f(transmittance)), vec4u(0u, 1u, 2u, 3u) == vec4u(firstTrailingBit(bits_of(is_same))));
    } else {
        transmitted *= seam_shares.w;
        seams = vec4f(t, seams.xyz);
        seam_shares = vec4f(transmittance, seam_shares.xyz);
    }
}

fn weigh_body() {
    part = 2u * PANE;
    solid_depth = 0;
}
