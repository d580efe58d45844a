//! The server as a real process on loopback.

mod access;
mod binary;
mod casts;
mod client;
mod costly;
mod docs;
mod games;
mod limits;
#[cfg(unix)]
mod load;
mod options;
mod process;
mod scenes;

#[cfg(target_os = "linux")]
mod faults;
#[cfg(target_os = "linux")]
#[path = "../../../../tests/driver/loader.rs"]
mod loader;

use planecast::Ray;
use serde_json::{Value, json};

const SQUARE: &str = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n";
const GROUND: &str = "/v1/plane?plane=0,0,1,0";

/// Rays that fall onto z = 0 from `height`, `height` + 1 and so on.
fn falling(height: usize, len: usize) -> Vec<Ray> {
    (height..height + len).map(|z| Ray::new([0.25, 0.5, z as f32], [0.0, 0.0, -1.0])).collect()
}

fn heights(height: usize, len: usize) -> Vec<f32> {
    (height..height + len).map(|z| z as f32).collect()
}

/// Squares at z = 0, −1 and so on, each a mesh of its own.
fn stack(layers: i32) -> Value {
    let layer = |index: i32| {
        json!({"type": "mesh", "position": [0, 0, -index], "layers": 1 << (index % 8),
               "vertices": [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]],
               "triangles": [[0, 1, 2], [0, 2, 3]]})
    };
    json!({"shapes": Vec::from_iter((0..layers).map(layer))})
}

/// So many rays that fall onto a [`stack`], in few bytes.
fn fan(origins: usize, directions: usize) -> Value {
    json!({"origins": vec![[0.25, 0.5, 1.0]; origins], "directions": vec![[0, 0, -1]; directions]})
}
