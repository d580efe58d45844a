//! Each limit, and clients that are slow or leave.

use serde_json::json;

use crate::client::{BINARY, JSON};
use crate::process::{Server, eventually};
use crate::{GROUND, SQUARE, falling, fan, heights, stack};

#[test]
fn a_request_at_a_limit_is_answered_and_one_past_it_is_refused_unread() {
    let flags = "--max-body-bytes 30kB --max-rays 1000 --max-summed-rays 2000 --max-total-hits 500";
    let server = Server::with_scene(flags, &stack(10));
    let limits = server.client().get("/v1/info").value()["limits"].take();
    assert_eq!(json!([limits["max_body_bytes"], limits["max_rays"]]), json!([30_000, 1000]));

    assert_eq!(server.client().binary(GROUND, &falling(1, 1000)).items::<f32>(), heights(1, 1000));
    for (headers, length, words) in [
        (BINARY, 24 * 1001, "--max-rays"),
        (JSON, 30_001, "--max-body-bytes"),
        (BINARY, 1 << 60, "--max-body-bytes"),
    ] {
        let mut client = server.client();
        client.send_head(&format!("POST {GROUND}"), headers, length).unwrap();
        client.reply().unwrap().assert_problem(413, words);
    }
    let mut client = server.client();
    client
        .write(format!(
            "PUT /v1/meshes/a.obj HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nffff\r\n{}",
            " ".repeat(30_001)
        ))
        .unwrap();
    client.reply().unwrap().assert_problem(413, "--max-body-bytes");

    let cast = |path: &str, body| server.client().json(&format!("POST /v1/scenes/s/{path}"), &body);
    cast("nearest", fan(40, 25)).ok();
    cast("nearest", fan(7, 143)).assert_problem(413, "--max-rays");
    cast("any?sum", fan(40, 50)).ok();
    cast("any?sum", fan(41, 49)).assert_problem(413, "--max-summed-rays");
    cast("any", json!({"points": vec![[0, 0]; 1001]})).assert_problem(413, "--max-rays");
    cast("any", json!({"camera": {"viewport": [0, 0, 65_535, 65_535]}}))
        .assert_problem(413, "--max-rays");
    assert_eq!(cast("all", fan(1, 50)).value()["t"].as_array().unwrap().len(), 500);
    cast("all", fan(1, 51)).assert_problem(413, "--max-total-hits");
    cast("all?max_hits=9", fan(1, 51)).ok();
    server.wait_for("queue_bytes", 0.0);
}

#[test]
fn meshes_and_scenes_stay_within_their_bytes() {
    let server = Server::start("--max-stored-bytes 1MB");
    let mut client = server.client();
    let faces = |count: usize| SQUARE.to_owned() + &"f 1 2 3\n".repeat(count);
    client.call("PUT /v1/meshes/a.obj", "", faces(9000)).assert_problem(413, "--max-stored-bytes");
    let statuses: Vec<_> = (0..9)
        .map(|i| client.call(&format!("PUT /v1/meshes/{i}.obj"), "", faces(2000)).status)
        .collect();
    assert_eq!((statuses[0], statuses[8]), (201, 413));
    assert!(server.metric("stored_bytes") <= 1e6);
    for index in 1..9 {
        client.call(&format!("DELETE /v1/meshes/{index}.obj"), "", "");
    }

    // Small files that stand for much: copies of a flattened mesh, and instances that are merged.
    let placed = |scale: fn(i32) -> [i32; 3]| json!({"shapes": Vec::from_iter((1..99).map(|i| json!({"type": "mesh", "path": "0.obj", "rotation": [i, 1, 0, 0], "scale": scale(i)})))});
    client
        .json("PUT /v1/scenes/s", &placed(|i| [i % 2, 1 - i % 2, 1]))
        .assert_problem(413, "--max-stored-bytes");
    client.json("PUT /v1/scenes/s", &placed(|_| [1; 3])).ok();
    let flattened =
        Vec::from_iter((0..98).map(|id| json!({"id": id, "scale": [id % 2, 1 - id % 2, 1]})));
    client
        .json("PATCH /v1/scenes/s", &json!({"shapes": flattened}))
        .assert_problem(413, "--max-stored-bytes");
    let gltf = json!({"asset": {"version": "2.0"}, "nodes": vec![json!({"mesh": 0}); 500],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 1000, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 12_000}],
        "buffers": [{"uri": format!("data:application/octet-stream;base64,{}", "A".repeat(16_000)), "byteLength": 12_000}]});
    client
        .json("PUT /v1/meshes/many.gltf", &gltf)
        .assert_problem(413, "when its instances are merged");
}

