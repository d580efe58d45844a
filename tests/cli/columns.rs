//! Which column is which: a table is read rightly or refused, and never with a doubt.

use serde_json::json;

use crate::bulk::{fan, tetrahedron, three};
use crate::folder::Folder;
use crate::script::{PROBE, Script, cast, merged};
use crate::tables::{npy, npy_of};

const RAY: &str = "ox,oy,oz,dx,dy,dz";
const UP: &str = "0,0,1";

/// `start` with each of `ends`.
fn rows(start: &str, ends: &str) -> String {
    ends.split(' ').map(|end| format!("{start},{end} ")).collect()
}

fn sum(tables: [&str; 2]) -> Script {
    fan("--query any --sum", tables).scene(&three())
}

fn stack() -> Folder {
    Folder::new().with("s.json", json!({"shapes": three()}).to_string()).with("up.csv", UP)
}

#[test]
fn named_filters_narrow_rays_and_segments_unasked() {
    let ends = "-1,0,inf,-1 0,0,9,7 4294967295,0,2.5,4 -1,2.5,9,-1";
    for (flag, base, start) in
        [("rays", RAY, PROBE), ("segments", "ax,ay,az,bx,by,bz", "0.3,0.1,0,0.3,0.1,5")]
    {
        for (flags, names) in [
            ("", "ignore,t_min,t_max,mask"),
            ("--origin 1,1,1", "IGNORE,tMin,T-Max (m),Mask"),
            ("--per-ray mask", "ignore,t_min,t_max,mask"),
        ] {
            cast(flags)
                .scene(&three())
                .table(flag, &format!("{base},{names}"), &rows(start, ends))
                .gives("hit,shape", "1,0 1,1 0, 1,2");
        }
    }
}

#[test]
fn filters_go_with_a_fans_origins() {
    let origins = rows("0.3,0.1,0,0,0,1", "0,9 -1,1.5 -1,0.5");
    let named = format!("x,y,z,nx,ny,nz,ignore,t_max {origins}");
    for (flags, origins) in [("", &named), ("--per-ray ignore,t_max", &origins)] {
        fan(flags, [origins, "0,0,1 0,0,-1"]).scene(&three()).gives("hit,t", "1,2 0, 1,1 0, 0, 0,");
        fan(&format!("{flags} --query any --sum"), [origins, "0,0,1,5"])
            .scene(&three())
            .gives("hits,weight", "1,5 1,5 0,0");
    }
}

#[test]
fn an_origins_filter_follows_its_rays_across_blocks() {
    let directions = 200_000;
    let folder = stack()
        .with("many.npy", npy(&vec![[0.0, 0.0, 1.0]; directions]))
        .with("o.csv", "x,y,z,t_min\n0.3,0.1,0,0\n0.3,0.1,0,1.5\n0.3,0.1,0,2.5");
    let line = "cast --scene s.json --origins o.csv --directions many.npy --query count";
    let outcome = folder.run(&format!("{line} --backend cpu")).ends(0, &[]);
    assert!(
        outcome.columns("count") == [["3"], ["2"], ["1"]].map(|it| vec![it; directions]).concat()
    );
}

#[test]
fn a_mask_and_an_ignore_narrow_an_inside_test() {
    let shapes = [merged(tetrahedron(), json!({"layers": 2}))];
    let points = rows("1,1,1", "2,-1 1,-1 2,0");
    for (flags, header) in [("", "x,y,z,mask,ignore"), ("--per-ray mask,ignore", "")] {
        cast(flags).scene(&shapes).table("inside", header, &points).gives("inside", "1 0 0");
    }
}

#[test]
fn a_structured_array_names_its_filters() {
    let record = |descr, values: &[f32]| {
        npy_of(descr, "(1,)", values.iter().flat_map(|it| it.to_le_bytes()))
    };
    let ray = "[('o', '<f4', 3), ('d', '<f4', 3), ('T_MIN', '<f4')]";
    let folder = stack()
        .with("rays.npy", record(ray, &[0.3, 0.1, 0.0, 0.0, 0.0, 1.0, 2.5]))
        .with("o.npy", record("[('xyz', '<f4', 3), ('ignore', '<f4')]", &[0.3, 0.1, 0.0, 0.0]))
        .with(
            "both.npy",
            record("[('xyz', '<f4', 2), ('o', '<f4', 3)]", &[9.0, 9.0, 0.3, 0.1, 0.0]),
        );
    for (source, shape) in [
        ("--rays rays.npy", "2"),
        ("--directions up.csv --origins o.npy", "1"),
        ("--directions up.csv --origins both.npy", "0"),
    ] {
        let outcome = folder.run(&format!("cast --scene s.json {source}")).ends(0, &[]);
        assert_eq!(outcome.columns("shape"), [[shape]]);
    }
}

#[test]
fn a_filter_that_would_have_no_effect_is_refused() {
    let (plane, scene) = (|| cast("--plane 0,0,1,-1"), || cast("").scene(&three()));
    for (script, remedy) in [
        (plane().table("rays", &format!("{RAY},t_max"), &rows(PROBE, "1")), "cast at a scene"),
        (fan("--plane 0,0,1,-1", ["x,y,z,t_max 0,0,0,1", UP]), "cast at a scene"),
        (sum(["0,0,0", "dx,dy,dz,t_max 0,0,1,1"]), "the fan's origins"),
        (scene().table("inside", "x,y,z,t_max", "0,0,0,1"), "by mask or ignore"),
        (cast("--per-ray t_max").scene(&[]).table("inside", "", "0,0,0,1"), "by mask or ignore"),
        (scene().table("points", "x,y,t_max", "0,0,1"), "the whole query"),
        (cast("").rays(PROBE).table("planes", "nx,ny,nz,d,t_max", "0,0,1,0,1"), "at a scene"),
    ] {
        script.is_refused(&["the column t_max would have no effect", remedy]);
    }
}

