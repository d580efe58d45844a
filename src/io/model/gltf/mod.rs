//! glTF 2.0, as JSON or binary: the default scene, as a viewer shows it before any animation.

// Each module imports only from those above it.
mod schema;

mod buffers;
mod container;
mod meshopt;
mod names;

mod views;

mod accessor;

mod draco;
mod nodes;

mod pose;

mod mesh;

#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::io::Read;

use accessor::Accessors;
use buffers::Buffers;
use mesh::Mesh;
use names::Names;
use nodes::{Copies, Tree};
use pose::{Joints, Pose};
use schema::{Root, item, within};
use views::Views;

use super::cache::cached;
use super::contents::{Contents, Instance};
use super::effort::Effort;
use super::limits::{STEPS_FOR_A_BYTE, bytes_to_build, check_limit};
use crate::geometry::Affine;
use crate::io::error::{Error, Problem};
use crate::io::folder::Folder;
use crate::io::input::Quota;
use crate::io::memory::check_room;
use crate::io::stream::Stream;
use crate::io::warning::Warning;
use crate::world::surface::Surface;

/// With no `folder`, a buffer in another file is refused.
pub fn read(input: Stream<impl Read>, folder: Option<&Folder>) -> Result<Contents, Error> {
    let (mut contents, mut bytes) = (Contents::new(input.name().to_owned()), Vec::new());
    let (quota, progress) = (input.quota.clone(), input.progress().clone());
    let (root, chunk) = container::open(input, &mut bytes)?;
    let effort = Effort::new(quota.stop());
    effort.earn(progress.bytes_read() as usize, STEPS_FOR_A_BYTE);
    let buffers = Buffers::new(&root.buffers, chunk.as_deref(), folder, &effort);
    let accessors =
        Accessors::new(&root, Views::new(&root.buffer_views, buffers, &quota, &effort), &effort);
    let filled = Plan::new(&root, &accessors, &quota).and_then(|plan| plan.fill(&mut contents));
    filled.map_err(|problem| Error::new(&contents.file, problem))?;
    contents.other_files = accessors.views.buffers.into_opened();
    if contents.instances.is_empty() {
        let doubt = "the default scene has no triangles; points and lines are skipped";
        contents.warnings.push(Warning::new(&contents.file, None, doubt.to_owned()));
    }
    Ok(contents)
}

/// What decides a surface. Nodes that agree on it share one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variant<'a> {
    mesh: usize,
    skin: Option<usize>,
    /// The bits of the node's own morph weights.
    weights: Option<&'a [u32]>,
}

/// What the scene needs. All of it is counted before any is allocated.
struct Plan<'a> {
    root: &'a Root,
    accessors: &'a Accessors<'a>,
    placements: Vec<Affine>,
    meshes: HashMap<usize, Mesh<'a>>,
    nodes: Vec<(usize, Variant<'a>, Copies<'a>)>,
}

impl<'a> Plan<'a> {
    fn new(root: &'a Root, accessors: &'a Accessors<'a>, quota: &Quota) -> Result<Self, Problem> {
        let Tree { placements, shown } = Tree::new(root, quota.stop())?;
        let mut plan =
            Self { root, accessors, placements, meshes: HashMap::new(), nodes: Vec::new() };
        for index in shown {
            quota.stop().check()?;
            plan.add(index).map_err(within("node", index))?;
        }
        let variants: HashSet<_> = plan.nodes.iter().map(|(_, it, _)| it).collect();
        let stored = || variants.iter().map(|it| &plan.meshes[&it.mesh]);
        let triangles = stored().map(|it| it.triangle_count).fold(0, usize::saturating_add);
        check_limit(triangles, quota.most_triangles(), "triangles")?;
        let copies = plan.nodes.iter().map(|(_, _, copies)| copies.count);
        let copies = copies.fold(0, usize::saturating_add);
        check_limit(copies, quota.most_shapes(), "instances")?;
        let sizes = stored().map(Mesh::certain_size);
        let [vertices, triangles] = sizes.fold([0; 2], |sum, it| [sum[0] + it[0], sum[1] + it[1]]);
        check_room(
            bytes_to_build(vertices, triangles, 0)
                .saturating_add(copies * 2 * size_of::<Instance>()),
        )?;
        Ok(plan)
    }

    fn add(&mut self, index: usize) -> Result<(), Problem> {
        let node = &self.root.nodes[index];
        let Some(number) = node.mesh else { return Ok(()) };
        let json = item(&self.root.meshes, number, "mesh")?;
        let mesh = cached(&mut self.meshes, number, || {
            Mesh::open(json, self.accessors).map_err(within("mesh", number))
        })?;
        if mesh.triangle_count > 0 {
            let weights = node.weights.as_deref().map(bytemuck::cast_slice);
            let variant =
                Variant { mesh: number, skin: node.skin.filter(|_| mesh.has_joints), weights };
            self.nodes.push((index, variant, Copies::new(node, self.accessors)?));
        }
        Ok(())
    }

    fn fill(&self, contents: &mut Contents) -> Result<(), Problem> {
        let (mut surfaces, mut skins) = (HashMap::new(), HashMap::new());
        let (mut names, stop) = (Names::default(), self.accessors.effort.stop);
        // Cesium turns a model from y up to z up before it adds the centre.
        let columns = [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, -1.0, 0.0]];
        let centre = self
            .root
            .extensions
            .rtc
            .as_ref()
            .map(|rtc| Affine { columns, translation: rtc.center });
        for &(index, variant, ref copies) in &self.nodes {
            let surface = *cached(&mut surfaces, variant, || {
                let surface = self.surface(variant, &mut skins).map_err(within("node", index))?;
                contents.surfaces.push(surface);
                Ok::<_, Problem>(contents.surfaces.len() - 1)
            })?;
            // Joints place a skinned mesh, and its own node does not.
            let node =
                if variant.skin.is_some() { Affine::IDENTITY } else { self.placements[index] };
            let name = self.root.nodes[index]
                .name
                .as_deref()
                .map(|it| names.share(index, it, copies.count));
            let node = centre.map_or(node, |centre| centre.after(&node));
            for affine in (0..copies.count).map(|copy| node.after(&copies.get(copy))) {
                stop.check()?;
                if !affine.to_matrix().iter().all(|&value| (value as f32).is_finite()) {
                    let problem = "its transform is not finite; look for a zero quaternion or a \
                                   huge value, in it or above it";
                    return Err(within("node", index)(problem.into()));
                }
                contents.instances.push(Instance { name: name.clone(), surface, affine });
            }
        }
        contents.warnings.extend(names.doubt().map(|it| Warning::new(&contents.file, None, it)));
        Ok(())
    }

    fn surface(
        &self,
        Variant { mesh, skin, weights }: Variant<'_>,
        skins: &mut HashMap<usize, Joints>,
    ) -> Result<Surface, Problem> {
        let joints = match skin {
            Some(index) => Some(cached(skins, index, || {
                let skin = item(&self.root.skins, index, "skin")?;
                pose::joints(skin, &self.placements, self.accessors).map_err(within("skin", index))
            })?),
            None => None,
        };
        let weights =
            weights.map(bytemuck::cast_slice).or(self.root.meshes[mesh].weights.as_deref());
        let pose = Pose { weights: weights.unwrap_or_default(), joints };
        self.meshes[&mesh].surface(pose, self.accessors).map_err(within("mesh", mesh))
    }
}
