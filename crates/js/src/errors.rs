//! The engine's errors as JavaScript's, with the names that the package gives its arguments.

use js_sys::RangeError;
use planecast::Error;
use wasm_bindgen::JsValue;

/// An export that gives an object returns this even if it cannot fail, so that it has several results.
/// Node 20 inlines a call whose one result is a reference, and aborts if it must deoptimise during it.
pub type Result<T> = std::result::Result<T, Thrown>;

pub struct Thrown(JsValue);

impl From<Thrown> for JsValue {
    fn from(thrown: Thrown) -> Self {
        thrown.0
    }
}

pub fn out_of_range(message: &str) -> Thrown {
    Thrown(RangeError::new(message).into())
}

impl From<Error> for Thrown {
    fn from(error: Error) -> Self {
        let Error::Invalid { subject, field, problem, .. } = error else {
            return out_of_range(&camel_case(&error.to_string()));
        };
        let argument = match field {
            _ if subject == "camera" => field,
            "matrix" | "scale" | "position" => "transform",
            "normal" if subject.starts_with("origin") => "normals",
            "rotation" => "rotations",
            "weight" => "weights",
            "normal" | "distance" => "plane",
            "vertices" => "positions",
            "triangles" => "indices",
            same => same,
        };
        out_of_range(&camel_case(&format!("{subject}: `{argument}` {problem}")))
    }
}

/// The engine's messages have underscores only in names.
fn camel_case(message: &str) -> String {
    let mut words = message.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |mut joined, word| {
        let mut letters = word.chars();
        joined.extend(letters.next().map(|it| it.to_ascii_uppercase()).into_iter().chain(letters));
        joined
    })
}
