//! A scene's copy on a device. It remembers what it holds, and uploads only the difference.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::Pod;

use super::buffers::{self, Storage, binding_limit, check_fits, invalid};
use super::guard::guarded;
use super::staging::StagingPool;
use super::wgpu::{self, BufferUsages};
use crate::error::Result;
use crate::scene::bvh::Node;
use crate::scene::mesh_table::{MeshOffset, MeshTable};
use crate::scene::stamped::{Stamp, Stamped, Stamps};
use crate::scene::{Scene, Store, TrianglePack};

/// What each buffer holds, in the order of the bindings in `shaders/shape.wgsl`.
const CONTENTS: [&str; 5] = [
    "the scene's planes",
    "the scene's shapes",
    "the scene's tree",
    "the meshes' trees",
    "the meshes' triangles",
];
/// A binding must hold at least one item, even if no shader will read it.
const SMALLEST_BUFFER: u64 = 256;

/// A [`Scene`] on a device, for [`Raycaster`](super::Raycaster) to cast against.
#[derive(Debug)]
pub struct DeviceScene {
    device: wgpu::Device,
    staging: StagingPool,
    buffers: [Option<wgpu::Buffer>; 5],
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
        self.reserve(store)?;
        self.plane_count = store.planes.len() as u32;

        let [planes, shapes, tree] = &mut self.held.arrays;
        let (planes, shapes, tree) = (
            changes(&store.planes, planes),
            changes(&store.records, shapes),
            changes(&store.tree().nodes, tree),
        );
        let [mesh_nodes, packs] = self.held.new_meshes(&store.meshes);

        let mut recorded = false;
        for (writes, buffer) in
            [planes, shapes, tree, mesh_nodes, packs].iter().zip(self.buffers.iter().flatten())
        {
            if !writes.is_empty() {
                upload(&mut self.staging, encoder, buffer, writes)?;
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

    /// Fails as [`DeviceScene::update`] would if `scene` is too large.
    #[allow(dead_code, reason = "only the copy that the `gpu` backend uses needs it")]
    pub(crate) fn check_fits(limits: &wgpu::Limits, scene: &Scene) -> Result<()> {
        sizes(limits, scene.store()).map(drop)
    }

    /// Replaces the buffers that are too small, and forgets what they held.
    fn reserve(&mut self, store: &Store) -> Result<()> {
        let limits = self.device.limits();
        for (index, needed) in sizes(&limits, store)?.into_iter().enumerate() {
            if self.buffers[index].as_ref().is_some_and(|buffer| buffer.size() >= needed) {
                continue;
            }
            let size =
                (needed + needed / 4).next_multiple_of(SMALLEST_BUFFER).min(binding_limit(&limits));
            let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST;
            let create = || Ok(buffers::create(&self.device, "planecast scene", size, usage));
            self.buffers[index] = Some(guarded(&self.device, create)?);
            match self.held.arrays.get_mut(index) {
                Some(stamps) => *stamps = Stamps::default(),
                None => (self.held.meshes, self.held.mesh_revision) = Default::default(),
            }
        }
        Ok(())
    }

    pub(super) fn bindings(&self) -> Result<Vec<Storage<'_>>> {
        if !self.trusted.load(Ordering::Acquire) {
            let problem = "has had no update, or the last one failed or its encoder was dropped; \
                           call `DeviceScene::update` first";
            return Err(invalid("scene", problem));
        }
        Ok(self.buffers.iter().flatten().map(Storage::whole).collect())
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

/// The bytes that each buffer needs.
fn sizes(limits: &wgpu::Limits, store: &Store) -> Result<[u64; 5]> {
    let end = store.meshes.end();
    let sizes = [
        size_of_val(&*store.planes) as u64,
        size_of_val(&*store.records) as u64,
        size_of_val(&*store.tree().nodes) as u64,
        u64::from(end.nodes) * size_of::<Node>() as u64,
        u64::from(end.packs) * size_of::<TrianglePack>() as u64,
    ]
    .map(|size| size.max(SMALLEST_BUFFER));
    CONTENTS.iter().zip(sizes).try_for_each(|(what, size)| check_fits(limits, what, size))?;
    Ok(sizes)
}

fn changes<'a, T: Pod>(array: &'a Stamped<T>, held: &mut Stamps) -> Vec<Write<'a>> {
    array.changes(held).into_iter().map(|range| write_at(range.start, &array[range])).collect()
}

fn write_at<T: Pod>(index: usize, items: &[T]) -> Write<'_> {
    ((index * size_of::<T>()) as u64, bytemuck::cast_slice(items))
}

fn upload(
    staging: &mut StagingPool,
    encoder: &mut wgpu::CommandEncoder,
    buffer: &wgpu::Buffer,
    writes: &[Write<'_>],
) -> Result<()> {
    let parts: Vec<&[u8]> = writes.iter().map(|&(_, bytes)| bytes).collect();
    let staged = staging.stage(encoder, &parts)?;
    let mut source = 0;
    for &(offset, bytes) in writes {
        encoder.copy_buffer_to_buffer(&staged, source, buffer, offset, bytes.len() as u64);
        source += bytes.len() as u64;
    }
    Ok(())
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
