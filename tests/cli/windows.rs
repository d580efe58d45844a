//! Paths, line ends and open files, as Windows has them. What can run on any system does.

use std::io::Write;
use std::path::MAIN_SEPARATOR_STR;
use std::process::Stdio;

use crate::folder::{Folder, Outcome};
use crate::models::models;
use crate::script::PROBE;

const WALL: &str = "cast --plane 0,0,1,-2";
const HIT: &str = "ray,hit,t,x,y,z\n0,1,2,0.3,0.1,2\n";

/// Runs `line` with more arguments, which may hold spaces and get the system's own separator.
fn run_with(folder: &Folder, line: &str, arguments: &[&str]) -> Outcome {
    let native = arguments.iter().map(|it| it.replace('/', MAIN_SEPARATOR_STR));
    folder.command(line).args(native).output().unwrap().into()
}

#[test]
fn a_path_may_have_spaces_backslashes_and_any_letters() {
    let home = "My Documents/Straße 測量";
    let scene = r#"{"shapes": [{"type": "mesh", "path": "..\\car parts\\the pair.gltf"}]}"#;
    let folder = models();
    let [model, buffer] = ["parts/pair.gltf", "parts/pair.bin"].map(|name| folder.read(name));
    let folder = (folder.with(&format!("{home}/scenes/a site.json"), scene))
        .with(&format!("{home}/car parts/the pair.gltf"), model)
        .with(&format!("{home}/car parts/pair.bin"), buffer)
        .with(&format!("{home}/my rays.csv"), PROBE);

    // On Windows the last begins with `\\?\`.
    let absolute = folder.path(home);
    for (index, root) in
        [home.as_ref(), &*absolute, &absolute.canonicalize().unwrap()].iter().enumerate()
    {
        let name = format!("the hits {index}.csv");
        let [scene, rays, output] = ["scenes/a site.json", "my rays.csv", &name]
            .map(|it| format!("{}/{it}", root.display()));
        run_with(&folder, "cast", &["--scene", &scene, "--rays", &rays, "-o", &output])
            .ends(0, &[]);
        let rows = String::from_utf8(folder.read(&format!("{home}/{name}"))).unwrap();
        assert!(rows.contains("\n0,1,1,0.3,0.1,1,"), "{rows}");
    }
}

#[test]
fn a_path_may_be_longer_than_260_characters() {
    let [rays, hits] = ["rays", "hits"].map(|it| format!("{}{it}.csv", "a long name/".repeat(25)));
    let folder = Folder::new().with(&rays, PROBE).with(&hits, "old");
    run_with(&folder, WALL, &["--rays", &rays, "-o", &hits]).ends(0, &[]);
    assert_eq!(folder.read(&hits), HIT.as_bytes());
}

#[test]
fn every_text_format_may_have_crlf() {
    let facet = "outer loop\nvertex 0 0 1\nvertex 2 0 1\nvertex 0 2 1\nendloop";
    let raster = "ncols 2\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 2\n1 1\n1 1\n";
    let mut folder = models()
        .with("a.obj", "o roof\nv 0 0 1\nv 2 0 1\nv 0 2 1\nf 1 2 \\\n 3\n")
        .with("a.stl", format!("solid a\nfacet normal 0 0 1\n{facet}\nendfacet\nendsolid a\n"))
        .with("a.asc", raster)
        .with("a.json", "{\"shapes\": [\n{\"type\": \"mesh\", \"path\": \"a.obj\"}\n]}\n")
        .with("rays.csv", format!("# One ray\r\nox,oy,oz,dx,dy,dz\r\n{PROBE}\r\n"));
    for name in ["a.obj", "a.stl", "a.asc", "a.json", "pair.ply", "pair.off"] {
        let info = format!("info {name} --split-objects");
        let described = folder.run(&info).ends(0, &[]).stdout;
        let text = String::from_utf8(folder.read(name)).unwrap();
        folder = folder.with(name, text.replace('\n', "\r\n"));
        assert_eq!(folder.run(&info).ends(0, &[]).stdout, described);
        let outcome = folder.run(&format!("cast --scene {name} --rays rays.csv")).ends(0, &[]);
        assert_eq!(outcome.columns("t"), [["1"]], "{name}");
    }
}

