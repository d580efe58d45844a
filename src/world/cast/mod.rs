//! Casts in a world: a batch is cut into *legs*, each an f32 cast in one scene, whose answers are merged.
//!
//! Most batches start near one site, their *home*, and go there whole, so that fans and cameras keep
//! their structure. Any other site gets only the rays that reach it, each slid along itself in f64
//! until it is near.

// Each module imports only from those above it.
mod camera;
mod cull;
mod directions;

mod rays;

mod rounded;

mod legs;

mod near;

mod trail;
mod trip;

mod exposure;
mod hits;
mod lone;
mod plane;
mod values;

pub use camera::WorldCamera;
pub use directions::WorldDirections;
pub use hits::WorldHits;
pub(crate) use plane::PlaneHits;
pub use plane::{PlaneCast, WorldPlanes};
pub use rays::WorldRays;
pub use trail::{Arrivals, Trail};
pub(crate) use trip::Trip;
pub use trip::{Runner, Values, WorldQuestion};
