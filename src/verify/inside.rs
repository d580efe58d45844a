//! The check of inside tests. It takes a mesh's [shells](crate::scene::mesh::Shells) as they are, and
//! bounds the signed crossings of each ray that the answer rests on.

use std::ops::Add;

use super::approx::Truth;
use super::beam::Beam;
use super::candidate::Candidate;
use super::count::verdict;
use super::report::{Fault, Report};
use super::search::{Scope, Survey};
use super::trial::{Scratch, Trial};
use crate::geometry::OpenEnds;
use crate::geometry::ballot::{DIRECTIONS, Openness, wins};
use crate::scene::mesh::Role;

/// The least and the most that exits less entries can be.
#[derive(Clone, Copy, Default)]
struct Winding([i32; 2]);

impl Winding {
    fn size(self) -> [i32; 2] {
        let [low, high] = self.0;
        [low.max(-high).max(0), high.max(-low)]
    }

    fn exceeds(self, other: Self) -> Truth {
        let ([low, high], [other_low, other_high]) = (self.size(), other.size());
        Truth::new(low > other_high, high <= other_low)
    }

    fn of_one(candidate: &Candidate) -> Self {
        let may_be = |front: bool| {
            i32::from(candidate.hit != Truth::No && candidate.contact.front.allows(front))
        };
        let (entries, exits) = (may_be(true), may_be(false));
        Self(if candidate.hit == Truth::Yes {
            [1 - 2 * entries, 2 * exits - 1]
        } else {
            [-entries, exits]
        })
    }

    /// Through those of `candidates` that have this role.
    fn of(survey: &Survey, candidates: &[Candidate], role: Role) -> Self {
        let mut own: Vec<&Candidate> = candidates.iter().filter(|it| it.role == role).collect();
        own.sort_unstable_by_key(|it| it.patch);
        let of_group = |members: &[&Candidate]| match members[0].patch.map(|it| survey.patches[it])
        {
            Some(patch)
                if patch.is_oriented && members.iter().all(|it| it.in_range == Truth::Yes) =>
            {
                Self([-patch.winding; 2])
            }
            _ => members.iter().copied().map(Self::of_one).fold(Self::default(), Add::add),
        };
        own.chunk_by(|a, b| a.patch == b.patch).map(of_group).fold(Self::default(), Add::add)
    }
}

impl Add for Winding {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self([self.0[0] + other.0[0], self.0[1] + other.0[1]])
    }
}

impl Trial<'_> {
    pub fn inside(&self, inside: &[bool]) -> Report {
        let openness = self.model.openness();
        let judge = |ray: usize, Scratch { survey, .. }: &mut Scratch| {
            let truth = self.is_inside(ray, openness, survey);
            verdict(survey, truth.allows(inside[ray]), truth != Truth::Maybe).ok_or(())
        };
        let side = |is_inside: bool| if is_inside { "inside" } else { "outside" }.to_owned();
        let describe = |ray: usize, _: &Survey, ()| Fault {
            reason: "the point is on the other side",
            found: side(inside[ray]),
            allowed: side(!inside[ray]),
        };
        Self { by_shells: true, ..*self }.each_ray(inside.len(), |_| Scope::Range, judge, describe)
    }

    /// `survey` is that of the ray itself, and is left as that of the last vote.
    fn is_inside(&self, ray: usize, openness: Openness, survey: &mut Survey) -> Truth {
        let (mut in_solid, mut in_cavity) = (Truth::No, Truth::No);
        for body in survey.candidates.chunk_by(|a, b| a.label.id == b.label.id) {
            let [solids, cavities] =
                [Role::Solid, Role::Cavity].map(|role| Winding::of(survey, body, role));
            (in_solid, in_cavity) =
                (in_solid | solids.exceeds(cavities), in_cavity | cavities.exceeds(solids));
        }
        let beam = Beam::new(&self.sample.rays, ray, OpenEnds::Neither);
        let filter = beam.filter.within(&self.query.filter());
        if filter.t_min > 0.0 || filter.t_max < f32::MAX || beam.far.high.is_finite() {
            let [low, high] = Winding::of(survey, &survey.candidates, Role::Open).0;
            return in_solid
                | in_cavity
                | if low == high { (low % 2 != 0).into() } else { Truth::Maybe };
        }
        let enters = beam.enters_scene(&self.sample.rays, ray);
        if in_solid == Truth::Yes || openness == Openness::Closed || survey.is_undecidable {
            return in_solid;
        }
        in_solid | !in_cavity & self.vote((&beam, enters), openness, survey)
    }

    fn vote(
        &self,
        (beam, enters): (&Beam, Truth),
        openness: Openness,
        survey: &mut Survey,
    ) -> Truth {
        // The votes that are sure, and those that are possible.
        let (mut sure, mut possible) = ([0; 4], [(1 << DIRECTIONS.len()) - 1; 4]);
        let outcome = |sure, possible| Truth::new(wins(sure, openness), !wins(possible, openness));
        for (index, direction) in DIRECTIONS.into_iter().enumerate() {
            self.model.survey(
                self.query,
                &beam.along(direction.map(f32::from)),
                enters,
                Scope::Range,
                survey,
            );
            let [low, high] = Winding::of(survey, &survey.candidates, Role::Open).0;
            let exits = Truth::new(low > 0, high <= 0);
            let or_even = |counts: Truth| exits | Truth::new(low >= 0, high < 0) & counts;
            let open = survey.candidates.iter().filter(|it| it.role == Role::Open);
            let crosses = open.fold(Truth::No, |any, it| any | it.hit);
            let own = [
                exits,
                Truth::new(high < 0, low >= 0),
                or_even(exits_first(&survey.candidates)),
                or_even(crosses),
            ];
            for (kind, vote) in own.into_iter().enumerate() {
                sure[kind] |= u32::from(vote == Truth::Yes) << index;
                possible[kind] &= !(u32::from(vote == Truth::No) << index);
            }
            if survey.is_undecidable || outcome(sure, possible) != Truth::Maybe {
                break;
            }
        }
        outcome(sure, possible)
    }
}

/// Whether the first crossing of an open shell is an exit.
fn exits_first(candidates: &[Candidate]) -> Truth {
    let open = || candidates.iter().filter(|it| it.role == Role::Open && it.hit != Truth::No);
    // The earliest and the latest `t` of the first crossing of a front, or of a back.
    let first = |front: bool| {
        let possible = open().filter(|it| it.contact.front.allows(front));
        let sure = open().filter(|it| it.hit == Truth::Yes && it.contact.front == front.into());
        let earliest = possible.map(|it| it.contact.span.low).fold(f64::INFINITY, f64::min);
        (earliest, sure.map(|it| it.contact.span.high).fold(f64::INFINITY, f64::min))
    };
    let (entry, exit) = (first(true), first(false));
    Truth::new(exit.1 < entry.0, exit.0 == f64::INFINITY || entry.1 < exit.0)
}
