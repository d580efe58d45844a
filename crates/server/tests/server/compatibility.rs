//! Runs the clients that users of each release wrote.

use std::process::Command;

#[test]
fn the_second_releases_client_runs() {
    let client = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/compatibility/second/client.py");
    let run = Command::new("python3")
        .args([client, env!("CARGO_BIN_EXE_planecast-server")])
        .output()
        .unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
}
