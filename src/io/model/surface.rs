//! Triangles as a file gave them, before they are rounded and get a BVH.

use super::aabb::Aabb;
use super::vertices::Vertices;
use crate::geometry::double::Vector;
use crate::{Mesh, Origin};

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
    pub fn points(&self) -> impl Iterator<Item = Vector> {
        let mut is_used = vec![false; self.vertices.len()];
        for &index in self.triangles.as_flattened() {
            if let Some(mark) = is_used.get_mut(index as usize) {
                *mark = true;
            }
        }
        (0..).zip(is_used).filter(|&(_, is_used)| is_used).map(|(it, _)| self.vertices.get(it))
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
