//! The check of a fan's exposures. It adds in f64, and shares no arithmetic with what it checks.

use std::ops::Range;

use super::approx::{DIVISION, FLUSH, Span, Truth, ULP};
use super::candidate::Candidate;
use super::report::{Fault, Report, Verdict};
use super::sample::Sample;
use super::search::{Materials, Scope, Survey};
use super::trial::{BLOCK, Scratch, Trial};
use crate::blocks::reduce_blocks;
use crate::error::Flaw;
use crate::geometry::double::{self, widen};
use crate::geometry::rounding::{SEAM_DEPTH, SEAM_WIDTH};
use crate::geometry::{Facing, Fan, FanOrigin, GRAZING, OwnedRays, Ray};
use crate::scene::mesh::Role;

/// What a cosine's terms may each be off by, as a share: a division by the length, and a dot product.
const TERM_ERROR: f64 = DIVISION + 3.0 * ULP;
/// The same for the length itself: half that of its square, and a root that is a division and more.
const LENGTH_ERROR: f64 = 1.5 * ULP + DIVISION + 2.0 * ULP;

const NOTHING: Span = Span { low: 0.0, high: 0.0 };
const ALL: Span = Span { low: 1.0, high: 1.0 };

/// What some rays of one origin may add up to.
#[derive(Default)]
struct Allowed {
    /// The least and the most.
    light: [f64; 2],
    /// What rounding may add to that.
    error: f64,
    /// The rays' verdicts, if the exposure is right.
    report: Report,
}

impl Allowed {
    /// `terms` is the number of rays that the origin has.
    fn add(&mut self, weight: f64, [facing, transmitted]: [Span; 2], terms: usize) {
        let [a, b] = [facing.low * transmitted.low, facing.high * transmitted.high];
        let [a, b] = [a * weight, b * weight];
        self.light = [self.light[0] + a.min(b), self.light[1] + a.max(b)];
        // Two products, any part of which may be flushed, and a sum in f64 on either side.
        if b != 0.0 {
            self.error += b.abs() * (2.0 * ULP + 2.0 * terms as f64 * f64::EPSILON);
            self.error += FLUSH * (3.0 + weight.abs());
        }
    }

    fn merge(mut self, other: Self) -> Self {
        self.light = [0, 1].map(|end| self.light[end] + other.light[end]);
        self.error += other.error;
        self.report.append(other.report);
        self
    }

    /// With the sum's one rounding.
    fn span(&self) -> Span {
        let rounded = |value: f64| f64::from(value as f32);
        Span { low: rounded(self.light[0] - self.error), high: rounded(self.light[1] + self.error) }
    }
}

impl Trial<'_> {
    pub fn exposure(&self, exposures: &[f32]) -> Report {
        let rays = self.sample.rays;
        let Some(fan) = rays.as_fan().filter(|fan| fan.origins.len() == exposures.len()) else {
            let problem = "must be one for each origin of a fan; pass the fan that was cast";
            return Report::refusal(Flaw::new("exposures", problem).of("check"));
        };
        let fixed = self.query.facing().fixed(rays);
        let rays = fixed.as_ref().map_or(rays, OwnedRays::as_rays);
        let trial = Trial { sample: Sample { rays, ..self.sample }, ..*self };
        self.each_origin(&fan, |row| trial.exposure_of(&fan, row, exposures[row]))
    }

    /// `fan` has the origins' normals, and the sample their rays.
    fn exposure_of(&self, fan: &Fan<'_>, row: usize, found: f32) -> Report {
        let rays = fan.row(row);
        let within = |scopes: [Scope; 2]| {
            let block = |rays| self.light(fan, rays, scopes);
            reduce_blocks(rays.clone(), BLOCK, block, Allowed::merge).unwrap_or_default()
        };
        let short = Some(within([Scope::FirstCertain, Scope::Range]));
        let allowed = short.filter(|it| it.span().contains(found));
        let allowed = allowed.unwrap_or_else(|| within([Scope::Line; 2]));
        if allowed.span().contains(found) {
            return allowed.report;
        }
        self.wrong_origin(fan, row, || Fault {
            reason: match found.is_nan() {
                true => "its origin's exposure is unfinished; cast it again on the CPU",
                false => "its origin's exposure is wrong",
            },
            found: format!("exposure = {found:?}"),
            allowed: format!("exposure {}", allowed.span()),
        })
    }

    fn light(&self, fan: &Fan<'_>, rays: Range<usize>, scopes: [Scope; 2]) -> Allowed {
        let (mut scratch, mut allowed) = (self.scratch(), Allowed::default());
        for ray in rays {
            let (row, column) = fan.cell(ray);
            let weight = f64::from(fan.directions.as_raw()[column][3]);
            let (is_above, facing) =
                facing(self.query.facing(), &fan.origins[row], &self.sample.rays.at(ray));
            let (transmitted, verdict) = match is_above {
                Truth::No => (NOTHING, Verdict::CERTAIN),
                _ => self.transmitted(ray, scopes, &mut scratch),
            };
            allowed.add(weight, [facing, transmitted], fan.directions.len());
            let is_in_doubt = is_above == Truth::Maybe && transmitted != NOTHING;
            allowed.report.count(if is_in_doubt {
                verdict.worst(Verdict::Borderline)
            } else {
                verdict
            });
        }
        allowed
    }

    /// The `scopes` are those of the search for opaque shapes, and of that for the others.
    fn transmitted(
        &self,
        ray: usize,
        scopes: [Scope; 2],
        scratch: &mut Scratch,
    ) -> (Span, Verdict) {
        scratch.survey.materials = Materials::Opaque;
        let (is_blocked, verdict) = self.is_blocked(ray, scopes[0], scratch);
        if is_blocked == Truth::Yes {
            return (NOTHING, verdict);
        }
        let (mut passed, mut own) = (ALL, Verdict::CERTAIN);
        if self.model.has_transparent() {
            scratch.survey.materials = Materials::Transparent;
            self.survey(ray, scopes[1], scratch);
            (passed, own) = through_transparent(&scratch.survey, &self.sample.rays.at(ray));
        }
        let low = if is_blocked == Truth::No { passed.low } else { 0.0 };
        (Span { low, ..passed }, verdict.worst(own))
    }
}

