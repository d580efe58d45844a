//! The routes that tell of the server itself.

use std::collections::BTreeMap;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use planecast::{Check, Plane, Ray, Service};
use serde::Serialize;
use tokio::time::timeout;
use utoipa::ToSchema;

use crate::app::Shared;
use crate::cast::layouts;
use crate::flags::Limits;
use crate::problem::{Problem, Result, off_thread};
use crate::queue::Permit;

const LONGEST_PROBE: Duration = Duration::from_secs(1);

/// Whether the process answers.
#[utoipa::path(get, path = "/health/live", responses((status = 200, body = String, description = "It does")))]
pub async fn live() -> &'static str {
    "live\n"
}

/// Whether a small cast would be served now.
#[utoipa::path(get, path = "/health/ready", responses((status = 200, body = String, description = "It would")))]
pub async fn ready(State(app): Shared, permit: Permit) -> Result<&'static str> {
    if app.stopping.is_cancelled() {
        return Err(Problem::unavailable("the server is stopping"));
    }
    let loading =
        || Problem::unavailable("scenes are loading, or kernels compiling; casts wait for that");
    let service = app.ready.get().ok_or_else(loading)?;
    permit.resize(0)?;
    // It waits its turn as any cast does, and has no ray to add to the metrics.
    let probe = service.cast_plane(Plane::from_raw([0.0, 0.0, 1.0], 0.0), Vec::<Ray>::new());
    match timeout(LONGEST_PROBE, probe).await {
        Ok(Ok(_)) => Ok("ready\n"),
        Ok(Err(error)) => Err(Problem::unavailable(error)),
        Err(_) => Err(Problem::unavailable("casts are held up; try again in a moment")),
    }
}

/// Metrics for Prometheus.
#[utoipa::path(get, path = "/metrics", responses((status = 200, body = String, description = "In its text format")))]
pub async fn metrics(State(app): Shared) -> impl IntoResponse {
    let counters = app.ready.get().map(Service::counters).unwrap_or_default();
    let text = app.metrics.scrape(counters, app.queue.held_bytes(), app.store.used_bytes());
    ([(CONTENT_TYPE, prometheus::TEXT_FORMAT)], text)
}

#[derive(Serialize, ToSchema)]
pub struct Info {
    version: &'static str,
    /// `auto`, `gpu` or `cpu`.
    backend: String,
    /// The GPU that casts may run on.
    #[schema(required)]
    adapter: Option<Adapter>,
    /// `off`, `sampled` or `full`.
    check: &'static str,
    /// If the check is sampled, the most rays of each request that are judged.
    #[schema(required)]
    sampled_rays: Option<usize>,
    limits: Limits,
    /// The binary records, and each route's response. All are little-endian and packed. It is for people to read.
    layouts: BTreeMap<&'static str, String>,
}

#[derive(Serialize, ToSchema)]
struct Adapter {
    name: String,
    api: String,
    driver: String,
    software: bool,
}

/// The adapter, the limits and the binary layouts.
#[utoipa::path(get, path = "/v1/info", responses((status = 200, body = Info, description = "As they are now")))]
pub async fn info(State(app): Shared) -> Result<Json<Info>> {
    let service = app.service().await.clone();
    // After a failure, this opens a new device.
    let adapter = off_thread(move || Ok(service.adapter())).await?;
    let (check, sampled_rays) = match app.flags.check {
        Check::Off => ("off", None),
        Check::Sampled(rays) => ("sampled", Some(rays)),
        _ => ("full", None),
    };
    Ok(Json(Info {
        version: env!("CARGO_PKG_VERSION"),
        backend: format!("{:?}", app.flags.backend).to_lowercase(),
        adapter: adapter.map(|it| Adapter {
            name: it.name().to_owned(),
            api: it.api().to_owned(),
            driver: it.driver().to_owned(),
            software: it.is_software(),
        }),
        check,
        sampled_rays,
        limits: app.flags.limits,
        layouts: layouts().collect(),
    }))
}
