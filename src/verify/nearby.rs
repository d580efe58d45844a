//! What the reference finds near a point, or near a sphere's way. docs/reference/accuracy.md derives
//! the bound.
//!
//! All rounding amounts to moving a piece of a shape by a *blur*. So an honest distance is within that
//! of the true one, and an honest sphere stops between where a larger one would and a smaller one.

use std::array::from_fn;
use std::ops::ControlFlow;

use super::approx::{Approx, Truth, ULP, largest};
use super::beam::Beam;
use super::convex::Convex;
use super::layer::{Instance, corners_of};
use super::tree::Extent;
use super::trial::Trial;
use crate::cancel::Lookout;
use crate::geometry::double::{self, Vector, add, scale, sub, widen};
use crate::geometry::{Aabb, OpenEnds, RayFilter, Rays, matrix};
use crate::scene::{Figure, Geometry, Hit, Query, ShapeId};

/// The blur, as a share of a piece's size as it is seen from the centre.
const BLUR: f64 = 32.0 * ULP;
/// The most that a sphere may enter a piece by and not hit it, as a share of all coordinates.
const GRAZE: f64 = 8.0 * ULP;
/// The square of a shorter length may be flushed to zero.
const LEAST_BLUR: f64 = 1.0 / (1u64 << 60) as f64;
/// More than a shear that is not baked into a copy can multiply the blur by.
const MOST_SKEW: f64 = 4096.0;

/// A point or a sphere.
pub struct Seeker {
    figure: Figure,
    /// Where it is at `start`.
    centre: Vector,
    direction: Vector,
    radius: f64,
    filter: RayFilter,
    skips_planes: bool,
    open_ends: OpenEnds,
    /// The errors of a ray that a device makes: in its origin, and for each unit that it travels.
    errors: [f64; 2],
    /// The first `t` of its range, and the least and the most that the last may be.
    pub start: f64,
    pub end: [f64; 2],
    /// Whether it can find anything.
    pub enters: Truth,
}

/// What a result says of one shape.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    /// Nothing beyond it is looked for.
    pub t: f64,
    /// `None` if the result names no shape, or another.
    pub hit: Option<&'a Hit>,
}

/// One triangle, or one whole shape of another kind.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub shape: u32,
    pub primitive: Option<u32>,
    /// The least `t` that it may be found at, the true one, and that by which it must be found.
    pub possible: f64,
    pub truth: f64,
    pub sure: f64,
    /// Whether it may be found at the claim's `t`, and at its `uv` if it names this triangle.
    pub fits: bool,
}

type Visit<'a> = &'a mut dyn FnMut(Sighting) -> ControlFlow<()>;

impl Seeker {
    pub fn new(query: &Query, rays: &Rays<'_>, index: usize) -> Self {
        let (figure, open_ends) = (query.figure(), rays.open_ends(query.touching()));
        let beam = Beam::new(rays, index, open_ends);
        let (filter, radius) =
            (query.narrowed(&beam.filter), f64::from(query.radius_for(&beam.filter)));
        let start = if figure.is_still() { 0.0 } else { f64::from(filter.t_min()) };
        let last =
            f64::from(filter.t_max).min(if figure == Figure::Ball { radius } else { f64::MAX });
        let direction = beam.direction.map(|it| it.value);
        Self {
            figure,
            centre: beam.point_at(start),
            direction,
            radius: if figure.is_still() { 0.0 } else { radius },
            filter,
            skips_planes: query.skips_planes,
            open_ends,
            errors: [
                2.0 * beam.width() + BLUR * start * largest(direction),
                4.0 * (beam.spread() + beam.stretch),
            ],
            start,
            end: [beam.far.low, beam.far.high].map(|far| last.min(far)),
            enters: beam.enters_scene(rays, index) & (start <= last.min(beam.far.high)).into(),
        }
    }

