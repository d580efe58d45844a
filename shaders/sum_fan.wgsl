// Casts a fan, and adds each ray that hits to the total of its origin.

@compute @workgroup_size(WORKGROUP_SIZE)
fn sum_fan(invocation: Invocation) {
    let input = coherent_input(invocation);
    if input < ray_count() {
        best = pc_miss();
        trace(input);
        if found_count > 0u {
            add_hit(row_of(input), direction_of(input).w);
        }
        if gave_up() | loops_were_cut() {
            atomicStore(&totals[row_of(input)].is_unfinished, 1u);
        }
    }
    report_effort(invocation);
}
