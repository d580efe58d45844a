//! A world that Python's threads share.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use numpy::{
    IntoPyArray, PyArray1, PyArrayDyn, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2,
    PyUntypedArray,
};
use planecast::io::{Input, Reader};
use planecast::{
    CancelToken, Contact, Error, Origin, Placement, Rebasing, Restoring, ShapeId, Vectors, World,
    WorldGeometry, WorldMesh, WorldShape,
};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;

use crate::debts::Debts;
use crate::errors::{OrRaise, Raised, invalid, raise, raise_for_file, raise_for_row};
use crate::lone_ray::{self, Limits};
use crate::needs::{self, Deferred};
use crate::process::{Threads, Workers};
use crate::snapshot::Snapshot;
use crate::vectors::Floats;
use crate::watch;

/// A matrix by columns, or `None` for the identity.
type Columns = Option<[f64; 16]>;

#[pyclass(frozen, module = "planecast._core")]
pub struct Scene {
    world: Mutex<World>,
    debts: Mutex<Debts>,
    threads: Threads,
}

/// A mesh that is not yet in the scene. Building is a step of its own, so that one which is
/// interrupted changes nothing.
#[pyclass(frozen, module = "planecast._core")]
pub struct BuiltMesh(WorldMesh);

#[pymethods]
impl BuiltMesh {
    #[getter]
    fn doubt(&self) -> Option<&str> {
        self.0.doubt()
    }
}

fn placement(columns: Columns) -> PyResult<Placement> {
    columns.map_or(Ok(Placement::IDENTITY), Placement::from_matrix).or_raise()
}

fn rebasing(origin: Option<[f64; 3]>) -> PyResult<Rebasing> {
    origin.map_or(Ok(Rebasing::Auto), |it| Origin::new(it).map(Into::into)).or_raise()
}

/// Builds the copies that flattening placements need, as far as there is memory for them.
fn flatten(flat: &[(WorldMesh, Placement)]) -> PyResult<()> {
    // A mesh keeps only its last copy. This keeps them all, so that each counts against the next.
    let mut trial = World::new();
    for (mesh, placement) in flat {
        let _claim = needs::flattened(mesh).claim()?;
        mesh.prepare(placement);
        if flat.len() > 1 {
            // The edit reports any fault.
            let _ = trial.add(WorldShape::new(mesh.clone(), *placement));
        }
    }
    Ok(())
}

/// Restores a world, as far as there is memory for it and it is still wanted.
fn restore(json: &str, arrays: &[&[u8]], token: &CancelToken) -> PyResult<World> {
    let (mut claim, mut shapes, mut sites) = (Some(needs::parsing(json).claim()?), 0, 0);
    let mut before = |next: Restoring<'_>| {
        claim = None;
        if token.is_cancelled() {
            return Err(PyRuntimeError::new_err("unpickling was interrupted"));
        }
        let need = match next {
            Restoring::Mesh { vertices, triangles } => needs::mesh(vertices, triangles),
            Restoring::Heightfield { samples } => needs::heightfield(samples),
            Restoring::Site => {
                sites += 1;
                needs::shape(shapes, 1)
            }
            Restoring::Shape(shape) => {
                shapes += 1;
                needs::shape(shapes, sites).check()?;
                let Some(mesh) = shape.mesh().filter(|_| shape.placement.flattens()) else {
                    return Ok(());
                };
                needs::flattened(mesh)
            }
        };
        need.claim().map(|it| claim = Some(it))
    };
    World::restore_with(json, arrays, |next| before(next).map_err(Raised)).map_err(|it| it.0)
}

impl Scene {
    fn of(world: World, debts: Debts, threads: Threads) -> Self {
        Self { world: world.into(), debts: debts.into(), threads }
    }

