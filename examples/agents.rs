//! A simulation in which every agent casts a few rays of its own on each tick.
//!
//! No agent knows of the others' casts: each awaits its own, and the service gathers them.
//!
//!     cargo run --release --example agents

use std::f32::consts::{FRAC_1_SQRT_2, TAU};
use std::time::Instant;

use futures::future::try_join_all;
use planecast::{Backend, Error, Plane, Query, Ray, Rect, Scene, Service, Transform};

const AGENTS: usize = 1000;
const TICKS: usize = 100;
/// The distance from the arena's centre to its walls.
const ARENA: f32 = 20.0;
const STEP: f32 = 0.5;
/// The angles from an agent's heading at which it looks for room.
const WHISKERS: [f32; 5] = [0.0, -0.6, 0.6, -1.8, 1.8];
const WHISKER_LENGTH: f32 = 3.0;

struct Agent {
    position: [f32; 3],
    heading: f32,
    ticks_in_sight: usize,
}

impl Agent {
    fn whisker(&self, angle: f32) -> Ray {
        let (sin, cos) = (self.heading + angle).sin_cos();
        Ray::new(self.position, [cos, 0.0, sin])
    }

    /// Walks where there is most room, and looks for the beacon at the arena's centre.
    async fn tick(&mut self, service: &Service, scene: &Scene) -> Result<(), Error> {
        let whiskers = WHISKERS.map(|angle| self.whisker(angle));
        let hits =
            service.nearest(scene, &Query::new().with_t_max(WHISKER_LENGTH), whiskers).await?;
        let room =
            |index: usize| if hits[index].is_hit() { hits[index].t() } else { WHISKER_LENGTH };
        let best = (0..WHISKERS.len()).fold(0, |a, b| if room(b) > room(a) { b } else { a });
        self.heading += WHISKERS[best];
        if room(best) > 2.0 * STEP {
            self.position = whiskers[best].point_at(STEP);
        }

        // The direction is not normalised, so the beacon is at t = 1 for everyone. With one query
        // for all, these requests share a dispatch.
        let to_beacon = Ray::from_raw(self.position, self.position.map(|x| -x));
        let blocked = service.any(scene, &Query::new().with_t_max(1.0), [to_beacon]).await?;
        self.ticks_in_sight += usize::from(!blocked[0]);
        Ok(())
    }
}

/// Four walls, and screens that stand about between them.
fn arena(random: &mut fastrand::Rng) -> Result<Scene, Error> {
    let mut scene = Scene::new();
    for inwards in [[1.0, 0.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.0, -1.0]] {
        scene.add(Plane::from_raw(inwards, ARENA))?;
    }
    let quarter_turn = [0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2];
    for _ in 0..60 {
        let place = Transform::at(somewhere(random));
        let place = if random.bool() { place.with_rotation(quarter_turn) } else { place };
        scene.add(Rect::new([3.0, 2.0]).with_transform(place))?;
    }
    Ok(scene)
}

fn somewhere(random: &mut fastrand::Rng) -> [f32; 3] {
    [0.9, 0.0, 0.9].map(|spread| spread * ARENA * (2.0 * random.f32() - 1.0))
}

fn main() -> Result<(), Error> {
    // `Backend::Auto` would keep work as light as this on the CPU.
    let service = Service::builder().backend(Backend::Gpu).build().or_else(|_| Service::new())?;
    let mut random = fastrand::Rng::with_seed(1);
    let mut scene = arena(&mut random)?;
    let gate = scene.add(Rect::new([8.0, 2.0]))?;
    let spawn = |_| Agent {
        position: somewhere(&mut random),
        heading: TAU * random.f32(),
        ticks_in_sight: 0,
    };
    let mut agents: Vec<Agent> = (0..AGENTS).map(spawn).collect();

    let start = Instant::now();
    for tick in 0..TICKS {
        // Only this one shape is sent to the device again.
        scene.set_transform(gate, Transform::at([10.0 * (tick as f32 / 10.0).sin(), 0.0, 2.0]))?;
        let ticks = agents.iter_mut().map(|agent| agent.tick(&service, &scene));
        // Any executor will do.
        pollster::block_on(try_join_all(ticks))?;
    }
    let per_tick = start.elapsed() / TICKS as u32;

    let device = service.adapter().map_or("the CPU".to_owned(), |adapter| adapter.to_string());
    let in_sight: usize = agents.iter().map(|agent| agent.ticks_in_sight).sum();
    let counters = service.counters();
    println!("{AGENTS} agents, {TICKS} ticks, {per_tick:.1?} a tick on {device}");
    println!("{} requests in {} batches", counters.requests(), counters.batches());
    println!("the beacon was in sight {}% of the time", 100 * in_sight / (AGENTS * TICKS));
    assert!(agents.iter().all(|agent| agent.position.iter().all(|x| x.abs() < ARENA)));
    Ok(())
}
