//! What `lib/` asks of planecast. That checks the types of the arguments, and paces the casts.

// Each module imports only from those above it.
mod errors;

mod arrays;

mod caster;
mod source;

mod scene;

mod columns;

mod cast;
mod lone;
#[cfg(feature = "readers")]
mod reading;
mod shapes;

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
