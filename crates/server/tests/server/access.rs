//! Tokens, hosts, origins, and what reaches the logs and the metrics.

use crate::process::{Server, command};
use crate::{GROUND, falling};

const TOKEN: &str = "s3cret-t0ken";

#[test]
fn with_a_token_only_health_is_open_and_nothing_that_a_client_wrote_is_recorded() {
    let server = Server::spawn(command("").env("PLANECAST_TOKEN", TOKEN).env("RUST_LOG", "trace"));
    let (mut client, bearer) =
        (server.client(), |token: &str| format!("Authorization: Bearer {token}\r\n"));
    for path in
        ["/v1/info", "/metrics", "/openapi.json", "/v1/scenes/s", "/nowhere", "/health/../metrics"]
    {
        for headers in
            [String::new(), bearer("wrong"), bearer(&TOKEN[..6]), bearer(&format!("{TOKEN}x"))]
        {
            let reply = client.call(&format!("GET {path}"), &headers, "");
            assert_eq!(reply.status, if path.starts_with("/health") { 404 } else { 401 }, "{path}");
        }
    }
    let refused = client.binary(GROUND, &falling(1, 500_000));
    refused.assert_problem(401, "Bearer");
    assert_eq!(refused.headers["www-authenticate"], "Bearer");
    client
        .call(
            "GET /v1/info",
            &format!("Host: rays.example\r\nauthorization: bearer {TOKEN}\r\n"),
            "",
        )
        .ok();
    client.get("/health/live").ok();
    client.get("/health/ready").ok();
    client
        .call("GET /v1/info", &format!("Origin: https://example.org\r\n{}", bearer(TOKEN)), "")
        .assert_problem(403, "--allow-origin");

    for line in [
        format!("GET /{TOKEN}"),
        format!("GET /v1/scenes/{TOKEN}?token={TOKEN}"),
        format!("{TOKEN} /v1/info"),
    ] {
        assert!([400, 404, 405].contains(&client.call(&line, &bearer(TOKEN), "").status));
    }
    let metrics = client.call("GET /metrics", &bearer(TOKEN), "").ok().text();
    assert!(metrics.contains(r#"{method="other",route="/v1/info",status="405"} 1"#), "{metrics}");
    assert!(server.log().contains("GET /v1/scenes/{name}: 400"));
    assert!(!metrics.contains(TOKEN) && !server.log().contains(TOKEN));
}

#[test]
fn without_a_token_only_loopback_may_call() {
    let server = Server::start("");
    let call = |headers: String| server.client().call("GET /v1/info", &headers, "");
    for host in ["localhost:7878", "LOCALHOST", "127.0.0.1:1", "[::1]:7878"] {
        call(format!("Host: {host}\r\n")).ok();
    }
    for host in ["example.org", "localhost.example.org", "127.0.0.1.example.org:7878", ""] {
        call(format!("Host: {host}\r\n")).assert_problem(403, "Host");
    }
    for origin in ["https://example.org", "null", &format!("http://{}", server.address)] {
        call(format!("Origin: {origin}\r\n")).assert_problem(403, "--allow-origin");
    }

    for (flags, token, words) in [
        ("--listen 0.0.0.0:0", None, "set PLANECAST_TOKEN"),
        ("", Some(""), "PLANECAST_TOKEN is empty"),
        ("--allow-origin *", None, "give one origin"),
        ("--scene ../a=a.json", None, "a name is"),
    ] {
        let output = command(flags).envs(token.map(|it| ("PLANECAST_TOKEN", it))).output().unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
        assert!(String::from_utf8_lossy(&output.stderr).contains(words), "{output:?}");
    }
    assert_eq!(
        command(&format!("--listen {}", server.address)).output().unwrap().status.code(),
        Some(1)
    );
}

#[test]
fn a_page_of_an_allowed_origin_passes_its_preflight_and_can_read_the_headers() {
    let server =
        Server::spawn(command("--allow-origin https://Example.org/").env("PLANECAST_TOKEN", TOKEN));
    let asking =
        |origin: &str| format!("Origin: {origin}\r\nAccess-Control-Request-Method: PATCH\r\n");
    let preflight =
        server.client().call("OPTIONS /v1/scenes/s", &asking("https://example.org"), "").ok();
    assert!(preflight.headers["access-control-allow-methods"].contains("PATCH"));
    assert!(preflight.headers["access-control-allow-headers"].contains("authorization"));
    server
        .client()
        .call("OPTIONS /v1/scenes/s", &asking("http://example.org"), "")
        .assert_problem(403, "origin");

    let reply = server.client().call("GET /v1/info", "Origin: https://example.org\r\n", "");
    assert_eq!(
        (reply.status, &reply.headers["access-control-allow-origin"][..]),
        (401, "https://example.org")
    );
    assert!(reply.headers["access-control-expose-headers"].contains("planecast-fallback"));
}

#[test]
fn an_origin_is_spelt_as_a_browser_spells_it() {
    let spellings = [
        ("https://example.org:443", "https://example.org"),
        ("HTTP://a.example:80/", "http://a.example"),
        ("http://b.example:0443", "http://b.example:443"),
        ("http://[0:0::1]:8080", "http://[::1]:8080"),
        ("tauri://localhost", "tauri://localhost"),
    ];
    let server =
        Server::start(&spellings.map(|(given, _)| format!("--allow-origin {given} ")).concat());
    for (_, sent) in spellings {
        let reply = server.client().call("GET /v1/info", &format!("Origin: {sent}\r\n"), "").ok();
        assert_eq!(reply.headers["access-control-allow-origin"], sent);
    }
    for given in ["https://me@example.org", "https://example.org:99999", "https://example.org/a"] {
        assert_eq!(
            command(&format!("--allow-origin {given}")).output().unwrap().status.code(),
            Some(2)
        );
    }
}
