//! A question with its settings, each parsed in this one place.

use super::answers::{Answers, Field, NORMAL};
use super::kinds::{KINDS, Kind, SIGNED_CLOSEST, SIGNED_DISTANCES, SUMS};
use super::text::{parse_mask, parse_switch};
use crate::engine::Cast;
use crate::error::{Flaw, Result};
use crate::geometry::Facing;
use crate::job::Input;
use crate::scene::{Query, Sort};
use crate::world::cast::Trip;
use crate::world::{Runner, World, WorldRays};

/// Something that narrows a question, or adds to its answers.
#[derive(Debug)]
#[non_exhaustive]
pub struct Setting {
    /// In lower case, with underscores.
    pub name: &'static str,
    /// What it does, in a line.
    pub help: &'static str,
    /// Its type in JSON Schema. A `boolean` is a switch.
    pub json_type: &'static str,
    /// The remedy for a value that cannot be read.
    wanted: &'static str,
    /// Whether every question about rays takes it.
    is_usual: bool,
    set: fn(&mut Spec, &str) -> Option<()>,
}

/// A setting that calls one of a query's `with_` methods.
macro_rules! of_query {
    ($with:ident, $parse:expr) => {
        |spec, text| $parse(text).map(|value| spec.query = spec.query.$with(value))
    };
}

const fn switch(
    name: &'static str,
    help: &'static str,
    set: fn(&mut Spec, &str) -> Option<()>,
) -> Setting {
    Setting { name, help, json_type: "boolean", wanted: "true or false", is_usual: false, set }
}

fn number<T: std::str::FromStr>(text: &str) -> Option<T> {
    text.parse().ok()
}

fn distance(text: &str) -> Option<f32> {
    number(text).filter(|&it| it >= 0.0)
}

fn sort(text: &str) -> Option<Sort> {
    match text {
        "distance" => Some(Sort::Distance),
        "draw" => Some(Sort::Draw),
        _ => None,
    }
}

/// Every setting. [`Kind::takes`] says which apply.
pub static SETTINGS: &[Setting] = &[
    Setting {
        name: "t_min",
        help: "Ignore hits nearer than this",
        json_type: "number",
        wanted: "a distance along the ray, 0 or more",
        is_usual: true,
        set: of_query!(with_t_min, number),
    },
    Setting {
        name: "t_max",
        help: "Ignore hits farther than this",
        json_type: "number",
        wanted: "a distance along the ray, 0 or more",
        is_usual: true,
        set: of_query!(with_t_max, number),
    },
    Setting {
        name: "mask",
        help: "Hit only shapes whose layers share a bit with this, such as 5, 0x5, 0b101 or -1",
        json_type: "string",
        wanted: "a whole number of 32 bits, such as 5, 0x5 or 0b101",
        is_usual: true,
        set: of_query!(with_mask, parse_mask),
    },
    Setting {
        name: "sort",
        help: "Order hits by `distance`, or with `draw` by the larger draw order and then distance",
        json_type: "string",
        wanted: "distance or draw",
        is_usual: true,
        set: of_query!(with_sort, sort),
    },
    Setting {
        is_usual: true,
        ..switch("cull_back", "Ignore back faces", of_query!(with_cull_back, parse_switch))
    },
    Setting {
        is_usual: true,
        ..switch(
            "touching",
            "Also hit the surface that a ray starts on, or that a segment ends on",
            of_query!(with_touching, parse_switch),
        )
    },
    Setting {
        name: "max_hits",
        help: "Keep only so many of each ray's first hits",
        json_type: "integer",
        wanted: "a whole number, 1 or more",
        is_usual: false,
        set: of_query!(with_max_hits, number),
    },
    Setting {
        name: "radius",
        help: "Cast a sphere of this radius along each ray, or find the overlaps of one at each point",
        json_type: "number",
        wanted: "a distance, 0 or more",
        is_usual: false,
        set: of_query!(with_radius, distance),
    },
    Setting {
        name: "max_distance",
        help: "Find no surface farther from a point than this",
        json_type: "number",
        wanted: "a distance, 0 or more",
        is_usual: false,
        set: of_query!(with_t_max, distance),
    },
    switch("signed", "Make the distance of a point that is inside negative", |spec, text| {
        let signed = if spec.kind.has_hits() { &SIGNED_CLOSEST } else { &SIGNED_DISTANCES };
        parse_switch(text).map(|is_on| spec.kind = if is_on { signed } else { spec.kind })
    }),
    switch(
        "per_shape",
        "Take only each shape's first hit",
        of_query!(with_per_shape, parse_switch),
    ),
    switch(
        "sum",
        "For each origin of a fan, give the number of its rays that hit, and their weight",
        |spec, text| {
            parse_switch(text).map(|is_on| spec.kind = if is_on { &SUMS } else { spec.kind })
        },
    ),
    switch(
        "cosine",
        "Weigh each direction of an exposure by its cosine with the origin's normal",
        |spec, text| {
            let facing = if parse_switch(text)? { Facing::Cosine } else { Facing::Above };
            spec.query = spec.query.with_facing(facing);
            Some(())
        },
    ),
    switch(
        "normals",
        "Add nx, ny and nz to each hit: the unit normal of its front face",
        |spec, text| parse_switch(text).map(|is_on| spec.has_normals = is_on),
    ),
];

