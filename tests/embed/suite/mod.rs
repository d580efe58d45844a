mod bounds;
mod bulk;
mod casts;
mod failures;
mod frames;
pub mod host;
mod readback;
mod refusals;
mod shaders;

use super::embed;
