//! A world that Python's threads share.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::DVec3;
use numpy::{PyReadonlyArray2, PyUntypedArray};
use planecast::io::{Input, Reader};
use planecast::verify::Reference;
use planecast::{Mesh, Origin, ShapeId, Transform};
use pyo3::prelude::*;

use crate::errors::OrRaise;
use crate::lone_ray::{Limits, LoneRay};
use crate::pickled::{PickledWorld, shape_of};
use crate::placement::{Bounds, Placement, is_a_plane};
use crate::process::{Threads, Workers};
use crate::snapshot::Snapshot;
use crate::vectors::{Floats, Vectors};
use crate::world::{Placed, World};

/// A matrix by columns, or `None` for the identity.
type Columns = Option<[f64; 16]>;

#[pyclass(frozen, module = "planecast._core")]
pub struct Scene {
    state: Mutex<State>,
    threads: Threads,
}

#[derive(Clone, Default)]
struct State {
    world: World,
    edits: u64,
    /// The last one that was built, and the number of edits at the time.
    reference: Option<(Arc<Reference>, u64)>,
}

/// A mesh that is not yet in the scene. Building is a step of its own, so that one which is
/// interrupted changes nothing.
#[pyclass(frozen, module = "planecast._core")]
pub struct BuiltMesh {
    mesh: Mesh,
    zero: Origin,
    /// Of the vertices as they were given.
    bounds: Bounds,
}

impl Scene {
    fn holding(world: World, threads: Threads) -> Self {
        Self { state: Mutex::new(State { world, ..State::default() }), threads }
    }

    /// Only the holder of the GIL locks it, and runs no Python meanwhile. So nobody waits for it,
    /// and a fork never finds it taken.
    fn state(&self, _: Python<'_>) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes a change that puts some shape at `placement`.
    fn edit<T: Send>(
        &self,
        py: Python<'_>,
        placement: Placement,
        change: impl Fn(&mut World) -> PyResult<T> + Sync,
    ) -> PyResult<T> {
        let mut workers = Workers::Caller;
        if placement.is_skewed() {
            // It may need a copy of a mesh. A rehearsal builds that without the GIL, and the mesh keeps it.
            let mut world = self.state(py).world.clone();
            self.threads.for_building(py, usize::MAX).detach(py, || change(&mut world))?;
            workers = self.threads.for_building(py, usize::MAX);
        }
        let State { world, edits, .. } = &mut *self.state(py);
        *edits += 1;
        workers.run(|| change(world))
    }
}

#[pymethods]
impl Scene {
    #[new]
    fn new(origin: Option<[f64; 3]>, threads: Threads) -> PyResult<Self> {
        Ok(Self::holding(World::new(origin.map(Origin::new).transpose().or_raise()?), threads))
    }

    /// A file's scene, with its shapes' names and the reader's warnings.
    #[staticmethod]
    fn load(
        py: Python<'_>,
        path: PathBuf,
        origin: Option<[f64; 3]>,
        threads: Threads,
        split_objects: bool,
    ) -> PyResult<(Self, BTreeMap<u32, String>, Vec<String>)> {
        let folder = path.parent().unwrap_or(&path);
        let reader = Reader::new().with_folder(folder).with_split_objects(split_objects);
        let reader = match origin {
            Some(origin) => reader.with_origin(Origin::new(origin).or_raise()?),
            None => reader.with_auto_origin(),
        };
        threads.for_building(py, usize::MAX).detach(py, || {
            let file = reader.scene(Input::file(&path)).or_raise()?;
            let name = |(id, _): (ShapeId, _)| Some((id.index(), file.name(id)?.to_owned()));
            Ok((
                Self::holding(World::from_file(&file, origin.is_some()), threads),
                file.scene().iter().filter_map(name).collect(),
                file.warnings().iter().map(ToString::to_string).collect(),
            ))
        })
    }

    fn pickle(&self, py: Python<'_>) -> PyResult<PickledWorld> {
        let world = self.state(py).world.clone();
        Workers::Caller.detach(py, || Ok(PickledWorld::new(&world)))
    }

