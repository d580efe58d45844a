//! What it costs to load one mesh from each binary format, BVH included, and one ten times its size.
//!
//! It also compares the time to decode Draco with the time to build the BVH. To do only that, for a
//! model of your own, pass `--draco FILE`.
//!
//! Each load runs in a process of its own, so that its peak memory is its own. That needs Linux.

use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use draco_core::{
    DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, MeshEncoder, PointAttribute,
};
use planecast::Mesh;
use planecast::bench::closed_mesh;
use planecast::io::{Input, Reader};
use serde_json::{Value, json};

const SIZES: [usize; 2] = [200_000, 2_000_000];
const ROUNDS: usize = 7;
/// STL is first, as the others are read against it.
const FORMATS: [(&str, Writer); 3] = [("stl", stl), ("glb", glb), ("ply", ply)];

type Writer = fn(&Mesh) -> Vec<u8>;

/// For each triangle.
#[derive(Clone, Copy)]
struct Cost {
    nanoseconds: f64,
    bytes: f64,
}

fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match &arguments[..] {
        [flag, path] if flag == "--load" => return load(path),
        [flag, path, ..] if flag == "--draco" => return compare_draco(&fs::read(path).unwrap()),
        _ => {}
    }
    // `cargo test --benches` passes no `--bench`, and only checks that this runs.
    let sizes = if arguments.iter().any(|it| it == "--bench") { SIZES } else { [200, 2000] };
    let [small, large] = sizes.map(measure);

    println!("format  triangles  ns each  bytes each  time against STL");
    for (size, costs) in [(sizes[0], small), (sizes[1], large)] {
        for ((format, _), Cost { nanoseconds, bytes }) in FORMATS.iter().zip(costs) {
            let ratio = nanoseconds / costs[0].nanoseconds;
            println!("{format:6} {size:10} {nanoseconds:8.0} {bytes:11.0} {ratio:17.2}");
        }
    }
    println!("\nAt ten times the triangles:");
    for (((format, _), small), large) in FORMATS.iter().zip(small).zip(large) {
        let (time, memory) = (large.nanoseconds / small.nanoseconds, large.bytes / small.bytes);
        println!(
            "{format}: {:.1} times the time, {:.1} times the memory",
            10.0 * time,
            10.0 * memory
        );
    }
    println!();
    for (vertices, triangles) in sizes.map(closed_mesh) {
        compare_draco(&draco(&Mesh::new(vertices, triangles).unwrap()));
    }
}

/// Decoding is what is left of a load once the BVH's time is taken off, so it includes the JSON.
fn compare_draco(glb: &[u8]) {
    let (mut load, mut build, mut triangles) = (f64::INFINITY, f64::INFINITY, 0);
    for _ in 0..ROUNDS {
        let start = Instant::now();
        let mesh = Reader::new().model(Input::new("mesh.glb", glb)).unwrap().to_mesh().unwrap();
        load = load.min(start.elapsed().as_secs_f64());
        let parts = (mesh.vertices().to_vec(), mesh.triangles().to_vec());
        let start = Instant::now();
        let built = Mesh::new(parts.0, parts.1).unwrap();
        build = build.min(start.elapsed().as_secs_f64());
        triangles = built.triangles().len();
    }
    let [decode, build] = [load - build, build].map(|it| 1e9 * it / triangles as f64);
    println!(
        "Draco, {triangles} triangles: {decode:.0} ns each to decode and {build:.0} to build on {} \
         threads, a ratio of {:.2}",
        rayon::current_num_threads(),
        decode / build
    );
}

/// The best of several rounds, in which the formats take turns so that they share any noise.
fn measure(triangles: usize) -> [Cost; 3] {
    let (folder, (vertices, triangles)) = (tempfile::tempdir().unwrap(), closed_mesh(triangles));
    let mesh = Mesh::new(vertices, triangles).unwrap();
    let paths = FORMATS.map(|(extension, write)| {
        let path = folder.path().join("mesh").with_extension(extension);
        fs::write(&path, write(&mesh)).unwrap();
        path
    });
    let rounds: Vec<_> = (0..ROUNDS).map(|_| paths.each_ref().map(|it| load_apart(it))).collect();
    std::array::from_fn(|format| {
        let costs = rounds.iter().map(|round| round[format]);
        costs.min_by(|a, b| a.nanoseconds.total_cmp(&b.nanoseconds)).unwrap()
    })
}

