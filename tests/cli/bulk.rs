//! Segments, filters, fans, counts, sums, inside tests, normals and point clouds.

use serde_json::{Value, json};

use crate::folder::{BACKENDS, Folder};
use crate::script::{PROBE, Script, cast, quad, square, wall};
use crate::tables::{npy, npy_of, split_npy};

const SEGMENT: &str = "ax,ay,az,bx,by,bz";

pub fn three() -> [Value; 3] {
    [
        square(1.0, json!({"layers": 16777217})),
        quad(2.0, json!({"layers": 2})),
        wall(3.0, json!({"layers": 4})),
    ]
}

pub fn tetrahedron() -> Value {
    let (vertices, triangles) = (
        json!([[0, 0, 0], [4, 0, 0], [0, 4, 0], [0, 0, 4]]),
        json!([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]),
    );
    json!({"type": "mesh", "vertices": vertices, "triangles": triangles})
}

pub fn fan(flags: &str, [origins, directions]: [&str; 2]) -> Script {
    cast(flags).table("origins", "", origins).table("directions", "", directions)
}

#[test]
fn a_segment_passes_over_the_surfaces_at_its_ends_unless_it_is_touching() {
    for (flag, count) in [("", "0"), ("--touching", "2")] {
        let script = cast(&format!("--query count {flag}")).scene(&three());
        script.table("segments", "", "0.3,0.1,1,0.2,0.3,2").gives("count", count);
    }
}

#[test]
fn a_point_from_afar_lies_on_its_surface() {
    cast("").scene(&three()).table("rays", "", "0.25,0.5,-30000000,0,0,1").gives("z", "1");
}

#[test]
fn a_segment_ends_at_b_and_one_of_no_length_is_warned_of() {
    let script = cast("--query count").scene(&three());
    let script =
        script.table("segments", SEGMENT, "0.3,0.1,0,0.3,0.1,2.5 1,1,1,1,1,1 0.3,0.1,9,0.3,0.1,0");
    script
        .gives("ray,count", "0,2 1,0 2,3")
        .warns(&["1 ray had a non-finite value or no direction; the first is ray 1"]);
}

#[test]
fn filters_are_found_by_name_or_in_the_order_of_the_list() {
    let rows =
        |ends: &str| ends.split(' ').map(|end| format!("{PROBE},{end} ")).collect::<String>();
    let named = "ox,oy,oz,dx,dy,dz,Ignore,T_Max (m),mask";
    let with = |flags, header, ends| cast(flags).scene(&three()).table("rays", header, &rows(ends));
    with(
        "--per-ray mask,t_max,ignore",
        named,
        "-1,inf,-1 0,9,7 -1,2.5,4 -1,9,16777217 -1,9,33554434",
    )
    .gives("shape", "0 1 _ 0 1")
    .gives("hit", "1 1 0 1 1");
    with("--per-ray t_min,ignore", "", "1.5,1 0,-1").gives("t", "3 1");
    with("--per-ray t_min", named, "0,1,1").is_refused(&["line 1", "no column named t_min"]);
    with("--per-ray t_min,mask", "", "0").is_refused(&["column 8 (mask) is missing"]);
    for (flag, ends, phrase) in [
        ("--per-ray ignore", "1 2.5", "line 3: ignore is 2.5; give a whole number"),
        ("--per-ray ignore", "-2", "ignore is -2"),
        ("--per-ray ignore", "16777217.5", "ignore is 16777217.5"),
        ("--per-ray mask", "4294967296", "32 bits"),
        ("--per-ray t_max", "nan", "t_max is NaN"),
    ] {
        with(flag, "", ends).is_refused(&[phrase]);
    }
}

