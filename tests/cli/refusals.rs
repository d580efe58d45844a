//! Bad flags, scenes and cameras: status 2, and a message that finds the fault.

use serde_json::json;

use crate::cameras::{INFINITE_REVERSED, matrices};
use crate::folder::Folder;
use crate::script::{PROBE, cast, merged};

#[test]
fn senseless_flags_are_named() {
    let folder = Folder::new().with("r.csv", PROBE).with("s.json", r#"{"shapes": []}"#);
    let (plane, scene) = ("--plane 0,1,0,0 --rays r.csv", "--scene s.json --rays r.csv");
    for (base, flags, phrase) in [
        ("", "--rays r.csv", "--plane"),
        ("", "--plane 0,1,0,0", "--rays"),
        ("", "--plane 0,1,0,0 --pixels", "--camera"),
        ("", "--plane 0,1,0 --rays r.csv", "four finite numbers"),
        ("", "--plane 0,NaN,0,0 --rays r.csv", "finite"),
        ("", "--plane 0,1,0,-1e39 --rays r.csv", "finite"),
        ("", "--planes - --rays -", "both read standard input"),
        ("", "--plane 0,1,0,0 --rays absent.csv", "absent.csv"),
        ("", "--scene r.csv --rays r.csv", ".tif or .asc"),
        (plane, "--scene s.json", "cannot be used with"),
        (plane, "--points r.csv", "cannot be used with"),
        (plane, "--query any", "--query applies only to --scene"),
        (plane, "--t-max 3", "--t-max applies only to --scene"),
        (plane, "--cull-back", "--cull-back applies only to --scene"),
        (plane, "--camera s.json", "no effect on --rays"),
        (plane, "-o out.png", "needs --pixels"),
        (plane, "-o out.xlsx", ".csv or .npy"),
        (plane, "-o ./r.csv", "would replace r.csv"),
        (plane, "--split-objects", "--split-objects applies only to --scene"),
        (plane, "--origin 1,2", "auto, none, or three finite"),
        (plane, "--origin centre", "auto, none, or three finite"),
        (plane, "--origin 0,NaN,0", "finite"),
        (plane, "--origin -1e39,0,0", "finite"),
        ("", "--plane 1e30,0,0,0 --origin 1e30,0,0 --rays r.csv", "too far from the plane"),
        (scene, "-o s.json --origin auto", "would replace s.json"),
        (scene, "--exact", "--exact applies only"),
        (scene, "--max-hits 2", "--query all"),
        (scene, "--query all --max-hits 0", "--max-hits"),
        (scene, "--t-min -1e-3", "0 or more"),
        (scene, "--t-max NaN", "--t-max is NaN"),
        (scene, "--t-min 2 --t-max 1", "at least --t-min"),
        (scene, "--mask 4294967296", "32 bits"),
    ] {
        assert_eq!(folder.run(&format!("cast {base} {flags}")).ends(2, &[phrase]).stdout, "");
    }
    assert_eq!((folder.file_count(), folder.read("r.csv")), (2, PROBE.into()));
}

#[track_caller]
fn refuse_scene(text: &str, phrases: &[&str]) {
    let folder = Folder::new().with("s.json", text).with("r.csv", PROBE).with("cut.obj", "v 0 0");
    folder.run("cast --scene s.json --rays r.csv").ends(2, phrases);
}

#[test]
fn a_bad_shape_is_found_by_line_index_and_key() {
    let rect = r#""type": "rect", "size": [1, 1],"#;
    let mesh = r#""type": "mesh", "vertices": [[0, 0, 0], [1, 0, 0], [0, 1, 0]],"#;
    for (base, keys, phrase) in [
        ("", r#""size": [1, 1]"#, "`type` is missing"),
        ("", r#""tpye": "rect""#, "unknown key \"tpye\""),
        ("", r#""type": "cone""#, "`type` is \"cone\""),
        ("", r#""type": "sphere", "radius": -1"#, "`radius` holds -1; use 0 or more"),
        ("", r#""type": "sphere", "radius": 1, "height": 2"#, "unknown key \"height\""),
        ("", r#""type": "capsule", "radius": 1"#, "`height` is missing"),
        ("", r#""type": "box", "size": [1, 1]"#, "use a list of 3"),
        ("", r#""type": "box", "size": [1, 1, 1e39]"#, "`size` holds inf"),
        ("", r#""type": "box", "size": [1, 1, 1], "two_sided": 1"#, "true or false"),
        ("", r#""type": "box", "size": [1, 1, 1], "transmittance": 60"#, "from 0 to 1"),
        ("", r#""type": "rect""#, "`size` is missing"),
        ("", r#""type": "rect", "size": [1, 2, 3]"#, "`size` holds [1, 2, 3]; use a list of 2"),
        ("", r#""type": "rect", "size": [1, "2"]"#, "`size` holds \"2\""),
        ("", r#""type": "rect", "size": [1, 1e39]"#, "`size` holds inf"),
        ("", r#""type": "plane", "normal": [0, 1, 0]"#, "`distance` is missing"),
        ("", r#""type": "plane", "normal": [0, 1e39, 0], "distance": 0"#, "`normal` holds inf"),
        ("", r#""type": "plane", "position": [0, 1, 0]"#, "unknown key \"position\""),
        ("", r#""type": "mesh""#, "`path` or else `vertices`"),
        ("", r#""type": "mesh", "path": "absent.obj""#, "absent.obj"),
        ("", r#""type": "mesh", "path": "cut.obj""#, "cut.obj, line 1"),
        ("", r#""type": "mesh", "vertices": [[0, 0, 1e39]], "triangles": []"#, "at vertex 0"),
        (rect, r#""postion": [0, 0, 2]"#, "unknown key \"postion\""),
        (rect, r#""size": [2, 2]"#, "duplicate key \"size\""),
        (rect, r#""rotation": [0, 0, 0, 0]"#, "`rotation` is a zero quaternion"),
        (rect, r#""rotation": [0, 90, 0]"#, "a list of 4"),
        (rect, r#""position": [0, 0, -1e39]"#, "`position` holds -inf"),
        (rect, r#""scale": 2"#, "`scale` holds 2"),
        (rect, r#""pivot": [1e39, 0]"#, "`pivot` holds inf"),
        (rect, r#""padding": [0, 0, 0, 1e39]"#, "`padding` holds inf"),
        (rect, r#""layers": -1"#, "`layers` holds -1"),
        (rect, r#""order": 1.5"#, "`order` holds 1.5"),
        (rect, r#""order": 2147483648"#, "to 2147483647"),
        (rect, r#""clip": 0"#, "`clip` is shape 0"),
        (rect, r#""clip": 1"#, "`clip` is shape 1"),
        (rect, r#""clip": 2"#, "`clip` is shape 2"),
        (mesh, r#""triangles": [[0, 1, 3]]"#, "`triangles` holds [0, 1, 3] at triangle 0"),
        (mesh, r#""triangles": [[0, 1, -1]]"#, "`triangles` holds -1"),
        (mesh, r#""triangles": [], "path": "cut.obj""#, "`path` or else `vertices`"),
        (mesh, r#""order": 1"#, "`triangles` is missing"),
    ] {
        let before = r#"{"type": "plane", "normal": [0, 1, 0], "distance": 0}"#;
        let text =
            format!("{{\"shapes\": [\n{before},\n{{{base}{keys}}},\n{{{rect}\"order\": 0}}]}}");
        refuse_scene(&text, &["s.json, line 3: shape 1: ", phrase]);
    }
}

#[test]
fn bad_json_is_found_by_line() {
    for (text, phrase) in [
        ("", "s.json: the file is empty"),
        ("{}", "line 1: scene: `shapes` is missing"),
        ("[]", "line 1: scene holds []; use an object"),
        ("{\"shapes\": [],\n\"lights\": []}", "line 2: scene: unknown key \"lights\""),
        ("{\"shapes\": [\n\n7]}", "line 3: shape 0 holds 7"),
        ("{\"shapes\": [\r\n\r\n{\"size\": [2 2]}]}", "s.json, line 3, column 13"),
        ("{\"shapes\": [\n{\"size\": [NaN, 2]}]}", "JSON has no NaN"),
        ("{\"shapes\": [\n{\"type\"", "truncated"),
        ("{\"shapes\": []}\n{\"shapes\": []}", "line 2"),
    ] {
        refuse_scene(text, &[phrase]);
    }
}

#[test]
fn a_bad_camera_is_found_by_key() {
    let unity = &json!({"viewport": [0, 0, 8, 8]});
    let matrix = &matrices([1.0; 2], INFINITE_REVERSED, "reversed");
    for (base, change, phrase) in [
        (unity, json!({"viewport": null}), "`viewport` is missing"),
        (unity, json!({"viewport": [0, 0, 0, 8]}), "it is empty"),
        (unity, json!({"viewport": [0, 0, 1e6, 8]}), "within 65535"),
        (unity, json!({"position": [0, 1e39, 0]}), "`position` holds inf"),
        (unity, json!({"rotation": [0, 0, 0, 0]}), "`rotation` is a zero quaternion"),
        (unity, json!({"near": 5, "far": 2}), "`far` is 2"),
        (unity, json!({"near": 0}), "`near` is 0"),
        (unity, json!({"fov_degrees": 180}), "`fov_degrees` is 180"),
        (unity, json!({"orthographic_size": -1}), "`orthographic_size` is -1"),
        (unity, json!({"orthographic_size": 1, "fov_degrees": 60}), "keep one"),
        (unity, json!({"fov": 60}), "unknown key \"fov\""),
        (matrix, json!({"near": 1}), "`near` cannot go with `view`"),
        (matrix, json!({"depth": "standard"}), "`depth` is Standard"),
        (matrix, json!({"depth": null}), "`depth` must be"),
        (matrix, json!({"view": [1, 0, 0]}), "a list of 16"),
        (matrix, json!({"view": vec![0; 16]}), "`view` does not end"),
        (matrix, json!({"projection": vec![0; 16]}), "`projection` is singular"),
        (matrix, json!({"projection": vec![1; 16]}), "oblique"),
        (matrix, json!({"scale_factor": 0}), "`scale_factor` is 0"),
    ] {
        cast("--plane 0,0,1,2 --pixels")
            .camera(merged(base.clone(), change))
            .is_refused(&["camera.json, line 1: camera: ", phrase]);
    }
}
