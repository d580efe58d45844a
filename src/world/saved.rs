//! A world as JSON and some arrays. Users store these in pickles, so a change needs a new version there.

use std::collections::HashMap;
use std::sync::Arc;

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use serde::{Deserialize, Serialize};

use super::clusters::MOST_CLUSTERS;
use super::mesh::{Piece, Pieces};
use super::part::Part;
use super::state::{MOST_SITES_WITH_PLANES, State};
use super::{Placement, Rebasing, World, WorldGeometry, WorldMesh, WorldShape};
use crate::error::{Error, Flaw, Result};
use crate::geometry::{Aabb, Collider, Origin};
use crate::scene::{Heightfield, Mesh, ShapeId, next_id};

type Corners = Option<[[f64; 3]; 2]>;

/// A site's key is found by a search past all that have its origin. No world has this many.
const MOST_SITES_AT_AN_ORIGIN: i64 = 1 << 10;

/// What [`World::restore_with`] is about to build.
#[derive(Clone, Copy, Debug)]
pub enum Restoring<'a> {
    /// A mesh, with its BVH.
    Mesh {
        /// The number of its vertices.
        vertices: usize,
        /// The number of its triangles.
        triangles: usize,
    },
    /// A heightfield.
    Heightfield {
        /// The number of its heights.
        samples: usize,
    },
    /// One of the world's [sites](World::sites).
    Site,
    /// A shape, with a copy of its mesh if its placement [flattens](Placement::flattens) that.
    Shape(&'a WorldShape),
}

/// Hands out each array once, or a short text could have one built any number of times.
struct Arrays<'a>(Vec<Option<&'a [u8]>>);

impl Arrays<'_> {
    fn copy<T: Pod>(&mut self, place: usize) -> Result<Vec<T>> {
        self.0.get_mut(place).and_then(Option::take).map(pod_collect_to_vec).ok_or_else(damaged)
    }

    fn count<T>(&self, place: Option<usize>) -> usize {
        place.and_then(|at| *self.0.get(at)?).map_or(0, |it| it.len() / size_of::<T>())
    }
}

#[derive(Serialize, Deserialize)]
struct Saved {
    /// Unless origins are chosen.
    origin: Option<[f64; 3]>,
    next_id: u32,
    /// Each one's origin, span and limit.
    sites: Vec<([f64; 3], Corners, Option<f64>)>,
    /// The places of the sites that hold the planes.
    hosts: Vec<usize>,
    meshes: Vec<SavedMesh>,
    shapes: Vec<SavedShape>,
}

/// An array is named by its place.
#[derive(Serialize, Deserialize)]
struct SavedMesh {
    pieces: Vec<SavedPiece>,
    uncut: Option<(usize, usize)>,
}

#[derive(Serialize, Deserialize)]
struct SavedPiece {
    zero: [f64; 3],
    /// A heightfield has its heights here, and no triangles.
    vertices: usize,
    triangles: Option<usize>,
    /// Its columns and its spacing.
    grid: Option<(usize, [f32; 2])>,
    numbers: Option<usize>,
    bounds: Corners,
    core: Corners,
}

#[derive(Serialize, Deserialize)]
struct SavedShape {
    id: u32,
    kind: String,
    sizes: Vec<f64>,
    mesh: Option<usize>,
    /// A position, a rotation and a scale, or a matrix.
    placement: Vec<f64>,
    layers: u32,
    order: i32,
    clip: Option<u32>,
    is_two_sided: bool,
    #[serde(default)]
    transmittance: f32,
    name: Option<String>,
    sites: Vec<usize>,
}

impl World {
    /// All that it holds, as some JSON and the bytes of its meshes' arrays.
    pub fn save(&self) -> (String, Vec<&[u8]>) {
        let state = &*self.0;
        let (mut arrays, mut meshes, mut places) = (Vec::new(), Vec::new(), HashMap::new());
        let site_places: HashMap<_, _> = state.sites.keys().zip(0..).collect();
        let mut shapes = Vec::new();
        for (id, entry) in state.shapes.entries() {
            let (shape, (kind, sizes)) = (&entry.shape, entry.shape.geometry.kind_and_sizes());
            let mesh = shape.mesh().map(|mesh| {
                *places.entry(Arc::as_ptr(&mesh.0)).or_insert_with(|| {
                    meshes.push(SavedMesh::new(&mesh.0, &mut arrays));
                    meshes.len() - 1
                })
            });
            shapes.push(SavedShape {
                id: id.index(),
                kind: kind.to_owned(),
                sizes,
                mesh,
                placement: shape.placement.numbers(),
                layers: shape.layers,
                order: shape.order,
                clip: shape.clip.map(ShapeId::index),
                is_two_sided: shape.is_two_sided,
                transmittance: shape.transmittance,
                name: shape.name.as_deref().map(str::to_owned),
                sites: entry.sites.iter().map(|key| site_places[key]).collect(),
            });
        }
        let sites = state.sites.values();
        let sites =
            sites.map(|it| (it.origin.position(), it.span.bounds.corners(), Some(it.span.limit)));
        let hosts = state.hosts.iter().map(|key| site_places[key]).collect();
        let origin = state.rebasing.origin().map(|it| it.position());
        let saved =
            Saved { origin, next_id: state.next_id, sites: sites.collect(), hosts, meshes, shapes };
        (serde_json::to_string(&saved).expect("it has no keys but names"), arrays)
    }

