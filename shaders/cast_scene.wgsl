// Scene queries. Twin of src/cpu/scene.rs.
//
// The first dispatch walks the tree. If there are more planes than one dispatch may loop over,
// later ones test the rest.

@compute @workgroup_size(WORKGROUP_SIZE)
fn cast_scene(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    ray_index = invocation_index(id, workgroups);
    if ray_index >= ray_count() {
        return;
    }
    best = pc_miss();
    if params.first_plane > 0u {
        load_answer();
    }
    let limited = load_ray(ray_index);
    t_max = min(limited.reach, params.t_max);
    if pc_is_valid(limited.ray) & (t_max >= 0.0) {
        visit_planes(limited.ray);
        if params.first_plane == 0u {
            walk(limited.ray);
        }
        if loops_were_cut() {
            give_up();
        }
    }
    store_answer();
}

fn visit_planes(ray: PcRay) {
    for (var index = params.first_plane; (index < params.end_plane) & !is_settled(); index++) {
        let record = planes[index];
        if (record.layers & params.mask) != 0u {
            offer(pc_plane_crossing(ray, record.plane), record.id, record.order, 0u);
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
