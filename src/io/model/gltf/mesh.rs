//! A mesh's primitives, as one surface.

use gltf::accessor::DataType;
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked::{Invalid, Valid};
use gltf::json::{self, Index};

use super::accessor::{Accessor, Accessors};
use super::draco::{self, Decoded};
use super::pose::{Deformation, Pose};
use super::schema::{self, Draco, within};
use crate::io::error::Problem;
use crate::io::memory::{reserve, reserve_vertices};
use crate::io::model::limits::STEPS_FOR_A_TRIANGLE;
use crate::world::surface::Surface;
use crate::world::vertices::{Vertices, compact, non_finite_axis};

/// The primitives that have triangles, each with its number. Their sizes are checked, but nothing
/// has been allocated for them.
pub struct Mesh<'a> {
    primitives: Vec<(usize, Primitive<'a>)>,
    pub triangle_count: usize,
    pub has_joints: bool,
}

struct Primitive<'a> {
    json: &'a schema::Primitive,
    source: Source<'a>,
    /// With Draco, the most that it may decode to.
    triangle_count: usize,
}

#[allow(clippy::large_enum_variant, reason = "the large one is the usual one")]
enum Source<'a> {
    Plain { mode: Mode, positions: Accessor<'a, 3>, indices: Option<Accessor<'a, 1>> },
    Draco { draco: &'a Draco, positions: Index<json::Accessor> },
}

impl<'a> Mesh<'a> {
    pub fn open(json: &'a schema::Mesh, accessors: &'a Accessors<'a>) -> Result<Self, Problem> {
        let mut mesh = Self { primitives: Vec::new(), triangle_count: 0, has_joints: false };
        for (index, json) in json.primitives.iter().enumerate() {
            let primitive = Primitive::open(json, accessors).map_err(within("primitive", index))?;
            if let Some(primitive) = primitive.filter(|it| it.triangle_count > 0) {
                mesh.triangle_count = mesh.triangle_count.saturating_add(primitive.triangle_count);
                mesh.has_joints |= json.attributes.contains_key(&Valid(Semantic::Joints(0)));
                mesh.primitives.push((index, primitive));
            }
        }
        Ok(mesh)
    }

    /// Its vertices and triangles. Nothing vouches for a compressed primitive's until it is decoded.
    pub fn certain_size(&self) -> [usize; 2] {
        let (mut vertex_count, mut triangle_count) = (0, 0);
        for (_, primitive) in &self.primitives {
            if let Source::Plain { positions, .. } = &primitive.source {
                vertex_count += positions.count.min(3 * primitive.triangle_count);
                triangle_count += primitive.triangle_count;
            }
        }
        [vertex_count, triangle_count]
    }

    pub fn surface(&self, pose: Pose<'_>, accessors: &Accessors<'_>) -> Result<Surface, Problem> {
        let [vertex_count, triangle_count] = self.certain_size();
        // A skin takes its vertices into the world, which may be a map.
        let mut vertices = Vertices::with_capacity(pose.joints.is_some(), vertex_count);
        let mut triangles = Vec::with_capacity(triangle_count);
        for (index, primitive) in &self.primitives {
            let appended = primitive.append(pose, accessors, &mut vertices, &mut triangles);
            appended.map_err(within("primitive", *index))?;
        }
        // The front stays outside, as it does under a node that mirrors.
        if pose.joints.is_some_and(|joints| joints.are_mirrored) {
            triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
        }
        Ok(Surface::until(vertices, triangles, accessors.effort.stop)?)
    }
}

