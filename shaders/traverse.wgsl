// One ray's walk through a scene's tree and its meshes'. Twin of src/cpu/traverse.rs.
//
// Both levels share one loop and one stack. Nodes have an inner loop to themselves, so that the
// invocations of a subgroup reach their leaves together.

// Scenes without meshes get a kernel that needs far fewer registers.
override HAS_MESHES: bool;

const STACK_SIZE: u32 = 64u;
const ROOT: u32 = 0u;

// The placed mesh that the walk is inside.
struct Placement {
    ray: PcShearedRay,
    id: u32,
    order: i32,
    first_node: u32,
    first_pack: u32,
}

fn walk(ray: PcRay) {
    var stack: array<u32, STACK_SIZE>;
    var height = 0u;
    // Entries below this belong to the scene's tree while the walk is inside a mesh.
    var mesh_floor = 0u;
    var in_mesh = false;
    var mesh: Placement;
    var slabs = make_slabs(ray);
    var link = ROOT;

    while !is_settled() {
        while ((link & LEAF) == 0u) & !gave_up() {
            steps++;
            var node: Node;
            if HAS_MESHES & in_mesh {
                node = mesh_nodes[mesh.first_node + link];
                node.layers = params.mask;
                node.order = mesh.order;
            } else {
                node = scene_nodes[link];
            }
            let on_layers = (node.layers & params.mask) != 0u;
            let entered = entered_children(slabs, node, select(NOWHERE, reach(node.order), on_layers));

            if height + 3u > STACK_SIZE {
                give_up();
                break;
            }
            if entered.w != EMPTY { stack[height] = entered.w; height++; }
            if entered.z != EMPTY { stack[height] = entered.z; height++; }
            if entered.y != EMPTY { stack[height] = entered.y; height++; }
            link = entered.x;
            if (link == EMPTY) & (height > mesh_floor) {
                height--;
                link = stack[height];
            }
        }

        steps++;
        if (link != EMPTY) & !gave_up() {
            if HAS_MESHES & in_mesh {
                visit_triangles(mesh, mesh.first_pack + (link & ~LEAF));
            } else {
                let shape = shapes[link & ~LEAF];
                let on_layers = (shape.layers & params.mask) != 0u;
                if on_layers & (shape.kind == RECT) {
                    visit_rect(ray, shape);
                } else if HAS_MESHES & on_layers {
                    let local = localize(ray, shape.rows);
                    if pc_is_valid(local) {
                        mesh = Placement(pc_shear_ray(local), shape.id, shape.order, shape.padded.x, shape.padded.y);
                        slabs = make_slabs(local);
                        in_mesh = true;
                        mesh_floor = height;
                        link = ROOT;
                        continue;
                    }
                }
            }
        }

        if height == 0u {
            break;
        }
        if HAS_MESHES & in_mesh & (height == mesh_floor) {
            slabs = make_slabs(ray);
            in_mesh = false;
            mesh_floor = 0u;
        }
        height--;
        link = stack[height];
    }
}

fn visit_rect(ray: PcRay, shape: ShapeRecord) {
    var crossing = pc_rect_crossing(ray, rect_of(shape, bitcast<vec4f>(shape.padded)));
    for (var slot = shape.clip; crossing.found & (slot != NO_CLIP); steps++) {
        let clip = shapes[slot];
        crossing.found = pc_rect_crossing(ray, rect_of(clip, clip.unpadded)).found;
        slot = clip.clip;
    }
    offer(crossing, shape.id, shape.order, 0u);
}

fn visit_triangles(mesh: Placement, pack: u32) {
    let a = load_corners(pack, 0u, mesh.ray.axes);
    let b = load_corners(pack, 1u, mesh.ray.axes);
    let c = load_corners(pack, 2u, mesh.ray.axes);
    let indices = packs[pack].indices;

    // The cheap test comes first for all four, so that few invocations wait on the full one.
    var candidates = 0u;
    for (var lane = 0u; lane < 4u; lane++) {
        let estimate = pc_estimate(mesh.ray, corner_in(a, lane), corner_in(b, lane), corner_in(c, lane));
        candidates |= u32(pc_may_cross(estimate) & (indices[lane] != UNUSED_TRIANGLE)) << lane;
    }
    for (; candidates != 0u; candidates &= candidates - 1u) {
        let lane = firstTrailingBit(candidates);
        let crossing = pc_sheared_crossing(mesh.ray, corner_in(a, lane), corner_in(b, lane), corner_in(c, lane));
        offer(crossing, mesh.id, mesh.order, indices[lane]);
        steps++;
    }
}
