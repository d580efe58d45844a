//! The most memory that each piece of the engine's work takes.
//!
//! The rates lie a little above the peaks of smooth meshes, of loose triangles and of far-flung
//! shapes. `test_memory.py` checks them under ever higher limits, and the manual states some.

use std::collections::HashSet;
use std::path::Path;

use planecast::named::{heightfield_bytes, mesh_bytes};
use planecast::{Geometry, World, WorldMesh};
use pyo3::prelude::*;

use crate::memory::{Need, memory_left};

const SIMPLIFY: &str = "simplify the scene, or cast at a part of it at a time";
const FEWER: &str = "merge small shapes into one mesh, or cast at a part of the scene at a time";

/// For a shape, or a piece of a cut mesh, that needs a site of its own.
const PIECE_BYTES: usize = 4096;
const MOST_PIECES: usize = 256;
/// For each shape, when the scene's arrays grow or are copied.
const ARRAY_BYTES: usize = 320;
/// For each shape, while the tree over them is built.
const TREE_BYTES: usize = 256;

fn total<const N: usize>(terms: [(usize, usize); N]) -> usize {
    terms.iter().fold(0, |sum, &(count, bytes)| sum.saturating_add(count.saturating_mul(bytes)))
}

/// Building a mesh, or deforming one, which may build it again.
pub fn mesh(vertices: usize, triangles: usize) -> Need<'static> {
    Need::new(
        mesh_bytes(vertices, triangles),
        "the mesh",
        "simplify it, or place instances of its parts",
    )
}

/// For a check before a large mesh's arrays are converted.
#[pyfunction]
pub fn check_mesh(vertices: usize, triangles: usize) -> PyResult<()> {
    mesh(vertices, triangles).check()
}

pub fn heightfield(samples: usize) -> Need<'static> {
    Need::new(heightfield_bytes(samples), "the heightfield", "crop it, or coarsen it")
}

/// Building a mesh or a heightfield like this one.
pub fn twin(of: &WorldMesh) -> Need<'static> {
    match of.heightfield() {
        Some(_) => heightfield(of.vertex_count()),
        None => mesh(of.vertex_count(), of.triangle_count()),
    }
}

pub fn flattened(mesh: &WorldMesh) -> Need<'static> {
    let remedy = "leave it some thickness, or simplify it";
    Need::new(twin(mesh).bytes, "the copy of a mesh that a transform flattens", remedy)
}

/// Adding or moving one shape, among so many `shapes` and `sites`.
pub fn shape(shapes: usize, sites: usize) -> Need<'static> {
    let mut need = Need::new(PIECE_BYTES * sites.clamp(1, MOST_PIECES), "the shapes", FEWER);
    need.headroom = ARRAY_BYTES * shapes;
    need
}

pub fn moves(count: usize) -> Need<'static> {
    Need::new(total([(count, 1024)]), "the moves", "move fewer shapes at once")
}

/// The first edit of a world that has a snapshot, which first brings its trees up to date.
pub fn unsharing(world: &World) -> Need<'static> {
    let bytes = total([(world.len(), ARRAY_BYTES + TREE_BYTES), (world.sites().len(), 2048)]);
    Need::new(bytes, "a copy of the scene", "delete the hits and the copies that keep it as it was")
}

/// Something of `bytes` for each of a world's shapes.
pub fn listing(world: &World, bytes: usize) -> Need<'static> {
    Need::new(world.len() * bytes, "a list of the scene's shapes", FEWER)
}

/// Arrays for the caller.
pub fn copy(count: usize, bytes: usize) -> Need<'static> {
    Need::new(total([(count, bytes)]), "a copy of the scene's arrays", "free some memory first")
}

/// Parsing a saved world.
pub fn parsing(json: &str) -> Need<'static> {
    Need::new(total([(json.len(), 8)]), "the pickled shapes", FEWER)
}

/// A fan's directions, which a cast then sorts.
pub fn directions(count: usize) -> Need<'static> {
    Need::new(total([(count, 64)]), "the fan's directions", "cast fewer of them at once")
}

/// The triangles and the shapes that a file may hold, and the bytes that those figures come from.
pub fn quota(path: &Path) -> PyResult<(usize, usize, usize)> {
    let is_held_whole = path.extension().is_some_and(|extension| {
        ["glb", "gltf", "json"].iter().any(|it| extension.eq_ignore_ascii_case(it))
    });
    let held = path.metadata().ok().filter(|_| is_held_whole).map_or(0, |it| it.len() as usize);
    Need::new(held, "the file", "split or simplify it").check()?;
    let left = memory_left().saturating_sub(held);
    Ok((left / 176, left / 2048, left))
}

/// What the engine builds only once a cast needs it.
#[derive(Clone, Copy)]
pub enum Deferred {
    Trees,
    /// For inside tests.
    Shells,
    /// For exposures.
    TransparentShells,
    /// For `verify`.
    Reference,
}

impl Deferred {
    pub const COUNT: usize = 4;

    /// At most this comes of edits that needed `bytes` themselves. It takes no search of the world.
    pub fn after(self, bytes: usize) -> Need<'static> {
        let what = match self {
            Self::Trees => "the scene's trees",
            Self::Shells | Self::TransparentShells => "finding the meshes' insides",
            Self::Reference => "the trees for `verify`",
        };
        Need::new(bytes.saturating_mul(2), what, SIMPLIFY)
    }

    /// What it takes for the whole of a world.
    pub fn of(self, world: &World) -> usize {
        let [shape, site, vertex, triangle, sample] = match self {
            Self::Trees => [TREE_BYTES, 1024, 0, 12, 0],
            Self::Shells | Self::TransparentShells => [0, 0, 72, 100, 0],
            Self::Reference => [832, 2048, 0, 56, 3],
        };
        let (mut seen, mut bytes) = (HashSet::new(), site * world.sites().len());
        for (_, it) in world.sites().flat_map(|(_, scene)| scene.iter()) {
            bytes += shape;
            bytes += match it.geometry() {
                _ if matches!(self, Self::TransparentShells) && it.transmittance() == 0.0 => 0,
                Geometry::Mesh(mesh, _) if seen.insert(mesh.vertices().as_ptr().addr()) => {
                    vertex * mesh.vertices().len() + triangle * mesh.triangles().len()
                }
                Geometry::Heightfield(field, _) if seen.insert(field.heights().as_ptr().addr()) => {
                    sample * field.heights().len()
                }
                _ => 0,
            };
        }
        bytes
    }
}
