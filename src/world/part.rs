//! The one rule for how far from an origin a shape may lie before f32 is too coarse for it.

use std::array::from_fn;

use crate::geometry::double::Vector;
use crate::geometry::{Aabb, FAR, Origin};

/// A shape may lie this many times its breadth from its origin. It is then placed to 2⁻⁸ of that.
pub const BREADTHS: f64 = 65_536.0;
/// However large it is, a shape that stands apart joins no site that is further off than [`FAR`], which
/// is as near as a scene near zero is. It stands apart if the gap to the site is more than that, or than
/// this many of its breadths.
const APART: f64 = 16.0;
/// No site reaches further than this.
pub const FURTHEST: f64 = 64.0 * FAR;
/// A first origin costs nothing, so it is taken this many times sooner than a second one.
const FOUNDING: f64 = 64.0;

/// What a world places as a whole: a shape, or a piece of a mesh.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub bounds: Aabb,
    /// The furthest that it may lie from its origin, for its size.
    pub limit: f64,
}

impl Part {
    pub fn new(bounds: Aabb, triangles: usize) -> Self {
        // What must be resolved of a fine mesh is its triangles.
        let detail = bounds.breadth() / ((triangles as f64).sqrt() / 4.0).max(1.0);
        // What has no area cannot be hit, so it needs no precision.
        let limit = if detail > 0.0 { BREADTHS * detail } else { f64::INFINITY };
        // What is beyond f32 is a fault to report.
        match (bounds.radius_about([0.0; 3]) as f32).is_finite() {
            true => Self { bounds, limit },
            false => Self { bounds: Aabb::EMPTY, limit: f64::INFINITY },
        }
    }

    /// How far from it the origin may be of a site whose shapes fill `span`.
    pub fn reach(&self, span: &Aabb) -> f64 {
        let near = self.bounds.grown(FAR.min(APART * self.bounds.breadth()));
        let is_beside =
            (0..3).all(|axis| near.min[axis] <= span.max[axis] && span.min[axis] <= near.max[axis]);
        self.limit.min(if is_beside { FURTHEST } else { FAR })
    }

    pub fn is_empty(&self) -> bool {
        self.bounds.corners().is_none()
    }

    /// How far it lies from `origin` on each axis. Within its own length counts as 0, since a nearer
    /// origin would gain less than two bits.
    pub fn gaps(&self, origin: Origin) -> Vector {
        let (Aabb { min, max }, origin) = (self.bounds, origin.position());
        from_fn(|axis| match (min[axis] - origin[axis]).max(origin[axis] - max[axis]) {
            gap if gap > max[axis] - min[axis] && !self.is_empty() => gap,
            _ => 0.0,
        })
    }

    pub fn distance(&self, origin: Origin) -> f64 {
        self.gaps(origin).into_iter().fold(0.0, f64::max)
    }

    /// The origin that it takes if it is alone: zero if that will do, and otherwise round numbers.
    pub fn origin(&self) -> Origin {
        let usual = self.bounds.corners().map_or(Origin::ZERO, Origin::near);
        let reach = if usual == Origin::ZERO { self.limit / FOUNDING } else { self.limit };
        let (gaps, centre, size) = (self.gaps(usual), self.bounds.centre(), self.bounds.size());
        Origin::at(from_fn(|axis| {
            if gaps[axis] <= reach {
                return usual.position()[axis];
            }
            let scale = 10.0_f64.powf(-size[axis].max(self.bounds.breadth()).log10().floor());
            Some((centre[axis] * scale).round() / scale).filter(|it| it.is_finite()).unwrap_or(0.0)
        }))
    }
}

/// The warning for float32 positions that are as large as `magnitude`, if that is beyond `limit`.
pub fn doubt_of_f32(what: &str, magnitude: f64, limit: f64) -> Option<String> {
    let step = (magnitude as f32).next_up() - magnitude as f32;
    (magnitude > limit).then(|| {
        format!("{what} are float32, which steps by {step} there; compute and keep them as float64")
    })
}
