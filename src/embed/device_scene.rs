//! A scene's copy on a device. It remembers what it holds, and uploads only the difference.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::NoUninit;

use super::buffers::{Storage, binding_limit, invalid};
use super::parted::PartedBuffer;
use super::staging::StagingPool;
use super::wgpu;
use crate::error::Result;
use crate::kernel::{SceneArray, SceneBuffer, SceneLayout};
use crate::scene::mesh_table::{MeshOffset, MeshTable};
use crate::scene::stamped::{Stamp, Stamped, Stamps};
use crate::scene::{Scene, Store};

/// A [`Scene`] on a device, for [`Raycaster`](super::Raycaster) to cast against.
#[derive(Debug)]
pub struct DeviceScene {
    device: wgpu::Device,
    staging: StagingPool,
    layout: SceneLayout,
    /// One for each [`SceneBuffer`].
    buffers: [PartedBuffer; 2],
    held: Held,
    /// Cleared when an update fails, or its encoder is dropped.
    trusted: Arc<AtomicBool>,
    plane_count: u32,
}

/// What the buffers will hold once every recorded update has run.
#[derive(Debug, Default)]
struct Held {
    arrays: [Stamps; 3],
    meshes: HashSet<(Stamp, MeshOffset)>,
    mesh_revision: Stamp,
}

/// Bytes, and the offset that they go to.
type Write<'a> = (u64, &'a [u8]);

impl DeviceScene {
    /// An empty copy, to be filled by [`DeviceScene::update`].
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            device: device.clone(),
            staging: StagingPool::new(device),
            layout: SceneLayout::default(),
            buffers: Default::default(),
            held: Held::default(),
            trusted: Arc::default(),
            plane_count: 0,
        }
    }

    /// Records the upload of whatever differs from `scene`. With no change, it records nothing.
    ///
    /// Casts recorded earlier see the old scene, and later ones the new, provided that encoders
    /// are submitted in the order in which they were recorded. If this encoder is dropped instead,
    /// casts are refused until the next update, which uploads everything. A submit that fails
    /// validation cannot be seen from here: make a new `DeviceScene` after one.
    ///
    /// # Errors
    /// [`Error::TooLarge`](crate::Error::TooLarge) if the scene exceeds the device's limits, and
    /// [`Error::OutOfMemory`](crate::Error::OutOfMemory) or
    /// [`Error::DeviceFailed`](crate::Error::DeviceFailed) if a buffer cannot be made. Casts are
    /// then refused until an update succeeds.
    pub fn update(&mut self, encoder: &mut wgpu::CommandEncoder, scene: &Scene) -> Result<()> {
        if !self.trusted.load(Ordering::Acquire) {
            self.held = Held::default();
            self.trusted = Arc::new(AtomicBool::new(true));
        }
        let receipt = Receipt(Some(Arc::clone(&self.trusted)));
        let store = scene.store();
        let mut recorded = self.reserve(encoder, store)?;
        self.plane_count = store.planes.len() as u32;

        let [planes, shapes, tree] = &mut self.held.arrays;
        let (planes, shapes, tree) = (
            changes(&store.planes, planes),
            changes(&store.records, shapes),
            changes(&store.tree().nodes, tree),
        );
        let [mesh_nodes, packs] = self.held.new_meshes(&store.meshes);

        for (buffer, array, writes) in [
            (SceneBuffer::Nodes, SceneArray::SceneNodes, tree),
            (SceneBuffer::Nodes, SceneArray::MeshNodes, mesh_nodes),
            (SceneBuffer::Nodes, SceneArray::Planes, planes),
            (SceneBuffer::Primitives, SceneArray::Shapes, shapes),
            (SceneBuffer::Primitives, SceneArray::Packs, packs),
        ] {
            if !writes.is_empty() {
                self.upload(encoder, buffer, array, &writes)?;
                recorded = true;
            }
        }
        if recorded {
            encoder.on_submitted_work_done(move || receipt.sign());
        } else {
            receipt.sign();
        }
        Ok(())
    }

    /// Replaces the buffers that are too small, and records the move of what they hold. Returns
    /// whether there were any.
    fn reserve(&mut self, encoder: &mut wgpu::CommandEncoder, store: &Store) -> Result<bool> {
        let limit = binding_limit(&self.device.limits());
        let layout = self.layout.grown_for(store, limit)?;
        if layout == self.layout {
            return Ok(false);
        }
        let mut replacements = Vec::new();
        for buffer in SceneBuffer::ALL {
            if buffer.arrays().iter().any(|&array| layout[array] != self.layout[array]) {
                let part_size = SceneLayout::part_size(limit);
                replacements.push((
                    buffer,
                    PartedBuffer::new(&self.device, layout.size(buffer), part_size)?,
                ));
            }
        }
        for (buffer, new) in replacements {
            let old = &mut self.buffers[buffer as usize];
            for &array in buffer.arrays() {
                let (from, to) = (&self.layout[array], &layout[array]);
                let len = (from.end - from.start).min(to.end - to.start);
                new.copy_from(encoder, old, from.start, to.start, len);
            }
            *old = new;
        }
        self.layout = layout;
        Ok(true)
    }

    fn upload(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        buffer: SceneBuffer,
        array: SceneArray,
        writes: &[Write<'_>],
    ) -> Result<()> {
        let parts: Vec<&[u8]> = writes.iter().map(|&(_, bytes)| bytes).collect();
        let staged = self.staging.stage(encoder, &parts)?.into();
        let mut from = 0;
        for &(offset, bytes) in writes {
            let (to, len) = (self.layout[array].start + offset, bytes.len() as u64);
            self.buffers[buffer as usize].copy_from(encoder, &staged, from, to, len);
            from += len;
        }
        Ok(())
    }

    pub(super) fn bindings(&self) -> Result<Vec<Storage<'_>>> {
        if !self.trusted.load(Ordering::Acquire) {
            let problem = "has had no update, or the last one failed or its encoder was dropped; \
                           call `DeviceScene::update` first";
            return Err(invalid("scene", problem));
        }
        let [[nodes, later_nodes], [primitives, later_primitives]] =
            self.buffers.each_ref().map(PartedBuffer::ends);
        let later = self.is_split().then_some([later_nodes, later_primitives]);
        Ok([nodes, primitives].into_iter().chain(later.into_iter().flatten()).collect())
    }

    pub(super) fn layout(&self) -> &SceneLayout {
        &self.layout
    }

    pub(super) fn is_split(&self) -> bool {
        self.buffers.iter().any(PartedBuffer::is_split)
    }

    pub(super) fn plane_count(&self) -> u32 {
        self.plane_count
    }

    pub(super) fn has_meshes(&self) -> bool {
        !self.held.meshes.is_empty()
    }
}