impl Setting {
    /// Whether it is on or off, and takes no other value.
    pub fn is_switch(&self) -> bool {
        self.json_type == "boolean"
    }
}

impl Kind {
    /// Whether the setting with this name applies to it.
    pub fn takes(&self, setting: &str) -> bool {
        let is_usual = match self.input {
            Input::Positions => setting == "mask",
            _ if self.has_sensors() => ["t_min", "t_max", "mask", "touching"].contains(&setting),
            _ => SETTINGS.iter().any(|it| it.name == setting && it.is_usual),
        };
        is_usual || self.own_settings.contains(&setting)
    }

    fn require(&self, setting: &'static str) -> Result<()> {
        if self.takes(setting) {
            return Ok(());
        }
        let problem =
            format!("applies only to the query {}; drop it", names(|it| it.takes(setting)));
        Err(Flaw::new(setting, problem).of("query"))
    }
}

/// One of the [`KINDS`], with its settings.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Spec {
    /// The question.
    pub kind: &'static Kind,
    /// Which hits count.
    pub query: Query,
    /// Whether its table has normals.
    pub has_normals: bool,
    /// Whether every answer is checked, for the [run](Answers::run) to report.
    pub verifies: bool,
}

impl Spec {
    /// The question with this name, and no settings.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) if there is none.
    pub fn new(name: &str) -> Result<Self> {
        let unknown =
            || Flaw::new("query", format!("is {name:?}; use {}", names(|_| true))).of("cast");
        let kind = KINDS.iter().find(|it| it.name == name).ok_or_else(unknown)?;
        Ok(Self { kind, query: Query::new(), has_normals: false, verifies: false })
    }

    /// Gives one of the [`SETTINGS`] a value. A bare switch is the empty text.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid), naming the setting, if it does not apply or the value
    /// cannot be read.
    pub fn set(&mut self, name: &str, text: &str) -> Result<()> {
        let unknown = || {
            Flaw::new("setting", format!("is {name:?}, which no query takes; drop it")).of("query")
        };
        let setting = SETTINGS.iter().find(|it| it.name == name).ok_or_else(unknown)?;
        self.kind.require(setting.name)?;
        (setting.set)(self, text.trim()).ok_or_else(|| {
            Flaw::new(setting.name, format!("is {text:?}; give {}", setting.wanted)).of("query")
        })
    }

    /// Gives it a whole query, for a binding whose settings are typed. For points, `t_max` is the
    /// `max_distance`. Call it before [`set`](Self::set), whose values it would replace.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid), naming a setting that is not at its default and
    /// does not apply.
    pub fn set_query(&mut self, query: Query) -> Result<()> {
        let usual = Query::new();
        let settings = [
            ("t_min", query.t_min() != usual.t_min()),
            ("t_max", query.t_max() != usual.t_max() && !self.kind.takes("max_distance")),
            ("sort", query.sort() != usual.sort()),
            ("cull_back", query.cull_back()),
            ("touching", query.touching()),
            ("max_hits", query.max_hits().is_some()),
            ("radius", query.radius() != usual.radius()),
            ("per_shape", query.per_shape()),
        ];
        settings.iter().filter(|it| it.1).try_for_each(|it| self.kind.require(it.0))?;
        self.query = query;
        Ok(())
    }

    /// Refuses settings that make no sense, before there are any rays.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid), naming the setting.
    pub fn check(&self) -> Result<()> {
        self.query.check()
    }

    /// Whether it has a row for each origin of a fan, and not for each ray.
    pub fn is_summed(&self) -> bool {
        self.kind.input == Input::Fan
    }

    /// The columns of its table.
    pub fn fields(&self) -> Vec<Field> {
        self.kind.fields.iter().copied().chain(self.has_normals.then_some(NORMAL)).collect()
    }

    /// Asks it of a world. With `out`, the records are written there, unless it lists hits. That must
    /// be zeroed or hold earlier records, and have [`Kind::stride`] bytes for each ray or origin.
    ///
    /// # Errors
    /// See [`Caster`](crate::Caster) and [`Service`](crate::Service).
    pub async fn cast<'a>(
        &self,
        world: &World,
        runner: Runner<'_>,
        rays: WorldRays<'a>,
        out: Option<&'a mut [u8]>,
    ) -> Result<Answers<'a>> {
        let doubt = world.doubt(&rays);
        let trip = Trip::new(world, runner, rays, self.query, self.verifies);
        let Cast { results: body, run } = (self.kind.cast)(trip, out, &&()).await?;
        Ok(Answers { fields: self.fields(), body, run, doubt })
    }
}

/// As in "any, all or count".
pub(super) fn names(is_listed: impl Fn(&Kind) -> bool) -> String {
    let names = Vec::from_iter(KINDS.iter().filter(|it| is_listed(it)).map(|it| it.name));
    match names.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} or {last}", rest.join(", ")),
        _ => names.concat(),
    }
}
