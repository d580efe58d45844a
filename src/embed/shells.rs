//! A scene's shells on a device. They are sorted out and sent only once a question asks.

use std::sync::OnceLock;

use super::buffers::Storage;
use super::guard::guarded;
use super::wgpu::{self, util::DeviceExt};
use crate::error::Result;
use crate::geometry::ballot::Openness;
use crate::kernel::residency::Residency;
use crate::kernel::shells::parts;
use crate::scene::mesh_table::MeshTable;
use crate::scene::stamped::Stamp;
use crate::scene::{Mesh, Store};

#[derive(Debug, Default)]
pub struct DeviceShells {
    /// Each with the quad at which its packs begin. A cast is given no scene to find them in.
    meshes: Vec<(u32, Mesh)>,
    table: OnceLock<(wgpu::Buffer, Openness)>,
    /// The revisions of those meshes and of their places.
    stamps: [Stamp; 2],
    /// Whether updates pass it by, since no question that follows needs it.
    pub is_idle: bool,
}

impl DeviceShells {
    /// Takes note of some `meshes` of a resident scene, and forgets its table if they have changed.
    pub fn update(&mut self, residency: &Residency, store: &Store, meshes: &MeshTable) {
        let stamps = [meshes.revision, residency.placings()];
        if !self.is_idle && stamps != self.stamps {
            let mut places = if meshes.packs > 0 { residency.places(store) } else { Vec::new() };
            places.retain(|(_, mesh)| meshes.contains(mesh));
            *self = Self { meshes: places, stamps, ..Self::default() };
        }
    }

    /// Makes the table now, and lets the meshes go.
    #[allow(dead_code, reason = "only the copy that the `gpu` backend uses needs it")]
    pub fn send(&mut self, device: &wgpu::Device) -> Result<()> {
        self.table(device)?;
        self.meshes.clear();
        Ok(())
    }

    /// The table, and the most open shell. No encoder fills it, so dropping one loses nothing.
    pub fn table(&self, device: &wgpu::Device) -> Result<(Storage<'_>, Openness)> {
        let (buffer, openness) = match self.table.get() {
            Some(table) => table,
            None => {
                let descriptor = wgpu::util::BufferInitDescriptor {
                    label: Some("planecast shells"),
                    contents: &bytemuck::pod_collect_to_vec(&parts(&self.meshes)),
                    usage: wgpu::BufferUsages::STORAGE,
                };
                let buffer = guarded(device, || Ok(device.create_buffer_init(&descriptor)))?;
                let openness = self
                    .meshes
                    .iter()
                    .map(|(_, mesh)| mesh.0.shells().openness)
                    .max()
                    .unwrap_or_default();
                self.table.get_or_init(|| (buffer, openness))
            }
        };
        Ok((Storage::whole(buffer), *openness))
    }
}
