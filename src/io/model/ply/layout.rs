//! Where a PLY file keeps its positions and its faces' corners.

use super::header::{Element, Format, Header, Property};
use super::row::Role;
use crate::io::error::Problem;
use crate::io::input::Quota;
use crate::io::model::limits::check_limit;
use crate::io::model::statement::AXES;

pub(super) struct Layout {
    /// The numbers of the elements that are read. An empty model needs none.
    pub vertex: Option<usize>,
    pub face: Option<usize>,
    pub strips: Option<usize>,
    pub vertex_count: usize,
    /// Whether f32 would round a position.
    pub is_double: bool,
    /// By element and property.
    pub roles: Vec<Vec<Role>>,
}

impl Layout {
    pub fn new(Header { elements, format, .. }: &Header, quota: &Quota) -> Result<Self, Problem> {
        let find = |name| elements.iter().position(|it| it.name == name && it.count > 0);
        let (vertex, face, strips) = (find("vertex"), find("face"), find("tristrips"));
        if face.or(strips).is_none() && elements.iter().any(|it| it.count > 0) {
            return Err("the file has no element \"face\"; make a mesh of the point cloud".into());
        }
        let vertex_count = vertex.map_or(0, |index| elements[index].count);
        let vertex_count = usize::try_from(vertex_count).unwrap_or(usize::MAX);
        check_limit(vertex_count, quota.most_vertices(), "vertices")?;

        let ignored = |element: &Element| vec![Role::Ignored; element.properties.len()];
        let (mut roles, mut is_double): (Vec<_>, _) =
            (elements.iter().map(ignored).collect(), *format == Format::Text);
        if let Some(vertex) = vertex {
            for (axis, name) in AXES.into_iter().enumerate() {
                let Some((at, Property { length: None, scalar, .. })) =
                    property(&elements[vertex], &[name])
                else {
                    return Err(
                        format!("element \"vertex\" needs a scalar property {name:?}").into()
                    );
                };
                roles[vertex][at] = Role::Axis(axis);
                is_double |= !scalar.fits_f32();
            }
        }
        for index in face.into_iter().chain(strips) {
            let (element, names) = (&elements[index], ["vertex_indices", "vertex_index"]);
            let Some((at, Property { length: Some(_), .. })) = property(element, &names) else {
                let name = &element.name;
                return Err(format!("element {name:?} needs a list property {:?}", names[0]).into());
            };
            roles[index][at] = Role::Corners;
        }
        Ok(Self { vertex, face, strips, vertex_count, is_double, roles })
    }
}

fn property<'a>(element: &'a Element, names: &[&str]) -> Option<(usize, &'a Property)> {
    element.properties.iter().enumerate().find(|(_, it)| names.contains(&it.name.as_str()))
}
