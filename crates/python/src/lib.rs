//! `planecast._core`, the compiled half of the Python package.
//!
//! The Python half checks arguments, broadcasts them and cuts them into blocks. This half holds
//! scenes, and casts one block at a time without the GIL. `_core.pyi` declares it.

// Each module imports only from those above it.
mod errors;

mod process;

mod vectors;

mod placement;

mod world;

mod pickled;

mod camera;

mod block;

mod heading;
mod hits;

mod snapshot;

mod lone_ray;

mod scene;

mod cast;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::{
        camera::Camera,
        cast::Cast,
        errors::{VerificationError, redone},
        hits::Lists,
        lone_ray::LoneRay,
        process::{abandon_pools, adapters},
        scene::{BuiltMesh, Scene},
        snapshot::Snapshot,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
