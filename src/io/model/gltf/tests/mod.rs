mod compressed;
mod cost;
mod damage;
mod sample;

use sample::Sample;
use serde_json::{Value, json};

use crate::io::model::testing::{SQUARE, corners};
use crate::io::testing::in_memory;
use crate::io::{Reader, SceneFile};
use crate::{Geometry, ShapeId};

fn names(file: &SceneFile) -> Vec<Option<&str>> {
    file.scene().iter().map(|(id, _)| file.name(id)).collect()
}

fn stored_meshes(file: &SceneFile) -> usize {
    let addresses = file.scene().iter().map(|(_, shape)| match shape.geometry() {
        Geometry::Mesh(mesh, _) => mesh.vertices().as_ptr(),
        other => panic!("{other:?}"),
    });
    addresses.collect::<std::collections::HashSet<_>>().len()
}

#[test]
fn every_form_reads_alike() {
    let with_trimmings = Sample::square()
        .with("materials", json!([{"alphaMode": 7}]))
        .with("images", json!([{"uri": "/absent.png"}]))
        .with("buffers", json!([{"byteLength": 56}, {"byteLength": 9, "uri": "../unused.bin"}]));
    let sceneless = Sample::square().with("scene", Value::Null).with("scenes", json!([]));
    let later = Sample::square().with("asset", json!({"version": "2.1", "minVersion": "2.0"}));
    for sample in [Sample::square(), sample::quantised(), with_trimmings, sceneless, later] {
        assert_eq!(corners("m.glb", sample.glb()).unwrap(), SQUARE);
        assert_eq!(corners("m.GLTF", sample.gltf()).unwrap(), SQUARE);
    }
}

#[test]
fn primitives_follow_each_other_and_all_face_forwards() {
    let primitives = json!([
        {"attributes": {"POSITION": 0}, "mode": 1},
        {"attributes": {"POSITION": 0}, "mode": 6},
        {"attributes": {"POSITION": 0}, "mode": 5, "indices": 2},
        {"attributes": {"POSITION": 0}, "indices": 3},
    ]);
    let sample = Sample::square()
        .accessor("SCALAR", 5123, 4, &[0, 0, 1, 0, 3, 0, 2, 0])
        .accessor("SCALAR", 5125, 3, &[3, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0])
        .with("meshes/0/primitives", primitives);
    let [[a, b, c], [_, _, d]] = SQUARE;
    let expected = [[b, c, a], [c, d, a], [a, b, d], [b, c, d], [d, b, c]];
    assert_eq!(corners("m.glb", sample.glb()).unwrap(), expected);
}

#[test]
fn a_scene_of_lines_is_empty_with_a_warning() {
    let file = Sample::square().with("meshes/0/primitives/0/mode", json!(1)).scene();
    assert_eq!((file.scene().len(), file.bounds(), file.warnings().len()), (0, None, 1));
}

#[test]
fn the_default_scene_is_walked_depth_first() {
    let nodes = json!([
        {"name": "last", "mesh": 0},
        {"name": "first", "mesh": 0, "children": [4, 2, 6]},
        {"mesh": 0},
        {"name": "other scene", "mesh": 0},
        {"name": "empty", "children": [5]},
        {"name": "deep", "mesh": 0},
        {"name": "hidden", "mesh": 0, "extensions": {"KHR_node_visibility": {"visible": false}}},
    ]);
    let sample = Sample::square().with("nodes", nodes).with("scene", json!(1));
    let file = sample.with("scenes", json!([{"nodes": [3]}, {"nodes": [1, 0]}])).scene();
    assert_eq!(names(&file), [Some("first"), Some("deep"), None, Some("last")]);
    assert_eq!((file.triangle_count(), stored_meshes(&file)), (8, 1));
}

#[test]
fn a_parent_above_the_scenes_root_is_not_heeded() {
    let unused = json!({"mesh": 0, "children": [1], "translation": [0, 0, 9]});
    let nodes = json!([unused, {"mesh": 0, "translation": [0, 0, 1]}]);
    let file = Sample::square().with("nodes", nodes).with("scenes/0/nodes", json!([1])).scene();
    assert_eq!(file.bounds(), Some([[0.0, 0.0, 1.0], [1.5, 2.0, 1.0]]));
}

#[test]
fn an_integer_may_be_written_as_a_float() {
    for mut sample in compressed::samples().into_iter().chain([sample::skinned(), sample::sparse()])
    {
        let expected = corners("m.glb", sample.glb()).unwrap();
        for number in damage::numbers(&mut sample.json) {
            *number = json!(number.as_f64());
        }
        assert_eq!(corners("m.glb", sample.glb()).unwrap(), expected);
    }
}

#[test]
fn nodes_compose_in_f64_and_may_shear() {
    let (sine, cosine) = 22.5_f64.to_radians().sin_cos();
    let nodes = json!([
        {"children": [1], "matrix": [3,0,0,0, 0,1,0,0, 0,0,1,0, 431250.37,5412780.81,0,1]},
        {"mesh": 0, "translation": [0, 0.01, 0], "rotation": [0, 0, sine, cosine]},
    ]);
    let file = Sample::square().with("nodes", nodes).scene();
    let transform = file.scene().get(ShapeId::new(0)).unwrap().transform().unwrap();
    let [x, y, _] = file.origin().world_point(transform.position());
    assert!((x - 431_250.37).abs() < 1e-6 && (y - 5_412_780.82).abs() < 1e-6, "{x} {y}");
    let half = 0.5_f64.sqrt();
    assert_eq!(transform.matrix()[4..6], [(-3.0 * half) as f32, half as f32]);
    assert!((file.bounds().unwrap()[1][1] - (5_412_780.82 + 3.5 * half)).abs() < 1e-8);
}

