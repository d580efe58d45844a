use std::cmp::Ordering;

use super::{Hit, Material, ShapeId};
use crate::error::{Error, Flaw, Result};
use crate::geometry::{Facing, RayFilter};

/// The order of a ray's hits. Both are total, so results are the same from run to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Sort {
    /// By `t`, then larger draw order, shape id and primitive.
    #[default]
    Distance,
    /// By larger draw order, then `t`, shape id and primitive.
    ///
    /// Use it for stacked UI: only shapes whose planes have the same bits are sure to tie on `t`.
    Draw,
}

impl Sort {
    /// Compares two hits; the lesser comes first. Use it to merge hits from several scenes.
    #[inline]
    pub fn compare(self, a: &Hit, b: &Hit) -> Ordering {
        let (by_t, by_order) = (a.t.total_cmp(&b.t), b.order.cmp(&a.order));
        match self {
            Self::Distance => by_t.then(by_order),
            Self::Draw => by_order.then(by_t),
        }
        .then_with(|| (a.shape, a.primitive).cmp(&(b.shape, b.primitive)))
    }
}

/// What looks for hits. The values are those of `FIGURE` in `shaders/near.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Figure {
    #[default]
    Ray = 0,
    /// It moves along a ray.
    Sphere = 1,
    /// It finds the closest point of a surface, and `t` is the distance.
    Point = 2,
    /// The same, with a distance that is negative inside.
    SignedPoint = 3,
    /// A point with a radius, to which colliders are solid.
    Ball = 4,
}

impl Figure {
    /// Whether it stays at the start of its ray.
    pub fn is_still(self) -> bool {
        !matches!(self, Self::Ray | Self::Sphere)
    }
}

/// Which hits count, and in what order. The default takes every hit, nearest first, but for those
/// on a surface that the ray starts on.
///
/// ```
/// use planecast::{Query, Sort};
///
/// let query = Query::new().with_t_max(50.0).with_mask(0b101).with_sort(Sort::Draw);
/// assert_eq!(query.t_min(), 0.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Query {
    t_min: f32,
    t_max: f32,
    radius: f32,
    mask: u32,
    cull_back: bool,
    per_shape: bool,
    touching: bool,
    sort: Sort,
    facing: Facing,
    max_hits: Option<u32>,
    max_total_hits: usize,
    /// Set by a world, for rays that meet its planes somewhere else.
    pub(crate) skips_planes: bool,
    /// Set by a question about points.
    still: Option<Figure>,
}

impl Default for Query {
    fn default() -> Self {
        Self::new()
    }
}

impl Query {
    /// All layers, both faces, any `t` from 0 up, by distance, with no list cut short.
    pub const fn new() -> Self {
        Self {
            t_min: 0.0,
            t_max: f32::INFINITY,
            radius: 0.0,
            mask: u32::MAX,
            cull_back: false,
            per_shape: false,
            touching: false,
            sort: Sort::Distance,
            facing: Facing::Everywhere,
            max_hits: None,
            max_total_hits: 1 << 27,
            skips_planes: false,
            still: None,
        }
    }

    /// Keeps hits at `t_min` and beyond. A cast refuses a negative or NaN value.
    pub const fn with_t_min(self, t_min: f32) -> Self {
        Self { t_min, ..self }
    }

    /// Keeps hits up to and at `t_max`. A cast refuses NaN or a value below `t_min`.
    pub const fn with_t_max(self, t_max: f32) -> Self {
        Self { t_max, ..self }
    }

    /// Casts a sphere along each ray, as Unity's `SphereCast` does, or sets the reach of
    /// [`Overlaps`](crate::ask::Overlaps). A cast refuses a negative or NaN value.
    ///
    /// A hit's `t` is then the centre's travel. A sphere that starts in overlap hits at once, and one
    /// that only rests on a surface and moves along it or away does not hit it.
    pub const fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Keeps shapes whose layers share a bit with `mask`.
    pub const fn with_mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    /// Sets whether back faces are dropped.
    pub const fn with_cull_back(self, cull_back: bool) -> Self {
        Self { cull_back, ..self }
    }

