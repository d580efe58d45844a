// Casts a fan, and adds each ray that hits to the total of its origin.
//
// A workgroup's rays share a few origins, and atomics on one record take turns. So its hits are first
// added up in a hash table, by origin and by the word of the total that their weight starts in.

struct Subtotal {
    key: atomic<u32>,
    hits: atomic<u32>,
    low: atomic<u32>,
    high: atomic<u32>,
}

var<workgroup> subtotals: array<Subtotal, WORKGROUP_SIZE>;

// The words that a weight may start in.
const FIRST_WORDS: u32 = 8u;

@compute @workgroup_size(WORKGROUP_SIZE)
fn sum_fan(invocation: Invocation) {
    clear_subtotal(invocation.lane);
    begin_workgroup(invocation);
    let input = coherent_input(invocation);
    if input < ray_count() {
        best = pc_miss();
        trace(input);
        if gave_up() {
            leave_unfinished(row_of(input));
        }
    }
    add_hit(row_of(input), addend_of(direction_of(input).w), found_count > 0u);
    flush_subtotal(invocation.lane);
    report_effort(invocation);
}

fn clear_subtotal(place: u32) {
    atomicStore(&subtotals[place].key, 0u);
    atomicStore(&subtotals[place].hits, 0u);
    atomicStore(&subtotals[place].low, 0u);
    atomicStore(&subtotals[place].high, 0u);
}

// Every lane must call it.
fn add_hit(origin: u32, addend: Addend, is_hit: bool) {
    let key = origin * FIRST_WORDS + addend.word;
    // Fibonacci hashing. Of two keys that meet, the larger gets the place.
    let place = (key * 0x9e3779b9u) >> countLeadingZeros(WORKGROUP_SIZE - 1u);
    if is_hit {
        atomicMax(&subtotals[place].key, key);
    }
    workgroupBarrier();
    if is_hit & (atomicLoad(&subtotals[place].key) == key) {
        atomicAdd(&subtotals[place].hits, 1u);
        let old = atomicAdd(&subtotals[place].low, addend.value.x);
        atomicAdd(&subtotals[place].high, addend.value.y + u32(old + addend.value.x < old));
    } else if is_hit {
        commit(origin, 1u, addend);
    }
    workgroupBarrier();
}

fn flush_subtotal(place: u32) {
    let hits = atomicLoad(&subtotals[place].hits);
    if hits > 0u {
        let key = atomicLoad(&subtotals[place].key);
        let value = vec2u(atomicLoad(&subtotals[place].low), atomicLoad(&subtotals[place].high));
        commit(key / FIRST_WORDS, hits, Addend(key % FIRST_WORDS, value));
    }
}

fn commit(origin: u32, hits: u32, addend: Addend) {
    add_to_total(origin, hits, addend);
    if loops_were_cut() {
        leave_unfinished(origin);
    }
}

fn leave_unfinished(origin: u32) {
    atomicStore(&totals[origin].is_unfinished, 1u);
}
