mod any_tree;
mod deform;
pub(crate) mod field;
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

use bytemuck::cast_slice;

pub(crate) use any_tree::{AnyTree, Packs};
pub(crate) use deform::{Kin, Pages};
pub(crate) use field::Field;
pub(crate) use pack::TrianglePack;
pub(crate) use shells::{Part, Role, Shells};
pub(crate) use tree::MeshTree;

use super::bvh::{Node, Quad};
use super::stamped::Stamp;
use super::{Geometry, Heightfield, Shape};
use crate::error::{Flaw, Result};
use crate::geometry::double::{along, narrow, widen};
use crate::geometry::matrix::{self, Matrix};
use crate::geometry::vector::sub;
use crate::geometry::{Bounds, FAR, Transform};
use crate::stop::{Cancelled, Stop};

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
    /// Those of its nodes, and of its packs.
    pub pages: [Pages; 2],
    form: Form,
    /// The last copy that [`Mesh::baked`] made.
    baked: Mutex<Option<(Matrix, Mesh)>>,
    shells: OnceLock<Shells>,
}

/// Within the crate a [`Heightfield`] is a mesh too. Users never hold it as one.
enum Form {
    Listed(Listed),
    Field(Field),
}

/// A mesh whose triangles were given one by one.
pub(crate) struct Listed {
    vertices: Vec<[f32; 3]>,
    triangles: Arc<Vec<[u32; 3]>>,
    centre: [f32; 3],
    pub tree: MeshTree,
    built_looseness: f64,
}

impl MeshData {
    #[inline]
    pub fn tree(&self) -> AnyTree<'_> {
        match &self.form {
            Form::Listed(listed) => AnyTree::Stored(&listed.tree),
            Form::Field(field) => AnyTree::Implicit(field),
        }
    }

    #[inline]
    pub fn field(&self) -> Option<&Field> {
        if let Form::Field(field) = &self.form { Some(field) } else { None }
    }

    /// What the tree and its packs take as zero. Subtracting it from a triangle's vertex is exact.
    #[inline]
    pub fn centre(&self) -> [f32; 3] {
        if let Form::Listed(listed) = &self.form { listed.centre } else { [0.0; 3] }
    }

    #[inline]
    pub fn shells(&self) -> &Shells {
        self.shells.get_or_init(|| match &self.form {
            Form::Listed(listed) => Shells::new(listed),
            Form::Field(_) => Shells::terrain(),
        })
    }

    /// What the next call of [`shells`](Self::shells) has to work through.
    pub fn unsorted_triangles(&self) -> usize {
        match (&self.form, self.shells.get()) {
            (Form::Listed(listed), None) => listed.triangles.len(),
            _ => 0,
        }
    }

    /// What a device holds beside its trees, and beside its triangles. Each is in two parts.
    pub fn device_arrays(&self) -> [[&[u8]; 2]; 2] {
        match self.tree() {
            AnyTree::Stored(MeshTree { nodes, packs, .. }) => {
                [[cast_slice(nodes), &[]], [cast_slice(packs), &[]]]
            }
            AnyTree::Implicit(field) => field.device_arrays(),
        }
    }

    /// The bytes of those, in whole nodes and in whole quads.
    pub fn device_sizes(&self) -> [usize; 2] {
        let [nodes, packs] = self.device_arrays().map(|[first, second]| first.len() + second.len());
        [nodes.next_multiple_of(size_of::<Node>()), packs.next_multiple_of(size_of::<Quad>())]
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
        Self::until(vertices, triangles, Stop::NEVER)
    }

    /// As [`new`](Self::new), unless it is stopped.
    pub(crate) fn until(
        vertices: Vec<[f32; 3]>,
        triangles: Vec<[u32; 3]>,
        stop: Stop<'_>,
    ) -> Result<Self> {
        check(&vertices, &triangles, stop).map_err(|flaw| flaw.of("mesh"))?;
        Ok(Self::build(vertices, Arc::new(triangles), stop)?)
    }

    fn build(
        vertices: Vec<[f32; 3]>,
        triangles: Arc<Vec<[u32; 3]>>,
        stop: Stop<'_>,
    ) -> Result<Self, Cancelled> {
        let centre = centre_of(&vertices, &triangles, stop)?;
        let corners =
            |index: u32| triangles[index as usize].map(|i| sub(vertices[i as usize], centre));
        let tree = MeshTree::build(triangles.len(), corners, stop)?;
        let (has_split_tree, built_looseness) = (tree.split_root != 0, tree.looseness(stop)?);
        let listed = Listed { vertices, triangles, centre, tree, built_looseness };
        Ok(Self::founded(Form::Listed(listed), has_split_tree))
    }

    pub(super) fn of_field(field: Field) -> Self {
        Self::founded(Form::Field(field), false)
    }

    fn founded(form: Form, has_split_tree: bool) -> Self {
        let id = Stamp::new();
        Self(Arc::new(MeshData {
            id,
            kin: Kin::founded_by(id, has_split_tree),
            pages: Default::default(),
            form,
            baked: Mutex::default(),
            shells: OnceLock::new(),
        }))
    }

    pub(crate) fn listed(&self) -> &Listed {
        match &self.0.form {
            Form::Listed(listed) => listed,
            Form::Field(_) => unreachable!("a heightfield is never taken for a list of triangles"),
        }
    }

    /// A shape that puts this mesh at `transform`, which may mirror, stretch or shear it.
    ///
    /// A mesh that is flattened on one axis keeps its area, and on two it cannot be hit. A scene
    /// holds a mesh that is flattened, or sheared almost flat, as a copy with a BVH of its own.
    pub fn placed(&self, transform: Transform) -> Shape {
        self.geometry(transform).into()
    }

    pub(crate) fn geometry(&self, transform: Transform) -> Geometry {
        match self.0.form {
            Form::Listed(_) => Geometry::Mesh(self.clone(), transform),
            Form::Field(_) => Geometry::Heightfield(Heightfield(self.clone()), transform),
        }
    }

    /// The vertices, as they were given.
    pub fn vertices(&self) -> &[[f32; 3]] {
        &self.listed().vertices
    }

    /// The triangles, as they were given. [`Hit::primitive`](crate::Hit::primitive) indexes them.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.listed().triangles
    }

    /// The bytes that the mesh takes on each device that casts against it.
    pub fn device_bytes(&self) -> usize {
        self.0.device_sizes().iter().sum()
    }

    /// The bytes that the mesh takes on the host: those of a device, the vertices, the triangles, and a
    /// wider tree for fans and cameras. That tree is estimated until one of those has needed it.
    pub fn host_bytes(&self) -> usize {
        let Form::Listed(Listed { vertices, triangles, tree, .. }) = &self.0.form else {
            return self.device_bytes();
        };
        let given = size_of_val(&vertices[..]) + size_of_val(&triangles[..]);
        self.device_bytes() + given + tree.wide_bytes()
    }

    /// The same triangles, with `matrix` applied to each vertex's offset from the centre.
    pub(crate) fn baked(&self, matrix: &Matrix, stop: Stop<'_>) -> Result<Self, Flaw> {
        let last = || self.0.baked.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, mesh)) = last().as_ref().filter(|(baked, _)| baked == matrix) {
            return Ok(mesh.clone());
        }
        let [x, y, _] = matrix::IDENTITY;
        let mesh = match &self.0.form {
            Form::Listed(Listed { vertices, triangles, centre, .. }) => {
                let bake = |&vertex: &[f32; 3]| narrow(along(matrix, widen(sub(vertex, *centre))));
                let vertices = stop.map(vertices, bake)?;
                check_vertices(&vertices, stop).map_err(|_| Flaw::beyond_f32())?;
                Self::build(vertices, Arc::clone(triangles), stop)?
            }
            Form::Field(field) if *matrix == [x, y, [0.0; 3]] => {
                Self::of_field(field.flattened(stop)?)
            }
            Form::Field(_) => {
                let problem =
                    "flattens a heightfield sideways, or shears it almost flat; use a mesh";
                return Err(Flaw::new("transform", problem));
            }
        };
        *last() = Some((*matrix, mesh.clone()));
        Ok(mesh)
    }

    /// One more than the last primitive. A heightfield's holes count.
    pub(crate) fn triangle_count(&self) -> usize {
        self.0.field().map_or_else(|| self.triangles().len(), Field::triangle_count)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.field().map_or_else(|| self.triangles().is_empty(), Field::is_empty)
    }

    #[inline(always)]
    pub(crate) fn corners(&self, triangle: u32) -> Option<[[f32; 3]; 3]> {
        match &self.0.form {
            Form::Listed(Listed { vertices, triangles, .. }) => {
                let [a, b, c] = *triangles.get(triangle as usize)?;
                Some([vertices[a as usize], vertices[b as usize], vertices[c as usize]])
            }
            Form::Field(field) => field.corners(triangle),
        }
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mesh").field("triangles", &self.triangle_count()).finish_non_exhaustive()
    }
}

