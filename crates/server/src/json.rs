//! The JSON bodies that are the server's own. Scenes and cameras are the library's to read.

use serde::Deserialize;

use crate::problem::{Problem, Result};

pub fn object<'a, T: Deserialize<'a>>(body: &'a [u8], example: &str) -> Result<T> {
    // .NET and PowerShell write a byte-order mark.
    let text = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    // serde would take a list for the fields in order.
    if !text.trim_ascii_start().starts_with(b"{") {
        return Err(Problem::bad_input(format!(
            "the body is no JSON object; send one like {example}"
        )));
    }
    serde_json::from_slice(text).map_err(|error| {
        let is_a_stray_key = error.to_string().starts_with("unknown field");
        let remedy = if is_a_stray_key { "; options go in the query string" } else { "" };
        Problem::bad_input(format!("the body: {error}{remedy}"))
    })
}
