// In place of normals.wgsl, for casts that ask for none.

fn face_plane(plane_normal: vec3f) {}
fn face_triangle(pack: u32, lane: u32) {}
fn face_local(local: vec3f, rows: array<vec4f, 3>) {}
fn hold_normal() {}
fn resume_normal() {}
fn store_normal(place: u32) {}
fn copy_normal(source: u32, place: u32) {}
fn clear_normal(place: u32) {}
