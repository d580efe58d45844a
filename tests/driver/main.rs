//! What hardware drivers do, imitated by `faulty.c` on top of any Vulkan driver.

#![cfg(target_os = "linux")]

mod auto;
mod check;
mod faulty;
mod loader;
mod pacing;
mod proofs;
mod staging;
