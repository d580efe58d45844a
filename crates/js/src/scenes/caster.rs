//! The backend, which scenes share.

use js_sys::Promise;
use planecast::{Backend, Error, Fallback, WebCaster};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

use crate::errors::{Result, Thrown};

#[wasm_bindgen]
pub struct Caster(pub(crate) WebCaster);

#[wasm_bindgen]
impl Caster {
    #[wasm_bindgen(unchecked_return_type = "Promise<Caster>")]
    pub fn open(backend: &str) -> Result<Promise> {
        let backend = match backend {
            "gpu" => Backend::Gpu,
            "cpu" => Backend::Cpu,
            _ => Backend::Auto,
        };
        Ok(future_to_promise(async move {
            Ok(Self(WebCaster::open(backend).await.map_err(Thrown::from)?).into())
        }))
    }

    /// Why it has no device, if it has none.
    pub fn lack(&self) -> Option<String> {
        self.0.adapter().err().as_ref().map(cause)
    }
}

pub fn reason(fallback: &Fallback) -> String {
    if let Fallback::Failed(error) = fallback { cause(error) } else { fallback.to_string() }
}

/// The engine's remedies are no use here, since the CPU has already taken over.
fn cause(error: &Error) -> String {
    match error {
        Error::NoAdapter { detail, .. } => detail.clone(),
        Error::DeviceFailed { detail, .. } => {
            // WebGPU's own messages run to many lines.
            let short = detail.split([':', '.', '(']).next().unwrap_or_default();
            format!("the GPU failed ({})", short.trim())
        }
        Error::TooLarge { what, .. } => format!("the GPU cannot hold {what}"),
        Error::OutOfMemory { .. } => "the GPU ran out of memory".to_owned(),
        other => other.to_string(),
    }
}
