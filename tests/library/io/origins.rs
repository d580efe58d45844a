//! Scenes in map coordinates.

use planecast::io::{Reader, SceneFile};
use planecast::{Geometry, Origin, ShapeId};
use serde_json::{Value, json};

use super::{drop_from, mesh_of, text};

const SITE: [f64; 3] = [431_250.37, 5_412_780.81, 212.4];

/// A level square of 20 cm, which f32 cannot hold at the site.
fn lid([x, y, z]: [f64; 3]) -> String {
    let corner = |[dx, dy]: [f64; 2]| format!("v {} {} {z}\n", x + dx, y + dy);
    [[-0.1, -0.1], [0.1, -0.1], [0.1, 0.1], [-0.1, 0.1]].map(corner).concat() + "f 1 2 3 4\n"
}

fn read(reader: Reader<'_>, shapes: Value) -> SceneFile {
    let reader = reader.with_resolver(|path| {
        let centre = if path == "far" { SITE } else { [0.0; 3] };
        Ok(Reader::new().model(text("lid.obj", &lid(centre)))?)
    });
    reader.scene(text("scene.json", &json!({"shapes": shapes}).to_string())).unwrap()
}

/// Finds each edge of a lid to within a millimetre.
#[track_caller]
fn assert_lid_at(file: &SceneFile, [x, y, z]: [f64; 3]) {
    for [dx, dy] in [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]] {
        let at = |distance: f64| drop_from(file, [x + distance * dx, y + distance * dy, z + 2.0]);
        assert!((at(0.099).t() - 2.0).abs() < 1e-4 && at(0.101).shape().is_none(), "{dx} {dy}");
    }
}

#[test]
fn a_far_model_is_rebased_only_when_asked() {
    let read = |reader: Reader<'_>| reader.scene(text("lid.obj", &lid(SITE))).unwrap();
    let auto = read(Reader::new().with_origin(Origin::ZERO).with_auto_origin());
    assert_eq!(auto.origin().position(), [431_250.0, 5_412_781.0, 0.0]);
    assert_eq!(auto.bounds().unwrap()[0], [SITE[0] - 0.1, SITE[1] - 0.1, SITE[2]]);
    assert_lid_at(&auto, SITE);
    assert_eq!(auto.mesh_origin(ShapeId::new(0)), auto.origin());

    let given = read(Reader::new().with_auto_origin().with_origin(Origin::new(SITE).unwrap()));
    assert_eq!((given.origin().position(), given.bounds()), (SITE, auto.bounds()));
    assert_lid_at(&given, SITE);

    let plain = read(Reader::new());
    assert_eq!([plain.origin(), plain.mesh_origin(ShapeId::new(0))], [Origin::ZERO; 2]);
    assert_eq!(mesh_of(&plain, 0).vertices()[0], [431_250.28, 5_412_780.5, 212.4]);
}

#[test]
fn every_way_to_a_place_keeps_millimetres() {
    let [x, y, z] = SITE;
    let matrix = json!([0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, x, y, z, 1]);
    let corners =
        [[-0.1, -0.1], [0.1, -0.1], [0.1, 0.1], [-0.1, 0.1]].map(|[a, b]| [x + a, y + b, z]);
    let (sine, cosine) = 0.005_f64.sin_cos();
    let turned =
        [x * 0.01_f64.cos() - y * 0.01_f64.sin(), x * 0.01_f64.sin() + y * 0.01_f64.cos(), z];
    for (shape, centre) in [
        (json!({"type": "mesh", "path": "far"}), SITE),
        (json!({"type": "mesh", "vertices": corners, "triangles": [[0, 1, 2], [0, 2, 3]]}), SITE),
        (json!({"type": "mesh", "path": "local", "position": SITE}), SITE),
        (json!({"type": "mesh", "path": "local", "matrix": matrix}), SITE),
        (json!({"type": "rect", "size": [0.2, 0.2], "position": SITE}), SITE),
        (json!({"type": "mesh", "path": "far", "rotation": [0, 0, 1, 1]}), [-y, x, z]),
        (json!({"type": "mesh", "path": "far", "rotation": [0, 0, sine, cosine]}), turned),
        (json!({"type": "mesh", "path": "far", "position": [-x, -y, 0]}), [0.0, 0.0, z]),
    ] {
        assert_lid_at(&read(Reader::new().with_auto_origin(), json!([shape])), centre);
    }
}

#[test]
fn a_far_model_placed_twice_is_stored_once() {
    let moved = json!({"type": "mesh", "path": "far", "position": [3.33, -7.77, 0]});
    let file =
        read(Reader::new().with_auto_origin(), json!([{"type": "mesh", "path": "far"}, moved]));
    assert!(std::ptr::eq(mesh_of(&file, 0).vertices(), mesh_of(&file, 1).vertices()));
    assert_lid_at(&file, SITE);
    assert_lid_at(&file, [SITE[0] + 3.33, SITE[1] - 7.77, SITE[2]]);
}

#[test]
fn a_plane_moves_with_the_scene_and_has_no_bounds() {
    let slope = json!({"type": "plane", "normal": [0, 0.6, 0.8], "distance": -0.6 * SITE[1]});
    let alone = read(Reader::new().with_auto_origin(), json!([slope]));
    assert_eq!((alone.origin(), alone.bounds()), (Origin::ZERO, None));
    let file =
        read(Reader::new().with_auto_origin(), json!([slope, {"type": "mesh", "path": "far"}]));
    assert!((drop_from(&file, [SITE[0], SITE[1], 2.0]).t() - 2.0).abs() < 1e-5);
}

