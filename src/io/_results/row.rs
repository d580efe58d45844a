//! What a row of results is to the formats.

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

    /// The columns `x,y,z`.
    fn point(&mut self, point: Option<[f32; 3]>) {
        self.f32("x", point.map(|[x, _, _]| x));
        self.f32("y", point.map(|[_, y, _]| y));
        self.f32("z", point.map(|[_, _, z]| z));
    }
}

/// The name and numpy type of each column of `R`.
pub fn columns<R: Row>() -> Vec<(&'static str, &'static str)> {
    let mut columns = Vec::new();
    R::default().cells(&mut columns);
    columns
}

impl Cells for Vec<(&'static str, &'static str)> {
    fn u64(&mut self, name: &'static str, _: u64) {
        self.push((name, "<u8"));
    }

    fn u32(&mut self, name: &'static str, _: Option<u32>) {
        self.push((name, "<u4"));
    }

    fn flag(&mut self, name: &'static str, _: Option<bool>) {
        self.push((name, "|u1"));
    }

    fn f32(&mut self, name: &'static str, _: Option<f32>) {
        self.push((name, "<f4"));
    }
}
