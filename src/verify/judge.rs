//! Decides whether honest f32 arithmetic could have given one ray's reported hits.
//!
//! The ray's [`Survey`] lists the candidates: the surfaces that it may hit. A result passes if:
//!
//! 1. each hit names a candidate of its own, and is within that candidate's error bounds;
//! 2. the hits are in the query's order, with one on each shape if it asks for that;
//! 3. each certain hit that is not listed may come after a hit that hides it;
//! 4. the crossings of each [`Patch`] can add up to its winding number.
//!
//! It agrees if no other result would pass, and is otherwise borderline or undecidable.

use super::approx::{FLUSH, Truth, ULP};
use super::candidate::{Candidate, Tie};
use super::patch::Patch;
use super::report::Verdict;
use super::search::Survey;
use crate::scene::{Hit, Query, Sort};

const SLIPS: &str = "the ray slips past an edge that is within rounding of it";
/// The share of its `t` by which a near miss yields to a hit behind it.
const LAG: f64 = Hit::LAG as f64 * ULP;

/// What a result says of hits after its last one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rest {
    None,
    /// There may be some: the result is a nearest hit.
    Unstated,
    /// There are some: the list is flagged as truncated.
    Cut,
}

/// Why a result is wrong.
#[derive(Clone, Copy, Debug)]
pub struct Mismatch {
    pub reason: &'static str,
    /// The place in the list of the hit at fault.
    pub hit: Option<usize>,
    /// The index of the candidate that shows it.
    pub candidate: Option<usize>,
}

impl Mismatch {
    pub const fn new(reason: &'static str) -> Self {
        Self { reason, hit: None, candidate: None }
    }

    fn shown_by(candidate: usize, reason: &'static str) -> Self {
        Self { candidate: Some(candidate), ..Self::new(reason) }
    }
}

/// The crossings of one patch, as a result accounts for them.
#[derive(Clone, Copy, Default)]
struct Tally {
    /// One of the patch's candidates, to name in a report.
    member: usize,
    /// Front hits less back ones.
    listed: i32,
    /// Triangles that could be crossed and still not be listed, by face.
    hidden_fronts: i32,
    hidden_backs: i32,
}

impl Tally {
    fn explains(&self, patch: &Patch) -> bool {
        let missing = patch.winding - self.listed;
        if patch.is_oriented {
            // Each hidden front can add 1, and each hidden back −1.
            (-self.hidden_backs..=self.hidden_fronts).contains(&missing)
        } else {
            // Only the parity is known, and any hidden crossing can change it.
            missing % 2 == 0 || self.hidden_fronts + self.hidden_backs > 0
        }
    }
}

/// Judges rays for one query. It keeps its lists from ray to ray.
pub struct Judge {
    query: Query,
    /// The candidate of each hit.
    matches: Vec<usize>,
    is_listed: Vec<bool>,
    /// Each tie that a hit is part of, and the hit's place. Sorted.
    ties: Vec<(Tie, usize)>,
    /// Each hit's shape and place, sorted, if the query takes only the first hit on each.
    shapes: Vec<(u32, usize)>,
    tallies: Vec<Tally>,
}

impl Judge {
    pub fn new(query: &Query) -> Self {
        Self {
            query: *query,
            matches: vec![],
            is_listed: vec![],
            ties: vec![],
            shapes: vec![],
            tallies: vec![],
        }
    }

    /// Judges the claim that something is hit.
    pub fn some_hit(&mut self, survey: &Survey) -> Result<Verdict, Mismatch> {
        match self.list(survey, &[], Rest::None) {
            Err(_) => Ok(Verdict::CERTAIN),
            Ok(Verdict::Agrees { .. }) => Err(Mismatch::new("a certain miss is reported as a hit")),
            Ok(verdict) => Ok(verdict),
        }
    }

