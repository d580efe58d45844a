//! The routes that cast rays.

mod answer;
mod binary;
mod columns;
mod rays;

use std::future::poll_fn;
use std::pin::pin;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use axum::response::{IntoResponse, Response};
use planecast::named::{Answers, Input, Kind};
use planecast::{
    Fallback, Origin, PlaneCast, Precision, Ray, Rebasing, WorldHits, WorldPlanes, WorldRays,
};
use utoipa::ToSchema;

use crate::app::{App, Shared};
use crate::body::Reading;
use crate::name::Name;
use crate::options::Options;
use crate::problem::{Problem, Result};
use crate::queue::Permit;
use answer::{Ask, Target};
use binary::Results;
pub use binary::layouts;
use columns::Columns;
use rays::{RaysBody, Shaping};

const OCTETS: &str = "application/octet-stream";
const JSON: &str = "application/json";
/// The shortest JSON of an origin, `[0,0,0],`, is a ninth of what it becomes.
const JSON_GROWTH: usize = 10;

pub const VERSION: HeaderName = HeaderName::from_static("planecast-scene-version");
/// The headers that tell how a cast ran.
pub const HEADERS: [HeaderName; 9] = [
    HeaderName::from_static("planecast-gpu-rays"),
    HeaderName::from_static("planecast-cpu-rays"),
    HeaderName::from_static("planecast-fallback"),
    HeaderName::from_static("planecast-checked-rays"),
    HeaderName::from_static("planecast-wrong-rays"),
    HeaderName::from_static("planecast-truncated-rays"),
    HeaderName::from_static("planecast-origin"),
    HeaderName::from_static("planecast-warning"),
    VERSION,
];

/// Bytes. `/v1/info` has the layouts of rays and results.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[allow(dead_code, reason = "it only stands for a body in the OpenAPI document")]
pub struct Binary(Vec<u8>);

/// Where each ray meets a plane: Unity's `enter`, which is above 0 for a hit.
#[utoipa::path(post, path = "/v1/plane",
    request_body(content((RaysBody = "application/json"), (Binary = "application/octet-stream"))),
    responses((status = 200, description = "In the request's content type",
               content((Columns = "application/json"), (Binary = "application/octet-stream")))))]
pub async fn plane(State(app): Shared, request: Request) -> Result<Response> {
    let (head, body) = request.into_parts();
    let options = Options::new(head.uri.query(), "plane")?;
    let planes = WorldPlanes::Double(vec![options.plane()?].into());
    let precision = if options.flag("exact")? { Precision::Exact } else { Precision::Fast };
    let target = Target::Plane(PlaneCast { planes, rebasing: options.origin()?, precision });
    cast(&app, Ask { spec: options.spec("nearest")?, target }, &options, &head.headers, body).await
}

/// The route of any question.
pub async fn in_scene(kind: &Kind, app: &App, name: &Name, request: Request) -> Result<Response> {
    let (head, body) = request.into_parts();
    let options = Options::new(head.uri.query(), kind.name)?;
    let spec = options.spec(kind.name)?;
    app.service().await;
    let target = Target::Scene(app.store.scenes.get(name)?);
    cast(app, Ask { spec, target }, &options, &head.headers, body).await
}

async fn cast(
    app: &App,
    mut ask: Ask,
    options: &Options<'_>,
    headers: &HeaderMap,
    body: Body,
) -> Result<Response> {
    let (shaping, origin) = (Shaping::new(options)?, options.origin()?);
    let (is_json, mut permit) = (is_json(headers)?, app.queue.permit());
    let (rays, input_bytes) = if is_json {
        if origin != Rebasing::Auto && ask.version().is_some() {
            return Err(Problem::bad_input(
                "`origin` is for binary rays; JSON's are in the world, so drop it",
            ));
        }
        let (bytes, len) = app.reading(JSON_GROWTH).read::<u8>(body, &mut permit).await?;
        sized(len, || rays::read(&bytes, &shaping, &mut ask, &app.flags.limits))?
    } else if ask.spec.kind.has_sensors() {
        return Err(Problem::bad_input(rays::NEEDS_A_FAN));
    } else if ask.spec.has_normals || ask.spec.is_summed() || shaping != Shaping::default() {
        return Err(Problem::bad_input(
            "`normals`, `per_ray`, `pixels` and `sum` need a JSON body; drop them, or send JSON",
        ));
    } else {
        read_binary(app, &ask, origin.origin().unwrap_or_default(), body, &mut permit).await?
    };
    let len = rays.len();
    permit.resize(input_bytes + ask.result_bytes(len, &app.queue))?;
    let answers = {
        // A world rounds the rays and merges their answers as it is polled.
        let mut running = pin!(ask.run(app, rays, (&mut permit, input_bytes)));
        poll_fn(|context| sized(size_of::<Ray>() * len, || running.as_mut().poll(context))).await?
    };
    app.metrics.note_run(answers.run());

    // Each of these looks at every list.
    Ok(sized(if ask.spec.kind.lists_hits { 64 * len } else { 0 }, || {
        let headers = story(&ask, &answers);
        if !is_json {
            return (headers, [(CONTENT_TYPE, OCTETS)], binary::body(Results(answers, permit)))
                .into_response();
        }
        answers.hits().map(WorldHits::arrivals);
        (headers, [(CONTENT_TYPE, JSON)], Columns(Results(answers, permit)).body()).into_response()
    }))
}

