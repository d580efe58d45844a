//! Stands in for the GPU backend when the `gpu` feature is off.

use crate::adapter::Adapter;
use crate::error::{Error, Result};
use crate::job::{Answers, Job};

/// No value of this type exists.
#[derive(Debug)]
pub(crate) enum Gpu {}

impl Gpu {
    pub fn open(_allow_software: bool) -> Result<Self> {
        Err(Error::NoAdapter { detail: "planecast was built without its `gpu` feature".to_owned() })
    }

    pub fn adapter(&self) -> &Adapter {
        match *self {}
    }

    pub fn chunk_len(&self, _: &Job<'_>) -> Result<usize> {
        match *self {}
    }

    pub fn run(&self, _: &Job<'_>, _: &mut Answers<'_>) -> Result<usize> {
        match *self {}
    }
}