#[test]
fn an_ignore_must_name_a_shape() {
    let (header, ends) = (format!("{RAY},ignore"), rows(PROBE, "2 3"));
    for script in [
        cast("").table("rays", &header, &ends),
        cast("--per-ray ignore").table("segments", "", &ends),
        fan("", ["x,y,z,ignore 0,0,0,3", UP]),
        cast("").table("inside", "x,y,z,ignore", "0,0,0,2 0,0,0,3"),
    ] {
        script.scene(&three()).is_refused(&["line 3: ignore is 3", "an id from 0 to 2, or -1"]);
    }
    cast("").scene(&[]).table("rays", &header, &ends).is_refused(&["the scene is empty"]);
}

#[test]
fn origins_may_be_named_x_y_z() {
    for origins in ["id,Z,y,x 7,0,0.1,0.3", "#z,y,x 0,0.1,0.3", "x,y,z,ox,oy,oz 9,9,9,0.3,0.1,0"] {
        fan("", [origins, UP]).scene(&three()).gives("x,y,t", "0.3,0.1,1");
    }
}

#[test]
fn a_column_that_looks_like_a_weight_or_a_turn_is_refused() {
    for name in ["weights", "Hours", "w"] {
        let directions = format!("dx,dy,dz,{name} 0,0,1,5");
        sum(["0,0,0", &directions]).is_refused(&["line 2", "give that as weight"]);
    }
    sum(["x,y,z,normal_x,normal_y,normal_z 0,0,0,0,0,1", UP]).is_refused(&["as nx,ny,nz"]);
    sum(["ox,oy,oz,yaw 0,0,0,90", UP]).is_refused(&["column yaw", "as qx,qy,qz,qw"]);
    sum(["0,0,0", "#hour,x,y,z 8,0,0,1"]).is_refused(&["comment above", "dx,dy,dz,weight"]);

    // Beside the real column, or where no weight is used, it is one more column to skip.
    sum(["x,y,z,yaw,qx,qy,qz,qw 0.3,0.1,0,0,0,0,0,1", "hours,dx,dy,dz,weight 9,0,0,1,5"])
        .gives("weight", "5");
    fan("", ["0.3,0.1,0", "dx,dy,dz,hours 0,0,1,5"]).scene(&three()).gives("t", "1");
}

#[test]
fn the_header_that_pandas_gives_unnamed_columns_is_refused() {
    let inside = |header, rows| cast("").scene(&[tetrahedron()]).table("inside", header, rows);
    inside("0,1,2", "1.0,1.0,1.0").is_refused(&["line 1", "pandas", "the header x,y,z"]);
    inside("0;1;2;name", "1,5;1;1;a").is_refused(&["line 1", "pandas"]);
    inside(",0,1,2", "0,1.0,1.0,1.0").is_refused(&["line 1", "pandas", "index,x,y,z"]);
    sum(["0,0,0", ",0,1,2 0,0.0,0.6,0.8"]).is_refused(&["pandas", "index,dx,dy,dz"]);

    inside("x,y,z", "0,1,2 1,1,1").gives("point", "0 1");
    inside("", "0.0,1.0,2.0 1,1,1").gives("point", "0 1");
    inside("", "0,1,2 #end").gives("point", "0");
}

#[test]
fn a_first_column_that_may_number_the_rows_is_refused() {
    let advice = "index,dx,dy,dz or as dx,dy,dz,weight";
    sum(["0,0,0", "0,0,0,1 1,0,0,1 2,0,0,1"]).is_refused(&["counts up from 0", advice]);
    sum(["0,0,0", "1.0,0,0,1 2.0,0,0,1 3.0,0,0,1"]).is_refused(&["counts up from 1", advice]);
    sum(["0,5,5,0,0,0,1 1,6,5,0,0,0,1 2,7,5,0,0,0,1", UP]).is_refused(&["index,ox,oy,oz,nx,ny,nz"]);
    let long: Vec<_> = (0..70_000).map(|row| [row as f32, 5.0, 5.0, 0.0, 0.0, 0.0, 1.0]).collect();
    let line = "cast --scene s.json --origins o.npy --directions up.csv";
    assert_eq!(stack().with("o.npy", npy(&long)).run(line).ends(2, &["counts up"]).stdout, "");

    for (tables, weights) in [
        (["0,0,0", "0,0,1,2 1,0,1,3"], "5"),
        (["0,0,0", "0,0,1,2 1,0,1,3 2,0,1,4 0,1,1,1"], "10"),
        (["0,0,0", "dx,dy,dz,weight 0,0,1,2 1,0,1,3 2,0,1,4"], "9"),
        (["0,0,0 1,0,0 2,0,0", "0,0,1 1,0,1 2,0,1"], "3 3 3"),
        (["0,0,0,0,0,1 1,0,0,0,0,1 2,0,0,0,0,1", UP], "1 1 1"),
    ] {
        sum(tables).gives("weight", weights);
    }
}