#[test]
fn a_fan_is_numbered_by_origin_and_then_direction() {
    let ground = "--plane 0,0,1,0";
    fan(ground, ["0,0,1 5,0,2", "0,0,-3 1,0,-1"]).gives("ray,x", "0,0 1,1 2,5 3,7");
    fan(ground, ["0,0,1,0,0,-2 0,0,1,1,0,0", "0,1,1 1,0,0"]).gives("hit,y", "1,-1 0,_ 0,_ 1,0");
    fan(ground, ["0,0,1,3,0,0,0", "1,1,1,7"]).gives("x,y", "1,-1");
    fan(ground, ["name;QW;qx;qy;qz;ox;oy;oz a;0;0;1;0;0;0;1,5", "dz,dy,dx 1,1,1"])
        .gives("x,y", "-1.5,1.5");
    fan(ground, ["0,0,1 nan,0,0 0,0,1", "0,0,-1 0,0,0"])
        .warns(&["4 rays had", "the first is ray 1"]);
    for (tables, phrase) in [
        (["0,0,1,0,0,0", "0,0,1"], "line 2: the normal nx,ny,nz is zero"),
        (["0,0,1,0,0,0,0", "0,0,1"], "line 2: the rotation qx,qy,qz,qw is"),
        (["0,0,1,0,0", "0,0,1"], "one number too many"),
        (["ox,oy,oz,qx,qy,qz 0,0,0,0,0,1", "0,0,1"], "no column named qw"),
        (["ox,oy,oz,nx,ny,nz,qx,qy,qz,qw 0,0,0,0,0,1,0,0,0,1", "0,0,1"], "names both"),
        (["0,0,1", "0,0,1,1 0,0,1,inf"], "line 3: the weight is inf"),
        (["0,0,1", "0,0,1,1e39"], "that f32 can hold"),
        (["0,0,1", "0,0,1,25%"], "(weight) is not a number"),
        (["0,0,1", "0,0,1,#N/A"], "(weight) is not a number"),
        (["0,0,1", "0,0,1,,2"], "one number too many"),
        (["0,0,1,1,0,0,#N/A", "0,0,1"], "(qw) is not a number"),
    ] {
        fan(ground, tables).is_refused(&[phrase]);
    }
}

#[test]
fn sums_are_a_row_for_each_origin() {
    let sum = |tables| fan("--query any --sum", tables).scene(&three());
    sum(["0.3,0.1,0 0.3,0.1,9", "0,0,1,0.25 0,0,-1,8 0,1,1,-2"])
        .prints("origin,hits,weight\n0,2,-1.75\n1,1,8\n");
    sum(["0.3,0.1,0", "0,0,1 0,1,1"]).gives("hits,weight", "2,2");
    sum(["0,0,0 1,1,1", ""]).prints("origin,hits,weight\n0,0,0\n1,0,0\n");
}

#[test]
fn points_are_inside_meshes_and_lists_can_take_each_shapes_first_hit() {
    let shapes = [tetrahedron(), wall(9.0, json!({}))];
    cast("")
        .scene(&shapes)
        .table("inside", "x,y,z", "1,1,1 1,1,-1 1,1,5")
        .gives("point,inside", "0,1 1,0 2,0");
    cast("--query all --per-shape")
        .scene(&shapes)
        .rays("1,1,-1,0,0,1")
        .gives("shape,t", "0,1 1,10");
    cast("--query count --per-shape").scene(&shapes).rays("1,1,-1,0,0,1").gives("count", "2");
}

#[test]
fn normals_are_the_last_columns() {
    let slope = cast("--normals").scene(&[tetrahedron()]).rays("1,1,1,0,0,1 9,9,9,0,0,1");
    slope.gives("nx,ny,nz,front", "0.57735,0.57735,0.57735,0 ,,,");
    assert!(
        slope.run("").stdout.starts_with("ray,hit,t,x,y,z,shape,primitive,u,v,front,nx,ny,nz\n")
    );
    cast("--normals --query all").scene(&three()).rays(PROBE).gives("nz", "-1 1 1");
    cast("--normals --plane 0,3,4,-8").rays(PROBE).gives("nx,ny,nz", "0,0.6,0.8");
}

