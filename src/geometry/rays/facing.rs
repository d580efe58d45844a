//! How much of each direction's light a surface receives. Twin of `shaders/expose_fan.wgsl`.

use super::{Fan, FanOrigin, OwnedRays, Rays};
use crate::geometry::Ray;
use crate::geometry::double::{self, widen};
use crate::geometry::rounding::ROUNDING;
use crate::geometry::vector::dot;

/// A direction is above a surface if its cosine is over this. So one that lies in the surface never
/// is, however the two were rounded.
pub const GRAZING: f32 = 2.0 * ROUNDING;

/// What an [exposure](crate::ask::Exposure) makes of its origins' normals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Facing {
    /// The origins are no surfaces, and every direction counts in full.
    #[default]
    Everywhere = 0,
    /// A direction counts in full if it is above the surface, and otherwise not at all.
    Above = 1,
    /// One that is above the surface counts by its cosine with the normal.
    Cosine = 2,
}

impl Facing {
    /// The share of a direction's weight that counts, given its cosine.
    #[inline(always)]
    pub(crate) fn factor(self, cosine: f32) -> f32 {
        match self {
            Self::Everywhere => 1.0,
            _ if cosine <= GRAZING => 0.0,
            Self::Above => 1.0,
            Self::Cosine => cosine.min(1.0),
        }
    }

    /// What `light` gives a surface with this [`normal`](FanOrigin::normal), if nothing is in the way.
    #[inline(always)]
    pub(crate) fn gain(self, normal: Option<[f32; 3]>, light: &Light) -> f32 {
        normal.map_or(0.0, |normal| light.weight * self.factor(dot(normal, light.direction)))
    }

    /// A fan whose origins' rotations stand for normals, with its directions left as they are.
    pub(crate) fn fixed(self, rays: Rays<'_>) -> Option<OwnedRays> {
        let Fan { origins, directions, start, len } =
            rays.as_fan().filter(|_| self != Self::Everywhere)?;
        let origins = origins.iter().map(|origin| FanOrigin::at(origin.position())).collect();
        let fan = OwnedRays::part_of_fan(origins, directions, [start, len]);
        Some(fan.with_matching_filters(rays.filters.map(<[_]>::to_vec)))
    }
}

/// One of a fan's directions, at unit length. If it is none, it has no weight.
#[derive(Clone, Copy, Default)]
pub(crate) struct Light {
    pub direction: [f32; 3],
    pub weight: f32,
}

impl Light {
    pub fn new(&[x, y, z, weight]: &[f32; 4]) -> Self {
        match Ray::from_raw([0.0; 3], [x, y, z]).is_valid() {
            true => Self { direction: double::rounded_unit(widen([x, y, z])), weight },
            false => Self::default(),
        }
    }
}

impl FanOrigin {
    /// Gives the origin of an [exposure](crate::ask::Exposure) a normal, which is normalised.
    ///
    /// It is [`FanOrigin::with_normal`], except that it takes a normal that is zero or not finite,
    /// as a face with no area has. Such an origin has no rays, and receives nothing.
    pub fn facing(self, normal: impl Into<[f32; 3]>) -> Self {
        let blind = || Self { rows: self.position().map(|it| [0.0, 0.0, 0.0, it]) };
        self.with_normal(normal).unwrap_or_else(|_| blind())
    }

    /// Where it turns +z, unless it is not finite or has no rays.
    #[inline]
    pub(crate) fn normal(&self) -> Option<[f32; 3]> {
        let normal = self.rows.map(|row| row[2]);
        Ray::from_raw(self.position(), normal).is_valid().then_some(normal)
    }
}
