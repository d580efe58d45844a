//! Each route's answers, in each format.

use planecast::io::{Input, Reader};
use planecast::{Backend, Caster, Hit, Query, Ray, verify};
use serde_json::{Value, json};

use crate::client::{BINARY, JSON};
use crate::process::Server;
use crate::{GROUND, falling, fan, heights, stack};

#[test]
fn binary_answers_are_the_librarys_on_both_backends() {
    let text = stack(7).to_string();
    let scene = Reader::new().scene(Input::new("s", text.as_bytes())).unwrap().into_scene();
    let slanted = |i: u16| {
        Ray::from_raw([f32::from(i % 97) / 40.0 - 1.2, 0.1, 2.0], [0.01, f32::from(i) / 2e4, -2.0])
    };
    let (rays, query) =
        (Vec::from_iter((0..9000).map(slanted)), Query::new().with_t_min(1.2).with_mask(0xfb));
    let caster = Caster::builder().backend(Backend::Cpu).build().unwrap();
    let lists = caster.all(&scene, &query, &rays).unwrap();
    let counts: Vec<u32> = lists.iter().map(|hits| hits.len() as u32).collect();
    assert!(counts.contains(&0) && lists.hits().len() > 20_000);

    for backend in ["cpu", "gpu"] {
        let server = Server::with_scene(&format!("--backend {backend} --check full"), &stack(7));
        let cast = |kind: &str| {
            let reply = server
                .client()
                .binary(&format!("/v1/scenes/s/{kind}?t_min=1.2&mask=0xfb"), &rays)
                .ok();
            let told = [&format!("{backend}-rays"), "checked-rays", "wrong-rays", "fallback"];
            assert_eq!(
                told.map(|it| &reply.headers[&format!("planecast-{it}")]),
                ["9000", "9000", "0", "none"]
            );
            reply
        };
        let report = verify::nearest(&scene, &query, &rays, &cast("nearest").items::<Hit>());
        assert!(report.passed() && report.is_conclusive(), "{report}");
        assert_eq!(
            cast("any").items::<u8>(),
            Vec::from_iter(counts.iter().map(|&it| u8::from(it > 0)))
        );
        assert_eq!(cast("count").items::<u32>(), counts);
        let all = cast("all").items::<u32>();
        let shapes = |hits: &[Hit]| Vec::from_iter(hits.iter().map(Hit::shape));
        assert_eq!(all[..9000], counts);
        assert_eq!(shapes(bytemuck::cast_slice(&all[9000..])), shapes(lists.hits()));

        let plane = planecast::Plane::from_raw([0.3, 0.1, 0.7], 0.2);
        let enter = server.client().binary("/v1/plane?plane=0.3,0.1,0.7,0.2&exact", &rays).items();
        assert!(verify::plane_exact(&plane, &rays, &enter).passed());
        assert_eq!(server.metric(&format!("rays_total{{backend=\"{backend}\"}}")), 45_000.0);
        assert_eq!(server.client().get("/v1/info").value()["adapter"].is_null(), backend == "cpu");
    }
}

#[test]
fn json_answers_have_the_command_lines_columns() {
    let server = Server::with_scene("", &stack(2));
    let rays = json!({"rays": [[-0.5, 0.5, 3, 0, 0, -9], [0, 0, 3, 0, 0, 1]]});
    let cast = |path: &str| server.client().json(&format!("POST /v1/{path}"), &rays).value();
    assert_eq!(
        cast("plane?plane=0,0,2,-2&normals=True"),
        json!({"ray": [0, 1], "hit": [1, 0], "t": [2.0, -2.0], "x": [-0.5, null], "y": [0.5, null],
               "z": [1.0, null], "nx": [0.0, null], "ny": [0.0, null], "nz": [1.0, null]})
    );
    assert_eq!(
        cast("scenes/s/nearest"),
        json!({"ray": [0, 1], "hit": [1, 0], "t": [3.0, null], "x": [-0.5, null], "y": [0.5, null],
               "z": [0.0, null], "shape": [0, null], "primitive": [1, null], "u": [0.25, null],
               "v": [0.5, null], "front": [1, null]})
    );
    let all = cast("scenes/s/all?normals");
    assert_eq!(
        json!([all["ray"], all["z"], all["shape"], all["nz"]]),
        json!([[0, 0], [0.0, -1.0], [0, 1], [1.0, 1.0]])
    );
    assert_eq!(cast("scenes/s/any?t_max=1e+30"), json!({"ray": [0, 1], "hit": [1, 0]}));
    assert_eq!(cast("scenes/s/count?mask=-2&per_shape=1"), json!({"ray": [0, 1], "count": [1, 0]}));
    let cut = server.client().json("POST /v1/scenes/s/all?max_hits=1", &rays);
    assert_eq!(cut.headers["planecast-truncated-rays"], "1");
    assert_eq!(cut.value()["t"], json!([3.0]));
}

