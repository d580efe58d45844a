//! A scene as the reference holds it, and the search for all that one ray may hit.

use std::collections::HashMap;
use std::iter::successors;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;

use super::approx::{Approx, HUGE, Span, Truth, ULP, largest};
use super::beam::Beam;
use super::candidate::{Candidate, Contact, Label};
use super::normal;
use super::patch::{Patch, Stitcher};
use super::plane::Equation;
use super::rect::Panel;
use super::report::Verdict;
use super::tree::{Extent, Probe, SLACK, Tree};
use super::triangle::Sight;
use crate::geometry::double::{Vector, widen};
use crate::geometry::vector::sub;
use crate::geometry::{Plane, RayFilter, WorldRect};
use crate::scene::{self, Geometry, Hit, Mesh, Query, Scene, Sort};

const TRIANGLES_IN_A_LEAF: usize = 4;

#[derive(Clone)]
pub struct Model {
    planes: Vec<(Label, Equation)>,
    /// In order of id. The tree numbers the rectangles first, and then the instances.
    rects: Vec<ClippedPanel>,
    instances: Vec<Instance>,
    tree: Tree,
}

#[derive(Clone)]
struct ClippedPanel {
    label: Label,
    panel: Panel,
    /// An index in `rects`.
    clip: Option<usize>,
}

#[derive(Clone)]
struct Instance {
    label: Label,
    mesh: Mesh,
    tree: Arc<Tree>,
    rows: [[Approx; 3]; 3],
    position: [Approx; 3],
    /// Whether `mesh` is a copy, whose vertices were rounded.
    is_baked: bool,
}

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
    pub fn new(scene: &Scene) -> Self {
        let (mut planes, mut rects, mut instances) = (vec![], Vec::<ClippedPanel>::new(), vec![]);
        let (mut rect_extents, mut mesh_extents) = (vec![], vec![]);
        let (mut trees, ties) = (HashMap::new(), ties(scene));
        for ((id, shape), tie) in scene.iter().zip(ties) {
            let label = Label { id: id.index(), layers: shape.layers(), order: shape.order(), tie };
            match shape.geometry() {
                &Geometry::Plane(plane) => planes.push((label, plane.into())),
                Geometry::Rect(rect) => {
                    let find = |id| rects.binary_search_by_key(&id, |rect| rect.label.id).ok();
                    let clip = shape.clip().and_then(|clip| find(clip.index()));
                    rects.push(ClippedPanel { label, panel: Panel::new(rect), clip });
                    rect_extents.push(placed(
                        Extent::around(rect.corners()),
                        widen(rect.transform().position()),
                    ));
                }
                Geometry::Mesh(mesh, transform) => {
                    let Ok(Some(instance)) = scene::Instance::new(mesh, transform) else {
                        continue;
                    };
                    let tree =
                        trees.entry(instance.mesh.0.id).or_insert_with(|| tree_of(&instance.mesh));
                    let Some(local) = tree.extent() else { continue };
                    let corners = local.grown(SLACK * local.magnitude()).corners();
                    let extent = Extent::around(corners.map(|corner| instance.to_world(corner)));
                    mesh_extents.push(placed(extent, instance.position));
                    let stored = |row: Vector| row.map(|value| Approx::exact(value).stored());
                    instances.push(Instance {
                        label,
                        tree: Arc::clone(tree),
                        rows: instance.inverse_rows.map(stored),
                        position: instance.position.map(Approx::narrowed),
                        is_baked: instance.mesh.0.id != mesh.0.id,
                        mesh: instance.mesh,
                    });
                }
            }
        }
        rect_extents.append(&mut mesh_extents);
        let tree = Tree::new(rect_extents.len(), 1, |index| rect_extents[index as usize]);
        Self { planes, rects, instances, tree }
    }

    /// The normal of the surface that a hit names, at any length.
    pub fn normal(&self, hit: &Hit) -> Option<[Approx; 3]> {
        fn find<T>(items: &[T], id: u32, label: fn(&T) -> &Label) -> Option<&T> {
            Some(&items[items.binary_search_by_key(&id, |it| label(it).id).ok()?])
        }
        let id = hit.shape()?.index();
        let plane = find(&self.planes, id, |it| &it.0).map(|it| it.1);
        let rect = || Some(find(&self.rects, id, |it| &it.label)?.panel.plane);
        if let Some(Equation([x, y, z, _])) = plane.or_else(rect) {
            return Some([x, y, z]);
        }
        let Instance { mesh, rows, is_baked, .. } = find(&self.instances, id, |it| &it.label)?;
        let blur = if *is_baked { ULP } else { 0.0 };
        Some(normal::of_triangle(mesh.corners(hit.primitive())?, blur, rows))
    }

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
        let _ =
            Search { model: self, query, filter, beam, enters, scope, start, end, survey }.run();
        survey.candidates.sort_unstable_by_key(|found| (found.label.id, found.primitive));
    }
}

