//! The options of a query string. One table says which route takes which, and documents them.

use std::borrow::Cow;
use std::str::FromStr;

use planecast::{Origin, Query, Sort};

use crate::problem::{Problem, Result};

/// The routes that take options, by their OpenAPI operation.
const SCENE_CASTS: &[&str] = &["nearest", "any", "count", "all"];
const CASTS: &[&str] = &["plane", "nearest", "any", "count", "all"];

pub struct Parameter {
    pub name: &'static str,
    pub json_type: &'static str,
    pub operations: &'static [&'static str],
    pub description: &'static str,
}

const fn parameter(
    name: &'static str,
    json_type: &'static str,
    operations: &'static [&'static str],
    description: &'static str,
) -> Parameter {
    Parameter { name, json_type, operations, description }
}

#[rustfmt::skip]
pub const PARAMETERS: &[Parameter] = &[
    parameter("plane", "string", &["plane"], "NX,NY,NZ,D: the plane n·x + d = 0, used as given"),
    parameter("exact", "boolean", &["plane"], "Gives the CPU's bits on any GPU"),
    parameter("origin", "string", &["plane", "put_scene"], "`auto`, `none` or X,Y,Z: what is subtracted before rounding"),
    parameter("split_objects", "boolean", &["put_scene"], "Makes a shape of each object of an OBJ"),
    parameter("t_min", "number", SCENE_CASTS, "Keeps hits from here on"),
    parameter("t_max", "number", SCENE_CASTS, "Keeps hits up to here"),
    parameter("mask", "string", SCENE_CASTS, "Keeps shapes whose layers share a bit with it: 5, 0x5, 0b101 or -1"),
    parameter("cull_back", "boolean", SCENE_CASTS, "Drops back faces"),
    parameter("touching", "boolean", SCENE_CASTS, "Also hits the surface that a ray starts on, or that a segment ends on"),
    parameter("sort", "string", SCENE_CASTS, "`distance`, or `draw` for the larger order first"),
    parameter("per_ray", "string", SCENE_CASTS, "Some of t_min,t_max,mask,ignore: further numbers in each JSON ray or segment"),
    parameter("max_hits", "integer", &["all"], "Keeps each ray's first hits"),
    parameter("per_shape", "boolean", &["count", "all"], "Takes only each shape's first hit"),
    parameter("sum", "boolean", &["any"], "Sums the hits of each origin of a fan"),
    parameter("pixels", "boolean", CASTS, "Casts every pixel of the camera, as a camera with no points does"),
    parameter("normals", "boolean", &["plane", "nearest", "all"], "Adds nx, ny and nz to a JSON response"),
];

pub fn of(operation: &str) -> impl Iterator<Item = &'static Parameter> {
    PARAMETERS.iter().filter(move |it| it.operations.contains(&operation))
}

pub struct Options<'a>(Vec<(Cow<'a, str>, Cow<'a, str>)>);

impl<'a> Options<'a> {
    /// An option that would be ignored is refused.
    pub fn new(query: Option<&'a str>, operation: &str) -> Result<Self> {
        let mut given: Vec<(Cow<'_, str>, _)> = Vec::new();
        for (name, value) in form_urlencoded::parse(query.unwrap_or_default().as_bytes()) {
            if !of(operation).any(|it| it.name == name) {
                let known: Vec<_> = of(operation).map(|it| it.name).collect();
                let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
                let detail = format!("there is no option {name:?} here; this route takes {known}");
                return Err(Problem::bad_input(detail));
            }
            if given.iter().any(|(earlier, _)| *earlier == name) {
                return Err(Problem::bad_input(format!("`{name}` is given twice; give it once")));
            }
            given.push((name, value));
        }
        Ok(Self(given))
    }

    pub fn get<T>(
        &self,
        name: &str,
        wanted: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let Some((_, text)) = self.0.iter().find(|(given, _)| given == name) else {
            return Ok(None);
        };
        let refusal = || Problem::bad_input(format!("`{name}` is {text:?}; give {wanted}"));
        parse(text).map(Some).ok_or_else(refusal)
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        let parse = |text: &str| match text.to_ascii_lowercase().as_str() {
            "" | "1" | "true" => Some(true),
            "0" | "false" => Some(false),
            _ => None,
        };
        Ok(self.get(name, "true or false", parse)?.unwrap_or(false))
    }

    /// `None` is for an automatic one.
    pub fn origin(&self) -> Result<Option<Origin>> {
        let parse = |text: &str| match text {
            "auto" => Some(None),
            "none" => Some(Some(Origin::ZERO)),
            _ => Origin::new(finite_numbers::<3>(text)?).ok().map(Some),
        };
        Ok(self.get("origin", "auto, none, or three finite numbers with commas", parse)?.flatten())
    }

    pub fn plane(&self) -> Result<[f64; 4]> {
        const WANTED: &str = "four finite numbers, as in ?plane=0,1,0,-2 for y = 2";
        let missing = || Problem::bad_input(format!("`plane` is missing; give {WANTED}"));
        self.get("plane", WANTED, finite_numbers)?.ok_or_else(missing)
    }

    /// The engine refuses a range that makes no sense.
    pub fn query(&self) -> Result<Query> {
        let (usual, max_hits) = (Query::new(), self.get("max_hits", "a whole number", number)?);
        let sort = |text: &str| match text {
            "distance" => Some(Sort::Distance),
            "draw" => Some(Sort::Draw),
            _ => None,
        };
        Ok((max_hits.map_or(usual, |hits| usual.with_max_hits(hits)))
            .with_t_min(self.get("t_min", "a number", number)?.unwrap_or(usual.t_min()))
            .with_t_max(self.get("t_max", "a number", number)?.unwrap_or(usual.t_max()))
            .with_mask(
                self.get("mask", "32 bits, such as 5, 0x5 or 0b101", mask)?.unwrap_or(usual.mask()),
            )
            .with_sort(self.get("sort", "distance or draw", sort)?.unwrap_or(usual.sort()))
            .with_cull_back(self.flag("cull_back")?)
            .with_touching(self.flag("touching")?)
            .with_per_shape(self.flag("per_shape")?))
    }
}

fn number<T: FromStr>(text: &str) -> Option<T> {
    // The + of 1e+30 arrives as a space.
    text.trim().parse().ok().or_else(|| text.replace("e ", "e").replace("E ", "e").parse().ok())
}

fn finite_numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    let finite = |text: &str| number(text).filter(|&it: &f64| (it as f32).is_finite());
    text.split(',').map(finite).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// Unity's `LayerMask` is signed.
fn mask(text: &str) -> Option<u32> {
    match text.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => u32::from_str_radix(digits, 16).ok(),
        Some(("0b" | "0B", digits)) => u32::from_str_radix(digits, 2).ok(),
        _ => number(text).or_else(|| number(text).map(i32::cast_unsigned)),
    }
}
