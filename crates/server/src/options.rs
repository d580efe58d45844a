//! The options of a query string: the server's own, and the library's settings of each question.

use std::borrow::Cow;

use planecast::Rebasing;
use planecast::named::{Input, KINDS, SETTINGS, Spec, parse_numbers, parse_switch};

use crate::problem::{Problem, Result};

/// A name, a type in JSON Schema, and what it does.
type Parameter = (&'static str, &'static str, &'static str);

/// The options of a route, by its OpenAPI operation.
pub fn of(operation: &str) -> impl Iterator<Item = Parameter> {
    let (kind, is_plane) = (KINDS.iter().find(|it| it.name == operation), operation == "plane");
    let (has_rays, is_put) =
        (kind.is_some_and(|it| it.input == Input::Rays), operation == "put_scene");
    let has_fans = is_plane || kind.is_some_and(|it| it.input != Input::Positions);
    #[rustfmt::skip]
    let own = [
        (is_plane, ("plane", "string", "NX,NY,NZ,D: the plane n·x + d = 0, used as given")),
        (is_plane, ("exact", "boolean", "Give the CPU's bits on any GPU")),
        (is_plane || is_put, ("origin", "string", "`auto`, `none` or X,Y,Z: what is subtracted before rounding")),
        (kind.is_some() || operation == "get_scene", ("version", "integer", "An earlier version of the scene, from `planecast-scene-version`")),
        (kind.is_some(), ("origin", "string", "X,Y,Z: what the positions of a binary body are measured from")),
        (is_put, ("split_objects", "boolean", "Make a shape of each object of an OBJ")),
        (kind.is_some(), ("per_ray", "string", "Some of t_min,t_max,mask,ignore: further numbers in each ray, segment, origin or point")),
        (has_rays || is_plane, ("pixels", "boolean", "Cast every pixel of the camera, as a camera with no points does")),
        (has_rays, ("segments", "boolean", "The records of a binary body are segments")),
        (has_rays || is_plane, ("camera", "string", "A camera's JSON, or `overlay`: the records of a binary body are points on its screen")),
        (has_fans, ("directions", "integer", "A binary body is a fan: so many directions with their weights, and then the origins")),
        (has_fans, ("per_origin", "string", "`normal` or `rotation`: what each origin of a binary fan ends with")),
    ];
    let takes = move |name| kind.map_or(is_plane && name == "normals", |it| it.takes(name));
    let settings =
        SETTINGS.iter().map(move |it| (takes(it.name), (it.name, it.json_type, it.help)));
    own.into_iter().chain(settings).filter_map(|(applies, parameter)| applies.then_some(parameter))
}

pub struct Options<'a>(Vec<(Cow<'a, str>, String)>);

impl<'a> Options<'a> {
    /// An option that would be ignored is refused.
    pub fn new(query: Option<&'a str>, operation: &str) -> Result<Self> {
        let mut given: Vec<(Cow<'_, str>, _)> = Vec::new();
        for (name, value) in form_urlencoded::parse(query.unwrap_or_default().as_bytes()) {
            if !of(operation).any(|it| it.0 == name) {
                let known: Vec<_> = of(operation).map(|it| it.0).collect();
                let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
                let hint = if name == "ignore" {
                    ". For a shape to ignore, give per_ray=ignore"
                } else {
                    ""
                };
                let detail =
                    format!("there is no option {name:?} here; this route takes {known}{hint}");
                return Err(Problem::bad_input(detail));
            }
            if given.iter().any(|(earlier, _)| *earlier == name) {
                return Err(Problem::bad_input(format!("`{name}` is given twice; give it once")));
            }
            // The + of 1e+30 arrives as a space.
            given.push((name, value.replace("e ", "e").replace("E ", "E")));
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

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(given, _)| given == name)
    }

    pub fn version(&self) -> Result<Option<u64>> {
        let wanted = "a number from the header planecast-scene-version";
        self.get("version", wanted, |text| text.trim_matches('"').parse().ok())
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        Ok(self.get(name, "true or false", parse_switch)?.unwrap_or(false))
    }

    pub fn origin(&self) -> Result<Rebasing> {
        let wanted = "auto, none, or three finite numbers with commas";
        Ok(self.get("origin", wanted, |text| text.parse().ok())?.unwrap_or_default())
    }

    pub fn plane(&self) -> Result<[f64; 4]> {
        const WANTED: &str = "four finite numbers, as in ?plane=0,1,0,-2 for y = 2";
        let missing = || Problem::bad_input(format!("`plane` is missing; give {WANTED}"));
        self.get("plane", WANTED, parse_numbers)?.ok_or_else(missing)
    }

    /// The question with this name, and the settings that were given.
    pub fn spec(&self, name: &str) -> Result<Spec> {
        let mut spec = Spec::new(name)?;
        for (name, text) in
            self.0.iter().filter(|it| SETTINGS.iter().any(|known| known.name == it.0))
        {
            spec.set(name, text)?;
        }
        Ok(spec.check().map(|()| spec)?)
    }
}