    /// Undoes [`World::save`], and builds the trees anew. Every id and every bit is as it was.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the parts are damaged.
    pub fn restore(json: &str, arrays: &[&[u8]]) -> Result<Self> {
        Self::restore_with(json, arrays, |_| Ok(()))
    }

    /// Likewise, but asks `before` each step, which may stop it for lack of time or memory.
    ///
    /// # Errors
    /// Those of [`World::restore`], and of `before`.
    pub fn restore_with<E: From<Error>>(
        json: &str,
        arrays: &[&[u8]],
        mut before: impl FnMut(Restoring<'_>) -> Result<(), E>,
    ) -> Result<Self, E> {
        let saved: Saved = serde_json::from_str(json).map_err(|_| damaged())?;
        let rebasing =
            saved.origin.map(Origin::new).transpose()?.map_or(Rebasing::Auto, Into::into);
        let (mut arrays, mut meshes) = (Arrays(arrays.iter().copied().map(Some).collect()), vec![]);
        for mesh in &saved.meshes {
            before(mesh.size(&arrays))?;
            meshes.push(mesh.build(&mut arrays)?);
        }
        let (mut state, mut keys) = (State::new(rebasing), Vec::new());
        let first = Vec::from_iter(state.sites.keys().copied());
        for (origin, corners, limit) in saved.sites {
            let span = Part { bounds: boxed(corners), limit: limit.unwrap_or(f64::INFINITY) };
            before(Restoring::Site)?;
            let key = state.found(Origin::new(origin)?, span)?;
            if state.sites.contains_key(&key.wrapping_sub(MOST_SITES_AT_AN_ORIGIN)) {
                return Err(damaged().into());
            }
            keys.push(key);
            state.tidy(first.iter().copied().filter(|_| keys.len() == 1));
        }
        if saved.hosts.len() > MOST_SITES_WITH_PLANES {
            return Err(damaged().into());
        }
        state.hosts = saved.hosts.iter().filter_map(|&at| keys.get(at).copied()).collect();
        state.sites.iter_mut().for_each(|(key, site)| site.has_planes = state.hosts.contains(key));
        for it in saved.shapes {
            let geometry = match it.mesh {
                Some(place) => meshes.get(place).cloned().map(WorldGeometry::Mesh),
                None => WorldGeometry::of_kind(&it.kind, &it.sizes),
            };
            let placement = match it.placement[..] {
                [x, y, z, qx, qy, qz, qw, sx, sy, sz] => Placement::at([x, y, z])
                    .with_rotation([qx, qy, qz, qw])
                    .with_scale([sx, sy, sz]),
                _ => Placement::from_matrix(it.placement.try_into().map_err(|_| damaged())?)?,
            };
            let shape = WorldShape {
                geometry: geometry.filter(|_| it.id >= state.next_id).ok_or_else(damaged)?,
                placement,
                layers: it.layers,
                order: it.order,
                clip: it.clip.map(ShapeId::new),
                is_two_sided: it.is_two_sided,
                transmittance: it.transmittance,
                name: it.name.map(Into::into),
            };
            let sites = Vec::from_iter(it.sites.iter().filter_map(|&at| keys.get(at).copied()));
            if shape.mesh().is_some_and(|mesh| mesh.0.pieces.len() > sites.len()) {
                return Err(damaged().into());
            }
            before(Restoring::Shape(&shape))?;
            state.put(next_id(it.id, state.shapes.len())?, shape, &sites)?;
        }
        state.tidy(keys);
        state.next_id = state.next_id.max(saved.next_id);
        Ok(Self(Arc::new(state)))
    }
}

impl SavedMesh {
    fn new<'a>(mesh: &'a Pieces, arrays: &mut Vec<&'a [u8]>) -> Self {
        let mut keep = |bytes: &'a [u8]| {
            arrays.push(bytes);
            arrays.len() - 1
        };
        let uncut = mesh.uncut.as_ref().map(|(triangles, len)| (keep(cast_slice(triangles)), *len));
        let piece = |it: &'a Piece| {
            let field = it.mesh.0.field();
            SavedPiece {
                zero: it.zero.position(),
                vertices: keep(match field {
                    Some(field) => cast_slice(field.heights()),
                    None => cast_slice(it.mesh.vertices()),
                }),
                triangles: field.is_none().then(|| keep(cast_slice(it.mesh.triangles()))),
                grid: field.map(|it| (it.layout.columns as usize, it.layout.spacing)),
                numbers: it.numbers.as_deref().map(|numbers| keep(cast_slice(numbers))),
                bounds: it.bounds.corners(),
                core: it.core.corners(),
            }
        };
        Self { pieces: mesh.pieces.iter().map(piece).collect(), uncut }
    }

    fn size(&self, arrays: &Arrays<'_>) -> Restoring<'static> {
        if let [SavedPiece { grid: Some(_), vertices, .. }] = self.pieces[..] {
            return Restoring::Heightfield { samples: arrays.count::<f32>(Some(vertices)) };
        }
        let (pieces, rows) = (|| self.pieces.iter(), |place| arrays.count::<[u32; 3]>(place));
        Restoring::Mesh {
            vertices: pieces().map(|it| rows(Some(it.vertices))).sum(),
            triangles: pieces().map(|it| rows(it.triangles)).sum(),
        }
    }

    fn build(&self, arrays: &mut Arrays<'_>) -> Result<WorldMesh> {
        if !(1..=MOST_CLUSTERS).contains(&self.pieces.len()) {
            return Err(damaged());
        }
        if let [SavedPiece { grid: Some((columns, spacing)), vertices, zero, .. }] = self.pieces[..]
        {
            let field = Heightfield::new(arrays.copy::<f32>(vertices)?, columns, spacing)?;
            return Ok(WorldMesh::of_heightfield(field, Origin::new(zero)?, None));
        }
        let piece = |it: &SavedPiece| {
            let triangles = arrays.copy(it.triangles.ok_or_else(damaged)?)?;
            let mesh = Mesh::new(arrays.copy::<[f32; 3]>(it.vertices)?, triangles)?;
            let zero = Origin::new(it.zero)?;
            let corners = mesh.triangles().as_flattened().iter();
            let points = corners.map(|&at| zero.world_point(mesh.vertices()[at as usize]));
            let bounds = it.bounds.map_or_else(|| Aabb::around(points), |it| boxed(Some(it)));
            let core = it.core.map_or(bounds, |it| boxed(Some(it)));
            let numbers = it.numbers.map(|at| arrays.copy(at)).transpose()?.map(Into::into);
            Ok(Piece { mesh, zero, bounds, core, numbers })
        };
        let pieces: Vec<Piece> = self.pieces.iter().map(piece).collect::<Result<_>>()?;
        let uncut = self.uncut.map(|(at, len)| arrays.copy(at).map(|it| (it, len))).transpose()?;
        let mesh = Pieces { pieces, uncut, doubt: None, turn: None };
        is_whole(&mesh).then(|| WorldMesh(Arc::new(mesh))).ok_or_else(damaged)
    }
}