#[test]
fn an_output_replaces_a_longer_file_and_leaves_nothing_else() {
    for name in ["my hits.csv", "my hits.npy"] {
        let folder = Folder::new().with("rays.csv", PROBE);
        let write = |folder: &Folder| {
            run_with(folder, WALL, &["--rays", "rays.csv", "-o", name]).ends(0, &[]);
            (folder.read(name), folder.file_count())
        };
        let fresh = write(&folder);
        assert_eq!(write(&folder.with(name, [b'x'; 4096])), fresh);
    }
}

#[test]
fn two_pipes_are_not_taken_for_one_file() {
    let folder = Folder::new();
    let mut command = folder.command(&format!("{WALL} --rays -"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let child = command.spawn().unwrap();
    child.stdin.as_ref().unwrap().write_all(PROBE.as_bytes()).unwrap();
    assert_eq!(Outcome::from(child.wait_with_output().unwrap()).ends(0, &[]).stdout, HIT);
}

#[test]
fn a_folder_is_called_one() {
    let scene = r#"{"shapes": [{"type": "mesh", "path": "b.obj"}]}"#;
    let folder = Folder::new().with("a.csv/r.csv", PROBE).with("b.obj/c", "").with("s.json", scene);
    folder.run(&format!("{WALL} --rays a.csv")).ends(2, &["a.csv", "s a directory"]);
    folder.run(&format!("{WALL} --rays a.csv/r.csv -o a.csv")).ends(1, &["a.csv", "s a directory"]);
    folder.run("info s.json").ends(2, &["b.obj", "s a directory"]);
}

#[cfg(windows)]
mod only {
    use std::fs::File;
    use std::os::windows::fs::OpenOptionsExt;

    use super::*;

    /// Opens it as Python and C do: others may read and write it, but not replace it.
    fn hold(folder: &Folder, name: &str) -> File {
        File::options().read(true).share_mode(0b11).open(folder.path(name)).unwrap()
    }

    #[test]
    fn the_null_device_is_an_input_and_an_output() {
        let folder = Folder::new().with("rays.csv", PROBE);
        for flags in ["--rays rays.csv -o NUL", r"--rays nul -o \\.\NUL"] {
            assert_eq!(folder.run(&format!("{WALL} {flags}")).ends(0, &[]).stdout, "");
        }
        assert_eq!(folder.file_count(), 1);
    }

    #[test]
    fn an_input_is_not_replaced_under_another_spelling() {
        let folder = Folder::new().with("in/rays.csv", PROBE);
        for name in [r"IN\RAYS.CSV", r".\in\..\in/rays.csv"] {
            folder.run(&format!("{WALL} --rays in/rays.csv -o {name}")).ends(2, &["would replace"]);
        }
    }

    #[test]
    fn a_file_that_another_program_holds_is_refused_before_any_work() {
        let folder = Folder::new().with("bad.csv", format!("{PROBE}\nbad")).with("hits.csv", "old");
        let _viewer = hold(&folder, "hits.csv");
        folder
            .run(&format!("{WALL} --rays bad.csv -o hits.csv"))
            .ends(1, &["hits.csv", "close it"]);
        assert_eq!((folder.read("hits.csv"), folder.file_count()), (b"old".into(), 2));

        let _editor =
            File::options().read(true).share_mode(0).open(folder.path("bad.csv")).unwrap();
        folder.run(&format!("{WALL} --rays bad.csv")).ends(2, &["bad.csv", "close it"]);
    }

    #[test]
    fn a_file_that_is_opened_during_the_run_is_kept_and_so_is_the_new_one() {
        let folder = Folder::new().with("hits.csv", "old");
        let mut command = folder.command(&format!("{WALL} --rays - --backend cpu -o hits.csv"));
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // The header is read before the output is opened.
        while folder.file_count() == 1 {
            let rows = format!("{PROBE}\n").repeat(1000);
            child.stdin.as_mut().unwrap().write_all(rows.as_bytes()).unwrap();
        }
        let _viewer = hold(&folder, "hits.csv");
        let kept = format!(".planecast-{}", child.id());
        Outcome::from(child.wait_with_output().unwrap()).ends(1, &["hits.csv", "close it", &kept]);
        assert_eq!((folder.read("hits.csv"), folder.file_count()), (b"old".into(), 2));
        assert!(folder.read(&kept).starts_with(b"ray,hit"));
    }
}
