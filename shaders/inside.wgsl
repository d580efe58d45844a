// Whether a ray starts inside something. Twin of src/job/queries/inside.rs and src/geometry/ballot.rs.

const SHEET: u32 = 2u;
const TERRAIN: u32 = 3u;
const HAS_SEAMS: u32 = 4u;
// The test is for the sign of a distance, and the range is that of the distance.
const IS_SIGN: u32 = 8u;

// A bit for each direction in which x, y and z rise, and in which they fall.
const RISING: vec3u = vec3u(0x14c1544u, 0x0c14cd0u, 0x014c3c1u);
const FALLING: vec3u = vec3u(0x2b02a88u, 0x302b320u, 0x02b3c02u);
const DIRECTIONS: u32 = 26u;
const VOTERS: u32 = 0x3fffu;
const HEMISPHERE: u32 = 5u;
const UPWARDS: u32 = 0x11u;
const NO_CROSSING: u32 = 0xffffffffu;

// Of the hit on offer.
var<private> part: u32;
// Exits less entries: through this body's solids and its cavities, and through all open shells.
var<private> windings: vec3i;
// Of the first crossing of an open shell: the bits of its t times two, plus one if it is an entry.
var<private> first_open: u32;
var<private> is_in_cavity: bool;
// A vote must see every crossing.
var<private> is_vote: bool;

fn pick_triangle(pack: u32, lane: u32) {
    part = part_of(pack, lane);
}

fn pick_collider() {
    part = 2u * SOLID;
}

fn cross_part(front: bool, t: f32, uv: vec2f) {
    let is_exit = front == (part % 2u == 1u);
    windings += vec3i(vec3u(part / 2u) == vec3u(SOLID, CAVITY, OPEN)) * select(-1, 1, is_exit);
    first_open = select(first_open, min(first_open, 2u * bitcast<u32>(t) + u32(!is_exit)), part / 2u == OPEN);
}

fn weigh_body() {
    let depth = abs(windings.x) - abs(windings.y);
    found_count |= u32(!is_vote & (depth > 0));
    is_in_cavity |= depth < 0;
    windings = vec3i(0, 0, windings.z);
}

// The ray itself decides, unless open shells may enclose its start.
fn search(own: PcRay) {
    var ray = own;
    if are_probes() & ((params.traits & HAS_SEAMS) != 0u) {
        ray.origin += abs(ray.origin) * OFF_SEAMS;
    }
    t_max = select(t_max, PC_FAR, (params.traits & IS_SIGN) != 0u);
    var votes = vec4u();
    var counted = 0u;
    loop {
        windings = vec3i();
        first_open = NO_CROSSING;
        traverse(ray);
        if !is_vote {
            // A ray with a range asks only whether its two ends lie on different sides.
            let has_a_range = (t_min() > 0.0) | (t_max < PC_FAR);
            found_count |= u32(has_a_range & (is_in_cavity | ((windings.z & 1) != 0)));
            if has_a_range | is_in_cavity | (params.traits % HAS_SEAMS == 0u) {
                break;
            }
        }
        if is_settled() {
            break;
        }
        if all(ray.direction == direction_of_vote(counted)) {
            let or_even = vec2(windings.z > 0) | (vec2(windings.z == 0) & vec2(first_open % 2u == 0u, first_open != NO_CROSSING));
            votes |= vec4u(vec4(windings.z > 0, 0 > windings.z, or_even)) << vec4u(counted);
            counted++;
        }
        found_count = u32(wins(votes));
        if (found_count > 0u) | !wins(votes | vec4u((1u << DIRECTIONS) - (1u << counted))) {
            break;
        }
        ray.direction = direction_of_vote(counted);
        is_vote = true;
    }
}

fn direction_of_vote(index: u32) -> vec3f {
    return vec3f((RISING >> vec3u(index)) & vec3u(1u)) - vec3f((FALLING >> vec3u(index)) & vec3u(1u));
}

fn wins(votes: vec4u) -> bool {
    let counts = countOneBits(votes.xyz & vec3u(VOTERS));
    let stands_on_a_sheet = all(counts >= vec3u(HEMISPHERE, 1u, countOneBits(VOTERS) / 2u));
    let is_wide = countOneBits(VOTERS & ~votes.y) >= HEMISPHERE;
    let is_valley = (params.traits % HAS_SEAMS >= select(TERRAIN, SHEET, is_wide)) & ((votes.y & UPWARDS) != UPWARDS);
    return encloses(votes.x) | (encloses(votes.y) & !is_valley) | (encloses(votes.w) & stands_on_a_sheet);
}

fn encloses(votes: u32) -> bool {
    let across = vec3u(votes) & ~(RISING | FALLING);
    return (2u * countOneBits(votes & VOTERS) > countOneBits(VOTERS)) & all(across != vec3u());
}