#[test]
fn merging_keeps_a_mirrored_front_outside_and_far_vertices_apart() {
    let mirrored = Sample::square().with("nodes/0/scale", json!([-1, 1, 1]));
    let [first, _] = corners("m.glb", mirrored.glb()).unwrap()[..] else { panic!() };
    assert_eq!(first, [[0.0; 3], [-1.5, 2.0, 0.0], [-1.5, 0.0, 0.0]]);

    let far = Sample::square().with("nodes/0/translation", json!([0, 5_412_780.125, 0])).glb();
    let reader = Reader::new().with_origin(crate::Origin::new([0.0, 5_412_780.0, 0.0]).unwrap());
    let mesh = reader.model(in_memory("m.glb", &far)).unwrap().to_mesh().unwrap();
    assert_eq!(mesh.vertices()[0], [0.0, 0.125, 0.0]);
}

#[test]
fn sparse_values_morph_weights_and_skins_move_vertices() {
    let own_weights = sample::morphed().with("nodes/0/weights", json!([2]));
    for (sample, [low, high]) in [
        (sample::sparse(), [0.0, 4.0]),
        (sample::morphed(), [1.0, 1.0]),
        (own_weights, [4.0, 4.0]),
        (sample::skinned(), [0.0, 3.0]),
    ] {
        assert_eq!(sample.scene().bounds(), Some([[0.0, 0.0, low], [1.5, 2.0, high]]));
    }
}

#[test]
fn each_instance_is_a_shape_of_one_mesh() {
    let file = sample::instanced().with("nodes/0/name", json!("tile")).scene();
    assert_eq!((names(&file), stored_meshes(&file)), (vec![Some("tile"); 3], 1));
    assert_eq!(file.bounds(), Some([[0.0, 0.0, 2.0], [6.0, 8.0, 6.0]]));
}

#[test]
fn depth_does_not_overflow_the_stack() {
    let link = |index: usize| json!({"children": [index + 1], "translation": [0, 0, 0.5]});
    let nodes: Vec<Value> = (0..50_000).map(link).chain([json!({"mesh": 0})]).collect();
    let file = Sample::square().with("nodes", nodes.into()).scene();
    assert_eq!(file.bounds().unwrap()[0], [0.0, 0.0, 25_000.0]);
}

#[test]
fn joints_that_mirror_keep_the_front_outside() {
    let mirrored = sample::skinned().with("nodes/1/scale", json!([-1, 1, 1]));
    let [a, b, c] =
        corners("m.glb", sample::skinned().glb()).unwrap()[0].map(|[x, y, z]| [-x, y, z]);
    assert_eq!(corners("m.glb", mirrored.glb()).unwrap()[0], [a, c, b]);
}

#[test]
fn a_tile_is_turned_to_z_up_and_moved_to_its_centre() {
    let tile = Sample::square()
        .with("extensionsRequired", json!(["CESIUM_RTC"]))
        .with("extensions", json!({"CESIUM_RTC": {"center": [4e6, 600_000.25, 5e6]}}));
    let file = tile.scene();
    let bounds = [[4e6, 600_000.25, 5e6], [4_000_001.5, 600_000.25, 5_000_002.0]];
    assert_eq!((file.bounds(), file.warnings()), (Some(bounds), &[][..]));
}

#[test]
fn flattened_instances_share_a_copy_or_count_against_the_limit() {
    let turn = |index: usize| json!([index as f64 / 1000.0, 0.5, 0.25, 1]);
    let flat = |index| json!({"mesh": 0, "rotation": turn(index), "scale": [1, 1, 0]});
    let sceneless = Sample::square().with("scene", Value::Null).with("scenes", json!([]));
    let file = sceneless.clone().with("nodes", (0..9).map(flat).collect()).scene();
    let alone = sceneless.clone().with("nodes", json!([flat(0)])).scene();
    let stored = |file: &SceneFile| file.scene().store().meshes.packs;
    assert_eq!(stored(&file), stored(&alone));

    // Each is turned before it is flattened, so no two are alike.
    let (count, triangles) = (4097, 1 << 16);
    let turned = (0..count).map(|index| json!({"mesh": 0, "rotation": turn(index)}));
    let parent = json!({"scale": [1, 1, 0], "children": Vec::from_iter(0..count)});
    let sample = sceneless
        .with("nodes", turned.chain([parent]).collect())
        .accessor("SCALAR", 5121, 3 * triangles, &[0, 1, 2].repeat(triangles))
        .with("meshes/0/primitives/0/indices", json!(2));
    let error = Reader::new().scene(in_memory("m.glb", &sample.glb())).unwrap_err();
    assert!(error.to_string().contains("flattened instances"), "{error}");
}
