use std::ops::Range;
use std::sync::Arc;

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
pub struct Rays<'a>(pub(crate) RayGen<'a>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum RayGen<'a> {
    Slice(&'a [Ray]),
    Points(&'a Camera, &'a [[f32; 2]]),
    Pixels(&'a Camera, PixelGrid),
}

impl<'a> Rays<'a> {
    /// One ray through each screen point, as [`Camera::ray`] makes it.
    ///
    /// For a slice of glam's `Vec2` or the like, pass `bytemuck::cast_slice(points)`.
    pub fn points(camera: &'a Camera, points: &'a [[f32; 2]]) -> Self {
        Self(RayGen::Points(camera, points))
    }

    /// One ray through the centre of each physical pixel: top row first, left to right.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) for the overlay camera, which has no viewport.
    pub fn pixels(camera: &'a Camera) -> Result<Self> {
        Ok(Self(RayGen::Pixels(camera, camera.pixel_grid()?)))
    }

    /// The number of rays.
    pub fn len(&self) -> usize {
        match self.0 {
            RayGen::Slice(rays) => rays.len(),
            RayGen::Points(_, points) => points.len(),
            RayGen::Pixels(_, grid) => grid.len as usize,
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
        self.with_t_max(index).0
    }

    /// Ray `index` and the largest `t` at which it can hit a scene: the far plane's, or a negative
    /// number for a point outside the viewport.
    #[inline]
    pub(crate) fn with_t_max(&self, index: usize) -> (Ray, f32) {
        match self.0 {
            RayGen::Slice(rays) => (rays[index], f32::INFINITY),
            RayGen::Points(camera, points) => camera.lens.point_ray(points[index]),
            RayGen::Pixels(camera, grid) => camera.lens.pixel_ray(grid.centre(index)),
        }
    }

    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        Self(match self.0 {
            RayGen::Slice(rays) => RayGen::Slice(&rays[range]),
            RayGen::Points(camera, points) => RayGen::Points(camera, &points[range]),
            RayGen::Pixels(camera, grid) => RayGen::Pixels(camera, grid.slice(range)),
        })
    }

    /// The rays at `indices`, as a batch of their own.
    pub(crate) fn gather(&self, indices: &[usize]) -> OwnedRays {
        let indices = indices.iter();
        match self.0 {
            RayGen::Slice(rays) => indices.map(|&i| rays[i]).collect(),
            RayGen::Points(camera, points) => {
                OwnedRays::points(camera, indices.map(|&i| points[i]).collect())
            }
            RayGen::Pixels(camera, grid) => OwnedRays::points(
                &camera.in_physical_pixels(),
                indices.map(|&i| grid.centre(i)).collect(),
            ),
        }
    }
}

impl<'a> From<&'a [Ray]> for Rays<'a> {
    fn from(rays: &'a [Ray]) -> Self {
        Self(RayGen::Slice(rays))
    }
}

impl<'a> From<&'a Vec<Ray>> for Rays<'a> {
    fn from(rays: &'a Vec<Ray>) -> Self {
        Self(RayGen::Slice(rays))
    }
}

impl<'a, const N: usize> From<&'a [Ray; N]> for Rays<'a> {
    fn from(rays: &'a [Ray; N]) -> Self {
        Self(RayGen::Slice(rays))
    }
}

/// A batch that owns what [`Rays`] borrows, as a [`Request`](crate::Request) must.
///
/// A `Vec<Ray>` is moved in, an `Arc<[Ray]>` is shared, and a slice or a [`Rays`] is copied.
#[derive(Clone, Debug)]
pub struct OwnedRays(Storage);

#[derive(Clone, Debug)]
enum Storage {
    Unique(Vec<Ray>),
    Shared(Arc<[Ray]>),
    Points(Box<Camera>, Vec<[f32; 2]>),
    Pixels(Box<Camera>, PixelGrid),
}

impl OwnedRays {
    /// As [`Rays::points`], without copying the points.
    pub fn points(camera: &Camera, points: Vec<[f32; 2]>) -> Self {
        Self(Storage::Points(Box::new(*camera), points))
    }

    /// Borrows the batch.
    pub fn as_rays(&self) -> Rays<'_> {
        Rays(match &self.0 {
            Storage::Unique(rays) => RayGen::Slice(rays),
            Storage::Shared(rays) => RayGen::Slice(rays),
            Storage::Points(camera, points) => RayGen::Points(camera, points),
            Storage::Pixels(camera, grid) => RayGen::Pixels(camera, *grid),
        })
    }

    /// The memory that this keeps alive.
    pub(crate) fn heap_bytes(&self) -> usize {
        match &self.0 {
            Storage::Unique(rays) => rays.capacity() * size_of::<Ray>(),
            Storage::Shared(rays) => size_of_val(&**rays),
            Storage::Points(_, points) => {
                size_of::<Camera>() + points.capacity() * size_of::<[f32; 2]>()
            }
            Storage::Pixels(..) => size_of::<Camera>(),
        }
    }
}

impl From<Vec<Ray>> for OwnedRays {
    fn from(rays: Vec<Ray>) -> Self {
        Self(Storage::Unique(rays))
    }
}

impl From<Arc<[Ray]>> for OwnedRays {
    fn from(rays: Arc<[Ray]>) -> Self {
        Self(Storage::Shared(rays))
    }
}

impl<const N: usize> From<[Ray; N]> for OwnedRays {
    fn from(rays: [Ray; N]) -> Self {
        Vec::from(rays).into()
    }
}

impl<'a, Borrowed: Into<Rays<'a>>> From<Borrowed> for OwnedRays {
    fn from(rays: Borrowed) -> Self {
        match rays.into().0 {
            RayGen::Slice(rays) => rays.to_vec().into(),
            RayGen::Points(camera, points) => Self::points(camera, points.to_vec()),
            RayGen::Pixels(camera, grid) => Self(Storage::Pixels(Box::new(*camera), grid)),
        }
    }
}

impl FromIterator<Ray> for OwnedRays {
    fn from_iter<I: IntoIterator<Item = Ray>>(rays: I) -> Self {
        Vec::from_iter(rays).into()
    }
}