    /// Judges the claim that `hits` are the ray's first hits, in order.
    pub fn list(&mut self, survey: &Survey, hits: &[Hit], rest: Rest) -> Result<Verdict, Mismatch> {
        if survey.is_undecidable {
            return Ok(Verdict::Undecidable);
        }
        if hits.is_empty() {
            let verdict = self.check_hits(survey, hits, rest)?;
            return match survey.candidates.iter().enumerate().max_by_key(|(_, it)| it.near_miss) {
                Some((index, it)) if it.near_miss == Truth::Yes => {
                    Err(Mismatch::shown_by(index, SLIPS))
                }
                Some((_, it)) if it.near_miss == Truth::Maybe => Ok(survey.doubt()),
                _ => Ok(verdict),
            };
        }
        self.check_hits(survey, hits, rest).or_else(|mismatch| {
            let stands_in = rest != Rest::Unstated && self.are_near_misses(survey, hits, rest);
            if stands_in { Ok(survey.doubt()) } else { Err(mismatch) }
        })
    }

    /// Whether a list may be the near misses that stand in for the hits of a ray that has none.
    fn are_near_misses(&mut self, survey: &Survey, hits: &[Hit], rest: Rest) -> bool {
        let [front, back] = survey.near_misses();
        let is_whole = match (hits, rest) {
            ([_], _) if self.query.per_shape() => rest == Rest::None,
            ([hit], _) => if hit.is_front() { back } else { front }.allows(rest == Rest::Cut),
            ([a, b], Rest::None) => a.is_front() != b.is_front() && !self.query.per_shape(),
            _ => false,
        };
        is_whole
            && self.check_hits(survey, &[], Rest::None).is_ok()
            && self.match_hits(&survey.candidates, hits, |it| it.near_miss).is_ok()
            && self.check_order(&survey.candidates, hits).is_ok()
    }

    /// Applies the four rules. A near miss may pass for a hit only in a result that is a nearest hit.
    fn check_hits(
        &mut self,
        survey: &Survey,
        hits: &[Hit],
        rest: Rest,
    ) -> Result<Verdict, Mismatch> {
        let (candidates, is_nearest) = (&survey.candidates, rest == Rest::Unstated);
        self.match_hits(candidates, hits, |it| it.hit | it.near_miss & is_nearest.into())?;
        self.check_order(candidates, hits)?;
        self.check_shapes(hits)?;
        self.tallies.clear();
        self.tallies.resize(survey.patches.len(), Tally::default());
        let is_sole_answer = self.check_unlisted(candidates, hits, rest)?;
        self.check_patches(survey, hits, is_nearest)?;

        let listed = || self.matches.iter().map(|&index| &candidates[index]);
        if is_sole_answer
            && listed().all(|candidate| candidate.hit == Truth::Yes)
            && listed().zip(listed().skip(1)).all(|(a, b)| self.surely_precedes(a, b))
        {
            let measure = |(hit, Candidate { contact, .. }): (&Hit, &Candidate)| {
                Verdict::measured(hit.t(), contact.t, contact.span)
            };
            return Ok(hits
                .iter()
                .zip(listed())
                .map(measure)
                .fold(Verdict::CERTAIN, Verdict::worst));
        }
        Ok(survey.doubt())
    }

    /// Finds each hit's candidate, and holds the hit to its bounds.
    fn match_hits(
        &mut self,
        candidates: &[Candidate],
        hits: &[Hit],
        is_found: impl Fn(&Candidate) -> Truth,
    ) -> Result<(), Mismatch> {
        self.matches.clear();
        self.ties.clear();
        self.is_listed.clear();
        self.is_listed.resize(candidates.len(), false);
        for (place, hit) in hits.iter().enumerate() {
            let reject = |candidate, reason| Err(Mismatch { reason, hit: Some(place), candidate });
            let found = candidates.binary_search_by(|c| {
                let named =
                    if c.is_on_a_collider() { (!hit.is_front()).into() } else { hit.primitive };
                (c.label.id, c.primitive).cmp(&(hit.shape, named))
            });
            let Some(index) =
                found.ok().filter(|&i| hit.is_hit() && is_found(&candidates[i]) != Truth::No)
            else {
                return reject(None, "a certain miss is reported as a hit");
            };
            if std::mem::replace(&mut self.is_listed[index], true) {
                return reject(Some(index), "a hit is repeated");
            }
            if let Some(reason) = self.flaw(hit, &candidates[index]) {
                return reject(Some(index), reason);
            }
            self.matches.push(index);
            self.ties.extend(candidates[index].label.tie.map(|tie| (tie, place)));
        }
        Ok(())
    }

