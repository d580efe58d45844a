//! What a scene can be asked. A new question is a module here, with its variant and its arm below.

mod hit_row;
mod target;

mod all;
mod any;
mod count;
mod inside;
mod nearest;
mod sum;

use clap::ValueEnum;

pub use target::SceneQuery;

use super::answer::Driver;
use crate::failure::Failure;

/// The values of `--query`.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum QueryKind {
    Nearest,
    Any,
    All,
    Count,
}

impl QueryKind {
    pub const HELP: &str = "Each ray's first hit, whether it has one, all its hits, or their number [default: nearest]";
}

/// `--query`, with the flags that change its rows.
#[derive(Clone, Copy)]
pub enum Question {
    Nearest { normals: bool },
    All { normals: bool },
    Any,
    Count,
    Sum,
    Inside,
}

impl Question {
    /// Whether its rows say where rays hit.
    pub fn has_points(self) -> bool {
        matches!(self, Self::Nearest { .. } | Self::All { .. })
    }

    pub fn run(self, driver: &impl Driver, target: &SceneQuery) -> Result<(), Failure> {
        match self {
            Self::Nearest { normals: false } => driver.drive::<nearest::Nearest<false>>(target),
            Self::Nearest { normals: true } => driver.drive::<nearest::Nearest<true>>(target),
            Self::All { normals: false } => driver.drive::<all::All<false>>(target),
            Self::All { normals: true } => driver.drive::<all::All<true>>(target),
            Self::Any => driver.drive::<any::Any>(target),
            Self::Count => driver.drive::<count::Count>(target),
            Self::Sum => driver.drive::<sum::Sums>(target),
            Self::Inside => driver.drive::<inside::Inside>(target),
        }
    }
}
