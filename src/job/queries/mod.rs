//! The questions that a scene answers, as values. Each wraps a [`Query`](crate::Query), which says
//! which hits count.
//!
//! Every way to cast has one method that takes any of them: [`Caster::cast`](crate::Caster::cast),
//! [`Request::new`](crate::Request::new), [`World::cast`](crate::World::cast), embedding's
//! `Raycaster::cast` and [`Reference::check`](crate::verify::Reference::check).
//!
//! ```
//! use planecast::{Caster, Collider, Positions, Query, Ray, Scene, Transform, ask};
//!
//! let (caster, mut scene) = (Caster::new()?, Scene::new());
//! scene.add(Collider::Sphere { radius: 1.0 }.placed(Transform::IDENTITY))?;
//!
//! let rays = [Ray::new([0.0, 0.0, 5.0], [0.0, 0.0, -1.0])];
//! assert_eq!(caster.cast(&scene, ask::Nearest::new().with_normals(), &rays)?[0].1, [0.0, 0.0, 1.0]);
//! assert_eq!(*caster.cast(&scene, ask::Count(Query::new().with_t_max(5.0)), &rays)?, [1]);
//! assert_eq!(*caster.cast(&scene, ask::Inside::new(), Positions(&[[0.0; 3]]))?, [true]);
//! # Ok::<(), planecast::Error>(())
//! ```

// Twin of `shaders/collect.wgsl`.
mod all;
mod any;
mod count;
mod distances;
mod exposure;
mod inside;
mod nearest;
mod ranges;
mod sum;

pub use super::kind::Question;
pub use all::All;
pub use any::Any;
pub use count::Count;
pub use distances::{Closest, Distances, Overlaps, SignedDistances};
pub use exposure::Exposure;
pub use inside::Inside;
pub(crate) use nearest::FirstHit;
pub use nearest::{Nearest, NearestWithNormals};
pub use ranges::Ranges;
pub use sum::Sums;
