//! Units of length, in metres.

pub const METRE: f64 = 1.0;
const FOOT: f64 = 0.3048;
const US_SURVEY_FOOT: f64 = 1200.0 / 3937.0;

/// The unit with this EPSG code.
pub fn by_code(code: u16) -> Option<f64> {
    Some(match code {
        1025 => 0.001,
        1033 => 0.01,
        9001 => METRE,
        9002 => FOOT,
        9003 => US_SURVEY_FOOT,
        9005 => 0.304_797_265_4,
        9014 => 6.0 * FOOT,
        9036 => 1000.0,
        9096 => 3.0 * FOOT,
        _ => return None,
    })
}

/// The unit that a name mentions, such as `US survey foot` or `NAVD88 height (ft)`.
pub fn by_name(name: &str) -> Option<f64> {
    let name = name.to_lowercase();
    let mut words = name.split(|it: char| !it.is_alphanumeric());
    let is_us = words.clone().any(|word| word == "us");
    words.find_map(|word| {
        Some(match word.trim_end_matches('s') {
            "mm" | "millimetre" | "millimeter" => 0.001,
            "cm" | "centimetre" | "centimeter" => 0.01,
            "dm" | "decimetre" | "decimeter" => 0.1,
            "m" | "metre" | "meter" => METRE,
            "ft" | "foot" | "feet" if !is_us => FOOT,
            "ft" | "foot" | "feet" | "ftu" => US_SURVEY_FOOT,
            _ => return None,
        })
    })
}
