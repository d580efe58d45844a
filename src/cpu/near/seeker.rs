//! One point or sphere, and what it makes of one shape.

use std::array::from_fn;

use super::space::Space;
use crate::geometry::double::{self, Vector, widen};
use crate::geometry::rounding::{NOISE, ROUNDING};
use crate::geometry::{Crossing, Ends, Foot, OpenEnds, Piece, RayFilter, Rays, gap_to_capsule};
use crate::scene::record::{ShapeKind, ShapeRecord};
use crate::scene::{Contact, Figure, Geometry, Hit, Query, ShapeId, Store, TrianglePack};

/// The bits of an f64 that are put down to rounding when two distances are compared.
const NOISY_BITS: u32 = 12;

#[derive(Clone, Copy)]
pub struct Seeker {
    pub figure: Figure,
    /// Where it is at `t_min`.
    pub centre: Vector,
    pub direction: Vector,
    radius: f64,
    /// Its `t_max` is negative if it can find nothing.
    pub filter: RayFilter,
    ends: Ends,
}

/// The best of one shape's pieces so far.
#[derive(Clone, Copy)]
pub struct Touch {
    /// A distance, or a sphere's travel from its `t_min`.
    pub t: f64,
    pub primitive: u32,
    pub foot: Foot,
    pub is_front: bool,
}

impl Touch {
    pub const NONE: Self = Self {
        t: f64::MAX,
        primitive: u32::MAX,
        foot: Foot { at: [0.0; 3], gap: 0.0, uv: [0.0; 2] },
        is_front: false,
    };

    /// The order is total, so the answer does not depend on which piece comes first.
    #[inline(always)]
    pub fn yields_to(&self, t: f64, primitive: u32) -> bool {
        let rank = |t: f64, primitive: u32| {
            u128::from((t.to_bits() + (1 << (NOISY_BITS - 1))) >> NOISY_BITS) << 32
                | u128::from(primitive)
        };
        rank(t, primitive) < rank(self.t, self.primitive)
    }

    pub fn is_found(&self) -> bool {
        self.primitive != Self::NONE.primitive
    }
}

impl Seeker {
    #[inline]
    pub fn new(query: &Query, rays: &Rays<'_>, index: usize) -> Self {
        let ((ray, end), own, figure) =
            (rays.with_t_max(index), rays.filter(index), query.figure());
        let (mut filter, radius) = (query.narrowed(&own), query.radius_for(&own));
        filter.t_min = if figure.is_still() { 0.0 } else { filter.t_min() };
        filter.t_max = filter.t_max.min(if figure == Figure::Ball { radius.min(end) } else { end });
        if !ray.is_valid() || filter.t_max < filter.t_min {
            filter.t_max = -1.0;
        }
        let direction = widen(ray.direction());
        let centre =
            double::add(widen(ray.origin()), double::scale(direction, filter.t_min.into()));
        let ends = Ends::new(rays.open_ends(query.touching()), end);
        Self { figure, centre, direction, radius: radius.into(), filter, ends }
    }

    /// The same point elsewhere. This one must be able to find something.
    #[inline(always)]
    pub fn at(&self, point @ [x, y, z]: [f32; 3]) -> Self {
        let is_finite = x.is_finite() & y.is_finite() & z.is_finite();
        let filter = self.filter.with_t_max(if is_finite { self.filter.t_max } else { -1.0 });
        Self { centre: widen(point), filter, ..*self }
    }

    /// The largest [`Touch::t`] that could matter, given the `t` that a hit must match.
    #[inline]
    pub fn limit(&self, horizon: f32) -> f64 {
        let t = f64::from(horizon.min(self.filter.t_max));
        // A sphere's hit falls short, and another shape must still be able to tie with it.
        let slack = if self.figure == Figure::Sphere { 4.0 * ROUNDING } else { f32::EPSILON };
        t + t * f64::from(slack) - f64::from(self.filter.t_min)
    }

