//! Vertices as a viewer shows them before any animation: morphed by the default weights, and skinned.

use gltf::json::mesh::Semantic;
use gltf::json::validation::Checked::Valid;

use super::accessor::{Accessor, Accessors};
use super::draco::Decoded;
use super::schema::{Primitive, Skin, item};
use crate::geometry::Affine;
use crate::geometry::double::{self, Vector};
use crate::io::error::Problem;
use crate::io::memory::check_room;
use crate::io::model::limits::{MAX_INFLUENCES, check_limit};

/// What a node does to its mesh's vertices.
#[derive(Clone, Copy)]
pub struct Pose<'a> {
    pub weights: &'a [f32],
    pub joints: Option<&'a Joints>,
}

pub struct Joints {
    /// For each joint of a skin, the way from the mesh to the world.
    ways: Vec<Affine>,
    pub are_mirrored: bool,
}

/// Opening an accessor takes about as long as getting so many items.
const STEPS_TO_OPEN: usize = 8;
const EXCESS: &str =
    "it poses its meshes by too many morph targets and joints; apply the poses, or export fewer";

pub fn joints(
    skin: &Skin,
    placements: &[Affine],
    accessors: &Accessors<'_>,
) -> Result<Joints, Problem> {
    check_room(skin.joints.len().saturating_mul(2 * size_of::<Affine>()))?;
    let binds = skin.inverse_bind_matrices.map(|it| accessors.open_beside(it, skin.joints.len()));
    let binds = binds.transpose()?;
    let joint = |(index, &node)| {
        accessors.effort.stop.check_at(index)?;
        let bind = binds.as_ref().map_or(Affine::IDENTITY, |it| Affine::from_matrix(it.get(index)));
        Ok(item(placements, node, "node")?.after(&bind))
    };
    let ways: Vec<_> = skin.joints.iter().enumerate().map(joint).collect::<Result<_, Problem>>()?;
    Ok(Joints { are_mirrored: ways.iter().all(Affine::is_mirrored), ways })
}

/// A pose, with what one primitive's vertices make of it.
pub struct Deformation<'a> {
    targets: Vec<(f64, Accessor<'a, 3>)>,
    joints: &'a [Affine],
    /// Four joints for each vertex, and their weights.
    influences: Vec<[Accessor<'a, 4>; 2]>,
}

impl<'a> Deformation<'a> {
    /// `None` if the primitive's `count` vertices stay as they are. So many of them are `used`.
    pub fn new(
        primitive: &Primitive,
        [count, used]: [usize; 2],
        pose: Pose<'a>,
        accessors: &'a Accessors<'a>,
        decoded: Option<&'a Decoded>,
    ) -> Result<Option<Self>, Problem> {
        let (mut targets, mut influences) = (Vec::new(), Vec::new());
        let weighted = primitive.targets.as_deref().unwrap_or_default().iter().zip(pose.weights);
        accessors.effort.spend(weighted.len(), EXCESS)?;
        for (target, &weight) in weighted {
            if let Some(offsets) = target.positions.filter(|_| weight != 0.0) {
                targets.push((weight.into(), accessors.open_beside(offsets, count)?));
            }
        }
        let attribute = |semantic| primitive.attributes.get(&Valid(semantic)).copied();
        while pose.joints.is_some()
            && let Some(joints) = attribute(Semantic::Joints(influences.len() as u32))
        {
            let weights = attribute(Semantic::Weights(influences.len() as u32));
            let weights = weights.ok_or("it has joints but no weights for them")?;
            let [joints, weights] = [joints, weights].map(|index| {
                let decoded = decoded.and_then(|it| it.open(index, accessors));
                decoded.unwrap_or_else(|| accessors.open_beside(index, count))
            });
            influences.push([joints?, weights?]);
        }
        let total = targets.len() + 4 * influences.len();
        check_limit(total, MAX_INFLUENCES, "joints and morph targets on one vertex")?;
        let steps = targets.iter().map(|(_, it)| it.steps());
        let steps = steps.chain(influences.iter().flatten().map(|it| 1 + it.steps()));
        accessors
            .effort
            .spend(steps.sum::<usize>().saturating_mul(used + STEPS_TO_OPEN), EXCESS)?;
        Ok((total > 0).then(|| Self {
            targets,
            joints: pose.joints.map_or(&[], |it| &it.ways),
            influences,
        }))
    }

    pub fn apply(&self, index: usize, rest: Vector) -> Result<Vector, Problem> {
        let offsets = self.targets.iter().map(|(weight, it)| double::scale(it.get(index), *weight));
        let morphed = offsets.fold(rest, double::add);
        let (mut sum, mut total) = ([0.0; 3], 0.0);
        for [joints, weights] in &self.influences {
            for (joint, weight) in joints.get(index).into_iter().zip(weights.get(index)) {
                if weight != 0.0 {
                    let moved = self.joints.get(joint as usize).ok_or_else(|| {
                        let count = self.joints.len();
                        format!(
                            "vertex {index}: joint {joint} is out of range; the skin has {count}"
                        )
                    })?;
                    sum = double::add(sum, double::scale(moved.apply(morphed), weight));
                    total += weight;
                }
            }
        }
        // Stored weights add up to 1 only roughly, which would show far from zero.
        Ok(if total == 0.0 { morphed } else { sum.map(|value| value / total) })
    }
}
