//! Model files as exporters write them, through `cast` and `info`.

use serde_json::{Value, json};

use crate::folder::Folder;
use crate::origin::HATCH;
use crate::script::{cast, quad, square, wall};

const TWO_TRIANGLES: &str = "v 0 0 1\nv 2 0 1\nv 0 2 1\nv 3 0 2\nv 5 0 2\nv 3 2 2\n";
/// One ray onto each of them, and one between.
const AT_BOTH: &str = "0.4,0.5,6,0,0,-1 3.4,0.5,6,0,0,-1 2.5,1.8,6,0,0,-1";

/// One face through these corners, in the plane z = 0.
fn polygon(corners: &[[f32; 2]]) -> String {
    let vertices: String = corners.iter().map(|[x, y]| format!("v {x} {y} 0\n")).collect();
    let indices: String = (1..=corners.len()).map(|index| format!(" {index}")).collect();
    format!("{vertices}f{indices}\n")
}

/// The first of the two triangles, once as it is and once moved onto the second.
fn gltf(buffer: Value) -> String {
    let positions = json!({
        "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
        "min": [0, 0, 1], "max": [2, 2, 1],
    });
    let document = json!({
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0, "name": "door"}, {"mesh": 0, "name": "lid", "translation": [3, 0, 1]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [positions],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [buffer],
    });
    document.to_string()
}

/// The two triangles in each of the formats that are not OBJ or STL.
pub fn models() -> Folder {
    let corners = [0_f32, 0.0, 1.0, 2.0, 0.0, 1.0, 0.0, 2.0, 1.0].map(f32::to_le_bytes);
    let mut text = gltf(json!({"byteLength": 36})).into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    let glb = [
        [*b"glTF", word(2), word(64 + text.len()), word(text.len()), *b"JSON"].as_flattened(),
        &text,
        [word(36), *b"BIN\0"].as_flattened(),
        corners.as_flattened(),
    ]
    .concat();
    let ply = format!(
        "ply\nformat ascii 1.0\nelement vertex 6\nproperty float x\nproperty float y\n\
         property float z\nelement face 2\nproperty list uchar int vertex_indices\nend_header\n\
         {}3 0 1 2\n3 3 4 5\n",
        TWO_TRIANGLES.replace("v ", "")
    );
    Folder::new()
        .with("parts/pair.gltf", gltf(json!({"byteLength": 36, "uri": "pair.bin"})))
        .with("parts/pair.bin", corners.as_flattened())
        .with("pair.glb", glb)
        .with("pair.ply", ply)
        .with(
            "pair.off",
            format!("OFF 6 2 0\n{}3 0 1 2\n3 3 4 5\n", TWO_TRIANGLES.replace("v ", "")),
        )
        .with("rays.csv", AT_BOTH.replace(' ', "\n"))
}

fn info(folder: &Folder, flags: &str) -> Value {
    serde_json::from_str(&folder.run(&format!("info {flags} --json")).ends(0, &[]).stdout).unwrap()
}

#[test]
fn gltf_ply_and_off_are_scenes() {
    let folder = models();
    for (name, second) in [
        ("parts/pair.gltf", ["4", "1", "0"]),
        ("pair.glb", ["4", "1", "0"]),
        ("pair.ply", ["4", "0", "1"]),
        ("pair.off", ["4", "0", "1"]),
    ] {
        let outcome = folder.run(&format!("cast --scene {name} --rays rays.csv")).ends(0, &[]);
        assert_eq!(outcome.columns("t,shape,primitive"), [["5", "0", "0"], second, [""; 3]]);
    }
}

#[test]
fn a_polygon_covers_exactly_its_area() {
    let ell = [[4., 0.], [4., 1.], [1., 1.], [1., 4.], [0., 4.], [0., 0.]];
    let cup = [[0., 0.], [6., 0.], [6., 5.], [4., 5.], [4., 1.], [2., 1.], [2., 5.], [0., 5.]];
    let dart = [[0., 0.], [2., 1.], [4., 0.], [2., 4.]];
    let straight = [[0., 0.], [1., 0.], [2., 0.], [3., 0.], [3., 2.], [1.5, 2.], [0., 2.]];
    let window = [
        [0., 0.],
        [5., 0.],
        [5., 3.],
        [0., 3.],
        [0., 0.],
        [2., 1.],
        [2., 2.],
        [3.5, 2.],
        [3.5, 1.],
        [2., 1.],
    ];
    for (corners, inside, outside) in [
        (&ell[..], "3,0.4 0.4,3", "2,1.6 1.4,2.2"),
        (&cup, "1.1,1.23 5.2,2.1", "3,3.1"),
        (&dart, "2.1,2 1.2,1.1", "2,0.4"),
        (&straight, "0.5,0.1 1.4,1.9", "3.2,1"),
        (&window, "4.3,1.5 1,2.2", "2.8,1.45 3.2,1.2"),
    ] {
        let rays = format!("{inside} {outside} ").replace(' ', ",5,0,0,-1 ");
        let script = cast("--query all").model("face.obj", &polygon(corners)).rays(&rays);
        script.gives("ray,t,front", "0,5,1 1,5,1");
    }
}