    /// Calls `visit` with every piece that may be found by `limit`, and by its shape's claim.
    pub fn look<'a>(
        &self,
        Trial { model, sample, .. }: &Trial<'_>,
        limit: f64,
        claim_on: &dyn Fn(u32) -> Claim<'a>,
        visit: Visit<'_>,
    ) -> ControlFlow<()> {
        let lookout = Lookout::new(sample.cancel);
        let visit: Visit<'_> =
            &mut |it| if lookout.stops() { ControlFlow::Break(()) } else { visit(it) };
        for (layer, stale) in model.layers() {
            let wants = |id: u32, layers: u32| {
                self.filter.wants(layers, id) && stale.binary_search(&ShapeId::new(id)).is_err()
            };
            let planes = layer.planes.iter().filter(|_| !self.skips_planes);
            for (label, equation) in planes.filter(|it| wants(it.0.id, it.0.layers)) {
                let plane = equation.0.map(|it| it.value);
                self.at_plane(label.id, plane, claim_on(label.id))
                    .map_or(ControlFlow::Continue(()), &mut *visit)?;
            }
            let is_near = |extent: &Extent| {
                let size = largest(self.centre) + extent.magnitude();
                self.may_reach(extent.ends(), self.blur(size, MOST_SKEW), limit)
            };
            layer.tree.visit_where(&is_near, |item| {
                let (rects, instances) = (layer.rects.len(), layer.instances.len());
                let (label, instance, rows) = match item as usize {
                    at if at < rects => (&layer.rects[at].0, None, None),
                    at if at < rects + instances => {
                        let (label, instance) = &layer.instances[at - rects];
                        (label, Some(instance), None)
                    }
                    at => {
                        let (label, solid) = &layer.solids[at - rects - instances];
                        (label, None, Some(solid.rows))
                    }
                };
                let (id, claim) = (label.id, claim_on(label.id));
                match (instance, model.shapes.get(ShapeId::new(id))) {
                    _ if !wants(id, label.layers) => ControlFlow::Continue(()),
                    (Some(instance), _) => self.in_mesh(id, instance, claim, visit),
                    (_, Some(shape)) => {
                        visit(self.at_shape(id, shape.geometry(), rows.map_or(1.0, skew), claim))
                    }
                    _ => ControlFlow::Continue(()),
                }
            })?;
        }
        ControlFlow::Continue(())
    }

    fn blur(&self, size: f64, skew: f64) -> f64 {
        (BLUR * skew + self.errors[1]) * (size + self.radius) + self.errors[0] + LEAST_BLUR
    }

    /// Whether anything in a box may be found by `limit`.
    fn may_reach(&self, [min, max]: [Vector; 2], blur: f64, limit: f64) -> bool {
        if self.figure.is_still() {
            let gaps = from_fn(|i| (min[i] - self.centre[i]).max(self.centre[i] - max[i]).max(0.0));
            return double::length(gaps) <= limit + blur;
        }
        let span = Aabb { min, max }.grown(self.radius + blur).span(self.centre, self.direction);
        span.is_some_and(|[entry, _]| self.start + entry <= limit)
    }

    fn in_mesh(
        &self,
        id: u32,
        instance: &Instance,
        claim: Claim<'_>,
        visit: Visit<'_>,
    ) -> ControlFlow<()> {
        let (position, skew) = (instance.position.map(|it| it.value), skew(instance.rows));
        let columns = matrix::inverse_rows(&instance.rows.map(|row| row.map(|it| it.value)));
        let (place, spread) =
            (|it| add(position, double::along(&columns, it)), columns.map(|it| it.map(f64::abs)));
        // Placing it rounded its position, unless that is only the middle of its vertices.
        let placed = if instance.is_in_place { 0.0 } else { 2.0 * ULP * largest(position) };
        let blur = |[min, max]: [Vector; 2]| {
            let own = double::along(&spread, from_fn(|i| max[i].max(-min[i])));
            self.blur(largest(sub(self.centre, position)) + largest(own), skew) + placed
        };
        let is_near = |extent: &Extent| {
            let ends @ [min, max] = extent.ends();
            let (middle, half) = (
                place(scale(add(min, max), 0.5)),
                double::along(&spread, scale(sub(max, min), 0.5)),
            );
            self.may_reach([sub(middle, half), add(middle, half)], blur(ends), claim.t)
        };
        instance.tree.visit_where(&is_near, |triangle| {
            let local = corners_of(&instance.mesh, triangle).map(widen);
            let (corners @ [a, b, c], blur) =
                (local.map(place), blur(Extent::around(local).ends()));
            let convex = Convex { triangles: &[corners], radius: 0.0, is_box: false };
            let mut sighting = self.sight(id, &convex, (blur, position), claim.t);
            if let Some(hit) = claim.hit.filter(|it| it.primitive() == triangle) {
                let ([u, v], centre) = (hit.uv().map(f64::from), self.centre_at(claim.t));
                let point = add(a, add(scale(sub(b, a), u), scale(sub(c, a), v)));
                sighting.fits &= convex.gap(point) <= blur
                    && double::length(sub(point, centre)) <= convex.gap(centre) + 2.0 * blur;
            }
            visit(Sighting { primitive: Some(triangle), ..sighting })
        })
    }

    fn at_shape(&self, id: u32, geometry: &Geometry, skew: f64, claim: Claim<'_>) -> Sighting {
        let halves = |[a, b, c, d]: [Vector; 4]| [[a, b, d], [a, d, c]];
        let (triangles, radius, position) = match geometry {
            Geometry::Collider(collider, transform) => {
                let (place, extents) = (transform.local_to_world(), collider.extents());
                let corner = |signs: Vector| place(from_fn(|i| signs[i] * extents[i]));
                let face = |face: usize| {
                    let side = [-1.0, 1.0][face % 2];
                    let own = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]];
                    halves(own.map(|[x, y]| {
                        corner(from_fn(|i| [side, side * x, y][(i + 3 - face / 2) % 3]))
                    }))
                };
                let shaft = [-1.0, 1.0, 1.0].map(|end| corner([0.0, end, 0.0]));
                let position = widen(transform.position());
                match collider.is_box() {
                    true => ((0..6).flat_map(face).collect(), 0.0, position),
                    false => {
                        (vec![shaft], extents[0] * double::length(transform.columns()[0]), position)
                    }
                }
            }
            Geometry::Rect(rect) => {
                (halves(rect.corners()).into(), 0.0, widen(rect.transform().position()))
            }
            _ => unreachable!("planes and meshes are looked at in their own ways"),
        };
        // A rectangle's edges are stored as they are measured from zero.
        let own = if triangles.len() == 2 { 2.0 * largest(position) } else { 0.0 };
        let reach = triangles
            .as_flattened()
            .iter()
            .map(|&it| largest(sub(it, position)))
            .fold(0.0, f64::max);
        let size = largest(sub(self.centre, position)) + reach + radius + own;
        let convex = Convex { triangles: &triangles, radius, is_box: triangles.len() == 12 };
        self.sight(id, &convex, (self.blur(size, skew), position), claim.t)
    }

    fn centre_at(&self, t: f64) -> Vector {
        add(
            self.centre,
            scale(self.direction, if self.figure.is_still() { 0.0 } else { t - self.start }),
        )
    }

    /// The radius of a sphere that stops no sooner than an honest one.
    fn core(&self, blur: f64, position: Vector) -> f64 {
        self.radius - 1.5 * blur - GRAZE * (largest(self.centre) + largest(position))
    }

    fn sight(
        &self,
        shape: u32,
        convex: &Convex<'_>,
        (blur, position): (f64, Vector),
        t: f64,
    ) -> Sighting {
        if self.figure.is_still() {
            return self.at_distance(shape, convex.gap(self.centre), blur, t);
        }
        let entry = |shift, reach| {
            self.start + convex.entry(add(self.centre, shift), self.direction, reach)
        };
        let (possible, core) = (entry([0.0; 3], self.radius + blur), self.core(blur, position));
        let sure = if possible == f64::INFINITY || self.rests_on(|it| convex.gap(it), blur - core) {
            f64::INFINITY
        } else if core > 0.0 {
            entry([0.0; 3], core)
        } else {
            // A thinner one is sure to hit only if its centre would, wherever the blur moves that.
            let corners = Extent::around([[-blur; 3], [blur; 3]]).corners();
            corners.map(|shift| entry(shift, 0.0)).into_iter().fold(0.0, f64::max)
        };
        let truth = if sure.is_finite() { entry([0.0; 3], self.radius) } else { possible };
        let fits = t.is_finite() && self.stops_at(t, convex.gap(self.centre_at(t)), blur);
        Sighting { shape, primitive: None, possible, truth, sure, fits }
    }

    /// Whether it has no size, and may pass over a piece since an end of its way lies on that.
    fn rests_on(&self, gap: impl Fn(Vector) -> f64, margin: f64) -> bool {
        let ends = [self.start, self.end[1]].into_iter().take(self.open_ends as usize);
        self.radius == 0.0 && ends.into_iter().any(|t| gap(self.centre_at(t)).abs() <= margin)
    }

    fn stops_at(&self, t: f64, gap: f64, blur: f64) -> bool {
        // A touching query takes in as much more as another lets pass.
        let graze = if t == self.start { 2.0 * GRAZE * largest(self.centre) + blur } else { 0.0 };
        gap <= self.radius + blur + graze && (gap >= self.radius - blur || t == self.start)
    }

    fn at_distance(&self, shape: u32, gap: f64, blur: f64, t: f64) -> Sighting {
        let truth = if self.figure == Figure::Ball { gap.max(0.0) } else { gap.abs() };
        let sure = if self.figure == Figure::Ball { (gap + blur).max(0.0) } else { truth + blur };
        let fits = (truth - blur..=sure).contains(&t);
        Sighting { shape, primitive: None, possible: truth - blur, truth, sure, fits }
    }

    fn at_plane(
        &self,
        shape: u32,
        [x, y, z, offset]: [f64; 4],
        claim: Claim<'_>,
    ) -> Option<Sighting> {
        let norm = Some(double::length([x, y, z])).filter(|&it| it > 0.0)?;
        let height = |point| (double::dot([x, y, z], point) + offset) / norm;
        let (gap, t) = (height(self.centre).abs(), claim.t);
        let blur = self.blur(2.0 * largest(self.centre) + offset.abs() / norm, 1.0);
        if self.figure.is_still() {
            return Some(self.at_distance(shape, gap, blur, t));
        }
        // A plane has no end, so its blur grows with the way.
        let drift = (BLUR + self.errors[1]) * largest(self.direction);
        let approach =
            -double::dot([x, y, z], self.direction) / norm * height(self.centre).signum();
        let entry = |reach: f64, approach: f64| match gap - reach {
            ..=0.0 => self.start,
            left => self.start + left / approach.max(0.0),
        };
        let core = self.core(blur, [0.0; 3]);
        let is_passed =
            self.rests_on(height, blur - core + drift * self.end[1].min(gap / approach.abs()));
        let then = if core > 0.0 {
            height(self.centre_at(t)) * height(self.centre).signum()
        } else {
            height(self.centre_at(t)).abs()
        };
        Some(Sighting {
            shape,
            primitive: None,
            possible: entry(self.radius + blur, approach + drift),
            truth: entry(self.radius, approach),
            sure: if is_passed { f64::INFINITY } else { entry(core, approach - drift) },
            fits: self.stops_at(t, then, blur + drift * (t - self.start)),
        })
    }
}

/// How much inverting these rows magnifies rounding. It is 1 without shear.
fn skew(rows: [[Approx; 3]; 3]) -> f64 {
    matrix::determinant(&rows.map(|row| double::unit(row.map(|it| it.value)))).abs().recip()
}
