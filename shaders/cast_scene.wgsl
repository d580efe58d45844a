// Scene queries. Twin of src/cpu/scene.rs.
//
// The last dispatch traverses the tree. If there are more planes than one dispatch may loop over,
// earlier ones test the rest.

// A workgroup takes as long as its longest traversal.
var<workgroup> most_steps: atomic<u32>;
var<workgroup> most_plane_tests: atomic<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn cast_scene(invocation: Invocation) {
    begin_workgroup(invocation);
    let input = coherent_input(invocation);
    if input < ray_count() {
        ray_index = result_index(input);
        best = pc_miss();
        if params.first_plane > 0u {
            load_answer();
        }
        trace(input);
        store_answer();
    }
    report_effort(invocation);
}

// Workgroup memory starts out with any contents.
fn begin_workgroup(invocation: Invocation) {
    open_stack(invocation.lane);
    if invocation.lane == 0u {
        atomicStore(&most_steps, 0u);
        atomicStore(&most_plane_tests, 0u);
    }
    workgroupBarrier();
}

fn report_effort(invocation: Invocation) {
    if gave_up() & is_stack_full() {
        atomicAdd(&tally.overflows, 1u);
    }
    atomicMax(&most_steps, steps & ~GAVE_UP);
    sign_off(invocation);
    if invocation.lane == 0u {
        atomicAdd(&tally.steps, atomicLoad(&most_steps));
        atomicAdd(&tally.plane_tests, atomicLoad(&most_plane_tests));
    }
}

fn trace(input: u32) {
    trace_ray(input, load_ray(input));
}

fn trace_ray(input: u32, limited: LimitedRay) {
    t_max = apply_filter(input, min(limited.t_max, params.t_max));
    segment_length = limited.t_max;
    first_on_body = pc_miss();
    take_up(input);
    if pc_is_valid(limited.ray) & (t_max >= 0.0) {
        if QUERY != INSIDE {
            visit_planes(limited.ray);
        }
        if params.end_plane == params.offsets.plane_count {
            search(limited.ray);
        }
        if loops_were_cut() {
            give_up();
        }
    }
}

// Mesa 22 silently ends every loop after one turn once 65,535 have run. Neighbouring invocations
// share that allowance, so counting our own turns cannot tell. A loop of two turns can.
fn loops_were_cut() -> bool {
    var turns = 0u;
    while turns < params.two {
        turns++;
    }
    return turns != 2u;
}
