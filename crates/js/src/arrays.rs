//! Copies typed arrays into the module's memory, where running out would otherwise be a trap.

use std::hint::black_box;

use bytemuck::{Pod, cast_slice_mut, try_zeroed_vec};
use js_sys::{Float32Array, Float64Array, Uint32Array};
use planecast::named::mesh_bytes;
use planecast::{Grid, Vectors};
use wasm_bindgen::prelude::*;

use crate::errors::{Result, Thrown, out_of_range};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Float32Array | Float64Array")]
    pub type Floats;
}

fn no_room(name: &str) -> Thrown {
    out_of_range(&format!("`{name}` would not fit in WebAssembly's memory; pass less at a time"))
}

pub fn zeroed<T: Pod>(name: &str, len: usize) -> Result<Vec<T>> {
    try_zeroed_vec(len).map_err(|()| no_room(name))
}

/// Refuses work that will take this much in allocations that cannot fail.
pub fn check_room(name: &str, bytes: usize) -> Result<()> {
    let mut room = Vec::<u8>::new();
    room.try_reserve_exact(bytes).map_err(|_| no_room(name))?;
    // The compiler would otherwise drop the allocation, and take it to succeed.
    black_box(room);
    Ok(())
}

/// As much again is left for what casts build later: insides, and the trees of `verify`.
pub fn check_mesh(vertices: usize, triangles: usize) -> Result<()> {
    check_room("positions", mesh_bytes(vertices, triangles).saturating_mul(2))
}

macro_rules! copier {
    ($function:ident, $array:ty, $number:ty) => {
        /// The array's length must be a whole number of rows.
        pub fn $function<Row: Pod>(name: &str, array: &$array) -> Result<Vec<Row>> {
            let width = size_of::<Row>() / size_of::<$number>();
            let mut rows = zeroed(name, array.length() as usize / width)?;
            array.copy_to(cast_slice_mut(&mut rows));
            Ok(rows)
        }
    };
}
copier!(singles, Float32Array, f32);
copier!(doubles, Float64Array, f64);
copier!(words, Uint32Array, u32);

/// Triples, in the precision that they were given in.
pub enum Rows {
    Single(Vec<[f32; 3]>),
    Double(Vec<[f64; 3]>),
    Cells(Grid),
}

impl Rows {
    pub fn of(name: &str, array: &Floats) -> Result<Self> {
        match array.dyn_ref() {
            Some(array) => singles(name, array).map(Self::Single),
            None => doubles(name, array.unchecked_ref()).map(Self::Double),
        }
    }
}

impl Vectors for Rows {
    fn count(&self) -> usize {
        match self {
            Self::Single(rows) => rows.count(),
            Self::Double(rows) => rows.count(),
            Self::Cells(grid) => grid.count(),
        }
    }

    fn vector(&self, row: usize) -> [f64; 3] {
        match self {
            Self::Single(rows) => rows.vector(row),
            Self::Double(rows) => rows.vector(row),
            Self::Cells(grid) => grid.vector(row),
        }
    }

    fn is_single(&self) -> bool {
        matches!(self, Self::Single(_))
    }

    fn as_single(&self) -> Option<&[[f32; 3]]> {
        if let Self::Single(rows) = self { Some(rows) } else { None }
    }

    fn as_double(&self) -> Option<&[[f64; 3]]> {
        if let Self::Double(rows) = self { Some(rows) } else { None }
    }

    fn as_grid(&self) -> Option<&Grid> {
        if let Self::Cells(grid) = self { Some(grid) } else { None }
    }
}

/// A short list, whose length `lib/` has checked.
pub fn fixed<T: Copy + Default, const N: usize>(numbers: &[T]) -> [T; N] {
    std::array::from_fn(|at| numbers.get(at).copied().unwrap_or_default())
}
