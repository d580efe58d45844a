//! A game's tick: every capsule moves, and then looks at another, past its own body.
//!
//! A run is a whole lap of ticks, so that a tree's rare and costly repairs are paid for too.

use std::f32::consts::TAU;
use std::sync::Arc;

use parry3d::math::{Pose, Vector};
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use parry3d::query::{self, RayCast};
use parry3d::shape::Capsule;
use planecast::verify::Reference;
use planecast::{
    Backend, Caster, Collider, Hit, Query, Ray, RayFilter, Rays, Scene, ShapeId, Transform, ask,
};
use rayon::prelude::*;

use crate::check::Tally;
use crate::embree::{Capsules, Embree};
use crate::error::Result;
use crate::input::Workload;
use crate::peer::Peer;
use crate::report::Row;
use crate::timing::{self, Entrant};
use crate::trial::{Found, Trial};

pub const AGENTS: usize = 5000;
const TICKS: usize = 128;
const RADIUS: f32 = 0.4;
const HALF_SHAFT: f32 = 0.5;
/// Agents start 5 m apart, and walk in circles at 3 m/s and 30 ticks a second.
const SPACING: f32 = 5.0;
const STEP: f32 = 0.1;
/// How far the other may start from the one who looks, on each axis, in places.
const SIGHT: isize = 6;
/// How near a surface a line may pass and yet be judged either way. parry3d finds hits by iteration.
const GRAZE: f32 = 0.005;
const RAYS_IN_A_TASK: usize = 256;

type Point = [f32; 3];

struct Crowd {
    /// Where each agent is on each tick. The last leads back to the first.
    ticks: Vec<Vec<Point>>,
    /// Whom each looks at.
    others: Vec<usize>,
}

impl Crowd {
    fn new(agents: usize) -> Self {
        let (mut random, side) = (fastrand::Rng::with_seed(1), agents.isqrt());
        let mut places: Vec<usize> = (0..agents).collect();
        // Ids say nothing of where agents are.
        random.shuffle(&mut places);
        let mut at_place = vec![0; agents];
        places.iter().enumerate().for_each(|(agent, &place)| at_place[place] = agent);
        let other = |&place: &usize| {
            let [x, z] = [(); 2].map(|()| random.isize(1..=SIGHT) * [-1, 1][random.usize(..2)]);
            let column = ((place % side) as isize + x).clamp(0, side as isize - 1) as usize;
            let row = ((place / side) as isize + z).clamp(0, (agents / side) as isize - 1) as usize;
            at_place[if row * side + column == place {
                (place + side) % agents
            } else {
                row * side + column
            }]
        };
        let others = places.iter().map(other).collect();
        let circle = |&place: &usize| {
            let centre =
                [place % side, place / side].map(|at| SPACING * (at as f32 + random.f32()));
            (centre, TAU * random.f32(), if random.bool() { TAU } else { -TAU })
        };
        let circles: Vec<([f32; 2], f32, f32)> = places.iter().map(circle).collect();
        let tick = |tick: usize| {
            let on_circle = |&([x, z], phase, turn): &([f32; 2], f32, f32)| {
                let ((sin, cos), reach) = (
                    (phase + turn * tick as f32 / TICKS as f32).sin_cos(),
                    STEP * TICKS as f32 / TAU,
                );
                [x + reach * cos, 0.0, z + reach * sin]
            };
            circles.iter().map(on_circle).collect()
        };
        Self { ticks: (0..TICKS).map(tick).collect(), others }
    }

    /// A unit ray, and its length.
    fn sight(&self, positions: &[Point], agent: usize) -> (Ray, f32) {
        let [from, to] = [agent, self.others[agent]].map(|it| Vector::from(positions[it]));
        let (direction, length) = (to - from).normalize_and_length();
        (Ray::from_raw(from.to_array(), direction.to_array()), length)
    }
}

/// Moves the agents, and finds the first hit of each one's line of sight.
trait Game: Sync {
    fn tick(&mut self, crowd: &Crowd, positions: &[Point]);
    fn found(&self, agent: usize) -> Found;
}

struct Lap<G>(Arc<Crowd>, G);

impl<G: Game> Trial for Lap<G> {
    fn run(&mut self) {
        self.0.ticks.iter().for_each(|positions| self.1.tick(&self.0, positions));
    }

