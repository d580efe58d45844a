//! A file's faces, as they are read. They are kept as fans until all their vertices are known.

use super::effort::Effort;
use super::limits::check_limit;
use super::polygon::Triangulator;
use super::skipped::Skipped;
use crate::io::error::Problem;
use crate::io::input::Quota;
use crate::io::memory::reserve;
use crate::world::vertices::Vertices;

/// Between two looks at the token.
const TRIANGLES_AT_A_STRETCH: u32 = 1 << 14;

/// A face's line, or its number in a file without lines.
type Place = u64;

/// The vertex that a number names, in a format that counts from 0.
#[inline]
pub fn check_corner(index: f64, vertices: usize) -> Result<u32, Problem> {
    if f64::from(index as u32) != index || index as usize >= vertices {
        let problem = format!("is out of range; the file has {vertices} vertices, from 0");
        return Err(format!("vertex index {index} {problem}").into());
    }
    Ok(index as u32)
}

#[derive(Default)]
pub struct Faces {
    triangles: Vec<[u32; 3]>,
    /// The first triangle, number of triangles and place of each face with more than one.
    polygons: Vec<(u32, u32, Place)>,
    loose_edges: Skipped,
    quota: Quota,
}

impl Faces {
    pub fn within(quota: &Quota) -> Self {
        Self { quota: quota.clone(), ..Self::default() }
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
        reserve(&mut self.triangles, count)?;
        if count > 1 {
            reserve(&mut self.polygons, 1)?;
            self.polygons.push((first as u32, count as u32, place));
        }
        self.triangles.extend(corners[1..].windows(2).map(|edge| [corners[0], edge[0], edge[1]]));
        Ok(())
    }

    /// Skips a face of two corners, which is a loose edge.
    #[inline]
    pub fn push_or_skip(&mut self, corners: &[u32], place: Place) -> Result<(), Problem> {
        if corners.len() == 2 {
            self.loose_edges.add(place);
            return Ok(());
        }
        self.push(corners, place)
    }

    /// Every second triangle is turned, so that all face the same way.
    pub fn push_strip(&mut self, corners: &[u32], place: Place) -> Result<(), Problem> {
        corners.windows(3).enumerate().try_for_each(|(index, it)| {
            self.push(&[it[0], it[1 + index % 2], it[2 - index % 2]], place)
        })
    }

    /// The place and words of a warning, if any were skipped.
    pub fn loose_edges(&self) -> Option<(Place, String)> {
        self.loose_edges.doubt("a face of two corners, which is a loose edge")
    }

    /// The triangles that cover each face. Its vertices must exist and be finite.
    pub fn triangulate(mut self, vertices: &Vertices) -> Result<Vec<[u32; 3]>, (Place, Problem)> {
        let (mut triangulator, effort) = (Triangulator::default(), Effort::new(self.quota.stop()));
        let mut next_look = 0;
        for (first, count, place) in self.polygons {
            if first >= next_look {
                effort.stop.check().map_err(|it| (place, it.into()))?;
                next_look = first + TRIANGLES_AT_A_STRETCH;
            }
            let fan = &mut self.triangles[first as usize..][..count as usize];
            triangulator.mend(fan, vertices, &effort).map_err(|problem| (place, problem))?;
        }
        Ok(self.triangles)
    }
}
