mod deform;
mod fragments;
mod occlusion;
mod pack;
mod shells;
mod split_tree;
#[cfg(test)]
mod tests;
mod tree;

use std::array::from_fn;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub(crate) use deform::{Kin, Pages};
pub(crate) use pack::TrianglePack;
pub(crate) use shells::{Part, Role, Shells};
pub(crate) use tree::MeshTree;

use super::stamped::Stamp;
use super::{Geometry, Shape};
use crate::error::{Flaw, Result};
use crate::geometry::double::{along, narrow, widen};
use crate::geometry::matrix::Matrix;
use crate::geometry::vector::sub;
use crate::geometry::{Bounds, FAR, Transform};

/// Leaves and triangles are numbered in 31 bits.
const MAX_TRIANGLES: usize = 1 << 30;

/// Triangles with their BVH, built once and placed any number of times. Clones share the data.
///
/// No ray slips between triangles whose shared vertices have the same bits, on any backend.
///
/// ```
/// use planecast::{Mesh, Scene, Transform};
///
/// let mesh = Mesh::new([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], [[0, 1, 2]])?;
/// let mut scene = Scene::new();
/// for z in [2.0, 4.0] {
///     scene.add(mesh.placed(Transform::at([0.0, 0.0, z])))?;
/// }
/// # Ok::<(), planecast::Error>(())
/// ```
#[derive(Clone)]
pub struct Mesh(pub(crate) Arc<MeshData>);

pub(crate) struct MeshData {
    /// Unlike the address, never reused by a later mesh.
    pub id: Stamp,
    pub kin: Kin,
    vertices: Vec<[f32; 3]>,
    triangles: Arc<Vec<[u32; 3]>>,
    /// What the tree and its packs take as zero. Subtracting it from a triangle's vertex is exact.
    pub centre: [f32; 3],
    pub tree: MeshTree,
    /// Those of its nodes, and of its packs.
    pub pages: [Pages; 2],
    built_looseness: f64,
    /// The last copy that [`Mesh::baked`] made.
    baked: Mutex<Option<(Matrix, Mesh)>>,
    shells: OnceLock<Shells>,
}

impl MeshData {
    #[inline]
    pub fn shells(&self) -> &Shells {
        self.shells.get_or_init(|| Shells::new(self))
    }
}

impl Mesh {
    /// Builds a mesh. The front of a triangle `[a, b, c]` faces along `(b − a) × (c − a)`.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid), naming the place, for a non-finite vertex, an
    /// index out of range, or more than 2³⁰ triangles.
    pub fn new(
        vertices: impl IntoIterator<Item = impl Into<[f32; 3]>>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Result<Self> {
        let vertices: Vec<[f32; 3]> = vertices.into_iter().map(Into::into).collect();
        let triangles: Vec<[u32; 3]> = triangles.into_iter().collect();
        check(&vertices, &triangles).map_err(|flaw| flaw.of("mesh"))?;
        Ok(Self::build(vertices, Arc::new(triangles)))
    }

    fn build(vertices: Vec<[f32; 3]>, triangles: Arc<Vec<[u32; 3]>>) -> Self {
        let centre = centre_of(&vertices, &triangles);
        let corners =
            |index: u32| triangles[index as usize].map(|i| sub(vertices[i as usize], centre));
        let (tree, id) = (MeshTree::build(triangles.len(), corners), Stamp::new());
        Self(Arc::new(MeshData {
            id,
            kin: Kin::founded_by(id, &tree),
            vertices,
            triangles,
            centre,
            built_looseness: tree.looseness(),
            tree,
            pages: Default::default(),
            baked: Mutex::default(),
            shells: OnceLock::new(),
        }))
    }

    /// A shape that puts this mesh at `transform`, which may mirror, stretch or shear it.
    ///
    /// A mesh that is flattened on one axis keeps its area, and on two it cannot be hit. A scene
    /// holds a mesh that is flattened, or sheared almost flat, as a copy with a BVH of its own.
    pub fn placed(&self, transform: Transform) -> Shape {
        Geometry::Mesh(self.clone(), transform).into()
    }

    /// The vertices, as they were given.
    pub fn vertices(&self) -> &[[f32; 3]] {
        &self.0.vertices
    }

    /// The triangles, as they were given. [`Hit::primitive`](crate::Hit::primitive) indexes them.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.0.triangles
    }

