//! Storing, describing, moving and deleting.

use std::sync::atomic::{AtomicBool, Ordering};

use planecast::Hit;
use serde_json::{Value, json};

use crate::client::Client;
use crate::process::{Server, command};
use crate::{SQUARE, falling, stack};

/// Where a ray that falls at this place of the world first hits.
fn drop_at(client: &mut Client, scene: &str, [x, y]: [f64; 2]) -> Option<[f64; 3]> {
    let rays = json!({"rays": [[x, y, 500, 0, 0, -1]]});
    let hit = client.json(&format!("POST /v1/scenes/{scene}/nearest"), &rays).value();
    Some([hit["x"][0].as_f64()?, hit["y"][0].as_f64()?, hit["z"][0].as_f64()?])
}

#[test]
fn scenes_are_made_from_meshes_and_outlive_them() {
    let server = Server::start("");
    let mut client = server.client();
    let stored = client.call("PUT /v1/meshes/lid.OBJ", "", format!("{SQUARE}f 1 2\n"));
    assert_eq!(stored.status, 201);
    assert!(stored.value()["warnings"][0].as_str().unwrap().contains("loose edge"));
    assert_eq!(client.call("PUT /v1/meshes/lid.OBJ", "", SQUARE).status, 200);
    assert_eq!(client.get("/v1/meshes/lid.OBJ").value()["triangles"], 2);

    let scene = json!({"shapes": [{"type": "mesh", "path": "lid.OBJ", "name": "<a>\"\n"},
                                  {"type": "mesh", "path": "lid.OBJ", "position": [0, 5, 2]}]});
    assert_eq!(client.json("PUT /v1/scenes/v1.2", &scene).status, 201);
    assert_eq!(client.call("DELETE /v1/meshes/lid.OBJ", "", "").status, 204);
    // A PUT that fails leaves the scene that was there.
    client.json("PUT /v1/scenes/v1.2", &scene).assert_problem(400, "no mesh has the name");
    let info = json!({"shapes": 2, "triangles": 4, "bounds": [[-1.0, -1.0, 0.0], [1.0, 6.0, 2.0]],
                      "origin": [0.0, 0.0, 0.0], "names": ["<a>\"\n", null]});
    assert_eq!(client.get("/v1/scenes/v1.2").value(), info);
    assert_eq!(drop_at(&mut client, "v1.2", [0.5, 5.25]), Some([0.5, 5.25, 2.0]));

    assert_eq!(client.call("DELETE /v1/scenes/v1.2", "", "").status, 204);
    for line in [
        "GET /v1/scenes/v1.2",
        "DELETE /v1/scenes/v1.2",
        "PATCH /v1/scenes/v1.2",
        "GET /v1/meshes/lid.OBJ",
    ] {
        client.call(line, "", "").assert_problem(404, "PUT it first");
    }
    client.call("PUT /v1/meshes/lid", "", SQUARE).assert_problem(400, "must end in");
    client.call("PUT /v1/meshes/lid.obj", "", "v 0 0 0\nv 1 one 0\n").assert_problem(400, "line 2");
    assert_eq!(server.metric("stored_bytes"), 0.0);
}

#[test]
fn a_raster_is_a_scene_or_a_part_of_one() {
    let grid = "ncols 2\nnrows 2\nxllcenter 431250\nyllcenter 5412780\ncellsize 4\n8 8\n0 0\n";
    let server = Server::start("");
    let mut client = server.client();
    assert_eq!(client.call("PUT /v1/scenes/dem.asc", "", grid).value()["triangles"], 2);
    assert_eq!(client.call("PUT /v1/meshes/dem.asc", "", grid).value()["vertices"], 4);
    let scene = json!({"shapes": [{"type": "heightfield", "path": "dem.asc", "scale": [1, 1, 3]}]});
    assert_eq!(client.json("PUT /v1/scenes/steep", &scene).status, 201);
    let place @ [x, y] = [431_252.0, 5_412_781.0];
    assert_eq!(drop_at(&mut client, "dem.asc", place), Some([x, y, 2.0]));
    assert_eq!(drop_at(&mut client, "steep", place), Some([x, y, 6.0]));
}

