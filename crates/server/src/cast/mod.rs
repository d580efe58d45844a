//! The routes that cast rays.

mod answer;
mod binary;
mod columns;
mod rays;
mod rows;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use axum::response::{IntoResponse, Response};
use planecast::{Fallback, Origin, OwnedRays, Precision, Ray, Run};
use utoipa::ToSchema;

use crate::app::{App, Shared};
use crate::body::Reading;
use crate::name::Name;
use crate::options::Options;
use crate::problem::{Problem, Result};
use crate::queue::Permit;
use answer::{Answer, Kind, Target};
pub use binary::LAYOUTS;
use columns::Columns;
use rays::{RaysBody, Shaping};

const OCTETS: &str = "application/octet-stream";
const JSON: &str = "application/json";
/// The shortest JSON of an origin, `[0,0,0],`, is a sixth of what it becomes.
const JSON_GROWTH: usize = 7;

pub const VERSION: HeaderName = HeaderName::from_static("planecast-scene-version");
/// The headers that tell how a cast ran.
pub const HEADERS: [HeaderName; 8] = [
    HeaderName::from_static("planecast-gpu-rays"),
    HeaderName::from_static("planecast-cpu-rays"),
    HeaderName::from_static("planecast-fallback"),
    HeaderName::from_static("planecast-checked-rays"),
    HeaderName::from_static("planecast-wrong-rays"),
    HeaderName::from_static("planecast-truncated-rays"),
    HeaderName::from_static("planecast-origin"),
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
    let ([x, y, z, distance], origin) = (options.plane()?, options.origin()?.unwrap_or_default());
    let plane = match origin == Origin::ZERO {
        // Adding nothing would still change the sign of a zero.
        true => planecast::Plane::from_raw([x as f32, y as f32, z as f32], distance as f32),
        false => origin.plane([x, y, z], distance),
    };
    let precision = if options.flag("exact")? { Precision::Exact } else { Precision::Fast };
    cast(&app, Target::Plane(plane, precision, origin), &options, &head.headers, body).await
}

macro_rules! scene_route {
    ($(#[doc = $doc:literal])+ $name:ident, $kind:ident, $path:tt) => {
        $(#[doc = $doc])+
        #[utoipa::path(post, path = $path, params(("name" = String, Path)),
            request_body(content((RaysBody = "application/json"), (Binary = "application/octet-stream"))),
            responses((status = 200, description = "In the request's content type",
                       content((Columns = "application/json"), (Binary = "application/octet-stream")))))]
        pub async fn $name(State(app): Shared, name: Name, request: Request) -> Result<Response> {
            in_scene(&app, &name, (Kind::$kind, stringify!($name)), request).await
        }
    };
}

scene_route! {
    /// Each ray's first hit.
    nearest, Nearest, "/v1/scenes/{name}/nearest"
}
scene_route! {
    /// Whether each ray hits anything, or the sums of a fan.
    any, Any, "/v1/scenes/{name}/any"
}
scene_route! {
    /// How many hits each ray has.
    count, Count, "/v1/scenes/{name}/count"
}
scene_route! {
    /// Every hit of each ray.
    all, All, "/v1/scenes/{name}/all"
}

async fn in_scene(
    app: &App,
    name: &Name,
    (kind, operation): (Kind, &str),
    request: Request,
) -> Result<Response> {
    let (head, body) = request.into_parts();
    let options = Options::new(head.uri.query(), operation)?;
    let query = options.query()?;
    app.service().await;
    cast(
        app,
        Target::Scene(app.store.scenes.get(name)?, query, kind),
        &options,
        &head.headers,
        body,
    )
    .await
}

