//! The embedding API, used as a host would use it. One suite runs under each major of wgpu.

mod api_log;
mod painting;
mod scenes;
#[cfg(feature = "_test-wgpu-30")]
mod wgpu30;
mod wgpu31;