/// Whether a ray's direction counts for an origin, and by what factor.
fn facing(facing: Facing, origin: &FanOrigin, ray: &Ray) -> (Truth, Span) {
    let Some(normal) = origin.normal().filter(|_| ray.is_valid()).map(widen) else {
        return (Truth::No, NOTHING);
    };
    // A device may read a subnormal coordinate as zero.
    let (direction, length) = (widen(ray.direction()), double::length(widen(ray.direction())));
    let is_firm = double::max_abs(direction) >= FLUSH;
    let size = double::dot(normal.map(f64::abs), direction.map(f64::abs)) / length;
    let cosine = double::dot(normal, direction) / length;
    let error = TERM_ERROR * size + LENGTH_ERROR * cosine.abs() + FLUSH * (9.0 + 6.0 / length);
    let cosine = Span { low: cosine, high: cosine }.widened(error);
    let is_above = match facing {
        Facing::Everywhere => Truth::new(is_firm, false),
        _ => Truth::new(cosine.low > GRAZING.into(), cosine.high <= GRAZING.into()),
    };
    let factor = if facing == Facing::Cosine { cosine } else { ALL };
    let end = |counts: bool, factor: f64| if counts { factor.min(1.0) } else { 0.0 };
    let [low, high] = [is_above == Truth::Yes, is_above != Truth::No];
    (is_above, Span { low: end(low, factor.low), high: end(high, factor.high) })
}

/// The share of light that may get past the shapes of a survey, which are all transparent.
fn through_transparent(survey: &Survey, ray: &Ray) -> (Span, Verdict) {
    if survey.is_undecidable {
        return (Span { low: 0.0, high: 1.0 }, Verdict::Undecidable);
    }
    let (mut share, mut crossings, mut seams) = (ALL, [0, 0], (Truth::No, 0.0));
    for candidates in survey.candidates.chunk_by(|a, b| a.label.id == b.label.id) {
        let ([least, most], at_a_seam) = times_counted(survey, candidates, ray);
        let transmittance = f64::from(candidates[0].label.transmittance);
        share.low *= transmittance.powi(most);
        share.high *= transmittance.powi(least);
        crossings = [crossings[0] + least, crossings[1] + most];
        if at_a_seam != Truth::No {
            seams = (seams.0 | at_a_seam, transmittance.max(seams.1));
        }
    }
    // Any crossing at a seam may be taken for another, but not all of them.
    if let (Truth::Yes, brightest) = seams {
        (share.high, crossings[0]) = (share.high * brightest, crossings[0] + 1);
    }
    if crossings[0] == 0 {
        // The darkest near miss stands in for the crossings of a ray that has none.
        let shares = |is: fn(&Candidate) -> bool| {
            survey
                .candidates
                .iter()
                .filter(move |it| is(it))
                .map(|it| it.label.transmittance.into())
        };
        share.low = shares(|it| it.near_miss != Truth::No).fold(share.low, f64::min);
        if shares(|it| it.hit | it.near_miss == Truth::Yes).next().is_some() {
            share.high = shares(|it| it.hit | it.near_miss != Truth::No).fold(0.0, f64::max);
        }
    }
    let verdict = if share.low == share.high { Verdict::CERTAIN } else { survey.doubt() };
    // Each crossing is one rounded product.
    (share.stretched((f64::from(crossings[1]) * ULP).exp_m1()), verdict)
}

