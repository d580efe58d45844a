//! Names the conditions that the source tests.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let has = |feature: &str| var(format!("CARGO_FEATURE_{feature}")).is_ok();
    let is_wasm = var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family.contains("wasm"));

    // The crate's own device blocks and is shared between threads, and a browser allows neither.
    let own_device = has("GPU") && !is_wasm;
    let kernels = own_device || has("WGPU_30") || has("WGPU_31") || has("_GPUSTATS");
    let debug_build = var("PROFILE").is_ok_and(|profile| profile == "debug");
    let unoptimised = var("OPT_LEVEL").is_ok_and(|level| level == "0");
    for (name, holds) in [
        ("own_device", own_device),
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