/// The middle of the corners on each axis where they are far from zero for their size, and 0 on the
/// others. Boxes are padded in proportion to their coordinates, so far from zero they would all overlap.
fn centre_of(
    vertices: &[[f32; 3]],
    triangles: &[[u32; 3]],
    stop: Stop<'_>,
) -> Result<[f32; 3], Cancelled> {
    let is_far = |vertex: &[f32; 3]| vertex.iter().any(|it| it.abs() > FAR as f32);
    if stop.position(vertices, is_far)?.is_none() {
        return Ok([0.0; 3]);
    }
    let mut bounds = Bounds::EMPTY;
    for run in stop.runs(triangles.as_flattened()) {
        bounds = bounds.union(&Bounds::around(run?.iter().map(|&i| vertices[i as usize])));
    }
    Ok(from_fn(|axis| {
        let (low, high) = (bounds.min[axis], bounds.max[axis]);
        // Every value is then within a factor of two of the middle, so their difference is exact.
        let is_far = low <= high && low.max(-high) > (16.0 * (high - low)).max(FAR as f32);
        if is_far { low.midpoint(high) } else { 0.0 }
    }))
}

fn check(vertices: &[[f32; 3]], triangles: &[[u32; 3]], stop: Stop<'_>) -> Result<(), Flaw> {
    if triangles.len() > MAX_TRIANGLES {
        let problem = format!("has {} items; split the mesh at {MAX_TRIANGLES}", triangles.len());
        return Err(Flaw::new("triangles", problem));
    }
    check_vertices(vertices, stop)?;
    let count = vertices.len();
    if let Some(index) = stop.position(triangles, |t| t.iter().any(|&i| i as usize >= count))? {
        let problem = format!(
            "holds {:?} at triangle {index}, but there are {count} vertices; count them from 0",
            triangles[index]
        );
        return Err(Flaw::new("triangles", problem));
    }
    Ok(())
}

fn check_vertices(vertices: &[[f32; 3]], stop: Stop<'_>) -> Result<(), Flaw> {
    let Some(index) = stop.position(vertices, |v| !v.iter().all(|value| value.is_finite()))? else {
        return Ok(());
    };
    let problem = format!("holds {:?} at vertex {index}; use finite numbers", vertices[index]);
    Err(Flaw::new("vertices", problem))
}
