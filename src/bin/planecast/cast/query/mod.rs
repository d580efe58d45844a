//! The values of `--query`. A new one is a module here, with its variant and its arm below.

mod hit_row;
mod target;

mod all;
mod any;
mod nearest;

use clap::ValueEnum;

pub use target::SceneQuery;

use super::answer::Driver;
use crate::failure::Failure;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum QueryKind {
    Nearest,
    Any,
    All,
}

impl QueryKind {
    pub const HELP: &str =
        "Each ray's first hit, whether it has one, or all its hits [default: nearest]";

    pub fn run(self, driver: &impl Driver, target: &SceneQuery) -> Result<(), Failure> {
        match self {
            Self::Nearest => driver.drive::<nearest::Nearest>(target),
            Self::Any => driver.drive::<any::Any>(target),
            Self::All => driver.drive::<all::All>(target),
        }
    }
}
