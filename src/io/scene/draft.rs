//! A file's shapes in f64. They are rounded only once all are known, since they decide the origin.

use std::path::PathBuf;
use std::sync::Arc;

use super::origin::{self, Uses};
use super::placement::Placement;
use super::{SceneFile, bounds};
use crate::geometry::double::{self, Vector, narrow};
use crate::io::error::Error;
use crate::io::input::Quota;
use crate::io::model::{Aabb, Surface, check_limit};
use crate::io::warning::Warning;
use crate::scene::Instance;
use crate::{Collider, Mesh, Origin, Plane, Rect, Scene, Shape, ShapeId};

#[derive(Default)]
pub struct Draft {
    pub surfaces: Vec<Surface>,
    pub entries: Vec<Entry>,
    pub warnings: Vec<Warning>,
    pub other_files: Vec<PathBuf>,
}

pub struct Entry {
    pub form: Form,
    pub name: Option<Arc<str>>,
    pub layers: Option<u32>,
    pub order: Option<i32>,
    pub is_two_sided: bool,
}

pub enum Form {
    Plane { normal: Vector, distance: f64 },
    Rect { rect: Rect, clip: Option<ShapeId>, placement: Placement },
    Mesh { surface: usize, placement: Placement },
    Collider { collider: Collider, placement: Placement },
}

impl Draft {
    /// Returns the number by which a [`Form::Mesh`] names the surface.
    pub fn keep(&mut self, surface: Surface, warnings: &[Warning]) -> usize {
        self.warnings.extend_from_slice(warnings);
        self.surfaces.push(surface);
        self.surfaces.len() - 1
    }

    /// With no `given` origin it chooses one. `locate` finds the shape with an index in the file.
    pub fn build(
        self,
        file: &str,
        given: Option<Origin>,
        quota: Quota,
        locate: impl Fn(usize, crate::Error) -> Error,
    ) -> Result<SceneFile, Error> {
        let Self { surfaces, mut entries, mut warnings, other_files } = self;
        let (mut uses, mut bounds) = (vec![Uses::new(); surfaces.len()], Aabb::EMPTY);
        for (index, entry) in entries.iter().enumerate() {
            match &entry.form {
                Form::Plane { .. } => {}
                Form::Rect { rect, placement, .. } => {
                    let [left, bottom, right, top] = rect.area([0.0; 4]);
                    for [x, y] in [[left, bottom], [right, bottom], [left, top], [right, top]] {
                        bounds.grow(placement.affine.apply([x, y, 0.0]));
                    }
                }
                Form::Collider { collider, placement: Placement { affine, .. } } => {
                    let reach = [0, 1, 2].map(|axis| collider.reach(affine.row(axis)));
                    bounds.grow(double::sub(affine.translation, reach));
                    bounds.grow(double::add(affine.translation, reach));
                }
                Form::Mesh { surface, placement } => uses[*surface].push((index, placement)),
            }
        }
        let mut triangle_count = 0;
        for (surface, uses) in surfaces.iter().zip(&uses) {
            bounds::grow(&mut bounds, surface, uses.iter().map(|(_, it)| &it.affine));
            triangle_count += surface.triangles.len() as u64 * uses.len() as u64;
        }

        let copied =
            surfaces.iter().zip(&uses).map(copied_triangles).fold(0, usize::saturating_add);
        let stored =
            surfaces.iter().map(|it| it.triangles.len()).fold(copied, usize::saturating_add);
        check_limit(
            copied,
            quota.most_triangles(),
            "triangles in the copies that flattened instances need",
        )
        .and_then(|()| check_limit(stored, quota.triangles, "triangles"))
        .and_then(|()| check_limit(entries.len(), quota.shapes, "shapes"))
        .map_err(|problem| Error::new(file, problem))?;

        let origin = given.unwrap_or_else(|| origin::near(&bounds));
        if given.is_none()
            && let Some(needed) = origin::held_back(&surfaces, &uses, triangle_count, origin)
        {
            let [x, y, z] = needed.position();
            let doubt = format!(
                "most triangles lie where f32 is coarse, but a few strays keep the scene from being \
                 rebased; remove those, or give the origin {x},{y},{z}"
            );
            warnings.push(Warning::new(file, None, doubt));
        }
        let build_mesh = |(surface, uses): (Surface, Uses<'_>)| {
            let zero = origin::zero_for(&surface, &uses, origin, given.is_none());
            let first_use = uses.first().map_or(0, |&(index, _)| index);
            Ok((surface.into_mesh(zero).map_err(|error| locate(first_use, error))?, zero))
        };
        let meshes: Vec<_> =
            surfaces.into_iter().zip(uses).map(build_mesh).collect::<Result<_, _>>()?;

        let (mut scene, mut names) = (Scene::new(), Vec::with_capacity(entries.len()));
        let mesh_origin = |(index, entry): (u32, &Entry)| match entry.form {
            Form::Mesh { surface, .. } if meshes[surface].1 != Origin::ZERO => {
                Some((ShapeId::new(index), meshes[surface].1))
            }
            _ => None,
        };
        let mesh_origins = (0..).zip(&entries).filter_map(mesh_origin).collect();
        // Entries are as large as shapes, so they are freed as the scene grows.
        entries.reverse();
        while let Some(entry) = entries.pop() {
            scene.add(entry.shape(&meshes, origin)).map_err(|error| locate(names.len(), error))?;
            names.push(entry.name);
            if entries.len() < entries.capacity() / 4 * 3 {
                entries.shrink_to_fit();
            }
        }
        Ok(SceneFile {
            scene,
            origin,
            bounds: bounds.corners(),
            triangle_count,
            names,
            mesh_origins,
            warnings,
            other_files,
        })
    }
}

impl Entry {
    fn shape(&self, meshes: &[(Mesh, Origin)], origin: Origin) -> Shape {
        let shape = match self.form {
            // Adding nothing would still change the sign of a zero.
            Form::Plane { normal, distance } if origin == Origin::ZERO => {
                Plane::from_raw(narrow(normal), distance as f32).into()
            }
            Form::Plane { normal, distance } => origin.plane(normal, distance).into(),
            Form::Rect { rect, clip, ref placement } => {
                let transform = placement.transform(Origin::ZERO, origin);
                Shape::from(rect.with_transform(transform)).with_clip(clip)
            }
            Form::Collider { collider, ref placement } => {
                collider.placed(placement.transform(Origin::ZERO, origin))
            }
            Form::Mesh { surface, ref placement } => {
                let (mesh, zero) = &meshes[surface];
                mesh.placed(placement.transform(*zero, origin))
            }
        };
        let (layers, order) = (shape.layers(), shape.order());
        shape
            .with_layers(self.layers.unwrap_or(layers))
            .with_order(self.order.unwrap_or(order))
            .with_two_sided(self.is_two_sided)
    }
}

/// A mesh keeps only its last baked copy, so each change of matrix makes another.
fn copied_triangles((surface, uses): (&Surface, &Uses<'_>)) -> usize {
    let baked =
        |(_, it): &(_, &Placement)| Instance::baked_part(&it.transform(Origin::ZERO, Origin::ZERO));
    let mut copies: Vec<_> = uses.iter().filter_map(baked).collect();
    copies.dedup();
    copies.len().saturating_mul(surface.triangles.len())
}