    #[staticmethod]
    fn unpickle(py: Python<'_>, pickled: PickledWorld, threads: Threads) -> PyResult<Self> {
        let workers = threads.for_building(py, pickled.triangle_count());
        Ok(Self::holding(workers.detach(py, || pickled.build())?, threads))
    }

    fn copy(&self, py: Python<'_>) -> Self {
        Self { state: Mutex::new(self.state(py).clone()), threads: self.threads }
    }

    fn __len__(&self, py: Python<'_>) -> usize {
        self.state(py).world.scene.len()
    }

    fn __contains__(&self, py: Python<'_>, id: u32) -> bool {
        self.state(py).world.scene.get(ShapeId::new(id)).is_some()
    }

    fn ids(&self, py: Python<'_>) -> Vec<u32> {
        self.state(py).world.scene.iter().map(|(id, _)| id.index()).collect()
    }

    #[getter]
    fn next_id(&self, py: Python<'_>) -> u32 {
        self.state(py).world.next_id
    }

    #[getter]
    fn origin(&self, py: Python<'_>) -> [f64; 3] {
        self.state(py).world.origin.position()
    }

    fn bounds(&self, py: Python<'_>) -> PyResult<Option<[[f64; 3]; 2]>> {
        let World { scene, origin, .. } = self.state(py).world.clone();
        let in_world =
            |corner: [f64; 3]| (DVec3::from(corner) + DVec3::from(origin.position())).into();
        Workers::Caller.detach(py, || Ok(scene.bounds().map(|corners| corners.map(in_world))))
    }

    fn get_transform(&self, py: Python<'_>, id: u32) -> PyResult<[f64; 16]> {
        let world = &self.state(py).world;
        let transform = world.shape(id)?.transform().ok_or_else(is_a_plane)?;
        Ok(Placement::of(&transform).in_world(world.mesh_origin(id), world.origin))
    }

    /// `faces` must be in range.
    fn build_mesh(
        &self,
        py: Python<'_>,
        vertices: Floats<'_>,
        faces: PyReadonlyArray2<'_, u32>,
        transform: Columns,
    ) -> PyResult<BuiltMesh> {
        let (placement, vertices) = (Placement::new(transform)?, vertices.vectors());
        let triangles: &[[u32; 3]] = faces.as_slice()?.as_chunks().0;
        let bounds = Workers::Caller.detach(py, || Ok(bounds_of(vertices, triangles)))?;
        let zero = self.state(py).world.zero_for(bounds, placement);
        self.threads.for_building(py, triangles.len()).detach(py, || {
            let vertices = vertices.rounded(zero.position());
            let mesh = Mesh::new(vertices.iter().copied(), triangles.iter().copied()).or_raise()?;
            Ok(BuiltMesh { mesh, zero, bounds })
        })
    }

    fn add_mesh(
        &self,
        py: Python<'_>,
        built: &BuiltMesh,
        transform: Columns,
        layers: u32,
        order: i32,
    ) -> PyResult<Placed> {
        let placement = Placement::new(transform)?;
        let shape = built.mesh.placed(Transform::IDENTITY).with_layers(layers).with_order(order);
        let bounds = built.bounds.map(|corner| placement.apply(corner));
        self.edit(py, placement, |world| world.add((&shape, built.zero), placement, bounds))
    }

    fn deform_mesh(&self, py: Python<'_>, id: u32, vertices: Floats<'_>) -> PyResult<BuiltMesh> {
        let (mesh, old_zero) = {
            let world = &self.state(py).world;
            (world.mesh(id)?.clone(), world.mesh_origin(id))
        };
        let vertices = vertices.vectors();
        self.threads.for_building(py, mesh.triangles().len()).detach(py, || {
            let is_whole = vertices.len() == mesh.vertices().len();
            let bounds = bounds_of(vertices, if is_whole { mesh.triangles() } else { &[] });
            let has_left =
                bounds.map(|it| it - DVec3::from(old_zero.position())).origin() != Origin::ZERO;
            let zero = if has_left { bounds.origin() } else { old_zero };
            let mesh =
                mesh.with_vertices(vertices.rounded(zero.position()).iter().copied()).or_raise()?;
            Ok(BuiltMesh { mesh, zero, bounds })
        })
    }

