use std::ops::Range;

use super::{Plane, RayGen, Rays};
use crate::error::{Error, Flaw, Result};

/// The planes of a batch: one for all rays, or one for each.
///
/// Casts take `impl Into<Planes>`, so pass a `&Plane` or a slice of planes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Planes<'a> {
    /// Every ray meets this plane.
    One(Plane),
    /// Ray `i` meets plane `i`.
    PerRay(&'a [Plane]),
}

impl Planes<'_> {
    /// The plane that ray `index` meets.
    #[inline]
    pub(crate) fn at(&self, index: usize) -> Plane {
        match self {
            Self::One(plane) => *plane,
            Self::PerRay(planes) => planes[index],
        }
    }

    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        match self {
            Self::One(_) => *self,
            Self::PerRay(planes) => Self::PerRay(&planes[range]),
        }
    }

    /// Whether `rays` can be cast at these planes.
    pub(crate) fn check_for(&self, rays: &Rays<'_>) -> Result<()> {
        let problem = match (rays.ray_gen, rays.filters) {
            (RayGen::Segments(_), _) => "are segments",
            (_, Some(_)) => "have filters",
            _ => return self.check_length(rays.len()),
        };
        Err(needs_a_scene(problem))
    }

    fn check_length(&self, rays: usize) -> Result<()> {
        match self {
            Self::One(_) => Ok(()),
            Self::PerRay(planes) => Error::check_length("planes", rays, planes.len()),
        }
    }
}

impl From<&Plane> for Planes<'_> {
    fn from(plane: &Plane) -> Self {
        Self::One(*plane)
    }
}

impl<'a> From<&'a [Plane]> for Planes<'a> {
    fn from(planes: &'a [Plane]) -> Self {
        Self::PerRay(planes)
    }
}

impl<'a> From<&'a Vec<Plane>> for Planes<'a> {
    fn from(planes: &'a Vec<Plane>) -> Self {
        Self::PerRay(planes)
    }
}

impl<'a, const N: usize> From<&'a [Plane; N]> for Planes<'a> {
    fn from(planes: &'a [Plane; N]) -> Self {
        Self::PerRay(planes)
    }
}

/// Planes that own what [`Planes`] borrows, as a [`Request`](crate::Request) must.
///
/// A [`Plane`] or a `Vec<Plane>` is moved in, and whatever converts to [`Planes`] is copied.
#[derive(Clone, Debug)]
pub struct OwnedPlanes(Storage);

#[derive(Clone, Debug)]
enum Storage {
    One(Plane),
    PerRay(Vec<Plane>),
}

impl OwnedPlanes {
    /// Borrows the planes.
    pub fn as_planes(&self) -> Planes<'_> {
        match &self.0 {
            Storage::One(plane) => Planes::One(*plane),
            Storage::PerRay(planes) => Planes::PerRay(planes),
        }
    }

    /// The memory that this keeps alive.
    pub(crate) fn heap_bytes(&self) -> usize {
        match &self.0 {
            Storage::One(_) => 0,
            Storage::PerRay(planes) => planes.capacity() * size_of::<Plane>(),
        }
    }
}

impl From<Plane> for OwnedPlanes {
    fn from(plane: Plane) -> Self {
        Self(Storage::One(plane))
    }
}

impl From<Vec<Plane>> for OwnedPlanes {
    fn from(planes: Vec<Plane>) -> Self {
        Self(Storage::PerRay(planes))
    }
}

impl<'a, Borrowed: Into<Planes<'a>>> From<Borrowed> for OwnedPlanes {
    fn from(planes: Borrowed) -> Self {
        match planes.into() {
            Planes::One(plane) => plane.into(),
            Planes::PerRay(planes) => planes.to_vec().into(),
        }
    }
}

/// Unity's `enter` knows no range, so rays that have one are refused.
pub(crate) fn needs_a_scene(problem: &str) -> Error {
    let problem = format!("{problem}, which only a scene query honours; add the plane to a scene");
    Flaw::new("rays", problem).of("cast")
}
