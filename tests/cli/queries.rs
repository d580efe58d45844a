//! The query flags, over planes, rectangles and meshes together.

use serde_json::{Value, json};

use crate::script::{PROBE, cast, quad, square, wall};

const HEADER: &str = "ray,hit,t,x,y,z,shape,primitive,u,v,front\n";
const PLAIN: Value = Value::Null;

fn squares(depths: &[f32]) -> Vec<Value> {
    depths.iter().map(|&z| square(z, PLAIN)).collect()
}

#[test]
fn a_scene_or_its_rays_may_be_empty() {
    cast("").scene(&squares(&[1.0])).rays("").prints(HEADER);
    cast("").scene(&[]).rays(PROBE).prints(&format!("{HEADER}0,0,,,,,,,,,\n"));
}

#[test]
fn at_distance_zero_only_a_touching_ray_hits_and_never_a_plane() {
    let shapes = [wall(0.0, PLAIN), square(0.0, PLAIN), quad(0.0, PLAIN)];
    cast("--query count").scene(&shapes).rays(PROBE).gives("count", "0");
    cast("--query all --touching").scene(&shapes).rays(PROBE).gives("shape,t", "1,0 2,0");
}

#[test]
fn a_plane_reaches_beyond_every_other_shape() {
    cast("")
        .scene(&[wall(9.0, json!({"normal": [0, 1, 0], "distance": 0})), quad(5.0, PLAIN)])
        .rays(&format!("1e6,2,0,0,-1,0 {PROBE}"))
        .gives("shape,t,x,primitive,u,v,front", "0,2,1e6,0,0,0,1 1,5,0.3,0,_,_,0");
}

#[test]
fn all_hits_are_sorted_with_ties_kept_and_misses_left_out() {
    cast("--query all")
        .scene(&squares(&[3.0, 1.0, 2.0, 2.0, 2.0]))
        .rays(&format!("5,5,0,0,0,1 {PROBE}"))
        .gives("ray,hit,shape,t", "1,1,1,1 1,1,2,2 1,1,3,2 1,1,4,2 1,1,0,3");
}

#[test]
fn max_hits_keeps_the_first_and_says_so() {
    cast("--query all --max-hits 2")
        .scene(&squares(&[3.0, 1.0, 2.0]))
        .rays(&format!("0,0,1.5,0,0,1 {PROBE}"))
        .gives("ray,shape", "0,2 0,0 1,1 1,2")
        .warns(&["1 ray ", "--max-hits", "the first is ray 1"]);
}

#[test]
fn each_sort_breaks_ties_its_own_way() {
    let shapes = [(1.0, 0), (3.0, 5), (2.0, 5), (1.0, 2), (0.5, -1), (1.0, 0)]
        .map(|(z, order)| square(z, json!({"order": order})));
    for (flags, order) in [
        ("--query all --sort distance", "4 3 0 5 2 1"),
        ("--query all --sort draw", "2 1 3 0 5 4"),
        ("--sort draw", "2"),
    ] {
        cast(flags).scene(&shapes).rays(PROBE).gives("shape", order);
    }
}

#[test]
fn a_mask_has_32_bits_however_it_is_written() {
    let on = |layers: u32| json!({"layers": layers});
    let shapes = [
        square(1.0, PLAIN),
        square(2.0, on(6)),
        quad(3.0, on(4)),
        wall(4.0, on(1 << 31)),
        quad(5.0, on(3)),
        square(6.0, on(0)),
        wall(7.0, PLAIN),
    ];
    for (mask, hits) in
        [("2147483650", "1 3 4"), ("0x80000000", "3"), ("0b100", "1 2"), ("-1", "0 1 2 3 4 6")]
    {
        cast(&format!("--query all --mask {mask}")).scene(&shapes).rays(PROBE).gives("shape", hits);
    }
}

#[test]
fn culling_drops_each_kind_of_back_face() {
    let facing_us = wall(-4.0, json!({"normal": [0, 0, -1]}));
    cast("--query all --cull-back")
        .scene(&[square(1.0, PLAIN), quad(2.0, PLAIN), wall(3.0, PLAIN), facing_us])
        .rays(&format!("{PROBE} 0.3,0.1,10,0,0,-1"))
        .gives("ray,shape,front", "0,0,1 0,3,1 1,2,1 1,1,1");
}

#[test]
fn the_range_is_closed_and_binds_every_query() {
    let five = squares(&[1.0, 2.0, 3.0, 4.0, 5.0]);
    cast("--query all --t-min 2 --t-max 4").scene(&five).rays(PROBE).gives("t", "2 3 4");
    cast("--t-min 1e-4").scene(&[quad(0.0, PLAIN), quad(2.0, PLAIN)]).rays(PROBE).gives("t", "2");
    cast("--query any --t-max 4")
        .scene(&five[4..])
        .rays("0,0,0,0,0,1 0,0,3,0,0,1 0,0,6,0,0,1")
        .prints("ray,hit\n0,0\n1,1\n2,0\n");
}

#[test]
fn a_range_is_the_distance_to_the_first_hit() {
    let rays = format!("{PROBE} 0,0,9,0,0,1");
    cast("--query range").scene(&squares(&[2.0, 1.0])).rays(&rays).prints("ray,t\n0,1\n1,inf\n");
}