/// Rays or points that are measured from `origin`, and the memory that they take.
async fn read_binary(
    app: &App,
    ask: &Ask,
    origin: Origin,
    body: Body,
    permit: &mut Permit,
) -> Result<(WorldRays<'static>, usize)> {
    let is_points = ask.spec.kind.input == Input::Positions;
    let (noun, floats) = if is_points { ("point", 3) } else { ("ray", 6) };
    let size = floats * size_of::<f32>();
    let check = |bytes: usize| rays::check_count(bytes / size, &app.flags.limits, false);
    // Only whole rays that need no rebasing are cast where they lie.
    let is_moved = ask.version().is_some_and(|it| it.world.sites().any(|(own, _)| own != origin));
    let copies = 1 + usize::from(is_points || is_moved);
    // Its results have their place from the start, so that it is not refused once it has been read.
    let reading = Reading {
        check: &check,
        ..app.reading(copies + ask.result_bytes(1, &app.queue).div_ceil(size))
    };
    let (rays, bytes) = if is_points {
        let (points, bytes) = reading.read::<[f32; 3]>(body, permit).await?;
        (WorldRays::positions(points), bytes)
    } else {
        let (rays, bytes) = reading.read::<Ray>(body, permit).await?;
        (rays.into(), bytes)
    };
    if bytes % size != 0 {
        return Err(Problem::bad_input(format!(
            "{bytes} bytes are not whole {noun}s of {size}; send {floats} little-endian float32 for each, or JSON as {JSON}"
        )));
    }
    Ok((rays.measured_from(origin), copies * bytes))
}

pub fn is_json(headers: &HeaderMap) -> Result<bool> {
    let given = headers.get(CONTENT_TYPE).and_then(|it| it.to_str().ok()).unwrap_or_default();
    match given.split(';').next().unwrap_or_default().trim() {
        media if media.eq_ignore_ascii_case(OCTETS) => Ok(false),
        media if media.eq_ignore_ascii_case(JSON) => Ok(true),
        _ => Err(Problem::bad_input(format!(
            "the Content-Type is {given:?}; send {JSON} or {OCTETS}"
        ))),
    }
}

/// Unless `work` handles few bytes, this thread's other connections move to another meanwhile.
fn sized<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    if bytes <= 32 << 10 { work() } else { tokio::task::block_in_place(work) }
}

fn story(ask: &Ask, answers: &Answers<'_>) -> HeaderMap {
    let (run, lists) = (answers.run(), answers.hits().and_then(WorldHits::lists));
    let fallback = match run.fallback() {
        None => "none",
        Some(Fallback::WrongResult) => "wrong-result",
        Some(_) => "failed",
    };
    let origin = match &ask.target {
        Target::Plane(cast) => cast.rebasing.origin(),
        Target::Scene(version) => Some(version.world.origin()),
    };
    let origin = origin.filter(|&it| it != Origin::ZERO).map(|it| it.position());
    let values: [Option<HeaderValue>; 9] = [
        Some(run.gpu_rays().into()),
        Some(run.cpu_rays().into()),
        Some(HeaderValue::from_static(fallback)),
        run.report().map(|it| it.rays().into()),
        run.report().map(|it| it.wrong().into()),
        lists.map(|lists| (0..lists.len()).filter(|&ray| lists.is_truncated(ray)).count().into()),
        origin.and_then(|[x, y, z]| format!("{x},{y},{z}").try_into().ok()),
        answers.doubt().and_then(|it| {
            format!("{it}, and send JSON, or measure them from an `origin` near them")
                .try_into()
                .ok()
        }),
        ask.version().map(|it| it.number.into()),
    ];
    HEADERS.into_iter().zip(values).filter_map(|(name, value)| Some((name, value?))).collect()
}