#[test]
fn json_takes_every_source_of_rays() {
    let server = Server::with_scene("", &stack(3));
    let cast = |path: &str, body: Value| {
        server.client().json(&format!("POST /v1/scenes/s/{path}"), &body).value()
    };
    let segments =
        json!({"segments": [[0.1, 0.2, 1, 0.1, 0.2, -1.5], [0.1, 0.2, 1, 0.1, 0.2, 0.5]]});
    assert_eq!(cast("count", segments)["count"], json!([2, 0]));
    let filtered =
        json!({"rays": [[0.1, 0.2, 1, 0, 0, -1, 0, 9], [0.1, 0.2, 1, 0, 0, -1, -1, 2.5]]});
    assert_eq!(cast("all?per_ray=ignore,t_max", filtered)["shape"], json!([1, 2, 0, 1]));
    assert_eq!(cast("nearest", json!({"points": [[0.1, 0.2], [5, 5]]}))["t"], json!([98.0, null]));

    let camera = json!({"viewport": [0, 0, 4, 2], "position": [0, 0, -9], "orthographic_size": 1});
    assert_eq!(cast("any", json!({"camera": camera}))["hit"], json!([0, 1, 1, 0, 0, 1, 1, 0]));
    assert_eq!(
        cast("nearest", json!({"camera": camera, "points": [[2.5, 0.5]]}))["y"],
        json!([-0.5])
    );

    let fan = json!({"origins": [[0.1, 0.2, 1], [0.1, 0.2, 1, 0, 0, -1], [0.1, 0.2, 1, 1, 0, 0, 0]],
                     "directions": [[0, 0, 1, 2.5], [0, 0, -1]]});
    assert_eq!(cast("any", fan.clone())["hit"], json!([0, 1, 1, 0, 1, 0]));
    let sums = json!({"origin": [0, 1, 2], "hits": [1, 1, 1], "weight": [1.0, 2.5, 2.5]});
    assert_eq!(cast("any?sum", fan.clone()), sums);
    assert_eq!(
        cast(
            "any",
            json!({"sum": true, "origins": fan["origins"], "directions": fan["directions"]})
        ),
        sums
    );

    let glass = json!({"shapes": [{"type": "sphere", "radius": 1, "transmittance": 0.5}]});
    let server = Server::with_scene("", &glass);
    let sensors = json!({"origins": [[0, 0, -2, 0, 0, 1], [0, 0, -2, 0, 0, -1], [0, 0, -2, 0, 0, 0]],
                         "directions": [[0, 0, 2, 8], [3, 0, -4, 5]]});
    for (route, expected) in [("exposure", [4.0, 5.0, 0.0]), ("exposure?cosine", [4.0, 4.0, 0.0])] {
        let request = format!("POST /v1/scenes/s/{route}");
        let found = server.client().call(&request, JSON, sensors.to_string()).ok().value();
        assert_eq!(found, json!({"origin": [0, 1, 2], "exposure": expected}));
    }
}

