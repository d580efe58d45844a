use bytemuck::{Pod, Zeroable};

use super::ShapeId;
use crate::geometry::Crossing;

/// What a ray met in a scene, or a miss. It is 28 bytes, the same on the host and the device.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Hit {
    pub(crate) t: f32,
    pub(crate) shape: u32,
    pub(crate) primitive: u32,
    pub(crate) u: f32,
    pub(crate) v: f32,
    pub(crate) order: i32,
    pub(crate) flags: u32,
}

/// What met a surface. It tells how a hit's point and normal are worked out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Contact {
    /// A ray.
    #[default]
    Ray = 0,
    /// A sphere, whose centre had travelled by `t`.
    Sphere = 16,
    /// Nothing did: the hit is the closest point, at a distance of `t`.
    Closest = 32,
}

impl Default for Hit {
    fn default() -> Self {
        Self::MISS
    }
}

impl Hit {
    pub(crate) const FOUND: u32 = 1;
    pub(crate) const FRONT: u32 = 2;
    pub(crate) const UNFINISHED: u32 = 4;
    /// Marks a `t` that [lags](Hit::lagged). No result has it.
    pub(crate) const LAGS: u32 = 8;
    const CONTACT: u32 = Contact::Sphere as u32 | Contact::Closest as u32;
    /// In steps of f32, so that it can be taken off again.
    pub(crate) const LAG: u32 = 256;
    /// What a kernel writes for the count of such a ray's hits.
    #[cfg(kernels)]
    pub(crate) const COUNT_UNFINISHED: u32 = u32::MAX;

    /// The answer for a ray that hits nothing. It sorts after every hit.
    pub const MISS: Self = Self {
        t: f32::MAX,
        shape: u32::MAX,
        primitive: u32::MAX,
        u: 0.0,
        v: 0.0,
        order: i32::MIN,
        flags: 0,
    };

    /// A hit found by other code, for [`verify`](crate::verify) to judge.
    pub fn new(shape: ShapeId, primitive: u32, t: f32, uv: [f32; 2], front: bool) -> Self {
        Self::from_crossing(shape.0, 0, primitive, Crossing { t, uv, front })
    }

    #[inline]
    pub(crate) fn from_crossing(
        shape: u32,
        order: i32,
        primitive: u32,
        crossing: Crossing,
    ) -> Self {
        let Crossing { t, uv: [u, v], front } = crossing;
        let flags = if front { Self::FOUND | Self::FRONT } else { Self::FOUND };
        Self { t, shape, primitive, u, v, order, flags }
    }

    /// A near miss as it competes for the nearest hit. It yields to a true hit just behind it, such
    /// as the one across the edge that it missed.
    pub(crate) fn lagged(self) -> Self {
        let t = f32::from_bits(self.t.to_bits() + Self::LAG);
        let fits = self.t >= f32::MIN_POSITIVE && t < f32::MAX;
        if fits { Self { t, flags: self.flags | Self::LAGS, ..self } } else { self }
    }

    #[inline]
    pub(crate) fn unlagged(self) -> Self {
        let lag = (self.flags & Self::LAGS) * (Self::LAG / Self::LAGS);
        Self { t: f32::from_bits(self.t.to_bits() - lag), flags: self.flags & !Self::LAGS, ..self }
    }

    /// Whether the ray hit anything. The other values mean something only if it did.
    #[inline]
    pub fn is_hit(&self) -> bool {
        self.flags & Self::FOUND != 0
    }

    /// Whether the device gave up on this ray, so that the answer is unknown.
    ///
    /// Only embedded casts return such results: [`Caster`](crate::Caster) redoes them on the CPU.
    #[inline]
    pub fn is_unfinished(&self) -> bool {
        self.flags & Self::UNFINISHED != 0
    }

    /// The shape that was hit, or `None` for a miss.
    #[inline]
    pub fn shape(&self) -> Option<ShapeId> {
        self.is_hit().then_some(ShapeId(self.shape))
    }

    /// How far along the ray the hit is. [`Scene::point_at`](crate::Scene::point_at) gives the point.
    #[inline]
    pub fn t(&self) -> f32 {
        self.t
    }

    /// What met the surface.
    #[inline]
    pub fn contact(&self) -> Contact {
        match self.flags & Self::CONTACT {
            0 => Contact::Ray,
            bits if bits == Contact::Sphere as u32 => Contact::Sphere,
            _ => Contact::Closest,
        }
    }

    /// The same hit of another kind, for one that was made by [`Hit::new`].
    #[inline]
    #[must_use]
    pub fn with_contact(self, contact: Contact) -> Self {
        Self { flags: self.flags & !Self::CONTACT | contact as u32, ..self }
    }

    /// How far along the ray it was found. A closest point is found from the start.
    #[inline]
    pub(crate) fn travel(&self) -> f32 {
        if self.contact() == Contact::Closest { 0.0 } else { self.t }
    }

    /// The triangle's index in its mesh, or the face of a [box](crate::Collider::Box). Otherwise 0.
    #[inline]
    pub fn primitive(&self) -> u32 {
        self.primitive
    }

    /// On a rectangle, the local point, from the pivot and before scale. On a triangle, the
    /// barycentric weights of its second and third vertex. On a plane or a collider, zeros.
    #[inline]
    pub fn uv(&self) -> [f32; 2] {
        [self.u, self.v]
    }

    /// Whether the ray met the front face.
    #[inline]
    pub fn is_front(&self) -> bool {
        self.flags & Self::FRONT != 0
    }

    /// The draw order of the shape that was hit. It is 0 for a closest point, whose ties go by id alone.
    #[inline]
    pub fn order(&self) -> i32 {
        self.order
    }
}
