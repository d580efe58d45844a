//! Values as users type them, in a flag or a query string.

use std::str::FromStr;

use crate::geometry::{Origin, double};
use crate::verify::Report;
use crate::world::Rebasing;
use crate::world::part::{FURTHEST, doubt_of_f32};

/// `N` numbers with commas between them, each within the range of f32.
pub fn parse_numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    let finite = |text: &str| double::parse(text.trim()).filter(|&it| (it as f32).is_finite());
    text.split(',').map(finite).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// A switch is on if it is bare, `1` or `true`, and off if it is `0` or `false`.
pub fn parse_switch(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "" | "1" | "true" => Some(true),
        "0" | "false" => Some(false),
        _ => None,
    }
}

/// A warning, if `what` were float32 and the largest of them is a map coordinate.
pub fn doubt_of_single(what: &str, largest: f64) -> Option<String> {
    doubt_of_f32(what, largest, FURTHEST)
}

/// A warning, if a check that passed is not [conclusive](Report::is_conclusive).
pub fn doubt_of_report(report: &Report) -> Option<String> {
    (!report.is_conclusive()).then(|| {
        format!(
            "most rays were borderline or undecidable, so `verify` proved little ({}). They run along \
             edges or surfaces, or are float32 and lie far from zero",
            report.to_string().lines().next().unwrap_or_default()
        )
    })
}

/// Takes negative numbers too, since Unity's `LayerMask` is signed and −1 is every layer.
pub fn parse_mask(text: &str) -> Option<u32> {
    match text.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => u32::from_str_radix(digits, 16).ok(),
        Some(("0b" | "0B", digits)) => u32::from_str_radix(digits, 2).ok(),
        _ => text.parse().or_else(|_| text.parse().map(i32::cast_unsigned)).ok(),
    }
}

/// From `auto`, `none` or `X,Y,Z`. The error is the remedy.
impl FromStr for Rebasing {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "auto" => Ok(Self::Auto),
            "none" => Ok(Self::Off),
            _ => parse_numbers(text).map(|it| Origin::at(it).into()).ok_or(
                "give auto, none, or three finite numbers with commas between them, such as 431000,5412000,0",
            ),
        }
    }
}