/// Allows for rounding at the scale of a shape's position, which may be far from its surface.
fn placed(extent: Extent, position: Vector) -> Extent {
    extent.grown(SLACK * largest(position))
}

/// From the centre of the mesh, as its instances are placed.
fn corners_of(mesh: &Mesh, triangle: u32) -> [[f32; 3]; 3] {
    let ([a, b, c], vertices) = (mesh.triangles()[triangle as usize], mesh.vertices());
    [vertices[a as usize], vertices[b as usize], vertices[c as usize]]
        .map(|vertex| sub(vertex, mesh.0.centre))
}

fn tree_of(mesh: &Mesh) -> Arc<Tree> {
    let extent_of = |triangle| Extent::around(corners_of(mesh, triangle).map(widen));
    Arc::new(Tree::new(mesh.triangles().len(), TRIANGLES_IN_A_LEAF, extent_of))
}

/// Each shape's [`Label::tie`]. The promise is made of stored bits, so it is those that are compared.
fn ties(scene: &Scene) -> Vec<Option<u32>> {
    let bits = bytemuck::cast::<Plane, [u32; 4]>;
    let key = |geometry: &Geometry| match geometry {
        Geometry::Plane(plane) => Some((false, bits(*plane))),
        Geometry::Rect(rect) => Some((true, bits(WorldRect::new(rect).plane))),
        Geometry::Mesh(..) => None,
    };
    let keys =
        scene.iter().zip(0..).filter_map(|((_, shape), i)| Some((key(shape.geometry())?, i)));
    let (mut keys, mut ties) = (keys.collect::<Vec<_>>(), vec![None; scene.len()]);
    keys.sort_unstable();
    for tied in keys.chunk_by(|a, b| a.0 == b.0).filter(|tied| tied.len() > 1) {
        tied.iter().for_each(|&(_, index)| ties[index as usize] = Some(tied[0].1));
    }
    ties
}

struct Search<'a> {
    model: &'a Model,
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

impl Search<'_> {
    fn run(&mut self) -> ControlFlow<()> {
        let Model { planes, rects, instances, tree } = self.model;
        for (label, plane) in planes {
            self.plane(label, plane)?;
        }
        self.visit(tree, self.beam, i32::MAX, |search, index| match rects.get(index as usize) {
            Some(rect) => search.rect(rect),
            None => search.mesh(&instances[index as usize - rects.len()]),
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

    fn rect(&mut self, rect: &ClippedPanel) -> ControlFlow<()> {
        let edges = rect.panel.padded.as_ref().filter(|_| !self.skips(&rect.label));
        let Some(mut contact) = edges.and_then(|edges| rect.panel.contact(self.beam, edges)) else {
            return Continue(());
        };
        let rects = &self.model.rects;
        for clip in successors(rect.clip, |&clip| rects[clip].clip) {
            contact.inside = contact.inside & rects[clip].panel.lets_through(self.beam);
            if contact.inside == Truth::No {
                return Continue(());
            }
        }
        self.offer(&rect.label, 0, contact)
    }

    fn mesh(&mut self, instance: &Instance) -> ControlFlow<()> {
        let Instance { label, mesh, tree, rows, position, .. } = instance;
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
        let faces = if self.query.cull_back() { contact.front } else { Truth::Yes };
        let hit = contact.inside & in_range & faces;
        contact.span = contact.span.within(Span { low: self.start.low, high: self.end.high });
        let candidate = Candidate { label: *label, primitive, contact, in_range, hit, patch: None };
        self.survey.candidates.push(candidate);
        if hit == Truth::Yes && self.scope == Scope::FirstCertain {
            Break(())
        } else {
            Continue(())
        }
    }
}