/// The least and the most that one shape may count: its crossings of open shells, and its entries into
/// solids or its exits from them, whichever are more. Also whether it has a crossing that the least leaves
/// out, since it may share a seam.
fn times_counted(survey: &Survey, candidates: &[Candidate], ray: &Ray) -> ([i32; 2], Truth) {
    let mut sorted = Vec::from_iter(candidates);
    sorted.sort_unstable_by_key(|it| it.patch);
    let [mut open, mut entries, mut exits] = [[0; 2]; 3];
    let mut at_a_seam = Truth::No;
    for members in sorted.chunk_by(|a, b| a.patch.is_some() && a.patch == b.patch) {
        let ([fronts, backs], either) = crossings(survey, members);
        let add = |sum: &mut [i32; 2], more: [i32; 2]| *sum = [sum[0] + more[0], sum[1] + more[1]];
        let [inwards, outwards] = match members[0].role {
            Role::Solid => [fronts, backs],
            Role::Cavity => [backs, fronts],
            Role::Open | Role::None => {
                let may_repeat = members.iter().any(|it| may_share_a_seam(survey, it, ray));
                add(&mut open, [if may_repeat { 0 } else { either[0] }, either[1]]);
                at_a_seam = at_a_seam | Truth::new(may_repeat && either[0] > 0, !may_repeat);
                continue;
            }
        };
        add(&mut entries, inwards);
        add(&mut exits, outwards);
    }
    ([0, 1].map(|end| open[end] + entries[end].max(exits[end])), at_a_seam)
}

/// Whether a crossing may be taken for another, which is not of its patch.
fn may_share_a_seam(survey: &Survey, own: &Candidate, ray: &Ray) -> bool {
    let is_at_a_seam = |it: &Candidate| {
        let [u, v] = it.contact.uv;
        let least = u.low.min(v.low).min(1.0 - u.high - v.high - 2.0 * ULP);
        it.role == Role::Open && it.hit != Truth::No && least <= SEAM_WIDTH.into()
    };
    let start = double::max_abs(widen(ray.origin())) / double::max_abs(widen(ray.direction()));
    let is_as_far = |other: &Candidate| {
        let [a, b] = [own, other].map(|it| it.contact.span);
        let depth = f64::from(SEAM_DEPTH) * (start + a.high.max(b.high)) * (1.0 + 2.0 * DIVISION);
        (a.low - b.high).max(b.low - a.high) <= depth + FLUSH
    };
    let is_apart = |other: &&Candidate| {
        !std::ptr::eq(own, *other) && (own.patch.is_none() || own.patch != other.patch)
    };
    is_at_a_seam(own)
        && survey.candidates.iter().filter(is_apart).any(|it| is_at_a_seam(it) && is_as_far(it))
}

/// The least and the most crossings of a patch or a lone candidate: by face, and of either.
fn crossings(survey: &Survey, members: &[&Candidate]) -> ([[i32; 2]; 2], [i32; 2]) {
    let count = |is: &dyn Fn(&Candidate) -> bool| members.iter().filter(|it| is(it)).count() as i32;
    let range = |truth: &dyn Fn(&Candidate) -> Truth| {
        [count(&|it| truth(it) == Truth::Yes), count(&|it| truth(it) != Truth::No)]
    };
    let mut fronts = range(&|it| it.hit & it.contact.front);
    let (mut backs, mut either) = (range(&|it| it.hit & !it.contact.front), range(&|it| it.hit));
    let is_in_range = members.iter().all(|it| it.in_range == Truth::Yes);
    match members[0].patch.filter(|_| is_in_range).map(|index| survey.patches[index]) {
        Some(patch) if patch.is_oriented => {
            // Its fronts are its backs and its winding.
            let (least, most) = (patch.winding.max(0), fronts[1].min(backs[1] + patch.winding));
            fronts = [least, most.max(least)];
            backs = fronts.map(|it| it - patch.winding);
            either = [0, 1].map(|end| fronts[end] + backs[end]);
        }
        Some(patch) => either[0] = patch.winding.rem_euclid(2),
        None => {}
    }
    ([fronts, backs], either)
}
