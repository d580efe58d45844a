use std::fs;

use clap::Parser;
use planecast::bench::{Bench, Workload};
use serde_json::Value;

use super::*;

fn parse(flags: &[&str]) -> Args {
    #[derive(Parser)]
    struct Command {
        #[command(flatten)]
        args: Args,
    }
    Command::parse_from(["bench"].iter().chain(flags)).args
}

fn names(flags: &[&str]) -> Vec<String> {
    parse(flags).recipes().unwrap().iter().map(Recipe::name).collect()
}

fn small_record() -> Record {
    let bench = Bench::new().with_rounds(1);
    let mut record = Record::new(Machine::new(&bench), false);
    for inputs in [Workload::random_rays(3000), Workload::random_rects(20, 100)] {
        let rows = bench.measure(&inputs.work(), inputs.paths()).unwrap();
        let name = if inputs.scene().is_some() { "rects" } else { "plane" };
        record.rows.extend(Line::all(name, &inputs, &rows));
    }
    record
}

#[test]
fn the_json_has_the_promised_keys() {
    let json = serde_json::to_value(small_record()).unwrap();
    let adapter = &json["adapter"];
    assert!(adapter["name"].is_string() && adapter["backend"].is_string(), "{adapter}");
    assert!(adapter["software"].is_boolean() && adapter["driver"].is_string());
    assert!(json["threads"].as_u64().unwrap() > 0);
    assert!(["version", "system", "cpu", "simd"].iter().all(|&key| json[key].is_string()));

    let rows = json["rows"].as_array().unwrap();
    let paths = |workload: &str| {
        let rows = rows.iter().filter(|row| row["workload"] == workload);
        rows.map(|row| row["path"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        paths("plane"),
        "cpu-scalar cpu cpu-floor gpu-kernel gpu-exact gpu-floor gpu-upload gpu-readback gpu-end-to-end"
    );
    assert_eq!(paths("rects"), "cpu-scalar cpu gpu-kernel gpu-end-to-end");
    for row in rows {
        assert!(row["seconds"].as_f64().unwrap() > 0.0 && row["rays"].is_u64(), "{row}");
        assert_eq!((&row["check"]["rays"], &row["check"]["passed"]), (&row["rays"], &true.into()));
        assert_eq!(row["unfinished"], 0);
        assert_eq!(row.get("build_seconds").is_some_and(Value::is_f64), row["workload"] == "rects");
    }
}

#[test]
fn a_wrong_result_is_shown_and_fails_the_run() {
    let mut record = small_record();
    assert_eq!(record.verdict(), Ok(()));
    assert!(!table::workload(&record.rows).contains("WRONG"));

    let check = &mut record.rows[3].check;
    (check.passed, check.wrong) = (false, 2);
    let failure = record.verdict().unwrap_err();
    assert_eq!(failure.exit_status(), 3);
    assert!(failure.to_string().contains("plane on gpu-kernel has 2 wrong results in 3000"));
    assert!(table::workload(&record.rows).contains("all, 2 WRONG"));
    assert!(table::ending(&record).contains("WRONG: 2"));
}

#[test]
fn a_sweep_says_whether_there_is_a_crossover() {
    let mut record = Record::new(Machine::new(&Bench::new()), false);
    for (title, rays) in [("few", None), ("many", Some(4096))] {
        let (workload, title) = (title.to_owned(), title.to_owned());
        record.crossovers.push(Crossover { workload, title, rays, largest_batch: 65_536 });
    }
    let ending = table::ending(&record);
    assert!(ending.contains("few: no crossover up to 65,536 rays."), "{ending}");
    assert!(ending.contains("many: the GPU leads from 4,096 rays."));
}

#[test]
fn flags_choose_the_workloads() {
    assert_eq!(names(&[])[..6], ["plane", "pixels", "planes64", "rects", "rects-all", "mesh"]);
    let repeated = ["--workload", "mesh", "--workload", "plane", "--workload", "mesh"];
    assert_eq!(names(&repeated), ["mesh", "plane"]);
    assert_eq!(names(&["--chart", "a.svg"]), names(&["--sweep"]));
    assert_eq!(names(&["--sweep"])[..3], ["plane", "planes16", "planes256"]);
}

#[test]
fn a_mesh_file_takes_the_place_of_the_generated_mesh() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("quad.obj");
    fs::write(&path, "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n").unwrap();
    let args = parse(&["--workload", "mesh", "--mesh", path.to_str().unwrap()]);
    let workload = args.recipes().unwrap().remove(0).into_workload().unwrap();

    let few = bench::Work::new(
        workload.scene().unwrap(),
        planecast::ask::Any::new(),
        workload.rays().chunks(9).next().unwrap(),
    );
    let rows = Bench::new().with_rounds(1).measure(&few, &[bench::Path::Cpu]).unwrap();
    let json = serde_json::to_value(Line::all("mesh", &workload, &rows)).unwrap();
    assert_eq!(json[0]["triangles"], 2);
    assert!(json[0]["bytes_per_triangle"].as_f64().unwrap() >= 36.0);
}

#[test]
fn a_scene_file_is_timed_with_rays_that_meet_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("far.obj");
    let corners = "v 0 5412780 0\nv 1 5412780 0\nv 0 5412781 0\nv 0 5412780 1\n";
    fs::write(&path, format!("{corners}f 1 2 3\nf 1 2 4\nf 1 3 4\nf 2 3 4\n")).unwrap();
    let flags = ["--workload", "plane", "--scene", path.to_str().unwrap()];
    assert_eq!(names(&flags), ["plane", "scene", "scene-any", "scene-pixels"]);

    let caster = planecast::Caster::builder().backend(planecast::Backend::Cpu).build().unwrap();
    for recipe in parse(&flags[2..]).recipes().unwrap() {
        let workload = recipe.into_workload().unwrap();
        let rays: Vec<_> = workload.rays().iter().step_by(997).collect();
        let hits = caster.any(workload.scene().unwrap(), &Default::default(), &rays).unwrap();
        let count = hits.iter().filter(|&&hit| hit).count();
        assert!(count > rays.len() / 10 && count < rays.len(), "{count}");
    }

    fs::write(&path, corners).unwrap();
    assert_eq!(run(&parse(&flags)).unwrap_err().exit_status(), 2);
    fs::write(&path, "v 0 0 0\nv 1e-30 0 0\nv 0 1e-30 0\nf 1 2 3\n").unwrap();
    assert!(run(&parse(&flags)).unwrap_err().to_string().contains("scale them"));
}

