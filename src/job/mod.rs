//! What is to be cast, and all that differs between the kinds of cast.
//!
//! A [`Job`] is plain data, which is enough to plan and record a cast. A [`Batch`] is a job with
//! the place for its answers. It is made from a [`TypedTarget`], so the two cannot disagree.

mod answers;
mod batch;
mod info;
mod kind;
mod per_ray;
mod planes;
pub mod queries;
#[cfg(own_device)]
mod readback;
mod results;
mod setups;
mod target;

use std::ops::Range;

pub use answers::Answers;
pub use batch::{Batch, References, TypedTarget};
pub use info::{Input, Output, Per, QueryInfo};
pub use kind::QueryKind;
pub use per_ray::{PerRay, Record, Scalar};
pub use planes::PlaneTarget;
pub use queries::*;
#[cfg(own_device)]
pub use readback::{COPY_BLOCK, Readback};
pub use results::{AnyResults, Results};
pub use setups::{Setup, Setups};
pub use target::SceneTarget;

use crate::cancel::CancelToken;
use crate::error::Result;
use crate::geometry::{Planes, Rays};
use crate::scene::{Query, Scene};

/// How a GPU evaluates a plane batch. The CPU always gives the exact bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Precision {
    /// The device's own f32 arithmetic, within the bound that [`verify`](crate::verify) checks.
    #[default]
    Fast,
    /// Integer arithmetic that gives the CPU's bits on every driver, at several times the work.
    Exact,
}

#[derive(Clone, Copy, Debug)]
pub enum Target<'a> {
    Planes(Planes<'a>, Precision),
    Scene(&'a Scene, Query, &'static QueryInfo),
}

#[derive(Clone, Copy, Debug)]
pub struct Job<'a> {
    pub target: Target<'a>,
    pub rays: Rays<'a>,
}

impl<'a> Job<'a> {
    pub fn check(&self) -> Result<()> {
        match self.target {
            Target::Planes(planes, _) => planes.check_for(&self.rays),
            Target::Scene(scene, query, kind) => {
                kind.check(&query, self.rays.as_fan().is_some())?;
                scene.check_for(&query)
            }
        }
    }

    pub fn query(&self) -> Option<Query> {
        match self.target {
            Target::Planes(..) => None,
            Target::Scene(_, query, _) => Some(query),
        }
    }

    /// A plane batch has none, since its time is bounded by its bytes.
    pub fn cancel_token(&self) -> Option<&'a CancelToken> {
        match self.target {
            Target::Planes(..) => None,
            Target::Scene(scene, ..) => scene.cancel.as_ref(),
        }
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        let target = match self.target {
            Target::Planes(planes, precision) => {
                Target::Planes(planes.slice(range.clone()), precision)
            }
            scene @ Target::Scene(..) => scene,
        };
        Self { target, rays: self.rays.slice(range) }
    }

    /// Memory for the answers of `capacity` of its rays.
    pub fn allocate(&self, capacity: usize) -> Result<Box<dyn Results + 'a>> {
        match self.target {
            Target::Planes(planes, precision) => {
                results::allocate(PlaneTarget { planes, precision }, self.rays, capacity)
            }
            Target::Scene(scene, query, kind) => (kind.allocate)(scene, query, self.rays, capacity),
        }
    }
}

/// Calls a macro with each method that `Caster` and `Service` have as a shorthand, and its question.
macro_rules! shorthands {
    ($declare:ident) => {
        $declare!(nearest, Nearest);
        $declare!(nearest_with_normals, NearestWithNormals);
        $declare!(any, Any);
        $declare!(all, All);
        $declare!(count, Count);
        $declare!(inside, Inside);
        $declare!(sum, Sums);
        $declare!(closest, Closest);
        $declare!(overlaps, Overlaps);
    };
}
pub(crate) use shorthands;
