//! Many clients at once, and the start and the end of the process among them.

use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use planecast::Hit;

use crate::client::{BINARY, Client, JSON};
use crate::process::{Server, command, eventually};
use crate::{GROUND, SQUARE, falling, fan, heights, stack};

/// Casts rays that no other client or round does. `None` if the server took no request.
fn cast_own(client: &mut Client, number: usize, round: usize) -> Option<()> {
    let (height, len) = (1 + 20_000 * number + round, [1, 100, 7, 5000][(number + round) % 4]);
    let path = if number.is_multiple_of(2) { GROUND } else { "/v1/scenes/s/nearest" };
    let reply = client
        .try_call(&format!("POST {path}"), BINARY, bytemuck::cast_slice(&falling(height, len)))
        .ok()?;
    let found = if path == GROUND {
        reply.items()
    } else {
        reply.items().iter().map(Hit::t).collect::<Vec<_>>()
    };
    assert_eq!(found.len(), len);
    assert!(found.iter().zip(heights(height, len)).all(|(t, z)| (t - z).abs() < 0.4));
    Some(())
}

#[test]
fn each_of_many_clients_gets_its_own_answers_from_shared_batches() {
    for backend in ["cpu", "gpu"] {
        let server = Server::with_scene(&format!("--backend {backend}"), &stack(2));
        thread::scope(|scope| {
            for number in 0..32 {
                let mut client = server.client();
                scope.spawn(move || {
                    (0..12).for_each(|round| cast_own(&mut client, number, round).unwrap())
                });
            }
        });
        assert!(backend == "cpu" || server.metric(r#"rays_total{backend="cpu"}"#) == 0.0);
        let requests = r#"requests_total{method="POST",route="/v1/plane",status="200"}"#;
        assert_eq!(
            [requests, r#"request_seconds_count{route="/v1/plane"}"#].map(|it| server.metric(it)),
            [192.0; 2]
        );
        assert!(
            backend == "cpu"
                || server.metric("batch_requests_sum") > server.metric("batch_requests_count")
        );
    }
}

#[test]
fn on_a_signal_it_answers_what_it_has_taken_and_exits_with_zero() {
    for signal in ["TERM", "INT"] {
        let mut server = Server::spawn(command("").env("RUST_LOG", "planecast_server=trace"));
        server.client().json("PUT /v1/scenes/s", &stack(2)).ok();
        let [mut long, mut unsent, mut idle, mut stalled] = [0; 4].map(|_| server.client());
        let sums = fan(4000, 2000).to_string();
        long.send_head(
            "POST /v1/scenes/s/any?sum",
            &format!("{JSON}Expect: 100-continue\r\n"),
            sums.len(),
        )
        .unwrap();
        assert_eq!(long.reply().unwrap().status, 100);
        unsent
            .send_head(&format!("POST {GROUND}"), &format!("{BINARY}Expect: 100-continue\r\n"), 24)
            .unwrap();
        assert_eq!(unsent.reply().unwrap().status, 100);
        stalled.write(if signal == "INT" { "GET /hea" } else { "" }).unwrap();

        let received = AtomicUsize::new(2);
        thread::scope(|scope| {
            for number in 0..8 {
                let (mut client, received) = (server.client(), &received);
                let answers =
                    (0..10_000).map_while(move |round| cast_own(&mut client, number, round));
                scope.spawn(|| received.fetch_add(answers.count(), Ordering::Relaxed));
            }
            eventually("they are casting", || server.metric("batch_requests_count") > 20.0);
            long.write(&sums).unwrap();
            server.signal(signal);
            eventually("it takes no connection", || Client::connect(&server.address).is_err());
            unsent.write(bytemuck::cast_slice(&falling(7, 1))).unwrap();
            assert_eq!(unsent.reply().unwrap().items::<f32>(), [7.0]);
        });
        assert_eq!(long.reply().unwrap().value()["hits"][3999], 2000);
        assert!(idle.is_closed() && stalled.is_closed());
        assert_eq!(server.status(), Some(0));
        // Each cast that it took is logged, whether or not its client was answered.
        assert_eq!(server.log().matches("took POST").count(), received.into_inner());
    }
}

#[test]
fn a_cast_that_comes_before_it_is_ready_waits() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("slow.obj");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let server = Server::start(&format!("--scene s={}", pipe.display()));
    let mut early = server.client();
    early.send("POST /v1/scenes/s/count", BINARY, bytemuck::cast_slice(&falling(1, 2))).unwrap();
    server.client().get("/health/live").ok();
    server.client().get("/health/ready").assert_problem(503, "loading");
    assert_eq!(server.metric("queue_depth"), 0.0);

    std::fs::write(&pipe, SQUARE).unwrap();
    assert_eq!(early.reply().unwrap().items::<u32>(), [1, 1]);
    server.client().get("/health/ready").ok();
}

#[test]
fn casts_go_on_while_a_large_model_is_built() {
    // With one thread for all connections, a build on it would stop them all.
    let server = Server::spawn(command("--check").env("TOKIO_WORKER_THREADS", "1"));
    server.client().json("PUT /v1/scenes/s", &stack(1)).ok();
    let (vertices, triangles) = planecast::bench::closed_mesh(300_000);
    let points = vertices.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n"));
    let faces = triangles.iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1));
    let (mut uploader, mut client) = (server.client(), server.client());
    uploader
        .send("PUT /v1/scenes/ball.obj", "", String::from_iter(points.chain(faces)).as_bytes())
        .unwrap();
    eventually("it is being read", || server.metric("queue_bytes") > 1e7);
    let mut rounds = 0;
    while client.get("/v1/scenes/ball.obj").status == 404 {
        cast_own(&mut client, 1, 0).unwrap();
        rounds += 1;
        assert!(rounds < 1_000_000);
    }
    assert!(uploader.reply().unwrap().status == 201 && rounds > 20, "{rounds}");
}
