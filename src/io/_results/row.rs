//! What a row of results is to the formats.

use super::points::Points;

/// A row of one of the result tables. Its default value serves to list the columns.
pub trait Row: Default {
    /// Hands each cell to `cells` in order: the same columns for every row.
    fn cells(&self, cells: &mut impl Cells);
}

/// Takes a row's cells with their column names. `None` is a cell that does not apply to a miss.
pub trait Cells {
    /// A number that every row has.
    fn u64(&mut self, name: &'static str, value: u64);
    /// An id or a count.
    fn u32(&mut self, name: &'static str, value: Option<u32>);
    /// 0 or 1.
    fn flag(&mut self, name: &'static str, value: Option<bool>);
    /// A measure.
    fn f32(&mut self, name: &'static str, value: Option<f32>);
    /// The columns `x,y,z`, measured from the table's origin.
    fn point(&mut self, point: Option<[f32; 3]>);
}

/// The name and numpy type of each column of `R`.
pub fn columns<R: Row>(points: Points) -> Vec<(&'static str, &'static str)> {
    let mut columns = Columns(Vec::new(), points);
    R::default().cells(&mut columns);
    columns.0
}

struct Columns(Vec<(&'static str, &'static str)>, Points);

impl Cells for Columns {
    fn u64(&mut self, name: &'static str, _: u64) {
        self.0.push((name, "<u8"));
    }

    fn u32(&mut self, name: &'static str, _: Option<u32>) {
        self.0.push((name, "<u4"));
    }

    fn flag(&mut self, name: &'static str, _: Option<bool>) {
        self.0.push((name, "|u1"));
    }

    fn f32(&mut self, name: &'static str, _: Option<f32>) {
        self.0.push((name, "<f4"));
    }

    fn point(&mut self, _: Option<[f32; 3]>) {
        let code = if self.1.are_f64 { "<f8" } else { "<f4" };
        self.0.extend(["x", "y", "z"].map(|name| (name, code)));
    }
}
