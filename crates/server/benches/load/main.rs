//! Loads a server on loopback, and checks each answer against the library's.
//!
//! `cargo bench -p planecast-server`, and after `--` any of `bulk`, `small`, `beside`, `costly`, `game` and
//! `overload`. With `BASELINE`, the path of another build of the server, `game` compares with that too.
//! The clients share the cores with the server. Sides take turns, and figures are medians.

mod client;
mod costly;
mod game;
mod loads;

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytemuck::cast_slice;
use futures::future::join_all;
use planecast::bench::Workload;
use planecast::{Backend, Caster, Geometry, Plane, Query, Ray, Scene, Service};
use serde_json::{Value, json};
use tokio::time::sleep;

use client::{BINARY, Client, JSON, Message, Server};
use game::Game;
use loads::{Exchange, closed_loop, open_loop};

const ROUNDS: usize = 5;
const ROUND: Duration = Duration::from_millis(1500);
const STRETCH: Duration = Duration::from_secs(8);
/// Enough to keep the service busy while others are on the wire.
const BULK_CONNECTIONS: usize = 4;
const SMALL_CONNECTIONS: usize = 64;

/// The workload `mesh` of `planecast bench`.
struct Bench {
    scene: Scene,
    rays: Vec<Ray>,
    caster: Caster,
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let (workload, caster) =
        (Workload::mesh(), Caster::builder().backend(Backend::Cpu).build().unwrap());
    let bench = Bench {
        scene: workload.scene().unwrap().clone(),
        rays: workload.rays().iter().collect(),
        caster,
    };
    let names: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let wants = |name: &str| names.is_empty() || names.iter().any(|it| it == name);
    if wants("bulk") {
        bench.bulk().await;
    }
    if wants("small") {
        bench.small().await;
    }
    if wants("beside") {
        bench.beside().await;
    }
    if wants("costly") {
        bench.costly().await;
    }
    if wants("game") {
        bench.game().await;
    }
    if wants("overload") {
        bench.overload().await;
    }
}

/// Has the two take turns, and prints the median of each and of their ratio.
async fn compare(
    title: &str,
    mut first: impl AsyncFnMut() -> f64,
    mut second: impl AsyncFnMut() -> f64,
) {
    let mut rounds = Vec::new();
    for _ in 0..=ROUNDS {
        let (a, b) = (first().await, second().await);
        rounds.push([a, b, a / b]);
    }
    let [a, b, ratio] = [0, 1, 2].map(|column| {
        // The first round warms up.
        rounds[1..].sort_by(|a, b| a[column].total_cmp(&b[column]));
        rounds[1 + ROUNDS / 2][column]
    });
    println!("{title}: {a:.2} and {b:.2}, a ratio of {ratio:.2}");
}

/// Runs a client on a thread of its own, so that its megabytes do not hold up the others.
async fn apart(client: impl AsyncFnOnce() + Send + 'static) {
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    tokio::task::spawn_blocking(move || runtime().block_on(client())).await.unwrap();
}

impl Bench {
    fn shapes(&self) -> Vec<Value> {
        let shape = |shape: &planecast::Shape| match shape.geometry() {
            Geometry::Mesh(mesh, at) if *at == planecast::Transform::IDENTITY => {
                json!({"type": "mesh", "vertices": mesh.vertices(), "triangles": mesh.triangles()})
            }
            other => panic!("the workload has changed: {other:?}"),
        };
        self.scene.iter().map(|(_, it)| shape(it)).collect()
    }

    async fn server(&self) -> Server {
        let (server, scene) = (Server::start("--backend cpu"), json!({"shapes": self.shapes()}));
        let put = Message::new("PUT /v1/scenes/s", JSON, scene.to_string().as_bytes(), false);
        assert_eq!(Client::connect(&server.address).await.call(&put).await, 201);
        server
    }

