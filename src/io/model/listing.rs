//! The vertices and faces of a text format that lists them line by line.

use std::io::Read;

use super::faces::Faces;
use super::limits::check_limit;
use super::statement::{AXES, push_vertex};
use crate::geometry::double::Vector;
use crate::io::error::{Error, Problem};
use crate::io::input::Quota;
use crate::io::memory::reserve;
use crate::io::text::Lines;
use crate::io::warning::Warning;
use crate::world::vertices::{Vertices, non_finite_axis};

#[derive(Default)]
pub struct Listing {
    vertices: Vec<Vector>,
    /// The index and line of each vertex that no face may use.
    non_finite: Vec<(u32, u64)>,
    pub faces: Faces,
    quota: Quota,
}

impl Listing {
    pub fn within(quota: &Quota) -> Self {
        Self { faces: Faces::within(quota), quota: quota.clone(), ..Self::default() }
    }

    pub fn vertex_count(&self) -> usize {
        self.vertices.len()
    }

    #[inline]
    pub fn push_vertex(&mut self, vertex: Vector, line: u64) -> Result<(), Problem> {
        check_limit(self.vertices.len() + 1, self.quota.most_vertices(), "vertices")?;
        let index = push_vertex(&mut self.vertices, vertex)?;
        if non_finite_axis(vertex).is_some() {
            reserve(&mut self.non_finite, 1)?;
            self.non_finite.push((index, line));
        }
        Ok(())
    }

    /// The vertices and triangles. Every face's vertices must exist.
    pub fn finish(
        self,
        lines: &Lines<impl Read>,
        warnings: &mut Vec<Warning>,
    ) -> Result<(Vertices, Vec<[u32; 3]>), Error> {
        let Self { vertices, non_finite, faces, quota } = self;
        let mut vertices = Vertices::Double(vertices);
        let in_use = vertices.clear_non_finite(faces.triangles(), quota.stop());
        if let Some(index) = in_use.map_err(|it| lines.refuse(it))? {
            let (_, line) = non_finite[non_finite.partition_point(|&(other, _)| other < index)];
            let axis = AXES[non_finite_axis(vertices.get(index)).unwrap_or(0)];
            let problem = format!(
                "the vertex's {axis} is not a finite number, and a face uses it; correct it or \
                 remove the face"
            );
            return Err(lines.refuse_line(line, problem));
        }
        warnings.extend(faces.loose_edges().map(|(line, doubt)| lines.warning_at(line, doubt)));
        let triangles =
            faces.triangulate(&vertices).map_err(|(line, it)| lines.refuse_line(line, it))?;
        Ok((vertices, triangles))
    }
}
