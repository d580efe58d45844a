//! On a driver that loses the device, or computes wrongly.

use crate::process::{Server, command};
use crate::{GROUND, falling, heights, loader};

fn faulty(fault: &str, flags: &str) -> Server {
    let mut command = command(&format!("--backend gpu {flags}"));
    command.env("LD_LIBRARY_PATH", loader::folder()).env("WGPU_BACKEND", "vulkan");
    Server::spawn(command.env(fault, "1"))
}

#[test]
fn a_lost_device_loses_no_request() {
    let mut server = faulty("FAULTY_LOSE", "");
    std::thread::scope(|scope| {
        for height in 1..=8 {
            let mut client = server.client();
            scope.spawn(move || {
                let reply = client.binary(GROUND, &falling(height, 50));
                assert_eq!(
                    ["fallback", "cpu-rays"].map(|it| &reply.headers[&format!("planecast-{it}")]),
                    ["failed", "50"]
                );
                assert_eq!(reply.items::<f32>(), heights(height, 50));
            });
        }
    });
    assert_eq!(server.metric("fallbacks_total"), 8.0);
    server.signal("TERM");
    assert_eq!(server.status(), Some(0));
}

#[test]
fn the_check_catches_wrong_results_and_the_cpu_redoes_them() {
    let (path, rays) = ("/v1/plane?plane=0,0,1,1", falling(1, 100));
    assert_ne!(
        faulty("FAULTY_SPOIL", "").client().binary(path, &rays).items::<f32>(),
        heights(2, 100)
    );
    let server = faulty("FAULTY_SPOIL", "--check 10");
    let reply = server.client().binary(path, &rays);
    assert_eq!(
        ["fallback", "checked-rays"].map(|it| &reply.headers[&format!("planecast-{it}")]),
        ["wrong-result", "10"]
    );
    assert_eq!(reply.items::<f32>(), heights(2, 100));
    assert!(server.metric("wrong_rays_total") > 0.0 && server.log().contains("wrong result"));
}

#[test]
fn with_no_adapter_the_gpu_backend_does_not_start() {
    let mut server =
        Server::spawn(command("--backend gpu").env("WGPU_ADAPTER_NAME", "no such adapter"));
    assert_eq!(server.status(), Some(1));
    assert!(server.log().contains("no usable GPU adapter"));
}
