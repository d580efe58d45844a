//! The part of embedding that only a host calls. The crate's own device has no use for it.

mod queries;
mod rays;
mod readback;

use super::{embed, wgpu};
pub use readback::Readback;
