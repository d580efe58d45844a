// The results of scene queries. Twin of src/scene/hit.rs.

struct PcHit {
    t: f32,
    shape: u32,
    primitive: u32,
    u: f32,
    v: f32,
    order: i32,
    flags: u32,
}

// Bits of `flags`. With none set, the ray missed.
const PC_HIT_FOUND: u32 = 1u;
const PC_HIT_FRONT: u32 = 2u;
const PC_HIT_UNFINISHED: u32 = 4u;
// It is a sphere cast's, or a closest point.
const PC_HIT_SPHERE: u32 = 16u;
const PC_HIT_CLOSEST: u32 = 32u;

// In place of a count of hits: the device gave up on this ray.
const PC_COUNT_UNFINISHED: u32 = 0xffffffffu;

const PC_FAR: f32 = 0x1.fffffep+127f;

// It sorts after every hit.
fn pc_miss() -> PcHit {
    return PcHit(PC_FAR, 0xffffffffu, 0xffffffffu, 0.0, 0.0, -2147483647 - 1, 0u);
}

fn pc_is_hit(hit: PcHit) -> bool {
    return (hit.flags & PC_HIT_FOUND) != 0u;
}
