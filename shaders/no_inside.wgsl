// In place of inside.wgsl or transmission.wgsl, for a query that needs no shells.

fn search(ray: PcRay) {
    traverse(ray);
}

fn pick_triangle(pack: u32, lane: u32) {}
fn pick_collider() {}
fn cross_part(front: bool, t: f32, uv: vec2f) {}
fn weigh_body() {}