#[test]
fn what_no_face_uses_does_not_matter() {
    let obj =
        |rest: &str| cast("").model("pair.obj", &format!("{TWO_TRIANGLES}{rest}")).rays(AT_BOTH);
    obj("f 1 2 3\nf 3 4\nf 4 5 6\n").gives("t", "5 4 _").warns(&["pair.obj, line 8"]);
    obj("v nan nan nan\nf 1 2 3\nf 4 5 6\n").gives("hit,t", "1,5 1,4 0,");
    obj("vn nan 0 0\nvt -1.#IND00 inf\nf 1/1/1 2/1/1 3/1/1\nf 4 5 6\n").gives("hit", "1 1 0");
    obj("v 0 2 -1.#IND00\nf 1 2 7\n").is_refused(&["pair.obj", "line 7"]);

    let facet =
        "facet normal NaN NaN NaN outer loop vertex 0 0 1 vertex 2 0 1 vertex 0 2 1 end loop";
    let stl = format!("solid part\n{facet} endfacet\nend solid part\n");
    cast("").model("part.stl", &stl).rays(AT_BOTH).gives("hit,t", "1,5 0, 0,");
}

#[test]
fn a_matrix_shears_and_a_zero_scale_flattens() {
    let (long, short) = (3.0 * 0.5_f64.sqrt(), 0.5_f64.sqrt());
    let matrix = json!([long, short, 0, 0, -long, short, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1]);
    cast("")
        .scene(&[quad(0.0, json!({"matrix": matrix}))])
        .rays("4,0.01,0,0,0,1 2.5,0.8,0,0,0,1")
        .gives("hit,t", "1,5 0,");
    cast("")
        .scene(&[quad(0.0, json!({"scale": [2, 2, 0], "position": [0, 0, 3]}))])
        .rays("0.3,1.1,0,0,0,1 0,0.2,0,0.2,0,1 2.5,0,0,0,0,1")
        .gives("hit,t", "1,3 1,3.0594117 0,");
}

#[test]
fn objects_become_shapes_on_request() {
    let obj = format!("{TWO_TRIANGLES}o door\nf 1 2 3\no empty\no lid\nf 4 5 6\n");
    for (flag, rows) in [("", "0,0 0,1 ,"), ("--split-objects", "0,0 1,0 ,")] {
        cast(flag).model("pair.obj", &obj).rays(AT_BOTH).gives("shape,primitive", rows);
    }
    let folder = Folder::new().with("pair.obj", obj);
    assert_eq!(info(&folder, "pair.obj --split-objects")["names"], json!(["door", "lid"]));
    cast("--split-objects").scene(&[]).rays(AT_BOTH).warns(&["not an .obj file"]);
}

#[test]
fn info_counts_each_instance() {
    let folder = models();
    let expected = json!({
        "shapes": 2, "triangles": 2, "bounds": [[0.0, 0.0, 1.0], [5.0, 2.0, 2.0]],
        "origin": [0.0, 0.0, 0.0], "names": ["door", "lid"],
    });
    assert_eq!(info(&folder, "parts/pair.gltf"), expected);
    assert_eq!(
        folder.run("info pair.glb").ends(0, &[]).stdout,
        "shapes     2\ntriangles  2\nbounds     0,0,1 to 5,2,2\norigin     0,0,0\n\
         shape 0    door\nshape 1    lid\n"
    );
    assert_eq!(folder.run("info absent.glb --json").ends(2, &["absent.glb"]).stdout, "");
}

#[test]
fn info_gives_the_files_own_coordinates_around_any_origin() {
    let folder = Folder::new()
        .with("hatch.obj", HATCH)
        .with("wall.json", json!({"shapes": [wall(1.0, json!({}))]}).to_string());
    for (flag, origin) in [
        ("", [431_250.0, 5_412_781.0, 0.0]),
        ("--origin none", [0.0; 3]),
        ("--origin -1,2.5,3", [-1.0, 2.5, 3.0]),
    ] {
        let found = info(&folder, &format!("hatch.obj {flag}"));
        let bounds = json!([[431_250.27, 5_412_780.71, 212.4], [431_250.47, 5_412_780.91, 212.4]]);
        assert_eq!((&found["origin"], &found["bounds"]), (&json!(origin), &bounds), "{flag}");
    }
    let found = info(&folder, "wall.json");
    assert_eq!((&found["bounds"], &found["names"]), (&Value::Null, &json!([null])));
}

#[test]
fn no_control_character_in_a_file_is_printed() {
    let name = "Tür\u{1b}[1m\u{7f}\u{9b}\u{202e}\r\n";
    let scene = |shape: Value| json!({"shapes": [shape]}).to_string();
    let folder = Folder::new()
        .with("named.json", scene(square(1.0, json!({"name": name}))))
        .with("lost.json", scene(json!({"type": "mesh", "path": format!("{name}.obj")})));
    assert_eq!(info(&folder, "named.json")["names"], json!([name]));
    for (flags, status, lines) in
        [("named.json", 0, 5), ("named.json --json", 0, 1), ("lost.json", 2, 1)]
    {
        let outcome = folder.run(&format!("info {flags}")).ends(status, &[]);
        let text = outcome.stdout + &outcome.stderr;
        assert!(text.contains("Tür\\u") && !text.contains('\u{202e}'), "{text:?}");
        assert_eq!(text.matches(char::is_control).collect::<String>(), "\n".repeat(lines));
    }
}