#[test]
fn a_mesh_in_map_coordinates_keeps_its_shape() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("far.obj");
    fs::write(&path, "v 0 5412780.125 0\nv 1 5412780.125 0\nv 0 5412780.25 1\nf 1 2 3\n").unwrap();
    let workload = Recipe::read_mesh(&path, &Outputs::default()).unwrap().into_workload().unwrap();
    let (_, shape) = workload.scene().unwrap().iter().next().unwrap();
    let planecast::Geometry::Mesh(mesh, _) = shape.geometry() else { panic!("{shape:?}") };
    assert_eq!(mesh.vertices(), [[0.0, 0.125, 0.0], [1.0, 0.125, 0.0], [0.0, 0.25, 1.0]]);
}

#[test]
fn bad_arguments_are_refused_before_any_timing() {
    for (flags, cause) in [
        (&["--mesh", "absent.obj"][..], "cannot read absent.obj"),
        (&["--mesh", "absent.obj", "--workload", "plane"], "add --workload mesh"),
        (&["--scene", "absent.glb"], "cannot read absent.glb"),
        (&["--sweep", "--workload", "service"], "cannot be swept"),
        (&["--chart", "sweep.png"], "must end in .svg"),
    ] {
        let failure = run(&parse(flags)).unwrap_err();
        assert_eq!(failure.exit_status(), 2);
        assert!(failure.to_string().contains(cause), "{failure}");
    }
}

#[test]
fn figures_have_three_digits_and_a_unit() {
    let times = [4.2e-8, 9.996e-4, 0.012_34, 0.099_96, 1234.0].map(table::time);
    assert_eq!(times, ["42.0 ns", "1.00 ms", "12.3 ms", "100 ms", "1234 s"]);
    assert_eq!([12.0, 4.567e8].map(table::rate), ["12.0", "457 M"]);
}