#[test]
fn a_point_cloud_holds_only_the_hits() {
    let scene = json!({"shapes": three()}).to_string();
    let folder =
        Folder::new().with("s.json", scene).with("r.csv", "0,0,9,0,0,1\n0.5,0.25,1.5,0,0,1\n");
    for backend in BACKENDS {
        folder.run(&format!("cast --scene s.json --rays r.csv --query all --normals -o c.ply --backend {backend}")).ends(0, &[]);
        let cloud = folder.read("c.ply");
        let (header, vertices) = cloud.split_at(cloud.len() - 2 * 40);
        let header: Vec<_> = str::from_utf8(header)
            .unwrap()
            .lines()
            .filter(|it| !it.starts_with("comment"))
            .collect();
        let properties = "property double x,property double y,property double z,property uint shape,property float nx,property float ny,property float nz";
        assert_eq!(
            header.join(","),
            format!("ply,format binary_little_endian 1.0,element vertex 2,{properties},end_header")
        );
        let vertex = |shape: u32| {
            let (point, rest) =
                ([0.5, 0.25, 1.0 + f64::from(shape)], [f32::from_bits(shape), 0.0, 0.0, 1.0]);
            [bytemuck::bytes_of(&point), bytemuck::bytes_of(&rest)].concat()
        };
        assert_eq!(vertices, [1, 2].map(vertex).concat());
    }
    let folder = folder.with("r.npy", crate::tables::npy(&[[0.0, 0.0, 9.0, 0.0, 0.0, 1.0]]));
    for (flag, property) in [("", "property float x"), ("--origin 1,0,0", "property double x")] {
        folder.run(&format!("cast --scene s.json --rays r.npy {flag} -o c.ply")).ends(0, &[]);
        assert!(String::from_utf8_lossy(&folder.read("c.ply")).contains(property));
    }
}

#[test]
fn arrays_may_have_any_leading_shape_and_results_have_their_types() {
    let points = (0..6).flat_map(|i| [0.5, 0.5, i as f32 - 1.5]).flat_map(f32::to_le_bytes);
    let in_fortran =
        (0..3).flat_map(|axis| [0, 3, 1, 4, 2, 5].map(|i| [0.5, 0.5, i as f32 - 1.5][axis]));
    let mut fortran = npy_of("'<f4'", "(2, 3, 3)", in_fortran.flat_map(f32::to_le_bytes));
    let at = fortran.windows(5).position(|it| it == b"False").unwrap();
    fortran[at..at + 5].copy_from_slice(b"True ");
    let folder = Folder::new()
        .with("s.json", json!({"shapes": [tetrahedron()]}).to_string())
        .with("c.npy", npy_of("'<f4'", "(2, 3, 3)", points.clone()))
        .with("pairs.npy", npy_of("'<f4'", "(3, 2, 3)", points))
        .with("f.npy", fortran)
        .with("bad.npy", npy(&[[0.0, 0.0, 1.0, 1.0], [0.0, 0.0, 1.0, f32::NAN]]));
    let result = |flags: &str| {
        folder.run(&format!("cast --scene s.json {flags} -o out.npy")).ends(0, &[]);
        let bytes = folder.read("out.npy");
        let (header, data) = split_npy(&bytes);
        (header[10..header.find("], ").unwrap() + 1].to_owned(), data.to_vec())
    };
    for points in ["c.npy", "f.npy"] {
        let (types, data) = result(&format!("--inside {points}"));
        assert_eq!(types, "[('point', '<u8'), ('inside', '|u1')]");
        assert_eq!(data.chunks(9).map(|row| row[8]).collect::<Vec<_>>(), [0, 0, 1, 1, 1, 0]);
    }
    let (types, data) = result("--segments pairs.npy --query count");
    assert_eq!(types, "[('ray', '<u8'), ('count', '<u4')]");
    assert_eq!(data.chunks(12).map(|row| row[8]).collect::<Vec<_>>(), [0, 0, 1]);
    let sums = result("--origins c.npy --directions c.npy --query any --sum");
    assert_eq!(sums.0, "[('origin', '<u8'), ('hits', '<u4'), ('weight', '<f4')]");
    folder
        .run("cast --scene s.json --origins c.npy --directions bad.npy")
        .ends(2, &["at index 1, the weight is NaN"]);
    folder
        .run("cast --scene s.json --origins bad.npy --directions c.npy")
        .ends(2, &["(N, 3)", "(N, 6)", "(N, 7)"]);
}

