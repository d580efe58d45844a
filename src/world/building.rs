//! Makes meshes for a world.

use std::array::from_fn;
use std::sync::Arc;

use super::clusters::Cluster;
use super::mesh::{Pieces, doubt_of};
use super::part::Part;
use super::surface::Surface;
use super::vertices::Vertices;
use super::{Placement, Rebasing, Vectors, World, WorldMesh};
use crate::error::{Flaw, Result};
use crate::geometry::{Affine, FAR, Origin};
use crate::scene::ShapeId;
use crate::stop::{Cancelled, Stop};

impl World {
    /// Builds a mesh and its BVH. It may be placed any number of times, anywhere.
    ///
    /// Say where it is first meant to go: tiles that stand where their vertices are then round their
    /// common vertices alike.
    ///
    /// # Errors
    /// Those of [`Mesh::new`](crate::Mesh::new).
    pub fn build_mesh(
        &self,
        vertices: impl Vectors,
        triangles: Vec<[u32; 3]>,
        placement: &Placement,
    ) -> Result<WorldMesh> {
        let surface = Surface::new(Vertices::of(&vertices), triangles);
        let clusters = self.clusters(&surface, Stop::NEVER)?;
        self.mesh_of(clusters, surface, &placement.affine(), Stop::NEVER)
    }

    /// A shape's mesh with other vertices, as [`Mesh::with_vertices`](crate::Mesh::with_vertices) makes it.
    ///
    /// # Errors
    /// Those of that, and of [`World::mesh`].
    pub fn deform_mesh(&self, id: ShapeId, vertices: impl Vectors) -> Result<WorldMesh> {
        let (old, affine) = (self.mesh(id)?, self.placement(id)?.affine());
        if old.heightfield().is_some() {
            let problem = "do not apply to a heightfield; remove it, and add another";
            return Err(Flaw::new("vertices", problem).of(id));
        }
        let (given, wanted) = (vertices.count(), old.vertex_count());
        if given != wanted {
            let problem = format!(
                "are {given}, but the mesh has {wanted}; pass one for each, or make a new mesh"
            );
            return Err(Flaw::new("vertices", problem).of(id));
        }
        let surface = Surface::new(Vertices::of(&vertices), old.triangles().into_owned());
        let clusters = self.clusters(&surface, Stop::NEVER)?;
        let ([piece], [cluster]) = (&old.0.pieces[..], &clusters[..]) else {
            return self.mesh_of(clusters, surface, &affine, Stop::NEVER);
        };
        // A refit needs the vertices to stay near the tree's boxes.
        let (mut piece, own) = (piece.clone(), Part::new(cluster.core, cluster.len));
        if own.distance(piece.zero) > own.limit.min(FAR) {
            piece.zero = self.zero_for(cluster, &affine);
        }
        let rounded = (0..given).map(|row| piece.zero.point(vertices.vector(row)));
        piece.mesh = piece.mesh.with_vertices(rounded)?;
        (piece.bounds, piece.core) = (cluster.bounds, cluster.core);
        let doubt = doubt_of(&surface, &clusters, |_| piece.zero);
        Ok(WorldMesh(Arc::new(Pieces { pieces: vec![piece], uncut: None, doubt, turn: None })))
    }

    /// Only a world that chooses its origins cuts a mesh.
    pub(crate) fn clusters(
        &self,
        surface: &Surface,
        stop: Stop<'_>,
    ) -> Result<Vec<Cluster>, Cancelled> {
        if self.0.rebasing == Rebasing::Auto {
            surface.clusters(stop)
        } else {
            Ok(vec![surface.whole()])
        }
    }

    pub(crate) fn mesh_of(
        &self,
        clusters: Vec<Cluster>,
        surface: Surface,
        affine: &Affine,
        stop: Stop<'_>,
    ) -> Result<WorldMesh> {
        WorldMesh::build(surface, clusters, |cluster| self.zero_for(cluster, affine), stop)
    }

    /// The point to measure a piece's vertices from, if it is to be placed by `affine`.
    fn zero_for(&self, cluster: &Cluster, affine: &Affine) -> Origin {
        let (own, is_in_place) =
            (Part::new(cluster.core, cluster.len), *affine == Affine::IDENTITY);
        match self.0.rebasing {
            Rebasing::Off => Origin::ZERO,
            Rebasing::Auto if is_in_place => self.0.origin_for(&own),
            Rebasing::Auto => own.origin(),
            Rebasing::At(origin)
                if is_in_place && own.distance(origin) <= own.distance(Origin::ZERO) =>
            {
                origin
            }
            // A given origin may lie in one corner of a wide mesh.
            Rebasing::At(origin) => {
                match (affine.preimage(origin.position()), own.bounds.corners()) {
                    (Some(point), Some([min, max])) => {
                        let nearest: [f64; 3] =
                            from_fn(|axis| point[axis].clamp(min[axis], max[axis]));
                        Origin::at(nearest.map(|it| if it.abs() > FAR { it.round() } else { 0.0 }))
                    }
                    _ => own.origin(),
                }
            }
        }
    }
}
