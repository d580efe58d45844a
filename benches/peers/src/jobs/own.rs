//! planecast's entry in a job, and the check of its answers.

use planecast::verify::Reference;
use planecast::{Backend, Caster, Hit, Query, Rays, Scene, Sum, ask};

use super::batches::{Batch, Question};
use crate::error::Result;
use crate::timing::Entrant;
use crate::trial::{Found, Trial};

/// Distances agree within this share, which is far more than rounding.
const CLOSE: f32 = 1e-3;
/// The rays whose answers are verified, which for a sum is all of its rays.
const MOST_VERIFIED: usize = 20_000;

struct Own<'a> {
    scene: &'a Scene,
    rays: Rays<'a>,
    caster: Caster,
    answers: Answers,
}

enum Answers {
    Sums(Vec<Sum>),
    Any(Vec<bool>),
    Ranges(Vec<f32>),
    Nearest(Vec<Hit>),
}

impl<'a> Own<'a> {
    fn new(caster: &Caster, scene: &'a Scene, batch: &'a Batch) -> Self {
        let rays = batch.rays.as_rays();
        let answers = match batch.question {
            Question::Sums => Answers::Sums(Vec::new()),
            Question::Any => Answers::Any(vec![false; rays.len()]),
            Question::Ranges => Answers::Ranges(vec![0.0; rays.len()]),
            Question::Nearest => Answers::Nearest(vec![Hit::MISS; rays.len()]),
        };
        Self { scene, rays, caster: caster.clone(), answers }
    }
}

impl Trial for Own<'_> {
    fn run(&mut self) {
        let Self { scene, rays, caster, answers } = self;
        let outcome = match answers {
            Answers::Sums(sums) => {
                caster.sum(scene, &Query::new(), *rays).map(|it| *sums = it.into_inner())
            }
            Answers::Any(hits) => caster.cast_into(scene, ask::Any::new(), *rays, hits).map(drop),
            Answers::Ranges(all) => {
                caster.cast_into(scene, ask::Ranges::new(), *rays, all).map(drop)
            }
            Answers::Nearest(hits) => {
                caster.cast_into(scene, ask::Nearest::new(), *rays, hits).map(drop)
            }
        };
        outcome.expect("planecast casts any job");
    }

    fn read(&self, _: usize, _: &mut Vec<Found>) {}
}

pub fn on_the_cpu() -> Result<Caster> {
    Ok(Caster::builder().backend(Backend::Cpu).build()?)
}

/// `None` without the feature `gpu`.
pub fn on_a_gpu() -> Result<Option<Caster>> {
    if !cfg!(feature = "gpu") {
        return Ok(None);
    }
    let caster = Caster::builder().backend(Backend::Gpu).build()?;
    match caster.adapter() {
        Some(adapter) if !adapter.is_software() => Ok(Some(caster)),
        _ => Err("a software adapter has no GPU's speed; leave out the feature `gpu`".into()),
    }
}

pub fn entrant<'a>(caster: &Caster, scene: &'a Scene, batch: &'a Batch) -> Entrant<'a> {
    Entrant::new("planecast", Own::new(caster, scene, batch))
}

/// How many rays Embree answered otherwise, and whether `verify` passes our first answers there.
pub fn cross_check(
    caster: &Caster,
    scene: &Scene,
    batch: &Batch,
    embree: &dyn Trial,
) -> (usize, bool) {
    let (mut own, reference) = (Own::new(caster, scene, batch), Reference::new(scene));
    own.run();
    let theirs = |ray: usize| {
        let mut hits = Vec::new();
        embree.read(ray, &mut hits);
        hits.first().map_or(f32::INFINITY, |hit| hit.t)
    };
    let differs = |t: f32, ray: usize| {
        usize::from(t != theirs(ray) && (t - theirs(ray)).abs() > CLOSE * t.min(theirs(ray)))
    };
    let width =
        if let Answers::Sums(sums) = &own.answers { own.rays.len() / sums.len() } else { 1 };
    let (mut differ, mut verified, mut passed) = (0, 0, true);
    for (index, rays) in own.rays.chunks(width).enumerate() {
        let blocked = || (0..width).filter(|it| theirs(index * width + it).is_finite()).count();
        let count = match &own.answers {
            Answers::Sums(sums) => blocked().abs_diff(sums[index].hits() as usize),
            Answers::Any(hits) => blocked().abs_diff(hits[index].into()),
            Answers::Ranges(ranges) => differs(ranges[index], index),
            Answers::Nearest(hits) => {
                differs(if hits[index].is_hit() { hits[index].t() } else { f32::INFINITY }, index)
            }
        };
        differ += count;
        if count > 0 && verified < MOST_VERIFIED {
            let one = index..index + 1;
            let report = match &own.answers {
                Answers::Sums(sums) => reference.check(ask::Sums::new(), rays, &sums[one]),
                Answers::Any(hits) => reference.check(ask::Any::new(), rays, &hits[one]),
                Answers::Ranges(ranges) => reference.check(ask::Ranges::new(), rays, &ranges[one]),
                Answers::Nearest(hits) => reference.check(ask::Nearest::new(), rays, &hits[one]),
            };
            if !report.passed() {
                eprintln!("from ray {}: {report}", index * width);
            }
            (verified, passed) = (verified + width, passed && report.passed());
        }
    }
    (differ, passed)
}
