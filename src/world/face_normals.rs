//! The normals of a world's triangles, worked out once for many hits.

use super::{Arrival, World};
use crate::blocks::{TASK, map_indices};
use crate::scene::{Hit, ShapeId};

/// With fewer hits for each triangle or id, a table takes longer to make than it saves.
const HITS_FOR_AN_ENTRY: u64 = 4;

/// What [`World::normal_at`] gives on each triangle, from [`World::face_normals`].
#[derive(Clone, Debug)]
pub struct FaceNormals {
    /// That of a miss, and then those of each id. So hits and misses need no branch to part them.
    tables: Vec<Vec<[f32; 3]>>,
}

impl FaceNormals {
    /// The normal of a triangle, or zeros for the id `u32::MAX`, which stands for a miss. Where it
    /// is `None`, ask [`World::normal_at`].
    #[inline]
    pub fn get(&self, shape: ShapeId, primitive: u32) -> Option<[f32; 3]> {
        let table = shape.index().wrapping_add(1);
        let entry = std::hint::select_unpredictable(table == 0, 0, primitive);
        self.tables.get(table as usize)?.get(entry as usize).copied()
    }
}

impl World {
    /// Makes ready to give the normals of so many `hits`. It holds none if they are few beside the
    /// world's triangles.
    pub fn face_normals(&self, hits: usize) -> FaceNormals {
        let (mut tables, ids) = (vec![vec![[0.0; 3]]], self.next_id().index());
        let most = hits as u64 / HITS_FOR_AN_ENTRY;
        if u64::from(ids) <= most && self.triangle_count() <= most {
            let of_id = |id| {
                let id = ShapeId::new(id as u32);
                let len = self.get(id).and_then(|it| it.mesh()).map_or(0, |it| it.triangle_count());
                map_indices(len, TASK, |triangle| self.face_normal(id, triangle as u32))
            };
            tables.extend((0..ids as usize).map(of_id));
        }
        FaceNormals { tables }
    }

    fn face_normal(&self, id: ShapeId, triangle: u32) -> [f32; 3] {
        // A triangle faces the same way for every ray.
        let any = Arrival { start: [0.0; 3], direction: [0.0; 3], t: 0.0 };
        self.normal_at(&any, &Hit::new(id, triangle, 0.0, [0.0; 2], true)).unwrap_or_default()
    }
}
