//! Small requests that would stall or end a server which went by their size.

use serde_json::json;

use crate::client::{BINARY, Client, JSON};
use crate::process::{Server, eventually};
use crate::{GROUND, SQUARE, falling, fan, heights, stack};

/// The scene `s` has so many `faces` in one place, so many times.
fn piled(flags: &str, faces: usize, copies: usize) -> Server {
    let server = Server::start(flags);
    let mesh = "v -9 -9 0\nv 9 -9 0\nv 0 9 0\n".to_owned() + &"f 1 2 3\n".repeat(faces);
    server.client().call("PUT /v1/meshes/m.obj", "", mesh).ok();
    server
        .client()
        .json(
            "PUT /v1/scenes/s",
            &json!({"shapes": vec![json!({"type": "mesh", "path": "m.obj"}); copies]}),
        )
        .ok();
    server
}

fn assert_serves(server: &Server, rays: usize) {
    assert_eq!(server.client().binary(GROUND, &falling(1, rays)).items::<f32>(), heights(1, rays));
}

fn started(server: &Server, line: &str, headers: &str, body: &[u8]) -> Client {
    let mut client = server.client();
    client.send(line, headers, body).unwrap();
    client
}

#[test]
fn one_ray_is_held_to_the_limit_on_hits() {
    for backend in ["cpu", "gpu"] {
        let server = piled(&format!("--max-total-hits 1000 --backend {backend}"), 100_000, 20_000);
        for route in ["all", "all?max_hits=4000000000"] {
            server
                .client()
                .binary(&format!("/v1/scenes/s/{route}"), &falling(1, 1))
                .assert_problem(413, "--max-total-hits");
        }
    }
}

#[cfg(unix)]
#[test]
fn endless_casts_hold_up_nothing_and_end_when_their_clients_leave() {
    let mut server = piled("", 100_000, 20_000);
    let camera =
        json!({"camera": {"viewport": [0, 0, 64, 64], "position": [0, 0, -2]}}).to_string();
    let clients = ["count", "nearest", "range?radius=0.5"].map(|route| {
        started(&server, &format!("POST /v1/scenes/s/{route}"), JSON, camera.as_bytes())
    });
    server.wait_for("queue_depth", 3.0);
    (0..20).for_each(|_| assert_serves(&server, 5));
    assert_serves(&server, 100_000);
    server.client().get("/health/ready").ok();
    drop(clients);
    server.wait_for("cancelled_total", 3.0);
    server.signal("TERM");
    assert_eq!(server.status(), Some(0));
}

#[test]
fn a_promise_holds_its_place_only_until_another_needs_it() {
    for sent in [0, 1] {
        let server = Server::start("--max-queue-bytes 64MB");
        let mut heads = Vec::new();
        for length in [[1 << 21; 30], [1 << 15; 30]].concat().repeat(10) {
            heads.push(server.client());
            let client = heads.last_mut().unwrap();
            client
                .send_head(&format!("POST {GROUND}"), JSON, length)
                .and_then(|()| client.write(&b"{"[..sent]))
                .unwrap();
        }
        server.wait_for("connections", 601.0);
        std::thread::sleep(std::time::Duration::from_millis(300));
        [1, 1000, 100_000].into_iter().for_each(|rays| assert_serves(&server, rays));
    }
}

#[test]
fn a_client_that_reads_nothing_is_cut_off_once_its_place_is_needed() {
    let server = Server::with_scene("--max-queue-bytes 8MB", &stack(1));
    let mut deaf =
        started(&server, "POST /v1/scenes/s/nearest", JSON, fan(1000, 1000).to_string().as_bytes());
    server.wait_for("rays_total{backend=\"cpu\"}", 1e6);
    assert_serves(&server, 5);
    eventually("there is room", || {
        server.client().binary(GROUND, &falling(1, 100_000)).status == 200
    });
    assert!(deaf.reply().is_err());
}