    fn rays(&self, len: usize) -> Vec<Ray> {
        self.rays.iter().copied().cycle().take(len).collect()
    }

    fn nearest(&self, len: usize, asks_first: bool) -> Exchange {
        let rays = self.rays(len);
        let expected =
            cast_slice(&self.caster.nearest(&self.scene, &Query::new(), &rays).unwrap()).to_vec();
        Exchange {
            message: Message::new(
                "POST /v1/scenes/s/nearest",
                BINARY,
                cast_slice(&rays),
                asks_first,
            ),
            expected,
        }
    }

    fn plane(&self, len: usize) -> Exchange {
        let (rays, plane) = (self.rays(len), Plane::from_raw([0.0, 1.0, 0.0], 0.0));
        let expected = cast_slice(&self.caster.cast_plane(&plane, &rays).unwrap()).to_vec();
        Exchange {
            message: Message::new("POST /v1/plane?plane=0,1,0,0", BINARY, cast_slice(&rays), false),
            expected,
        }
    }

    async fn bulk(&self) {
        const RAYS: usize = 100_000;
        let (server, exchange) = (self.server().await, self.nearest(RAYS, false));
        let (service, rays) = (
            Service::builder().backend(Backend::Cpu).build().unwrap(),
            Arc::<[Ray]>::from(self.rays(RAYS)),
        );
        let over_http =
            async || closed_loop(&server, &exchange, BULK_CONNECTIONS, sleep(ROUND)).await.rate;
        let in_process = async || {
            let start = Instant::now();
            let ask = async |_| {
                let mut answered = 0.0;
                while start.elapsed() < ROUND {
                    service.nearest(&self.scene, &Query::new(), Arc::clone(&rays)).await.unwrap();
                    answered += 1.0;
                }
                answered
            };
            join_all((0..BULK_CONNECTIONS).map(ask)).await.iter().sum::<f64>()
                / start.elapsed().as_secs_f64()
        };
        compare(
            "Requests of 100,000 rays a second, over HTTP and in one process",
            over_http,
            in_process,
        )
        .await;
    }

    async fn small(&self) {
        let rate = async |server: &Server, exchange: &Exchange| {
            closed_loop(server, exchange, SMALL_CONNECTIONS, sleep(ROUND)).await.rate
        };
        let (cpu, mut exchange) = (Server::start("--backend cpu"), self.plane(100));
        let live = Exchange {
            message: Message::new("GET /health/live", JSON, b"", false),
            expected: b"live\n".into(),
        };
        let title = "Requests a second on the CPU, of 100 rays and for /health/live";
        compare(title, async || rate(&cpu, &exchange).await, async || rate(&cpu, &live).await)
            .await;

        let [batched, unbatched] =
            ["--backend gpu", "--backend gpu --batch-rays 1"].map(Server::start);
        let mut client = Client::connect(&unbatched.address).await;
        client.call(&Message::new("GET /v1/info", JSON, b"", false)).await;
        let adapter = serde_json::from_slice::<Value>(&client.body).unwrap()["adapter"].take();
        // A GPU's division need not give the CPU's bits, so its own are verified, and then expected.
        client.call(&exchange.message).await;
        let (plane, enter) =
            (Plane::from_raw([0.0, 1.0, 0.0], 0.0), bytemuck::pod_collect_to_vec(&client.body));
        assert!(planecast::verify::plane(&plane, &self.rays(100), &enter).passed());
        exchange.expected = client.body;
        let title = format!("Requests a second, batched and not, on {adapter}");
        compare(
            &title,
            async || rate(&batched, &exchange).await,
            async || rate(&unbatched, &exchange).await,
        )
        .await;
    }

