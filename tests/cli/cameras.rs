//! Camera files of both forms.

use serde_json::{Value, json};

use crate::script::{cast, merged, rect};

/// A camera at the origin. `z` is the lower right quarter of its projection, column-major.
pub fn matrices([x, y]: [f64; 2], z: [f64; 4], depth: &str) -> Value {
    json!({
        "view": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1],
        "projection": [x, 0, 0, 0, 0, y, 0, 0, 0, 0, z[0], z[1], 0, 0, z[2], z[3]],
        "depth": depth,
        "viewport": [0, 0, 100, 100],
    })
}

pub const INFINITE_REVERSED: [f64; 4] = [0.0, -1.0, 0.1, 0.0];
/// From 1 to 101.
const RIGHT_HANDED: [f64; 4] = [-1.01, -1.0, -1.01, 0.0];
const LEFT_HANDED: [f64; 4] = [1.01, 1.0, -1.01, 0.0];
/// From −1000 to 1000.
const ORTHOGRAPHIC: [f64; 4] = [0.0005, 0.0, 0.5, 1.0];

#[test]
fn matrices_of_every_convention_look_forwards() {
    for (scale, z, depth, distance, row) in [
        (1.0, INFINITE_REVERSED, "reversed", 2, "2.3270153,1,1,-2"),
        (1.0, LEFT_HANDED, "standard", -4, "3.6742346,2,2,4"),
        (0.1, ORTHOGRAPHIC, "reversed", 0, "1000,5,5,0"),
        (0.1, ORTHOGRAPHIC, "standard", -10, "1010,5,5,10"),
        (1.0, [-1.02, -1.0, -2.02, 0.0], "opengl", 4, "3.6742346,2,2,-4"),
        (0.1, [-0.001, 0.0, -1.0001, 1.0], "opengl", 10, "9.9,5,5,-10"),
    ] {
        cast(&format!("--plane 0,0,1,{distance}"))
            .camera(matrices([scale; 2], z, depth))
            .points("75,25")
            .gives("t,x,y,z", row);
    }
}

#[test]
fn a_frustum_may_be_off_centre_and_a_view_stretched() {
    let projection = json!([1, 0, 0, 0, 0, 1, 0, 0, 1.25, -0.5, 0, -1, 0, 0, 0.1, 0]);
    let view = json!([0.5, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1, 0, -1, 0, 0, 1]);
    let changes = json!({"projection": projection, "view": view});
    cast("--plane 0,0,1,4")
        .camera(merged(matrices([1.0; 2], INFINITE_REVERSED, "reversed"), changes))
        .points("50,50 25,0")
        .gives("x,y,z", "12,-1,-4 8,1,-4");
}

#[test]
fn points_are_scaled_before_the_viewport_is_applied() {
    let right_half = json!({"viewport": [800, 0, 800, 600], "scale_factor": 2});
    cast("--plane 0,0,1,5")
        .camera(merged(matrices([0.75, 1.0], RIGHT_HANDED, "standard"), right_half))
        .points("600,150 700,75")
        .gives("t,x,y", "4,0,0 _,3.3333333,2.5");
}

#[test]
fn a_scene_is_hit_only_between_the_near_and_far_planes() {
    let at = |z: f32| rect([100, 100], json!({"position": [0, 0, z]}));
    cast("--query all")
        .scene(&[at(-0.5), at(-3.0)])
        .camera(matrices([1.0; 2], RIGHT_HANDED, "standard"))
        .points("50,50")
        .gives("shape,t,z", "1,2,-3");
    cast("--query all")
        .scene(&[at(9.5), at(10.5)])
        .camera(json!({"viewport": [0, 0, 100, 100], "near": 1, "far": 10, "fov_degrees": 90}))
        .points("50,50 87.5,50")
        .gives("ray,shape,t", "0,0,8.5 1,0,10.625");
}

#[test]
fn a_scene_is_hit_only_inside_the_viewport() {
    cast("")
        .scene(&[rect([100, 100], json!({"position": [400, 50, 0]}))])
        .camera(json!({
            "position": [200, 300, -10], "viewport": [0, 0, 400, 600], "orthographic_size": 300,
        }))
        .points("420,50 380,50 400,50 399.5,50")
        .gives("hit,x", "0, 1,380 0, 1,399.5");
}

#[test]
fn pixels_run_from_the_top_left() {
    cast("--plane 0,0,1,-5 --pixels")
        .camera(json!({"viewport": [0, 0, 3, 2], "near": 1, "orthographic_size": 1}))
        .gives("x,y,t", "-1,0.5,4 0,0.5,4 1,0.5,4 -1,-0.5,4 0,-0.5,4 1,-0.5,4");
}

#[test]
fn a_rotation_turns_the_view() {
    cast("--plane 0,1,0,0")
        .camera(json!({"viewport": [0, 0, 2, 2], "position": [1, 5, 2], "rotation": [1, 0, 0, 1]}))
        .points("1,1")
        .gives("t,x,z", "4.7,1,2");
}
