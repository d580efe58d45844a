//! The search for all that one ray may hit.

use std::ops::ControlFlow::{self, Break, Continue};

use super::approx::{Approx, HUGE, Span, Truth, largest};
use super::beam::Beam;
use super::candidate::{Candidate, Contact, Label};
use super::collider::Solid;
use super::ends::{self, EndPoint, ROUNDING, Sizes};
use super::layer::{ClippedPanel, Instance, Layer, corners_of};
use super::model::Model;
use super::patch::{Patch, Stitcher};
use super::plane::Equation;
use super::report::Verdict;
use super::tree::{Extent, Probe, Tree};
use super::triangle::Sight;
use crate::cancel::{CancelToken, Lookout};
use crate::geometry::{RayFilter, double};
use crate::scene::mesh::{Part, Role};
use crate::scene::{Query, ShapeId, Sort};

/// A ray that passes more surfaces than this is not judged. They take about 200 MB.
const MOST_CANDIDATES: usize = 1 << 20;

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

/// The shapes that a survey takes.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Materials {
    #[default]
    All,
    Opaque,
    /// Each triangle then faces as its shell does.
    Transparent,
}

/// A survey is the reference's answer for one ray: every surface that the ray may hit, each marked
/// as a certain hit, a possible hit or a miss. It is reused from ray to ray.
#[derive(Default)]
pub struct Survey {
    /// By shape, then primitive.
    pub candidates: Vec<Candidate>,
    pub patches: Vec<Patch>,
    /// The arithmetic may overflow on the way to some shape, or the search was cut short, so the
    /// candidates mean nothing.
    pub is_undecidable: bool,
    /// Set for an inside test. Each triangle then faces as its shell does, and edges are not closed.
    pub by_shells: bool,
    pub materials: Materials,
    pub cancel: Option<CancelToken>,
    stitcher: Stitcher,
}

impl Survey {
    /// The verdict on an allowed result that is not the only one.
    pub fn doubt(&self) -> Verdict {
        let is_unknown =
            |it: &Candidate| it.hit | it.near_miss != Truth::No && it.contact.is_unknown();
        if self.candidates.iter().any(is_unknown) {
            Verdict::Undecidable
        } else {
            Verdict::Borderline
        }
    }

