//! Runs the `planecast` binary as a user would.

mod bulk;
mod cameras;
mod columns;
mod commands;
mod distances;
mod folder;
#[cfg(target_os = "linux")]
mod limits;
mod meshes;
mod models;
mod origin;
mod overwrites;
mod pictures;
mod planes;
mod queries;
#[cfg(unix)]
mod recipes;
mod rects;
mod refusals;
mod script;
mod stored;
mod streams;
mod tables;
mod windows;