    async fn beside(&self) {
        const RAYS: usize = 10_000_000;
        let (server, small) = (self.server().await, self.plane(100));
        for (target, huge) in
            [("the plane", self.plane(RAYS)), ("the mesh", self.nearest(RAYS, false))]
        {
            let (huge, address) = (Arc::new(huge), server.address.clone());
            let send_huge = || {
                let (huge, address) = (Arc::clone(&huge), address.clone());
                apart(async move || {
                    assert!(huge.on(&mut Client::connect(&address).await).await.unwrap())
                })
            };
            compare(
                &format!(
                    "Their 99th percentile in ms, beside 10 million rays at {target} and alone"
                ),
                async || {
                    1e3 * closed_loop(&server, &small, SMALL_CONNECTIONS, send_huge())
                        .await
                        .percentile_99()
                },
                async || {
                    1e3 * closed_loop(&server, &small, SMALL_CONNECTIONS, sleep(ROUND))
                        .await
                        .percentile_99()
                },
            )
            .await;
        }
    }

    async fn costly(&self) {
        let (server, small) = (costly::server().await, self.plane(100));
        for input in costly::all().into_iter().map(Arc::new) {
            for connections in [SMALL_CONNECTIONS, 1] {
                let send = || {
                    let (input, address) = (Arc::clone(&input), server.address.clone());
                    apart(async move || input.keep_sending(&address, ROUND).await)
                };
                compare(
                    &format!("The 99th percentile in ms of {connections} connections, beside {} and alone", input.title),
                    async || 1e3 * closed_loop(&server, &small, connections, send()).await.percentile_99(),
                    async || 1e3 * closed_loop(&server, &small, connections, sleep(ROUND)).await.percentile_99(),
                )
                .await;
            }
        }
        for input in costly::lasting() {
            let mut times = Vec::new();
            for tenths in 1..=15 {
                times.push(
                    input.time_to_stop(&server.address, tenths * Duration::from_millis(100)).await,
                );
            }
            times.sort_by(f64::total_cmp);
            println!(
                "After its client leaves, {} goes on for {:.1} ms, and at most {:.1}",
                input.title, times[7], times[14]
            );
        }
    }

    async fn game(&self) {
        const TICKS: u32 = 2000;
        let (server, level) = (Server::start("--backend cpu"), self.shapes());
        let mut live = Game::start(&server, &level).await;
        let baseline =
            std::env::var("BASELINE").map(|it| ("the baseline", Server::of(&it, "--backend cpu")));
        for (name, other) in
            [("this build", Server::start("--backend cpu"))].into_iter().chain(baseline)
        {
            let mut plain = Game::start(&other, &level).await;
            let title =
                format!("A tick in ms, with a join, a leave and lag, and without them in {name}");
            compare(
                &title,
                async || live.play(TICKS, true).await,
                async || plain.play(TICKS, false).await,
            )
            .await;
        }
        for stretch in 1..=5 {
            let (time, memory) =
                (live.play(20_000, true).await, server.resident().unwrap_or(f64::NAN));
            println!(
                "    after {} more ticks: {time:.2} ms each, and {memory:.1} MiB",
                20_000 * stretch
            );
        }
    }

    async fn overload(&self) {
        for (title, asks_first) in
            [("asking first with `Expect`", true), ("sending each body regardless", false)]
        {
            let (server, exchange) = (self.server().await, self.nearest(100_000, asks_first));
            let mut peak = 0.0_f64;
            for _ in 0..ROUNDS {
                peak = peak.max(
                    closed_loop(&server, &exchange, BULK_CONNECTIONS, sleep(ROUND)).await.rate,
                );
            }
            println!("Ten times the peak of {peak:.0} requests of 100,000 rays a second, {title}:");
            for it in open_loop(&server, &exchange, 10.0 * peak, STRETCH).await {
                let memory = it.resident.map_or("unknown".to_owned(), |it| format!("{it:.0} MiB"));
                println!(
                    "    served {:.2} of the peak, refused {:.2} and cut short {:.2}, memory {memory}",
                    it.served / peak,
                    it.refused / peak,
                    it.cut_short / peak
                );
            }
        }
    }
}