    /// Sets whether lists and counts take only each shape's first hit, as Unity's
    /// `Physics.RaycastAll` does. It is the first of those that the rest of the query keeps.
    pub const fn with_per_shape(self, per_shape: bool) -> Self {
        Self { per_shape, ..self }
    }

    /// Sets whether a ray hits the surface that it starts on, and a segment that which it ends on,
    /// as for a contact test. By default they pass over it.
    pub const fn with_touching(self, touching: bool) -> Self {
        Self { touching, ..self }
    }

    /// Sets the order of hits, which also decides the nearest.
    pub const fn with_sort(self, sort: Sort) -> Self {
        Self { sort, ..self }
    }

    /// Sets what an [exposure](crate::ask::Exposure) makes of normals. No other question heeds it.
    pub const fn with_facing(self, facing: Facing) -> Self {
        Self { facing, ..self }
    }

    /// Keeps only each ray's first hits when all are asked for, and spares the search beyond them.
    /// A cast refuses 0.
    pub const fn with_max_hits(self, max_hits: u32) -> Self {
        Self { max_hits: Some(max_hits), ..self }
    }

    /// Guards the host's memory: a cast for all hits fails with [`Error::TooManyHits`] as soon as
    /// its lists hold more than this together. The default is 2²⁷ hits, which take 3.5 GiB,
    /// and up to about twice that while the lists are being joined.
    pub const fn with_max_total_hits(self, max_total_hits: usize) -> Self {
        Self { max_total_hits, ..self }
    }

    /// The start of the closed range.
    pub const fn t_min(&self) -> f32 {
        self.t_min
    }

    /// The end of the closed range.
    pub const fn t_max(&self) -> f32 {
        self.t_max
    }

    /// The radius, which is 0 for plain rays.
    pub const fn radius(&self) -> f32 {
        self.radius
    }

    pub(crate) fn figure(&self) -> Figure {
        self.still.unwrap_or(if self.radius > 0.0 { Figure::Sphere } else { Figure::Ray })
    }

    pub(crate) fn is_of_rays(&self) -> bool {
        self.figure() == Figure::Ray
    }

    /// The query of a question about points, or with `None` about rays.
    pub(crate) fn of_still(self, still: Option<Figure>) -> Self {
        Self { still, per_shape: self.per_shape || still == Some(Figure::Ball), ..self }
    }

    /// That of the inside test which gives its distances their signs.
    pub(crate) fn of_sign(self) -> Self {
        Self { t_max: f32::INFINITY, still: None, ..self }
    }

    /// The radius of the sphere or the ball that has this filter.
    pub(crate) fn radius_for(&self, filter: &RayFilter) -> f32 {
        self.radius.min(filter.radius().unwrap_or(f32::MAX))
    }

    /// What passes both this and a ray's own `filter`, which keeps its radius.
    pub(crate) fn narrowed(&self, filter: &RayFilter) -> RayFilter {
        match filter.radius().filter(|_| !self.is_of_rays()) {
            Some(radius) => filter.within(&self.filter().with_t_min(0.0)).with_radius(radius),
            None => filter.within(&self.filter()),
        }
    }

    /// The layer mask.
    pub const fn mask(&self) -> u32 {
        self.mask
    }

    /// Whether back faces are dropped.
    pub const fn cull_back(&self) -> bool {
        self.cull_back
    }

    /// Whether it drops the back faces of a shape of this material.
    #[inline(always)]
    pub(crate) fn culls(&self, material: Material) -> bool {
        self.cull_back & !material.is_two_sided()
    }

    /// For a question that is about more than the first hit.
    pub(crate) fn refuse_spheres(&self) -> Result<()> {
        let problem = "is set, but a sphere has only a first hit; ask for that, a range or any";
        match self.figure() {
            Figure::Sphere => Err(Flaw::new("radius", problem).of("query")),
            _ => Ok(()),
        }
    }

    /// Whether lists and counts take only each shape's first hit.
    pub const fn per_shape(&self) -> bool {
        self.per_shape
    }

    /// Whether rays hit the surfaces that their ends lie on.
    pub const fn touching(&self) -> bool {
        self.touching
    }

    /// The order of hits.
    pub const fn sort(&self) -> Sort {
        self.sort
    }