    /// How near its centre must come to a box for anything in that to be touched.
    #[inline]
    pub fn clearance(&self) -> f64 {
        // A touching sphere takes in what it only rests on.
        let graze = 8.0 * f64::from(ROUNDING) * (double::max_abs(self.centre) + self.radius);
        self.radius + if self.ends.open == OpenEnds::Neither { graze } else { 0.0 }
    }

    /// Its hit on a shape of the tree that is no mesh.
    #[inline(always)]
    pub fn meet(&self, store: &Store, record: &ShapeRecord, horizon: f32) -> Option<Hit> {
        if !matches!(record.kind, ShapeKind::Capsule) {
            return self.meet_flat(store, record.id, horizon);
        }
        let (ends, radius) = record.collider_frame().capsule(self.centre);
        let touch = match self.figure {
            Figure::Sphere => {
                let position = double::add(self.centre, ends[0]);
                let (t, foot) =
                    self.sweep(&Piece::Capsule { ends, radius }, position, self.limit(horizon))?;
                Touch { t, primitive: 0, foot, is_front: t > 0.0 || foot.gap >= 0.0 }
            }
            figure => {
                let gap = gap_to_capsule(ends, radius);
                let t = if figure == Figure::Ball && gap < 0.0 { 0.0 } else { gap.abs() };
                Touch { t, primitive: 0, is_front: gap >= 0.0, ..Touch::NONE }
            }
        };
        self.hit(&touch, record.id, record.order)
    }

    /// The same on a plane, a rectangle or a box.
    pub fn meet_flat(&self, store: &Store, id: u32, horizon: f32) -> Option<Hit> {
        let shape = store.shapes.get(ShapeId::new(id))?;
        let (geometry, mut best) = (shape.geometry(), Touch::NONE);
        let position = shape.transform().map_or([0.0; 3], |it| widen(it.position()));
        let is_within = geometry.is_box_around(self.centre);
        let seeker = match is_within && self.figure == Figure::Sphere {
            true => &Self { figure: Figure::Ball, ..*self },
            false => self,
        };
        let limit = if is_within { f64::MAX } else { self.limit(horizon) };
        geometry.for_each_piece(self.centre, |piece, primitive| {
            seeker.touch((&piece, primitive), (position, 1.0), limit, &mut best);
        });
        if is_within && seeker.figure == Figure::Ball {
            best.t = 0.0;
        }
        if matches!(geometry, Geometry::Collider(..)) {
            best.is_front = !is_within;
        }
        best.foot.uv = match geometry {
            Geometry::Rect(rect) => {
                let travel = if self.figure.is_still() { 0.0 } else { best.t };
                let centre = double::add(self.centre, double::scale(self.direction, travel));
                let offset = double::sub(double::add(centre, best.foot.at), position);
                let rows = rect.frame().inverse_rows();
                from_fn(|i| double::dot(rows[i], offset))
            }
            _ => [0.0; 2],
        };
        self.hit(&best, id, shape.order())
    }

    /// Makes one of a pack's triangles the `best`, if it is.
    #[inline]
    pub fn meet_triangle(
        &self,
        (space, pack, lane): (&Space, &TrianglePack, usize),
        limit: f64,
        best: &mut Touch,
    ) {
        let ([a, b, c], seen) = (pack.triangle(lane), |it| space.corner(it, self.centre));
        let piece = Piece::Triangle([seen(a), seen(b), seen(c)]);
        self.touch((&piece, pack.indices[lane]), (space.position, space.handedness()), limit, best);
    }

    /// The hit of a shape's best piece, if that is in range.
    #[inline(always)]
    pub fn hit(&self, touch: &Touch, shape: u32, order: i32) -> Option<Hit> {
        if !touch.is_found() {
            return None;
        }
        let t = if self.figure.is_still() { touch.t } else { self.short_of(touch) };
        let (t, uv) = (t as f32, touch.foot.uv);
        let crossing =
            Crossing { t, uv: [uv[0] as f32 + 0.0, uv[1] as f32 + 0.0], front: touch.is_front };
        let (contact, order) =
            if self.figure.is_still() { (Contact::Closest, 0) } else { (Contact::Sphere, order) };
        let hit = Hit::from_crossing(shape, order, touch.primitive, crossing).with_contact(contact);
        (t <= self.filter.t_max).then_some(hit)
    }