#[test]
fn a_scene_that_is_not_rebased_rounds_its_text_once() {
    // Just above the tie between 1 and the next f32, and nearer to it than to another f64.
    let (number, rounded) = ("1.00000005960464477539062500001", 1.0_f32.next_up());
    let scene = r#"{"shapes": [
        {"type": "mesh", "vertices": [[N, 0, 0], [9e6, 0, 0], [9e6, 1, 0]], "triangles": [[0, 1, 2]],
         "position": [N, -0.0, 0], "scale": [N, 1, 1], "rotation": [0, 0, 0, N]},
        {"type": "plane", "normal": [N, 0, 0], "distance": -0.0}]}"#;
    let file = Reader::new().with_auto_origin().scene(text("a.json", &scene.replace('N', number)));
    let file = file.unwrap();
    let shape = |id| file.scene().get(ShapeId::new(id)).unwrap();
    let Geometry::Plane(plane) = shape(1).geometry() else { panic!("{file:?}") };
    let transform = shape(0).transform().unwrap();
    let [x, y, _] = transform.position();
    let vertex = mesh_of(&file, 0).vertices()[0][0];
    let values = [vertex, x, transform.scale()[0], transform.rotation()[3], plane.normal()[0]];
    assert_eq!(values, [rounded; 5]);
    assert!(y.is_sign_negative() && plane.distance().is_sign_negative());
}

#[test]
fn an_unused_vertex_does_not_hold_the_origin_back() {
    let model = lid(SITE) + "v 0 0 0\n";
    assert_lid_at(&Reader::new().with_auto_origin().scene(text("a.obj", &model)).unwrap(), SITE);
}

#[test]
fn many_turned_instances_have_the_bounds_of_each_alone() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut numbers = |count| (0..count).map(|_| random.f64() - 0.5).collect::<Vec<_>>();
    let facet = |_| {
        let vertex = |it: &[f64]| format!("v {} {} {}\n", it[0], it[1], it[2]);
        numbers(9).chunks(3).map(vertex).collect::<String>() + "f -1 -2 -3\n"
    };
    let model =
        Reader::new().model(text("a.obj", &(0..200).map(facet).collect::<String>())).unwrap();
    let reader = Reader::new().with_resolver(|_| Ok(model.clone()));
    let place =
        |_| json!({"type": "mesh", "path": "a", "rotation": numbers(4), "position": numbers(3)});
    let shapes: Vec<Value> = (0..40).map(place).collect();
    let bounds = |shapes: &[Value]| {
        let scene = json!({"shapes": shapes}).to_string();
        reader.scene(text("a.json", &scene)).unwrap().bounds().unwrap()
    };
    let ([min, max], each): (_, Vec<_>) = (bounds(&shapes), shapes.chunks(1).map(bounds).collect());
    for axis in 0..3 {
        assert_eq!(each.iter().map(|it| it[0][axis]).reduce(f64::min), Some(min[axis]));
        assert_eq!(each.iter().map(|it| it[1][axis]).reduce(f64::max), Some(max[axis]));
    }
}

#[test]
fn a_given_origin_keeps_one_corner_of_a_wide_mesh_that_is_placed() {
    let wide = lid(SITE) + "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 5 6 7\n";
    let model = Reader::new().model(text("wide.obj", &wide)).unwrap();
    let [x, y, z] = SITE;
    for (key, value, centre) in [
        ("position", json!([0, 0, 1]), [x, y, z + 1.0]),
        ("rotation", json!([0, 0, 1, 1]), [-y, x, z]),
    ] {
        let reader = Reader::new().with_origin(Origin::new(centre).unwrap());
        let scene = json!({"shapes": [{"type": "mesh", "path": "wide", key: value}]}).to_string();
        let file = reader.with_resolver(|_| Ok(model.clone())).scene(text("a.json", &scene));
        assert_lid_at(&file.unwrap(), centre);
    }
}

#[test]
fn one_scene_takes_the_origin_of_most_of_its_faces_and_warns_of_the_rest() {
    let city = lid(SITE) + &"f 1 2 3\n".repeat(1000);
    let warnings = |reader: Reader<'_>, model: &str| {
        let file = reader.scene(text("a.obj", model)).unwrap();
        file.warnings().iter().map(ToString::to_string).collect::<Vec<_>>()
    };
    let (auto, stray) =
        (Reader::new().with_auto_origin(), city.clone() + "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 5 6 7\n");
    assert!(warnings(auto.clone(), &stray)[0].ends_with("read it as a world"));
    assert_eq!(
        auto.scene(text("a.obj", &stray)).unwrap().origin().position(),
        [431_250.0, 5_412_781.0, 0.0]
    );
    let world = Reader::new().world(text("a.obj", &stray)).unwrap();
    assert_eq!((world.sites().len(), world.warnings()), (2, &[][..]));
    assert!(warnings(Reader::new(), &stray).is_empty());
    let floor = "v -1e6 -1e6 0\nv 1e6 -1e6 0\nv 1e6 1e6 0\nv -1e6 1e6 0\nf 1 2 3 4\n";
    assert!(warnings(auto.clone(), &city).is_empty() && warnings(auto, floor).is_empty());
}

#[test]
fn rays_are_refused_until_the_scenes_origin_is_given() {
    let error = Reader::new().with_auto_origin().rays(text("a.csv", "0,0,0,0,0,1")).unwrap_err();
    assert!(error.to_string().contains("with_origin"), "{error}");
}
