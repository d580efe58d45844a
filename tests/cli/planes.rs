//! `--plane` and `--planes`.

use serde_json::Value;

use crate::folder::{BACKENDS, Folder};
use crate::script::cast;

#[test]
fn a_ray_that_is_parallel_or_starts_in_the_plane_misses() {
    cast("--plane 0,0,1,-2")
        .rays("4,-3,7,0,1,0 4,-3,-7,-3,4,0 0,0,2,1,0,0 0,0,2,0,0,-1 0,0,2,0,0,1")
        .gives("hit,t", "0,0 0,0 0,0 0,0 0,0");
}

#[test]
fn the_equation_is_used_as_given_and_directions_are_normalised() {
    cast("--plane -2,0,0,6")
        .rays("1,0,0,10,0,0 1,0,0,-1,0,0 1,0,0,4,3,0")
        .gives("ray,hit,t,x,y,z", "0,1,2,3,0,0 1,0,-2,,, 2,1,2.5,3,1.5,0");
}

#[test]
fn no_epsilon_loses_a_grazing_or_a_close_ray() {
    cast("--plane 0,1,0,0").rays("0,1,0,1,-1e-8,0 0,1e-9,0,0,-1,0").gives("hit,t", "1,1e8 1,1e-9");
}

#[test]
fn text_is_rounded_once_and_printed_short() {
    cast("--plane 0,1,0,0 --exact")
        .rays("0,1.00000005960464477539062500001,0,0,-1,0 0,0.1,0,0,-1,0")
        .prints("ray,hit,t,x,y,z\n0,1,1.0000001,0,0,0\n1,1,0.1,0,0,0\n");
}

#[test]
fn a_batch_may_be_empty_or_end_just_past_a_workgroup() {
    cast("--plane 0,1,0,0").rays("").prints("ray,hit,t,x,y,z\n");
    for count in [1, 257] {
        let rays: String = (1..=count).map(|y| format!("0,{y},0,0,-1,0 ")).collect();
        let rows: String = (1..=count).map(|y| format!("{},{y} ", y - 1)).collect();
        cast("--plane 0,1,0,0").rays(&rays).gives("ray,t", &rows);
    }
}

#[test]
fn each_ray_meets_its_own_plane() {
    cast("").points("0,0 5,5").planes("0,0,1,0 0,0,2,-6").gives("t,z", "100,0 103,3");
    let three = "0,2,0,0,-1,0 ".repeat(3);
    cast("").rays(&three).planes("0,1,0,0").is_refused(&["planes.csv has 1 plane for 3 rays"]);
    cast("").rays("").planes("0,1,0,0 0,1,0,1").is_refused(&["2 planes for 0 rays"]);
}

#[test]
fn unusable_rays_are_cast_with_one_warning() {
    cast("--plane 0,1,0,0")
        .rays("0,2,0,0,-1,0 0,2,0,0,0,0 0,NaN,0,0,-1,0 0,3,0,0,-1,0")
        .gives("hit,t", "1,2 0,0 _,_ 1,3")
        .warns(&["2 rays", "the first is ray 1"]);
}

#[test]
fn exact_gives_unitys_bits() {
    let is_zero =
        |vector: &Value| (0..3).all(|axis| ["0", "-0"].contains(&vector[axis].as_str().unwrap()));
    let vectors: Vec<Value> = include_str!("../data/unity.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .filter(|vector: &Value| vector["op"] == "plane_raycast")
        // Unity drops a direction that is very short or very long, and a table does not.
        .filter(|it| !is_zero(&it["expected"]["direction"]) || is_zero(&it["direction"]))
        .collect();
    assert!(vectors.len() > 280);
    let table = |first: &str, second: &str| -> String {
        let line = |it: &Value| format!("{},{}\n", it[first], it[second]);
        vectors.iter().map(line).collect::<String>().replace(['[', ']', '"'], "")
    };
    let folder = Folder::new()
        .with("rays.csv", table("origin", "direction"))
        .with("planes.csv", table("normal", "distance"));
    let bits =
        |text: &str| Some(text.parse::<f32>().unwrap()).filter(|it| !it.is_nan()).map(f32::to_bits);

    for backend in BACKENDS {
        let line = format!("cast --planes planes.csv --rays rays.csv --backend {backend}");
        let outcome = folder.run(&format!("{line} --exact --verify")).ends(0, &["0 undecidable"]);
        let rows = outcome.columns("hit,t,x,y,z");
        assert_eq!(rows.len(), vectors.len());
        for (row, vector) in rows.iter().zip(&vectors) {
            let expected = &vector["expected"];
            assert_eq!(row[0] == "1", expected["hit"], "{backend}: {vector}");
            let point = expected["point"].as_array().unwrap().iter().filter(|_| row[0] == "1");
            for (found, expected) in
                row[1..].iter().zip([&expected["enter"]].into_iter().chain(point))
            {
                assert_eq!(bits(found), bits(expected.as_str().unwrap()), "{backend}: {vector}");
            }
        }
    }
}
