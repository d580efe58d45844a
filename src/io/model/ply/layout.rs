//! Where a PLY file keeps its positions and its faces' corners.

use serde_ply::{ElementDef, PropertyType, ScalarType};

use super::header::Header;
use super::rows::Role;
use crate::io::error::Problem;
use crate::io::input::Quota;
use crate::io::model::limits::check_limit;
use crate::io::model::statement::AXES;

pub(super) struct Layout {
    /// The numbers of the two elements. An empty model needs neither.
    pub vertex: Option<usize>,
    pub face: Option<usize>,
    pub vertex_count: usize,
    /// Whether f32 would round a position.
    pub is_double: bool,
    /// By element and property.
    pub roles: Vec<Vec<Role>>,
}

impl Layout {
    pub fn new(Header { elements, is_text, .. }: &Header, quota: Quota) -> Result<Self, Problem> {
        let find = |name| elements.iter().position(|it| it.name == name && it.count > 0);
        let (vertex, face) = (find("vertex"), find("face"));
        if face.is_none() && find("tristrips").is_some() {
            return Err("element \"tristrips\" is not supported; export the mesh with faces".into());
        }
        if face.is_none() && elements.iter().any(|it| it.count > 0) {
            return Err("the file has no element \"face\"; make a mesh of the point cloud".into());
        }
        let vertex_count = vertex.map_or(0, |index| elements[index].count);
        check_limit(vertex_count, quota.most_vertices(), "vertices")?;

        let ignored = |element: &ElementDef| vec![Role::Ignored; element.properties.len()];
        let (mut roles, mut is_double): (Vec<_>, _) =
            (elements.iter().map(ignored).collect(), *is_text);
        if let Some(vertex) = vertex {
            for (axis, name) in AXES.into_iter().enumerate() {
                let Some((at, &PropertyType::Scalar(scalar))) =
                    property(&elements[vertex], &[name])
                else {
                    return Err(
                        format!("element \"vertex\" needs a scalar property {name:?}").into()
                    );
                };
                roles[vertex][at] = Role::Axis(axis);
                is_double |= matches!(scalar, ScalarType::F64 | ScalarType::I32 | ScalarType::U32);
            }
        }
        if let Some(face) = face {
            let names = ["vertex_indices", "vertex_index"];
            let Some((at, PropertyType::List { .. })) = property(&elements[face], &names) else {
                return Err("element \"face\" needs a list property \"vertex_indices\"".into());
            };
            roles[face][at] = Role::Corners;
        }
        Ok(Self { vertex, face, vertex_count, is_double, roles })
    }
}

fn property<'a>(element: &'a ElementDef, names: &[&str]) -> Option<(usize, &'a PropertyType)> {
    let at = element.properties.iter().position(|it| names.contains(&it.name.as_str()))?;
    Some((at, &element.properties[at].property_type))
}
