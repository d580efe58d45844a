//! Judges results ray by ray, whoever computed them.
//!
//! WGSL lets a driver fuse, reorder and round as it likes, so no fixed tolerance is right: it would
//! raise false alarms on ill-conditioned rays and miss faults on ordinary ones. Each ray is solved
//! again in f64, with a bound on what honest f32 arithmetic can make of it.
//!
//! ```
//! use planecast::{Plane, Ray, verify};
//!
//! let ground = Plane::from_raw([0.0, 1.0, 0.0], 0.0);
//! let rays = [Ray::new([0.0, 5.0, 0.0], [0.0, -1.0, 0.0])];
//! assert!(verify::plane(&ground, &rays, &[5.0]).passed());
//!
//! let report = verify::plane(&ground, &rays, &[5.001]);
//! assert_eq!(report.wrong(), 1);
//! println!("{report}");
//! ```

mod approx;
mod beam;
mod candidate;
mod collider;
mod convex;
mod count;
mod distances;
mod ends;
mod exposure;
mod inside;
mod judge;
mod layer;
mod lists;
mod model;
mod nearby;
mod normal;
mod patch;
mod plane;
mod range;
mod rect;
mod reference;
mod report;
mod sample;
mod search;
mod sum;
#[cfg(test)]
mod tests;
mod tiles;
mod tree;
mod trial;
mod triangle;

pub use plane::{plane, plane_exact};
pub use reference::*;
pub use report::{Report, WrongRay};
pub(crate) use sample::Sample;
pub(crate) use trial::Trial;

#[cfg(doctest)]
#[doc = include_str!("../../docs/reference/accuracy.md")]
struct AccuracyPage;
