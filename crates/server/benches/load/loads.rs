//! Clients that wait for each answer, and clients that do not.

use std::cell::{Cell, RefCell};
use std::io;
use std::time::{Duration, Instant};

use futures::future::join_all;
use futures::stream::{FuturesUnordered, StreamExt};

use crate::client::{Client, Message, Server};

/// What is sent, and the body that must come back.
pub struct Exchange {
    pub message: Message,
    pub expected: Vec<u8>,
}

impl Exchange {
    /// Whether it was served, and not refused.
    pub async fn on(&self, client: &mut Client) -> io::Result<bool> {
        let status = client.try_call(&self.message).await?;
        assert!(
            status == 503 || (status == 200 && client.body == self.expected),
            "{status}, or wrong"
        );
        Ok(status == 200)
    }
}

pub struct Outcome {
    /// Requests a second.
    pub rate: f64,
    /// In seconds, and sorted.
    latencies: Vec<f64>,
}

impl Outcome {
    pub fn percentile_99(&self) -> f64 {
        self.latencies[self.latencies.len() * 99 / 100]
    }
}

/// Each of `connections` asks again as soon as it is answered, until `during` has ended.
pub async fn closed_loop(
    server: &Server,
    exchange: &Exchange,
    connections: usize,
    during: impl Future,
) -> Outcome {
    let mut clients = join_all((0..connections).map(|_| Client::connect(&server.address))).await;
    let (is_over, start) = (Cell::new(false), Instant::now());
    let ask = async |client: &mut Client| {
        let mut latencies = Vec::new();
        while latencies.is_empty() || !is_over.get() {
            let sent = Instant::now();
            assert!(exchange.on(client).await.unwrap(), "it was refused");
            latencies.push(sent.elapsed().as_secs_f64());
        }
        latencies
    };
    let end = async {
        during.await;
        is_over.set(true);
    };
    let (latencies, ()) = tokio::join!(join_all(clients.iter_mut().map(&ask)), end);
    let mut latencies = latencies.concat();
    let rate = latencies.len() as f64 / start.elapsed().as_secs_f64();
    latencies.sort_by(f64::total_cmp);
    Outcome { rate, latencies }
}

/// One stretch of an overload.
pub struct Stretch {
    /// Each a second.
    pub served: f64,
    pub refused: f64,
    /// Those whose connection ended with no response.
    pub cut_short: f64,
    /// The server's, in MiB, at the end.
    pub resident: Option<f64>,
}

/// Sends `rate` requests a second whatever becomes of them, for each of three stretches of `time`.
pub async fn open_loop(
    server: &Server,
    exchange: &Exchange,
    rate: f64,
    time: Duration,
) -> Vec<Stretch> {
    let (idle, counts) = (RefCell::new(Vec::<Client>::new()), [0; 3].map(Cell::new));
    let send = async || {
        let kept = idle.borrow_mut().pop();
        let mut client = match kept {
            Some(client) => client,
            None => Client::connect(&server.address).await,
        };
        let outcome = exchange.on(&mut client).await.ok();
        counts[outcome.map_or(2, usize::from)].update(|count| count + 1);
        idle.borrow_mut().extend((outcome.is_some() && client.is_open).then_some(client));
    };
    let (mut under_way, mut stretches) = (FuturesUnordered::new(), Vec::new());
    let mut ticks = tokio::time::interval(Duration::from_millis(5));
    for _ in 0..3 {
        let (start, mut sent) = (Instant::now(), 0);
        while start.elapsed() < time {
            tokio::select! {
                Some(()) = under_way.next() => {}
                _ = ticks.tick() => {
                    let due = (rate * start.elapsed().as_secs_f64()) as usize;
                    under_way.extend((sent..due).map(|_| send()));
                    sent = due;
                }
            }
        }
        let [refused, served, cut_short] =
            counts.each_ref().map(|it| f64::from(it.take()) / time.as_secs_f64());
        stretches.push(Stretch { served, refused, cut_short, resident: server.resident() });
    }
    while under_way.next().await.is_some() {}
    stretches
}
