//! Rays from JSON. Positions are in the world, and directions are normalised, as on the command line.

use std::fmt;

use planecast::io::{FilterColumn, Input, Reader};
use planecast::{Camera, FanDirections, FanOrigin, Origin, OwnedRays, RayFilter, Rays};
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::Given;
use crate::flags::Limits;
use crate::json;
use crate::options::Options;
use crate::problem::{Problem, Result};

/// One of: `rays`; `segments`; `points`, a `camera`, or both; `origins` and `directions`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RaysBody<'a> {
    /// Each is ox, oy, oz, dx, dy, dz.
    #[serde(borrow)]
    #[schema(value_type = Option<Vec<Vec<f64>>>, example = json!([[0, 2, 0, 0, -1, 0]]))]
    rays: Option<&'a RawValue>,
    /// Each is ax, ay, az, bx, by, bz.
    #[schema(value_type = Option<Vec<Vec<f64>>>)]
    segments: Option<&'a RawValue>,
    /// Each is x, y on the camera's screen, or with no camera on an overlay canvas.
    #[schema(value_type = Option<Vec<Vec<f64>>>)]
    points: Option<&'a RawValue>,
    /// What a camera file holds. With no `points`, each of its pixels is cast.
    #[schema(value_type = Option<Object>)]
    camera: Option<&'a RawValue>,
    /// Each is ox, oy, oz, and then perhaps a normal or a quaternion, which turns the directions.
    #[schema(value_type = Option<Vec<Vec<f64>>>)]
    origins: Option<&'a RawValue>,
    /// Each is dx, dy, dz, and then perhaps a weight. Ray i·M + j is origin i with direction j.
    #[schema(value_type = Option<Vec<Vec<f64>>>)]
    directions: Option<&'a RawValue>,
    /// For `any` with a fan: gives each origin's number of hits and their weight.
    sum: Option<bool>,
}

/// The options that say how to read the body.
#[derive(Default, PartialEq)]
pub struct Shaping {
    per_ray: Vec<FilterColumn>,
    is_pixels: bool,
    is_summed: bool,
}

impl Shaping {
    pub fn new(options: &Options<'_>) -> Result<Self> {
        let columns = |text: &str| {
            let known = |name: &str| FilterColumn::named(name.trim());
            let columns: Vec<_> = text.split(',').map(known).collect::<Option<_>>()?;
            (1..columns.len()).all(|at| !columns[..at].contains(&columns[at])).then_some(columns)
        };
        let per_ray =
            options.get("per_ray", "some of t_min,t_max,mask,ignore, each once", columns)?;
        let (is_pixels, is_summed) = (options.flag("pixels")?, options.flag("sum")?);
        Ok(Self { per_ray: per_ray.unwrap_or_default(), is_pixels, is_summed })
    }

    /// `make` is given each row's first six numbers, and the rest are its filter.
    fn lines<T>(
        &self,
        (key, list): (&str, &RawValue),
        shapes: usize,
        limits: &Limits,
        make: impl Fn([f64; 3], [f64; 3]) -> T,
    ) -> Result<(Vec<T>, Vec<RayFilter>)> {
        let (width, mut filters) = (6 + self.per_ray.len(), Vec::new());
        let narrow = |filter, (column, &value): (&FilterColumn, &f64)| {
            column.set(filter, value, shapes).map_err(|problem| format!("its {problem}"))
        };
        let lines = rows(key, list, limits, |row| match *row {
            [a, b, c, d, e, f, ref rest @ ..] if row.len() == width => {
                if !rest.is_empty() {
                    filters.push(self.per_ray.iter().zip(rest).try_fold(RayFilter::new(), narrow)?);
                }
                Ok(make([a, b, c], [d, e, f]))
            }
            _ => Err(wrong_width(row, width)),
        })?;
        Ok((lines, filters))
    }
}

pub fn check_count(rays: usize, limits: &Limits, is_summed: bool) -> Result<()> {
    let (limit, flag) = match is_summed {
        true => (limits.max_summed_rays, "--max-summed-rays"),
        false => (limits.max_rays, "--max-rays"),
    };
    if rays > limit {
        let remedy = format!("split the request, or raise {flag}");
        return Err(Problem::too_large(format!("there are over {limit} rays; {remedy}")));
    }
    Ok(())
}

/// Also says whether they are to be summed. `shapes` is the number that `ignore` may name.
pub fn read(
    bytes: &[u8],
    shaping: &Shaping,
    origin: Origin,
    shapes: usize,
    limits: &Limits,
) -> Result<(Given, bool)> {
    let body: RaysBody<'_> = json::object(bytes, r#"{"rays": [[0, 2, 0, 0, -1, 0]]}"#)?;
    let is_summed = shaping.is_summed || body.sum == Some(true);
    let clash = if is_summed && body.origins.is_none() {
        Some("`sum` needs a fan; send `origins` and `directions`")
    } else if is_summed && body.sum == Some(false) {
        Some("`sum` is on in the query and off in the body; keep one")
    } else if !shaping.per_ray.is_empty() && body.rays.or(body.segments).is_none() {
        Some("`per_ray` applies only to `rays` and `segments`; drop it")
    } else if shaping.is_pixels && (body.camera.is_none() || body.points.is_some()) {
        Some("`pixels` needs a `camera`, and no `points`")
    } else {
        None
    };
    clash.map_or(Ok(()), |clash| Err(Problem::bad_input(clash)))?;

    let given = match (
        body.rays,
        body.segments,
        body.points.or(body.camera),
        body.origins,
        body.directions,
    ) {
        (Some(list), None, None, None, None) => {
            let make =
                |start, direction: [f64; 3]| origin.ray(start, direction.map(|it| it as f32));
            let (rays, filters) = shaping.lines(("rays", list), shapes, limits, make)?;
            filtered(size_of_val(&rays[..]), rays.into(), filters)?
        }
        (None, Some(list), None, None, None) => {
            let make = |a, b| [origin.point(a), origin.point(b)];
            let (segments, filters) = shaping.lines(("segments", list), shapes, limits, make)?;
            filtered(size_of_val(&segments[..]), OwnedRays::segments(segments), filters)?
        }
        (None, None, Some(_), None, None) => through_camera(&body, origin, limits)?,
        (None, None, None, Some(origins), Some(directions)) => {
            fan(origins, directions, origin, limits)?
        }
        _ => {
            let choices =
                "`rays`; `segments`; `points` and `camera`; or `origins` and `directions`";
            return Err(Problem::bad_input(format!("the body must have just one of: {choices}")));
        }
    };
    check_count(given.rays.as_rays().len(), limits, is_summed)?;
    Ok((given, is_summed))
}

