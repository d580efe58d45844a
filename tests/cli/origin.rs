//! Map coordinates, and `--origin`.

use serde_json::{Value, json};

use crate::cameras::{INFINITE_REVERSED, matrices};
use crate::folder::{BACKENDS, Folder};
use crate::script::{cast, merged, rect};
use crate::tables::{npy, npy_of, split_npy};

/// 20 cm wide, where f32 steps by 50 cm.
pub const HATCH: &str = "v 431250.27 5412780.71 212.4\nv 431250.47 5412780.71 212.4\n\
    v 431250.47 5412780.91 212.4\nv 431250.27 5412780.91 212.4\nf 1 2 3 4\n";
/// Two rays onto the hatch, and one beside it.
const DOWN: &str = "431250.375,5412780.85,215.4,0,0,-1 431250.31,5412780.79,215.4,0,0,-1 \
    431250.39,5412780.97,215.4,0,0,-1";
const AT_HATCH: &str = "cast --scene hatch.obj --rays rays.csv";

fn hatch() -> Folder {
    Folder::new().with("hatch.obj", HATCH).with("rays.csv", DOWN.replace(' ', "\n"))
}

/// The hatch, as a mesh around its own zero.
fn placed_hatch() -> Value {
    json!({
        "type": "mesh",
        "vertices": [[-0.1, -0.1, 0], [0.1, -0.1, 0], [0.1, 0.1, 0], [-0.1, 0.1, 0]],
        "triangles": [[0, 1, 2], [0, 2, 3]],
        "position": [431_250.37, 5_412_780.81, 212.4],
    })
}

#[test]
fn a_small_face_is_hit_and_its_points_keep_their_digits() {
    for backend in BACKENDS {
        for flag in ["", "--origin auto", "--origin 431250.37,5412780.5,200"] {
            let outcome = hatch().run(&format!("{AT_HATCH} {flag} --backend {backend} --verify"));
            let outcome = outcome.ends(0, &["verification passed"]);
            let rows = [["431250.375", "5412780.85"], ["431250.31", "5412780.79"], ["", ""]];
            assert_eq!(outcome.columns("x,y"), rows, "{flag}");
        }
    }
    cast("").scene(&[placed_hatch()]).rays(DOWN).gives("t,z,front", "3,212.4,1 3,212.4,1 ,,");
}

#[test]
fn a_roof_does_not_shade_its_own_sensors() {
    let roof = "v 431250.37 5412780.7 212.4\nv 431260.37 5412780.7 212.4\n\
        v 431260.37 5412786.7 216.9\nv 431250.37 5412786.7 216.9\nf 1 2 3 4\n";
    let sensor = |north: f64, lift: f64| {
        format!("431253.37,{},{},0.2,-0.5,0.8 ", 5_412_780.7 + north, 212.4 + 0.75 * north + lift)
    };
    let rays = [0.6, 1.1, 2.08, 3.13, 4.6].map(|north| sensor(north, 0.05)).concat();
    cast("--query any")
        .model("roof.obj", roof)
        .rays(&(rays + &sensor(3.0, -0.05)))
        .gives("hit", "0 0 0 0 0 1");
}

#[test]
fn distances_keep_their_centimetres() {
    let rays = "431250.4,5412780.81,213,0,1,0 431250.4,5412782.71,213,0,1,0";
    let wall = "v 431246 5412783.14 212\nv 431254 5412783.14 212\nv 431250 5412783.14 216\nf 1 2 3";
    cast("").model("wall.obj", wall).rays(rays).gives("t", "2.33 0.43");

    let plane = json!({"type": "plane", "normal": [0, 2, 0], "distance": -10_825_566.28});
    cast("").scene(&[placed_hatch(), plane]).rays(rays).gives("t", "2.33 0.43");
    let origin = "--origin 431250,5412780,0";
    cast(&format!("{origin} --plane 0,1,0,-5412783.14")).rays(rays).gives("t", "2.33 0.43");
    cast(origin).planes("0,1,0,-5412783.14 0,-2,0,10825566").rays(rays).gives("t", "2.33 0.29");
}

