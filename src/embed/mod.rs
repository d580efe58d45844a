//! Records casts into a caller's encoder, on the caller's device and buffers.
//!
//! Nothing here submits, polls or installs a handler. This source is mounted once for each major
//! version of wgpu, so its files reach wgpu as `super::wgpu`, never by the crate's name.
//! `host/` is mounted beside it, but only in the public modules.

pub(crate) mod buffers;
mod device_scene;
pub(crate) mod guard;
pub(crate) mod inputs;
pub(crate) mod kernels;
mod parted;
pub(crate) mod passes;
pub(crate) mod raycaster;
#[cfg_attr(target_family = "wasm", path = "scopes/web.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "scopes/native.rs")]
#[allow(clippy::duplicate_mod, reason = "one copy for each major version of wgpu")]
mod scopes;
mod shells;
pub(crate) mod staging;

use super::wgpu;
pub use device_scene::DeviceScene;
pub use inputs::{DevicePlanes, DeviceRays};
pub use raycaster::Raycaster;

/// Stands in place of a ray's count of hits when the device gave up on it.
pub const COUNT_UNFINISHED: u32 = crate::scene::Hit::COUNT_UNFINISHED;
