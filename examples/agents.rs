//! A game server's tick: capsules walk about an arena, and each looks for the one that it follows.
//!
//! No agent knows of the others' casts. Each awaits its own, and the service gathers them.
//!
//!     cargo run --release --example agents

use std::f32::consts::TAU;
use std::time::Instant;

use futures::future::try_join_all;
use planecast::{
    Check, Collider, Error, OwnedRays, Plane, Query, Ray, RayFilter, Scene, Service, ShapeId,
    Transform,
};

const AGENTS: usize = 1000;
const TICKS: usize = 100;
const BODY: Collider = Collider::Capsule { radius: 0.4, height: 1.8 };
/// The distance from the arena's centre to its walls.
const ARENA: f32 = 60.0;
const STEP: f32 = 0.2;
/// The angles from an agent's heading at which it feels for room.
const WHISKERS: [f32; 5] = [0.0, -0.6, 0.6, -1.8, 1.8];
const WHISKER_LENGTH: f32 = 2.0;

#[derive(Clone, Copy)]
struct Agent {
    body: ShapeId,
    position: [f32; 3],
    heading: f32,
}

impl Agent {
    /// The line starts inside this agent's body, and ends inside the other's.
    async fn sees(&self, other: &Self, service: &Service, scene: &Scene) -> Result<bool, Error> {
        let past_itself = RayFilter::new().with_ignore(self.body);
        let sight = OwnedRays::segments(vec![[self.position, other.position]])
            .with_filters(vec![past_itself])?;
        let hits = service.nearest(scene, &Query::new(), sight).await?;
        Ok(hits[0].shape() == Some(other.body))
    }

    /// Walks where there is most room. A few short rays are quickest on the caller's own thread.
    fn walk(&mut self, scene: &Scene) -> Result<(), Error> {
        let query = Query::new().with_t_max(WHISKER_LENGTH);
        let mut best: Option<(f32, f32, Ray)> = None;
        for heading in WHISKERS.map(|angle| self.heading + angle) {
            let whisker = Ray::new(self.position, [heading.cos(), 0.0, heading.sin()]);
            let hit = scene.raycast(&whisker, &query, |id, _| id != self.body)?;
            let room = hit.map_or(WHISKER_LENGTH, |hit| hit.t());
            if best.is_none_or(|(most, ..)| room > most) {
                best = Some((room, heading, whisker));
            }
        }
        if let Some((room, heading, whisker)) = best {
            self.heading = heading;
            self.position = whisker.point_at(if room > 3.0 * STEP { STEP } else { 0.0 });
        }
        Ok(())
    }
}

/// Four walls, and crates that stand about between them.
fn arena(random: &mut fastrand::Rng) -> Result<Scene, Error> {
    let mut scene = Scene::new();
    for inwards in [[1.0, 0.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.0, -1.0]] {
        scene.add(Plane::from_raw(inwards, ARENA))?;
    }
    for _ in 0..60 {
        let place = Transform::at(somewhere(random)).with_rotation([0.0, random.f32(), 0.0, 1.0]);
        scene.add(Collider::Box { size: [3.0, 2.0, 1.0] }.placed(place))?;
    }
    Ok(scene)
}

fn somewhere(random: &mut fastrand::Rng) -> [f32; 3] {
    [0.9, 0.0, 0.9].map(|spread| spread * ARENA * (2.0 * random.f32() - 1.0))
}

fn main() -> Result<(), Error> {
    let service = Service::builder().check(Check::Sampled(1)).build()?;
    let mut random = fastrand::Rng::with_seed(1);
    let (mut scene, mut agents) = (arena(&mut random)?, Vec::new());
    for _ in 0..AGENTS {
        let (position, heading) = (somewhere(&mut random), TAU * random.f32());
        agents.push(Agent {
            body: scene.add(BODY.placed(Transform::at(position)))?,
            position,
            heading,
        });
    }

    let (start, mut sightings) = (Instant::now(), 0);
    for _ in 0..TICKS {
        let leaders: Vec<Agent> = agents.iter().cycle().skip(1).take(AGENTS).copied().collect();
        let looks =
            agents.iter().zip(&leaders).map(|(agent, leader)| agent.sees(leader, &service, &scene));
        // Any executor will do.
        let sees = pollster::block_on(try_join_all(looks))?;

        for ((agent, leader), sees) in agents.iter_mut().zip(leaders).zip(sees) {
            if sees {
                let [x, _, z] = [0, 1, 2].map(|i| leader.position[i] - agent.position[i]);
                (agent.heading, sightings) = (z.atan2(x), sightings + 1);
            }
            agent.walk(&scene)?;
        }
        let moves: Vec<_> = agents.iter().map(|it| (it.body, Transform::at(it.position))).collect();
        scene.set_transforms(&moves)?;
    }
    let per_tick = start.elapsed() / TICKS as u32;

    let device = service.adapter().map_or("the CPU".to_owned(), |adapter| adapter.to_string());
    let counters = service.counters();
    println!("{AGENTS} agents, {TICKS} ticks, {per_tick:.1?} a tick on {device}");
    println!(
        "{} requests in {} batches, with {} wrong rays",
        counters.requests(),
        counters.batches(),
        counters.wrong_rays()
    );
    println!("an agent saw its leader {}% of the time", 100 * sightings / (AGENTS * TICKS));
    assert!(agents.iter().all(|agent| agent.position.iter().all(|x| x.abs() < ARENA)));
    Ok(())
}