#[test]
fn long_and_empty_answers_are_whole() {
    let (server, mut expected) = (Server::with_scene("", &stack(20)), Vec::new());
    (0..1500).for_each(|ray| expected.extend([ray; 20]));
    let mut client = server.client();
    assert_eq!(client.json("POST /v1/scenes/s/all", &fan(30, 50)).value()["ray"], json!(expected));
    assert_eq!(
        client.json("POST /v1/scenes/s/count", &json!({"rays": []})).value(),
        json!({"ray": [], "count": []})
    );
    assert!(client.binary("/v1/scenes/s/all", &[]).ok().body.is_empty());

    // A chunked body, cut within a ray, and JSON with a byte-order mark.
    client
        .write(format!("POST {GROUND} HTTP/1.1\r\n{BINARY}Transfer-Encoding: chunked\r\n\r\n"))
        .unwrap();
    for chunk in bytemuck::cast_slice::<_, u8>(&falling(1, 100)).chunks(1001).chain([&[][..]]) {
        client
            .write([format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat())
            .unwrap();
    }
    assert_eq!(client.reply().unwrap().items::<f32>(), heights(1, 100));
    let marked = client.call(
        &format!("POST {GROUND}"),
        "Content-Type: Application/JSON; charset=utf-8\r\n",
        "\u{feff}{\"points\": [[1, 2]]}",
    );
    assert_eq!(marked.value()["t"], json!([100.0]));
    server.wait_for("queue_bytes", 0.0);
}

#[test]
fn bad_input_is_named_and_the_connection_goes_on() {
    let server = Server::with_scene("", &stack(1));
    let (mut client, ray) = (server.client(), r#"{"rays": [[0, 0, 1, 0, 0, -1]]}"#);
    for (path, body, words) in [
        ("plane", ray, "`plane` is missing"),
        ("plane?plane=0,1,0", ray, "four finite numbers"),
        ("plane?plane=0,1,0,nan", ray, "four finite numbers"),
        ("plane?plane=0,1,0,0&t_max=1", ray, "no option \"t_max\""),
        (
            "plane?plane=0,1,0,0",
            r#"{"segments": [[0, 0, 0, 1, 1, 1]]}"#,
            "add the plane to a scene",
        ),
        ("scenes/s/any?t-max=1", ray, "t_min, t_max, mask"),
        ("scenes/s/any?t_min=-1", ray, "`t_min` is -1"),
        ("scenes/s/any?t_min=2&t_max=1", ray, "`t_max` is 1"),
        ("scenes/s/any?mask=1&mask=2", ray, "twice"),
        ("scenes/s/any?mask=4294967296", ray, "32 bits"),
        ("scenes/s/any?cull_back=yes", ray, "true or false"),
        ("scenes/s/all?max_hits=0", ray, "`max_hits` is 0"),
        ("scenes/s/any?sum", ray, "needs a fan"),
        ("scenes/s/exposure", ray, "takes only a fan"),
        (
            "scenes/s/exposure",
            r#"{"origins": [[0, 0, 0], [0, 0, 0, 0, 0, 1]], "directions": []}"#,
            "row 1: it has 6 numbers; give 3 in every row",
        ),
        ("scenes/s/exposure", r#"{"origins": [], "directions": [], "sum": true}"#, "to /any"),
        ("scenes/s/any?pixels", ray, "needs a `camera`"),
        ("scenes/s/any?per_ray=mask", ray, "it has 6 numbers; give 7"),
        ("scenes/s/any?per_ray=mask", r#"{"rays": [[0, 0, 1, 0, 0, -1, 0.5]]}"#, "mask is 0.5"),
        (
            "scenes/s/any?per_ray=ignore",
            r#"{"rays": [[0, 0, 1, 0, 0, -1, 4294967295], [0, 0, 1, 0, 0, -1, 7]]}"#,
            "`rays`, row 1: ignore is 7, which names no shape",
        ),
        (
            "scenes/s/any?per_ray=ignore",
            r#"{"segments": [[0, 0, 1, 0, 0, -1, 7]]}"#,
            "ignore is 7, which names no shape",
        ),
        ("scenes/s/count", r#"{"origins": [], "directions": [], "sum": true}"#, "send it to /any"),
        ("scenes/s/any", "", "no JSON object"),
        ("scenes/s/any", "[[0, 0, 1, 0, 0, -1]]", "no JSON object"),
        ("scenes/s/any", "{}", "just one of"),
        ("scenes/s/any", r#"{"rays": [], "points": []}"#, "just one of"),
        ("scenes/s/any", r#"{"ray": []}"#, "unknown field `ray`"),
        ("scenes/s/any", r#"{"rays": [[0, 0, 1, 0, 0, -1]"#, "EOF"),
        ("scenes/s/any", r#"{"rays": [0, 0, 1, 0, 0, -1]}"#, "`rays`, row 0: invalid type"),
        (
            "scenes/s/any",
            r#"{"points": [[0, 0], [null, 0]]}"#,
            "`points`, row 1: invalid type: null",
        ),
        ("scenes/s/any", r#"{"points": [[0, 0], [0], [0, 0]]}"#, "`points`, row 1: it has 1"),
        (
            "scenes/s/any",
            r#"{"origins": [[0, 0, 0, 0, 0, 0]], "directions": []}"#,
            "the normal nx,ny,nz is zero",
        ),
        ("scenes/s/any", r#"{"camera": {"viewport": [0, 0, 0, 0]}}"#, "`viewport`"),
        ("scenes/s/inside", ray, "takes only points"),
        ("scenes/s/inside", r#"{"points": [[0, 0]]}"#, "it has 2 numbers; give 3"),
        ("scenes/s/inside?t_max=1", ray, "takes version, origin, per_ray, mask"),
        ("scenes/s/any?origin=1,2,3", ray, "`origin` is for binary"),
        ("scenes/..%2Fs/any", ray, "a name is"),
    ] {
        client.call(&format!("POST /v1/{path}"), JSON, body).assert_problem(400, words);
    }
    let line = format!("POST {GROUND}");
    client.call(&line, BINARY, [0; 25]).assert_problem(400, "25 bytes are not whole rays");
    let zipped = format!("{BINARY}Content-Encoding: gzip\r\n");
    client.call(&line, &zipped, [0; 24]).assert_problem(415, "uncompressed");
    client.call("DELETE /v1/scenes/s?dry_run", "", "").assert_problem(400, "takes none");
    client.call(&line, "", ray).assert_problem(415, "Content-Type");
    // It sends all its megabytes before it looks for a response.
    client
        .binary("/v1/scenes/other/any", &falling(1, 500_000))
        .assert_problem(404, "no scene `other`");
    assert_eq!(client.binary(GROUND, &falling(1, 3)).items::<f32>(), heights(1, 3));
}

#[test]
fn points_are_inside_or_not_in_json_and_in_binary() {
    let ball = json!({"type": "sphere", "radius": 1, "position": [5e6, 0, 0], "layers": 2});
    let server = Server::with_scene("", &json!({"shapes": [ball]}));
    let (mut client, points) =
        (server.client(), json!({"points": [[5_000_000.99, 0, 0], [5_000_001.01, 0, 0]]}));
    assert_eq!(
        client.json("POST /v1/scenes/s/inside", &points).value(),
        json!({"point": [0, 1], "inside": [1, 0]})
    );
    assert_eq!(
        client.json("POST /v1/scenes/s/inside?mask=1", &points).value()["inside"],
        json!([0, 0])
    );
    let local = [0.99_f32, 0.0, 0.0, 1.01, 0.0, 0.0].map(f32::to_le_bytes).concat();
    assert_eq!(client.call("POST /v1/scenes/s/inside?origin=5e6,0,0", BINARY, local).body, [1, 0]);
}

#[test]
fn points_and_spheres_find_what_is_near_them() {
    let ball = json!({"type": "sphere", "radius": 1, "position": [5e6, 0, 0]});
    let server = Server::with_scene("--check full", &json!({"shapes": [ball]}));
    let cast = |path: &str, body: &Value| {
        server.client().json(&format!("POST /v1/scenes/s/{path}"), body).value()
    };
    let points = json!({"points": [[5_000_000.25, 0, 0], [5e6, 4, 0]]});
    assert_eq!(
        cast("closest?signed&max_distance=2", &points),
        json!({"point": [0, 1], "hit": [1, 0], "distance": [-0.75, null], "x": [5_000_001.0, null],
               "y": [0.0, null], "z": [0.0, null], "shape": [0, null], "primitive": [0, null]})
    );
    assert_eq!(cast("distance", &points), json!({"point": [0, 1], "distance": [0.75, 3.0]}));
    assert_eq!(
        cast("distance?signed&max_distance=0.5", &points)["distance"],
        json!([-3.4028235e38, null])
    );
    assert_eq!(
        cast("overlaps?radius=2", &points),
        json!({"point": [0], "shape": [0], "distance": [0.0]})
    );
    let swept = cast("nearest?radius=0.5", &json!({"rays": [[5e6, 4, 0, 0, -1, 0]]}));
    assert!((swept["t"][0].as_f64().unwrap() - 2.5).abs() < 1e-5 && swept["y"] == json!([1.0]));

    let local = [0.25_f32, 0.0, 0.0].map(f32::to_le_bytes).concat();
    let reply =
        server.client().call("POST /v1/scenes/s/distance?signed&origin=5e6,0,0", BINARY, local);
    assert_eq!(reply.items::<f32>(), [-0.75]);
    let refusal = server.client().json("POST /v1/scenes/s/overlaps?radius=-1", &points);
    refusal.assert_problem(400, "radius");
}

#[test]
fn overlaps_get_room_up_to_the_limit_on_hits() {
    let server = Server::with_scene("--max-total-hits 5000", &stack(100));
    let ask = |points: usize| {
        let body = json!({"points": vec![[0, 0, 1]; points]});
        server.client().json("POST /v1/scenes/s/overlaps?radius=200", &body)
    };
    assert_eq!(ask(50).value()["shape"].as_array().unwrap().len(), 5000);
    ask(51).assert_problem(413, "--max-total-hits");
}
