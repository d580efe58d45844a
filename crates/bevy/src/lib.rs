//! Mesh picking and ray casts for Bevy, through [`planecast`].
//!
//! Add [`PlanecastPickingPlugin`] in place of Bevy's `MeshPickingPlugin`, and cast rays of your own
//! with [`MeshCaster`]. `docs/guide/bevy.md` is the guide.
//!
//! ```
//! use bevy_ecs::prelude::*;
//! use bevy_math::{Dir3, Vec3};
//! use bevy_planecast::{MeshCaster, RayQuery};
//! use bevy_shape::Ray3d;
//!
//! fn look_down(mut caster: MeshCaster) -> Result {
//!     let ray = Ray3d::new(Vec3::new(0.0, 10.0, 0.0), Dir3::NEG_Y);
//!     if let Some(hit) = caster.cast_ray(ray, &RayQuery::new(), |_| true)? {
//!         println!("{} is {} below", hit.entity, hit.distance);
//!     }
//!     Ok(())
//! }
//! # bevy_ecs::system::assert_is_system::<(), (), _>(look_down);
//! ```

// Each module imports only from those above it.
mod build_pool;
mod dependents;
mod morph;
mod propagation;

mod surface;

mod geometry;

mod meshes;
mod skin;

mod instance;

mod hit;
mod mirror;

mod caster;
mod sync;

mod picking;

mod plugin;

pub use caster::MeshCaster;
pub use hit::MeshHit;
pub use planecast;
/// Which hits count. It has this name here because Bevy has a `Query` too.
pub use planecast::Query as RayQuery;
pub use plugin::{PlanecastPickingPlugin, PlanecastSystems};
pub use sync::RayCastLayers;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/guide/bevy.md")]
struct Guide;
