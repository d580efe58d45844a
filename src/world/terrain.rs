//! Heightfields as a world's meshes.

use std::sync::Arc;

use super::mesh::{Piece, Pieces};
use super::part::Part;
use super::{Rebasing, World, WorldMesh};
use crate::blocks::{for_each_block, map_indices};
use crate::error::Result;
use crate::geometry::double::widen;
use crate::geometry::{Aabb, Affine, Origin};
use crate::scene::mesh::Field;
use crate::scene::{Geometry, Heightfield};

/// So many samples are little work for a thread.
const SAMPLES_IN_A_TASK: usize = 1 << 16;

/// What rasters put where they have no data.
const NO_DATA: [f32; 4] = [-9999.0, -32767.0, -32768.0, -99999.0];

impl World {
    /// Builds a [`Heightfield`] whose heights keep their precision however high it lies. `height` gives
    /// that of a row and a column, or NaN for none. Its shape's placement puts it on the map.
    ///
    /// # Errors
    /// Those of [`Heightfield::new`].
    pub fn build_heightfield(
        &self,
        [rows, columns]: [usize; 2],
        spacing: [f64; 2],
        height: impl Fn(usize, usize) -> f64 + Sync,
    ) -> Result<WorldMesh> {
        Field::check_size(rows, columns).map_err(|flaw| flaw.of("heightfield"))?;
        let rows_in_a_task = SAMPLES_IN_A_TASK.div_ceil(columns);
        let spans = map_indices(rows, rows_in_a_task, |row| {
            let heights = (0..columns).map(|column| height(row, column));
            heights.fold([f64::MAX, f64::MIN], |[low, high], it| [it.min(low), it.max(high)])
        });
        let far = [(columns - 1) as f64 * spacing[0], (rows - 1) as f64 * spacing[1]];
        let spans = spans.into_iter().filter(|[low, high]| low <= high);
        let bounds =
            Aabb::around(spans.flat_map(|[low, high]| [[0.0, 0.0, low], [far[0], far[1], high]]));
        let base = match self.0.rebasing {
            Rebasing::Off => 0.0,
            _ => Part::new(bounds, 2 * rows * columns).origin().position()[2],
        };

        let mut heights = vec![0.0; rows * columns];
        for_each_block(&mut heights, rows_in_a_task * columns, |first, block| {
            for (row, own) in (first / columns..).zip(block.chunks_mut(columns)) {
                (0..).zip(own).for_each(|(column, it)| *it = (height(row, column) - base) as f32);
            }
        });
        let field = Heightfield::new(heights, columns, spacing.map(|it| it as f32))?;
        Ok(WorldMesh::of_heightfield(field, Origin::at([0.0, 0.0, base]), None))
    }
}

impl WorldMesh {
    /// That of a field whose vertices are measured from `zero`.
    pub(crate) fn of_heightfield(field: Heightfield, zero: Origin, turn: Option<Affine>) -> Self {
        // The tree knows its heights' span, which a search of level ground would be slow to find.
        let (mut outline, [low, high]) = (Aabb::EMPTY, field.field().span());
        let from_above = Affine {
            columns: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0; 3]],
            translation: zero.position(),
        };
        Geometry::Heightfield(field.clone(), Default::default()).grow(&mut outline, &from_above);
        let corners = outline.corners().into_iter().flatten().zip(widen([low, high, 0.0]));
        let bounds = Aabb::around(corners.map(|([x, y, base], height)| [x, y, base + height]));
        let doubt = match NO_DATA.contains(&low) {
            _ if low > high => Some("every cell of the heightfield is a hole".to_owned()),
            true => Some(format!(
                "the lowest height is {low}, which often stands for missing data; if it does, make it NaN, or the raster's no-data value"
            )),
            false => None,
        };
        let piece = Piece { mesh: field.0, zero, bounds, core: bounds, numbers: None };
        Self(Arc::new(Pieces { pieces: vec![piece], uncut: None, doubt, turn }))
    }

    /// If it is a heightfield, that, and the point that its vertices are measured from.
    pub fn heightfield(&self) -> Option<(Heightfield, Origin)> {
        let Piece { mesh, zero, .. } = &self.0.pieces[0];
        mesh.0.field().map(|_| (Heightfield(mesh.clone()), *zero))
    }
}

impl From<Heightfield> for WorldMesh {
    fn from(field: Heightfield) -> Self {
        Self::of_heightfield(field, Origin::ZERO, None)
    }
}
