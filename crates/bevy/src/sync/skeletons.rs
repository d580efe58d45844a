//! Which joints move which entities, and where those joints are.

use bevy_asset::{AssetId, Assets};
use bevy_ecs::entity::{EntityHash, EntityHashMap};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_ecs::system::SystemParam;
use bevy_math::Affine3A;
use bevy_mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes as Bindposes};
use bevy_transform::components::GlobalTransform;

use crate::dependents::Dependents;
use crate::geometry::Geometry;
use crate::skin::Pose;

#[derive(Default)]
pub struct Skeletons {
    /// Each skinned entity's bind poses and joints.
    skins: EntityHashMap<(AssetId<Bindposes>, Vec<Entity>)>,
    /// Each joint's skinned entities.
    followers: Dependents<Entity, EntityHash>,
}

impl Skeletons {
    pub fn follow(&mut self, entity: Entity, skin: Option<&SkinnedMesh>) {
        let new = skin.map(|skin| (skin.inverse_bindposes.id(), &skin.joints));
        if self.skins.get(&entity).map(|(id, joints)| (*id, joints)) == new {
            return;
        }
        for joint in self.skins.remove(&entity).into_iter().flat_map(|(_, joints)| joints) {
            self.followers.remove(joint, entity);
        }
        if let Some((id, joints)) = new {
            for &joint in joints {
                self.followers.add(joint, entity);
            }
            self.skins.insert(entity, (id, joints.clone()));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.skins.is_empty()
    }

    pub fn moved_by(&self, joint: Entity) -> impl Iterator<Item = Entity> {
        self.followers.of(joint)
    }

    pub fn bound_by(&self, id: AssetId<Bindposes>) -> impl Iterator<Item = Entity> {
        self.skins.iter().filter(move |(_, skin)| skin.0 == id).map(|(&entity, _)| entity)
    }
}

#[derive(SystemParam)]
pub struct Joints<'w, 's> {
    transforms: Query<'w, 's, &'static GlobalTransform, Allow<Disabled>>,
    bindposes: Option<Res<'w, Assets<Bindposes>>>,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "its `SkinnedMesh` lacks joint {0}; give it an entity with a transform, and an inverse bind pose"
)]
pub struct MissingJoint(usize);

impl Joints<'_, '_> {
    /// The pose and its place. `None` while the bind poses load.
    pub fn pose(
        &self,
        skin: &SkinnedMesh,
        geometry: &Geometry,
    ) -> Result<Option<(Pose, Affine3A)>, MissingJoint> {
        let bindposes = self.bindposes.as_ref().and_then(|all| all.get(&skin.inverse_bindposes));
        let root = geometry.joint_bounds.iter().position(Option::is_some);
        let Some((bindposes, root)) = bindposes.zip(root) else { return Ok(None) };
        let joint = |index: usize| {
            let transform = self.transforms.get(*skin.joints.get(index)?).ok()?;
            Some(transform.affine() * Affine3A::from_mat4(*bindposes.get(index)?))
        };
        let joints = geometry.joint_bounds.iter().enumerate().map(|(index, moved)| match moved {
            Some(_) => joint(index).ok_or(MissingJoint(index)),
            None => Ok(Affine3A::IDENTITY),
        });
        Ok(Some(Pose::new(joints.collect::<Result<_, _>>()?, root)))
    }
}