#[test]
fn only_an_automatic_origin_far_from_zero_is_noted() {
    let note =
        "note: the scene is far from zero, so it is cast around the origin 431250,5412781,0\n";
    for (flags, said) in [
        ("", note),
        ("--origin auto -o hits.npy", note),
        ("--query any -o hits.npy", note),
        ("--origin none", ""),
        ("--origin 431000,5412000,0", ""),
    ] {
        assert_eq!(
            hatch().run(&format!("{AT_HATCH} --backend cpu {flags}")).ends(0, &[]).stderr,
            said
        );
    }

    let site = HATCH.replace("431250.", "125.").replace("5412780.", "178.").replace("212.", "12.");
    let folder = hatch().with("hatch.obj", site).with("rays.csv", "125.4,178.85,15,0,0,-1");
    let run = |flag| folder.run(&format!("{AT_HATCH} --backend cpu {flag}")).ends(0, &[]);
    let (auto, none) = (run(""), run("--origin none"));
    assert_eq!(auto.columns("hit"), [["1"]]);
    assert_eq!((auto.stdout, auto.stderr), (none.stdout, String::new()));
}

#[test]
fn a_plane_keeps_unitys_bits_far_from_zero_only_if_asked_to() {
    let ray = "0,5412780.81,0,0,1,0";
    for flag in ["--exact", "--origin none", "--origin 0,-0,0"] {
        let rows = "ray,hit,t,x,y,z\n0,1,2,0,5412783,0\n";
        cast(&format!("--plane 0,1,0,-5412783.14 {flag}")).rays(ray).prints(rows);
    }
    cast("--plane 0,1,0,-5412783.14").rays(ray).gives("t,y", "2.33,5412783.14");
    // Through f64, this distance would round to −1.
    cast("--plane 0,1,0,-1.00000005960464477539062500001 --origin none")
        .rays("0,0,0,0,1,0")
        .prints("ray,hit,t,x,y,z\n0,1,1.0000001,0,1.0000001,0\n");
}

#[test]
fn points_in_npy_are_f64_if_the_rays_were() {
    let rays = [[431_250.375, 5_412_780.85, 215.4, 0.0, 0.0, -1.0], [0.0, 0.0, 0.0, 0.0, 0.0, 1.0]];
    let data = rays.as_flattened().iter().flat_map(|value: &f64| value.to_le_bytes());
    let rays = npy_of("[('origin', '<f8', (3,)), ('direction', '<f8', (3,))]", "(2,)", data);
    let folder = hatch().with("rays.npy", rays);
    // The x and y of the first ray and of the miss.
    let points = |flags: &str, size: usize| {
        folder.run(&format!("cast {flags} --rays rays.npy --backend cpu -o hits.npy")).ends(0, &[]);
        let bytes = folder.read("hits.npy");
        let (header, data) = split_npy(&bytes);
        let types =
            format!("('t', '<f4'), ('x', '<f{size}'), ('y', '<f{size}'), ('z', '<f{size}')");
        assert!(header.contains(&types), "{flags}: {header}");
        let value = |at: usize| match data[at..][..size].try_into() {
            Ok(wide) => f64::from_le_bytes(wide),
            Err(_) => f32::from_le_bytes(data[at..][..size].try_into().unwrap()).into(),
        };
        [13, 13 + data.len() / 2].map(|at| [value(at), value(at + size)])
    };
    for flags in [
        "--scene hatch.obj --origin auto",
        "--scene hatch.obj --origin 431250,5412780,0",
        "--plane 0,0,1,9 --origin 431250,5412780,0",
        "--scene hatch.obj",
        "--plane 0,0,1,9",
    ] {
        let [[x, y], miss] = points(flags, 8);
        assert!(x == 431_250.375 && (y - 5_412_780.85).abs() < 1e-7, "{flags}: {x}, {y}");
        assert!(miss.iter().all(|it| it.is_nan()));
    }
    assert_eq!(points("--plane 0,0,1,9 --origin none", 8)[0], [431_250.375, 5_412_781.0]);
}

#[test]
fn positions_that_a_file_has_rounded_are_warned_of() {
    let folder = hatch()
        .with("rays.npy", npy(&[[431_250.4, 5_412_781.0, 215.0, 0.0, 0.0, -1.0]]))
        .with("points.npy", npy(&[[431_250.4, 5_412_781.0]]));
    let run = |flags: &str| folder.run(&format!("cast --scene hatch.obj --backend cpu {flags}"));
    for rays in ["--rays rays.npy", "--points points.npy"] {
        run(rays).ends(0, &["float32, which steps by 0.5", "float64"]);
        assert_eq!(run(&format!("{rays} --origin none")).ends(0, &[]).stderr, "");
    }
}