/// Whether a mesh's pieces add up to it, with every index in range.
fn is_whole(Pieces { pieces, uncut, .. }: &Pieces) -> bool {
    let Some((triangles, len)) = uncut else {
        return matches!(pieces[..], [Piece { numbers: None, .. }]);
    };
    let is_numbered = |Piece { mesh, numbers, .. }: &Piece| {
        numbers.as_deref().is_some_and(|numbers| {
            numbers.len() == mesh.triangle_count()
                && numbers.iter().all(|&at| (at as usize) < triangles.len())
        })
    };
    u32::try_from(*len).is_ok()
        && triangles.as_flattened().iter().all(|&at| (at as usize) < *len)
        && triangles.len() == pieces.iter().map(|it| it.mesh.triangle_count()).sum::<usize>()
        && pieces.iter().all(is_numbered)
}

impl WorldGeometry {
    fn kind_and_sizes(&self) -> (&'static str, Vec<f64>) {
        let (kind, sizes) = match *self {
            Self::Plane(plane) => return ("plane", plane.to_vec()),
            Self::Rect(it) => ("rect", [&it.size()[..], &it.pivot(), &it.padding()].concat()),
            Self::Collider(Collider::Sphere { radius }) => ("sphere", vec![radius]),
            Self::Collider(Collider::Capsule { radius, height }) => {
                ("capsule", vec![radius, height])
            }
            Self::Collider(Collider::Box { size }) => ("box", size.to_vec()),
            Self::Mesh(_) => ("mesh", Vec::new()),
        };
        (kind, sizes.into_iter().map(f64::from).collect())
    }
}

fn boxed(corners: Corners) -> Aabb {
    Aabb::around(corners.into_iter().flatten())
}

fn damaged() -> Error {
    Flaw::new("state", "of the saved scene is damaged; save it again").of("world")
}
