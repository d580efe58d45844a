//! Vectors whose precision and spacing are known only at run time.

use std::array::from_fn;

use bytemuck::{pod_read_unaligned, try_cast_slice};

use crate::error::{Flaw, Result};
use crate::world::Vectors;

/// [`Vectors`] in a caller's memory, such as the positions in a vertex buffer. They need no alignment.
#[derive(Clone, Copy, Debug)]
pub struct Strided<'a> {
    bytes: &'a [u8],
    count: usize,
    stride: usize,
    is_double: bool,
}

impl<'a> Strided<'a> {
    /// So many rows, which begin `stride` bytes apart, or are packed if that is 0. `lend` is told
    /// how many bytes they span, and gives those.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid), with this `name`, if the rows overlap, or span more
    /// bytes than there can be or than are lent. And that of `lend`.
    pub fn new<E: From<crate::Error>>(
        name: &'static str,
        [count, stride]: [usize; 2],
        is_double: bool,
        lend: impl FnOnce(usize) -> Result<&'a [u8], E>,
    ) -> Result<Self, E> {
        let refuse = |problem: String| Flaw::new(name, problem).of("vectors");
        let size = if is_double { size_of::<[f64; 3]>() } else { size_of::<[f32; 3]>() };
        let stride = if stride == 0 { size } else { stride };
        if stride < size {
            let problem = format!("has a stride of {stride}; give {size} bytes or more, or 0");
            return Err(refuse(problem).into());
        }
        let too_many =
            || refuse(format!("has a count of {count}, beyond its memory; correct that"));
        let span =
            count.checked_sub(1).map_or(Some(0), |it| it.checked_mul(stride)?.checked_add(size));
        let span = span.filter(|&it| isize::try_from(it).is_ok()).ok_or_else(too_many)?;
        Ok(Self { bytes: lend(span)?.get(..span).ok_or_else(too_many)?, count, stride, is_double })
    }

    fn packed<T: bytemuck::Pod>(&self) -> Option<&[[T; 3]]> {
        try_cast_slice(self.bytes).ok().filter(|_| self.stride == size_of::<[T; 3]>())
    }
}

impl Vectors for Strided<'_> {
    fn count(&self) -> usize {
        self.count
    }

    fn vector(&self, row: usize) -> [f64; 3] {
        let bytes = &self.bytes[row * self.stride..];
        if self.is_double {
            return pod_read_unaligned(&bytes[..size_of::<[f64; 3]>()]);
        }
        let single: [f32; 3] = pod_read_unaligned(&bytes[..size_of::<[f32; 3]>()]);
        from_fn(|axis| single[axis].into())
    }

    fn is_single(&self) -> bool {
        !self.is_double
    }

    fn as_single(&self) -> Option<&[[f32; 3]]> {
        self.packed().filter(|_| !self.is_double)
    }

    fn as_double(&self) -> Option<&[[f64; 3]]> {
        self.packed().filter(|_| self.is_double)
    }
}
