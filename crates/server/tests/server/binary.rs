//! A binary body asks all that JSON does, and gets the same answers.

use bytemuck::cast_slice;
use planecast::Hit;
use serde_json::{Value, json};

use crate::client::{BINARY, Reply};
use crate::process::Server;
use crate::{GROUND, stack};

/// Each number as a float32, but those from place `whole` on as a u32.
fn packed(rows: &Value, whole: usize) -> Vec<u8> {
    let numbers =
        rows.as_array().unwrap().iter().flat_map(|row| row.as_array().unwrap().iter().enumerate());
    let word = |(at, it): (usize, &Value)| match at < whole {
        true => (it.as_f64().unwrap() as f32).to_le_bytes(),
        false => (it.as_i64().unwrap() as u32).to_le_bytes(),
    };
    numbers.flat_map(word).collect()
}

fn column(reply: &Value, name: &str) -> Vec<Option<f32>> {
    reply[name].as_array().unwrap().iter().map(|it| Some(it.as_f64()? as f32)).collect()
}

fn post(server: &Server, path: &str, body: &[u8]) -> Reply {
    server.client().call(&format!("POST {path}"), BINARY, body)
}

fn server() -> Server {
    let mut scene = stack(3);
    scene["shapes"][0] = json!({"type": "sphere", "radius": 0.75, "position": [0, 0, 0.5]});
    Server::with_scene("", &scene)
}

#[test]
fn every_source_gives_the_hits_and_normals_that_its_json_does() {
    let camera =
        json!({"viewport": [0, 0, 80, 80], "position": [0, 0, 4], "rotation": [0, 1, 0, 0]});
    let in_query =
        form_urlencoded::byte_serialize(camera.to_string().as_bytes()).collect::<String>();
    let rays = json!([
        [0.25, 0.5, 3, 0, 0, -1, 9, -1, -1],
        [0.25, 0.5, 3, 0, 0, -1, 9, 7, 0],
        [0.25, 0.5, 3, 0, 0, -1, 9, 4, -1],
        [0, 0, 3, 0, 0, -1, 1, 7, -1]
    ]);
    let (points, directions) = (
        json!([[40, 42], [1, 1], [50, 50]]),
        json!([[0, 0, -1, 2], [0.25, 0, -1, 0.5], [0, 0, 1, 1]]),
    );
    let fan = |option: &str, origins: Value| {
        let body = [packed(&directions, 9), packed(&origins, 9)].concat();
        (
            "",
            format!("directions=3{option}"),
            json!({"origins": origins, "directions": directions}),
            body,
        )
    };
    let server = server();
    for (shared, own, json, body) in [
        ("per_ray=t_max,mask,ignore", String::new(), json!({"rays": rays}), packed(&rays, 7)),
        (
            "per_ray=t_max,mask,ignore",
            "segments".to_owned(),
            json!({"segments": rays}),
            packed(&rays, 7),
        ),
        (
            "",
            format!("camera={in_query}"),
            json!({"points": points, "camera": camera}),
            packed(&points, 9),
        ),
        ("pixels", format!("camera={in_query}"), json!({"camera": camera}), Vec::new()),
        (
            "",
            "camera=overlay".to_owned(),
            json!({"points": [[0.25, 0.5]]}),
            packed(&json!([[0.25, 0.5]]), 9),
        ),
        fan("", json!([[0, 0.25, 3], [0.75, 0.75, 3]])),
        fan("&per_origin=normal", json!([[0, 0.25, 3, 0, 0, -1]])),
        fan("&per_origin=rotation", json!([[0, 0.25, -3, 1, 0, 0, 0]])),
    ] {
        for route in ["nearest", "all"] {
            let path = format!("/v1/scenes/s/{route}?normals&{shared}");
            let expected = server.client().json(&format!("POST {path}"), &json).value();
            let (words, rows) = (
                post(&server, &format!("{path}&{own}"), &body).items::<u32>(),
                column(&expected, "t").len(),
            );
            let (hits, normals) = words[words.len() - 10 * rows..].split_at(7 * rows);
            let t =
                Vec::from_iter(cast_slice(hits).iter().map(|it: &Hit| it.is_hit().then(|| it.t())));
            assert!(t == column(&expected, "t") && t.iter().any(Option::is_some), "{path}&{own}");
            for (axis, name) in ["nx", "ny", "nz"].into_iter().enumerate() {
                let found = cast_slice(normals)
                    .iter()
                    .map(|it: &[f32; 3]| Some(it[axis]).filter(|it| !it.is_nan()));
                assert!(Vec::from_iter(found) == column(&expected, name), "{path}&{own}");
            }
        }
    }
}

