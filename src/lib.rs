//! Batched raycasting on any wgpu device, checked against the CPU.
#![allow(dead_code, unused_imports)]

mod cpu;
mod error;
mod geometry;
mod scene;
#[cfg(test)]
mod testing;
pub mod verify;

pub use error::{Error, Result};
pub use geometry::{
    Camera, Depth, MatrixCamera, Plane, Planes, Ray, Rays, Rect, Transform, UnityCamera, vector,
};
pub use scene::{Geometry, Hit, HitLists, Mesh, Query, Scene, Shape, ShapeId, Sort, draw_orders};
