//! Morph targets, as Bevy's vertex shader applies them.

use bevy_math::{Vec3, Vec3A};
use bevy_mesh::morph::MorphAttributes;
use bevy_shape::Aabb3d;

#[derive(Debug)]
pub struct MorphTarget {
    /// In the order of their vertices. Most targets move only a few.
    displacements: Vec<Displacement>,
    /// A box around zero and every displacement of a position.
    reach: Aabb3d,
}

#[derive(Debug)]
struct Displacement {
    vertex: u32,
    position: Vec3,
    normal: Vec3,
}

impl MorphTarget {
    /// `None` if a position is not finite.
    pub fn new(vertices: &[MorphAttributes]) -> Option<Self> {
        let mut displacements = Vec::new();
        let mut reach = Aabb3d { min: Vec3A::ZERO, max: Vec3A::ZERO };
        for (vertex, &MorphAttributes { position, normal, .. }) in (0..).zip(vertices) {
            if !position.is_finite() {
                return None;
            }
            if [position, normal] != [Vec3::ZERO; 2] {
                displacements.push(Displacement { vertex, position, normal });
                reach.min = reach.min.min(position.into());
                reach.max = reach.max.max(position.into());
            }
        }
        displacements.shrink_to_fit();
        Some(Self { displacements, reach })
    }
}

/// One entity's weights for its mesh's targets.
#[derive(Debug, Default, PartialEq)]
pub struct Morph {
    /// Each that is not zero, after its target's index.
    weights: Vec<(usize, f32)>,
}

impl Morph {
    /// A target with no weight counts for nothing, and so does a weight with no target. `None` if
    /// one that counts is not finite, when Bevy draws nothing.
    pub fn new(weights: &[f32], targets: &[MorphTarget]) -> Option<Self> {
        let all = weights.iter().copied().take(targets.len()).enumerate();
        let weights: Vec<_> = all.filter(|&(_, weight)| weight != 0.0).collect();
        weights.iter().all(|(_, weight)| weight.is_finite()).then_some(Self { weights })
    }

    pub fn is_empty(&self) -> bool {
        self.weights.is_empty()
    }

    pub fn displace(&self, targets: &[MorphTarget], positions: &mut [Vec3]) {
        for &(index, weight) in &self.weights {
            for displacement in &targets[index].displacements {
                positions[displacement.vertex as usize] += weight * displacement.position;
            }
        }
    }

    /// What is added to one vertex's normal.
    pub fn normal_displacement(&self, targets: &[MorphTarget], vertex: usize) -> Vec3 {
        let weighted = |&(index, weight): &(usize, f32)| {
            let all = &targets[index].displacements;
            let place = all.binary_search_by_key(&vertex, |it| it.vertex as usize).ok()?;
            Some(weight * all[place].normal)
        };
        self.weights.iter().filter_map(weighted).sum()
    }

    /// Turns a box around some vertices into one that holds them once they are displaced.
    pub fn widening(&self, targets: &[MorphTarget]) -> impl Fn(Aabb3d) -> Aabb3d {
        let (mut down, mut up) = (Vec3A::ZERO, Vec3A::ZERO);
        for &(index, weight) in &self.weights {
            // A negative weight swaps them.
            let Aabb3d { min, max } = targets[index].reach;
            down += (weight * min).min(weight * max);
            up += (weight * min).max(weight * max);
        }
        move |bounds| Aabb3d { min: bounds.min + down, max: bounds.max + up }
    }
}
