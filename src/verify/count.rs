//! The check of counts, whose results name no hit.

use std::ops::Add;

use super::approx::Truth;
use super::candidate::Candidate;
use super::patch::Patch;
use super::report::{Fault, Report, Verdict};
use super::search::{Scope, Survey};
use super::trial::{Scratch, Trial};
use crate::scene::ShapeId;

/// The numbers of hits that honest arithmetic can find.
#[derive(Clone, Copy, Default)]
struct Allowed {
    low: u64,
    high: u64,
    /// If not, only every second number from `low` on is allowed.
    has_any_parity: bool,
}

impl Allowed {
    fn between(low: u64, high: u64) -> Self {
        Self { low, high, has_any_parity: low < high }
    }

    fn contains(self, count: u64) -> bool {
        (self.low..=self.high).contains(&count)
            && (self.has_any_parity || count % 2 == self.low % 2)
    }

    /// The hits among the members of a patch.
    fn in_patch(patch: &Patch, members: &[&Candidate], cull_back: bool) -> Self {
        let count =
            |is: &dyn Fn(&Candidate) -> bool| members.iter().filter(|it| is(it)).count() as i64;
        let (possible, winding) = (count(&|it| it.hit != Truth::No), i64::from(patch.winding));
        let [fronts, backs] = [true, false].map(|face| count(&|it| it.contact.front.allows(face)));
        let most_fronts = fronts.min(backs + winding);
        let is_in_range = members.iter().all(|it| it.in_range == Truth::Yes);
        let (low, high, has_any_parity) = match (is_in_range, patch.is_oriented, cull_back) {
            (true, true, false) => (winding.abs(), 2 * most_fronts - winding, false),
            (true, true, true) => (winding.max(0), most_fronts, true),
            (true, false, false) => {
                (winding.rem_euclid(2), possible - (possible - winding).rem_euclid(2), false)
            }
            _ => (0, possible, true),
        };
        let (low, high) = (low as u64, high.max(low) as u64);
        Self { low, high, has_any_parity: has_any_parity && low < high }
    }
}

impl From<Truth> for Allowed {
    fn from(is_hit: Truth) -> Self {
        Self::between((is_hit == Truth::Yes).into(), (is_hit != Truth::No).into())
    }
}

impl Add for Allowed {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let has_any_parity = self.has_any_parity || other.has_any_parity;
        Self { low: self.low + other.low, high: self.high + other.high, has_any_parity }
    }
}

impl Trial<'_> {
    pub fn count(&self, counts: &[u32]) -> Report {
        let judge = |ray: usize, Scratch { survey, .. }: &mut Scratch| {
            let counted = |(_, hits): (ShapeId, Allowed)| match self.query.per_shape() {
                true => Truth::new(hits.low > 0, hits.high == 0).into(),
                false => hits,
            };
            let allowed = self.shapes(survey).map(counted).fold(Allowed::default(), Add::add);
            // Near misses stand in for the hits of a ray that has none.
            let near = match (survey.near_misses(), self.query.per_shape()) {
                _ if allowed.low > 0 => None,
                ([front, back], true) => Some(Allowed::from(front | back)),
                ([front, back], false) => {
                    let least = survey.candidates.iter().any(|it| it.near_miss == Truth::Yes);
                    let both = Allowed::from(front) + Allowed::from(back);
                    Some(Allowed::between(both.low.max(least.into()), both.high))
                }
            };
            let count = counts[ray].into();
            let is_allowed =
                count > 0 && allowed.contains(count) || near.is_some_and(|it| it.contains(count));
            let shown = near.map_or(allowed, |near| match allowed.high {
                0 => near,
                _ if near.high == 0 => allowed,
                high => Allowed::between(near.low, high.max(near.high)),
            });
            verdict(survey, is_allowed, shown.low == shown.high).ok_or(shown)
        };
        let describe = |ray: usize, _: &Survey, Allowed { low, high, has_any_parity }| Fault {
            reason: "the count is wrong",
            found: counts[ray].to_string(),
            allowed: match has_any_parity {
                _ if low == high => low.to_string(),
                true => format!("{low} to {high}"),
                false => format!("{low} to {high}, in steps of 2"),
            },
        };
        self.each_ray(counts.len(), |_| Scope::Range, judge, describe)
    }

    /// Each shape that a ray comes near, and how often it may hit it.
    fn shapes(&self, survey: &Survey) -> impl Iterator<Item = (ShapeId, Allowed)> {
        survey.candidates.chunk_by(|a, b| a.label.id == b.label.id).map(|candidates| {
            let mut patched: Vec<_> = candidates.iter().filter(|it| it.patch.is_some()).collect();
            patched.sort_unstable_by_key(|it| it.patch);
            let patches = patched.chunk_by(|a, b| a.patch == b.patch).filter_map(|members| {
                let patch = &survey.patches[members[0].patch?];
                Some(Allowed::in_patch(patch, members, members[0].label.is_culled_by(self.query)))
            });
            let alone = candidates.iter().filter(|it| it.patch.is_none()).map(|it| it.hit.into());
            (
                ShapeId(candidates[0].label.id),
                alone.chain(patches).fold(Allowed::default(), Add::add),
            )
        })
    }
}

/// `None` for a result that is wrong.
pub(super) fn verdict(survey: &Survey, is_allowed: bool, is_sole_answer: bool) -> Option<Verdict> {
    match is_sole_answer {
        _ if survey.is_undecidable => Some(Verdict::Undecidable),
        _ if !is_allowed => None,
        true => Some(Verdict::CERTAIN),
        false => Some(survey.doubt()),
    }
}
