//! planecast's tests in a browser. `run.js` calls every export, and a panic fails it.

mod embedding;
mod on_the_cpu;
mod reading;
mod world;

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// In `run.js`.
    #[wasm_bindgen(js_name = reportPanic)]
    fn report_panic(message: String);

    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &js_sys::Function, milliseconds: u32);
}

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| report_panic(panic.to_string())));
}

async fn sleep(milliseconds: u32) {
    let timer = js_sys::Promise::new(&mut |resolve, _| set_timeout(&resolve, milliseconds));
    wasm_bindgen_futures::JsFuture::from(timer).await.unwrap();
}
