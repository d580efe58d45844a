//! `planecast._core`, the compiled half of the Python package.
//!
//! The Python half checks arguments, broadcasts them and cuts them into blocks. This half holds
//! scenes, and casts one block at a time without the GIL. `_core.pyi` declares it.

// Each module imports only from those above it.
mod memory;
mod rows;
mod watch;

mod errors;
mod needs;

mod debts;
mod process;

mod camera;
mod grid;
mod heading;
mod vectors;

mod fan;

mod block;
mod record;

mod distances;
mod snapshot;

mod lists;
mod lone_ray;

mod cast;
mod scene;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::{
        camera::Camera,
        cast::Cast,
        distances::{depths, replace_misses},
        errors::{VerificationError, doubt_of_single, redone},
        fan::{Directions, turns},
        grid::Grid,
        lists::Lists,
        memory::{check_memory, memory_left},
        needs::check_mesh,
        process::{abandon_pools, adapters},
        scene::{BuiltMesh, Scene},
        snapshot::{Snapshot, Trail},
        watch::{Watch, is_done_soon},
    };

    #[pymodule_export]
    const MOST_THREADS: usize = crate::process::MOST_THREADS;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
