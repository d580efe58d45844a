use std::ops::Range;

use super::{Camera, PixelGrid, Ray};
use crate::error::Result;

/// The rays of a batch: a slice, screen points, or every pixel of a viewport.
///
/// Casts take `impl Into<Rays>`, so a slice of [`Ray`]s passes straight in. Points cost 8 bytes
/// each to upload and pixels nothing, since the device makes their rays.
///
/// ```
/// use planecast::{Camera, Rays};
///
/// let camera = Camera::unity([0.0, 0.0, 640.0, 480.0]).build()?;
/// assert_eq!(Rays::points(&camera, &[[320.0, 240.0]]).len(), 1);
/// assert_eq!(Rays::pixels(&camera)?.len(), 640 * 480);
/// # Ok::<(), planecast::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Rays<'a>(pub(crate) Source<'a>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Source<'a> {
    Slice(&'a [Ray]),
    Points(&'a Camera, &'a [[f32; 2]]),
    Pixels(&'a Camera, PixelGrid),
}

impl<'a> Rays<'a> {
    /// One ray through each screen point, as [`Camera::ray`] makes it.
    pub fn points(camera: &'a Camera, points: &'a [[f32; 2]]) -> Self {
        Self(Source::Points(camera, points))
    }

    /// One ray through the centre of each physical pixel: top row first, left to right.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) for the overlay camera, which has no viewport.
    pub fn pixels(camera: &'a Camera) -> Result<Self> {
        Ok(Self(Source::Pixels(camera, camera.pixel_grid()?)))
    }

    /// The number of rays.
    pub fn len(&self) -> usize {
        match self.0 {
            Source::Slice(rays) => rays.len(),
            Source::Points(_, points) => points.len(),
            Source::Pixels(_, grid) => grid.len as usize,
        }
    }

    /// Whether there are no rays.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Ray `index`, made on the host.
    pub fn get(&self, index: usize) -> Option<Ray> {
        (index < self.len()).then(|| self.at(index))
    }

    /// Every ray in order, made on the host.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Ray> + use<'a> {
        let rays = *self;
        (0..self.len()).map(move |index| rays.at(index))
    }

    /// The batch in order, in parts of at most `size` rays (at least 1).
    pub fn chunks(&self, size: usize) -> impl Iterator<Item = Self> + use<'a> {
        let rays = *self;
        self.ranges(size).map(move |range| rays.slice(range))
    }

    /// The indices of each part that [`Rays::chunks`] gives.
    pub(crate) fn ranges(&self, size: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let (len, size) = (self.len(), size.max(1));
        (0..len).step_by(size).map(move |start| start..start + size.min(len - start))
    }

    #[inline]
    pub(crate) fn at(&self, index: usize) -> Ray {
        self.with_reach(index).0
    }

    /// Ray `index` and the largest `t` at which it can hit a scene: the far plane's, or a negative
    /// number for a point outside the viewport.
    #[inline]
    pub(crate) fn with_reach(&self, index: usize) -> (Ray, f32) {
        match self.0 {
            Source::Slice(rays) => (rays[index], f32::INFINITY),
            Source::Points(camera, points) => camera.lens.point_ray(points[index]),
            Source::Pixels(camera, grid) => camera.lens.pixel_ray(grid.centre(index)),
        }
    }

    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        Self(match self.0 {
            Source::Slice(rays) => Source::Slice(&rays[range]),
            Source::Points(camera, points) => Source::Points(camera, &points[range]),
            Source::Pixels(camera, grid) => Source::Pixels(camera, grid.slice(range)),
        })
    }

    /// The rays at `indices`, as a batch of their own.
    pub(crate) fn gather(&self, indices: &[usize]) -> OwnedRays {
        let indices = indices.iter();
        match self.0 {
            Source::Slice(rays) => OwnedRays::Slice(indices.map(|&i| rays[i]).collect()),
            Source::Points(camera, points) => {
                OwnedRays::Points(Box::new(*camera), indices.map(|&i| points[i]).collect())
            }
            Source::Pixels(camera, grid) => OwnedRays::Points(
                Box::new(camera.in_physical_pixels()),
                indices.map(|&i| grid.centre(i)).collect(),
            ),
        }
    }
}

impl<'a> From<&'a [Ray]> for Rays<'a> {
    fn from(rays: &'a [Ray]) -> Self {
        Self(Source::Slice(rays))
    }
}

impl<'a> From<&'a Vec<Ray>> for Rays<'a> {
    fn from(rays: &'a Vec<Ray>) -> Self {
        Self(Source::Slice(rays))
    }
}

impl<'a, const N: usize> From<&'a [Ray; N]> for Rays<'a> {
    fn from(rays: &'a [Ray; N]) -> Self {
        Self(Source::Slice(rays))
    }
}

/// A batch that owns what [`Rays`] borrows.
#[derive(Clone, Debug)]
pub(crate) enum OwnedRays {
    Slice(Vec<Ray>),
    Points(Box<Camera>, Vec<[f32; 2]>),
}

impl OwnedRays {
    pub fn as_rays(&self) -> Rays<'_> {
        match self {
            Self::Slice(rays) => rays.into(),
            Self::Points(camera, points) => Rays::points(camera, points),
        }
    }
}
