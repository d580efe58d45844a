//! `demo`, `adapters` and `--help`, with an adapter and without.

use std::collections::HashSet;

use crate::folder::{Folder, Outcome};
use crate::script::PROBE;

#[test]
fn the_demo_verifies_every_ray_and_draws_a_picture() {
    let folder = Folder::new();
    let text = folder.run("demo --width 128").ends(0, &[]).stdout;
    let adapter = &planecast::adapters()[0];
    for phrase in [adapter.name(), "upload", "kernel", "readback", "on the adapter"] {
        assert!(text.contains(phrase), "no {phrase:?} in: {text}");
    }
    assert_eq!(text.matches("verified 8,388,608 rays: 0 wrong").count(), 2, "{text}");
    assert_eq!(text.matches("verified 30,720 rays: 0 wrong").count(), 2, "{text}");
    assert_eq!(text.contains("not a GPU's"), adapter.is_software());
    assert!(!text.contains("redid"), "{text}");

    let rows = folder.picture("demo.png");
    assert_eq!((rows[0].len(), rows.len()), (128, 60));
    assert!(rows.concat().into_iter().collect::<HashSet<_>>().len() > 1000);
}

#[test]
fn with_no_adapter_the_demo_runs_on_the_cpu_and_says_how_to_get_one() {
    let folder = Folder::new();
    let text = folder.run_without_adapter("demo --width 16 -o small.png").ends(0, &[]).stdout;
    assert!(text.contains("mesa-vulkan-drivers") && !text.contains("kernel"), "{text}");
    assert_eq!(text.matches("verified 8,388,608 rays: 0 wrong").count(), 1, "{text}");
    assert_eq!(folder.picture("small.png").len(), 7);
}

#[test]
fn with_no_adapter_only_the_gpu_backend_fails() {
    let folder = Folder::new().with("rays.csv", PROBE).with("hits.csv", "earlier");
    let line = "cast --plane 0,0,1,-2 --rays rays.csv";
    folder.run_without_adapter(&format!("{line} --backend gpu -o hits.csv")).ends(1, &["adapter"]);
    assert_eq!((folder.read("hits.csv"), folder.file_count()), (b"earlier".into(), 2));
    assert_eq!(folder.run_without_adapter(line).ends(0, &[]).columns("t"), [["2"]]);
}

#[test]
fn adapters_are_listed_or_their_absence_is_explained() {
    let (folder, adapters) = (Folder::new(), planecast::adapters());
    let text = folder.run("adapters").ends(0, &[]).stdout;
    assert!(text.starts_with(&adapters[0].to_string()) && text.lines().count() == adapters.len());
    let outcome = folder.run_without_adapter("adapters").ends(0, &["WGPU_ADAPTER_NAME", "Install"]);
    assert_eq!(outcome.stdout, "");
}

#[test]
fn each_adapter_gets_one_verdict_and_having_none_is_no_pass() {
    let (folder, adapters) = (Folder::new(), planecast::adapters());
    let text = folder.run("adapters --check").ends(0, &[]).stdout;
    assert_eq!(text.lines().count(), adapters.len());
    for (line, adapter) in text.lines().zip(adapters) {
        assert!(line.starts_with("passed (") && line.contains(&adapter.to_string()), "{line}");
    }
    folder.run_without_adapter("adapters --check").ends(1, &["WGPU_ADAPTER_NAME"]);
}

#[test]
fn an_empty_backend_variable_is_ignored_and_a_misspelt_one_is_named() {
    let folder = Folder::new();
    let list =
        |api| Outcome::from(folder.command("adapters").env("WGPU_BACKEND", api).output().unwrap());
    assert!(list("").ends(0, &[]).stdout.contains(planecast::adapters()[0].name()));
    assert_eq!(list("vulcan").ends(0, &["WGPU_BACKEND=vulcan is not vulkan"]).stdout, "");
}

#[test]
fn the_examples_in_the_help_run() {
    let help = Folder::new().run("cast --help").ends(0, &[]).stdout;
    let (scene, camera) =
        help[help.find("{\"shapes\"").unwrap()..].trim().rsplit_once('\n').unwrap();
    let facet = "outer loop\nvertex 0 0 1\nvertex 1 0 1\nvertex 0 1 1\nendloop";
    let folder = crate::models::models()
        .with("level.json", scene)
        .with("ui.json", scene)
        .with("camera.json", camera.replace("1920, 1080", "16, 9"))
        .with("part.obj", "v 0 0 1\nv 1 0 1\nv 0 1 1\nf 1 2 3\n")
        .with("part.stl", format!("solid\nfacet normal 0 0 1\n{facet}\nendfacet\nendsolid\n"))
        .with("rays.csv", PROBE)
        .with("rays.npy", crate::tables::npy(&[[0.0, 1.0, 0.0, 0.0, -1.0, 0.0]]))
        .with("clicks.csv", "0,1");
    let city = folder.read("pair.ply");
    let folder = (folder.with("city.ply", city))
        .with("sensors.csv", "0,0,0")
        .with("scan.csv", "0,0,0")
        .with("sun.csv", "0,0,1,0.5")
        .with("poses.csv", "0,0,0,0,0,0,1")
        .with("beams.csv", "0,0,1")
        .with("sight.csv", "0,1,0,0,1,9,1");
    let examples: Vec<_> =
        help.lines().filter_map(|it| it.strip_prefix("    planecast ")).collect();
    assert_eq!(examples.len(), 8);
    for line in examples {
        folder.run(line).ends(0, &[]);
    }
}