    fn read(&self, agent: usize, hits: &mut Vec<Found>) {
        hits.extend(Some(self.1.found(agent)).filter(|it| it.index != u32::MAX));
    }
}

struct Own {
    scene: Scene,
    caster: Caster,
    filters: Vec<RayFilter>,
    segments: Vec<[Point; 2]>,
    hits: Vec<Hit>,
}

impl Own {
    fn new(positions: &[Point]) -> Result<Self> {
        let (mut scene, mut filters) = (Scene::new(), Vec::new());
        let body = Collider::Capsule { radius: RADIUS, height: 2.0 * (HALF_SHAFT + RADIUS) };
        for &position in positions {
            filters.push(
                RayFilter::new().with_ignore(scene.add(body.placed(Transform::at(position)))?),
            );
        }
        let (caster, hits) =
            (Caster::builder().backend(Backend::Cpu).build()?, vec![Hit::MISS; positions.len()]);
        Ok(Self { scene, caster, filters, segments: Vec::new(), hits })
    }
}

impl Game for Own {
    fn tick(&mut self, crowd: &Crowd, positions: &[Point]) {
        let moves: Vec<_> =
            (0..).zip(positions).map(|(id, &at)| (ShapeId::new(id), Transform::at(at))).collect();
        self.scene.set_transforms(&moves).expect("the moves are valid");
        self.segments = positions
            .iter()
            .zip(&crowd.others)
            .map(|(&at, &other)| [at, positions[other]])
            .collect();
        let rays =
            Rays::segments(&self.segments).with_filters(&self.filters).expect("each has one");
        self.caster
            .cast_into(&self.scene, ask::Nearest::new(), rays, &mut self.hits)
            .expect("the cast is valid");
    }

    fn found(&self, agent: usize) -> Found {
        let hit = self.hits[agent];
        hit.shape().map_or(Found::MISS, |id| Found { t: hit.t(), index: id.index() })
    }
}

struct Parry {
    bvh: Bvh,
    workspace: BvhWorkspace,
    optimizes: bool,
    poses: Vec<Pose>,
    found: Vec<Found>,
}

impl Parry {
    fn new(positions: &[Point], strategy: BvhBuildStrategy, optimizes: bool) -> Self {
        let poses: Vec<_> = positions.iter().map(|&at| Pose::from_translation(at.into())).collect();
        let boxes: Vec<_> =
            poses.iter().map(|pose| Capsule::new_y(HALF_SHAFT, RADIUS).aabb(pose)).collect();
        let (bvh, found) = (Bvh::from_leaves(strategy, &boxes), vec![Found::MISS; poses.len()]);
        Self { bvh, workspace: BvhWorkspace::default(), optimizes, poses, found }
    }
}

impl Game for Parry {
    fn tick(&mut self, crowd: &Crowd, positions: &[Point]) {
        let (Self { bvh, workspace, optimizes, poses, found }, body) =
            (self, Capsule::new_y(HALF_SHAFT, RADIUS));
        for ((leaf, pose), &position) in (0..).zip(poses.iter_mut()).zip(positions) {
            *pose = Pose::from_translation(position.into());
            bvh.insert_or_update_partially(body.aabb(pose), leaf, 0.0);
        }
        bvh.refit(workspace);
        if *optimizes {
            bvh.optimize_incremental(workspace);
        }
        found.par_iter_mut().enumerate().with_min_len(RAYS_IN_A_TASK).for_each(|(agent, found)| {
            let (ray, length) = crowd.sight(positions, agent);
            let ray = query::Ray::new(ray.origin().into(), ray.direction().into());
            let test = |leaf: u32, best: f32| {
                (leaf as usize != agent)
                    .then(|| body.cast_ray(&poses[leaf as usize], &ray, best, false))?
            };
            *found = bvh
                .cast_ray(&ray, length, test)
                .map_or(Found::MISS, |(index, t)| Found { t, index });
        });
    }

    fn found(&self, agent: usize) -> Found {
        self.found[agent]
    }
}

