//! Vectors of either precision, wherever a caller keeps them.

use std::any::TypeId;

use crate::geometry::Grid;

/// Rows of three numbers. Slices, arrays and `Vec`s of `[f32; 3]` or `[f64; 3]` are such, and so is a
/// [`Grid`]. A binding can add its own, such as arrays with strides.
pub trait Vectors: Send + Sync {
    /// The number of rows.
    fn count(&self) -> usize;

    /// One row.
    fn vector(&self, row: usize) -> [f64; 3];

    /// Whether the numbers are float32.
    fn is_single(&self) -> bool;

    /// The rows, if they are float32 and packed, so that they can be cast where they lie.
    fn as_single(&self) -> Option<&[[f32; 3]]> {
        None
    }

    /// The rows, if they are float64 and packed.
    fn as_double(&self) -> Option<&[[f64; 3]]> {
        None
    }

    /// The grid, if the rows are the centres of its cells.
    fn as_grid(&self) -> Option<&Grid> {
        None
    }
}

/// Reads many rows. Packed ones take no call each.
#[derive(Clone, Copy)]
pub(super) enum Reading<'a> {
    Single(&'a [[f32; 3]]),
    Double(&'a [[f64; 3]]),
    Other(&'a dyn Vectors),
}

impl<'a> Reading<'a> {
    pub fn of(rows: &'a dyn Vectors) -> Self {
        rows.as_single()
            .map(Self::Single)
            .or(rows.as_double().map(Self::Double))
            .unwrap_or(Self::Other(rows))
    }

    #[inline(always)]
    pub fn vector(&self, row: usize) -> [f64; 3] {
        match self {
            Self::Single(rows) => rows[row].map(f64::from),
            Self::Double(rows) => rows[row],
            Self::Other(rows) => rows.vector(row),
        }
    }
}

/// One vector, which stands in for many.
pub(super) struct Repeated<T>(pub T, pub usize);

impl<T: Vectors> Vectors for Repeated<T> {
    fn count(&self) -> usize {
        self.1
    }

    fn vector(&self, _: usize) -> [f64; 3] {
        self.0.vector(0)
    }

    fn is_single(&self) -> bool {
        self.0.is_single()
    }
}

/// Each of some rows so many `times`, round and round.
pub(super) struct Cycled<T> {
    pub rows: T,
    pub times: usize,
    pub len: usize,
}

impl<T: Vectors> Vectors for Cycled<T> {
    fn count(&self) -> usize {
        self.len
    }

    fn vector(&self, row: usize) -> [f64; 3] {
        self.rows.vector(row / self.times % self.rows.count())
    }

    fn is_single(&self) -> bool {
        self.rows.is_single()
    }
}

impl Vectors for Grid {
    fn count(&self) -> usize {
        self.cells()
    }

    fn vector(&self, row: usize) -> [f64; 3] {
        self.centre(row)
    }

    fn is_single(&self) -> bool {
        false
    }

    fn as_grid(&self) -> Option<&Grid> {
        Some(self)
    }
}

macro_rules! packed {
    ($([$($generics:tt)*] $rows:ty),+) => {$(
        impl<T: Into<f64> + bytemuck::Pod + Send + Sync, $($generics)*> Vectors for $rows {
            fn count(&self) -> usize {
                self.len()
            }

            fn vector(&self, row: usize) -> [f64; 3] {
                self[row].map(Into::into)
            }

            fn is_single(&self) -> bool {
                TypeId::of::<T>() == TypeId::of::<f32>()
            }

            fn as_single(&self) -> Option<&[[f32; 3]]> {
                self.is_single().then(|| bytemuck::cast_slice(&self[..]))
            }

            fn as_double(&self) -> Option<&[[f64; 3]]> {
                (TypeId::of::<T>() == TypeId::of::<f64>()).then(|| bytemuck::cast_slice(&self[..]))
            }
        }
    )+};
}
packed!([] &[[T; 3]], [] Vec<[T; 3]>, [] &Vec<[T; 3]>, [const N: usize] [[T; 3]; N], [const N: usize] &[[T; 3]; N]);
