//! A file's shapes, before any is rounded. Only all of them together decide the origins.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::file::WorldFile;
use crate::geometry::Affine;
use crate::io::error::{Error, Problem};
use crate::io::input::Quota;
use crate::io::memory::check_room;
use crate::io::model::{bytes_to_build, check_limit};
use crate::io::terrain::{Terrain, placed};
use crate::io::warning::Warning;
use crate::stop::Cancelled;
use crate::world::layout::Layout;
use crate::world::surface::Surface;
use crate::{Placement, Rebasing, ShapeId, World, WorldGeometry, WorldMesh, WorldShape};

#[derive(Default)]
pub struct Draft {
    pub surfaces: Vec<Surface>,
    pub entries: Vec<Entry>,
    pub warnings: Vec<Warning>,
    pub other_files: Vec<PathBuf>,
    /// The surfaces that have been [taken](Self::take_surface), which keep their numbers.
    pub taken: usize,
    /// The addresses of the rasters whose warnings it has.
    pub rasters: HashSet<usize>,
}

pub struct Entry {
    pub form: Form,
    pub placement: Placement,
    pub name: Option<Arc<str>>,
    pub layers: Option<u32>,
    pub order: Option<i32>,
    pub clip: Option<ShapeId>,
    pub is_two_sided: bool,
    pub transmittance: f32,
}

pub enum Form {
    Ready(WorldGeometry),
    Raster(Box<Terrain>),
    /// By its place in the draft.
    Surface(usize),
}

/// How a file's shapes are rebased.
#[derive(Clone, Copy)]
pub struct Origins {
    pub rebasing: Rebasing,
    /// Whether they must fit one scene.
    pub is_one: bool,
}

impl Draft {
    /// Returns the number by which a [`Form::Surface`] names it.
    pub fn keep(&mut self, surface: Surface, warnings: &[Warning]) -> usize {
        self.warnings.extend_from_slice(warnings);
        self.surfaces.push(surface);
        self.taken + self.surfaces.len() - 1
    }

    /// The last one that was kept, for a caller that builds each as it comes.
    pub fn take_surface(&mut self) -> Option<Surface> {
        self.surfaces.pop().inspect(|_| self.taken += 1)
    }

    /// Adds a raster's warnings, once however many shapes name it.
    pub fn warn_of(&mut self, terrain: &Terrain) {
        if self.rasters.insert(Arc::as_ptr(&terrain.mesh.0).addr()) {
            self.warnings.extend_from_slice(&terrain.warnings);
        }
    }

    /// `locate` finds the shape with an index in the file.
    pub fn build(
        mut self,
        file: &str,
        Origins { mut rebasing, is_one }: Origins,
        quota: Quota,
        locate: impl Fn(usize, crate::Error) -> Error,
    ) -> Result<WorldFile, Error> {
        let (stop, cancelled) = (quota.stop(), |it: Cancelled| Error::new(file, it));
        let mut entries = std::mem::take(&mut self.entries);
        let mut uses = vec![Vec::new(); self.surfaces.len()];
        for (index, entry) in entries.iter().enumerate() {
            stop.check_at(index).map_err(cancelled)?;
            match &entry.form {
                Form::Surface(surface) => uses[*surface].push((index, &entry.placement)),
                Form::Raster(terrain) => self.warn_of(terrain),
                Form::Ready(_) => {}
            }
        }
        let Self { surfaces, mut warnings, other_files, .. } = self;
        let chooser = World::with_rebasing(rebasing);
        let clusters = surfaces.iter().map(|it| chooser.clusters(it, stop));
        let mut clusters = clusters.collect::<Result<Vec<_>, _>>().map_err(cancelled)?;
        let pieces = clusters.iter().zip(&uses).map(|(all, uses)| (all.len() - 1) * uses.len());
        check_sizes(&surfaces, &uses, entries.len() + pieces.sum::<usize>(), &quota)
            .map_err(|problem| Error::new(file, problem))?;

        let mut layout = Layout::default();
        for entry in entries.iter().filter(|_| rebasing == Rebasing::Auto) {
            stop.check().map_err(cancelled)?;
            match &entry.form {
                Form::Ready(geometry) => {
                    layout.note_shape(&WorldShape::new(geometry.clone(), entry.placement))
                }
                Form::Raster(terrain) => {
                    layout.note_shape(&placed(terrain.mesh.clone().into(), entry.placement))
                }
                Form::Surface(surface) => {
                    let affine = entry.placement.affine();
                    clusters[*surface].iter().for_each(|it| layout.note_cluster(it, &affine));
                }
            }
        }
        if is_one && rebasing == Rebasing::Auto {
            let origins = layout.origins(stop).map_err(cancelled)?;
            rebasing = Rebasing::At(origins.first().copied().unwrap_or_default());
            clusters = surfaces.iter().map(|it| vec![it.whole()]).collect();
            let doubt = "its parts lie too far apart for one origin, so some are coarse; read it as a world";
            warnings
                .extend((origins.len() > 1).then(|| Warning::new(file, None, doubt.to_owned())));
        }
        let mut world = layout.into_world(rebasing, stop).map_err(|error| locate(0, error))?;

        let mut meshes = Vec::with_capacity(surfaces.len());
        for ((surface, clusters), uses) in surfaces.into_iter().zip(clusters).zip(uses) {
            // One mesh serves all the uses.
            let moved = uses.iter().map(|(_, it)| it.affine()).find(|it| *it != Affine::IDENTITY);
            let mesh = world.mesh_of(clusters, surface, &moved.unwrap_or(Affine::IDENTITY), stop);
            meshes.push(mesh.map_err(|error| locate(uses.first().map_or(0, |it| it.0), error))?);
        }
        let doubt = meshes.iter().find_map(WorldMesh::doubt);
        warnings.extend(doubt.map(|it| Warning::new(file, None, it.to_owned())));

        // Entries are as large as shapes, so they are freed as the world grows.
        entries.reverse();
        while let Some(entry) = entries.pop() {
            let shape = entry.into_shape(&meshes);
            shape.mesh().inspect(|mesh| mesh.prepare_until(&shape.placement, stop));
            stop.check().map_err(cancelled)?;
            world.append(shape).map_err(|error| locate(world.len(), error))?;
            if entries.len() < entries.capacity() / 4 * 3 {
                entries.shrink_to_fit();
            }
        }
        world.tidy();
        Ok(WorldFile { world, warnings, other_files })
    }
}