    /// Whether there is a near miss on a front, and on a back.
    pub fn near_misses(&self) -> [Truth; 2] {
        let on = |front: bool| {
            let facing = |it: &Candidate| if front { it.contact.front } else { !it.contact.front };
            self.candidates.iter().fold(Truth::No, |any, it| any | it.near_miss & facing(it))
        };
        [on(true), on(false)]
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
        let cancel = survey.cancel.take();
        let _ = Search {
            lookout: Lookout::new(cancel.as_ref()),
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
        survey.cancel = cancel;
        survey.candidates.sort_unstable_by_key(|found| (found.label.id, found.primitive));
    }
}

struct Search<'a> {
    lookout: Lookout<'a>,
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
        for (label, plane) in planes.iter().filter(|_| !self.query.skips_planes) {
            self.plane(label, plane)?;
        }
        self.visit(tree, (self.beam, 0.0), i32::MAX, |search, index| {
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
        (beam, margin): (&Beam, f64),
        order: i32,
        mut visit: impl FnMut(&mut Self, u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        #[cfg(test)]
        if self.scope == Scope::BruteForce {
            return tree.visit_where(&|_| true, |index| visit(self, index));
        }
        let range = match self.scope {
            Scope::Line => Span::ANY,
            _ => Span { low: self.start.low, high: self.t_max_for(order) },
        };
        tree.visit(&Probe::new(beam, range, margin), |index| {
            if self.lookout.stops() || self.survey.candidates.len() > MOST_CANDIDATES {
                self.survey.is_undecidable = true;
                return Break(());
            }
            visit(self, index)
        })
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
        let others =
            if label.transmittance > 0.0 { Materials::Opaque } else { Materials::Transparent };
        !self.filter.wants(label.layers, label.id)
            || self.survey.materials == others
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
                let contact = Contact { inside, span: contact.span.within(ABOVE_ZERO), ..contact };
                self.offer(
                    (label, 0, Role::None),
                    contact,
                    ends::on_plane(self.beam, plane.0, [0.0; 3]),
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
        let is_left = ends::on_plane(self.beam, rect.panel.plane.0, rect.panel.position);
        self.offer((label, 0, Role::None), contact, is_left)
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
        let sizes_at = |t: f64| solid.sizes().of_collider(self.beam, t);
        let Some(mut ends) = solid.ends(&beam, sizes_at(0.0)) else { return Continue(()) };
        let mut is_left = [Truth::No; 2];
        let is_on = self.beam.at_any_end(|t| {
            let (own, other) = if t == 0.0 { (0, 1) } else { (1, 0) };
            let [is_on, stays] = solid.lies_on(&beam, (t, sizes_at(t)), ends[other].contact.span);
            (is_left[own], is_left[other]) = (is_left[own] | is_on, is_left[other] | stays);
            is_on
        });
        ends.iter_mut().for_each(|end| end.contact.near = end.contact.near & !is_on);
        // A graze counts twice or not at all, as on a mesh's silhouette.
        let patch = (ends[0].contact.inside == Truth::Maybe).then(|| {
            self.survey.patches.push(Patch { winding: 0, is_oriented: true });
            self.survey.patches.len() - 1
        });
        (0..).zip(ends).try_for_each(|(number, end)| {
            let place = self.survey.candidates.len();
            let flow =
                self.offer((label, number, Role::Solid), end.contact, is_left[number as usize]);
            let candidate = &mut self.survey.candidates[place];
            (candidate.faces, candidate.patch) = (end.primitives, patch);
            flow
        })
    }

    fn mesh(&mut self, label: &Label, instance: &Instance) -> ControlFlow<()> {
        let Instance { mesh, tree, rows, position, is_in_place, .. } = instance;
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
        let (sizes, world) = (Sizes { rows, position }, self.beam);
        let placement = sizes.turned(sizes.placement());
        let for_edges = double::add(
            sizes.turned(sizes.at(world, 0.0)),
            if *is_in_place { [0.0; 3] } else { placement },
        );
        let (sight, margin) = (Sight::new(&beam, for_edges), 2.0 * ROUNDING * largest(for_edges));
        let end_point = |t: f64| EndPoint {
            t,
            at: beam.point_at(t),
            sizes: [sizes.turned(sizes.at(world, t)), placement],
            speed: largest(beam.direction.map(|it| it.value)),
        };
        let by_shells = self.survey.by_shells || self.survey.materials == Materials::Transparent;
        let shells = by_shells.then(|| mesh.0.shells());
        let flow = self.visit(tree, (&beam, margin), label.order, |search, triangle| {
            let (part, [a, b, c]) =
                (shells.map_or(Part::COLLIDER, |it| it.part(triangle)), corners_of(mesh, triangle));
            let corners = if part.is_flipped() { [a, c, b] } else { [a, b, c] };
            let Some(mut sighting) = sight.look(corners).filter(|_| part.role() != Role::None)
            else {
                return Continue(());
            };
            if sighting.contact.inside == Truth::Maybe {
                search.survey.stitcher.add(
                    search.survey.candidates.len(),
                    (corners, part.role()),
                    &sighting,
                );
            }
            let is_left = world.at_any_end(|t| {
                let end = end_point(t);
                match end.lies_in(corners, Some(sighting.contact.span)) {
                    [Truth::No, _] => Truth::No,
                    [Truth::Yes, Truth::Yes] => Truth::Yes,
                    _ => Truth::new(false, !may_lie_on(instance, &beam, &end)),
                }
            });
            // A near miss is dropped if it bends away from the surface that an end lies on.
            if sighting.contact.near == Truth::Yes {
                let front = sighting.contact.front;
                sighting.contact.near = !world.at_any_end(|t| {
                    Truth::new(
                        false,
                        !(front.allows(t > 0.0) && may_lie_on(instance, &beam, &end_point(t))),
                    )
                });
            }
            search.offer((label, triangle, part.role()), sighting.contact, is_left)
        });
        let Survey { candidates, patches, stitcher, .. } = self.survey;
        stitcher.finish(candidates, patches);
        flow
    }

    /// Keeps even a contact that the query drops, since its patch must account for it. One that
    /// `is_left` lies at an open end.
    fn offer(
        &mut self,
        (label, primitive, role): (&Label, u32, Role),
        mut contact: Contact,
        is_left: Truth,
    ) -> ControlFlow<()> {
        let in_range = self.enters
            & contact.span.is_at_least(self.start)
            & self.end.is_at_least(contact.span)
            & !is_left;
        let faces = if label.is_culled_by(self.query) { contact.front } else { Truth::Yes };
        let [hit, near_miss] = [contact.inside, contact.near].map(|it| it & in_range & faces);
        contact.span = contact.span.within(Span { low: self.start.low, high: self.end.high });
        let candidate = Candidate {
            label: *label,
            primitive,
            faces: 0,
            contact,
            in_range,
            hit,
            near_miss,
            role,
            patch: None,
        };
        self.survey.candidates.push(candidate);
        if hit | near_miss == Truth::Yes && self.scope == Scope::FirstCertain {
            Break(())
        } else {
            Continue(())
        }
    }
}

/// Whether an open end of a localised beam may lie on any of a mesh's triangles.
fn may_lie_on(Instance { mesh, tree, .. }: &Instance, beam: &Beam, end: &EndPoint) -> bool {
    let margin = 16.0 * ROUNDING * largest(double::add(end.sizes[0], end.sizes[1]));
    let probe = Probe::new(beam, Span { low: end.t, high: end.t }, margin);
    let may_hold = |triangle| !end.lies_in(corners_of(mesh, triangle), None).contains(&Truth::No);
    tree.visit(&probe, |triangle| if may_hold(triangle) { Break(()) } else { Continue(()) })
        .is_break()
}