impl<'a> Primitive<'a> {
    /// `None` for what a viewer draws no triangle of.
    fn open(
        json: &'a schema::Primitive,
        accessors: &'a Accessors<'a>,
    ) -> Result<Option<Self>, Problem> {
        let mode = match json.mode {
            Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)) => mode,
            Valid(_) => return Ok(None),
            Invalid => return Err("its `mode` must be from 0 to 6".into()),
        };
        let Some(&index) = json.attributes.get(&Valid(Semantic::Positions)) else {
            return Ok(None);
        };
        // A model that does not require Draco has plain accessors too, which lose nothing.
        let (source, corners) = match &json.extensions.draco {
            Some(draco) if accessors.json(index)?.buffer_view.is_none() => {
                let corners = accessors.json(json.indices.unwrap_or(index))?.count.0;
                let corners = usize::try_from(corners).unwrap_or(usize::MAX);
                (Source::Draco { draco, positions: index }, corners)
            }
            _ => {
                let positions = accessors.open(index)?;
                let indices = json.indices.map(|it| accessors.open(it)).transpose()?;
                check_plain(&positions, indices.as_ref())?;
                let corners = indices.as_ref().map_or(positions.count, |it| it.count);
                (Source::Plain { mode, positions, indices }, corners)
            }
        };
        let triangle_count = match mode {
            Mode::Triangles if corners.is_multiple_of(3) => corners / 3,
            Mode::Triangles => {
                return Err(format!("{corners} corners are not whole triangles").into());
            }
            _ => corners.saturating_sub(2),
        };
        Ok(Some(Self { json, source, triangle_count }))
    }

    fn append(
        &self,
        pose: Pose<'_>,
        accessors: &Accessors<'_>,
        vertices: &mut Vertices,
        triangles: &mut Vec<[u32; 3]>,
    ) -> Result<(), Problem> {
        let (start, stop) = (triangles.len(), accessors.effort.stop);
        let (decoded, decoded_positions);
        let (positions, decoded) = match self.source {
            Source::Plain { mode, ref positions, ref indices } => {
                accessors.effort.earn(self.triangle_count, STEPS_FOR_A_TRIANGLE);
                reserve(triangles, self.triangle_count)?;
                for run in stop.ranges(self.triangle_count) {
                    triangles.extend(run?.map(|it| triangle(mode, indices.as_ref(), it)));
                }
                (positions, None)
            }
            Source::Draco { draco, positions } => {
                decoded = Decoded::new(self.json, draco, self.triangle_count, accessors)?;
                reserve(triangles, decoded.triangles().len())?;
                triangles.extend(decoded.triangles());
                let opened = decoded.open(positions, accessors);
                decoded_positions =
                    opened.ok_or_else(|| draco::damaged("it has no positions"))??;
                (&decoded_positions, Some(&decoded))
            }
        };
        let count = positions.count;
        let corners = triangles[start..].as_flattened_mut();
        if let Some(at) = stop.position(corners, |&index| index as usize >= count)? {
            let (triangle, index) = (at / 3, corners[at]);
            let problem =
                format!("vertex index {index} is out of range; there are {count} vertices");
            return Err(format!("triangle {triangle}: {problem}").into());
        }

        // Many primitives may each use a little of one long list.
        let used = (count > corners.len()).then(|| compact(corners, stop)).transpose()?;
        let source = |index: usize| used.as_ref().map_or(index, |used| used[index] as usize);
        let len = used.as_ref().map_or(count, Vec::len);
        reserve_vertices(vertices, len)?;
        let deformation = Deformation::new(self.json, [count, len], pose, accessors, decoded)?;
        let (first, mut non_finite) = (vertices.len() as u32, Vec::new());
        for index in 0..len {
            stop.check_at(index)?;
            let mut vertex = positions.get(source(index));
            if let Some(deformation) = &deformation {
                // One vertex may have hundreds of influences.
                stop.check()?;
                vertex = deformation.apply(source(index), vertex)?;
            }
            if non_finite_axis(vertex).is_some() {
                non_finite.push(index as u32);
                vertex = [0.0; 3];
            }
            vertices.push(vertex);
        }
        for (at, corner) in corners.iter_mut().enumerate() {
            stop.check_at(at)?;
            if non_finite.binary_search(corner).is_ok() {
                let index = source(*corner as usize);
                return Err(format!("vertex {index} is not finite, and a triangle uses it").into());
            }
            *corner += first;
        }
        Ok(())
    }
}

fn check_plain(
    positions: &Accessor<'_, 3>,
    indices: Option<&Accessor<'_, 1>>,
) -> Result<(), Problem> {
    if !positions.has_data() || indices.is_some_and(|it| !it.has_data()) {
        return Err(
            "its accessors have no `bufferView`; export the model without compression".into()
        );
    }
    let is_unsigned = |it| matches!(it, DataType::U8 | DataType::U16 | DataType::U32);
    if indices.is_some_and(|it| !is_unsigned(it.data_type)) {
        return Err("its indices must be unsigned integers".into());
    }
    Ok(())
}

#[inline]
fn triangle(mode: Mode, indices: Option<&Accessor<'_, 1>>, index: usize) -> [u32; 3] {
    let corners = match mode {
        Mode::TriangleStrip => [index, index + 1 + index % 2, index + 2 - index % 2],
        Mode::TriangleFan => [index + 1, index + 2, 0],
        _ => [3 * index, 3 * index + 1, 3 * index + 2],
    };
    corners.map(|at| indices.map_or(at as u32, |it| it.get(at)[0] as u32))
}
