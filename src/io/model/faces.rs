//! A file's faces, as they are read. They are kept as fans until all their vertices are known.

use super::limits::check_limit;
use super::polygon::Triangulator;
use crate::io::error::Problem;
use crate::io::input::Quota;
use crate::world::vertices::Vertices;

/// A face's line, or its number in a file without lines.
type Place = u64;

#[derive(Default)]
pub struct Faces {
    triangles: Vec<[u32; 3]>,
    /// The first triangle, number of triangles and place of each face with more than one.
    polygons: Vec<(u32, u32, Place)>,
    /// The first one's place, and their number.
    loose_edges: Option<(Place, u64)>,
    quota: Quota,
}

impl Faces {
    pub fn within(quota: Quota) -> Self {
        Self { quota, ..Self::default() }
    }

    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    #[inline]
    pub fn push(&mut self, corners: &[u32], place: Place) -> Result<(), Problem> {
        if corners.len() < 3 {
            return Err(format!("the face has {} of the 3 vertices it needs", corners.len()).into());
        }
        let (first, count) = (self.triangles.len(), corners.len() - 2);
        check_limit(first + count, self.quota.most_triangles(), "triangles")?;
        if count > 1 {
            self.polygons.push((first as u32, count as u32, place));
        }
        self.triangles.extend(corners[1..].windows(2).map(|edge| [corners[0], edge[0], edge[1]]));
        Ok(())
    }

    pub fn skip_loose_edge(&mut self, place: Place) {
        self.loose_edges.get_or_insert((place, 0)).1 += 1;
    }

    /// The place and words of a warning, if any were skipped.
    pub fn loose_edges(&self) -> Option<(Place, String)> {
        let (place, count) = self.loose_edges?;
        let more =
            if count > 1 { format!(", and {} more like it", count - 1) } else { String::new() };
        Some((place, format!("skipped a face of two corners, which is a loose edge{more}")))
    }

    /// The triangles that cover each face. Its vertices must exist and be finite.
    pub fn triangulate(mut self, vertices: &Vertices) -> Result<Vec<[u32; 3]>, (Place, Problem)> {
        let mut triangulator = Triangulator::default();
        for (first, count, place) in self.polygons {
            let fan = &mut self.triangles[first as usize..][..count as usize];
            triangulator.mend(fan, vertices).map_err(|problem| (place, problem))?;
        }
        Ok(self.triangles)
    }
}
