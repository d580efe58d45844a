//! The columns of `--normals`.

use planecast::io::_results::Cells;

/// Ends a row that is `wanted` to have them.
pub fn normal_cells(wanted: bool, normal: Option<[f32; 3]>, cells: &mut impl Cells) {
    if wanted {
        for (axis, name) in ["nx", "ny", "nz"].into_iter().enumerate() {
            // Adding zero turns −0 into 0.
            cells.f32(name, normal.map(|normal| normal[axis] + 0.0));
        }
    }
}
