//! A primitive with `KHR_draco_mesh_compression`, whose accessors only describe what it decodes to.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder};
use gltf::json::Index;
use gltf::json::mesh::Semantic;
use gltf::json::validation::Checked::Valid;

use super::accessor::{Accessor, Accessors};
use super::schema::{Draco, Primitive};
use crate::io::error::Problem;
use crate::io::model::limits::most_decoded_bytes;
use crate::io::text::shortened;

pub struct Decoded {
    mesh: Mesh,
    /// The attributes that place a vertex: each one's accessor, whether it has integers, and its
    /// values for each vertex.
    attributes: Vec<(Index<gltf::json::Accessor>, bool, Vec<f32>)>,
}

impl Decoded {
    /// Refuses more `triangles` than the accessors claim, since those were counted against the limit.
    pub fn new(
        primitive: &Primitive,
        draco: &Draco,
        triangles: usize,
        accessors: &Accessors<'_>,
    ) -> Result<Self, Problem> {
        let limits = DecodeLimits::default()
            .with_max_faces(triangles as u64)
            .with_max_decoded_bytes(most_decoded_bytes(triangles) as u64);
        let (bytes, _) = accessors.views.get(draco.buffer_view)?;
        let (mut source, mut mesh) = (DecoderBuffer::new(bytes).with_limits(limits), Mesh::new());
        MeshDecoder::new().decode(&mut source, &mut mesh).map_err(|error| match error.kind() {
            ErrorKind::LimitExceeded => {
                damaged(&format!("it holds more than the {triangles} triangles of its accessors"))
            }
            _ => damaged(&shortened(error.message())),
        })?;

        let mut attributes = Vec::new();
        for (semantic, &id) in &draco.attributes {
            let components = match semantic {
                Valid(Semantic::Positions) => 3,
                Valid(Semantic::Joints(_) | Semantic::Weights(_)) => 4,
                _ => continue,
            };
            let Some(&accessor) = primitive.attributes.get(semantic) else { continue };
            let attribute = mesh.attribute_by_unique_id(id);
            let attribute = attribute.filter(|it| usize::from(it.num_components()) == components);
            let attribute = attribute.ok_or_else(|| {
                damaged(&format!("it has no attribute {id} of {components} numbers"))
            })?;
            let has_integers =
                !matches!(attribute.data_type(), DataType::Float32 | DataType::Float64);
            attributes.push((
                accessor,
                has_integers,
                attribute.read_f32s(mesh.num_points(), components),
            ));
        }
        Ok(Self { mesh, attributes })
    }

    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        self.mesh.faces().iter().map(|face| face.map(|point| point.0))
    }

    /// `None` if the accessor's values are not among these.
    pub fn open<const N: usize>(
        &self,
        index: Index<gltf::json::Accessor>,
        accessors: &Accessors<'_>,
    ) -> Option<Result<Accessor<'_, N>, Problem>> {
        let (_, has_integers, values) = self.attributes.iter().find(|it| it.0 == index)?;
        Some(accessors.open_decoded(index, values, *has_integers))
    }
}

pub fn damaged(why: &str) -> Problem {
    format!("its Draco data is damaged: {why}; export the model again").into()
}
