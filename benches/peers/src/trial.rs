//! What is timed, and how its answers are read afterwards.

use std::sync::Arc;

use rayon::prelude::*;

/// Rays in one of rayon's tasks, which rayon joins into longer runs. A multiple of every packet.
pub const BLOCK: usize = 1024;

/// A hit on the plane, rectangle or triangle of this index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Found {
    pub t: f32,
    pub index: u32,
}

impl Found {
    pub const MISS: Self = Self { t: f32::INFINITY, index: u32::MAX };
    /// Stands for a hit whose place is not known.
    pub const SOME_HIT: Self = Self { t: 0.0, index: 0 };
}

pub trait Trial: Sync {
    /// Casts every ray.
    fn run(&mut self);

    /// Appends the last run's hits of one ray, nearest first.
    fn read(&self, ray: usize, hits: &mut Vec<Found>);
}

/// What is stored for a ray that has at most one hit.
pub trait Answer: Copy + Send + Sync {
    const MISS: Self;

    fn found(self) -> Option<Found>;
}

impl Answer for Found {
    const MISS: Self = Found::MISS;

    fn found(self) -> Option<Found> {
        (self.index != u32::MAX).then_some(self)
    }
}

/// Whether there is any hit.
impl Answer for bool {
    const MISS: Self = false;

    fn found(self) -> Option<Found> {
        self.then_some(Found::SOME_HIT)
    }
}

/// The distance to the only plane.
impl Answer for f32 {
    const MISS: Self = 0.0;

    fn found(self) -> Option<Found> {
        (self > 0.0).then_some(Found { t: self, index: 0 })
    }
}

/// A peer's rays, in its own form, and room for its nearest hits.
pub struct Nearest<Rays, A, Cast> {
    rays: Arc<[Rays]>,
    /// The rays in each item of `rays`.
    width: usize,
    answers: Vec<A>,
    cast: Cast,
}

impl<Rays, A: Answer, Cast: Fn(&[Rays], &mut [A])> Nearest<Rays, A, Cast> {
    /// `cast` is given a block of packets of `width` rays, and their answers to fill.
    pub fn new(rays: Arc<[Rays]>, width: usize, cast: Cast) -> Self {
        Self { answers: vec![A::MISS; rays.len() * width], rays, width, cast }
    }
}

pub fn ray_by_ray<Ray: Send + Sync, A: Answer>(
    rays: Arc<[Ray]>,
    cast: impl Fn(&Ray) -> A + Sync,
) -> impl Trial {
    Nearest::new(rays, 1, move |rays: &[Ray], answers: &mut [A]| {
        for (ray, answer) in rays.iter().zip(answers) {
            *answer = cast(ray);
        }
    })
}

impl<Rays, A, Cast> Trial for Nearest<Rays, A, Cast>
where
    Rays: Send + Sync,
    A: Answer,
    Cast: Fn(&[Rays], &mut [A]) + Sync,
{
    fn run(&mut self) {
        let blocks = self.rays.par_chunks(BLOCK / self.width);
        let blocks = blocks.zip(self.answers.par_chunks_mut(BLOCK));
        blocks.for_each(|(rays, answers)| (self.cast)(rays, answers));
    }

    fn read(&self, ray: usize, hits: &mut Vec<Found>) {
        hits.extend(self.answers[ray].found());
    }
}

/// A trial on rays in another order. `places` has the place of each ray there.
pub struct Regrouped<'a> {
    pub rays: Box<dyn Trial + 'a>,
    pub places: Arc<[usize]>,
}

impl Trial for Regrouped<'_> {
    fn run(&mut self) {
        self.rays.run();
    }

    fn read(&self, ray: usize, hits: &mut Vec<Found>) {
        self.rays.read(self.places[ray], hits);
    }
}
