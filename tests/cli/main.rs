//! Runs the `planecast` binary as a user would.

mod cameras;
mod commands;
mod folder;
mod meshes;
mod pictures;
mod planes;
mod queries;
mod rects;
mod refusals;
mod script;
mod streams;
mod tables;
