//! An output that is any file which the run reads is refused, and that file is left as it was.

use std::fs::{self, File};

use serde_json::json;

use crate::folder::{Folder, Outcome};
use crate::script::PROBE;

/// A scene whose model's buffer is named as an output could be.
fn site() -> Folder {
    let model = json!({
        "asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "type": "VEC3", "componentType": 5126, "count": 3}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri": "data.npy"}],
    });
    let corners = [0.0_f32, 0.0, 1.0, 1.0, 0.0, 1.0, 0.0, 1.0, 1.0].map(f32::to_le_bytes);
    let folder = Folder::new()
        .with("s.json", r#"{"shapes": [{"type": "mesh", "path": "parts/m.gltf"}]}"#)
        .with("parts/m.gltf", model.to_string())
        .with("parts/data.npy", corners.as_flattened())
        .with("c.json", r#"{"viewport": [0, 0, 2, 2]}"#)
        .with("r.csv", PROBE);
    for (file, link) in [("parts/m.gltf", "m.ply"), ("c.json", "c.png"), ("s.json", "s.svg")] {
        fs::hard_link(folder.path(file), folder.path(link)).unwrap();
    }
    folder
}

#[test]
fn a_named_output_is_refused() {
    let folder = site();
    #[cfg(unix)]
    std::os::unix::fs::symlink("parts/data.npy", folder.path("link.csv")).unwrap();
    let runs = [
        ("cast --scene s.json --rays r.csv -o", "m.ply", "m.gltf, which the scene reads"),
        ("cast --scene s.json --rays r.csv -o", "parts/data.npy", "data.npy, which the scene"),
        ("cast --scene parts/m.gltf --rays r.csv -o", "parts/data.npy", "data.npy, which"),
        ("cast --scene s.json --pixels --camera c.json -o", "c.png", "c.json, which --camera"),
        ("cast --scene s.json --rays - -o", "r.csv", "on standard input, which --rays reads"),
        ("bench --quick --scene s.json --chart", "s.svg", "--chart would replace s.json"),
        #[cfg(unix)]
        ("cast --scene s.json --rays r.csv -o", "link.csv", "data.npy, which"),
        #[cfg(unix)]
        ("cast --scene s.json --rays /dev/stdin -o", "r.csv", "which --rays reads"),
    ];
    for (line, output, phrase) in runs {
        let before = folder.read(output);
        folder.run(&format!("{line} {output} < r.csv")).ends(2, &["would replace", phrase]);
        assert_eq!(folder.read(output), before);
    }
}

// Windows may refuse to replace a file that is open.
#[cfg(unix)]
#[test]
fn standard_input_is_no_input_unless_a_flag_reads_it() {
    let folder = site().with("old.csv", "");
    folder.run("cast --scene s.json --rays r.csv -o old.csv < old.csv").ends(0, &[]);
    assert!(folder.read("old.csv").starts_with(b"ray,hit"));
}

#[test]
fn standard_output_is_refused_if_it_leads_to_an_input() {
    let folder = site();
    for (line, output) in [
        ("cast --scene s.json --rays r.csv", "r.csv"),
        ("cast --scene s.json --rays - < r.csv", "r.csv"),
        ("info s.json", "s.json"),
        ("info s.json", "parts/data.npy"),
        ("bench --quick --mesh parts/m.gltf", "parts/data.npy"),
    ] {
        let before = folder.read(output);
        let file = File::options().append(true).open(folder.path(output)).unwrap();
        let outcome = Outcome::from(folder.command(line).stdout(file).output().unwrap());
        outcome.ends(2, &["standard output goes to"]);
        assert_eq!(folder.read(output), before);
    }
}

#[cfg(unix)]
#[test]
fn a_device_may_be_both_input_and_output() {
    let outcome = site().run("cast --scene s.json --rays /dev/null -o /dev/null");
    assert_eq!(outcome.ends(0, &[]).stdout, "");
}
