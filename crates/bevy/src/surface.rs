//! What casts need of a Bevy mesh, copied out of whichever encoding it has.

use bevy_math::{Vec2, Vec3, Vec4};
use bevy_mesh::{
    Indices, Mesh, MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues as Values,
    octahedral_decode_signed,
};
use bevy_shape::BoundingVolume;

use crate::morph::MorphTarget;

/// Each list but the triangles and the targets has an item for every vertex.
#[derive(Debug)]
pub struct Surface {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub normals: Option<Vec<Vec3>>,
    pub uvs: Option<Vec<Vec2>>,
    pub influences: Option<Vec<Influences>>,
    pub morph_targets: Vec<MorphTarget>,
}

/// The joints that move one vertex. The weights add up to 1.
#[derive(Clone, Copy, Debug)]
pub struct Influences {
    joints: [u16; 4],
    weights: [f32; 4],
}

#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("its data has gone to the render world; add `MAIN_WORLD` to its `asset_usage`")]
    Extracted,
    #[error("it is a {0:?}, which has no area; give its entities a `SimplifiedMesh` of triangles")]
    Topology(PrimitiveTopology),
    #[error("it has no `ATTRIBUTE_POSITION` of three f32s; give its entities a `SimplifiedMesh`")]
    NoPositions,
    #[error("vertex {0} is not finite; mend its position")]
    NotFinite(usize),
    #[error("morph target {0} is not finite; mend its positions")]
    TargetNotFinite(usize),
    #[error("it has the index {index} but only {vertices} vertices; mend its indices")]
    IndexOutOfRange { index: u32, vertices: usize },
}

impl Surface {
    pub fn read(mesh: &Mesh) -> Result<Self, Unreadable> {
        let indices = mesh.try_indices_option().map_err(|_| Unreadable::Extracted)?;
        let positions = positions(mesh).ok_or(Unreadable::NoPositions)?;
        let vertices = positions.len();
        let triangles = triangles(mesh.primitive_topology(), indices, vertices)?;
        if let Some(vertex) = positions.iter().position(|position| !position.is_finite()) {
            return Err(Unreadable::NotFinite(vertex));
        }
        if let Some(&index) = triangles.as_flattened().iter().find(|&&it| it as usize >= vertices) {
            return Err(Unreadable::IndexOutOfRange { index, vertices });
        }
        Ok(Self {
            positions,
            triangles,
            normals: normals(mesh).filter(|it| it.len() >= vertices),
            uvs: uvs(mesh).filter(|it| it.len() >= vertices),
            influences: influences(mesh).filter(|it| it.len() >= vertices),
            morph_targets: morph_targets(mesh)?,
        })
    }
}

impl Influences {
    /// A vertex with no weight follows its first joint, as after `Mesh::normalize_joint_weights`.
    fn new(joints: [u16; 4], weights: Vec4) -> Self {
        let weights = weights.max(Vec4::ZERO);
        let shares = weights / weights.element_sum();
        Self { joints, weights: if shares.is_finite() { shares } else { Vec4::X }.into() }
    }

    /// Each joint that counts, with its weight.
    pub fn iter(self) -> impl Iterator<Item = (usize, f32)> {
        self.joints.map(usize::from).into_iter().zip(self.weights).filter(|&(_, it)| it > 0.0)
    }
}

fn triangles(
    topology: PrimitiveTopology,
    indices: Option<&Indices>,
    vertices: usize,
) -> Result<Vec<[u32; 3]>, Unreadable> {
    let (corners, restart): (Vec<u32>, u32) = match indices {
        Some(Indices::U16(all)) => (convert(all, u32::from), u16::MAX.into()),
        Some(Indices::U32(all)) => (all.clone(), u32::MAX),
        None => ((0..vertices as u32).collect(), u32::MAX),
    };
    // Every other triangle of a strip winds backwards.
    let upright = |(n, &[a, b, c]): (usize, &[u32; 3])| [[a, b, c], [b, a, c]][n % 2];
    match topology {
        PrimitiveTopology::TriangleList => Ok(corners.as_chunks().0.to_vec()),
        PrimitiveTopology::TriangleStrip => Ok(corners
            .split(|&index| index == restart)
            .flat_map(|strip| strip.array_windows().enumerate().map(upright))
            .collect()),
        other => Err(Unreadable::Topology(other)),
    }
}

