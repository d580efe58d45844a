//! What one ray may hit, beyond what its query says. Twin of `shaders/filter.wgsl`.

use bytemuck::{Pod, Zeroable};

/// Narrows a [`Query`](crate::Query) for one ray. It is 16 bytes, the same on the host and the
/// device: `t_min` and `t_max` as f32, then the mask and the id to ignore as u32. In place of
/// `t_min` it may hold a [radius](RayFilter::with_radius), with its sign bit set.
///
/// A ray whose range is empty, or has a NaN at either end, hits nothing.
///
/// ```
/// use planecast::{Caster, Query, Ray, RayFilter, Rays, Rect, Scene, Transform};
///
/// let mut scene = Scene::new();
/// let visor = scene.add(Rect::new([1.0, 1.0]).with_transform(Transform::at([0.0, 0.0, 0.1])))?;
/// let wall = scene.add(Rect::new([9.0, 9.0]).with_transform(Transform::at([0.0, 0.0, 5.0])))?;
///
/// let rays = [Ray::new([0.0; 3], [0.0, 0.0, 1.0]); 2];
/// let filters = [RayFilter::new(), RayFilter::new().with_ignore(visor)];
/// let hits = Caster::new()?.nearest(&scene, &Query::new(), Rays::from(&rays).with_filters(&filters)?)?;
/// assert_eq!((hits[0].shape(), hits[1].shape()), (Some(visor), Some(wall)));
/// # Ok::<(), planecast::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[must_use]
pub struct RayFilter {
    pub(crate) t_min: f32,
    pub(crate) t_max: f32,
    pub(crate) mask: u32,
    /// No shape has the id `u32::MAX`.
    pub(crate) ignore: u32,
}

impl Default for RayFilter {
    fn default() -> Self {
        Self::new()
    }
}

impl RayFilter {
    /// A filter that narrows nothing.
    pub const fn new() -> Self {
        Self { t_min: 0.0, t_max: f32::MAX, mask: u32::MAX, ignore: u32::MAX }
    }

    /// Keeps hits at `t_min` and beyond.
    pub const fn with_t_min(self, t_min: f32) -> Self {
        Self { t_min: if t_min <= 0.0 { 0.0 } else { t_min }, ..self }
    }

    /// Gives a sphere, or a point of [`Overlaps`](crate::ask::Overlaps), a smaller radius than the
    /// query's. It takes the place of `t_min`, so such a sphere starts at 0. With a negative or NaN
    /// radius it hits nothing.
    pub const fn with_radius(self, radius: f32) -> Self {
        Self { t_min: if radius >= 0.0 { -radius.abs() } else { f32::NAN }, ..self }
    }

    /// Its own radius, if it has one.
    pub const fn radius(&self) -> Option<f32> {
        if self.t_min.is_sign_negative() && self.t_min <= 0.0 { Some(-self.t_min) } else { None }
    }

    /// Keeps hits up to and at `t_max`.
    pub const fn with_t_max(self, t_max: f32) -> Self {
        Self { t_max, ..self }
    }

    /// Keeps shapes whose layers share a bit with both `mask` and the query's mask.
    pub const fn with_mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    /// The start of the closed range.
    pub const fn t_min(&self) -> f32 {
        if self.radius().is_some() { 0.0 } else { self.t_min }
    }

    /// The end of the closed range.
    pub const fn t_max(&self) -> f32 {
        self.t_max
    }

    /// The layer mask.
    pub const fn mask(&self) -> u32 {
        self.mask
    }

    /// The same with no range.
    pub(crate) fn endless(&self) -> Self {
        Self { mask: self.mask, ignore: self.ignore, ..Self::new() }
    }

    /// What passes both this and the range and mask of `outer`. If that is nothing, its `t_max` is
    /// negative.
    #[inline]
    pub(crate) fn within(&self, outer: &Self) -> Self {
        let (t_min, t_max) = (outer.t_min.max(self.t_min), outer.t_max.min(self.t_max));
        // The first test fails for NaN, which `max` and `min` pass over.
        let is_open = (self.t_min <= self.t_max) & (t_min <= t_max);
        let t_max = if is_open { t_max } else { -1.0 };
        Self { t_min, t_max, mask: self.mask & outer.mask, ignore: self.ignore }
    }

    #[inline]
    pub(crate) fn wants(&self, layers: u32, id: u32) -> bool {
        (layers & self.mask != 0) & (id != self.ignore)
    }
}