#[test]
fn sums_exposures_planes_and_closest_points_are_binary_too() {
    let (server, directions) = (server(), [[0.0_f32, 0.0, -1.0, 2.0], [0.0, 0.0, 3.0, 0.5]]);
    let fan = |origins: &[f32]| [cast_slice(&directions), cast_slice(origins)].concat();
    let sums = post(
        &server,
        "/v1/scenes/s/any?sum&directions=2&origin=0,0,3",
        &fan(&[0.0, 0.0, 0.0, 5.0, 0.0, 0.0]),
    );
    assert_eq!(sums.items::<u32>(), [1, 2.0_f32.to_bits(), 0, 0]);
    let light = post(
        &server,
        "/v1/scenes/s/exposure?cosine&directions=2&per_origin=normal",
        &fan(&[0.0, 0.0, 3.0, 0.0, 0.0, 1.0]),
    );
    assert_eq!(light.items::<f32>(), [0.5]);
    let ray = [0.0_f32, 0.0, 3.0, 0.0, 0.0, -1.0];
    assert_eq!(
        post(&server, &format!("{GROUND}&normals"), cast_slice(&ray)).items::<f32>(),
        [3.0, 0.0, 0.0, 1.0]
    );
    let closest =
        post(&server, "/v1/scenes/s/closest?normals", cast_slice(&ray[..3])).items::<f32>();
    assert_eq!((closest[0], &closest[7..]), (1.75, &[0.0, 0.0, 1.0][..]));
}

#[test]
fn the_origins_of_a_fan_and_points_have_filters_too() {
    let (server, rows) = (server(), json!([[0, 0, 0.5, -1], [0, 0, 0.5, 0]]));
    let fan = json!({"origins": rows, "directions": [[0, 0, -1]]});
    for (route, option, json, head, expected) in [
        ("range", "&directions=1", fan, &[0.0_f32, 0.0, -1.0, 1.0][..], [0.75, 1.5]),
        ("distance", "", json!({"points": rows}), &[], [0.75, 1.5]),
    ] {
        let path = format!("/v1/scenes/s/{route}?per_ray=ignore");
        let columns = server.client().json(&format!("POST {path}"), &json).value();
        assert_eq!(
            column(&columns, if route == "range" { "t" } else { route }),
            expected.map(Some)
        );
        let body = [cast_slice(head), &packed(&rows, 3)[..]].concat();
        assert_eq!(post(&server, &format!("{path}{option}"), &body).items::<f32>(), expected);
    }
}

#[test]
fn a_body_that_does_not_match_its_options_is_refused() {
    let server = server();
    for (path, words, says) in [
        ("any?per_ray=mask", &[0; 6][..], "24 bytes are not whole rays of 28"),
        ("any?per_ray=ignore", &[0, 0, 0, 0, 0, 0, 3], "ray 0: ignore is 3, which names no shape"),
        ("any?per_ray=t_max", &[0, 0, 0, 0, 0, 0, u32::MAX], "t_max is NaN"),
        ("any?sum", &[], "takes only a fan"),
        ("exposure", &[], "takes only a fan"),
        ("any?pixels", &[], "needs a `camera`"),
        ("any?pixels&camera=overlay", &[0, 0], "an empty body"),
        ("any?segments&directions=1", &[], "exclude one another"),
        ("any?camera=overlay&per_ray=mask", &[], "a camera's rays"),
        ("inside?per_ray=t_max", &[], "some of mask,ignore"),
        ("any?directions=18446744073709551615", &[0; 7], "must begin with"),
        ("any?directions=1&per_origin=normal", &[0; 10], "origin 0: the normal"),
        ("any?camera=overlay&origin=1,0,0", &[], "does not apply"),
    ] {
        post(&server, &format!("/v1/scenes/s/{path}"), cast_slice(words)).assert_problem(400, says);
    }
    server
        .client()
        .json("POST /v1/scenes/s/any?segments", &json!({"rays": []}))
        .assert_problem(400, "is for binary");
}
