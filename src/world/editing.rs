//! The ways to change a world. None takes longer in a larger one, but for the one edit after which
//! a world needs no origin after all.

use std::sync::Arc;

use super::{Placement, World, WorldGeometry, WorldMesh, WorldShape};
use crate::error::{Flaw, Result};
use crate::scene::{ShapeId, next_id};

/// Vertices, and triangles.
type PlacedMesh = (Vec<[f64; 3]>, Vec<[u32; 3]>);

impl World {
    /// Adds a shape. Ids count from 0, and are never used again.
    ///
    /// # Errors
    /// Those of [`Scene::add`](crate::Scene::add). The world is then unchanged.
    pub fn add(&mut self, shape: impl Into<WorldShape>) -> Result<ShapeId> {
        let id = next_id(self.0.next_id, self.len())?;
        Arc::make_mut(&mut self.0).edit(id, shape.into())?;
        Ok(id)
    }

    /// The shape with this id.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) if there is none.
    pub fn shape(&self, id: ShapeId) -> Result<&WorldShape> {
        self.0.entry(id).map(|entry| &entry.shape)
    }

    /// Where a shape is.
    ///
    /// # Errors
    /// As [`World::shape`], and for a plane, which has no placement.
    pub fn placement(&self, id: ShapeId) -> Result<Placement> {
        let (shape, problem) =
            (self.shape(id)?, "is a plane, which cannot be moved; add another instead");
        shape.plane().map_or(Ok(shape.placement), |_| Err(Flaw::new("id", problem).of(id)))
    }

    /// The mesh of a shape.
    ///
    /// # Errors
    /// As [`World::shape`], and for a shape that is no mesh.
    pub fn mesh(&self, id: ShapeId) -> Result<&WorldMesh> {
        self.shape(id)?
            .mesh()
            .ok_or_else(|| Flaw::new("id", "is no mesh; use that of a mesh").of(id))
    }

    /// A mesh's vertices where its shape has them in the world, and its triangles.
    ///
    /// The vertices have the precision that they are cast with. If the placement mirrors, each
    /// triangle has its last two corners swapped, so that it faces the way that its hits do. A
    /// heightfield's holes are triangles with a corner that is NaN.
    ///
    /// # Errors
    /// Those of [`World::mesh`].
    pub fn placed_mesh(&self, id: ShapeId) -> Result<PlacedMesh> {
        let (mesh, placement) = (self.mesh(id)?, self.placement(id)?);
        let (mut vertices, mut triangles) = (mesh.vertices(), mesh.triangles().into_owned());
        let affine = placement.affine();
        vertices.iter_mut().for_each(|vertex| *vertex = affine.apply(*vertex));
        if placement.rounded().is_mirrored() {
            triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
        }
        Ok((vertices, triangles))
    }

    /// The corners of one of those triangles, which takes no copy of the rest. It is `None` for a
    /// hole, and beyond the last.
    ///
    /// # Errors
    /// Those of [`World::mesh`].
    pub fn placed_triangle(&self, id: ShapeId, primitive: u32) -> Result<Option<[[f64; 3]; 3]>> {
        let (mesh, placement) = (self.mesh(id)?, self.placement(id)?);
        Ok(mesh.find(primitive).and_then(|(piece, triangle)| {
            let (piece, affine) = (&mesh.0.pieces[piece], placement.affine());
            let corners = piece.mesh.corners(triangle)?;
            let [a, b, c] = corners.map(|it| affine.apply(piece.zero.world_point(it)));
            Some(if placement.rounded().is_mirrored() { [a, c, b] } else { [a, b, c] })
        }))
    }

    /// Moves a shape, however far.
    ///
    /// # Errors
    /// Those of [`World::placement`] and [`World::add`].
    pub fn set_placement(&mut self, id: ShapeId, placement: Placement) -> Result<()> {
        let _ = self.placement(id)?;
        self.change(id, |shape| shape.placement = placement)
    }

    /// Moves many shapes. Of two moves of one shape, the later holds.
    ///
    /// # Errors
    /// That of the first move which [`World::set_placement`] would refuse. None has then been made.
    pub fn set_placements(&mut self, moves: &[(ShapeId, Placement)]) -> Result<()> {
        for &(id, placement) in moves {
            let _ = self.placement(id)?;
            self.0.check(id, &WorldShape { placement, ..self.shape(id)?.clone() })?;
        }
        moves.iter().try_for_each(|&(id, placement)| self.set_placement(id, placement))
    }

    /// Gives a mesh's shape another, such as one from [`World::deform_mesh`].
    ///
    /// # Errors
    /// Those of [`World::mesh`] and [`World::add`].
    pub fn set_mesh(&mut self, id: ShapeId, mesh: WorldMesh) -> Result<()> {
        self.mesh(id)?;
        self.change(id, |shape| shape.geometry = WorldGeometry::Mesh(mesh))
    }

    /// Sets the layer bits that a query's mask is tested against.
    ///
    /// # Errors
    /// Those of [`World::shape`].
    pub fn set_layers(&mut self, id: ShapeId, layers: u32) -> Result<()> {
        self.change(id, |shape| shape.layers = layers)
    }

    /// Sets the share of light that passes through a shape.
    ///
    /// # Errors
    /// Those of [`Scene::set_transmittance`](crate::Scene::set_transmittance).
    pub fn set_transmittance(&mut self, id: ShapeId, transmittance: f32) -> Result<()> {
        self.change(id, |shape| shape.transmittance = transmittance)
    }

    /// Puts another shape in this one's place, under the same id.
    ///
    /// # Errors
    /// Those of [`Scene::replace`](crate::Scene::replace). The world is then unchanged.
    pub fn replace(&mut self, id: ShapeId, shape: impl Into<WorldShape>) -> Result<()> {
        let (shape, old) = (shape.into(), self.shape(id)?);
        let is_rect = |it: &WorldShape| matches!(it.geometry, WorldGeometry::Rect(_));
        let must_leave = old.plane().is_some() != shape.plane().is_some()
            || is_rect(old) && (!is_rect(&shape) || old.clip != shape.clip);
        let state = Arc::make_mut(&mut self.0);
        if !must_leave {
            return state.edit(id, shape);
        }
        // Planes are in other sites than shapes are, and a clip that is in use may not leave.
        state.check(id, &shape)?;
        let old = state.remove(id)?;
        state.edit(id, shape).or_else(|error| state.edit(id, old).and(Err(error)))
    }

    /// Takes a shape out. No other id changes.
    ///
    /// # Errors
    /// Those of [`Scene::remove`](crate::Scene::remove).
    pub fn remove(&mut self, id: ShapeId) -> Result<WorldShape> {
        Arc::make_mut(&mut self.0).remove(id)
    }

    fn change(&mut self, id: ShapeId, change: impl FnOnce(&mut WorldShape)) -> Result<()> {
        let mut shape = self.shape(id)?.clone();
        change(&mut shape);
        Arc::make_mut(&mut self.0).edit(id, shape)
    }
}
