//! A raster as a heightfield on its map.

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use super::error::Error;
use super::folder::Folder;
use super::input::Input;
use super::memory::check_room;
use super::raster::{self, Format, Raster};
use super::warning::Warning;
use crate::geometry::Affine;
use crate::{Heightfield, Origin, Placement, WorldGeometry, WorldMesh, WorldShape};

/// Each shape that names it has a clone, so clones share the data.
#[derive(Clone, Debug)]
pub struct Terrain {
    pub mesh: WorldMesh,
    /// Those beside it that were read.
    pub other_files: Arc<[PathBuf]>,
    pub warnings: Arc<[Warning]>,
}

impl Terrain {
    pub fn read(
        format: Format,
        input: Input<impl Read>,
        folder: Option<&Folder>,
    ) -> Result<Self, Error> {
        let (name, quota) = (input.name.clone(), input.quota.clone());
        let Raster { heights, columns, origin: [x, y], steps, other_files, .. } =
            raster::read(format, input, folder)?;
        let spacing =
            [0, 1].map(|axis| steps[axis][0].hypot(steps[axis][1]).copysign(steps[axis][axis]));
        let [across, down] = [0, 1]
            .map(|axis| [steps[axis][0] / spacing[axis], steps[axis][1] / spacing[axis], 0.0]);
        let turn = Affine { columns: [across, down, [0.0, 0.0, 1.0]], ..Affine::IDENTITY };
        // Its tree takes a third of what its heights do.
        check_room(size_of_val(&heights[..]) / 2).map_err(|it| Error::new(&name, it))?;
        let build = || -> crate::Result<WorldMesh> {
            let field =
                Heightfield::until(heights, columns, spacing.map(|it| it as f32), quota.stop())?;
            let zero = Origin::new(turn.preimage([x, y, 0.0]).unwrap_or([f64::NAN; 3]))?;
            Ok(WorldMesh::of_heightfield(
                field,
                zero,
                Some(turn).filter(|it| *it != Affine::IDENTITY),
            ))
        };
        let mesh = build().map_err(|error| Error::new(&name, error.to_string()))?;
        let warnings = Arc::from_iter(mesh.doubt().map(|it| Warning::new(&name, None, it.into())));
        Ok(Self { mesh, other_files: other_files.into(), warnings })
    }
}

/// A shape as a file means it: a raster's `placement` is that of its whole map.
pub fn placed(geometry: WorldGeometry, placement: Placement) -> WorldShape {
    let shape = WorldShape::new(geometry, placement);
    match shape.mesh().and_then(|it| it.0.turn) {
        Some(turn) => WorldShape { placement: placement.affine().after(&turn).into(), ..shape },
        None => shape,
    }
}

/// What [`placed`] was given.
pub fn placement_of(shape: &WorldShape) -> Placement {
    let Some(turn) = shape.mesh().and_then(|it| it.0.turn) else { return shape.placement };
    let columns = Affine::IDENTITY.columns.map(|axis| turn.preimage(axis).unwrap_or(axis));
    shape.placement.affine().after(&Affine { columns, ..Affine::IDENTITY }).into()
}
