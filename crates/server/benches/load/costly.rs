//! Small requests that stand for much work or memory.

use std::time::{Duration, Instant};

use bytemuck::cast_slice;
use futures::future::join_all;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use crate::client::{BINARY, Client, JSON, Message, Server};

/// What some clients send at once.
pub struct Costly {
    pub title: &'static str,
    messages: Vec<Message>,
}

/// Its scenes `deep` and `wide` have many faces in one place, many times.
pub async fn server() -> Server {
    let server = Server::start("--backend cpu");
    let mut client = Client::connect(&server.address).await;
    for (name, faces, copies) in [("deep", 20_000, 10_000), ("wide", 2000, 2000)] {
        let mesh = "v -9 -9 0\nv 9 -9 0\nv 0 9 0\n".to_owned() + &"f 1 2 3\n".repeat(faces);
        let scene = json!({"shapes": vec![json!({"type": "mesh", "path": "m.obj"}); copies]});
        for (line, body) in [
            ("PUT /v1/meshes/m.obj".to_owned(), mesh),
            (format!("PUT /v1/scenes/{name}"), scene.to_string()),
        ] {
            assert!(client.call(&Message::new(&line, JSON, body.as_bytes(), false)).await < 300);
        }
    }
    server
}

fn glb(data: &[u8], mut document: Value) -> Vec<u8> {
    document["asset"] = json!({"version": "2.0"});
    document["buffers"] = json!([{"byteLength": data.len()}]);
    document["bufferViews"] = json!([{"buffer": 0, "byteLength": data.len()}]);
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let head = [*b"glTF", word(2), word(28 + text.len() + data.len()), word(text.len()), *b"JSON"];
    [head.as_flattened(), &text, &word(data.len()), b"BIN\0", data].concat()
}

fn knots() -> String {
    let mut state = 1_u32;
    let mut pick = || {
        state = state.wrapping_mul(747_796_405).wrapping_add(1);
        state >> 30
    };
    let vertices = String::from_iter((0..32_768).map(|_| format!("v {} {} 0\n", pick(), pick())));
    vertices
        + &format!("f{}\n", String::from_iter((1..=32_768).map(|it| format!(" {it}")))).repeat(10)
}

fn sparse() -> Vec<u8> {
    let sparse = json!({"count": 100_000, "indices": {"bufferView": 0, "componentType": 5125}, "values": {"bufferView": 0}});
    let mut accessors = vec![
        json!({"componentType": 5121, "count": 100_000, "type": "VEC3", "sparse": sparse});
        8001
    ];
    accessors[0] = json!({"bufferView": 0, "componentType": 5125, "count": 3, "type": "SCALAR"});
    let primitives =
        Vec::from_iter((1..=8000).map(|it| json!({"attributes": {"POSITION": it}, "indices": 0})));
    let document = json!({"accessors": accessors, "meshes": [{"primitives": primitives}], "nodes": [{"mesh": 0}]});
    glb(cast_slice(&Vec::from_iter(0..100_000_u32)), document)
}

fn named() -> Vec<u8> {
    let instances = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}});
    let document = json!({
        "accessors": [{"bufferView": 0, "count": 3, "componentType": 5126, "type": "VEC3"},
                      {"count": 65_536, "componentType": 5126, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": [{"mesh": 0, "name": "n".repeat(100_000), "extensions": instances}]});
    glb(cast_slice(&[0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]), document)
}

fn one(title: &'static str, line: &str, media: &str, body: &[u8]) -> Costly {
    Costly { title, messages: vec![Message::new(line, media, body, false)] }
}

/// Those that go on for long.
pub fn lasting() -> Vec<Costly> {
    let camera = br#"{"camera": {"viewport": [0, 0, 64, 64], "position": [0, 0, -2]}}"#;
    let ray = [0.0_f32, 0.0, -1.0, 0.0, 0.0, 1.0];
    let (vertices, triangles) = planecast::bench::closed_mesh(2_000_000);
    let points = vertices.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n"));
    let faces = triangles.iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1));
    vec![
        one(
            "one ray of `all` with 200 million hits",
            "POST /v1/scenes/deep/all",
            BINARY,
            cast_slice(&ray),
        ),
        one("a viewport with 4 million hits a pixel", "POST /v1/scenes/wide/count", JSON, camera),
        one(
            "an OBJ of 2 million triangles",
            "PUT /v1/meshes/large.obj",
            BINARY,
            String::from_iter(points.chain(faces)).as_bytes(),
        ),
    ]
}

pub fn all() -> Vec<Costly> {
    let lengths = [(1 << 21, 111), (1 << 18, 6), (1 << 17, 150), (1 << 12, 40), (1, 20)];
    let head = |length| Message::head("POST /v1/plane?plane=0,0,1,0", JSON, length);
    let heads = lengths.into_iter().flat_map(|(length, count)| vec![length; count]).map(head);
    let others = [
        Costly { title: "327 heads with no body", messages: heads.collect() },
        one(
            "an OBJ of faces that cross themselves",
            "PUT /v1/meshes/knots.obj",
            BINARY,
            knots().as_bytes(),
        ),
        one("a .glb of sparse accessors", "PUT /v1/scenes/sparse.glb", BINARY, &sparse()),
        one(
            "a .glb with a long name on each instance",
            "PUT /v1/scenes/named.glb",
            BINARY,
            &named(),
        ),
    ];
    lasting().into_iter().chain(others).collect()
}

impl Costly {
    /// Sends it again whenever it is answered, and leaves after `time`.
    pub async fn keep_sending(&self, address: &str, time: Duration) {
        let send = async |message: &Message| {
            let mut client = Client::connect(address).await;
            while client.call(message).await != 503 {
                if !client.is_open {
                    client = Client::connect(address).await;
                }
            }
            std::future::pending::<()>().await;
        };
        let _ = timeout(time, join_all(self.messages.iter().map(&send))).await;
    }

    /// In ms, how long its work goes on after its client has left.
    pub async fn time_to_stop(&self, address: &str, after: Duration) -> f64 {
        let (mut client, metrics) =
            (Client::connect(address).await, Message::new("GET /metrics", JSON, b"", false));
        self.keep_sending(address, after).await;
        let start = Instant::now();
        loop {
            client.call(&metrics).await;
            let text = String::from_utf8_lossy(&client.body);
            if ["depth", "bytes"]
                .iter()
                .all(|it| text.contains(&format!("\nplanecast_queue_{it} 0\n")))
            {
                return 1e3 * start.elapsed().as_secs_f64();
            }
            sleep(Duration::from_millis(1)).await;
        }
    }
}
