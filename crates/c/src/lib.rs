//! planecast's C functions. Their doc comments become `include/planecast.h`, whose opening states
//! the rule for pointers that each `unsafe` block here relies on.

// Each module imports only from those above it.
mod status;

mod pointers;

mod process;

mod scene;

mod batch;
mod options;
mod shapes;

mod cast;

mod shorthands;
