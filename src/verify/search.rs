//! The search for all that one ray may hit.

use std::ops::ControlFlow::{self, Break, Continue};

use super::approx::{Approx, HUGE, Span, Truth, largest};
use super::beam::Beam;
use super::candidate::{Candidate, Contact, Label};
use super::collider::Solid;
use super::layer::{ClippedPanel, Instance, Layer, corners_of};
use super::model::Model;
use super::patch::{Patch, Stitcher};
use super::plane::Equation;
use super::report::Verdict;
use super::tree::{Extent, Probe, Tree};
use super::triangle::Sight;
use crate::geometry::RayFilter;
use crate::scene::{Query, ShapeId, Sort};

/// How much of a ray's path a verdict needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    /// The ray's whole line. Boxes are not trusted to rule out a hit near an end of the range.
    Line,
    Range,
    /// All that can come before a hit at this `t`, on a shape of this order.
    UpTo(f32, i32),
    /// The range, until one hit is certain.
    FirstCertain,
    #[cfg(test)]
    BruteForce,
}

/// All that one ray may hit. It is reused from ray to ray.
#[derive(Default)]
pub struct Survey {
    /// By shape, then primitive.
    pub candidates: Vec<Candidate>,
    pub patches: Vec<Patch>,
    /// The arithmetic may overflow on the way to some shape, so the candidates mean nothing.
    pub is_undecidable: bool,
    stitcher: Stitcher,
}

impl Survey {
    /// The verdict on an allowed result that is not the only one.
    pub fn doubt(&self) -> Verdict {
        let is_unknown = |it: &Candidate| it.hit != Truth::No && it.contact.is_unknown();
        if self.candidates.iter().any(is_unknown) {
            Verdict::Undecidable
        } else {
            Verdict::Borderline
        }
    }
}

impl Model {
    /// Fills `survey` for a beam, which `enters` the scene if it is valid and in the viewport.
    pub fn survey(
        &self,
        query: &Query,
        beam: &Beam,
        enters: Truth,
        scope: Scope,
        survey: &mut Survey,
    ) {
        survey.candidates.clear();
        survey.patches.clear();
        let filter = beam.filter.within(&query.filter());
        let is_shut_out = enters == Truth::No || filter.t_max < 0.0;
        survey.is_undecidable = !is_shut_out && !beam.is_decidable();
        if is_shut_out || survey.is_undecidable {
            return;
        }
        let (start, end) = (Approx::input(filter.t_min).span(), Approx::input(filter.t_max).span());
        // Whether a `t` near the largest f32 is finite is anyone's guess.
        let end = Span {
            low: end.low.min(beam.far.low).min(HUGE),
            high: end.high.min(beam.far.high).min(f32::MAX.into()),
        };
        let _ = Search {
            model: self,
            outdated: &[],
            query,
            filter,
            beam,
            enters,
            scope,
            start,
            end,
            survey,
        }
        .run();
        survey.candidates.sort_unstable_by_key(|found| (found.label.id, found.primitive));
    }
}

struct Search<'a> {
    model: &'a Model,
    /// The shapes of this layer that a later one replaces or removes.
    outdated: &'a [ShapeId],
    query: &'a Query,
    filter: RayFilter,
    beam: &'a Beam,
    enters: Truth,
    scope: Scope,
    /// The ends of the range of `t`.
    start: Span,
    end: Span,
    survey: &'a mut Survey,
}

impl<'a> Search<'a> {
    fn run(&mut self) -> ControlFlow<()> {
        self.model
            .layers()
            .into_iter()
            .try_for_each(|(layer, outdated)| self.layer(layer, outdated))
    }

    fn layer(&mut self, layer: &Layer, outdated: &'a [ShapeId]) -> ControlFlow<()> {
        let Layer { planes, rects, instances, solids, tree, .. } = layer;
        self.outdated = outdated;
        for (label, plane) in planes {
            self.plane(label, plane)?;
        }
        self.visit(tree, self.beam, i32::MAX, |search, index| {
            let (index, before_solids) = (index as usize, rects.len() + instances.len());
            if let Some((label, rect)) = rects.get(index) {
                search.rect(label, rect)
            } else if let Some((label, instance)) = instances.get(index - rects.len()) {
                search.mesh(label, instance)
            } else {
                search.solid(&solids[index - before_solids].0, &solids[index - before_solids].1)
            }
        })
    }

