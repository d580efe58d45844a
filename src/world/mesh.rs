//! A mesh in f64: f32 pieces, each measured from a point near it.

use std::borrow::Cow;
use std::sync::Arc;

use super::clusters::Cluster;
use super::part::{FURTHEST, Part, doubt_of_f32};
use super::placement::Placement;
use super::surface::Surface;
use crate::error::Result;
use crate::geometry::{Aabb, Affine, Origin};
use crate::scene::Mesh;
use crate::stop::Stop;

/// A [`Mesh`] whose vertices keep their precision wherever they lie, from
/// [`World::build_mesh`](super::World::build_mesh), or a heightfield, from
/// [`World::build_heightfield`](super::World::build_heightfield). Clones share the data.
#[derive(Clone, Debug)]
pub struct WorldMesh(pub(crate) Arc<Pieces>);

#[derive(Debug)]
pub(crate) struct Pieces {
    /// One, unless the mesh has parts that lie far apart.
    pub pieces: Vec<Piece>,
    /// If it has more, its triangles as they were given, and the number of its vertices.
    pub uncut: Option<(Vec<[u32; 3]>, usize)>,
    pub doubt: Option<String>,
    /// That of a raster whose rows do not run east. Its shapes' placements begin with it.
    #[cfg_attr(not(feature = "io"), allow(dead_code, reason = "only a file has one"))]
    pub turn: Option<Affine>,
}

#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub mesh: Mesh,
    /// What was subtracted from the vertices before they were rounded.
    pub zero: Origin,
    /// Of the vertices as they were given. See [`Cluster`].
    pub bounds: Aabb,
    pub core: Aabb,
    /// In order, the numbers that its triangles have in the whole mesh, unless it is the whole.
    pub numbers: Option<Arc<[u32]>>,
}

impl WorldMesh {
    /// Builds a piece of each of a surface's clusters, about the zero that `zero_for` gives it.
    pub(crate) fn build(
        surface: Surface,
        clusters: Vec<Cluster>,
        zero_for: impl Fn(&Cluster) -> Origin,
        stop: Stop<'_>,
    ) -> Result<Self> {
        let (mut pieces, doubt) = (Vec::new(), doubt_of(&surface, &clusters, &zero_for));
        if let [cluster @ Cluster { bounds, core, .. }] = &clusters[..] {
            let (zero, bounds, core) = (zero_for(cluster), *bounds, *core);
            pieces.push(Piece {
                mesh: surface.into_mesh(zero, stop)?,
                zero,
                bounds,
                core,
                numbers: None,
            });
            return Ok(Self(Arc::new(Pieces { pieces, uncut: None, doubt, turn: None })));
        }
        for cluster in clusters {
            let (zero, Cluster { items, bounds, core, .. }) = (zero_for(&cluster), cluster);
            let own = stop
                .map(items.as_deref().unwrap_or_default(), |&at| surface.triangles[at as usize])?;
            let mesh =
                Surface::of_triangles(&surface.vertices, own, stop)?.into_mesh(zero, stop)?;
            pieces.push(Piece { mesh, zero, bounds, core, numbers: items.map(Into::into) });
        }
        let uncut = Some((surface.triangles, surface.vertices.len()));
        Ok(Self(Arc::new(Pieces { pieces, uncut, doubt, turn: None })))
    }