fn filtered(bytes: usize, rays: OwnedRays, filters: Vec<RayFilter>) -> Result<Given> {
    let bytes = bytes + size_of_val(&filters[..]);
    Ok(Given { rays: if filters.is_empty() { rays } else { rays.with_filters(filters)? }, bytes })
}

fn through_camera(body: &RaysBody<'_>, origin: Origin, limits: &Limits) -> Result<Given> {
    let read = |text: &RawValue| {
        Reader::new().with_origin(origin).camera(Input::new("`camera`", text.get().as_bytes()))
    };
    let camera = body.camera.map(read).transpose()?;
    let Some(list) = body.points else {
        return Ok(Given {
            rays: Rays::pixels(&camera.unwrap_or(Camera::overlay()))?.into(),
            bytes: 0,
        });
    };
    // An overlay's points are places in the world.
    let [left, bottom, depth] = if camera.is_some() { [0.0; 3] } else { origin.position() };
    if depth != 0.0 {
        return Err(Problem::bad_input(
            "an overlay canvas cannot reach a scene whose origin has a z; send a `camera`",
        ));
    }
    let points = rows("points", list, limits, |row| match *row {
        [x, y] => Ok([(x - left) as f32, (y - bottom) as f32]),
        _ => Err(wrong_width(row, 2)),
    })?;
    let bytes = size_of_val(&points[..]);
    Ok(Given { rays: OwnedRays::points(&camera.unwrap_or(Camera::overlay()), points), bytes })
}

fn fan(
    origins: &RawValue,
    directions: &RawValue,
    origin: Origin,
    limits: &Limits,
) -> Result<Given> {
    let origins = rows("origins", origins, limits, |row| {
        let at = |x, y, z| FanOrigin::at(origin.point([x, y, z]));
        let turned = match *row {
            [x, y, z] => Ok(at(x, y, z)),
            [x, y, z, a, b, c] => at(x, y, z).with_normal([a, b, c].map(|it| it as f32)),
            [x, y, z, a, b, c, d] => at(x, y, z).with_rotation([a, b, c, d].map(|it| it as f32)),
            _ => return Err(wrong_width(row, "3, or 6 with a normal, or 7 with a rotation")),
        };
        turned.map_err(|error| error.to_string())
    })?;
    let directions =
        FanDirections::weighted(rows("directions", directions, limits, |row| match *row {
            [x, y, z] => Ok(([x, y, z].map(|it| it as f32), 1.0)),
            [x, y, z, weight] => Ok(([x, y, z].map(|it| it as f32), weight as f32)),
            _ => Err(wrong_width(row, "3, or 4 with a weight")),
        })?)?;
    let bytes = size_of_val(&origins[..]) + size_of_val(directions.as_raw());
    Ok(Given { rays: OwnedRays::fan(origins, &directions)?, bytes })
}

fn wrong_width(row: &[f64], wanted: impl fmt::Display) -> String {
    format!("it has {} numbers; give {wanted}", row.len())
}

/// Makes an item of each row as it is parsed, so the numbers are never all held in f64.
fn rows<T>(
    key: &str,
    list: &RawValue,
    limits: &Limits,
    mut make: impl FnMut(&[f64]) -> Result<T, String>,
) -> Result<Vec<T>> {
    let (mut items, mut refusal) = (Vec::new(), None);
    let refuse =
        |row: usize, problem: String| Problem::bad_input(format!("`{key}`, row {row}: {problem}"));
    let take = |row: &[f64]| {
        let item = check_count(items.len() + 1, limits, false)
            .and_then(|()| make(row).map_err(|it| refuse(items.len(), it)));
        item.map(|item| items.push(item)).map_err(|problem| refusal = Some(problem)).is_ok()
    };
    match serde_json::Deserializer::from_str(list.get()).deserialize_seq(EachRow(take)) {
        Ok(()) if refusal.is_none() => Ok(items),
        outcome => Err(refusal.unwrap_or_else(|| {
            // Its line and column would count from the start of the list.
            let error = outcome.err().map(|it| it.to_string()).unwrap_or_default();
            let cause = error.rsplit_once(" at line ").map_or(&error[..], |(cause, _)| cause);
            refuse(items.len(), format!("{cause}; give a list of lists of numbers"))
        })),
    }
}

/// Its function says whether to go on.
struct EachRow<F>(F);

impl<'de, F: FnMut(&[f64]) -> bool> Visitor<'de> for EachRow<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a sequence")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut rows: A) -> Result<(), A::Error> {
        while rows.next_element::<Vec<f64>>()?.is_some_and(|row| self.0(&row)) {}
        Ok(())
    }
}