    /// Traverses `tree` as far as shapes of at most this `order` can matter.
    fn visit(
        &mut self,
        tree: &Tree,
        beam: &Beam,
        order: i32,
        mut visit: impl FnMut(&mut Self, u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        #[cfg(test)]
        if self.scope == Scope::BruteForce {
            return (0..tree.len() as u32).try_for_each(|index| visit(self, index));
        }
        let range = match self.scope {
            Scope::Line => Span::ANY,
            _ => Span { low: self.start.low, high: self.t_max_for(order) },
        };
        tree.visit(&Probe::new(beam, range), |index| visit(self, index))
    }

    /// The largest `t` at which a shape of this order can matter.
    fn t_max_for(&self, order: i32) -> f64 {
        let by_order = self.query.sort() == Sort::Draw;
        match self.scope {
            Scope::UpTo(_, top) if by_order && order < top => f64::NEG_INFINITY,
            Scope::UpTo(t, top) if !by_order || order == top => self.end.high.min(t.into()),
            _ => self.end.high,
        }
    }

    fn skips(&self, label: &Label) -> bool {
        !self.filter.wants(label.layers, label.id)
            || self.t_max_for(label.order) == f64::NEG_INFINITY
            || self.outdated.binary_search(&ShapeId::new(label.id)).is_ok()
    }

    fn plane(&mut self, label: &Label, plane: &Equation) -> ControlFlow<()> {
        const ABOVE_ZERO: Span = Span { low: f32::from_bits(1) as f64, high: f64::INFINITY };
        if self.skips(label) {
            return Continue(());
        }
        match Contact::with_plane(plane.meet_in_scene(self.beam)) {
            Some(Contact { span, .. }) if span.high <= 0.0 => Continue(()),
            Some(Contact { span, .. }) if span.low > self.t_max_for(label.order) => Continue(()),
            Some(contact) => {
                let inside = contact.inside & Truth::new(contact.span.low > 0.0, false);
                self.offer(
                    label,
                    0,
                    Contact { inside, span: contact.span.within(ABOVE_ZERO), ..contact },
                )
            }
            None => Continue(()),
        }
    }

    fn rect(&mut self, label: &Label, rect: &ClippedPanel) -> ControlFlow<()> {
        let edges = rect.panel.padded.as_ref().filter(|_| !self.skips(label));
        let Some(mut contact) = edges.and_then(|edges| rect.panel.contact(self.beam, edges)) else {
            return Continue(());
        };
        let clip_of = |rect: &ClippedPanel| self.model.rect(rect.clip?);
        for clip in std::iter::successors(clip_of(rect), |clip| clip_of(clip)) {
            contact.inside = contact.inside & clip.panel.lets_through(self.beam);
            if contact.inside == Truth::No {
                return Continue(());
            }
        }
        self.offer(label, 0, contact)
    }

    fn solid(&mut self, label: &Label, solid: &Solid) -> ControlFlow<()> {
        if self.skips(label) {
            return Continue(());
        }
        let beam = self.beam.localized(&solid.rows, &solid.position);
        if !beam.is_decidable() {
            self.survey.is_undecidable = true;
            return Break(());
        }
        let Some(ends) = solid.ends(&beam) else { return Continue(()) };
        // A graze counts twice or not at all, as on a mesh's silhouette.
        let patch = (ends[0].contact.inside == Truth::Maybe).then(|| {
            self.survey.patches.push(Patch { winding: 0, is_oriented: true });
            self.survey.patches.len() - 1
        });
        (0..).zip(ends).try_for_each(|(number, end)| {
            let (place, flow) =
                (self.survey.candidates.len(), self.offer(label, number, end.contact));
            let candidate = &mut self.survey.candidates[place];
            (candidate.faces, candidate.patch) = (end.primitives, patch);
            flow
        })
    }

    fn mesh(&mut self, label: &Label, instance: &Instance) -> ControlFlow<()> {
        let Instance { mesh, tree, rows, position, .. } = instance;
        if self.skips(label) {
            return Continue(());
        }
        let beam = self.beam.localized(rows, position);
        // A sheared coordinate adds up two of the vertex's and two of the origin's.
        let magnitude = tree.extent().map_or(0.0, Extent::magnitude);
        if !beam.is_decidable() || magnitude + largest(beam.origin.map(Approx::size)) > HUGE {
            self.survey.is_undecidable = true;
            return Break(());
        }
        let sight = Sight::new(&beam);
        let flow = self.visit(tree, &beam, label.order, |search, triangle| {
            let corners = corners_of(mesh, triangle);
            let Some(sighting) = sight.look(corners) else { return Continue(()) };
            if sighting.contact.inside == Truth::Maybe {
                search.survey.stitcher.add(search.survey.candidates.len(), corners, &sighting);
            }
            search.offer(label, triangle, sighting.contact)
        });
        let Survey { candidates, patches, stitcher, .. } = self.survey;
        stitcher.finish(candidates, patches);
        flow
    }

    /// Keeps even a contact that the query drops, since its patch must account for it.
    fn offer(&mut self, label: &Label, primitive: u32, mut contact: Contact) -> ControlFlow<()> {
        let in_range =
            self.enters & contact.span.is_at_least(self.start) & self.end.is_at_least(contact.span);
        let faces = if label.is_culled_by(self.query) { contact.front } else { Truth::Yes };
        let hit = contact.inside & in_range & faces;
        contact.span = contact.span.within(Span { low: self.start.low, high: self.end.high });
        let candidate =
            Candidate { label: *label, primitive, faces: 0, contact, in_range, hit, patch: None };
        self.survey.candidates.push(candidate);
        if hit == Truth::Yes && self.scope == Scope::FirstCertain {
            Break(())
        } else {
            Continue(())
        }
    }
}