    fn flaw(
        &self,
        hit: &Hit,
        Candidate { contact, label, faces, .. }: &Candidate,
    ) -> Option<&'static str> {
        if !contact.span.contains(hit.t()) {
            Some("t is outside its error bound")
        } else if !(0..2).all(|i| contact.is_unknown() || contact.uv[i].contains(hit.uv()[i])) {
            Some("u or v is outside its error bound")
        } else if !contact.front.allows(hit.is_front()) {
            Some("the wrong face is reported")
        } else if *faces != 0 && faces.checked_shr(hit.primitive).unwrap_or(0) & 1 == 0 {
            Some("the wrong primitive is reported")
        } else if label.is_culled_by(&self.query) && !hit.is_front() {
            Some("a back face is not culled")
        } else if hit.order() != label.order && hit.order() != 0 {
            // `Hit::new` knows no scene, and leaves the order at 0.
            Some("the draw order is not the shape's")
        } else {
            None
        }
    }

    fn check_order(&mut self, candidates: &[Candidate], hits: &[Hit]) -> Result<(), Mismatch> {
        self.ties.sort_unstable();
        let at = |place: usize| (&candidates[self.matches[place]], f64::from(hits[place].t()));
        let reject = |place, reason| Err(Mismatch { hit: Some(place), ..Mismatch::new(reason) });
        if let Some(place) = (1..hits.len()).find(|&i| !self.precedes(at(i - 1), at(i))) {
            return reject(place, "the hits are out of order");
        }
        let mut neighbours = self.ties.iter().zip(self.ties.iter().skip(1));
        match neighbours.find(|(a, b)| a.0 == b.0 && at(a.1).1 != at(b.1).1) {
            Some((_, (_, place))) => reject(*place, "shapes in one plane do not tie on t"),
            None => Ok(()),
        }
    }

    fn check_shapes(&mut self, hits: &[Hit]) -> Result<(), Mismatch> {
        self.shapes.clear();
        if self.query.per_shape() {
            self.shapes.extend(hits.iter().map(|hit| hit.shape).zip(0..));
            self.shapes.sort_unstable();
        }
        match self.shapes.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => {
                Err(Mismatch { hit: Some(pair[1].1), ..Mismatch::new("a shape is listed twice") })
            }
            None => Ok(()),
        }
    }

    /// Checks that each unlisted candidate may be left out, and returns whether all of them must be.
    /// It also tallies the crossings that each patch may hide.
    fn check_unlisted(
        &mut self,
        candidates: &[Candidate],
        hits: &[Hit],
        rest: Rest,
    ) -> Result<bool, Mismatch> {
        let last = hits.len().checked_sub(1).filter(|_| rest != Rest::None);
        let (mut is_sole_answer, mut has_more) = (true, Truth::No);
        for (index, candidate) in candidates.iter().enumerate().filter(|c| !self.is_listed[c.0]) {
            // A candidate is easiest to hide at the largest `t` that it may have.
            let latest = self.tied_t(candidate, hits).unwrap_or(candidate.contact.span.high);
            let own = self.shapes.binary_search_by_key(&candidate.label.id, |it| it.0).ok();
            // What hides it: the first hit on its own shape, or the end of the list.
            let last = own.map(|found| self.shapes[found].1).or(last);
            let last = last.map(|place| (&candidates[self.matches[place]], hits[place].t().into()));
            let may_follow = last.is_some_and(|last| self.precedes(last, (candidate, latest)));
            if may_follow && own.is_none() {
                has_more = has_more.max(candidate.hit);
            } else if !may_follow && candidate.hit == Truth::Yes {
                return Err(Mismatch::shown_by(index, "a certain hit is skipped"));
            }
            // A certain near miss beats a nearest hit, unless that comes before its lagged `t`.
            let near_miss =
                candidate.near_miss & (rest == Rest::Unstated && !hits.is_empty()).into();
            let lagged = latest * (1.0 + LAG) + FLUSH;
            if near_miss == Truth::Yes
                && !last.is_some_and(|last| self.precedes(last, (candidate, lagged)))
            {
                return Err(Mismatch::shown_by(index, SLIPS));
            }
            is_sole_answer &= candidate.hit | near_miss == Truth::No
                || last.is_some_and(|(last, _)| self.surely_precedes(last, candidate));

            if let Some(tally) = candidate.patch.map(|patch| &mut self.tallies[patch]) {
                let (front, is_hidden) =
                    (candidate.contact.front, may_follow || candidate.in_range != Truth::Yes);
                tally.member = index;
                tally.hidden_fronts += i32::from(front.allows(true) && is_hidden);
                tally.hidden_backs += i32::from(
                    front.allows(false) && (is_hidden || candidate.label.is_culled_by(&self.query)),
                );
            }
        }
        if rest == Rest::Cut && has_more == Truth::No {
            return Err(Mismatch::new("the list is flagged as truncated, but nothing was cut"));
        }
        Ok(is_sole_answer && (rest != Rest::Cut || has_more == Truth::Yes))
    }

    fn check_patches(
        &mut self,
        survey: &Survey,
        hits: &[Hit],
        is_nearest: bool,
    ) -> Result<(), Mismatch> {
        for (hit, &index) in hits.iter().zip(&self.matches) {
            if let Some(tally) = survey.candidates[index].patch.map(|i| &mut self.tallies[i]) {
                tally.member = index;
                match (is_nearest, hit.is_front()) {
                    // It may be a near miss, and no crossing.
                    (true, true) => tally.hidden_fronts += 1,
                    (true, false) => tally.hidden_backs += 1,
                    (false, front) => tally.listed += if front { 1 } else { -1 },
                }
            }
        }
        let mut accounts = self.tallies.iter().zip(&survey.patches);
        let Some((tally, patch)) = accounts.find(|(tally, patch)| !tally.explains(patch)) else {
            return Ok(());
        };
        let reason = match (patch.winding, tally.listed) {
            (_, 0) if patch.is_oriented || !self.is_listed[tally.member] => {
                "the ray leaks through a shared edge or vertex"
            }
            (0, _) => "a touch of a silhouette counts neither 0 nor 2 times",
            _ => "a crossing at a shared edge or vertex does not count once",
        };
        Err(Mismatch::shown_by(tally.member, reason))
    }

    /// The `t` that a candidate must have because a listed hit shares its plane.
    fn tied_t(&self, candidate: &Candidate, hits: &[Hit]) -> Option<f64> {
        let found = self.ties.binary_search_by_key(&candidate.label.tie?, |&(tie, _)| tie).ok()?;
        Some(hits[self.ties[found].1].t().into())
    }

    /// The query's sort, written again so as not to trust [`Sort::compare`].
    fn precedes(&self, (a, a_t): (&Candidate, f64), (b, b_t): (&Candidate, f64)) -> bool {
        if a.is_on_a_collider() && a.label.id == b.label.id && a.primitive > b.primitive {
            return false;
        }
        let (a_name, b_name) = ((a.label.id, a.primitive), (b.label.id, b.primitive));
        match self.query.sort() {
            Sort::Distance => (a_t, b.label.order, a_name) < (b_t, a.label.order, b_name),
            Sort::Draw => (b.label.order, a_t, a_name) < (a.label.order, b_t, b_name),
        }
    }

    /// Whether `a` comes first at every `t` that the two may have.
    fn surely_precedes(&self, a: &Candidate, b: &Candidate) -> bool {
        let share_a_collider = a.is_on_a_collider() && a.label.id == b.label.id;
        if share_a_collider || (a.label.tie.is_some() && a.label.tie == b.label.tie) {
            return self.precedes((a, 0.0), (b, 0.0));
        }
        self.precedes((a, a.contact.span.high), (b, b.contact.span.low))
    }
}
