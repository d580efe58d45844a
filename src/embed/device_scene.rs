//! A scene's copy on a device. It remembers what it holds, and uploads only the difference.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::buffers::{Storage, binding_limit, invalid};
use super::parted::PartedBuffer;
use super::shells::DeviceShells;
use super::staging::{LARGE, StagingPool};
use super::wgpu;
use crate::error::Result;
use crate::kernel::Contents;
use crate::kernel::residency::{Residency, SceneBuffer, SceneOffsets, Write, part_size};
use crate::scene::Scene;

/// A [`Scene`] on a device, for [`Raycaster`](super::Raycaster) to cast against.
///
/// It keeps the meshes of the last update alive, in case a question asks for their shells.
#[derive(Debug)]
pub struct DeviceScene {
    device: wgpu::Device,
    staging: StagingPool,
    /// What the buffers will hold once every recorded update has run.
    pub(crate) residency: Residency,
    /// One for each [`SceneBuffer`].
    buffers: [PartedBuffer; 2],
    /// Cleared when an upload fails, or its encoder is dropped.
    trusted: Arc<AtomicBool>,
    /// The contents of the scene, if its last update succeeded.
    current: Option<Contents>,
    pub(super) has_seams: bool,
    pub(super) has_transparent: bool,
    /// Those of all meshes, for an inside test, and those of the transparent ones, for an exposure.
    pub(crate) shells: DeviceShells,
    pub(crate) transparent_shells: DeviceShells,
    /// How often a buffer was replaced, or had a large upload.
    pub(crate) allocations: usize,
}

impl DeviceScene {
    /// An empty copy, to be filled by [`DeviceScene::update`].
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            device: device.clone(),
            staging: StagingPool::new(device),
            residency: Residency::default(),
            buffers: Default::default(),
            trusted: Arc::default(),
            current: None,
            has_seams: false,
            has_transparent: false,
            shells: DeviceShells::default(),
            transparent_shells: DeviceShells::default(),
            allocations: 0,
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
        let was_trusted = self.trusted.load(Ordering::Acquire);
        if !was_trusted {
            self.residency.clear();
            self.trusted = Arc::new(AtomicBool::new(true));
        }
        self.current = None;
        self.staging.next_round();
        let (store, limit) = (scene.store(), binding_limit(&self.device.limits()));
        let upload = self.residency.update(store, limit)?;

        let receipt = Receipt(Some(Arc::clone(&self.trusted)));
        let mut recorded = !upload.writes.is_empty();
        for buffer in SceneBuffer::ALL {
            let (size, old) = (self.residency.size(buffer), &mut self.buffers[buffer as usize]);
            if size != old.size() {
                let new = PartedBuffer::new(&self.device, size, part_size(limit))?;
                if was_trusted && !upload.starts_afresh {
                    new.copy_from(encoder, old, 0, 0, old.size().min(size));
                }
                (*old, recorded) = (new, true);
                self.allocations += 1;
            }
        }
        for (buffer, writes) in &upload.writes {
            self.upload(encoder, *buffer, writes)?;
        }
        self.shells.update(&self.residency, store, &store.meshes);
        self.transparent_shells.update(&self.residency, store, &store.transparent_meshes);
        self.has_transparent = store.transparent > 0;
        (self.current, self.has_seams) = (Some(Contents::of(store)), store.has_seams());
        if recorded {
            encoder.on_submitted_work_done(move || receipt.sign());
        } else {
            receipt.sign();
        }
        Ok(())
    }

    fn upload(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        buffer: SceneBuffer,
        writes: &[Write<'_>],
    ) -> Result<()> {
        let parts: Vec<&[u8]> = writes.iter().map(|(_, bytes)| &**bytes).collect();
        let staged = self.staging.stage(encoder, &parts)?.into();
        let mut from = 0;
        for (to, bytes) in writes {
            let (to, len) = (*to, bytes.len() as u64);
            self.buffers[buffer as usize].copy_from(encoder, &staged, from, to, len);
            from += len;
        }
        self.allocations += usize::from(from > LARGE);
        Ok(())
    }

    pub(super) fn bindings(&self) -> Result<Vec<Storage<'_>>> {
        if self.current.is_none() || !self.trusted.load(Ordering::Acquire) {
            let problem = "has had no update, or the last one failed or its encoder was dropped; \
                           call `DeviceScene::update` first";
            return Err(invalid("scene", problem));
        }
        let [[nodes, later_nodes], [primitives, later_primitives]] =
            self.buffers.each_ref().map(PartedBuffer::ends);
        let later = self.is_split().then_some([later_nodes, later_primitives]);
        Ok([nodes, primitives].into_iter().chain(later.into_iter().flatten()).collect())
    }

    pub(super) fn offsets(&self) -> SceneOffsets {
        self.residency.offsets()
    }

    pub(super) fn is_split(&self) -> bool {
        self.buffers.iter().any(PartedBuffer::is_split)
    }

    pub(super) fn contents(&self) -> Contents {
        self.current.unwrap_or_default()
    }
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
