//! A heightfield cut into square tiles. A tree of those is as small as the field, where one of its
//! triangles would be as large as its mesh.

use super::tree::Extent;
use crate::blocks::{TASK, map_blocks};
use crate::geometry::double::widen;
use crate::scene::{Heightfield, Mesh};

/// The cells along a tile's side.
const SIDE: u32 = 6;

#[derive(Clone)]
pub struct Tiles {
    field: Heightfield,
    /// The row and the column of the first cell of each that has a triangle.
    corners: Vec<[u32; 2]>,
}

impl Tiles {
    /// `None` unless the mesh is a heightfield.
    pub fn of(mesh: &Mesh) -> Option<Self> {
        let field = mesh.0.field().map(|_| Heightfield(mesh.clone()))?;
        let [down, across] =
            [field.rows(), field.columns()].map(|it| (it - 1).div_ceil(SIDE as usize));
        let corners = map_blocks(down * across, TASK, |tiles| {
            let corners =
                tiles.map(|tile| [tile / across, tile % across].map(|it| it as u32 * SIDE));
            Vec::from_iter(corners.filter(|&corner| triangles(&field, corner).next().is_some()))
        });
        Some(Self { corners: corners.concat(), field })
    }

    pub fn len(&self) -> usize {
        self.corners.len()
    }

    pub fn extent(&self, tile: u32) -> Extent {
        let triangles = triangles(&self.field, self.corners[tile as usize]);
        Extent::around(triangles.flat_map(|(_, corners)| corners.map(widen)))
    }

    /// Those of a tile's triangles whose own boxes pass a test.
    pub fn entered(
        &self,
        tile: u32,
        enters: &impl Fn(&Extent) -> bool,
    ) -> impl Iterator<Item = u32> {
        let triangles = triangles(&self.field, self.corners[tile as usize]);
        triangles.filter(|(_, corners)| enters(&Extent::around(corners.map(widen)))).map(|it| it.0)
    }
}

fn triangles(
    field: &Heightfield,
    [row, column]: [u32; 2],
) -> impl Iterator<Item = (u32, [[f32; 3]; 3])> {
    let width = field.columns() as u32 - 1;
    let of_row =
        move |row: u32| 2 * (row * width + column)..2 * (row * width + width.min(column + SIDE));
    (row..row + SIDE)
        .flat_map(of_row)
        .filter_map(|triangle| Some((triangle, field.corners(triangle)?)))
}
