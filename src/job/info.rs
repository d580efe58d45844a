//! A kind of question as plain data, which is all that planning and recording a cast need.

use super::results::Results;
use super::{Inside, QueryKind};
use crate::error::{Flaw, Result};
use crate::geometry::Rays;
use crate::scene::{Figure, Hit, Query, Scene};

/// What a question is asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// Rays from any source.
    Rays,
    /// Origins, each with every direction.
    Fan,
    /// Points in space.
    Positions,
}

/// A buffer that a kernel writes: `stride` bytes for each ray, origin or place in a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Output {
    /// What an error calls the buffer.
    pub name: &'static str,
    pub stride: usize,
    pub per: Per,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Per {
    Ray,
    Origin,
    ListedHit,
}

impl Output {
    pub const HIT: Self = Self { name: "hits", stride: size_of::<Hit>(), per: Per::Ray };

    pub const fn word(name: &'static str) -> Self {
        Self { name, stride: size_of::<u32>(), per: Per::Ray }
    }

    /// How many items it holds, if each ray's list has `list_len` places.
    pub fn items(&self, rays: u64, origins: u64, list_len: u64) -> u64 {
        match self.per {
            Per::Ray => rays,
            Per::Origin => origins,
            Per::ListedHit => rays.saturating_mul(list_len),
        }
    }

    pub fn bytes(&self, rays: u64, origins: u64, list_len: u64) -> u64 {
        self.items(rays, origins, list_len).saturating_mul(self.stride as u64)
    }
}

/// The constants of a [`QueryKind`](super::QueryKind).
#[derive(Debug)]
pub struct QueryInfo {
    pub id: u8,
    pub input: Input,
    pub hits: Option<Output>,
    pub counts: Option<Output>,
    pub cost: f64,
    pub(super) sweeps: bool,
    pub(super) check: fn(&Query) -> Result<(), Flaw>,
    pub(super) allocate: Allocate,
}

type Allocate = for<'a> fn(&'a Scene, Query, Rays<'a>, usize) -> Result<Box<dyn Results + 'a>>;

impl QueryInfo {
    pub fn check(&self, query: &Query, is_fan: bool) -> Result<()> {
        query.check()?;
        if self.input == Input::Fan && !is_fan {
            let problem = "are not a fan, but this question is about each origin of one; make them with `fan`";
            return Err(Flaw::new("rays", problem).of("cast"));
        }
        if !self.sweeps {
            query.refuse_spheres()?;
        }
        (self.check)(query).map_err(|flaw| flaw.of("cast"))
    }

    /// Whether it makes an inside test, if only for a sign.
    pub fn needs_shells(&self, query: &Query) -> bool {
        self == Inside::INFO || query.figure() == Figure::SignedPoint
    }

    pub fn lists_hits(&self) -> bool {
        self.hits.is_some_and(|it| it.per == Per::ListedHit)
    }

    /// The bytes of its two outputs. See [`Output::items`].
    pub fn bytes(&self, rays: u64, origins: u64, list_len: u64) -> [u64; 2] {
        [self.hits, self.counts].map(|it| it.map_or(0, |it| it.bytes(rays, origins, list_len)))
    }
}

impl PartialEq for QueryInfo {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}
