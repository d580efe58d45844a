//! Triangles as they were given, before they are rounded and get a BVH.

use super::clusters::Cluster;
use super::vertices::{Vertices, compact};
use crate::geometry::{Aabb, Origin};
use crate::scene::Mesh;
use crate::stop::{Cancelled, Stop, to_the_end};

pub struct Surface {
    pub vertices: Vertices,
    pub triangles: Vec<[u32; 3]>,
    /// Of the vertices that are in use.
    pub bounds: Aabb,
    /// A mesh that was made of it already, and the point that it takes as zero.
    pub built: Option<(Origin, Mesh)>,
}

impl Surface {
    pub fn new(vertices: Vertices, triangles: Vec<[u32; 3]>) -> Self {
        to_the_end(|stop| Self::until(vertices, triangles, stop))
    }

    /// An index out of range is left for the mesh to refuse.
    pub fn until(
        vertices: Vertices,
        triangles: Vec<[u32; 3]>,
        stop: Stop<'_>,
    ) -> Result<Self, Cancelled> {
        let (mut is_used, mut bounds) = (vec![false; vertices.len()], Aabb::EMPTY);
        for run in stop.runs(triangles.as_flattened()) {
            for &index in run? {
                if let Some(mark) = is_used.get_mut(index as usize) {
                    *mark = true;
                }
            }
        }
        for run in stop.ranges(vertices.len()) {
            let used = run?.filter(|&it| is_used[it]).map(|it| vertices.get(it as u32));
            bounds = bounds.union(&Aabb::around(used));
        }
        Ok(Self { vertices, triangles, bounds, built: None })
    }

    pub fn whole(&self) -> Cluster {
        Cluster::whole(self.triangles.len(), self.bounds)
    }

    /// Its triangles, in groups that lie far apart. A damaged one stays whole, for the mesh to refuse.
    pub fn clusters(&self, stop: Stop<'_>) -> Result<Vec<Cluster>, Cancelled> {
        let len = self.vertices.len() as u32;
        let is_sound = stop.position(self.triangles.as_flattened(), |&it| it >= len)?.is_none()
            && self.vertices.non_finite(stop)?.is_empty();
        let box_of =
            |at: u32| Aabb::around(self.triangles[at as usize].map(|it| self.vertices.get(it)));
        if is_sound { self.whole().split(box_of, stop) } else { Ok(vec![self.whole()]) }
    }

    /// Some triangles, with only the vertices that they use.
    pub fn of_triangles(
        vertices: &Vertices,
        mut triangles: Vec<[u32; 3]>,
        stop: Stop<'_>,
    ) -> Result<Self, Cancelled> {
        let used =
            stop.map(&compact(triangles.as_flattened_mut(), stop)?, |&it| vertices.get(it))?;
        Self::until(Vertices::Double(used), triangles, stop)
    }

    /// Builds a mesh that takes `zero` as its own.
    pub fn into_mesh(self, zero: Origin, stop: Stop<'_>) -> crate::Result<Mesh> {
        if let Some((_, mesh)) = self.built.filter(|&(built_at, _)| built_at == zero) {
            return Ok(mesh);
        }
        let rounded = match self.vertices {
            Vertices::Single(all) if zero == Origin::ZERO => all,
            Vertices::Single(all) => stop.map(&all, |it| zero.point(it.map(f64::from)))?,
            Vertices::Double(all) => stop.map(&all, |&it| zero.point(it))?,
        };
        Mesh::until(rounded, self.triangles, stop)
    }
}
