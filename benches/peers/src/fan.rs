//! The sun study: planecast sums a fan, and Embree tests the same rays, ready-made, for occlusion.

use std::array::from_fn;
use std::sync::Arc;

use planecast::verify::Reference;
use planecast::{Backend, Caster, FanDirections, FanOrigin, Query, Rays, Sum};

use crate::check::Tally;
use crate::embree::{self, Embree};
use crate::error::Result;
use crate::input::Input;
use crate::peer::Peer;
use crate::timing::Entrant;
use crate::trial::{Found, Regrouped, Trial};

/// The directions of the fan.
fn width(input: &Input) -> usize {
    input.rays.iter().take_while(|ray| ray.origin() == input.rays[0].origin()).count()
}

/// Each trial of this workload reads out one [`Found::SOME_HIT`] for each hit of an *origin*.
struct Own<'a> {
    input: &'a Input,
    caster: Caster,
    sums: Vec<Sum>,
}

pub fn own_entrant(input: &Input) -> Result<Entrant<'_>> {
    let caster = Caster::builder().backend(Backend::Cpu).build()?;
    Ok(Entrant::new("CPU backend", Own { input, caster, sums: Vec::new() }))
}

impl Trial for Own<'_> {
    fn run(&mut self) {
        let sums = self.caster.sum(&self.input.scene, &Query::new(), self.input.own_rays());
        self.sums = sums.expect("the CPU backend casts any built-in workload").into_inner();
    }

    fn read(&self, origin: usize, hits: &mut Vec<Found>) {
        hits.extend((0..self.sums[origin].hits()).map(|_| Found::SOME_HIT));
    }
}

/// Embree is given the rays in either order, and is not charged for adding up its answers.
pub fn embree_entrants<'a>(
    embree: &'a Embree,
    input: &Input,
    peer: Peer,
) -> Result<Vec<Entrant<'a>>> {
    let (width, mut entrants) = (width(input), Vec::new());
    let height = input.rays.len() / width;
    for (order, steps) in [("by origin", [width, 1]), ("by direction", [1, height])] {
        let places =
            |origin| (0..width).map(|column| origin * steps[0] + column * steps[1]).collect();
        let (places, mut rays): (Arc<[Vec<usize>]>, _) =
            ((0..height).map(places).collect(), input.rays.clone());
        places.iter().flatten().zip(&input.rays).for_each(|(&place, &ray)| rays[place] = ray);
        for entrant in embree::entrants(embree, input, &rays, peer == Peer::EmbreeRobust)? {
            let trial = Regrouped { rays: entrant.trial, places: Arc::clone(&places) };
            entrants.push(Entrant::new(format!("{}, {order}", entrant.setting), trial));
        }
    }
    Ok(entrants)
}

/// Where two counts differ, all the rays of that origin share `verify`'s verdict on both.
pub fn compare(input: &Input, own: &dyn Trial, other: &dyn Trial) -> Result<Tally> {
    let (width, reference) = (width(input), Reference::new(&input.scene));
    let directions = input.rays[..width].iter().map(|ray| ray.direction());
    let directions = directions.map(|it| from_fn(|i| it.get(i).copied().unwrap_or(1.0)));
    let (directions, mut tally) =
        (FanDirections::from_raw(directions.collect())?, Tally::default());
    for (origin, rays) in input.rays.chunks_exact(width).enumerate() {
        let counts = [own, other].map(|trial| {
            let mut hits = Vec::new();
            trial.read(origin, &mut hits);
            Sum::new(hits.len() as u32, hits.len() as f32)
        });
        let origins = [FanOrigin::at(rays[0].origin())];
        let fan = Rays::fan(&origins, &directions)?;
        *match counts {
            [ours, theirs] if ours == theirs => &mut tally.agreed,
            _ if counts.iter().all(|&sum| reference.sum(&Query::new(), fan, &[sum]).passed()) => {
                &mut tally.borderline
            }
            _ => &mut tally.unexplained,
        } += width;
    }
    Ok(tally)
}
