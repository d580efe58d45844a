//! What it costs to load one mesh from each binary format, BVH included, and one ten times its size.
//!
//! Each load runs in a process of its own, so that its peak memory is its own. That needs Linux.

use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use planecast::Mesh;
use planecast::bench::closed_mesh;
use planecast::io::{Input, Reader};
use serde_json::json;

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
    if let [flag, path] = &arguments[..]
        && flag == "--load"
    {
        return load(path);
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
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    let json = json.to_string().into_bytes().into();
    gltf::Glb { header, json, bin: Some(buffer.into()) }.to_vec().unwrap()
}