    fn set_mesh(&self, py: Python<'_>, id: u32, built: &BuiltMesh) -> PyResult<()> {
        let transform = self.state(py).world.shape(id)?.transform().unwrap_or_default();
        self.edit(py, Placement::of(&transform), |world| {
            world.set_mesh(id, built.mesh.clone(), built.zero)
        })
    }

    /// A rectangle or a collider.
    fn add_shape(
        &self,
        py: Python<'_>,
        kind: &str,
        sizes: Vec<f32>,
        transform: Columns,
        layers: u32,
        order: i32,
    ) -> PyResult<Placed> {
        let placement = Placement::new(transform)?;
        let shape =
            shape_of(kind, &sizes, Transform::IDENTITY)?.with_layers(layers).with_order(order);
        let bounds = Bounds::of(&shape)?.map(|corner| placement.apply(corner));
        self.edit(py, placement, |world| world.add((&shape, Origin::ZERO), placement, bounds))
    }

    fn add_plane(&self, py: Python<'_>, plane: [f64; 4], layers: u32, order: i32) -> PyResult<u32> {
        self.edit(py, Placement::IDENTITY, |world| world.add_plane(plane, layers, order))
    }

    fn add_instance(
        &self,
        py: Python<'_>,
        id: u32,
        transform: Columns,
        layers: Option<u32>,
        order: Option<i32>,
    ) -> PyResult<Placed> {
        let placement = Placement::new(transform)?;
        self.edit(py, placement, |world| {
            let (model, zero) = (world.shape(id)?, world.mesh_origin(id));
            let shape = (model.clone().with_layers(layers.unwrap_or(model.layers())))
                .with_order(order.unwrap_or(model.order()));
            world.add((&shape, zero), placement, Bounds::around([placement.apply(zero.position())]))
        })
    }

    fn set_transform(&self, py: Python<'_>, id: u32, transform: Columns) -> PyResult<Placed> {
        let placement = Placement::new(transform)?;
        self.edit(py, placement, |world| world.set_transform(id, placement))
    }

    fn remove(&self, py: Python<'_>, id: u32) -> PyResult<()> {
        self.edit(py, Placement::IDENTITY, |world| world.remove(id))
    }

    fn lone_ray<'py>(
        &self,
        origins: &Bound<'py, PyUntypedArray>,
        directions: &Bound<'py, PyUntypedArray>,
        limits: Limits<'py>,
    ) -> PyResult<Option<LoneRay>> {
        Ok(LoneRay::new(self.snapshot(origins.py(), false)?, [origins, directions], limits))
    }

    fn snapshot(&self, py: Python<'_>, verify: bool) -> PyResult<Snapshot> {
        let (mut snapshot, edits, kept) = {
            let State { world, edits, reference } = &*self.state(py);
            let (scene, &World { origin, has_round_shapes, .. }) = (world.scene.clone(), world);
            let snapshot = Snapshot {
                scene,
                origin,
                threads: self.threads,
                reference: None,
                has_round_shapes,
            };
            (snapshot, *edits, reference.clone().filter(|_| verify))
        };
        snapshot.reference = match kept {
            _ if !verify => None,
            Some((reference, at)) if at == edits => Some(reference),
            outdated => {
                let reference = self.threads.pool(py)?.detach(py, || {
                    let Some((old, _)) = outdated else {
                        return Ok(Reference::new(&snapshot.scene));
                    };
                    let mut reference = Arc::unwrap_or_clone(old);
                    reference.update(&snapshot.scene);
                    Ok(reference)
                })?;
                Some(Arc::clone(&self.state(py).reference.insert((reference.into(), edits)).0))
            }
        };
        Ok(snapshot)
    }
}

/// A vertex that no triangle uses must not decide the origin.
fn bounds_of(vertices: Vectors<'_>, triangles: &[[u32; 3]]) -> Bounds {
    Bounds::around(
        triangles.as_flattened().iter().map(|&index| vertices.get(index as usize).into()),
    )
}