#[test]
fn cameras_and_overlays_are_rebased_and_pixels_are_not() {
    let unity = json!({
        "position": [431_250.37, 5_412_780.86, 210], "viewport": [0, 0, 100, 100],
        "orthographic_size": 0.5,
    });
    let hatch = || cast("").scene(&[placed_hatch()]);
    hatch().camera(unity).points("50,50 50,58 52,38").gives("hit,t", "1,2.1 0, 1,2.1");

    // Rolled a quarter turn, so that the view mixes the axes.
    let view = json!([0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 5_412_780.86, -431_250.37, -214.5, 1]);
    let camera = merged(matrices([21.0; 2], INFINITE_REVERSED, "reversed"), json!({"view": view}));
    hatch().camera(camera).points("50,50 10,50").gives("hit,t", "1,2 0,");

    hatch().points("431250.4,5412780.85 431250.4,5412780.97").gives("hit,t", "1,312.4 0,");
    cast("--plane 0,0,1,-3 --origin -7,8,9").points("1,2").gives("t,x,y,z", "103,1,2,3");
    cast("--plane 0,0,1,-3 --origin -7,8,9 --pixels")
        .camera(json!({"viewport": [0, 0, 1, 1]}))
        .gives("t,x,y,z", "2.7,0,0,3");
}

#[test]
fn a_picture_is_the_same_around_any_origin() {
    let shapes = json!({"shapes": [
        {"type": "plane", "normal": [0, 1, 0], "distance": 0},
        rect([2, 2], json!({"position": [0, 1, 6]})),
    ]});
    let camera = r#"{"viewport": [0, 0, 32, 24], "position": [0.3, 2, 0.2]}"#;
    let folder = Folder::new().with("scene.json", shapes.to_string()).with("camera.json", camera);
    let picture = |origin| {
        let line = "cast --scene scene.json --pixels --camera camera.json -o view.png";
        folder.run(&format!("{line} --backend cpu --origin {origin}")).ends(0, &[]);
        folder.picture("view.png").concat().concat()
    };
    let (plain, rebased) = (picture("none"), picture("0.7,-1,3.1"));
    assert!(plain.iter().zip(&rebased).all(|(a, b)| a.abs_diff(*b) <= 1));
}

#[test]
fn what_cannot_be_judged_is_not_passed_and_has_a_remedy() {
    let far_wall = "0,5412783,0,0,1,0";
    for (script, remedy) in [
        (cast("--origin none").scene(&[placed_hatch()]).rays(DOWN), "use --origin auto"),
        (cast("--origin 0,-9000,0").scene(&[placed_hatch()]).rays(DOWN), "use --origin auto"),
        (
            cast("--plane 0,1,0,-5412783.5 --origin none").rays(far_wall),
            "such as --origin 0,5412783,0",
        ),
        (cast("--plane 1,1,0,-0.3").rays("0.1,0.2,0,0,1,0"), "in their plane"),
        (cast("--plane 0,1,0,0").rays("0,NaN,0,0,1,0"), "not finite"),
        (
            cast("")
                .scene(&[rect([2, 2], json!({"rotation": [0, 1, 0, 2]}))])
                .rays("0.3,0,-0.4000004,0,0,1"),
            "just off a surface",
        ),
    ] {
        let outcome =
            script.run("--verify").ends(0, &["inconclusive", "warning: most rays", remedy]);
        assert!(!outcome.stderr.contains("passed"), "{}", outcome.stderr);
    }
}

#[test]
fn distant_sites_and_a_stray_keep_their_digits_from_near_and_from_orbit() {
    let far_hatch =
        merged(placed_hatch(), json!({"position": [1_331_250.37, 5_412_780.81, 212.4]}));
    let shapes = [json!({"type": "box", "size": [1, 1, 1]}), placed_hatch(), far_hatch];
    let rays = "431250.469,5412780.85,215,0,0,-1e-9 1331250.469,5412780.85,7e5,0,0,-1 \
        1331250.471,5412780.85,215,0,0,-1";
    cast("")
        .scene(&shapes)
        .rays(rays)
        .gives("shape,x,z", "1,431250.469,212.4 2,1331250.469,212.4 ,,");
}