#[cfg(target_os = "linux")]
#[test]
fn what_is_refused_never_took_its_memory() {
    let server = Server::with_scene("--max-stored-bytes 1MB", &stack(1));
    let peak = || {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", server.child.id())).unwrap();
        status
            .split("VmHWM:")
            .nth(1)
            .unwrap()
            .split_whitespace()
            .next()
            .unwrap()
            .parse::<usize>()
            .unwrap()
    };
    let ply = "ply\nformat binary_little_endian 1.0\nelement vertex 2600000\nproperty uchar x\n\
               property uchar y\nproperty uchar z\nelement face 1\n\
               property list uchar uchar vertex_indices\nend_header\n";
    let before = peak();
    for (line, body) in [
        (
            "PUT /v1/meshes/a.gltf",
            format!(
                r#"{{"asset": {{"version": "2.0"}}, "nodes": [{}{{}}]}}"#,
                "{},".repeat(2_500_000)
            ),
        ),
        ("PUT /v1/meshes/a.obj", "v 0 0 0\n".repeat(1_000_000) + "f 1 2 3\n"),
        ("PUT /v1/meshes/a.ply", ply.to_owned() + &"\x03".repeat(7_800_004)),
        ("POST /v1/scenes/s/nearest", fan(10_000, 10_000).to_string()),
    ] {
        assert_eq!(server.client().call(line, JSON, body).status, 413, "{line}");
        assert!(peak() - before < 32 << 10, "{line} took {} KiB", peak() - before);
    }
}

#[test]
fn a_full_queue_refuses_large_requests_and_still_takes_small_ones() {
    let server = Server::start("--max-queue-bytes 8MB");
    let (rays, mut slow) = (falling(1, 140_000), server.client());
    let bytes: &[u8] = bytemuck::cast_slice(&rays);
    let (most, last) = bytes.split_at(bytes.len() - 1);
    slow.send_head(&format!("POST {GROUND}"), BINARY, bytes.len())
        .and_then(|()| slow.write(most))
        .unwrap();
    eventually("it has its place", || server.metric("queue_bytes") > 6e6);

    server.client().binary(GROUND, &rays).assert_problem(503, "the queue is full");
    let mut other = server.client();
    assert_eq!(other.binary(GROUND, &rays[..10]).items::<f32>(), heights(1, 10));
    slow.write(last).unwrap();
    assert_eq!(slow.reply().unwrap().items::<f32>(), heights(1, rays.len()));
    server.wait_for("queue_bytes", 0.0);
    // Alone, it may be larger than the queue.
    assert_eq!(other.binary(GROUND, &falling(1, 500_000)).items::<f32>(), heights(1, 500_000));
}

#[test]
fn connections_past_the_limit_are_told_so() {
    let server = Server::start("--max-connections 3");
    let mut held = [0; 3].map(|_| server.client());
    held.iter_mut().for_each(|client| drop(client.get("/health/live").ok()));
    server.client().binary(GROUND, &falling(1, 100_000)).assert_problem(503, "--max-connections");
    server.client().get("/health/live").ok();
    drop(held);
    eventually("there is room", || server.client().get("/v1/info").status == 200);
}

#[test]
fn clients_that_stall_or_cut_their_bodies_lose_their_places() {
    let server = Server::with_scene("--max-send-seconds 1", &stack(1));
    let [mut silent, mut in_head, mut in_body, mut cut, mut deaf] = [0; 5].map(|_| server.client());
    in_head.write("POST /v1/pla").unwrap();
    for client in [&mut in_body, &mut cut] {
        client
            .send_head(&format!("POST {GROUND}"), BINARY, 48)
            .and_then(|()| client.write([0; 24]))
            .unwrap();
    }
    cut.0.get_ref().shutdown(std::net::Shutdown::Write).unwrap();
    deaf.send("POST /v1/scenes/s/nearest", JSON, fan(1000, 1000).to_string().as_bytes()).unwrap();

    cut.reply().unwrap().assert_problem(400, "cut short");
    in_body.reply().unwrap().assert_problem(408, "over 1 s");
    assert!([&mut silent, &mut in_head, &mut in_body].into_iter().all(|client| client.is_closed()));
    server.wait_for("rays_total{backend=\"cpu\"}", 1e6);
    server.wait_for("queue_bytes", 0.0);
    assert!(deaf.reply().is_err());
}

#[test]
fn a_client_that_leaves_cancels_its_cast() {
    let server = Server::with_scene("--max-summed-rays 1000000000000", &stack(1));
    let mut client = server.client();
    // It would take hours.
    client
        .send("POST /v1/scenes/s/any?sum", JSON, fan(300_000, 300_000).to_string().as_bytes())
        .unwrap();
    server.wait_for("queue_depth", 1.0);
    assert_eq!(server.client().binary(GROUND, &falling(1, 5)).items::<f32>(), heights(1, 5));
    drop(client);
    server.wait_for("cancelled_total", 1.0);
    assert_eq!(server.metric("queue_depth"), 0.0);
    // The small request's place is freed just after its client has the response.
    server.wait_for("queue_bytes", 0.0);
}