    /// Only the holder of the GIL locks it, and runs no Python meanwhile. So nobody waits for it,
    /// and a fork never finds it taken.
    fn world(&self, _: Python<'_>) -> MutexGuard<'_, World> {
        self.world.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn debts(&self, _: Python<'_>) -> MutexGuard<'_, Debts> {
        self.debts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The scene as it is now.
    fn shared(&self, py: Python<'_>) -> (World, Debts) {
        (self.world(py).clone(), self.debts(py).clone())
    }

    /// Checks that one shape can be added or moved, and gives the bytes that it may take.
    fn make_room(&self, py: Python<'_>) -> PyResult<usize> {
        let world = self.world(py);
        let need = needs::shape(world.len(), world.sites().len());
        need.check().map(|()| need.bytes)
    }

    /// Makes a change that brings in so many `bytes`, and puts some meshes each at its placement.
    fn edit<T: Send>(
        &self,
        py: Python<'_>,
        mut bytes: usize,
        meshes: impl IntoIterator<Item = (WorldMesh, Placement)>,
        change: impl FnOnce(&mut World) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        let flat = Vec::from_iter(meshes.into_iter().filter(|(_, placement)| placement.flattens()));
        let mut workers = Workers::Caller;
        if let Some(most) = flat.iter().map(|(mesh, _)| mesh.triangle_count()).max() {
            // The copies that they need are built without the GIL, and the meshes keep them.
            self.threads.for_building(py, most).detach(py, || flatten(&flat))?;
            bytes += flat.iter().map(|(mesh, _)| needs::flattened(mesh).bytes).sum::<usize>();
            workers = self.threads.for_building(py, most);
        }
        let world = &mut *self.world(py);
        self.debts(py).incur(world, bytes)?;
        workers.run(|| change(world))
    }

    fn add(
        &self,
        py: Python<'_>,
        (mut shape, built_bytes): (WorldShape, usize),
        (transform, layers, order, transmittance): Settings,
    ) -> PyResult<u32> {
        (shape.placement, shape.name) = (placement(transform)?, None);
        (shape.layers, shape.order) =
            (layers.unwrap_or(shape.layers), order.unwrap_or(shape.order));
        shape.transmittance = transmittance.unwrap_or(shape.transmittance);
        let mesh = shape.mesh().map(|it| (it.clone(), shape.placement));
        let bytes = self.make_room(py)? + built_bytes;
        self.edit(py, bytes, mesh, |world| world.add(shape).or_raise()).map(ShapeId::index)
    }

    /// Makes a change that leaves a shape where it is.
    fn edit_in_place(
        &self,
        py: Python<'_>,
        id: u32,
        change: impl FnOnce(&mut World, ShapeId) -> planecast::Result<()> + Send,
    ) -> PyResult<()> {
        let id = ShapeId::new(id);
        let shape = self.world(py).shape(id).cloned().or_raise()?;
        let mesh = shape.mesh().map(|it| (it.clone(), shape.placement));
        // A mesh that turns transparent needs its shells.
        let bytes = shape.mesh().map_or(0, |it| needs::twin(it).bytes);
        self.edit(py, bytes, mesh, |world| change(world, id).or_raise())
    }
}

/// A new shape's transform, layers, order and transmittance.
type Settings = (Columns, Option<u32>, Option<i32>, Option<f32>);

#[pymethods]
impl Scene {
    #[new]
    fn new(origin: Option<[f64; 3]>, threads: Threads) -> PyResult<Self> {
        Ok(Self::of(World::with_rebasing(rebasing(origin)?), Debts::default(), threads))
    }

    /// A file's scene, with the reader's warnings.
    #[staticmethod]
    fn load(
        py: Python<'_>,
        path: PathBuf,
        origin: Option<[f64; 3]>,
        threads: Threads,
        split_objects: bool,
    ) -> PyResult<(Self, Vec<String>)> {
        let reader = Reader::new().with_folder(path.parent().unwrap_or(&path));
        let reader = reader.with_split_objects(split_objects).with_rebasing(rebasing(origin)?);
        let reader = reader.with_cancel_token(watch::token());
        let file = threads.for_building(py, usize::MAX).detach(py, || {
            let (triangles, shapes, left) = needs::quota(&path)?;
            let reader = reader.with_max_triangles(triangles).with_max_shapes(shapes);
            reader.world(Input::file(&path)).map_err(|error| raise_for_file(&error, left))
        })?;
        let warnings = file.warnings().iter().map(ToString::to_string).collect();
        Ok((Self::of(file.into_world(), Debts::unknown(), threads), warnings))
    }

    fn save<'py>(&self, py: Python<'py>) -> PyResult<(String, Vec<Bound<'py, PyBytes>>)> {
        let world = self.world(py).clone();
        needs::listing(&world, 1536).check()?;
        let (json, arrays) = py.detach(|| world.save());
        needs::copy(json.len() + arrays.iter().map(|it| it.len()).sum::<usize>(), 1).check()?;
        Ok((json, arrays.iter().map(|bytes| PyBytes::new(py, bytes)).collect()))
    }

    #[staticmethod]
    fn restore(
        py: Python<'_>,
        json: &str,
        arrays: Vec<PyBackedBytes>,
        threads: Threads,
    ) -> PyResult<Self> {
        let arrays = Vec::from_iter(arrays.iter().map(|it| &**it));
        let workers = threads.for_building(py, arrays.iter().map(|it| it.len() / 24).sum());
        let token = watch::token();
        let world = workers.detach(py, || restore(json, &arrays, &token))?;
        Ok(Self::of(world, Debts::unknown(), threads))
    }

    fn copy(&self, py: Python<'_>, threads: Threads) -> Self {
        let (world, debts) = self.shared(py);
        Self::of(world, debts, threads)
    }

    fn __len__(&self, py: Python<'_>) -> usize {
        self.world(py).len()
    }

    fn __contains__(&self, py: Python<'_>, id: u32) -> bool {
        self.world(py).get(ShapeId::new(id)).is_some()
    }

    fn ids(&self, py: Python<'_>) -> PyResult<Vec<u32>> {
        let world = self.world(py);
        needs::listing(&world, 48).check()?;
        Ok(world.iter().map(|(id, _)| id.index()).collect())
    }

    fn names(&self, py: Python<'_>) -> PyResult<BTreeMap<u32, String>> {
        let world = self.world(py);
        let names = || world.iter().filter_map(|(id, it)| Some((id.index(), it.name.as_deref()?)));
        needs::copy(names().map(|(_, name)| 128 + name.len()).sum(), 2).check()?;
        Ok(names().map(|(id, name)| (id, name.into())).collect())
    }

    #[getter]
    fn next_id(&self, py: Python<'_>) -> u32 {
        self.world(py).next_id().index()
    }

    #[getter]
    fn origin(&self, py: Python<'_>) -> [f64; 3] {
        self.world(py).origin().position()
    }

    fn bounds(&self, py: Python<'_>) -> PyResult<Option<[[f64; 3]; 2]>> {
        let world = self.world(py).clone();
        Workers::Caller.detach(py, || Ok(world.bounds()))
    }

    fn get_transform(&self, py: Python<'_>, id: u32) -> PyResult<[f64; 16]> {
        self.world(py).placement(ShapeId::new(id)).map(|it| it.matrix()).or_raise()
    }

    fn build_mesh(
        &self,
        py: Python<'_>,
        vertices: Floats<'_>,
        faces: PyReadonlyArray2<'_, u32>,
        transform: Columns,
    ) -> PyResult<BuiltMesh> {
        let (placement, vertices, world) =
            (placement(transform)?, vertices.rows(), self.world(py).clone());
        let triangles: &[[u32; 3]] = faces.as_slice()?.as_chunks().0;
        let build = || {
            let _claim = needs::mesh(vertices.count(), triangles.len()).claim()?;
            world.build_mesh(vertices, triangles.to_vec(), &placement).or_raise()
        };
        self.threads.for_building(py, triangles.len()).detach(py, build).map(BuiltMesh)
    }

    fn build_heightfield(
        &self,
        py: Python<'_>,
        heights: Floats<'_>,
        spacing: [f64; 2],
    ) -> PyResult<BuiltMesh> {
        let (heights, world) = (heights.rows(), self.world(py).clone());
        let size @ [rows, columns] = heights.size();
        let build = || {
            let _claim = needs::heightfield(rows * columns).claim()?;
            world.build_heightfield(size, spacing, |i, j| heights.at(i, j)).or_raise()
        };
        self.threads.for_building(py, rows * columns).detach(py, build).map(BuiltMesh)
    }

    fn deform_mesh(&self, py: Python<'_>, id: u32, vertices: Floats<'_>) -> PyResult<BuiltMesh> {
        let (id, vertices, world) = (ShapeId::new(id), vertices.rows(), self.world(py).clone());
        let old = world.mesh(id).or_raise()?;
        let deform = || {
            let _claim = needs::twin(old).claim()?;
            world.deform_mesh(id, vertices).or_raise()
        };
        self.threads.for_building(py, old.triangle_count()).detach(py, deform).map(BuiltMesh)
    }

    fn add_mesh(&self, py: Python<'_>, built: &BuiltMesh, settings: Settings) -> PyResult<u32> {
        let shape = WorldGeometry::Mesh(built.0.clone()).into();
        self.add(py, (shape, needs::twin(&built.0).bytes), settings)
    }

    /// Any but a mesh, by its type in a scene file.
    fn add_shape(
        &self,
        py: Python<'_>,
        kind: &str,
        sizes: Vec<f64>,
        settings: Settings,
    ) -> PyResult<u32> {
        let geometry =
            WorldGeometry::of_kind(kind, &sizes).ok_or_else(|| invalid("kind", "is unknown"))?;
        self.add(py, (geometry.into(), 0), settings)
    }

    fn add_instance(&self, py: Python<'_>, id: u32, settings: Settings) -> PyResult<u32> {
        let id = ShapeId::new(id);
        // A plane takes no transform.
        let shape = {
            let world = self.world(py);
            world.placement(id).and_then(|_| world.shape(id).cloned())
        };
        self.add(py, (shape.or_raise()?, 0), settings)
    }

    fn set_mesh(&self, py: Python<'_>, id: u32, built: &BuiltMesh) -> PyResult<()> {
        let (id, mesh) = (ShapeId::new(id), built.0.clone());
        let placement = self.world(py).placement(id).or_raise()?;
        let bytes = needs::twin(&mesh).bytes;
        self.edit(py, bytes, [(mesh.clone(), placement)], |world| {
            world.set_mesh(id, mesh).or_raise()
        })
    }

    fn set_transform(&self, py: Python<'_>, id: u32, transform: Columns) -> PyResult<()> {
        let (id, placement) = (ShapeId::new(id), placement(transform)?);
        let mesh = self.world(py).mesh(id).ok().map(|it| (it.clone(), placement));
        let bytes = self.make_room(py)?;
        self.edit(py, bytes, mesh, |world| world.set_placement(id, placement).or_raise())
    }

    /// Each row of `matrices` is one by columns.
    fn set_transforms(
        &self,
        py: Python<'_>,
        ids: PyReadonlyArray1<'_, u32>,
        matrices: PyReadonlyArray2<'_, f64>,
    ) -> PyResult<()> {
        let to_move = |(&id, &matrix): (&u32, &[f64; 16])| {
            let (id, placement) = (ShapeId::new(id), Placement::from_matrix(matrix));
            Ok((id, placement.map_err(|error| raise_for_row("matrices", id, error))?))
        };
        let need = needs::moves(ids.as_slice()?.len());
        need.check()?;
        let rows = ids.as_slice()?.iter().zip(matrices.as_slice()?.as_chunks().0);
        let moves: Vec<_> = rows.map(to_move).collect::<PyResult<_>>()?;
        let meshes = {
            let world = self.world(py);
            Vec::from_iter(
                moves.iter().filter_map(|&(id, to)| Some((world.get(id)?.mesh()?.clone(), to))),
            )
        };
        self.edit(py, need.bytes, meshes, |world| {
            world.set_placements(&moves).map_err(|error| match &error {
                Error::Invalid { field: "id", subject, problem, .. } => {
                    invalid("ids", format!("names {subject}, which {problem}"))
                }
                Error::Invalid { subject, .. } => raise_for_row("matrices", subject.clone(), error),
                _ => raise(error),
            })
        })
    }

    fn set_layers(&self, py: Python<'_>, id: u32, layers: u32) -> PyResult<()> {
        self.edit_in_place(py, id, |world, id| world.set_layers(id, layers))
    }

    fn set_transmittance(&self, py: Python<'_>, id: u32, transmittance: f32) -> PyResult<()> {
        self.edit_in_place(py, id, |world, id| world.set_transmittance(id, transmittance))
    }

    /// A mesh's vertices in the world and its faces, each as a flat array.
    fn mesh<'py>(&self, py: Python<'py>, id: u32) -> PyResult<Bound<'py, PyAny>> {
        let world = self.world(py).clone();
        let mesh = world.mesh(ShapeId::new(id)).or_raise()?;
        needs::copy(2 * mesh.vertex_count() + mesh.triangle_count(), 12).check()?;
        let (vertices, faces) =
            Workers::Caller.detach(py, || world.placed_mesh(ShapeId::new(id)).or_raise())?;
        (vertices.into_flattened().into_pyarray(py), faces.into_flattened().into_pyarray(py))
            .into_bound_py_any(py)
    }

    /// A heightfield's heights, its spacing, and the point that its vertices are measured from.
    fn heightfield<'py>(&self, py: Python<'py>, id: u32) -> PyResult<Bound<'py, PyAny>> {
        let mesh = self.world(py).shape(ShapeId::new(id)).or_raise()?.mesh().cloned();
        let (field, zero) = mesh.and_then(|it| it.heightfield()).ok_or_else(|| {
            invalid("id", "names a shape that is no heightfield; use the id of a heightfield")
        })?;
        needs::copy(field.heights().len(), 4).check()?;
        let heights =
            PyArray1::from_slice(py, field.heights()).reshape([field.rows(), field.columns()])?;
        (heights, field.spacing(), zero.position()).into_bound_py_any(py)
    }

    fn remove(&self, py: Python<'_>, id: u32) -> PyResult<()> {
        self.edit(py, 0, None, |world| world.remove(ShapeId::new(id)).map(drop).or_raise())
    }

    fn cast_one<'py>(
        &self,
        name: &str,
        origins: &Bound<'py, PyUntypedArray>,
        directions: &Bound<'py, PyUntypedArray>,
        limits: Limits<'py>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let is_single = origins.cast::<PyArrayDyn<f32>>().is_ok();
        lone_ray::cast(
            (self.snapshot(origins.py(), false, is_single, "ray")?, is_single),
            name,
            [origins, directions],
            limits,
        )
    }

    fn snapshot(
        &self,
        py: Python<'_>,
        verify: bool,
        rays_are_single: bool,
        contact: &str,
    ) -> PyResult<Snapshot> {
        let (world, debts) = self.shared(py);
        if verify {
            let prepare = || {
                world.prepare_to_verify();
                Ok(())
            };
            let workers = self.threads.pool(py)?;
            workers.detach(py, || debts.settle(&world, &[Deferred::Reference], prepare))?;
        }
        let contact = match contact {
            "sphere" => Contact::Sphere,
            "closest" => Contact::Closest,
            _ => Contact::Ray,
        };
        Ok(Snapshot::new((world, debts), self.threads, verify, (rays_are_single, contact)))
    }
}
