// What each kind of query does with the hits it is offered. Twin of src/job/queries/.

const NEAREST: u32 = 0u;
const ANY: u32 = 1u;
const ALL: u32 = 2u;
const COUNT: u32 = 3u;
const INSIDE: u32 = 4u;
const SUM: u32 = 5u;
const RANGE: u32 = 6u;
// If no shape is transparent, SUM serves in its place.
const EXPOSURE: u32 = 7u;
override QUERY: u32;
// Whether a list or a count takes only each shape's first hit.
override PER_SHAPE: bool;
// Whether a list that is known to be cut stops counting what lies beyond it.
override PRUNES: bool;
// Whether the query culls, and some shape is exempt from that.
override HAS_TWO_SIDED: bool;

// One for each ray, or `params.max_hits` for each in an ALL query.
@group(0) @binding(2) var<storage, read_write> hits: array<PcHit>;
@group(0) @binding(3) var<storage, read_write> counts: array<u32>;

var<private> ray_index: u32;
var<private> t_max: f32;
// Loop turns so far. They are limited, so that a dispatch ends before a driver's watchdog fires.
var<private> steps: u32;
// What a hit must come before in order to matter: the nearest, or the last of a pruned list.
var<private> best: PcHit;
var<private> found_count: u32;
// Of the shape whose hits are on offer.
var<private> is_two_sided: bool;
var<private> transmittance: f32;
// The least transmittance of any near miss.
var<private> grazed: f32 = 1.0;
// What the mesh or collider that the ray is at has given so far.
var<private> first_on_body: PcHit;
// A bit for each near miss that stands in for the hits of a list or a count that has none: the first on
// a front, and the first on a back. Twin of `NearMisses`.
var<private> near_misses: u32;

// Marks a t that lags by so many steps of f32. Twin of `Hit::lagged`.
const HIT_LAGS: u32 = 8u;
const LAG: u32 = 256u;

// The bits of infinity, which is the range of a miss.
const NO_RANGE: u32 = 0x7f800000u;

// A bit of `steps` that is above any allowance, and leaves the true count to be reported.
const GAVE_UP: u32 = 0x80000000u;

fn give_up() {
    steps |= GAVE_UP;
}

fn gave_up() -> bool {
    return steps >= params.max_steps;
}

// Picks up where the dispatch for earlier planes left off.
fn load_answer() {
    if QUERY == NEAREST {
        best = hits[ray_index];
    } else {
        found_count = counts[ray_index];
    }
    if (QUERY == RANGE) & (found_count < NO_RANGE) {
        best.t = bitcast<f32>(found_count);
        best.flags = PC_HIT_FOUND;
    }
    if (best.flags == PC_HIT_UNFINISHED) | (found_count == PC_COUNT_UNFINISHED) {
        give_up();
    }
}

fn store_answer() {
    if found_count == 0u {
        found_count = countOneBits(near_misses);
    }
    best.t = bitcast<f32>(bitcast<u32>(best.t) - (best.flags & HIT_LAGS) * (LAG / HIT_LAGS));
    best.flags &= ~HIT_LAGS;
    if QUERY == RANGE {
        found_count = select(NO_RANGE, bitcast<u32>(best.t) & 0x7fffffffu, pc_is_hit(best)) | sign_of_range();
    }
    if gave_up() {
        best = pc_miss();
        best.flags = PC_HIT_UNFINISHED;
        found_count = PC_COUNT_UNFINISHED;
    }
    if QUERY == NEAREST {
        hits[ray_index] = best;
        if !pc_is_hit(best) {
            clear_normal(ray_index);
        }
    } else {
        counts[ray_index] = found_count;
    }
}

fn is_settled() -> bool {
    return gave_up() | (((QUERY == ANY) | (QUERY == INSIDE) | (QUERY == SUM) | (QUERY == EXPOSURE)) & (found_count > 0u));
}

// The largest t at which a hit whose draw order is at most `order` could still matter.
fn t_max_for(order: i32) -> f32 {
    if (params.by_draw_order != 0u) & (order != best.order) {
        return select(NOWHERE, range_end(), order > best.order);
    }
    return t_max_by_distance();
}

fn t_max_by_distance() -> f32 {
    return min(best.t, range_end());
}

fn range_end() -> f32 {
    if PER_SHAPE & pc_is_hit(first_on_body) {
        return select(first_on_body.t, NOWHERE, QUERY == COUNT);
    }
    return t_max;
}

fn take_material(material: u32) {
    is_two_sided = material >= TWO_SIDED;
    transmittance = bitcast<f32>(material & ~TWO_SIDED);
}

