//! What `lib/` asks of planecast. That checks the types of the arguments, and paces the casts.

// Each module imports only from those above it.
#[cfg_attr(not(feature = "scenes"), allow(dead_code, reason = "a tree needs only some of it"))]
mod errors;

#[cfg_attr(not(feature = "scenes"), allow(dead_code, reason = "a tree needs only some of it"))]
mod arrays;

#[cfg(feature = "scenes")]
mod scenes;
#[cfg(feature = "picks")]
mod tree;

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = console, js_name = error)]
    fn log_error(message: &str);
}

#[wasm_bindgen(start)]
fn start() {
    // The trap that follows a panic has no message.
    std::panic::set_hook(Box::new(|panic| log_error(&format!("planecast has a bug: {panic}"))));
}
