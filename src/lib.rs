//! Batched raycasting on any wgpu device, checked against the CPU.
//!
//! ```
//! use planecast::{Caster, Plane, Ray, verify};
//!
//! let rays: Vec<Ray> = (0..1000).map(|i| Ray::new([0.0, 2.0, 0.0], [i as f32, -1.0, 0.0])).collect();
//!
//! let caster = Caster::new()?; // a GPU where one is faster, else the CPU
//! let ground = Plane::from_normal_and_point([0.0, 1.0, 0.0], [0.0; 3]);
//! let enter = caster.cast_plane(&ground, &rays)?; // one f32 a ray; a hit where > 0
//! assert_eq!(enter[0], 2.0);
//! assert!(verify::plane(&ground, &rays, &enter).passed());
//! # Ok::<(), planecast::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Cast at a model, or work in f64 or map coordinates | [`World`], [`WorldRays`] |
//! | Test one ray, as Unity does | [`Ray`], [`Plane`], [`Rect`] |
//! | Cast large batches | [`Caster`] |
//! | Hit-test rectangles, colliders and meshes | [`Scene`], [`Query`], [`Hit`] |
//! | Move a game's world on every tick | [`Scene::set_transforms`], [`Mesh::with_vertices`], [`Scene::raycast`] |
//! | Turn screen points or pixels into rays | [`Camera`], [`Rays`] |
//! | Cast lines of sight, fans, sums and inside tests | [`Rays`], [`RayFilter`], [`Caster::sum`], [`Caster::inside`] |
//! | Find closest points, signed distances and overlaps, or cast spheres | [`ask::Closest`], [`Grid`], [`Query::with_radius`] |
//! | Ask any question in one way | [`ask`], [`Caster::cast`] |
//! | Write a binding for another language | [`named`] |
//! | Gather many callers' small requests | [`Service`] |
//! | Record casts into your own wgpu encoder | The modules `wgpu30` and `wgpu31`, and [`wgsl`] |
//! | Judge results, your own kernel's included | [`verify`] |
//! | Time the GPU against the CPU | [`mod@bench`] |
//!
//! A vector is given as anything that converts to an array, so glam's, nalgebra's and cgmath's pass
//! straight in.
//!
//! # Features
//!
//! With none, everything runs on the CPU and wgpu is not built.
//!
//! | Feature | Adds | Default |
//! |---|---|---|
//! | `gpu` | A backend on the crate's own device | yes |
//! | `webgpu` | `WebCaster`, which is that backend in a browser | no |
//! | `io` | The module `io`, which reads models, scenes, cameras and tables | yes |
//! | `cli` | The `planecast` binary, which a dependent has no use for | yes |
//! | `wgpu-30`, `wgpu-31` | The module for embedding in a renderer on that wgpu | no |
//!
//! In a browser there is no [`Service`], and a [`Caster`] stays on the CPU: see `docs/reference/platforms.md`.

// Each module imports only from those above it.
mod error;

mod blocks;

mod cancel;
#[cfg_attr(not(feature = "io"), allow(dead_code, reason = "only the readers have a token"))]
mod stop;

mod geometry;

mod scene;

mod adapter;

pub mod verify;

mod cpu;

mod job;

pub mod wgsl;

#[cfg(kernels)]
#[cfg_attr(
    not(own_device),
    allow(dead_code, unused_imports, reason = "our own device uses the rest")
)]
mod kernel;

// Both are src/embed/, compiled against another wgpu.
#[cfg(feature = "wgpu-30")]
pub mod wgpu30;
#[cfg(feature = "wgpu-31")]
pub mod wgpu31;
#[cfg(all(own_device, not(feature = "wgpu-31")))]
mod wgpu31;
#[cfg(own_device)]
use wgpu31 as embed;

#[cfg(own_device)]
#[cfg_attr(web_device, allow(dead_code, reason = "only a native device is timed in stages"))]
mod gpu;

mod engine;

mod caster;

mod service;

mod world;

pub mod named;

pub mod bench;

#[cfg(feature = "io")]
pub mod io;

#[cfg(test)]
mod testing;

pub use adapter::Adapter;
pub use cancel::CancelToken;
#[cfg(web_device)]
pub use caster::WebCaster;
pub use caster::{Caster, CasterBuilder};
pub use engine::{Backend, Cast, Check, Fallback, Run};
pub use error::{Error, Result};
pub use geometry::{
    Camera, Collider, Depth, Facing, FanDirections, FanOrigin, Grid, MatrixCamera, Origin,
    OwnedPlanes, OwnedRays, Plane, Planes, Positions, Ray, RayFilter, Rays, Rect, Transform,
    UnityCamera, vector,
};
#[cfg(native_device)]
pub use gpu::adapters;
pub use job::{Precision, queries as ask};
#[cfg(feature = "_gpustats")]
#[doc(hidden)]
pub use kernel::image as _gpustats;
pub use scene::{
    Contact, Geometry, Heightfield, Hit, HitLists, HitListsIter, Mesh, Query, Scene, Shape,
    ShapeId, Sort, Sum, draw_orders,
};
pub use service::{Counters, Request, Response, Service, ServiceBuilder};
#[cfg(feature = "io")]
pub use world::Restoring;
pub use world::{
    Arrival, Arrivals, FaceNormals, Locator, Placement, PlaneCast, Rebasing, Runner, Trail, Values,
    Vectors, World, WorldCamera, WorldDirections, WorldGeometry, WorldHits, WorldMesh, WorldPlanes,
    WorldQuestion, WorldRays, WorldShape,
};

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/scenes.md")]
struct Scenes;

#[cfg(all(doctest, feature = "wgpu-31"))]
#[doc = include_str!("../docs/guide/embedding.md")]
struct Embedding;

#[cfg(all(doctest, feature = "io"))]
#[doc = include_str!("../docs/guide/models.md")]
struct ModelsPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/reference/benchmark.md")]
struct BenchmarkPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/service.md")]
struct ServicePage;

#[cfg(all(doctest, feature = "io"))]
#[doc = include_str!("../docs/guide/worlds.md")]
struct WorldsPage;

#[cfg(all(doctest, feature = "io"))]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/bulk.md")]
struct BulkPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/distances.md")]
struct DistancesPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/light.md")]
struct LightPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/terrain.md")]
struct TerrainPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/recipes.md")]
struct RecipesPage;