fn positions(mesh: &Mesh) -> Option<Vec<Vec3>> {
    match attribute(mesh, Mesh::ATTRIBUTE_POSITION)? {
        Values::Float32x3(all) => Some(convert(all, Vec3::from)),
        Values::Snorm16x4(all) => {
            let bounds = mesh.final_aabb?;
            let (centre, half) = (Vec3::from(bounds.center()), Vec3::from(bounds.half_size()));
            Some(convert(all, |it| centre + half * Vec4::from(it.map(snorm)).truncate()))
        }
        _ => None,
    }
}

fn normals(mesh: &Mesh) -> Option<Vec<Vec3>> {
    match attribute(mesh, Mesh::ATTRIBUTE_NORMAL)? {
        Values::Float32x3(all) => Some(convert(all, Vec3::from)),
        Values::Snorm16x2(all) => {
            Some(convert(all, |it| octahedral_decode_signed(it.map(snorm).into())))
        }
        _ => None,
    }
}

fn uvs(mesh: &Mesh) -> Option<Vec<Vec2>> {
    match attribute(mesh, Mesh::ATTRIBUTE_UV_0)? {
        Values::Float32x2(all) => Some(convert(all, Vec2::from)),
        Values::Unorm16x2(all) => {
            let range = mesh.final_uv_ranges[0]?;
            let step = (range.max - range.min) / f32::from(u16::MAX);
            Some(convert(all, |it| range.min + step * Vec2::from(it.map(f32::from))))
        }
        _ => None,
    }
}

fn influences(mesh: &Mesh) -> Option<Vec<Influences>> {
    let Values::Uint16x4(joints) = attribute(mesh, Mesh::ATTRIBUTE_JOINT_INDEX)? else {
        return None;
    };
    // Only their ratios matter, so quantised ones need no scaling.
    let weights: Vec<[f32; 4]> = match attribute(mesh, Mesh::ATTRIBUTE_JOINT_WEIGHT)? {
        Values::Float32x4(all) => all.clone(),
        Values::Float16x4(all) => convert(all, |it| it.map(f32::from)),
        Values::Unorm16x4(all) => convert(all, |it| it.map(f32::from)),
        Values::Snorm16x4(all) => convert(all, |it| it.map(f32::from)),
        Values::Unorm8x4(all) => convert(all, |it| it.map(f32::from)),
        Values::Snorm8x4(all) => convert(all, |it| it.map(f32::from)),
        _ => return None,
    };
    Some(
        joints
            .iter()
            .zip(weights)
            .map(|(&joints, it)| Influences::new(joints, it.into()))
            .collect(),
    )
}

fn morph_targets(mesh: &Mesh) -> Result<Vec<MorphTarget>, Unreadable> {
    let Ok(all) = mesh.try_morph_targets() else { return Ok(Vec::new()) };
    let vertices = mesh.count_vertices();
    if vertices == 0 {
        return Ok(Vec::new());
    }
    let read = |(index, it)| MorphTarget::new(it).ok_or(Unreadable::TargetNotFinite(index));
    all.chunks_exact(vertices).enumerate().map(read).collect()
}

fn attribute(mesh: &Mesh, attribute: MeshVertexAttribute) -> Option<&Values> {
    mesh.try_attribute(attribute).ok()
}

fn convert<A: Copy, B>(all: &[A], one: impl Fn(A) -> B) -> Vec<B> {
    all.iter().copied().map(one).collect()
}

fn snorm(value: i16) -> f32 {
    (f32::from(value) / f32::from(i16::MAX)).max(-1.0)
}