#[test]
fn ready_is_not_said_while_no_cast_has_room() {
    let server = Server::start("--max-queue-bytes 8kB");
    eventually("it is ready", || server.client().get("/health/ready").status == 200);
    eventually("a request leaves no room", || {
        let mut slow = server.client();
        slow.send_head(&format!("POST {GROUND}"), &format!("{BINARY}Expect: 100-continue\r\n"), 24)
            .unwrap();
        slow.reply().unwrap().status == 100 && server.client().get("/health/ready").status == 503
    });
    eventually("it is ready again", || server.client().get("/health/ready").status == 200);
}

#[test]
fn a_long_upload_holds_up_no_small_one_and_ends_when_its_client_leaves() {
    let server = Server::with_scene("", &stack(1));
    let model = SQUARE.to_owned() + &"f 1 2 3\n".repeat(6_000_000);
    let uploader = started(&server, "PUT /v1/meshes/large.obj", "", model.as_bytes());
    eventually("it has come", || server.metric("queue_bytes") > model.len() as f64);
    server.client().call("PUT /v1/meshes/small.obj", "", SQUARE).ok();
    server
        .client()
        .json("PATCH /v1/scenes/s", &json!({"add": [{"type": "mesh", "path": "small.obj"}]}))
        .ok();
    drop(uploader);
    server.wait_for("queue_bytes", 0.0);
    server.client().get("/v1/meshes/large.obj").assert_problem(404, "PUT it first");
}

#[test]
fn a_body_that_is_a_part_or_is_compressed_is_refused() {
    let server = Server::with_scene("", &stack(2));
    let range = format!("{JSON}Content-Range: bytes 0-13/900\r\n");
    server
        .client()
        .call("PUT /v1/scenes/s", &range, r#"{"shapes": []}"#)
        .assert_problem(400, "Content-Range");
    assert_eq!(server.client().get("/v1/scenes/s").value()["shapes"], 2);
    for codings in ["gzip, chunked", "gzip\r\nTransfer-Encoding: chunked"] {
        let (mut client, body) =
            (server.client(), format!("18\r\n{}\r\n0\r\n\r\n", "\0".repeat(24)));
        client
            .write(format!(
                "POST {GROUND} HTTP/1.1\r\n{BINARY}Transfer-Encoding: {codings}\r\n\r\n{body}"
            ))
            .unwrap();
        client.reply().unwrap().assert_problem(501, "Transfer-Encoding");
    }
}

#[test]
fn a_flood_of_refused_bodies_is_answered_but_not_read() {
    let (server, megabyte) = (Server::start(""), vec![0; 1 << 20]);
    let refused = || {
        let mut client = server.client();
        client.send_head("POST /v1/scenes/absent/any", BINARY, 100 << 20).unwrap();
        let reply = client.reply().unwrap();
        reply.assert_problem(404, "no scene");
        (client, reply.headers.contains_key("connection"))
    };
    let is_closing = |_: &usize| match refused() {
        (mut client, true) => client.is_closed(),
        (mut client, false) => (0..100).any(|_| client.write(&megabyte).is_err()),
    };
    assert!(matches!((0..100).find(is_closing), Some(2..)));
    eventually("the flood is forgotten", || !refused().1);
}

#[test]
fn bounds_that_take_long_to_find_hold_up_no_edit_and_are_not_sought_for_nobody() {
    let server = piled("", 300_000, 1);
    let turned = json!({"type": "mesh", "path": "m.obj", "rotation": [0.1, 0.2, 0.3, 1]});
    let scene = json!({"shapes": vec![turned; 20_000]}).to_string();
    let mut clients = vec![started(&server, "PUT /v1/scenes/turned", JSON, scene.as_bytes())];
    eventually("it is stored", || {
        server.client().json("PATCH /v1/scenes/turned", &json!({})).status == 200
    });
    clients.extend((0..20).map(|_| started(&server, "GET /v1/scenes/turned", "", b"")));
    server.client().json("PATCH /v1/scenes/s", &json!({"shapes": [{"id": 0, "layers": 2}]})).ok();
    drop(clients);
    server
        .client()
        .call("PUT /v1/meshes/large.obj", "", SQUARE.to_owned() + &"#\n".repeat(3 << 20))
        .ok();
}
