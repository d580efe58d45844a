mod deform;

use std::array::from_fn;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use bytemuck::{Pod, Zeroable};

pub(crate) use deform::{Kin, Pages};

use super::bvh::{self, Item, Node};
use super::stamped::Stamp;
use super::{Geometry, Shape};
use crate::error::{Flaw, Result};
use crate::geometry::double::{along, narrow, widen};
use crate::geometry::matrix::Matrix;
use crate::geometry::vector::sub;
use crate::geometry::{Bounds, FAR, ShearedRay, Transform};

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
    /// The root is first, and leaves index `packs`.
    pub nodes: Vec<Node>,
    pub packs: Vec<TrianglePack>,
    pub height: usize,
    /// Those of `nodes`, and of `packs`.
    pub pages: [Pages; 2],
    built_looseness: f64,
    /// The last copy that [`Mesh::baked`] made.
    baked: Mutex<Option<(Matrix, Mesh)>>,
}

impl MeshData {
    pub fn root(&self, _may_repeat: bool) -> u32 { 0 }
}

/// One leaf's triangles, side by side for SIMD. `shaders/mesh.wgsl` reads it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub(crate) struct TrianglePack {
    /// By corner, axis and triangle.
    pub corners: [[[f32; 4]; 3]; 3],
    /// Each triangle's index in the mesh. Spare lanes repeat a triangle and hold `UNUSED`.
    pub indices: [u32; 4],
}

impl TrianglePack {
    pub const UNUSED: u32 = u32::MAX;

    #[inline]
    fn new(indices: [u32; 4], corners_of: impl Fn(u32) -> [[f32; 3]; 3]) -> Self {
        let lanes =
            indices.map(|index| corners_of(if index == Self::UNUSED { indices[0] } else { index }));
        Self {
            corners: from_fn(|corner| from_fn(|axis| from_fn(|lane| lanes[lane][corner][axis]))),
            indices,
        }
    }

    /// The padded box of one triangle.
    #[inline]
    fn bounds(&self, lane: usize) -> Bounds {
        Bounds::around(self.corners.iter().map(|[x, y, z]| [x[lane], y[lane], z[lane]])).padded()
    }

    /// The corners of one of the triangles, each in the order of a ray's axes.
    #[inline(always)]
    pub fn corners_for(&self, ray: &ShearedRay, triangle: usize) -> [[f32; 3]; 3] {
        let ([a, b, c], [x, y, z]) = (&self.corners, ray.axes);
        let corner = |by_axis: &[[f32; 4]; 3]| {
            [by_axis[x][triangle], by_axis[y][triangle], by_axis[z][triangle]]
        };
        [corner(a), corner(b), corner(c)]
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
        let mut items: Vec<Item> = (0..triangles.len() as u32)
            .map(|index| Item { bounds: Bounds::around(corners(index)).padded(), index })
            .collect();
        let mut packs = Vec::new();
        let mut nodes = bvh::build(&mut items, 4, |leaf| {
            let indices =
                from_fn(|lane| leaf.get(lane).map_or(TrianglePack::UNUSED, |it| it.index));
            packs.push(TrianglePack::new(indices, corners));
            packs.len() as u32 - 1
        });
        nodes.shrink_to_fit();
        packs.shrink_to_fit();
        let (id, baked) = (Stamp::new(), Mutex::default());
        let (pages, built_looseness) = (Default::default(), deform::looseness(&nodes, &packs));
        Self(Arc::new(MeshData {
            id,
            kin: Kin { family: id, strand: id },
            vertices,
            triangles,
            centre,
            height: bvh::height(&nodes),
            nodes,
            packs,
            pages,
            built_looseness,
            baked,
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

    /// The bytes that the mesh takes on each device that casts against it. The host holds as many,
    /// and the vertices and triangles.
    pub fn device_bytes(&self) -> usize {
        size_of_val(self.0.nodes.as_slice()) + size_of_val(self.0.packs.as_slice())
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