impl Entry {
    pub fn new(form: Form, placement: Placement) -> Self {
        Self {
            form,
            placement,
            name: None,
            layers: None,
            order: None,
            clip: None,
            is_two_sided: false,
            transmittance: 0.0,
        }
    }

    pub fn into_shape(self, meshes: &[WorldMesh]) -> WorldShape {
        let Self { form, placement, name, layers, order, clip, is_two_sided, transmittance } = self;
        let usual = match form {
            Form::Ready(geometry) => placed(geometry, placement),
            Form::Raster(terrain) => placed(terrain.mesh.into(), placement),
            Form::Surface(surface) => WorldShape::new(meshes[surface].clone(), placement),
        };
        let (layers, order) = (layers.unwrap_or(usual.layers), order.unwrap_or(usual.order));
        WorldShape { name, layers, order, clip, is_two_sided, transmittance, ..usual }
    }
}

/// What a flattened copy of a mesh is charged. It has even the vertices that no triangle uses.
pub fn triangles_in_a_copy(triangles: usize, vertices: usize) -> usize {
    triangles.max(vertices.div_ceil(3))
}

type Uses<'a> = Vec<(usize, &'a Placement)>;

fn check_sizes(
    surfaces: &[Surface],
    uses: &[Uses<'_>],
    shapes: usize,
    quota: &Quota,
) -> Result<(), Problem> {
    // A mesh keeps only its last baked copy, so each change of matrix makes another.
    let copied = |(surface, uses): (&Surface, &Uses<'_>)| {
        let mut copies: Vec<_> = uses
            .iter()
            .take_while(|_| quota.stop().check().is_ok())
            .filter_map(|(_, it)| it.flattening())
            .collect();
        copies.dedup();
        copies
            .len()
            .saturating_mul(triangles_in_a_copy(surface.triangles.len(), surface.vertices.len()))
    };
    let copied = surfaces.iter().zip(uses).map(copied).fold(0, usize::saturating_add);
    quota.stop().check()?;
    let stored = surfaces.iter().map(|it| it.triangles.len()).fold(copied, usize::saturating_add);
    check_limit(
        copied,
        quota.most_triangles(),
        "triangles in the copies that flattened instances need",
    )?;
    check_limit(stored, quota.triangles, "triangles")?;
    check_limit(shapes, quota.most_shapes(), "shapes")?;
    let unbuilt = || surfaces.iter().filter(|it| it.built.is_none());
    let vertices = unbuilt().map(|it| it.vertices.len()).fold(3 * copied, usize::saturating_add);
    let triangles = unbuilt().map(|it| it.triangles.len()).fold(copied, usize::saturating_add);
    check_room(bytes_to_build(vertices, triangles, shapes + surfaces.len()))
}
