//! An input is a request: a line such as `POST /v1/plane?plane=0,1,0,0 json`, and then the body.

#![no_main]

use std::sync::LazyLock;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::Request;
use libfuzzer_sys::fuzz_target;
use tokio::runtime::{Builder, Runtime};
use tower::ServiceExt;

const FLAGS: &str = "--backend cpu --max-rays 4096 --max-summed-rays 8192 --max-total-hits 70000 \
                     --max-stored-bytes 2MB --keep-versions 2";
const MESH: &str = "v 0 0 0\nv 1 0 0\nv 0 1 1\nv 5e6 0 0\nv 5e6 1 0\nv 5e6 0 1\nf 1 2 3\nf 4 5 6\n";
const SCENE: &str = r#"{"shapes": [
    {"type": "rect", "size": [2, 1]}, {"type": "rect", "size": [1, 1], "clip": 0},
    {"type": "plane", "normal": [0, 1, 0], "distance": 0}, {"type": "sphere", "radius": 1},
    {"type": "mesh", "path": "a.obj", "transmittance": 0.5},
    {"type": "heightfield", "heights": [[0, 1], [2, 3]]}
]}"#;

static SERVER: LazyLock<(Runtime, Router)> = LazyLock::new(|| {
    let runtime = Builder::new_multi_thread().worker_threads(1).enable_time().build().unwrap();
    let routes = runtime.block_on(planecast_server::routes(&Vec::from_iter(FLAGS.split(' '))));
    (runtime, routes.unwrap())
});

/// Its status and its response's body, if it can be sent at all.
fn call(line: &str, body: &[u8]) -> Option<(u16, Vec<u8>)> {
    let mut words = line.split(' ');
    let request = Request::builder().method(words.next()?).uri(words.next()?);
    let request = request.header("content-type", format!("application/{}", words.next()?));
    let (request, (runtime, router)) = (request.body(Body::from(body.to_vec())).ok()?, &*SERVER);
    let (head, body) = runtime.block_on(router.clone().oneshot(request)).unwrap().into_parts();
    Some((head.status.as_u16(), runtime.block_on(to_bytes(body, 32 << 20)).unwrap().into()))
}

fuzz_target!(init: reset(), |bytes: &[u8]| {
    let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
    let Some(Ok(line)) = parts.next().map(str::from_utf8) else { return };
    let Some((status, answer)) = call(line, parts.next().unwrap_or_default()) else { return };
    assert!(status < 500, "{status}: {}", String::from_utf8_lossy(&answer));
    if status < 300 && !line.starts_with("POST") && !line.starts_with("GET") {
        // Whatever an edit has left can be cast at, and then makes way for the next input.
        let ray = br#"{"rays": [[0.2, 0.2, -5, 0, 0, 1]]}"#;
        assert!(matches!(call("POST /v1/scenes/s/all?normals json", ray), Some((200 | 404, _))));
        let path = line.split([' ', '?']).nth(1).unwrap();
        call(&format!("DELETE {path} json"), b"");
        reset();
    }
});

fn reset() {
    for (line, body) in [("PUT /v1/meshes/a.obj text", MESH), ("PUT /v1/scenes/s json", SCENE)] {
        assert!(matches!(call(line, body.as_bytes()), Some((200 | 201, _))));
    }
}
