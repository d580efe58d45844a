// One ray's way through a scene's tree and its meshes'. Twin of src/cpu/wavefront/.
//
// Both levels share one loop and one stack. An invocation takes at most two nodes before those at
// leaves get their turn, so that none waits for the longest descent in its subgroup.

// The tree that the ray is in.
struct Level {
    slabs: Slabs,
    first_node: u32,
}

var<private> level: Level;

fn in_mesh() -> bool {
    return HAS_MESHES & (level.first_node != params.offsets.nodes);
}

// Only a point or a sphere needs these.
fn take_up(input: u32) {}
fn sign_of_range() -> u32 { return 0u; }

fn visit_planes(ray: PcRay) {
    var index = params.first_plane;
    for (; (index < params.end_plane) & !is_settled(); index++) {
        let record = load_plane(index);
        if wants(record.layers, record.id) {
            take_material(record.material);
            let crossing = pc_plane_crossing(ray, record.plane);
            if matters(crossing) && !plane_holds_an_end(ray, record.plane, vec3f()) {
                face_plane(record.plane.normal);
                keep(make_hit(crossing, record.id, record.order, 0u));
            }
        }
    }
    atomicMax(&most_plane_tests, index - params.first_plane);
}

fn traverse(ray: PcRay) {
    level = Level(make_slabs(ray, pc_max_abs(ray.origin)), params.offsets.nodes);
    push(END);
    var link = ROOT;
    while (link != END) & !is_settled() {
        for (var turn = 0u; (turn < params.two) & (link < LEAF); turn++) {
            link = visit_node(link);
        }
        if (link >= LEAF) & (link != END) {
            link = visit_leaf(ray, link);
        }
    }
    leave_body();
}

// Each visit returns the next link.

fn visit_node(link: u32) -> u32 {
    steps++;
    let node = level.first_node + link * NODE_QUADS;
    if in_field() {
        return descend(entered_in_field(level.slabs, link, t_max_below(node)));
    }
    return descend(entered_children(level.slabs, node, t_max_below(node)));
}

fn t_max_below(node: u32) -> f32 {
    // Most queries have no use for a summary, and are spared its load.
    if (mask() == 0xffffffffu) & (params.by_draw_order == 0u) {
        return t_max_by_distance();
    }
    if in_mesh() {
        return t_max_for(instance.order);
    }
    let summary = load_summary(node);
    return select(NOWHERE, t_max_for(summary.order), (summary.layers & mask()) != 0u);
}

fn visit_leaf(ray: PcRay, link: u32) -> u32 {
    steps++;
    if HAS_MESHES & (link == END_OF_MESH) {
        leave_body();
        level = Level(make_slabs(ray, pc_max_abs(ray.origin)), params.offsets.nodes);
    } else if in_mesh() {
        visit_pack(ray, link - LEAF);
    } else {
        let shape = load_shape(link - LEAF);
        let is_wanted = wants(shape.layers, shape.id);
        take_material(shape.material);
        if (QUERY != INSIDE) & is_wanted & (shape.kind == RECT) {
            visit_rect(ray, shape);
        } else if HAS_COLLIDERS & is_wanted & (shape.kind >= CAPSULE) {
            visit_collider(ray, shape);
        } else if HAS_MESHES & is_wanted & (shape.kind == MESH) {
            let local = localize(ray, shape.rows);
            if pc_is_valid(local) {
                enter_mesh(make_instance(ray, local, shape, link - LEAF), local, shape);
                let is_dimmed = (QUERY == EXPOSURE) & (transmittance > 0.0);
                return enter_tree(shape, (QUERY != ALL) & (QUERY != COUNT) & (QUERY != INSIDE) & !is_dimmed);
            }
        }
    }
    return pop();
}

fn enter_mesh(entered: Instance, local: PcRay, shape: ShapeRecord) {
    instance = entered;
    level = Level(make_slabs(local, instance.ray.distance), shape.padded.x);
    // With only END below, there is no scene to go back to.
    if stack_holds(2u) {
        push(END_OF_MESH);
    }
}