#[test]
fn moves_are_made_all_or_not_at_all_and_keep_what_they_leave_out() {
    let scene = json!({"shapes": [{"type": "box", "size": [2, 2, 2], "scale": [3, 1, 1]},
                                  {"type": "sphere", "radius": 1, "position": [0, 9, 0]},
                                  {"type": "plane", "normal": [0, 0, 1], "distance": 50}]});
    let server = Server::with_scene("", &scene);
    let mut client = server.client();
    let mut patch = |second: Value| {
        let reply = client.json(
            "PATCH /v1/scenes/s",
            &json!({"shapes": [{"id": 0, "position": [0, 0, 4]}, second]}),
        );
        (reply, client.get("/v1/scenes/s").value()["bounds"].take())
    };
    for (second, words) in [
        (json!({"id": 3}), "shape 3: `id` is not in this scene"),
        (json!({"id": 2, "position": [0, 0, 0]}), "a plane, which cannot be moved"),
        (json!({"id": 1, "rotation": [0, 0, 0, 0]}), "zero quaternion"),
        (json!({"id": 1, "position": [1e300, 0, 0]}), "finite"),
        (json!({"id": 1, "matrix": vec![1; 16]}), "affine"),
        (json!({"id": 1, "matrix": vec![1; 16], "scale": [1, 1, 1]}), "keep one"),
        (json!({"id": 1, "height": 2}), "unknown key \"height\""),
    ] {
        let (reply, bounds) = patch(second);
        reply.assert_problem(400, words);
        assert_eq!(bounds, json!([[-3.0, -1.0, -1.0], [3.0, 10.0, 1.0]]));
    }
    let (reply, bounds) = patch(json!({"id": 1, "scale": [2, 2, 2]}));
    assert_eq!((reply.status, bounds), (200, json!([[-3.0, -1.0, -2.0], [3.0, 11.0, 5.0]])));
    assert_eq!(drop_at(&mut client, "s", [2.5, 0.0]), Some([2.5, 0.0, 5.0]));

    let mut patch = |change: Value| client.json("PATCH /v1/scenes/s", &json!({"shapes": [change]}));
    let mirrored =
        patch(json!({"id": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1]}));
    assert_eq!(mirrored.value(), json!({"added": [], "warnings": []}));
    patch(json!({"id": 0, "rotation": [0, 0, 0, 1]})).assert_problem(400, "mirrors or shears");
    patch(json!({"id": 0, "position": [5_000_000.3, 0, 0]})).ok();
    let heights =
        [5_000_001.29, 5_000_001.31].map(|x| drop_at(&mut client, "s", [x, 0.0]).unwrap()[2]);
    assert_eq!(heights, [1.0, -50.0]);
    assert_eq!(client.json("PUT /v1/scenes/s.obj", &scene).value()["shapes"], 3);
}

#[test]
fn map_coordinates_keep_their_millimetres() {
    let (server, [x, y]) = (Server::start(""), [431_250.37, 5_412_780.81]);
    let corner = |[dx, dy]: [f64; 2]| format!("v {} {} 2\n", x + dx, y + dy);
    let lid =
        [[-0.1, -0.1], [0.1, -0.1], [0.1, 0.1], [-0.1, 0.1]].map(corner).concat() + "f 1 2 3 4\n";
    let mut client = server.client();
    let assert_lid_at = |client: &mut Client, [x, y]: [f64; 2]| {
        for [dx, dy] in [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]] {
            let mut at = |far: f64| drop_at(client, "lid.obj", [x + far * dx, y + far * dy]);
            assert!((at(0.099).unwrap()[1] - (y + 0.099 * dy)).abs() < 1e-5 && at(0.101).is_none());
        }
    };
    assert_eq!(
        client.call("PUT /v1/scenes/lid.obj", "", lid).value()["origin"],
        json!([431_250.0, 5_412_781.0, 0.0])
    );
    assert_lid_at(&mut client, [x, y]);
    let local = client.binary(
        "/v1/scenes/lid.obj/any?origin=431250,5412781,0",
        &[planecast::Ray::new([0.37, -0.19, 9.0], [0.0, 0.0, -1.0])],
    );
    assert_eq!(
        (&local.headers["planecast-origin"][..], &local.body[..]),
        ("431250,5412781,0", &[1][..])
    );
    assert!(!local.headers.contains_key("planecast-warning"));
    let aimed = planecast::Ray::new([431_250.38, 5_412_781.0, 3.0], [0.0, -0.19, -1.0]);
    let in_world = client.binary("/v1/scenes/lid.obj/any", &[aimed]);
    assert!(in_world.body == [1] && in_world.headers["planecast-warning"].contains("steps by 0.5"));

    let patch = |change: Value| {
        server.client().json("PATCH /v1/scenes/lid.obj", &json!({"shapes": [change]}))
    };
    patch(json!({"id": 0, "position": [1.003, 0, 0]})).ok();
    assert_lid_at(&mut client, [x + 1.003, y]);
    patch(json!({"id": 0, "rotation": [0, 0, 1, 1], "position": [x + y, y - x + 2.0, 0]})).ok();
    assert_lid_at(&mut client, [x, y + 2.0]);
    patch(json!({"id": 0, "position": [y, -x, 0]})).ok();
    assert_lid_at(&mut client, [0.0, 0.0]);
    patch(json!({"id": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 3, 0, 1]})).ok();
    assert_lid_at(&mut client, [x, y + 3.0]);

    let rays = json!({"rays": [[x, y, 0, 0, 1, 0]]});
    let wall = client
        .json(&format!("POST /v1/plane?plane=0,1,0,{}&origin=431250,5412781,0", -y - 0.002), &rays);
    assert!((wall.value()["t"][0].as_f64().unwrap() - 0.002).abs() < 1e-6);
}

