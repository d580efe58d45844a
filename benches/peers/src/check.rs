//! Holds a peer's answers against planecast's, ray by ray.

use planecast::verify::{Reference, Report};
use planecast::{Hit, HitLists, Query, Ray};
use rayon::prelude::*;

use crate::input::{Input, Workload};
use crate::peer::Peer;
use crate::surfaces::wide;
use crate::trial::{Found, Trial};

/// How far rounding may move a point, as a share of the coordinates that it was computed from.
const ROUNDING: f64 = 8.0 * f32::EPSILON as f64;
/// How many of a peer's unexplained rays are printed.
const SHOWN: usize = 3;

/// Each ray is counted once.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub agreed: usize,
    /// Rounding allows both answers, says `verify`.
    pub borderline: usize,
    /// The peer's own rules explain its answer.
    pub by_rule: usize,
    pub unexplained: usize,
}

pub struct Checker<'a> {
    input: &'a Input,
    reference: Reference,
}

impl<'a> Checker<'a> {
    pub fn new(input: &'a Input) -> Self {
        Self { input, reference: Reference::new(&input.scene) }
    }

    pub fn compare(&self, own: &dyn Trial, other: &dyn Trial, peer: Peer) -> Tally {
        let rays = &self.input.rays;
        let read = |index, answers: &mut [Vec<Found>; 2]| {
            for (trial, hits) in [own, other].into_iter().zip(answers) {
                hits.clear();
                trial.read(index, hits);
            }
        };
        let differs = |answers: &mut [Vec<Found>; 2], index| {
            read(index, answers);
            (!self.agree(&rays[index], &answers[0], &answers[1])).then_some(index)
        };
        let indices = (0..rays.len()).into_par_iter();
        let differing: Vec<usize> = indices.map_init(Default::default, differs).flatten().collect();

        let mut tally = Tally { agreed: rays.len() - differing.len(), ..Tally::default() };
        let mut answers = Default::default();
        for index in differing {
            read(index, &mut answers);
            let (ray, [ours, theirs]) = (&rays[index], &answers);
            let (on_ours, on_theirs) = (self.verify(ray, ours), self.verify(ray, theirs));
            if on_ours.passed() && on_theirs.borderline() == 1 {
                tally.borderline += 1;
            } else if on_ours.passed()
                && (self.is_lost_by_rule(peer, ray, ours, theirs) || self.starts_on(ray, theirs))
            {
                tally.by_rule += 1;
            } else {
                tally.unexplained += 1;
                if tally.unexplained <= SHOWN {
                    eprintln!("ray {index}, planecast: {ours:?}\n{on_ours}");
                    eprintln!("ray {index}, {}: {theirs:?}\n{on_theirs}\n", peer.name());
                }
            }
        }
        tally
    }

    fn agree(&self, ray: &Ray, ours: &[Found], theirs: &[Found]) -> bool {
        ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| self.same(ray, a, b))
    }

    /// The same surface, at the same height above it but for rounding.
    fn same(&self, ray: &Ray, ours: &Found, theirs: &Found) -> bool {
        if self.input.workload == Workload::MeshAny {
            return true;
        }
        let height = f64::from(ours.t - theirs.t) * self.approach(ray, ours);
        ours.index == theirs.index && height.abs() <= slack(ray, ours)
    }

    fn approach(&self, ray: &Ray, hit: &Found) -> f64 {
        self.input.surfaces.normal(hit.index).dot(wide(ray.direction())).abs()
    }

    pub fn verify(&self, ray: &Ray, found: &[Found]) -> Report {
        if self.input.workload == Workload::MeshAny {
            return self.reference.any(&Query::new(), &[*ray], &[!found.is_empty()]);
        }
        let hits: Vec<Hit> = found.iter().map(|&it| self.input.surfaces.hit(ray, it)).collect();
        if self.input.workload == Workload::RectsAll {
            let mut lists = HitLists::new();
            lists.push(&hits, false);
            return self.reference.all(&Query::new(), &[*ray], &lists);
        }
        self.reference.nearest(&Query::new(), &[*ray], &[hits.first().copied().unwrap_or_default()])
    }

    /// Whether the peer's answer is planecast's, less hits that the peer is known to drop.
    fn is_lost_by_rule(&self, peer: Peer, ray: &Ray, ours: &[Found], theirs: &[Found]) -> bool {
        let may_lose = |hit: &Found| match peer {
            // `intersect_plane` refuses a denominator or a distance up to `f32::EPSILON`.
            Peer::Bevy => self.approach(ray, hit) <= f32::EPSILON.into() || hit.t <= f32::EPSILON,
            // None of these promises to be watertight.
            Peer::Parry | Peer::Obvhs | Peer::Embree => self.touches_edge(ray, hit),
            // It has no near misses.
            Peer::EmbreeRobust => self.touches_edge(ray, hit) && self.passes_outside(ray, hit),
            Peer::Floor => false,
        };
        if self.input.workload == Workload::RectsAll {
            let is_kept = |hit: &&Found| {
                theirs.iter().any(|other| other.index == hit.index) || !may_lose(hit)
            };
            let kept: Vec<Found> = ours.iter().filter(is_kept).copied().collect();
            return self.agree(ray, &kept, theirs);
        }
        if self.input.workload == Workload::MeshAny {
            let first = self.input.scene.raycast(ray, &Query::new(), |_, _| true).ok().flatten();
            let first = first.map(|hit| Found { t: hit.t(), index: hit.primitive() });
            return theirs.is_empty() && first.as_ref().is_some_and(may_lose);
        }
        ours.first().is_some_and(|lost| {
            may_lose(lost) && theirs.iter().all(|next| next.index != lost.index && next.t >= lost.t)
        })
    }

    /// Whether the peer's one hit is on the surface that the ray starts on, which no peer passes over.
    fn starts_on(&self, ray: &Ray, theirs: &[Found]) -> bool {
        let is_at_start =
            |hit: &Found| f64::from(hit.t) * self.approach(ray, hit) <= slack(ray, hit);
        self.input.workload != Workload::MeshAny && matches!(theirs, [hit] if is_at_start(hit))
    }

    fn passes_outside(&self, ray: &Ray, hit: &Found) -> bool {
        let (origin, direction) = (wide(ray.origin()), wide(ray.direction()));
        self.input.surfaces.triangles_of(hit.index).iter().all(|corners| {
            let [a, b, c] = corners.map(|it| wide(it) - origin);
            let sides = [a.cross(b), b.cross(c), c.cross(a)].map(|it| it.dot(direction));
            sides.iter().any(|&it| it < 0.0) && sides.iter().any(|&it| it > 0.0)
        })
    }

    fn touches_edge(&self, ray: &Ray, hit: &Found) -> bool {
        let (origin, direction) = (wide(ray.origin()), wide(ray.direction()));
        let triangles = self.input.surfaces.triangles_of(hit.index);
        let mut edges = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        edges.any(|[from, to]| {
            let across = direction.cross(wide(to) - wide(from)).normalize();
            (wide(from) - origin).dot(across).abs() <= slack(ray, hit)
        })
    }
}

fn slack(ray: &Ray, hit: &Found) -> f64 {
    ROUNDING * (wide(ray.origin()).length() + f64::from(hit.t))
}
