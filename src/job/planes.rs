//! Plane batches, whose answers are Unity's `enter`.

use std::ops::Range;

use super::answers::Answer;
#[cfg(own_device)]
use super::readback::{Readback, convert};
use super::{Precision, References, Target, TypedTarget};
use crate::cpu::{self, Method};
use crate::error::Result;
use crate::geometry::{Planes, Rays};
use crate::verify::{Report, Sample};

#[derive(Clone, Copy, Debug)]
pub struct PlaneTarget<'a> {
    pub planes: Planes<'a>,
    pub precision: Precision,
}

impl TypedTarget for PlaneTarget<'_> {
    type Answers = [f32];

    fn untyped(&self) -> Target<'_> {
        Target::Planes(self.planes, self.precision)
    }

    fn slice(self, rays: Range<usize>) -> Self {
        Self { planes: self.planes.slice(rays), ..self }
    }

    fn cast(self, method: Method, rays: Rays<'_>, enter: &mut [f32]) -> Result<()> {
        match method {
            Method::Simd => cpu::plane::cast(self.planes, rays, enter),
            Method::OneByOne => cpu::plane::cast_one_by_one(self.planes, rays, enter),
        }
        Ok(())
    }

    #[cfg(own_device)]
    fn read(self, from: &dyn Readback, _: Rays<'_>, enter: &mut [f32]) -> Result<usize> {
        convert(bytemuck::cast_slice(from.values()), enter, |&t| t, |_| false);
        Ok(0)
    }

    fn judge(self, _: References<'_>, sample: Sample<'_>, enter: &[f32]) -> Report {
        match self.precision {
            Precision::Fast => sample.plane(self.planes, enter),
            Precision::Exact => sample.plane_exact(self.planes, enter),
        }
    }
}

impl Answer for f32 {
    fn erased(self) -> Self {
        Self::NAN
    }
}
