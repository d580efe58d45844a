//! The mesh assets that have been read, and the entities that use each.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::sync::Arc;

use bevy_asset::{AssetId, Assets, Handle, RenderAssetUsages};
use bevy_mesh::Mesh;
use bevy_tasks::{AsyncComputeTaskPool, Task, TaskPool};

use crate::dependents::Dependents;
use crate::geometry::Geometry;
use crate::surface::{Surface, Unreadable};

/// A BVH for so few triangles is built on the spot.
const SMALL_MESH: usize = 1 << 10;

type Reading = Result<Arc<Geometry>, Unreadable>;

#[derive(Default)]
pub struct Meshes {
    readings: HashMap<AssetId<Mesh>, Reading>,
    /// Those that wait for an asset to load are here too.
    pub users: Dependents<AssetId<Mesh>>,
    /// Dropping a task that has not begun cancels it.
    builds: HashMap<AssetId<Mesh>, Task<()>>,
    warned_of: HashSet<AssetId<Mesh>>,
}

impl Meshes {
    /// `None` if it is not loaded, or cannot be read.
    pub fn get(&mut self, handle: &Handle<Mesh>, assets: &Assets<Mesh>) -> Option<Arc<Geometry>> {
        let id = handle.id();
        if !self.readings.contains_key(&id) {
            self.read(id, assets.get(id)?);
        }
        match &self.readings[&id] {
            Ok(geometry) => Some(Arc::clone(geometry)),
            Err(cause) => {
                warn_once(&mut self.warned_of, handle, cause);
                None
            }
        }
    }

    pub fn warn_once(&mut self, handle: &Handle<Mesh>, cause: impl Display) {
        warn_once(&mut self.warned_of, handle, cause);
    }

    /// Takes in an asset that was added, modified or removed.
    pub fn refresh(&mut self, id: AssetId<Mesh>, assets: &Assets<Mesh>) {
        // The renderer takes the data of some meshes at the end of this frame.
        let is_last_chance =
            |mesh: &Mesh| !mesh.asset_usage.contains(RenderAssetUsages::MAIN_WORLD);
        match assets.get(id) {
            Some(mesh) if self.users.of(id).next().is_some() || is_last_chance(mesh) => {
                self.read(id, mesh)
            }
            mesh => {
                self.readings.remove(&id);
                self.builds.remove(&id);
                if mesh.is_none() {
                    self.warned_of.remove(&id);
                }
            }
        }
    }

    /// Those whose builds have ended since the last call.
    pub fn take_built(&mut self) -> Vec<AssetId<Mesh>> {
        self.builds.extract_if(|_, task| task.is_finished()).map(|(id, _)| id).collect()
    }

    fn read(&mut self, id: AssetId<Mesh>, mesh: &Mesh) {
        let previous = self.readings.remove(&id).and_then(Result::ok);
        let reading = match (Surface::read(mesh), previous) {
            // The renderer goes on drawing what it took.
            (Err(Unreadable::Extracted), Some(previous)) => Ok(previous),
            (surface, previous) => {
                surface.map(|surface| self.start_build(id, Geometry::new(surface, previous)))
            }
        };
        self.readings.insert(id, reading);
    }

    fn start_build(&mut self, id: AssetId<Mesh>, mut geometry: Geometry) -> Arc<Geometry> {
        if geometry.surface.triangles.len() <= SMALL_MESH {
            geometry.build_here();
        }
        let geometry = Arc::new(geometry);
        // A mesh that is deformed in every frame is refitted only when a ray comes near.
        if !geometry.is_built() && !geometry.is_refit() {
            let geometry = Arc::clone(&geometry);
            let task = AsyncComputeTaskPool::get_or_init(TaskPool::new).spawn(async move {
                geometry.mesh();
            });
            self.builds.insert(id, task);
        }
        geometry
    }
}

fn warn_once(warned_of: &mut HashSet<AssetId<Mesh>>, handle: &Handle<Mesh>, cause: impl Display) {
    if warned_of.insert(handle.id()) {
        let name =
            handle.path().map_or(handle.id().to_string(), |it| format!("{:?}", it.to_string()));
        log::warn!("the mesh {name} cannot be picked or hit by rays: {cause}");
    }
}