impl Game for (Capsules<'_>, Vec<Found>) {
    fn tick(&mut self, crowd: &Crowd, positions: &[Point]) {
        self.0.place(
            positions
                .iter()
                .map(|&[x, y, z]| [-HALF_SHAFT, HALF_SHAFT].map(|end| [x, y + end, z, RADIUS])),
        );
        self.1.par_iter_mut().enumerate().with_min_len(RAYS_IN_A_TASK).for_each(
            |(agent, found)| {
                let (ray, length) = crowd.sight(positions, agent);
                *found = self.0.nearest_past(&ray, length, agent as u32);
            },
        );
    }

    fn found(&self, agent: usize) -> Found {
        self.1[agent]
    }
}

pub fn rows(agents: usize, peers: &[Peer], embree: Option<&Embree>) -> Result<Vec<Row>> {
    if agents < 100 {
        return Err("`moving` needs at least 100 agents; raise --rays".into());
    }
    let crowd = Arc::new(Crowd::new(agents));
    let start = &crowd.ticks[TICKS - 1];
    let mut teams = vec![vec![Entrant::new("CPU backend", Lap(crowd.clone(), Own::new(start)?))]];
    for &peer in peers {
        let mut team = Vec::new();
        for choice in [false, true] {
            if let Some(embree) = embree.filter(|_| peer.is_embree()) {
                let capsules = embree.capsules(agents, peer == Peer::EmbreeRobust, choice)?;
                let setting =
                    if choice { "round curves, refitted" } else { "round curves, low quality" };
                team.push(Entrant::new(
                    setting,
                    Lap(crowd.clone(), (capsules, vec![Found::MISS; agents])),
                ));
                continue;
            }
            for (name, strategy) in crate::parry::STRATEGIES {
                let setting =
                    format!("{name} Bvh, refitted{}", if choice { " and optimised" } else { "" });
                team.push(Entrant::new(
                    setting,
                    Lap(crowd.clone(), Parry::new(start, strategy, choice)),
                ));
            }
        }
        teams.push(team);
    }
    let fastest = timing::race(teams);
    let (own, others) = fastest.split_first().expect("planecast always runs");
    let row = |(&peer, other): (&Peer, &Entrant<'_>)| {
        Ok(Row {
            workload: Workload::Moving,
            rays: agents,
            peer,
            setting: other.setting.clone(),
            own_seconds: own.median_seconds() / TICKS as f64,
            peer_seconds: other.median_seconds() / TICKS as f64,
            tally: Some(compare(&crowd, &*own.trial, &*other.trial)?),
        })
    };
    peers.iter().zip(others).map(row).collect()
}

/// On the last tick. planecast's answers must be those of a new scene, and pass `verify`.
fn compare(crowd: &Crowd, own: &dyn Trial, other: &dyn Trial) -> Result<Tally> {
    let positions = &crowd.ticks[TICKS - 1];
    let (mut fresh, mut tally) = (Own::new(positions)?, Tally::default());
    fresh.tick(crowd, positions);
    let rays = Rays::segments(&fresh.segments).with_filters(&fresh.filters)?;
    let is_verified =
        Reference::new(&fresh.scene).nearest(&Query::new(), rays, &fresh.hits).passed();
    for agent in 0..positions.len() {
        let [ours, theirs] = [own, other].map(|trial| {
            let mut hits = Vec::new();
            trial.read(agent, &mut hits);
            hits.pop().unwrap_or(Found::MISS)
        });
        let (ray, _) = crowd.sight(positions, agent);
        let offset = |found: &Found| {
            Some(Vector::from(*positions.get(found.index as usize)?) - Vector::from(ray.origin()))
        };
        let mut offsets = [ours, theirs].into_iter().filter_map(|it| offset(&it));
        let grazes =
            |offset: Vector| (offset.cross(ray.direction().into()).length() - RADIUS).abs() < GRAZE;
        *if !is_verified || ours != fresh.found(agent) {
            &mut tally.unexplained
        } else if ours.index == theirs.index
            && (ours == theirs || (ours.t - theirs.t).abs() < GRAZE)
        {
            &mut tally.agreed
        } else if (ours.t - theirs.t).abs() < GRAZE
            || offsets.any(|it| grazes(it) || it.length() < RADIUS + GRAZE)
        {
            &mut tally.by_rule
        } else {
            &mut tally.unexplained
        } += 1;
    }
    Ok(tally)
}
