//! Rays from JSON. Positions are in the world, and directions are normalised, as on the command line.

use std::fmt;

use planecast::io::{RayRows, RowKind, weighted_direction};
use planecast::{WorldCamera, WorldDirections, WorldRays, named};
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::answer::Ask;
use super::shaping::{self, FILTER_HINT, PER_RAY_CLASH, Shaping, check_count};
use crate::flags::Limits;
use crate::json;
use crate::problem::{Problem, Result};

const NEEDS_A_FAN: &str = "this route takes only a fan; send JSON with `origins` and `directions`";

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
    /// Each is x, y on the camera's screen, or with no camera on an overlay canvas. For a question
    /// about points, which takes nothing else, each is x, y, z.
    #[schema(value_type = Option<Vec<Vec<f64>>>)]
    points: Option<&'a RawValue>,
    /// What a camera file holds. With no `points`, each of its pixels is cast.
    #[schema(value_type = Option<Object>)]
    camera: Option<&'a RawValue>,
    /// Each is ox, oy, oz, and then perhaps a normal or a quaternion, which turns the directions.
    /// For `exposure`, a normal says which way the origin faces instead.
    #[schema(value_type = Option<Vec<Vec<f64>>>)]
    origins: Option<&'a RawValue>,
    /// Each is dx, dy, dz, and then perhaps a weight. Ray i·M + j is origin i with direction j.
    #[schema(value_type = Option<Vec<Vec<f64>>>)]
    directions: Option<&'a RawValue>,
    /// For `any` with a fan: gives each origin's number of hits and their weight.
    sum: Option<bool>,
}

/// The rays, and the memory that they take. The body may make the question a sum.
pub fn read(
    bytes: &[u8],
    shaping: &Shaping,
    ask: &mut Ask,
    limits: &Limits,
) -> Result<(WorldRays<'static>, usize)> {
    let body: RaysBody<'_> = json::object(bytes, r#"{"rays": [[0, 2, 0, 0, -1, 0]]}"#)?;
    let (has_sensors, is_points) =
        (ask.spec.kind.has_sensors(), ask.spec.kind.input == named::Input::Positions);
    let is_summed = (ask.spec.is_summed() && !has_sensors) || body.sum == Some(true);
    let clash = if has_sensors && body.origins.is_none() {
        Some(NEEDS_A_FAN)
    } else if is_summed && body.origins.is_none() {
        Some("`sum` needs a fan; send `origins` and `directions`")
    } else if is_summed && body.sum == Some(false) {
        Some("`sum` is on in the query and off in the body; keep one")
    } else if is_summed && ask.spec.set("sum", "").is_err() {
        Some("`sum` adds up the rays that hit anything; send it to /any")
    } else if !shaping.per_ray.is_empty()
        && (body.camera.is_some() || body.points.is_some() && !is_points)
    {
        Some(PER_RAY_CLASH)
    } else if shaping.is_pixels && (body.camera.is_none() || body.points.is_some()) {
        Some("`pixels` needs a `camera`, and no `points`")
    } else {
        None
    };
    clash.map_or(Ok(()), |clash| Err(Problem::bad_input(clash)))?;

    let camera = |text: &RawValue| shaping::camera(text.get());
    let RaysBody { rays, segments, points, origins, directions, .. } = body;
    let mut bytes = 0;
    let (key, list, kind) =
        match (rays, segments, points, body.camera.map(camera).transpose()?, origins, directions) {
            (None, None, Some(list), None, None, None) if is_points => {
                ("points", list, RowKind::Positions)
            }
            _ if is_points => {
                return Err(Problem::bad_input(
                    r#"this route takes only points; send {"points": [[x, y, z]]}"#,
                ));
            }
            (Some(list), None, None, None, None, None) => ("rays", list, RowKind::Rays),
            (None, Some(list), None, None, None, None) => ("segments", list, RowKind::Segments),
            (None, None, Some(list), camera, None, None) => {
                ("points", list, RowKind::Points(camera.unwrap_or(WorldCamera::overlay()).into()))
            }
            (None, None, None, Some(camera), None, None) => {
                let pixels = WorldRays::pixels(&camera)?;
                return check_count(pixels.len(), limits, false).map(|()| (pixels, 0));
            }
            (None, None, None, None, Some(list), Some(directions)) => {
                let mut all: (Vec<_>, Vec<_>) = Default::default();
                rows("directions", directions, limits, |row| {
                    weighted_direction(row).map(|it| all.extend([it]))
                })?;
                bytes = (size_of::<[f64; 3]>() + size_of::<[f32; 4]>()) * all.0.len();
                let directions = WorldDirections::new(all.0, Some(&all.1))?;
                ("origins", list, RowKind::of_fan(ask.spec.kind, directions))
            }
            _ => {
                let choices =
                    "`rays`; `segments`; `points` and `camera`; or `origins` and `directions`";
                return Err(Problem::bad_input(format!(
                    "the body must have just one of: {choices}"
                )));
            }
        };
    let mut gathered = RayRows::new(kind, shaping.per_ray.clone(), ask.shape_ids());
    let hint = |problem: String| match problem.starts_with("it has")
        && shaping.per_ray.is_empty()
        && ask.version().is_some()
    {
        true => format!("{problem}. {FILTER_HINT}"),
        false => problem,
    };
    rows(key, list, limits, |row| gathered.push(row).map_err(hint))?;
    let (bytes, rays) = (bytes + gathered.bytes(), gathered.take()?);
    check_count(rays.len(), limits, ask.spec.is_summed()).map(|()| (rays, bytes))
}

/// Hands each row to `take` as it is parsed.
fn rows(
    key: &str,
    list: &RawValue,
    limits: &Limits,
    mut take: impl FnMut(&[f64]) -> Result<(), String>,
) -> Result<()> {
    let (mut count, mut refusal) = (0, None);
    let refuse =
        |row: usize, problem: String| Problem::bad_input(format!("`{key}`, row {row}: {problem}"));
    let take = |row: &[f64]| {
        let taken = check_count(count + 1, limits, false)
            .and_then(|()| take(row).map_err(|it| refuse(count, it)));
        taken.map(|()| count += 1).map_err(|problem| refusal = Some(problem)).is_ok()
    };
    match serde_json::Deserializer::from_str(list.get()).deserialize_seq(EachRow(take)) {
        Ok(()) if refusal.is_none() => Ok(()),
        outcome => Err(refusal.unwrap_or_else(|| {
            // Its line and column would count from the start of the list.
            let error = outcome.err().map(|it| it.to_string()).unwrap_or_default();
            let cause = error.rsplit_once(" at line ").map_or(&error[..], |(cause, _)| cause);
            refuse(count, format!("{cause}; give a list of rows, each a flat list of numbers"))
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
