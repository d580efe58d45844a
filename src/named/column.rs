//! Typed cells, row after row.

use std::fmt;

use bytemuck::{BoxBytes, NoUninit, Pod, box_bytes_of, pod_read_unaligned};

use crate::job::Scalar;

/// The rows that one thread takes at a time.
pub const TASK: usize = 1 << 12;

/// Some rows of one or more columns of the same type, such as `x`, `y` and `z`.
///
/// A cell that does not apply to a miss holds NaN, or all ones if it is a whole number.
pub struct Column {
    /// The names of its cells in each row.
    pub names: &'static [&'static str],
    /// Their type.
    pub scalar: Scalar,
    /// Whether its cells apply only to hits.
    pub(super) has_gaps: bool,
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
        Self { names, scalar, has_gaps: false, bytes: box_bytes_of(rows.into_boxed_slice()) }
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
        let (cell, is_gap) = match self.scalar {
            Scalar::Flag => (Cell::Whole(bytes[0].into()), bytes[0] == u8::MAX),
            Scalar::U32 => {
                let value: u32 = pod_read_unaligned(&bytes[..4]);
                (Cell::Whole(value.into()), value == u32::MAX)
            }
            Scalar::U64 => (Cell::Whole(pod_read_unaligned(&bytes[..8])), false),
            Scalar::F32 => {
                let value: f32 = pod_read_unaligned(&bytes[..4]);
                (Cell::Single(value), value.is_nan() && self.is_blank::<f32>(row))
            }
            Scalar::F64 => {
                let value: f64 = pod_read_unaligned(&bytes[..8]);
                (Cell::Double(value), value.is_nan() && self.is_blank::<f64>(row))
            }
        };
        (!(is_gap && self.has_gaps)).then_some(cell)
    }

    /// A hit at infinity has NaN only on the axes that its ray does not move along.
    fn is_blank<T: Pod + Into<f64>>(&self, row: usize) -> bool {
        let cells = self.bytes[row * self.stride()..][..self.stride()].chunks(size_of::<T>());
        cells.map(pod_read_unaligned::<T>).all(|it| it.into().is_nan())
    }
}

impl fmt::Debug for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} rows of {:?} as {:?}", self.len(), self.names, self.scalar)
    }
}
