//! The kinds of scene query. Twin of `shaders/collect.wgsl`.

mod all;
mod any;
mod count;
mod inside;
mod nearest;
mod sum;

pub use all::All;
pub use any::Any;
pub use count::Count;
pub use inside::Inside;
pub use nearest::{Nearest, NearestWithNormals};
pub use sum::Sums;