impl Held {
    /// The nodes and the triangles of meshes that are not yet in place.
    fn new_meshes<'a>(&mut self, table: &'a MeshTable) -> [Vec<Write<'a>>; 2] {
        let (mut nodes, mut packs) = (Vec::new(), Vec::new());
        if std::mem::replace(&mut self.mesh_revision, table.revision) != table.revision {
            let old = std::mem::take(&mut self.meshes);
            for (mesh, offset) in table.iter() {
                self.meshes.insert((mesh.0.id, offset));
                if !old.contains(&(mesh.0.id, offset)) && !mesh.0.packs.is_empty() {
                    nodes.push(write_at(offset.nodes as usize, &mesh.0.nodes));
                    packs.push(write_at(offset.packs as usize, &mesh.0.packs));
                }
            }
        }
        [nodes, packs]
    }
}

fn changes<'a, T: NoUninit>(array: &'a Stamped<T>, held: &mut Stamps) -> Vec<Write<'a>> {
    array.changes(held).into_iter().map(|range| write_at(range.start, &array[range])).collect()
}

fn write_at<T: NoUninit>(index: usize, items: &[T]) -> Write<'_> {
    ((index * size_of::<T>()) as u64, bytemuck::cast_slice(items))
}

/// Withdraws the trust in a device's copy unless it is signed before it is dropped.
struct Receipt(Option<Arc<AtomicBool>>);

impl Receipt {
    fn sign(mut self) {
        self.0 = None;
    }
}

impl Drop for Receipt {
    fn drop(&mut self) {
        if let Some(trusted) = &self.0 {
            trusted.store(false, Ordering::Release);
        }
    }
}
