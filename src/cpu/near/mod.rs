//! Questions about distance: closest points, overlaps and sphere casts. Twin of `shaders/near.wgsl`.
//!
//! A [`Seeker`] settles every answer in f64. Points that come in a batch go through the trees as a
//! [`packet`], which leaves it only the few triangles that f32 cannot rule out.

pub mod packet;
mod pairs;
mod scalar;
mod seeker;
mod space;

pub use scalar::cast;
pub use seeker::Seeker;