#[test]
fn exposures_are_a_row_for_each_origin_whose_normal_turns_nothing() {
    let glass = [json!({"type": "box", "size": [2, 2, 2], "transmittance": 0.5})];
    let light = |flags, origins| {
        fan(&format!("--query exposure {flags}"), [origins, "0,0,2,8 3,0,-4,5"]).scene(&glass)
    };
    light("", "0.3,0.1,-2 9,0,0").prints("origin,exposure\n0,9\n1,13\n");
    let sensors = "0.3,0.1,-2,0,0,1 0.3,0.1,-2,0,0,-7 0.3,0.1,-2,0,0,0";
    light("", sensors).gives("exposure", "4 5 0");
    light("--cosine", sensors).gives("exposure", "4 4 0");
    light("--t-max 0.5", sensors).gives("exposure", "8 5 0");
    light("", "0,0,0,0,0,0,1").is_refused(&["7 numbers", "6 with a normal"]);
}

#[test]
fn flags_that_do_not_go_together_are_refused_before_any_file_is_read() {
    for (flags, phrase) in [
        ("--scene s --origins a", "both --origins and --directions"),
        ("--scene s --rays a --directions b", "both --origins and --directions"),
        ("--scene s --rays a --query any --sum", "give --origins and --directions"),
        ("--scene s --origins a --directions b --sum", "--query any"),
        ("--scene s --rays a --query exposure", "give --origins and --directions"),
        ("--scene s --origins a --directions b --cosine", "only to --query exposure"),
        ("--scene s --origins a --directions b --query exposure --cull-back", "applies only to"),
        ("--scene s --points a --per-ray mask", "only to --rays, --segments, --origins and"),
        ("--scene s --origins - --directions -", "both read standard input"),
        ("--scene s --rays a --per-ray mask,mask", "lists mask twice"),
        ("--scene s --rays a --per-ray layer", "t_min, t_max, mask and ignore"),
        ("--scene s --rays a --per-shape", "only to --query all or count"),
        ("--scene s --rays a --query count --max-hits 2", "only to --query all"),
        (
            "--scene s --rays a --query any --normals",
            "--normals applies only to --query nearest, all or --closest",
        ),
        ("--scene s --rays a --query count -o a.ply", ".ply output needs hits"),
        ("--scene s --inside a --query all", "drop --query"),
        ("--scene s --inside a --cull-back", "--cull-back applies only to --query nearest"),
        ("--scene s --inside a --rays b", "cannot be used with"),
        ("--scene s --segments a --camera c", "--camera has no effect"),
        ("--scene s --pixels --camera c --normals -o a.png", "--normals adds columns"),
        ("--plane 0,0,1,0 --segments a", "--segments applies only to --scene"),
        ("--plane 0,0,1,0 --inside a", "--inside applies only to --scene"),
        ("--plane 0,0,1,0 --rays a --per-ray t_max", "--per-ray applies only to --scene"),
    ] {
        cast(flags).is_refused(&[phrase]);
    }
    fan("", ["0,0,1", "0,0,1 0,1,0"]).planes("0,0,1,0").is_refused(&["1 plane for 2 rays"]);
}

#[test]
fn scene_files_hold_colliders_and_two_sided_shapes() {
    let shapes = [
        json!({"type": "sphere", "radius": 0.5, "scale": [4, 1, 2]}),
        json!({"type": "capsule", "radius": 0.5, "height": 3, "position": [9, 0, 0]}),
        json!({"type": "box", "size": [2, 2, 2], "position": [20, 0, 0], "two_sided": true}),
    ];
    cast("--query all --cull-back --normals").scene(&shapes).rays("-5,0.3,0,1,0,0").gives(
        "shape,primitive,t,front,nx,ny",
        "0,0,3.4,1,-0.316228,0.948683 1,0,13.5,1,-1,0 2,0,24,1,-1,0 2,1,26,0,1,0",
    );
    let points = "1.9,0,0 9,1.4,0 9.4,1.4,0 20,0,0";
    cast("").scene(&shapes).table("inside", "x,y,z", points).gives("inside", "1 1 0 1");
}
