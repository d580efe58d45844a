//! Triangles as they were given, before they are rounded and get a BVH.

use super::clusters::Cluster;
use super::vertices::{Vertices, compact, non_finite_axis};
use crate::geometry::double::Vector;
use crate::geometry::{Aabb, Origin};
use crate::scene::Mesh;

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
        let mut surface = Self { vertices, triangles, bounds: Aabb::EMPTY, built: None };
        surface.bounds = Aabb::around(surface.points());
        surface
    }

    /// The vertices that are in use. An index out of range is left for the mesh to refuse.
    fn points(&self) -> impl Iterator<Item = Vector> {
        let mut is_used = vec![false; self.vertices.len()];
        for &index in self.triangles.as_flattened() {
            if let Some(mark) = is_used.get_mut(index as usize) {
                *mark = true;
            }
        }
        (0..).zip(is_used).filter(|&(_, is_used)| is_used).map(|(it, _)| self.vertices.get(it))
    }

    pub fn whole(&self) -> Cluster {
        Cluster::whole(self.triangles.len(), self.bounds)
    }

    /// Its triangles, in groups that lie far apart. A damaged one stays whole, for the mesh to refuse.
    pub fn clusters(&self) -> Vec<Cluster> {
        let len = self.vertices.len() as u32;
        let is_sound = self.triangles.as_flattened().iter().all(|&index| index < len)
            && (0..len).all(|index| non_finite_axis(self.vertices.get(index)).is_none());
        let box_of =
            |at: u32| Aabb::around(self.triangles[at as usize].map(|it| self.vertices.get(it)));
        if is_sound { self.whole().split(box_of) } else { vec![self.whole()] }
    }

    /// Some triangles, with only the vertices that they use.
    pub fn of_triangles(vertices: &Vertices, mut triangles: Vec<[u32; 3]>) -> Self {
        let used = compact(triangles.as_flattened_mut()).into_iter().map(|it| vertices.get(it));
        Self::new(Vertices::Double(used.collect()), triangles)
    }

    /// Builds a mesh that takes `zero` as its own.
    pub fn into_mesh(self, zero: Origin) -> crate::Result<Mesh> {
        if let Some((_, mesh)) = self.built.filter(|&(built_at, _)| built_at == zero) {
            return Ok(mesh);
        }
        match self.vertices {
            Vertices::Single(all) if zero == Origin::ZERO => Mesh::new(all, self.triangles),
            Vertices::Single(all) => {
                Mesh::new(all.into_iter().map(|it| zero.point(it.map(f64::from))), self.triangles)
            }
            Vertices::Double(all) => {
                // A new list, since collecting in place would keep the larger allocation.
                let rounded: Vec<_> = all.iter().map(|&it| zero.point(it)).collect();
                drop(all);
                Mesh::new(rounded, self.triangles)
            }
        }
    }
}
