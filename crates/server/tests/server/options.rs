//! Flags and options that no other test needs.

use serde_json::json;

use crate::process::Server;
use crate::{SQUARE, stack};

#[test]
fn info_says_how_the_server_was_started() {
    for (check, expected) in [("full", json!(["full", null])), ("7", json!(["sampled", 7]))] {
        let server = Server::start(&format!("--check {check} --batch-rays 4096"));
        let info = server.client().get("/v1/info").value();
        assert_eq!(json!([info["check"], info["sampled_rays"]]), expected);
        assert_eq!([&info["backend"], &info["version"]], ["cpu", env!("CARGO_PKG_VERSION")]);
        assert!(!info["layouts"].is_null());
    }
}

#[test]
fn draw_order_may_come_before_distance() {
    let mut scene = stack(2);
    scene["shapes"][1]["order"] = 1.into();
    let (server, rays) =
        (Server::with_scene("", &scene), json!({"rays": [[0.2, 0.5, 1, 0, 0, -1]]}));
    for (sort, shape) in [("distance", 0), ("draw", 1)] {
        let hits = server.client().json(&format!("POST /v1/scenes/s/nearest?sort={sort}"), &rays);
        assert_eq!(hits.value()["shape"], json!([shape]));
    }
}

#[test]
fn a_models_objects_may_become_shapes_of_their_own() {
    let (server, model) = (Server::start(""), format!("o a\n{SQUARE}o b\nf 1 2 3\n"));
    for (option, shapes) in [("", 1), ("?split_objects", 2)] {
        let reply = server.client().call(&format!("PUT /v1/scenes/m.obj{option}"), "", &model);
        assert_eq!(reply.value()["shapes"], shapes);
    }
}

#[test]
fn a_ray_leaves_its_surface_unless_it_is_touching() {
    let (server, rays) =
        (Server::with_scene("", &stack(1)), json!({"rays": [[0.2, 0.5, 0, 0, 0, 1]]}));
    for (option, count) in [("", 0), ("?touching", 1)] {
        let reply = server.client().json(&format!("POST /v1/scenes/s/count{option}"), &rays);
        assert_eq!(reply.value()["count"], json!([count]));
    }
}
