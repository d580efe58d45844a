//! Scenes, and every query of them.

// Each module imports only from those above it.
mod caster;
mod source;

mod scene;

mod columns;

mod cast;
mod lone;
#[cfg(feature = "readers")]
mod reading;
mod shapes;
