//! Rectangles under overlay points.

use serde_json::json;

use crate::script::{cast, rect};

#[test]
fn overlay_rays_start_at_minus_100() {
    let at = |z: i32| rect([200, 80], json!({"position": [300, 250, z]}));
    cast("--query all")
        .scene(&[at(0), at(-100), at(-101)])
        .points("320,240")
        .gives("shape,t,x,y,z,u,v,front", "1,0,320,240,-100,20,-10,1 0,100,320,240,0,20,-10,1");
}

#[test]
fn neighbours_share_no_point() {
    let at = |x: i32, y: i32| rect([100, 40], json!({"position": [x, y, 0], "pivot": [0, 0]}));
    cast("--query all")
        .scene(&[at(0, 0), at(100, 0), at(0, 40), at(100, 40)])
        .points("0,0 100,20 50,40 100,40 200,20 50,80 199.5,79.5")
        .gives("ray,shape", "0,0 1,1 2,2 3,3 6,3");
}

#[test]
fn local_points_are_measured_from_the_pivot_along_the_rectangles_own_axes() {
    cast("")
        .scene(&[rect([100, 40], json!({"position": [10, 20, 0], "pivot": [0.25, 1]}))])
        .points("-10,-10 80,15 -20,10 10,25")
        .gives("hit,u,v", "1,-20,-30 1,70,-5 0,, 0,,");
    cast("")
        .scene(&[rect([100, 20], json!({"rotation": [0, 0, 1, 1]}))])
        .points("0,40 40,0 5,-30")
        .gives("hit,u,v", "1,40,0 0,, 1,-30,-5");
}

#[test]
fn a_tilted_rectangle_is_hit_near_its_centre_line() {
    let tilt = json!({"position": [0.02, 0, 30], "rotation": [0, 0.25881905, 0, 0.96592583]});
    cast("")
        .scene(&[rect([80, 60], tilt)])
        .rays("0,0,0,0,0,1")
        .gives("t,u,v", "30.011547,-0.023094,0");
}

#[test]
fn padding_is_left_bottom_right_top_in_local_units() {
    cast("--query any")
        .scene(&[rect([100, 100], json!({"padding": [10, 20, 30, 40]}))])
        .points("-40,0 -40.5,0 0,-30 0,-30.5 19.5,0 20,0 0,9.5 0,10")
        .gives("hit", "1 0 1 0 1 0 1 0");
    cast("")
        .scene(&[rect([20, 20], json!({"padding": [-5, -5, -5, -5], "scale": [2, 1, 1]}))])
        .points("28,0 31,0 0,-14")
        .gives("hit,u,v", "1,14,0 0,, 1,0,-14");
}

#[test]
fn a_rectangle_of_no_area_is_never_hit() {
    let ten = |more| rect([10, 10], more);
    let flat =
        [json!({"size": [0, 10]}), json!({"scale": [1, 0, 1]}), json!({"padding": [8, 0, 8, 0]})];
    let shapes: Vec<_> = flat.into_iter().chain([json!({})]).map(ten).collect();
    cast("--query all").scene(&shapes).points("0,0").gives("shape", "3");
}

#[test]
fn a_clip_may_be_rotated() {
    let diamond =
        rect([100, 100], json!({"rotation": [0, 0, 0.38268343, 0.92387953], "layers": 2}));
    cast("--mask 1")
        .scene(&[diamond, rect([200, 200], json!({"clip": 0}))])
        .points("60,0 45,45 90,0")
        .gives("hit,shape", "1,1 0, 0,");
}

#[test]
fn a_chain_of_clips_ignores_padding_layers_facing_and_range() {
    let outer = json!({
        "position": [0, 0, 50], "rotation": [0, 1, 0, 0], "padding": [8, 8, 8, 8], "layers": 2,
    });
    cast("--mask 1 --cull-back --t-max 120")
        .scene(&[
            rect([20, 100], outer),
            rect([100, 20], json!({"layers": 2, "clip": 0})),
            rect([100, 100], json!({"clip": 1})),
        ])
        .points("0,0 7,7 30,0 0,30")
        .gives("shape,t", "2,100 2,100 , ,");
}
