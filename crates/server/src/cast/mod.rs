//! The routes that cast rays.

mod answer;
mod binary;
mod binary_rays;
mod columns;
mod json_rays;
mod shaping;

use std::future::poll_fn;
use std::pin::pin;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use planecast::named::{Answers, Kind};
use planecast::{Fallback, Origin, PlaneCast, Precision, Ray, Rebasing, WorldHits, WorldPlanes};
use utoipa::ToSchema;

use crate::app::{App, Shared};
use crate::body::SMALL_BYTES;
use crate::conditions::{Conditions, Found};
use crate::name::Name;
use crate::options::Options;
use crate::problem::{Problem, Result};
use crate::queue::Permit;
use crate::sending::paced;
use answer::{Ask, Target};
pub use binary::layouts;
use binary_rays::Layout;
use columns::Columns;
use json_rays::RaysBody;
use shaping::Shaping;

const OCTETS: &str = "application/octet-stream";
const JSON: &str = "application/json";
/// The shortest JSON of an origin, `[0,0,0],`, is a ninth of what it becomes.
const JSON_GROWTH: usize = 10;
/// They say of a binary body what the keys of JSON do.
const BINARY_OPTIONS: [&str; 4] = ["segments", "camera", "directions", "per_origin"];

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
pub async fn plane(State(app): Shared, permit: Permit, request: Request) -> Result<Response> {
    let (head, body) = request.into_parts();
    let options = Options::new(head.uri.query(), "plane")?;
    let planes = WorldPlanes::Double(vec![options.plane()?].into());
    let precision = if options.flag("exact")? { Precision::Exact } else { Precision::Fast };
    let target = Target::Plane(PlaneCast { planes, rebasing: options.origin()?, precision });
    cast(
        &app,
        Ask { spec: options.spec("nearest")?, target },
        &options,
        &head.headers,
        (body, permit),
    )
    .await
}

/// The route of any question.
pub async fn in_scene(
    kind: &Kind,
    app: &App,
    name: &Name,
    (request, permit): (Request, Permit),
) -> Result<Response> {
    let (head, body) = request.into_parts();
    let options = Options::new(head.uri.query(), kind.name)?;
    let (spec, number) = (options.spec(kind.name)?, options.version()?);
    app.service().await;
    let target = {
        let latest = app.store.scenes.get(name, None)?;
        Conditions::of(&head.headers).check(Found::Version(latest.number))?;
        let ids = latest.world.next_id().index() as usize;
        Target::Scene(
            if number.is_some() { app.store.scenes.get(name, number)? } else { latest },
            ids,
        )
    };
    cast(app, Ask { spec, target }, &options, &head.headers, (body, permit)).await
}

async fn cast(
    app: &App,
    mut ask: Ask,
    options: &Options<'_>,
    headers: &HeaderMap,
    (body, permit): (Body, Permit),
) -> Result<Response> {
    let (shaping, origin, is_json) =
        (Shaping::new(options, ask.spec.kind.input)?, options.origin()?, is_json(headers)?);
    let (rays, input_bytes) = if is_json {
        let of_scenes = ask.version().map(|_| "origin").filter(|_| origin != Rebasing::Auto);
        if let Some(name) = BINARY_OPTIONS.into_iter().find(|name| options.has(name)).or(of_scenes)
        {
            let detail = format!(
                "`{name}` is for binary bodies; JSON says what it holds, and is in the world, so drop it"
            );
            return Err(Problem::bad_input(detail));
        }
        let (bytes, len) = app.reading(JSON_GROWTH).read::<u8>(body, &permit).await?;
        sized(len, || json_rays::read(&bytes, &shaping, &mut ask, &app.flags.limits))?
    } else {
        Layout::new(options, shaping, &ask)?.read(app, &ask, (body, &permit)).await?
    };
    let len = rays.len();
    permit.resize(input_bytes + ask.result_bytes(len, &app.queue))?;
    let answers = {
        // A world rounds the rays and merges their answers as it is polled.
        let mut running = pin!(ask.run(app, rays, (&permit, input_bytes)));
        poll_fn(|context| sized(size_of::<Ray>() * len, || running.as_mut().poll(context))).await?
    };
    app.metrics.note_run(answers.run());

    // Each of these looks at every list.
    Ok(sized(if ask.spec.kind.lists_hits { 64 * len } else { 0 }, || {
        let headers = story(&ask, &answers);
        if is_json || ask.spec.has_normals {
            answers.hits().map(WorldHits::arrivals);
        }
        let (media, body) = match is_json {
            true => (JSON, Columns(answers).body()),
            false => (OCTETS, binary::body(answers, ask.spec.has_normals)),
        };
        (headers, [(CONTENT_TYPE, media)], paced(body, permit)).into_response()
    }))
}

pub fn is_json(headers: &HeaderMap) -> Result<bool> {
    let given = headers.get(CONTENT_TYPE).and_then(|it| it.to_str().ok()).unwrap_or_default();
    match given.split(';').next().unwrap_or_default().trim() {
        media if media.eq_ignore_ascii_case(OCTETS) => Ok(false),
        media if media.eq_ignore_ascii_case(JSON) => Ok(true),
        _ => Err(Problem::new(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            format!("the Content-Type is {given:?}; send {JSON} or {OCTETS}"),
        )),
    }
}

/// Unless `work` handles few bytes, this thread's other connections move to another meanwhile.
fn sized<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    if bytes <= SMALL_BYTES { work() } else { tokio::task::block_in_place(work) }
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
        Target::Scene(version, _) => Some(version.world.origin()),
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
