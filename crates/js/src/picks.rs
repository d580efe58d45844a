//! The module behind `acceleratedRaycast`.

#[allow(dead_code, reason = "a tree needs only some of it")]
mod arrays;
mod errors;
mod panics;
mod tree;
