//! Stands in for the GPU backend when the `gpu` feature is off.

use crate::adapter::{Adapter, Wanted};
use crate::error::{Error, Result};
use crate::job::{Answers, Job};

/// No value of this type exists.
#[derive(Debug)]
pub(crate) enum Gpu {}

pub(crate) type Ticket = Gpu;
pub(crate) type Finished = Gpu;
pub(crate) const IN_FLIGHT: usize = 1;

impl Gpu {
    pub fn open(_: &Wanted) -> Result<Self> {
        Err(Error::NoAdapter { detail: "planecast was built without its `gpu` feature".to_owned() })
    }

    pub fn adapter(&self) -> &Adapter {
        match *self {}
    }

    pub fn chunk_len(&self, _: &Job<'_>) -> Result<usize> {
        match *self {}
    }

    pub fn how_many_fit(&self, _: &[Job<'_>]) -> usize {
        match *self {}
    }

    pub fn start(&self, _: &[Job<'_>]) -> Result<Ticket> {
        match *self {}
    }

    pub fn wait(&self, _: Ticket) -> Result<Finished> {
        match *self {}
    }

    pub fn read(&self, _: usize, _: &Job<'_>, _: &mut Answers<'_>) -> Result<usize> {
        match *self {}
    }

    pub fn run(&self, _: &Job<'_>, _: &mut Answers<'_>) -> Result<usize> {
        match *self {}
    }
}