fn takes(crossing: PcCrossing) -> bool {
    let in_range = (crossing.t >= t_min()) & (crossing.t <= t_max);
    return crossing.found & in_range & (crossing.front | (params.cull_back == 0u) | (HAS_TWO_SIDED & is_two_sided));
}

// Whether the query takes it, and has nothing nearer.
fn matters(crossing: PcCrossing) -> bool {
    return takes(crossing) & ((params.by_draw_order != 0u) | (crossing.t <= best.t));
}

fn make_hit(crossing: PcCrossing, shape: u32, order: i32, primitive: u32) -> PcHit {
    let flags = PC_HIT_FOUND | select(0u, PC_HIT_FRONT, crossing.front);
    return PcHit(crossing.t, shape, primitive, crossing.uv.x, crossing.uv.y, order, flags);
}

// For a crossing that the query takes. A body's hits come in no order, so its first is known only once
// the ray leaves it.
fn offer_on_body(crossing: PcCrossing, is_near_miss: bool, shape: u32, order: i32, primitive: u32) {
    var hit = make_hit(crossing, shape, order, primitive);
    if ((QUERY == NEAREST) | (QUERY == RANGE)) & is_near_miss & (hit.t >= TINY) & (hit.t < 0x1p127f) {
        hit.t = bitcast<f32>(bitcast<u32>(hit.t) + LAG);
        hit.flags |= HIT_LAGS;
    }
    if ((QUERY == ALL) | (QUERY == COUNT)) & is_near_miss {
        keep_near_miss(hit);
    } else if (QUERY == EXPOSURE) & is_near_miss & (transmittance > 0.0) {
        grazed = min(grazed, transmittance);
    } else if !PER_SHAPE {
        keep(hit);
    } else if sorts_before(hit, first_on_body) {
        first_on_body = hit;
        hold_normal();
    }
}

// A list holds them in its first places, until a hit takes those.
fn keep_near_miss(hit: PcHit) {
    let side = 1u << u32(!PER_SHAPE & ((hit.flags & PC_HIT_FRONT) == 0u));
    if (QUERY == ALL) & (found_count == 0u) {
        let list = ray_index * params.max_hits;
        let place = u32(near_misses != 0u && !PER_SHAPE && hits[list].flags != hit.flags);
        let has_rival = ((near_misses & side) != 0u) & (place < params.max_hits);
        if !has_rival || sorts_before(hit, hits[list + place]) {
            sort_into_list(hit, place);
        }
    }
    near_misses |= side;
}

// Follows the last hit on a mesh or a collider.
fn leave_body() {
    if (QUERY == INSIDE) | (QUERY == EXPOSURE) {
        weigh_body();
    } else if PER_SHAPE & pc_is_hit(first_on_body) {
        resume_normal();
        keep(first_on_body);
        first_on_body = pc_miss();
    }
}

fn keep(hit: PcHit) {
    if (QUERY == ANY) | (QUERY == SUM) | ((QUERY == EXPOSURE) & (transmittance == 0.0)) {
        found_count = 1u;
    } else if (QUERY == INSIDE) | (QUERY == EXPOSURE) {
        cross_part((hit.flags & PC_HIT_FRONT) != 0u, hit.t, vec2f(hit.u, hit.v));
    } else if QUERY == COUNT {
        found_count++;
    } else if QUERY == ALL {
        if !PRUNES || sorts_before(hit, best) {
            insert(hit);
        }
    } else if sorts_before(hit, best) {
        best = hit;
        store_normal(ray_index);
    }
}

// Keeps the ray's first hits sorted, and counts all that it is given. Hits arrive roughly nearest first.
fn insert(hit: PcHit) {
    sort_into_list(hit, found_count);
    found_count++;
    if PRUNES & (found_count > params.max_hits) {
        best = hits[ray_index * params.max_hits + params.max_hits - 1u];
    }
}

// Among the first `len` of the ray's list.
fn sort_into_list(hit: PcHit, len: u32) {
    let list = ray_index * params.max_hits;
    var place = min(len, params.max_hits);
    for (; place > 0u; place--) {
        let earlier = hits[list + place - 1u];
        if !sorts_before(hit, earlier) {
            break;
        }
        if place < params.max_hits {
            hits[list + place] = earlier;
            copy_normal(list + place - 1u, list + place);
        }
        steps++;
    }
    if place < params.max_hits {
        hits[list + place] = hit;
        store_normal(list + place);
    }
}

// Twin of `Sort::compare`.
fn sorts_before(a: PcHit, b: PcHit) -> bool {
    let by_order = (a.order != b.order) & ((params.by_draw_order != 0u) | (a.t == b.t));
    let by_name = select(a.shape < b.shape, a.primitive < b.primitive, a.shape == b.shape);
    return select(select(a.t < b.t, by_name, a.t == b.t), a.order > b.order, by_order);
}
