//! Closest points, distances, overlaps and sphere casts.

use serde_json::{Value, json};

use crate::bulk::tetrahedron;
use crate::script::{Script, cast, wall};

fn shapes() -> [Value; 3] {
    let ball = json!({"type": "sphere", "radius": 1, "position": [9, 0, 0], "layers": 2});
    [tetrahedron(), ball, wall(-20.0, json!({}))]
}

fn ask(query: &str, flags: &str, points: &str) -> Script {
    cast(flags).scene(&shapes()).table(query, "x,y,z", points)
}

#[test]
fn closest_points_have_a_row_each() {
    let points = "1,0.5,-2 1,0.25,1 9,0,4";
    let columns = "point,hit,distance,x,y,z,shape,primitive";
    ask("closest", "", points)
        .gives(columns, "0,1,2,1,0.5,0,0,0 1,1,0.25,1,0,1,0,1 2,1,3,9,0,1,1,0");
    ask("closest", "--signed", points).gives("distance,y", "2,0.5 -0.25,0 3,0");
    ask("closest", "--max-distance 2.5 --normals", points).gives("hit,ny,nz", "1,0,-1 1,-1,0 0,,");
    ask("distance", "--signed --mask 2", "9,0,0.5 9,4,0").gives("point,distance", "0,-0.5 1,3");
}

#[test]
fn overlaps_are_listed_nearest_first() {
    ask("overlaps", "--radius 4.6", "7,0,0 50,0,0 9,0,0.5")
        .gives("point,shape,distance", "0,1,1 0,0,3 2,1,0");
}

#[test]
fn a_radius_makes_a_sphere_of_any_ray() {
    let past = "9,1.2,5,0,0,-1";
    cast("").scene(&shapes()).rays(past).gives("shape", "2");
    cast("--radius 1 --normals")
        .scene(&shapes())
        .rays(past)
        .gives("t,y,z,shape,ny,nz", "3.4,0.6,0.8,1,0.6,0.8");
    let script = cast("--radius 1 --query any").scene(&shapes());
    script.table("segments", "", "9,1.2,5,9,1.2,1.7 9,1.2,5,9,1.2,1.5").gives("hit", "0 1");
}

#[test]
fn flags_that_do_not_fit_are_refused_by_name() {
    for (query, flags, phrase) in [
        ("overlaps", "", "--overlaps needs --radius"),
        ("overlaps", "--radius -1", "--radius is \"-1\"; give a distance"),
        ("overlaps", "--radius nan", "--radius is \"nan\""),
        ("closest", "--max-distance -2", "--max-distance is \"-2\""),
        ("closest", "--radius 1", "--radius applies only to"),
        ("inside", "--signed", "--signed applies only to --closest or --distance"),
    ] {
        ask(query, flags, "0,0,0").is_refused(&[phrase]);
    }
    cast("--radius 1 --query all").scene(&shapes()).rays("0,0,9,0,0,-1").is_refused(&["--radius"]);
}
