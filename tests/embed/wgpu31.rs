use planecast::wgpu31 as embed;

#[path = "suite/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "one copy for each major version of wgpu")]
pub mod suite;