fn load_apart(path: &Path) -> Cost {
    let output =
        Command::new(env::current_exe().unwrap()).arg("--load").arg(path).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    let (nanoseconds, bytes) = text.trim().split_once(' ').unwrap();
    Cost { nanoseconds: nanoseconds.parse().unwrap(), bytes: bytes.parse().unwrap() }
}

fn load(path: &str) {
    let (before, start) = (peak_bytes(), Instant::now());
    let file = Reader::new().with_auto_origin().scene(Input::file(path)).unwrap();
    let (nanoseconds, count) = (start.elapsed().as_nanos() as f64, file.triangle_count() as f64);
    println!("{} {}", nanoseconds / count, (peak_bytes() - before) / count);
}

/// NaN where the system does not tell.
fn peak_bytes() -> f64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    line.and_then(|it| it.trim().parse().ok()).map_or(f64::NAN, |kib: f64| 1024.0 * kib)
}

fn floats(vertices: &[[f32; 3]]) -> impl Iterator<Item = u8> {
    vertices.as_flattened().iter().flat_map(|it| it.to_le_bytes())
}

fn words(words: &[u32]) -> impl Iterator<Item = u8> {
    words.iter().flat_map(|it| it.to_le_bytes())
}

fn stl(mesh: &Mesh) -> Vec<u8> {
    let mut bytes = vec![0; 80];
    bytes.extend(words(&[mesh.triangles().len() as u32]));
    for triangle in mesh.triangles() {
        let [a, b, c] = triangle.map(|index| mesh.vertices()[index as usize]);
        bytes.extend(floats(&[[0.0; 3], a, b, c]).chain([0, 0]));
    }
    bytes
}

fn ply(mesh: &Mesh) -> Vec<u8> {
    let header = format!(
        "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty float x\nproperty float y\n\
         property float z\nelement face {}\nproperty list uchar uint vertex_indices\nend_header\n",
        mesh.vertices().len(),
        mesh.triangles().len()
    );
    let faces = mesh.triangles().iter().flat_map(|it| [3].into_iter().chain(words(it)));
    header.bytes().chain(floats(mesh.vertices())).chain(faces).collect()
}

fn glb(mesh: &Mesh) -> Vec<u8> {
    let (vertices, corners) = (mesh.vertices(), mesh.triangles().as_flattened());
    let buffer: Vec<u8> = floats(vertices).chain(words(corners)).collect();
    let json = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "type": "VEC3", "componentType": 5126, "count": vertices.len()},
            {"bufferView": 0, "type": "SCALAR", "componentType": 5125, "count": corners.len(),
             "byteOffset": size_of_val(vertices)},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": buffer.len()}],
        "buffers": [{"byteLength": buffer.len()}],
    });
    container(&json, buffer)
}

/// With the quantisation and the speed that exporters choose by default.
fn draco(mesh: &Mesh) -> Vec<u8> {
    let (vertices, corners) = (mesh.vertices(), mesh.triangles().as_flattened());
    let (mut source, mut positions) = (draco_core::Mesh::new(), PointAttribute::new());
    positions.init(GeometryAttributeType::Position, 3, DataType::Float32, false, vertices.len());
    positions.buffer_mut().update_f32s_le(0, vertices.as_flattened());
    source.set_num_points(vertices.len());
    source.add_attribute(positions);
    source.set_num_faces(mesh.triangles().len());
    source.set_faces_from_flat_indices(corners);
    let (mut encoder, mut options) = (MeshEncoder::new(), EncoderOptions::new());
    let mut stream = EncoderBuffer::new();
    options.set_attribute_quantization(0, 14);
    options.set_compression_level(7);
    encoder.set_mesh(source);
    encoder.encode(&options, &mut stream).unwrap();

    let draco =
        json!({"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}});
    let json = json!({
        "asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "extensions": draco}]}],
        "accessors": [
            {"type": "VEC3", "componentType": 5126, "count": vertices.len()},
            {"type": "SCALAR", "componentType": 5125, "count": corners.len()},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": stream.data().len()}],
        "buffers": [{"byteLength": stream.data().len()}],
    });
    container(&json, stream.data().into())
}

fn container(json: &Value, buffer: Vec<u8>) -> Vec<u8> {
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    let json = json.to_string().into_bytes().into();
    gltf::Glb { header, json, bin: Some(buffer.into()) }.to_vec().unwrap()
}
