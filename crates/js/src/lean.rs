//! The module behind `Scene.create`.

mod arrays;
mod errors;
mod panics;
mod scenes;
