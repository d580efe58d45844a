//! Holds the server to its OpenAPI document and to its page of the manual.

use std::collections::BTreeSet;

use planecast::named::{Input, KINDS};
use serde_json::{Value, json};

use crate::process::{Server, command};
use crate::{SQUARE, stack};

const PAGE: &str = include_str!("../../../../docs/reference/server.md");

/// As a word of some code in one of its tables.
fn is_in_page(name: &str) -> bool {
    let code = PAGE
        .lines()
        .filter(|line| line.starts_with('|'))
        .flat_map(|line| line.split('`').skip(1).step_by(2));
    code.flat_map(|code| code.split([' ', '='])).any(|word| word == name)
}

fn takes_points(path: &str) -> bool {
    KINDS.iter().any(|it| it.input == Input::Positions && path.ends_with(it.name))
}

#[test]
fn the_routes_are_those_of_the_openapi_document_and_of_the_manual() {
    let server = Server::with_scene("", &stack(1));
    let mut client = server.client();
    let document = client.get("/openapi.json").value();
    client.call("PUT /v1/meshes/s.obj", "", SQUARE).ok();
    client.get("/v1/nowhere").assert_problem(404, "no such route");

    let paths = document["paths"].as_object().unwrap();
    assert_eq!(paths.len(), 8 + KINDS.len());
    // Last of all, since it deletes what the others need.
    for method in ["get", "put", "patch", "post", "delete"] {
        for (pattern, operations) in paths {
            let (is_mesh, operation) = (pattern.contains("meshes"), &operations[method]);
            let path = pattern.replace("{name}", if is_mesh { "s.obj" } else { "s" });
            let body = match method {
                "put" if is_mesh => SQUARE.to_owned(),
                "put" => stack(1).to_string(),
                "patch" => json!({"shapes": [{"id": 0}]}).to_string(),
                _ if takes_points(&path) => json!({"points": [[0, 0, 1]]}).to_string(),
                _ if path.ends_with("exposure") => {
                    json!({"origins": [[0, 0, 1]], "directions": [[0, 0, -1]]}).to_string()
                }
                _ => json!({"rays": [[0, 0, 1, 0, 0, -1]]}).to_string(),
            };
            let mut call = |query: &str| {
                client.call(
                    &format!("{} {path}?{query}", method.to_uppercase()),
                    crate::client::JSON,
                    &body,
                )
            };
            if operation.is_null() {
                call("").assert_problem(405, "no such method");
                continue;
            }
            for name in
                operation["parameters"].as_array().unwrap().iter().filter(|it| it["in"] == "query")
            {
                let name = name["name"].as_str().unwrap();
                let plane =
                    if path == "/v1/plane" && name != "plane" { "&plane=0,0,1,0" } else { "" };
                call(&format!("{name}=nonsense{plane}"))
                    .assert_problem(400, &format!("`{name}` is"));
                assert!(is_in_page(name), "the manual lacks {name}");
            }
            let reply = call(if path == "/v1/plane" { "plane=0,0,1,0" } else { "" }).ok();
            let response = &operation["responses"][reply.status.to_string()];
            assert!(response.is_object(), "{method} {path} gave {}", reply.status);
            if let Some(media) = reply.headers.get("content-type") {
                let schema = &response["content"][media.split(';').next().unwrap()]["schema"];
                assert!(schema.is_object(), "{method} {path} gave {media}");
                assert_keys_match(
                    &document,
                    schema,
                    &serde_json::from_slice(&reply.body).unwrap_or_default(),
                );
            }
            assert!(
                is_in_page(pattern) || is_in_page(&pattern[pattern.rfind('/').unwrap()..]),
                "the manual lacks {pattern}"
            );
        }
    }
    for reference in document.to_string().split("\"$ref\":\"#").skip(1) {
        assert!(
            document.pointer(reference.split('"').next().unwrap()).is_some(),
            "{reference:.60}"
        );
    }
}

fn assert_keys_match(document: &Value, schema: &Value, value: &Value) {
    let schema = schema["$ref"].as_str().map_or(schema, |it| document.pointer(&it[1..]).unwrap());
    let Some(properties) = schema["properties"].as_object() else { return };
    let found: BTreeSet<_> = value.as_object().unwrap().keys().map(String::as_str).collect();
    let required = schema["required"].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
    assert_eq!(found, required.collect());
    found.into_iter().for_each(|key| assert_keys_match(document, &properties[key], &value[key]));
}

#[test]
fn the_manual_has_each_flag_limit_header_and_metric() {
    let help = String::from_utf8(command("--help").output().unwrap().stdout).unwrap();
    let flags = help.lines().filter_map(|line| {
        line.strip_prefix("      ")?.split(' ').next().filter(|it| it.starts_with("--"))
    });
    let server = Server::with_scene("--check", &stack(1));
    let reply = server.client().binary("/v1/scenes/s/all", &[]);
    let metrics = server.client().get("/metrics").text();
    let metrics = metrics
        .lines()
        .filter_map(|line| line.strip_prefix("# TYPE planecast_")?.split(' ').next());
    let names: Vec<_> = flags
        .chain(reply.headers.keys().filter_map(|it| it.strip_prefix("planecast-")))
        .chain(metrics)
        .collect();
    assert!(names.len() > 30, "{names:?}");
    names.iter().for_each(|name| assert!(is_in_page(name), "the manual lacks {name}"));
    for (key, value) in server.client().get("/v1/info").value()["limits"].as_object().unwrap() {
        let row = PAGE
            .lines()
            .find(|line| line.starts_with(&format!("| `--{}`", key.replace('_', "-"))))
            .unwrap();
        let stated = row.split('|').nth(2).unwrap().trim().replace(',', "");
        let gibibytes =
            stated.strip_suffix(" GiB").map(|it| (it.parse::<u64>().unwrap() << 30).to_string());
        assert_eq!(gibibytes.unwrap_or(stated), value.to_string());
    }
}

/// A `console` block's commands must print what follows them, and a `python` block must succeed.
#[cfg(unix)]
#[test]
fn the_manuals_clients_run() {
    let (server, folder) = (Server::start(""), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("lid.obj"), SQUARE).unwrap();
    std::fs::write(folder.path().join("floor.obj"), "v -9 0 -9\nv 0 0 99\nv 99 0 -9\nf 1 2 3\n")
        .unwrap();
    let run = |program: &str, script: &str| {
        let script = script.replace("localhost:7878", &server.address);
        let mut command = std::process::Command::new(program);
        let output = command
            .args(["-c", &script])
            .env("no_proxy", "*")
            .current_dir(&folder)
            .output()
            .unwrap();
        assert!(output.status.success(), "{script}\n{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let mut ran = 0;
    let blocks = |page: &'static str| page.split("```").skip(1).step_by(2);
    let from_the_readme =
        blocks(include_str!("../../../../README.md")).filter(|it| it.starts_with("console"));
    let of_games = blocks(include_str!("../../../../docs/guide/games.md"));
    for block in blocks(PAGE).chain(of_games).chain(from_the_readme) {
        if let Some(script) = block.strip_prefix("python\n") {
            ran += usize::from(run("python3", script).is_empty());
        }
        for example in block.strip_prefix("console").unwrap_or_default().split("\n$ ").skip(1) {
            let end = example.match_indices('\n').find(|(at, _)| !example[..*at].ends_with('\\'));
            let (script, expected) =
                end.map_or((example, ""), |(at, _)| (&example[..at], &example[at + 1..]));
            assert_eq!(run("sh", script).trim_end(), expected.trim_end());
            ran += 1;
        }
    }
    assert!(ran > 6);
}