#[test]
fn a_cast_sees_one_whole_version_while_the_scene_is_edited() {
    let (server, is_done) = (Server::with_scene("--check", &stack(2)), AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut client = server.client();
            for step in (1..20_000).take_while(|_| !is_done.load(Ordering::Relaxed)) {
                let moves =
                    [0, 1].map(|id| json!({"id": id, "position": [0, 0, -(step % 500) - id]}));
                match step % 10 {
                    0 => client.json("PUT /v1/scenes/s", &stack(2)).ok(),
                    _ => client.json("PATCH /v1/scenes/s", &json!({"shapes": moves})).ok(),
                };
            }
        });
        let (mut client, mut versions) = (server.client(), std::collections::HashSet::new());
        for _ in (0..500).take_while(|_| !is_done.load(Ordering::Relaxed)) {
            // Many slices, with edits between them.
            let reply = client.binary("/v1/scenes/s/all", &falling(1, 1).repeat(30_000));
            versions.insert(reply.headers["planecast-scene-version"].clone());
            is_done.store(versions.len() >= 12, Ordering::Relaxed);
            let words = reply.items::<u32>();
            let hits: &[Hit] = bytemuck::cast_slice(&words[30_000..]);
            assert_eq!((hits.len(), hits[1].t() - hits[0].t()), (60_000, 1.0));
            assert!(hits.chunks(2).all(|pair| pair == &hits[..2]));
        }
        assert!(is_done.swap(true, Ordering::Relaxed), "the edits did not come between the casts");
    });
}

#[test]
fn a_file_on_the_command_line_may_name_files_and_an_upload_may_not() {
    let folder = tempfile::tempdir().unwrap();
    let corners: [[f32; 3]; 3] = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let scene = |path: &str| json!({"shapes": [{"type": "mesh", "path": path}]});
    let gltf = |uri: &str| {
        json!({"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
               "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
               "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
               "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": uri, "byteLength": 36}]})
    };
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    write("lid.obj", SQUARE.as_bytes());
    write("corners.bin", bytemuck::cast_slice(&corners));
    write("a.json", scene("lid.obj").to_string().as_bytes());
    write("b.gltf", gltf("corners.bin").to_string().as_bytes());
    let server = Server::spawn(command("--scene a=a.json --scene b=b.gltf").current_dir(&folder));
    let mut client = server.client();
    assert_eq!(
        ["a", "b"].map(|it| drop_at(&mut client, it, [0.25, 0.5])),
        [Some([0.25, 0.5, 0.0]); 2]
    );

    for path in ["lid.obj", folder.path().join("lid.obj").to_str().unwrap()] {
        client.json("PUT /v1/scenes/c", &scene(path)).assert_problem(400, "no mesh has the name");
    }
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    for uri in ["corners.bin", &format!("http://{}/corners.bin", listener.local_addr().unwrap())] {
        for line in ["PUT /v1/meshes/c.gltf", "PUT /v1/scenes/c.gltf"] {
            client.json(line, &gltf(uri)).assert_problem(400, "buffer 0");
        }
    }
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());

    let mut failed = Server::spawn(command("--scene a=absent.json").current_dir(&folder));
    assert_eq!(failed.status(), Some(2));
    assert!(failed.log().contains("cannot read absent.json"), "{}", failed.log());
}