    /// The bytes that the mesh takes on each device that casts against it.
    pub fn device_bytes(&self) -> usize {
        size_of_val(self.0.tree.nodes.as_slice()) + size_of_val(self.0.tree.packs.as_slice())
    }

    /// The bytes that the mesh takes on the host: those of a device, the vertices, the triangles, and a
    /// wider tree for fans and cameras. That tree is estimated until one of those has needed it.
    pub fn host_bytes(&self) -> usize {
        let given = size_of_val(self.vertices()) + size_of_val(self.triangles());
        self.device_bytes() + given + self.0.tree.wide_bytes()
    }

    /// The same triangles, with `matrix` applied to each vertex's offset from the centre. `None` if
    /// that overflows.
    pub(super) fn baked(&self, matrix: &Matrix) -> Option<Self> {
        let last = || self.0.baked.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, mesh)) = last().as_ref().filter(|(baked, _)| baked == matrix) {
            return Some(mesh.clone());
        }
        let bake = |&vertex| narrow(along(matrix, widen(sub(vertex, self.0.centre))));
        let vertices: Vec<[f32; 3]> = self.vertices().iter().map(bake).collect();
        check_vertices(&vertices).ok()?;
        let mesh = Self::build(vertices, Arc::clone(&self.0.triangles));
        *last() = Some((*matrix, mesh.clone()));
        Some(mesh)
    }

    pub(crate) fn corners(&self, triangle: u32) -> Option<[[f32; 3]; 3]> {
        Some(self.triangles().get(triangle as usize)?.map(|i| self.vertices()[i as usize]))
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mesh")
            .field("vertices", &self.vertices().len())
            .field("triangles", &self.triangles().len())
            .finish()
    }
}

/// The middle of the corners on each axis where they are far from zero for their size, and 0 on the
/// others. Boxes are padded in proportion to their coordinates, so far from zero they would all overlap.
fn centre_of(vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> [f32; 3] {
    let is_near = |vertex: &[f32; 3]| vertex.iter().all(|it| it.abs() <= FAR as f32);
    if vertices.iter().all(is_near) {
        return [0.0; 3];
    }
    let bounds = Bounds::around(triangles.as_flattened().iter().map(|&i| vertices[i as usize]));
    from_fn(|axis| {
        let (low, high) = (bounds.min[axis], bounds.max[axis]);
        // Every value is then within a factor of two of the middle, so their difference is exact.
        let is_far = low <= high && low.max(-high) > (16.0 * (high - low)).max(FAR as f32);
        if is_far { low.midpoint(high) } else { 0.0 }
    })
}

fn check(vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> Result<(), Flaw> {
    if triangles.len() > MAX_TRIANGLES {
        let problem = format!("has {} items; split the mesh at {MAX_TRIANGLES}", triangles.len());
        return Err(Flaw::new("triangles", problem));
    }
    check_vertices(vertices)?;
    let count = vertices.len();
    if let Some(index) = triangles.iter().position(|t| t.iter().any(|&i| i as usize >= count)) {
        let problem = format!(
            "holds {:?} at triangle {index}, but there are {count} vertices; count them from 0",
            triangles[index]
        );
        return Err(Flaw::new("triangles", problem));
    }
    Ok(())
}

fn check_vertices(vertices: &[[f32; 3]]) -> Result<(), Flaw> {
    let Some(index) = vertices.iter().position(|v| !v.iter().all(|value| value.is_finite())) else {
        return Ok(());
    };
    let problem = format!("holds {:?} at vertex {index}; use finite numbers", vertices[index]);
    Err(Flaw::new("vertices", problem))
}