    /// What an exposure makes of normals.
    pub const fn facing(&self) -> Facing {
        self.facing
    }

    /// The limit on each ray's hits, if there is one.
    pub const fn max_hits(&self) -> Option<u32> {
        self.max_hits
    }

    /// The limit on the hits of all rays together.
    pub const fn max_total_hits(&self) -> usize {
        self.max_total_hits
    }

    /// Its range and mask. The range is finite, so that an infinite `t` misses.
    pub(crate) fn filter(&self) -> RayFilter {
        let own =
            RayFilter { t_min: self.t_min, t_max: self.t_max, mask: self.mask, ..RayFilter::new() };
        own.within(&RayFilter::new())
    }

    /// The same with no range and no mask, for rays whose filters have those.
    pub(crate) fn unfiltered(self) -> Self {
        let Self { t_min, t_max, mask, .. } = Self::new();
        Self { t_min, t_max, mask, ..self }
    }

    /// How many of a ray's `hits` its list keeps.
    pub(crate) fn kept(&self, hits: usize) -> usize {
        self.max_hits.map_or(hits, |max_hits| hits.min(max_hits as usize))
    }

    pub(crate) fn check_total_hits(&self, hits: usize) -> Result<()> {
        let limit = self.max_total_hits;
        if hits > limit { Err(Error::TooManyHits { limit }) } else { Ok(()) }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Self { t_min, t_max, .. } = *self;
        let flaw = if t_min.is_nan() || t_min < 0.0 {
            Flaw::new("t_min", format!("is {t_min}; use 0 or more"))
        } else if t_max.is_nan() || t_max < t_min {
            Flaw::new("t_max", format!("is {t_max}; use at least `t_min`, which is {t_min}"))
        } else if self.max_hits == Some(0) {
            Flaw::new("max_hits", "is 0; use 1 or more, or leave it unset")
        } else if self.radius.is_nan() || self.radius < 0.0 {
            Flaw::new("radius", format!("is {}; use 0 or more", self.radius))
        } else if let Some(field) = self.setting_for_rays_alone() {
            let what =
                if self.still.is_some() { "this question about points" } else { "a `radius`" };
            Flaw::new(field, format!("cannot go with {what}; drop it"))
        } else {
            return Ok(());
        };
        Err(flaw.of("query"))
    }

    fn setting_for_rays_alone(&self) -> Option<&'static str> {
        let figure = Some(self.figure()).filter(|&it| it != Figure::Ray)?;
        let settings = [
            ("cull_back", self.cull_back),
            ("sort", self.sort != Sort::Distance),
            ("t_min", figure.is_still() && self.t_min > 0.0),
            ("radius", figure.is_still() && figure != Figure::Ball && self.radius > 0.0),
        ];
        settings.into_iter().find_map(|(name, is_set)| is_set.then_some(name))
    }
}

impl RayFilter {
    /// Passes through one shape, such as the body that the ray starts in.
    pub fn with_ignore(self, shape: impl Into<Option<ShapeId>>) -> Self {
        Self { ignore: shape.into().map_or(Self::new().ignore, ShapeId::index), ..self }
    }

    /// The shape that the ray passes through.
    pub fn ignore(&self) -> Option<ShapeId> {
        (self.ignore != Self::new().ignore).then_some(ShapeId(self.ignore))
    }
}

/// Turns sort keys into draw orders: a larger key gets a larger order, and equal keys tie.
///
/// For Unity's UI, pass (position of the sorting layer, sorting order, depth) for each graphic.
/// Those need more than 32 bits, so they are ranked, not packed: rank again when one changes.
///
/// ```
/// let (panel, its_button, popup) = ((0, 0, 3), (0, 0, 4), (1, -5, 0));
/// assert_eq!(planecast::draw_orders(&[popup, panel, its_button, panel]), [2, 0, 1, 0]);
/// ```
pub fn draw_orders<Key: Ord>(keys: &[Key]) -> Vec<i32> {
    let mut distinct: Vec<&Key> = keys.iter().collect();
    distinct.sort_unstable();
    distinct.dedup();
    keys.iter().map(|key| distinct.partition_point(|&other| other < key) as i32).collect()
}
