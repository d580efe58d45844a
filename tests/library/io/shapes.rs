//! Names, matrices, and the objects of an OBJ file.

use planecast::io::{Error, Reader, SceneFile};
use serde_json::{Value, json};

use super::{TRIANGLE, drop_from, mesh_of, scene_of, text};

fn read(shapes: Value) -> Result<SceneFile, Error> {
    Reader::new().with_auto_origin().scene(text("a.json", &json!({"shapes": shapes}).to_string()))
}

fn names(file: &SceneFile) -> Vec<Option<&str>> {
    file.scene().iter().map(|(id, _)| file.name(id)).collect()
}

#[test]
fn any_shape_may_have_a_name() {
    let plane = json!({"type": "plane", "name": "floor", "normal": [0, 1, 0], "distance": 0});
    let rect = json!({"type": "rect", "size": [2, 4], "pivot": [0, 0.5], "position": [0, 0, 5]});
    let file = read(json!([plane, rect, {"type": "rect", "size": [1, 1], "name": "Tür"}])).unwrap();
    assert_eq!(names(&file), [Some("floor"), None, Some("Tür")]);
    assert_eq!(
        (file.bounds(), file.triangle_count()),
        (Some([[-0.5, -2.0, 0.0], [2.0, 2.0, 5.0]]), 0)
    );
}

#[test]
fn a_matrix_may_shear_a_mesh_but_not_a_rectangle() {
    let shear = json!([1, 0, 0, 0, 3, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1]);
    let vertices = json!([[0, 0, 0], [1, 0, 0], [0, 1, 0]]);
    let mesh =
        json!({"type": "mesh", "vertices": vertices, "triangles": [[0, 1, 2]], "matrix": shear});
    let file = read(json!([mesh])).unwrap();
    assert_eq!(file.bounds(), Some([[0.0, 0.0, 5.0], [3.0, 1.0, 5.0]]));
    assert_eq!(
        [1.75, 0.25].map(|x| drop_from(&file, [x, 0.5, 7.0]).shape().is_some()),
        [true, false]
    );

    let by_rows = json!([1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);
    for (shape, problem) in [
        (json!({"type": "rect", "size": [1, 1], "matrix": shear}), "`matrix` shears the rectangle"),
        (json!({"type": "rect", "size": [1, 1], "matrix": by_rows}), "`matrix` does not end in"),
        (
            json!({"type": "rect", "size": [1, 1], "matrix": shear, "scale": [1, 1, 1]}),
            "`matrix` cannot go with `scale`",
        ),
        (json!({"type": "rect", "size": [1, 1], "position": [1e39, 0, 0]}), "`position` holds inf"),
        (json!({"type": "plane", "matrix": shear}), "unknown key \"matrix\""),
    ] {
        let message = read(json!([mesh, shape])).unwrap_err().to_string();
        assert!(message.contains(&format!("shape 1: {problem}")), "{message}");
    }
}

#[test]
fn an_obj_is_split_by_object_or_else_by_group() {
    let objects = format!(
        "{TRIANGLE}o empty\no Wall#2 east # note\ng a\nv 0 0 1\nf 4 2 3\ng b\nf 2 3 4\no\nf 3 2 1\no last\n"
    );
    let splitter = Reader::new().with_split_objects(true);
    let file = splitter.scene(text("a.obj", &objects)).unwrap();
    assert_eq!(names(&file), [None, Some("Wall#2 east"), None]);
    assert_eq!(mesh_of(&file, 1).vertices(), [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
    assert_eq!(mesh_of(&file, 1).triangles(), [[2, 0, 1], [0, 1, 2]]);

    let groups = splitter.scene(text("a.obj", &objects.replace("\no", "\n#"))).unwrap();
    assert_eq!(names(&groups), [None, Some("a"), Some("b")]);
    let whole = Reader::new().scene(text("a.obj", &objects)).unwrap();
    assert_eq!((names(&whole), whole.triangle_count()), (vec![None], 4));
}

#[test]
fn a_scene_has_its_models_warnings_once() {
    let model = Reader::new().model(text("a.obj", &format!("{TRIANGLE}f 1 2\n"))).unwrap();
    let reader = Reader::new().with_resolver(|_| Ok(model.clone()));
    let file = reader.scene(text("a.json", &scene_of(&["a", "a"]))).unwrap();
    assert_eq!((file.warnings().len(), file.warnings()[0].file()), (1, "a.obj"));
    assert!(std::ptr::eq(mesh_of(&file, 1).vertices(), model.to_mesh().unwrap().vertices()));
}
