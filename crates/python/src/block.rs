//! Some consecutive rays of a cast. Twin of `Block` in `_rays.py`.

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use planecast::{FanDirections, FanOrigin, Origin, Ray, RayFilter, Rays};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::camera::Camera;
use crate::errors::{OrRaise, invalid};
use crate::vectors::{Floats, Vectors, extend};

#[derive(FromPyObject)]
pub struct Block<'py> {
    kind: PyBackedStr,
    pub start: usize,
    pub size: usize,
    first: Option<Floats<'py>>,
    second: Option<Floats<'py>>,
    filters: Option<PyReadonlyArray2<'py, u32>>,
    camera: Option<Bound<'py, Camera>>,
    weights: Option<PyReadonlyArray1<'py, f32>>,
}

/// A [`Block`] that any thread can read.
pub struct Source<'a> {
    ray_gen: RayGen<'a>,
    filters: Option<&'a [RayFilter]>,
}

enum RayGen<'a> {
    Zip([Vectors<'a>; 2]),
    Fan([Vectors<'a>; 2], Option<&'a [f32]>),
    Segments([Vectors<'a>; 2]),
    Probes(Vectors<'a>),
    Points(&'a planecast::Camera, Vectors<'a>),
    Pixels(Rays<'a>),
}

/// A block's rays, as the engine takes them.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub rays: Rays<'a>,
    /// Their origins and directions, if those are stored.
    arrays: Option<[&'a [[f32; 3]]; 2]>,
}

impl Batch<'_> {
    /// Reading the arrays here saves a call for each hit, which is 4% of a cast.
    #[inline(always)]
    pub fn ray(&self, index: usize) -> Ray {
        match self.arrays {
            Some([origins, directions]) => Ray::from_raw(origins[index], directions[index]),
            None => self.rays.get(index).unwrap_or_default(),
        }
    }
}

impl Block<'_> {
    pub fn source(&self) -> PyResult<Source<'_>> {
        let (first, second) =
            (self.first.as_ref().map(Floats::vectors), self.second.as_ref().map(Floats::vectors));
        let weights = self.weights.as_ref().map(|it| it.as_slice()).transpose()?;
        let filters = self.filters.as_ref().map(|it| it.as_slice()).transpose()?;
        let ray_gen = match (&*self.kind, first, second, self.camera.as_ref().map(|it| &it.get().0))
        {
            ("zip", Some(a), Some(b), _) => Some(RayGen::Zip([a, b])),
            ("fan", Some(a), Some(b), _) => Some(RayGen::Fan([a, b], weights)),
            ("segments", Some(a), Some(b), _) => Some(RayGen::Segments([a, b])),
            ("probes", Some(points), ..) => Some(RayGen::Probes(points)),
            ("points", Some(points), _, Some(camera)) => Some(RayGen::Points(camera, points)),
            ("pixels", .., Some(camera)) => {
                let pixels = Rays::pixels(camera).or_raise()?;
                pixels.part(self.start..self.start + self.size).map(RayGen::Pixels)
            }
            _ => None,
        };
        let ray_gen = ray_gen.ok_or_else(|| invalid("block", "lacks what its kind needs"))?;
        Ok(Source { ray_gen, filters: filters.map(bytemuck::cast_slice) })
    }
}

impl Source<'_> {
    /// Calls `work` with the rays, as a scene at `origin` meets them.
    pub fn with_rays<T>(
        &self,
        origin: Origin,
        work: impl FnOnce(Batch<'_>) -> PyResult<T>,
    ) -> PyResult<T> {
        let work = |rays: Rays<'_>, arrays: Option<[&[[f32; 3]]; 2]>| {
            let rays = self.filters.map_or(Ok(rays), |it| rays.with_filters(it)).or_raise()?;
            work(Batch { rays, arrays })
        };
        let zero = origin.position();
        match self.ray_gen {
            RayGen::Zip([origins, directions]) => {
                let (origins, directions) = (origins.rounded(zero), directions.rounded([0.0; 3]));
                work(Rays::zip(&origins, &directions).or_raise()?, Some([&origins, &directions]))
            }
            RayGen::Fan([origins, directions], weights) => {
                let (mut starts, mut entries) = (Vec::new(), Vec::new());
                extend(&mut starts, origins.len(), |row| {
                    FanOrigin::at(origin.point(origins.get(row)))
                });
                extend(&mut entries, directions.len(), |row| {
                    let [x, y, z] = directions.get(row).map(|value| value as f32);
                    [x, y, z, weights.map_or(1.0, |weights| weights[row])]
                });
                let directions = FanDirections::from_raw(entries).or_raise()?;
                work(Rays::fan(&starts, &directions).or_raise()?, None)
            }
            RayGen::Segments([a, b]) => {
                let mut segments = Vec::new();
                extend(&mut segments, a.len(), |row| [a, b].map(|end| origin.point(end.get(row))));
                work(Rays::segments(&segments), None)
            }
            RayGen::Probes(points) => work(Rays::probes(&points.rounded(zero)), None),
            RayGen::Points(camera, points) => {
                work(Rays::points(camera, &points.rounded([0.0; 2])), None)
            }
            RayGen::Pixels(pixels) => work(pixels, None),
        }
    }
}
