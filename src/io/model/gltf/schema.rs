//! The part of glTF's JSON that decides where triangles are.
//!
//! The gltf crate's own root rounds nodes to f32, which loses map coordinates, and refuses a file
//! for a fault in a material or an animation. It also drops the extensions for compression. So all but
//! accessors and buffers is declared here.

use std::collections::BTreeMap;

use gltf::json::mesh::{Mode, MorphTarget, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Buffer, Index};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::geometry::double::Vector;
use crate::io::error::Problem;

/// What says whether the rest may be read.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a glTF object")]
pub struct Preamble<'a> {
    pub asset: Asset,
    #[serde(default)]
    pub extensions_required: Vec<String>,
    #[serde(borrow)]
    pub nodes: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Asset {
    pub version: String,
    pub min_version: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Root {
    pub accessors: Vec<Accessor>,
    pub buffers: Vec<Buffer>,
    pub buffer_views: Vec<View>,
    pub extensions: RootExtensions,
    pub meshes: Vec<Mesh>,
    pub nodes: Vec<Node>,
    pub scene: Option<usize>,
    pub scenes: Vec<Scene>,
    pub skins: Vec<Skin>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RootExtensions {
    #[serde(rename = "CESIUM_RTC")]
    pub rtc: Option<RelativeToCentre>,
}

#[derive(Deserialize)]
pub struct RelativeToCentre {
    /// In the Earth's frame, whose z is up.
    pub center: [f64; 3],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    pub buffer: usize,
    pub byte_offset: Option<u64>,
    pub byte_length: u64,
    pub byte_stride: Option<usize>,
    #[serde(default, deserialize_with = "or_default")]
    pub extensions: ViewExtensions,
}

#[derive(Default, Deserialize)]
pub struct ViewExtensions {
    #[serde(rename = "KHR_meshopt_compression", alias = "EXT_meshopt_compression")]
    pub meshopt: Option<Meshopt>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Meshopt {
    pub buffer: usize,
    pub byte_offset: Option<u64>,
    pub byte_length: u64,
    pub byte_stride: usize,
    pub count: usize,
    pub mode: String,
    pub filter: Option<String>,
}

#[derive(Deserialize)]
pub struct Mesh {
    pub primitives: Vec<Primitive>,
    pub weights: Option<Vec<f32>>,
}

#[derive(Deserialize)]
pub struct Primitive {
    pub attributes: BTreeMap<Checked<Semantic>, Index<Accessor>>,
    pub indices: Option<Index<Accessor>>,
    #[serde(default)]
    pub mode: Checked<Mode>,
    pub targets: Option<Vec<MorphTarget>>,
    #[serde(default, deserialize_with = "or_default")]
    pub extensions: PrimitiveExtensions,
}

#[derive(Default, Deserialize)]
pub struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<Draco>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Draco {
    pub buffer_view: usize,
    /// Each one's id in the compressed data.
    pub attributes: BTreeMap<Checked<Semantic>, u32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scene {
    pub nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub name: Option<String>,
    pub children: Vec<usize>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    pub weights: Option<Vec<f32>>,
    pub matrix: Option<Box<[f64; 16]>>,
    pub translation: Option<Vector>,
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<Vector>,
    pub extensions: NodeExtensions,
}

#[derive(Default, Deserialize)]
pub struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
    #[serde(rename = "KHR_node_visibility")]
    pub visibility: Option<Visibility>,
}

#[derive(Deserialize)]
pub struct Instancing {
    pub attributes: InstanceAttributes,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub struct InstanceAttributes {
    pub translation: Option<Index<Accessor>>,
    pub rotation: Option<Index<Accessor>>,
    pub scale: Option<Index<Accessor>>,
}

#[derive(Deserialize)]
pub struct Visibility {
    pub visible: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Skin {
    pub joints: Vec<usize>,
    pub inverse_bind_matrices: Option<Index<Accessor>>,
}

/// Takes `null` for a key that is left out.
fn or_default<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(
    value: D,
) -> Result<T, D::Error> {
    Option::deserialize(value).map(Option::unwrap_or_default)
}

/// An item of one of the root's lists, which messages call a `kind`.
pub fn item<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T, Problem> {
    let count = list.len();
    list.get(index)
        .ok_or_else(|| format!("{kind} {index} is out of range; the file has {count}").into())
}

/// Puts an item's name before a problem that was found within it.
pub fn within(kind: &str, index: usize) -> impl Fn(Problem) -> Problem {
    move |problem| problem.reworded(|text| format!("{kind} {index}: {text}"))
}
