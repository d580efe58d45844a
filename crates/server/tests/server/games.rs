//! What a game needs: joins and leaves, earlier versions, and conditions.

use serde_json::{Value, json};

use crate::client::{Client, JSON, Reply};
use crate::process::Server;
use crate::{SQUARE, falling, stack};

fn version_of(reply: &Reply) -> u64 {
    reply.headers["planecast-scene-version"].parse().unwrap()
}

fn lift(client: &mut Client, scene: &str, z: u64) -> u64 {
    let edit = json!({"shapes": [{"id": 0, "position": [0, 0, z]}]});
    version_of(&client.json(&format!("PATCH /v1/scenes/{scene}"), &edit).ok())
}

/// Where shape 0 is in that version.
fn height(client: &mut Client, scene: &str, version: u64) -> Result<f32, Reply> {
    let reply =
        client.binary(&format!("/v1/scenes/{scene}/range?version={version}"), &falling(500, 1));
    if reply.status != 200 {
        return Err(reply);
    }
    assert_eq!(version_of(&reply), version);
    Ok(500.0 - reply.items::<f32>()[0])
}

#[test]
fn players_join_and_leave_a_model_and_the_others_keep_their_ids() {
    let server = Server::start("");
    let mut client = server.client();
    client.call("PUT /v1/scenes/level.obj", "", SQUARE).ok();
    client.call("PUT /v1/meshes/body.obj", "", SQUARE).ok();
    let player = |z: i32| json!({"type": "mesh", "path": "body.obj", "position": [0, 0, z], "name": format!("p{z}")});
    let mut edit = |edit: Value| client.json("PATCH /v1/scenes/level.obj", &edit);
    assert_eq!(
        edit(json!({"add": [player(1), player(2), player(3)]})).value(),
        json!({"added": [1, 2, 3], "warnings": []})
    );
    edit(json!({"add": [player(4)], "remove": [9]})).assert_problem(400, "shape 9");
    edit(json!({"add": [{"type": "mesh", "path": "absent.obj"}]}))
        .assert_problem(400, "no mesh has the name");
    assert_eq!(edit(json!({"add": [player(5)], "remove": [1, 3]})).value()["added"], json!([4]));
    edit(json!({"shapes": [{"id": 3, "layers": 2}]}))
        .assert_problem(400, "shape 3: `id` is not in this scene");

    let hits = client
        .json("POST /v1/scenes/level.obj/all", &json!({"rays": [[0.2, 0.5, 9, 0, 0, -1]]}))
        .value();
    assert_eq!(json!([hits["shape"], hits["z"]]), json!([[4, 2, 0], [5.0, 2.0, 0.0]]));
    let summary = client.get("/v1/scenes/level.obj").value();
    assert_eq!(json!([summary["ids"], summary["names"]]), json!([[0, 2, 4], [null, "p2", "p5"]]));
}

