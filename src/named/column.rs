//! Typed cells, row after row.

use std::fmt;

use bytemuck::{BoxBytes, NoUninit, box_bytes_of, pod_read_unaligned};

use crate::job::Scalar;

/// Some rows of one or more columns of the same type, such as `x`, `y` and `z`.
///
/// A cell that does not apply to a miss holds NaN, or all ones if it is a whole number.
pub struct Column {
    /// The names of its cells in each row.
    pub names: &'static [&'static str],
    /// Their type.
    pub scalar: Scalar,
    /// If its cells apply only to hits, whether each row is a miss.
    pub(super) gaps: Vec<bool>,
    bytes: BoxBytes,
}

/// One value of a [`Column`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    /// A flag, an id or a count.
    Whole(u64),
    /// A float32.
    Single(f32),
    /// A float64.
    Double(f64),
}

impl Scalar {
    /// The bytes that one takes.
    pub fn size(self) -> usize {
        match self {
            Self::Flag => 1,
            Self::U32 | Self::F32 => 4,
            Self::U64 | Self::F64 => 8,
        }
    }

    /// Its little-endian type in NumPy.
    pub fn numpy(self) -> &'static str {
        match self {
            Self::Flag => "|u1",
            Self::U32 => "<u4",
            Self::U64 => "<u8",
            Self::F32 => "<f4",
            Self::F64 => "<f8",
        }
    }
}

impl Column {
    pub(super) fn new<T: NoUninit>(
        names: &'static [&'static str],
        scalar: Scalar,
        rows: Vec<T>,
    ) -> Self {
        Self { names, scalar, gaps: Vec::new(), bytes: box_bytes_of(rows.into_boxed_slice()) }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.bytes.len() / self.stride()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// The bytes of one row.
    pub fn stride(&self) -> usize {
        self.scalar.size() * self.names.len()
    }

    /// All the cells, packed.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// A row's `index`th cell, unless that does not apply.
    ///
    /// # Panics
    /// Past the last row.
    #[inline(always)]
    pub fn cell(&self, row: usize, index: usize) -> Option<Cell> {
        let bytes = &self.bytes[(row * self.names.len() + index) * self.scalar.size()..];
        (self.gaps.get(row) != Some(&true)).then(|| match self.scalar {
            Scalar::Flag => Cell::Whole(bytes[0].into()),
            Scalar::U32 => Cell::Whole(pod_read_unaligned::<u32>(&bytes[..4]).into()),
            Scalar::U64 => Cell::Whole(pod_read_unaligned(&bytes[..8])),
            Scalar::F32 => Cell::Single(pod_read_unaligned(&bytes[..4])),
            Scalar::F64 => Cell::Double(pod_read_unaligned(&bytes[..8])),
        })
    }
}

impl fmt::Debug for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} rows of {:?} as {:?}", self.len(), self.names, self.scalar)
    }
}
