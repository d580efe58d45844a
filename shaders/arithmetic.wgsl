// The step that a driver may fuse. The tests swap this file for one that always does.

fn pc_mul_add(a: f32, b: f32, c: f32) -> f32 {
    return a * b + c;
}
