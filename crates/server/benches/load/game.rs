//! A game's ticks: everyone moves, and everyone shoots.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use bytemuck::{cast_slice, pod_collect_to_vec};
use planecast::{Hit, Ray};
use serde_json::{Value, json};

use crate::client::{BINARY, Client, JSON, Message, Server};

const PLAYERS: usize = 200;
const LAG: usize = 6;

pub struct Game {
    client: Client,
    /// For each of the last ticks, its version and the id in each place. The last is the current one.
    past: VecDeque<(u64, Vec<u32>)>,
    tick: usize,
}

/// Each place has a lane of its own, above the level.
fn position(place: usize, tick: usize) -> [f32; 3] {
    [(place % 20 * 24 + tick % 16) as f32 + 0.123, 50.0, (place / 20 * 3) as f32 + 0.456]
}

fn player(place: usize, tick: usize) -> Value {
    json!({"type": "capsule", "radius": 0.4, "height": 1.8, "position": position(place, tick)})
}

impl Game {
    pub async fn start(server: &Server, level: &[Value]) -> Self {
        let mut client = Client::connect(&server.address).await;
        let shapes = Vec::from_iter((0..PLAYERS).map(|it| player(it, 0)).chain(level.to_vec()));
        let body = json!({"shapes": shapes}).to_string();
        assert_eq!(
            client.call(&Message::new("PUT /v1/scenes/s", JSON, body.as_bytes(), false)).await,
            201
        );
        Self { past: [(client.version, (0..PLAYERS as u32).collect())].into(), client, tick: 0 }
    }

    /// The mean time of so many ticks, in ms.
    pub async fn play(&mut self, ticks: u32, is_live: bool) -> f64 {
        let mut taken = Duration::ZERO;
        for _ in 0..ticks {
            taken += self.tick(is_live).await;
        }
        1e3 * (taken / ticks).as_secs_f64()
    }

    /// One that `is_live` also has a join and a leave, and shoots in an earlier version. Gives the time
    /// of its two requests.
    async fn tick(&mut self, is_live: bool) -> Duration {
        self.tick += 1;
        let (tick, mut ids) = (self.tick, self.past[self.past.len() - 1].1.clone());
        let moves = ids
            .iter()
            .enumerate()
            .map(|(place, id)| json!({"id": id, "position": position(place, tick)}));
        let mut edit = json!({"shapes": Vec::from_iter(moves)});
        if is_live {
            (edit["add"], edit["remove"]) =
                (json!([player(tick % PLAYERS, tick)]), json!([ids[tick % PLAYERS]]));
        }
        let mut taken = self
            .call(Message::new("PATCH /v1/scenes/s", JSON, edit.to_string().as_bytes(), false))
            .await;
        if is_live {
            let answer: Value = serde_json::from_slice(&self.client.body).unwrap();
            ids[tick % PLAYERS] = answer["added"][0].as_u64().unwrap() as u32;
        }
        self.past.push_back((self.client.version, ids));
        self.past.drain(..self.past.len().saturating_sub(if is_live { LAG + 1 } else { 1 }));

        let ((version, targets), then) = (self.past[0].clone(), tick + 1 - self.past.len());
        let shot = |place| {
            let [x, y, z] = position(place, then);
            Ray::new([x, y + 9.0, z], [0.0, -1.0, 0.0])
        };
        let line = format!(
            "POST /v1/scenes/s/nearest{}",
            if is_live { format!("?version={version}") } else { String::new() }
        );
        taken += self
            .call(Message::new(
                &line,
                BINARY,
                cast_slice(&Vec::from_iter((0..PLAYERS).map(shot))),
                false,
            ))
            .await;
        let hits: Vec<Hit> = pod_collect_to_vec(&self.client.body);
        assert!(hits.iter().map(|it| it.shape().unwrap().index()).eq(targets));
        taken
    }

    async fn call(&mut self, message: Message) -> Duration {
        let start = Instant::now();
        assert_eq!(self.client.call(&message).await, 200);
        start.elapsed()
    }
}