    /// The triangles, as they were given. A heightfield's are made now, with its holes among them.
    pub fn triangles(&self) -> Cow<'_, [[u32; 3]]> {
        let first = &self.0.pieces[0].mesh;
        match (&self.0.uncut, first.0.field()) {
            (Some((triangles, _)), _) => triangles.into(),
            (_, Some(field)) => {
                (0..field.triangle_count() as u32).map(|it| field.triangle(it)).collect()
            }
            _ => first.triangles().into(),
        }
    }

    /// The number of those.
    pub fn triangle_count(&self) -> usize {
        self.0.pieces.iter().map(|it| it.mesh.triangle_count()).sum()
    }

    /// The number of its vertices.
    pub fn vertex_count(&self) -> usize {
        match (&self.0.uncut, self.heightfield()) {
            (Some((_, len)), _) => *len,
            (_, Some((field, _))) => field.heights().len(),
            _ => self.0.pieces[0].mesh.vertices().len(),
        }
    }

    /// Its vertices as they were rounded. A cut mesh has dropped those that no triangle uses, so a
    /// point within it stands for them.
    pub(crate) fn vertices(&self) -> Vec<[f64; 3]> {
        let Pieces { pieces, uncut, .. } = &*self.0;
        let Some((triangles, len)) = uncut else {
            let Piece { mesh, zero, .. } = &pieces[0];
            return match mesh.0.field() {
                Some(field) => field.vertices().map(|it| zero.world_point(it)).collect(),
                None => mesh.vertices().iter().map(|&it| zero.world_point(it)).collect(),
            };
        };
        let mut vertices = vec![pieces[0].core.centre(); *len];
        for Piece { mesh, zero, numbers, .. } in pieces {
            let numbers = numbers.as_deref().unwrap_or_default();
            for (&number, own) in numbers.iter().zip(mesh.triangles()) {
                for (&whole, &own) in triangles[number as usize].iter().zip(own) {
                    vertices[whole as usize] = zero.world_point(mesh.vertices()[own as usize]);
                }
            }
        }
        vertices
    }

    /// A warning for the user, if its vertices were float32 and so far from zero that they had lost digits,
    /// or if its heights seem to hold unmarked holes.
    pub fn doubt(&self) -> Option<&str> {
        self.0.doubt.as_deref()
    }

    /// Builds now the copy that a placement needs if it [flattens](Placement::flattens), so that the
    /// edit itself is quick.
    pub fn prepare(&self, placement: &Placement) {
        self.prepare_until(placement, Stop::NEVER);
    }

    /// If it is stopped, it leaves the copy unbuilt.
    pub(crate) fn prepare_until(&self, placement: &Placement, stop: Stop<'_>) {
        let is_sound = placement.rounded().check().is_ok();
        let Some(matrix) = is_sound.then(|| placement.flattening()).flatten() else { return };
        for piece in self.0.pieces.iter().filter(|it| !it.mesh.is_empty()) {
            // The edit reports any fault.
            let _ = piece.mesh.baked(&matrix, stop);
        }
    }

    /// The piece that holds a triangle, and the triangle's number there.
    pub(super) fn find(&self, triangle: u32) -> Option<(usize, u32)> {
        self.0.pieces.iter().enumerate().find_map(|(piece, it)| match &it.numbers {
            None => Some((piece, triangle)),
            Some(numbers) => Some((piece, numbers.binary_search(&triangle).ok()? as u32)),
        })
    }
}

impl Piece {
    /// Has `bounds` hold it where `affine` puts it.
    pub fn grow(&self, bounds: &mut Aabb, affine: &Affine) {
        let keeps_axis = |axis| affine.row(axis).iter().filter(|&&it| it != 0.0).count() <= 1;
        if (0..3).all(keeps_axis) {
            // That needs no rounded vertex.
            *bounds = bounds.union(&self.bounds.placed(affine));
        } else {
            let affine = Affine { translation: affine.apply(self.zero.position()), ..*affine };
            self.mesh.geometry(Default::default()).grow(bounds, &affine);
        }
    }
}

pub(super) fn doubt_of(
    surface: &Surface,
    clusters: &[Cluster],
    zero_for: impl Fn(&Cluster) -> Origin,
) -> Option<String> {
    let is_single = matches!(surface.vertices, super::vertices::Vertices::Single(_));
    clusters.iter().filter(|it| is_single && zero_for(it) != Origin::ZERO).find_map(|cluster| {
        let part = Part::new(cluster.core, cluster.len);
        doubt_of_f32("the vertices", part.distance(Origin::ZERO), part.limit.min(FURTHEST))
    })
}
