//! Names the conditions that the source tests.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let has = |feature: &str| var(format!("CARGO_FEATURE_{feature}")).is_ok();
    let is_wasm = var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family.contains("wasm"));

    // Threads block on a native device, and a browser's is awaited.
    let (native_device, web_device) = (has("GPU") && !is_wasm, has("WEBGPU") && is_wasm);
    let own_device = native_device || web_device;
    let kernels = own_device || has("WGPU_30") || has("WGPU_31") || has("_GPUSTATS");
    let debug_build = var("PROFILE").is_ok_and(|profile| profile == "debug");
    let unoptimised = var("OPT_LEVEL").is_ok_and(|level| level == "0");
    for (name, holds) in [
        ("own_device", own_device),
        ("native_device", native_device),
        ("web_device", web_device),
        ("kernels", kernels),
        ("debug_build", debug_build),
        ("unoptimised", unoptimised),
    ] {
        println!("cargo::rustc-check-cfg=cfg({name})");
        if holds {
            println!("cargo::rustc-cfg={name}");
        }
    }
}