    /// A sphere that is moved to this `t` is not sunk into the surface by the rounding of that move, so
    /// it can be cast on from there.
    #[inline]
    fn short_of(&self, touch: &Touch) -> f64 {
        let (start, direction) = (f64::from(self.filter.t_min), self.direction);
        let (t, [x, y, z]) = (start + touch.t, from_fn(|i| touch.foot.at[i] * direction[i]));
        let (least, slant) =
            (f64::from(ROUNDING) * t, (x.abs() + y.abs() + z.abs()) / (x + y + z).abs());
        // From an edge it draws away much sooner than from a face.
        let most = (2.0 * self.radius / (least * double::length(direction))).sqrt();
        (t - least * slant.max(1.0).min(most.max(1.0))).max(start)
    }

    #[inline(always)]
    fn touch(
        &self,
        (piece, primitive): (&Piece, u32),
        (position, handedness): (Vector, f64),
        limit: f64,
        best: &mut Touch,
    ) {
        let found = match self.figure {
            Figure::Sphere => self.sweep(piece, position, limit.min(best.t * (1.0 + 1e-9))),
            _ => Some(piece.foot()).map(|foot| (foot.gap, foot)),
        };
        if let Some((t, foot)) = found
            && best.yields_to(t + 0.0, primitive)
        {
            let depth = handedness * double::dot(piece.normal(), foot.at);
            let heads_in = || handedness * double::dot(piece.normal(), self.direction) < 0.0;
            let is_on = self.figure == Figure::Sphere && foot.gap == 0.0;
            let is_front = if is_on { heads_in() } else { foot.is_on_the_front(depth) };
            *best = Touch { t: t + 0.0, primitive, foot, is_front };
        }
    }

    /// Where a sphere touches a piece, if it goes on to enter it by more than rounding. Otherwise one
    /// that rolls over a floor would catch on the edges of its triangles.
    #[inline(never)]
    fn sweep(&self, piece: &Piece, position: Vector, limit: f64) -> Option<(f64, Foot)> {
        let Self { direction, radius, ends, .. } = *self;
        let foot_at = |t: f64| piece.seen_from(double::scale(direction, t)).foot();
        let tolerance = |foot: &Foot| {
            let own = piece.sizes();
            let sizes: Vector =
                from_fn(|i| own[i] + self.centre[i].abs() + position[i].abs() + radius);
            let [x, y, z] = foot.at;
            let across = double::dot([x.abs(), y.abs(), z.abs()], sizes)
                / (foot.gap.abs() + f64::MIN_POSITIVE);
            let largest = double::max_abs(sizes);
            f64::from(ROUNDING) * (across.min(2.0 * largest) + f64::from(NOISE) * largest)
        };
        let rests = |foot: Foot| foot.gap.abs() <= radius + tolerance(&foot);
        if ends.open == OpenEnds::Neither && rests(piece.foot()) {
            return Some((0.0, piece.foot()));
        }
        let t = piece.first_touch(direction, radius, limit)?;
        let (foot, length) = (foot_at(t), f64::from(ends.length - self.filter.t_min));
        let enters = match ends.open {
            OpenEnds::Neither => true,
            // One of no size passes over what its ends lie on, as a ray does.
            open if radius == 0.0 => {
                !(rests(piece.foot()) || open == OpenEnds::Both && rests(foot_at(length)))
            }
            open => {
                let core = (radius - tolerance(&foot)).max(0.5 * radius);
                let end = if open == OpenEnds::Both { length } else { f64::from(f32::MAX) };
                // The core of most would come to the very point of contact.
                let (ahead, speed) =
                    (double::dot(foot.at, direction), double::dot(direction, direction));
                let least = (double::dot(foot.at, foot.at) - core * core).max(0.0) * speed;
                (ahead > 0.0 && ahead * ahead > least && ahead <= (end - t) * speed)
                    || piece.first_touch(direction, core, end).is_some()
            }
        };
        enters.then_some((t, foot))
    }
}
