//! The bound on `WorldRect::crossing`, from the rectangle as it was given.

use std::array::from_fn;

use super::approx::{Approx, HUGE, Span, Sum, Truth};
use super::beam::Beam;
use super::candidate::Contact;
use super::plane::Equation;
use crate::geometry::Rect;

/// A rectangle's true constants, each with the error of storing it in f32.
#[derive(Clone)]
pub struct Panel {
    pub plane: Equation,
    pub position: [f64; 3],
    axes: [[Approx; 3]; 2],
    /// The pivot's coordinate along each axis.
    pivot: [Approx; 2],
    unscale: [Approx; 2],
    /// Min x, min y, max x, max y along the axes, or `None` if there is no area.
    pub padded: Option<[Approx; 4]>,
    pub unpadded: Option<[Approx; 4]>,
}

impl Panel {
    pub fn new(rect: &Rect) -> Self {
        let (transform, stored) = (rect.frame(), |value| Approx::exact(value).stored());
        let (turned, scale) = (transform.axes(), transform.scale().map(f64::from));
        let signs = [scale[0].signum(), scale[1].signum(), -1.0];
        let [x, y, normal] = from_fn(|i| turned[i].map(|value| stored(value * signs[i])));
        let position = transform.position().map(|value| Approx::exact(value.into()));
        let position_along = |axis: [Approx; 3]| {
            let sum = Sum::new(&axis, &position);
            Approx { value: sum.value, error: sum.carried }
        };
        let pivot = [x, y].map(position_along);

        let has_area =
            (0..2).all(|i| rect.size()[i] > 0.0 && transform.scale()[i].recip().is_finite());
        let edges = |padding: [f32; 4]| {
            let area = rect.area(padding);
            let edge = |side: usize| {
                let (pivot, offset) = (pivot[side % 2], area[side] * scale[side % 2].abs());
                Approx { value: pivot.value + offset, ..pivot }.stored()
            };
            (has_area && area[0] < area[2] && area[1] < area[3]).then(|| from_fn(edge))
        };
        Self {
            plane: Equation([normal[0], normal[1], normal[2], -position_along(normal).stored()]),
            position: position.map(|it| it.value),
            axes: [x, y],
            pivot: pivot.map(Approx::stored),
            unscale: from_fn(|i| stored(scale[i].abs().recip())),
            padded: edges(rect.padding()),
            unpadded: edges([0.0; 4]),
        }
    }

    /// Where the beam's line may cross the half-open area within `edges`.
    pub fn contact(&self, beam: &Beam, edges: &[Approx; 4]) -> Option<Contact> {
        let contact = Contact::with_plane(self.plane.meet_in_scene(beam))?;
        if contact.is_unknown() {
            return Some(Contact::UNKNOWN);
        }
        let Contact { t, span, .. } = contact;
        let t = Approx { value: t, error: f64::max(span.high - t, t - span.low) };
        // The error of t moves the point along the ray, and each later step rounds.
        let point = from_fn(|i| Approx::dot([beam.origin[i], beam.direction[i]], [Approx::ONE, t]));
        let along = self.axes.map(|axis| Approx::dot(point, axis));
        if !along.iter().chain(edges).all(|v| v.is_bounded()) {
            return Some(Contact::UNKNOWN);
        }
        let [in_x, in_y] = from_fn(|i| {
            let at = along[i].span();
            at.is_at_least(edges[i].span()) & at.is_below(edges[i + 2].span())
        });
        let inside = in_x & in_y;
        (inside != Truth::No).then(|| Contact { inside, uv: self.uv(point), ..contact })
    }

    fn uv(&self, [x, y, z]: [Approx; 3]) -> [Span; 2] {
        from_fn(|i| {
            // The pivot's term may be summed before the others.
            let [a, b, c] = self.axes[i];
            let offset = Approx::dot([x, y, z, Approx::ONE], [a, b, c, -self.pivot[i]]);
            let local = offset.times(self.unscale[i]);
            if local.is_bounded() { local.span() } else { Span::ANY }
        })
    }

    /// Whether the beam passes this rectangle as a clip: its unpadded area, at a finite `t >= 0`.
    pub fn lets_through(&self, beam: &Beam) -> Truth {
        let contact = self.unpadded.as_ref().and_then(|edges| self.contact(beam, edges));
        contact.map_or(Truth::No, |Contact { inside, span, .. }| {
            inside & Truth::new(span.low >= 0.0 && span.high <= HUGE, span.high < 0.0)
        })
    }
}
