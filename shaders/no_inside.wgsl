// In place of inside.wgsl, for every other query.

fn search(ray: PcRay) {
    traverse(ray);
}

fn pick_triangle(pack: u32, lane: u32) {}
fn pick_collider() {}
fn cross_part(front: bool, t: f32) {}
fn weigh_body() {}
