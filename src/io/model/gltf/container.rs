//! Takes the JSON out of a .gltf or .glb file, and refuses what cannot be read as a whole.

use std::borrow::Cow;
use std::io::Read;

use gltf::Glb;
use serde::de::IgnoredAny;

use super::schema::{Node, Preamble, Root};
use crate::io::error::{Error, Problem};
use crate::io::input::Quota;
use crate::io::json::Document;
use crate::io::memory::check_room;
use crate::io::model::limits::{MAX_NODES, check_limit};
use crate::io::stream::Stream;
use crate::io::text::excerpt;

/// The magic number, the version and the file's length.
const HEADER_BYTES: usize = 12;
/// In a list that grows, and with its place in the world.
const BYTES_FOR_A_NODE: usize = 2 * size_of::<Node>() + 256;

/// How the names begin of the extensions that are read, and of those that move no triangle.
const KNOWN_EXTENSIONS: [&str; 21] = [
    "CESIUM_RTC",
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_animation_",
    "KHR_blend",
    "KHR_interactivity",
    "KHR_lights_",
    "KHR_materials_",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_technique",
    "KHR_texture_",
    "KHR_xmp",
    "EXT_lights_",
    "EXT_texture_",
    "MSFT_packing_",
    "MSFT_texture_",
];

type Chunk<'a> = Cow<'a, [u8]>;

/// Returns the JSON, and a .glb's binary chunk, which stays in `bytes`.
pub fn open(
    mut input: Stream<impl Read>,
    bytes: &mut Vec<u8>,
) -> Result<(Root, Option<Chunk<'_>>), Error> {
    let (name, quota) = (input.name().to_owned(), input.quota.clone());
    let progress = input.progress().clone();
    if !input.head().starts_with(b"glTF") {
        let expected = "a glTF model is JSON, or is binary and begins with \"glTF\"";
        let document = Document::from_stream(input, expected)?;
        return Ok((parse(document, progress.bytes_read() as usize, &name, &quota)?, None));
    }
    read_binary(&mut input, bytes)?;
    let glb = Glb::from_slice(bytes).map_err(|error| {
        input.refuse(format!("the chunks from byte {HEADER_BYTES} are damaged: {error}"))
    })?;
    check_room(glb.json.len()).map_err(|it| input.refuse(it))?;
    Ok((parse(Document::new(name.clone(), &glb.json), glb.json.len(), &name, &quota)?, glb.bin))
}

fn read_binary(input: &mut Stream<impl Read>, bytes: &mut Vec<u8>) -> Result<(), Error> {
    let [_, version, length, ..] = *input.head().as_chunks().0 else {
        let size = input.head().len();
        return Err(input.refuse(format!("the file is truncated at byte {size}, in its header")));
    };
    let (version, length) = (u32::from_le_bytes(version), u64::from(u32::from_le_bytes(length)));
    if version != 2 {
        return Err(input.refuse(wrong_version(&version.to_string())));
    }
    let mut size = input.progress().total_bytes().unwrap_or(length);
    if size >= length {
        input.read_up_to(length, bytes)?;
        size = bytes.len() as u64;
    }
    if size < length {
        let problem = format!("the file is truncated at byte {size}; its header claims {length}");
        return Err(input.refuse(problem));
    }
    if bytes.len() < HEADER_BYTES {
        return Err(input.refuse(format!("the header is damaged: it claims {length} bytes")));
    }
    Ok(())
}

fn parse(document: Document, size: usize, name: &str, quota: &Quota) -> Result<Root, Error> {
    let go_on = || quota.stop().check().map_err(|it| Error::new(name, it));
    go_on()?;
    let nodes = check(&document.parse()?, MAX_NODES.min(quota.shapes));
    // The text is copied once, and a node takes much more than its text.
    let room = nodes.and_then(|nodes| {
        check_room(size.saturating_mul(2).saturating_add(nodes * BYTES_FOR_A_NODE))
    });
    room.map_err(|problem| Error::new(name, problem))?;
    go_on()?;
    let document = document.with_whole_numbers();
    go_on()?;
    document.parse()
}

/// Returns the number of nodes.
fn check(preamble: &Preamble<'_>, most_nodes: usize) -> Result<usize, Problem> {
    if preamble.asset.version.split('.').next() != Some("2") {
        return Err(wrong_version(&excerpt(preamble.asset.version.as_bytes())));
    }
    let is_later =
        |it: &&String| it.split('.').map(|it| it.parse().unwrap_or(0)).take(2).gt([2, 0]);
    if let Some(version) = preamble.asset.min_version.as_ref().filter(is_later) {
        let version = excerpt(version.as_bytes());
        return Err(format!("the model needs a reader of glTF {version}; export it as 2.0").into());
    }
    let is_known = |name: &&String| KNOWN_EXTENSIONS.iter().any(|it| name.starts_with(it));
    if let Some(name) = preamble.extensions_required.iter().find(|name| !is_known(name)) {
        let name = excerpt(name.as_bytes());
        let problem = "which is not supported; export the model without it";
        return Err(format!("the model requires the extension {name}, {problem}").into());
    }
    let nodes = preamble.nodes.and_then(|it| serde_json::from_str(it.get()).ok());
    let nodes = nodes.map_or(0, |it: Vec<IgnoredAny>| it.len());
    check_limit(nodes, most_nodes, "nodes").map(|()| nodes)
}

fn wrong_version(version: &str) -> Problem {
    format!("this is glTF version {version}; convert it to 2.0").into()
}
