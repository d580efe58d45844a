//! Scenes, and every query of them. `lib/` has checked the types of the arguments, and paces the casts.

// Each module imports only from those above it.
mod caster;
mod source;

pub mod scene;

mod columns;

mod cast;
mod lone;
mod shapes;