#[test]
fn a_cast_goes_back_as_many_versions_as_are_kept() {
    for backend in ["cpu", "gpu"] {
        let server = Server::with_scene(
            &format!("--keep-versions 3 --check full --backend {backend}"),
            &stack(1),
        );
        let mut client = server.client();
        client.json("PUT /v1/scenes/other", &stack(1)).ok();
        for z in 2..=6 {
            lift(&mut client, "other", z);
            assert_eq!(lift(&mut client, "s", z), z);
        }
        for version in [6, 3, 5, 3, 4, 6] {
            assert_eq!(height(&mut client, "s", version).unwrap(), version as f32);
        }
        assert_eq!(client.get("/v1/scenes/s?version=4").value()["bounds"][0][2], 4.0);
        height(&mut client, "s", 2).unwrap_err().assert_problem(410, "has 3 to 6");
        height(&mut client, "s", 7).unwrap_err().assert_problem(404, "yet to come");
        assert!(backend == "cpu" || server.metric(r#"rays_total{backend="cpu"}"#) == 0.0);

        assert!(version_of(&client.json("PUT /v1/scenes/s", &stack(1))) > 6);
        height(&mut client, "s", 6).unwrap_err().assert_problem(410, "before the scene's last PUT");
    }
}

#[test]
fn earlier_versions_count_as_stored_bytes_and_make_way() {
    let server = Server::with_scene("--max-stored-bytes 1MB", &stack(100));
    let (mut client, alone) = (server.client(), server.metric("stored_bytes"));
    let last = (2..=40).map(|z| lift(&mut client, "s", z)).last().unwrap();
    assert!((4.0 * alone..=1e6).contains(&server.metric("stored_bytes")));
    height(&mut client, "s", 1).unwrap_err().assert_problem(410, "is gone");

    let faces = |count: usize| SQUARE.to_owned() + &"f 1 2 3\n".repeat(count);
    client.call("PUT /v1/meshes/a.obj", "", faces(9000)).assert_problem(413, "--max-stored-bytes");
    assert_eq!(height(&mut client, "s", last - 8).unwrap(), 32.0);
    client.call("PUT /v1/meshes/a.obj", "", faces(4000)).ok();
    assert!(server.metric("stored_bytes") <= 1e6);
    assert_eq!(height(&mut client, "s", last - 1).unwrap(), 39.0);

    // With no room for an earlier version, a scene can still be edited.
    let full = Server::with_scene(&format!("--max-stored-bytes {alone}"), &stack(100));
    assert_eq!([2, 3].map(|z| lift(&mut full.client(), "s", z)), [2, 3]);
    full.wait_for("stored_bytes", alone);
    let ball = json!({"add": [{"type": "sphere", "radius": 1}]});
    full.client().json("PATCH /v1/scenes/s", &ball).assert_problem(413, "--max-stored-bytes");
}

#[test]
fn joins_and_leaves_leave_nothing_behind() {
    let server = Server::with_scene("--keep-versions 2", &stack(2));
    let mut client = server.client();
    let stored = [1..20, 20..200].map(|ticks| {
        for id in ticks {
            client
                .json("PATCH /v1/scenes/s", &json!({"add": stack(1)["shapes"], "remove": [id]}))
                .ok();
        }
        server.metric("stored_bytes")
    });
    assert_eq!(stored[0], stored[1]);
    client.call("DELETE /v1/scenes/s", "", "").ok();
    server.wait_for("stored_bytes", 0.0);
}

#[test]
fn a_condition_that_fails_changes_nothing() {
    let (server, scene) = (Server::start(""), stack(1).to_string());
    let mut client = server.client();
    let mut call = |line: &str, condition: &str, body: &str| {
        client.call(line, &format!("{JSON}{condition}\r\n"), body)
    };
    call("PUT /v1/scenes/s", "If-Match: *", &scene).assert_problem(412, "nothing has this name");
    assert_eq!(call("PUT /v1/scenes/s", "If-None-Match: *", &scene).ok().headers["etag"], "\"1\"");
    assert_eq!(
        call("PATCH /v1/scenes/s", "If-Match: \"7\", \"1\"", "{}").ok().headers["etag"],
        "\"2\""
    );
    for condition in
        ["If-Match: \"1\"", "If-Match: nonsense", "If-None-Match: *", "If-None-Match: W/\"2\""]
    {
        for (line, body) in [
            ("PUT /v1/scenes/s", &scene[..]),
            ("PATCH /v1/scenes/s", "{}"),
            ("DELETE /v1/scenes/s", ""),
            ("POST /v1/scenes/s/any", ""),
        ] {
            let refusal = call(line, condition, body);
            refusal.assert_problem(412, "at version 2");
            assert_eq!(refusal.headers["etag"], "\"2\"");
        }
    }
    call("GET /v1/scenes/s", "If-Match: \"1\"", "").assert_problem(412, "at version 2");
    assert_eq!(
        ["1", "2"]
            .map(|it| call("GET /v1/scenes/s", &format!("If-None-Match: \"{it}\""), "").status),
        [200, 304]
    );
    call("DELETE /v1/scenes/s", "If-Match: 2", "").ok();
    call("PUT /v1/meshes/a.obj", "If-None-Match: *", SQUARE).ok();
    call("PUT /v1/meshes/a.obj", "If-None-Match: *", SQUARE)
        .assert_problem(412, "the mesh is there");
}

#[test]
fn of_edits_that_race_for_one_version_just_one_is_made() {
    let server = Server::with_scene("", &stack(1));
    let edit = || {
        server
            .client()
            .call(
                "PATCH /v1/scenes/s",
                "If-Match: \"1\"\r\n",
                "{\"add\": [{\"type\": \"sphere\", \"radius\": 1}]}",
            )
            .status
    };
    let mut statuses =
        std::thread::scope(|scope| [0; 8].map(|_| scope.spawn(edit)).map(|it| it.join().unwrap()));
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 412, 412, 412, 412, 412, 412, 412]);
}

#[cfg(unix)]
#[test]
fn the_example_game_lands_its_shots_only_with_lag_compensation() {
    let server = Server::start("");
    let game = include_str!("../../../../examples/game.py");
    let output = std::process::Command::new("python3")
        .args(["-c", game, &format!("http://{}", server.address)])
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    let numbers = Vec::from_iter(text.split(' ').filter_map(|word| word.parse::<f64>().ok()));
    let [shots, landed, late] = numbers[..] else { panic!("{output:?}") };
    // The few that miss hit another player on the way.
    assert!(shots > 3000.0 && landed > 0.9 * shots && late < 0.2 * shots, "{text}");
}