async fn cast(
    app: &App,
    mut target: Target,
    options: &Options<'_>,
    headers: &HeaderMap,
    body: Body,
) -> Result<Response> {
    let (shaping, has_normals) = (Shaping::new(options)?, options.flag("normals")?);
    let (is_json, mut permit) = (is_json(headers)?, app.queue.permit());
    let rays = if is_json {
        let (bytes, len) = app.reading(JSON_GROWTH).read::<u8>(body, &mut permit).await?;
        let (origin, limits) = (target.origin(), app.flags.limits);
        let shapes = target.version().map_or(0, |version| version.scene.len());
        let (rays, is_summed) =
            sized(len, move || rays::read(&bytes, &shaping, origin, shapes, &limits)).await?;
        if is_summed {
            target.make_a_sum()?;
        }
        rays
    } else if has_normals || shaping != Shaping::default() {
        return Err(Problem::bad_input(
            "`normals`, `per_ray`, `pixels` and `sum` need a JSON body; drop them, or send JSON",
        ));
    } else {
        read_binary(app, &target, body, &mut permit).await?
    };

    let copies = 1 + usize::from(is_json && target.has_points()) + usize::from(target.lists_hits());
    let (len, input_bytes) = (rays.rays.as_rays().len(), copies * rays.bytes);
    permit.resize(input_bytes + target.result_bytes(len, &app.queue))?;
    let (rays, kept) = match is_json && target.has_points() {
        true => sized(input_bytes, move || Ok((rays.rays.clone(), Some(rays.rays)))).await?,
        false => (rays.rays, None),
    };
    let (answer, run) = answer::ask(app, &target, rays, (&mut permit, input_bytes)).await?;
    app.metrics.note_run(&run);

    // Both look at every list.
    let weight = if target.lists_hits() { 64 * len } else { 0 };
    sized(weight, move || {
        let headers = story(&target, &run, &answer);
        let response = match is_json {
            true => ([(CONTENT_TYPE, JSON)], rows::body(target, answer, kept, has_normals, permit)),
            false => ([(CONTENT_TYPE, OCTETS)], binary::body(answer, permit)),
        };
        Ok((headers, response).into_response())
    })
    .await
}

/// A request's rays, and the memory that they take.
pub struct Given {
    rays: OwnedRays,
    bytes: usize,
}

async fn read_binary(app: &App, target: &Target, body: Body, permit: &mut Permit) -> Result<Given> {
    const RAY: usize = size_of::<Ray>();
    let check = |bytes: usize| rays::check_count(bytes / RAY, &app.flags.limits, false);
    // Its results have their place from the start, so that it is not refused once it has been read.
    let growth =
        1 + usize::from(target.lists_hits()) + target.result_bytes(1, &app.queue).div_ceil(RAY);
    let (rays, bytes) =
        Reading { check: &check, ..app.reading(growth) }.read::<Ray>(body, permit).await?;
    if bytes % RAY != 0 {
        let remedy = "send six little-endian float32 for each ray, or JSON as application/json";
        return Err(Problem::bad_input(format!(
            "{bytes} bytes are not whole rays of {RAY}; {remedy}"
        )));
    }
    Ok(Given { rays: rays.into(), bytes })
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

/// Runs `work` here if it handles so few bytes that a trip to another thread would take longer.
async fn sized<T: Send + 'static>(
    bytes: usize,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    if bytes <= 32 << 10 { work() } else { crate::problem::off_thread(work).await }
}

fn story(target: &Target, run: &Run, answer: &Answer) -> HeaderMap {
    let fallback = match run.fallback() {
        None => "none",
        Some(Fallback::WrongResult) => "wrong-result",
        Some(_) => "failed",
    };
    let origin = Some(target.origin()).filter(|&it| it != Origin::ZERO).map(|it| it.position());
    let values: [Option<HeaderValue>; 8] = [
        Some(run.gpu_rays().into()),
        Some(run.cpu_rays().into()),
        Some(HeaderValue::from_static(fallback)),
        run.report().map(|it| it.rays().into()),
        run.report().map(|it| it.wrong().into()),
        answer.truncated_rays().map(Into::into),
        origin.and_then(|[x, y, z]| format!("{x},{y},{z}").try_into().ok()),
        target.version().map(|it| it.number.into()),
    ];
    HEADERS.into_iter().zip(values).filter_map(|(name, value)| Some((name, value?))).collect()
}
