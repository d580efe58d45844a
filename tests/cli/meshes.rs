//! Meshes, inline and from files.

use serde_json::{Value, json};

use crate::folder::{BACKENDS, Folder};
use crate::script::{PROBE, cast, quad};

fn mesh(vertices: Value, triangles: Value) -> Value {
    json!({"type": "mesh", "vertices": vertices, "triangles": triangles})
}

#[test]
fn a_shared_edge_is_hit_once() {
    cast("--query all")
        .scene(&[quad(5.0, json!({}))])
        .rays("0,0,0,0,0,1 0.25,0.25,0,0,0,1 -0.5,-0.5,10,0,0,-1")
        .gives("ray,t", "0,5 1,5 2,5");
    let floor =
        mesh(json!([[2, 3, 0], [2, 3, 6], [8, 3, 6], [8, 3, 0]]), json!([[0, 1, 3], [1, 2, 3]]));
    cast("").scene(&[floor]).rays("5,7,3,0,-1,0 3.5,-1,4.5,0,1,0 2,7,3,3,-4,0").gives("t", "4 4 5");
}

#[test]
fn a_closed_mesh_is_left_once_through_every_vertex_and_edge() {
    let corners: [[f32; 3]; 6] =
        [[2., 0., 0.], [-2., 0., 0.], [0., 2., 0.], [0., -2., 0.], [0., 0., 2.], [0., 0., -2.]];
    let faces =
        [[0, 2, 4], [2, 1, 4], [1, 3, 4], [3, 0, 4], [2, 0, 5], [1, 2, 5], [3, 1, 5], [0, 3, 5]];
    // A corner paired with itself is a vertex, and with any but its opposite an edge.
    let pairs = (0..6).flat_map(|a| (a..6).map(move |b| (a, b))).filter(|&(a, b)| a ^ b != 1);
    let (mut rays, mut rows) = (String::new(), String::new());
    for origin @ [ox, oy, oz] in [[0.0; 3], [0.25, -0.5, 0.125]] {
        for (a, b) in pairs.clone() {
            let [x, y, z] = [0, 1, 2].map(|i| corners[a][i].midpoint(corners[b][i]) - origin[i]);
            rays += &format!("{ox},{oy},{oz},{x},{y},{z} ");
            rows += &format!("{},0 ", x.hypot(y).hypot(z));
        }
    }
    let octahedron = mesh(json!(corners), json!(faces));
    cast("--query all").scene(&[octahedron]).rays(&rays).gives("t,front", &rows);
}

#[test]
fn no_epsilon_loses_a_small_triangle() {
    let tiny = |side: f64, z: i32| {
        mesh(json!([[0, 0, z], [side, 0, z], [0, side, z]]), json!([[0, 1, 2]]))
    };
    cast("")
        .scene(&[tiny(6e-5, 0), tiny(-8e-8, 1)])
        .rays("1.5e-5,3e-5,-2,0,0,1 -2e-8,-4e-8,-2,0,0,1 4e-5,4e-5,-2,0,0,1")
        .gives("shape,t,u,v", "0,2,0.25,0.5 1,3,0.25,0.5 ,,,");
}

#[test]
fn coplanar_triangles_are_all_kept() {
    let doubled = quad(5.0, json!({"triangles": [[0, 1, 2], [0, 2, 3], [0, 1, 2], [0, 2, 3]]}));
    cast("--query all")
        .scene(&[doubled, quad(5.0, json!({}))])
        .rays(PROBE)
        .gives("shape,primitive,t", "0,0,5 0,2,5 1,0,5");
}

#[test]
fn a_mesh_file_is_a_scene_or_is_found_beside_one() {
    let folder = Folder::new()
        .with("level/parts/wall.obj", "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nf 1 2 3 4\n")
        .with(
            "level/scene.json",
            r#"{"shapes": [{"type": "mesh", "path": "parts/wall.obj", "position": [0, 0, 7]}]}"#,
        )
        .with("rays.csv", "0.5,1.5,-1,0,0,1");
    for backend in BACKENDS {
        for (scene, t) in [("level/scene.json", "8"), ("level/parts/wall.obj", "1")] {
            let line = format!("cast --scene {scene} --rays rays.csv --backend {backend}");
            let outcome = folder.run(&line).ends(0, &[]);
            assert_eq!(outcome.columns("t,primitive,u,v,front"), [[t, "1", "0.25", "0.5", "0"]]);
        }
    }
}
