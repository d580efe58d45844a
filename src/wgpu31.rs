//! Raycasting on a host's wgpu 31 device, in its encoder and on its buffers.
//!
//! Keep a [`Raycaster`] and a [`DeviceScene`]. In each frame, update the scene and record casts,
//! then use the results in a shader with [`wgsl`](crate::wgsl), or fetch them with a
//! [`Readback`]. Nothing here submits, polls or installs a handler. `docs/guide/embedding.md` is the guide.

#[path = "embed/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "one copy for each major version of wgpu")]
mod embed;
#[cfg(feature = "wgpu-31")]
#[path = "embed/host/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "one copy for each major version of wgpu")]
mod host;

pub use ::wgpu;
pub use embed::*;
#[cfg(feature = "wgpu-31")]
pub use host::Readback;
