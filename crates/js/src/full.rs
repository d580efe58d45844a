//! The module behind `Scene.load`.

mod arrays;
mod errors;
mod panics;
mod reading;
mod scenes;
