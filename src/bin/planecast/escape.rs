//! Text from a file, made safe to print: a terminal obeys control characters.

use std::fmt::Display;

use planecast::io::_results::is_control;

/// Spells out each control character, as `\n` or `\u{1b}`.
pub fn printable(text: impl Display) -> String {
    replace_controls(&text.to_string(), |control| control.escape_default().to_string())
}

/// The same JSON, which must be on one line. serde_json leaves DEL and the C1 controls as they are.
pub fn printable_json(json: &str) -> String {
    replace_controls(json, |control| format!("\\u{:04x}", u32::from(control)))
}

fn replace_controls(text: &str, spell: fn(char) -> String) -> String {
    let mut plain = String::with_capacity(text.len());
    for character in text.chars() {
        if is_control(character) {
            plain += &spell(character);
        } else {
            plain.push(character);
        }
    }
    plain
}
