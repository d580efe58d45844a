//! A primitive with `KHR_draco_mesh_compression`, whose accessors only describe what it decodes to.

use std::collections::HashMap;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder};
use gltf::json::Index;
use gltf::json::mesh::Semantic;
use gltf::json::validation::Checked::Valid;

use super::accessor::{Accessor, Accessors};
use super::schema::{Draco, Primitive};
use crate::io::error::Problem;
use crate::io::memory::check_room;
use crate::io::model::cached;
use crate::io::model::limits::{STEPS_FOR_A_TRIANGLE, most_decoded_bytes};
use crate::io::text::shortened;

const EXCESS: &str =
    "its Draco data holds far more than its triangles use; export it without compression";

pub struct Decoded {
    mesh: Mesh,
    /// The id of each attribute that places a vertex, by its accessor.
    ids: HashMap<usize, u32>,
    /// By id, whether each has integers, and its values for each vertex.
    attributes: HashMap<u32, (bool, Vec<f32>)>,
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
        accessors
            .effort
            .spend(bytes.len().saturating_add(draco.attributes.len()).saturating_mul(4), EXCESS)?;
        let (mut source, mut mesh) = (DecoderBuffer::new(bytes).with_limits(limits), Mesh::new());
        MeshDecoder::new().decode(&mut source, &mut mesh).map_err(|error| match error.kind() {
            ErrorKind::LimitExceeded => {
                damaged(&format!("it holds more than the {triangles} triangles of its accessors"))
            }
            _ => damaged(&shortened(error.message())),
        })?;

        accessors.effort.earn(mesh.num_faces(), STEPS_FOR_A_TRIANGLE);
        let points = mesh.num_points();
        accessors
            .effort
            .spend(points.saturating_mul(4 * mesh.num_attributes() as usize), EXCESS)?;

        let (mut ids, mut attributes) = (HashMap::new(), HashMap::new());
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
            ids.entry(accessor.value()).or_insert(id);
            cached(&mut attributes, id, || {
                accessors.effort.stop.check()?;
                check_room(points.saturating_mul(components * size_of::<f32>()))?;
                Ok::<_, Problem>((has_integers, attribute.read_f32s(points, components)))
            })?;
        }
        Ok(Self { mesh, ids, attributes })
    }

    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [u32; 3]> {
        self.mesh.faces().iter().map(|face| face.map(|point| point.0))
    }

    /// `None` if the accessor's values are not among these.
    pub fn open<const N: usize>(
        &self,
        index: Index<gltf::json::Accessor>,
        accessors: &Accessors<'_>,
    ) -> Option<Result<Accessor<'_, N>, Problem>> {
        let (has_integers, values) = &self.attributes[self.ids.get(&index.value())?];
        Some(accessors.open_decoded(index, values, *has_integers))
    }
}

pub fn damaged(why: &str) -> Problem {
    format!("its Draco data is damaged: {why}; export the model again").into()
}
