//! The router, what each request passes on its way in, and the OpenAPI document, which comes from
//! the same list of routes.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use axum::extract::{MatchedPath, Request, State};
use axum::http::header::{
    AUTHORIZATION, CONTENT_ENCODING, CONTENT_RANGE, CONTENT_TYPE, ETAG, IF_MATCH, IF_NONE_MATCH,
    RETRY_AFTER, TRANSFER_ENCODING, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use planecast::named::{KINDS, Kind};
use serde_json::{Value, json};
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::cors::CorsLayer;
use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::{App, Shared};
use crate::options::Options;
use crate::problem::{PROBLEM_JSON, Problem};
use crate::scenes::{edits, meshes};
use crate::{about, cast, metrics, options, scenes};

#[derive(OpenApi)]
#[openapi(info(title = "planecast-server"), components(schemas(Problem)))]
struct Api;

fn documented() -> OpenApiRouter<Arc<App>> {
    OpenApiRouter::with_openapi(Api::openapi())
        .routes(routes!(about::live))
        .routes(routes!(about::ready))
        .routes(routes!(about::metrics))
        .routes(routes!(openapi))
        .routes(routes!(about::info))
        .routes(routes!(meshes::put_mesh, meshes::get_mesh, meshes::delete_mesh))
        .routes(routes!(
            scenes::put_scene,
            scenes::get_scene,
            edits::patch_scene,
            scenes::delete_scene
        ))
        .routes(routes!(cast::plane))
}

fn path_of(kind: &Kind) -> String {
    format!("/v1/scenes/{{name}}/{}", kind.name)
}

pub fn router(app: &Arc<App>) -> Router {
    let refuse = |status: StatusCode, what: &'static str| {
        async move || Problem::new(status, format!("there is no such {what}; see /openapi.json"))
    };
    let with_question = |router: Router<_>, kind: &'static Kind| {
        let ask = async move |State(app): Shared, name, permit, request| {
            cast::in_scene(kind, &app, &name, (request, permit)).await
        };
        router.route(&path_of(kind), post(ask))
    };
    let mut router = (KINDS.iter().fold(Router::from(documented()), with_question))
        .fallback(refuse(StatusCode::NOT_FOUND, "route"))
        .method_not_allowed_fallback(refuse(StatusCode::METHOD_NOT_ALLOWED, "method on this route"))
        .layer(CatchPanicLayer::custom(|_| Problem::bug().into_response()))
        .layer(from_fn_with_state(Arc::clone(app), screened));
    // A browser asks this before it sends the token, and must be able to read a 401.
    if !app.flags.allowed_origins.is_empty() {
        let cors = CorsLayer::new()
            .allow_origin(app.flags.allowed_origins.clone())
            .allow_methods([Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE])
            .allow_headers([AUTHORIZATION, CONTENT_TYPE, IF_MATCH, IF_NONE_MATCH])
            .expose_headers([&cast::HEADERS[..], &[ETAG, RETRY_AFTER]].concat())
            .max_age(Duration::from_secs(3600));
        router = router.layer(cors);
    }
    router.layer(from_fn_with_state(Arc::clone(app), observed)).with_state(Arc::clone(app))
}

async fn screened(State(app): Shared, request: Request, next: Next) -> Result<Response, Problem> {
    app.access.check_token(&request)?;
    check_framing(request.headers())?;
    let route = request.extensions().get::<MatchedPath>().map(MatchedPath::as_str);
    let is_a_scene = request.method() == Method::GET && route == Some("/v1/scenes/{name}");
    if [Method::GET, Method::DELETE].contains(request.method())
        && request.uri().path().starts_with("/v1/")
        && !is_a_scene
    {
        Options::new(request.uri().query(), "")?;
    }
    Ok(next.run(request).await)
}

/// Any bytes make rays, and a part of a model may pass for the whole, so such bodies would get answers.
fn check_framing(headers: &HeaderMap) -> Result<(), Problem> {
    let has_other_than = |name, usual: &str| {
        headers.get_all(name).iter().any(|it| !it.as_bytes().eq_ignore_ascii_case(usual.as_bytes()))
    };
    let (status, detail) = if has_other_than(TRANSFER_ENCODING, "chunked") {
        (
            StatusCode::NOT_IMPLEMENTED,
            "the body has a Transfer-Encoding other than chunked; send it uncompressed",
        )
    } else if has_other_than(CONTENT_ENCODING, "identity") {
        (
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "the body has a Content-Encoding; send it uncompressed",
        )
    } else if headers.contains_key(CONTENT_RANGE) {
        (
            StatusCode::BAD_REQUEST,
            "the body has a Content-Range, but uploads cannot be resumed; send it whole",
        )
    } else {
        return Ok(());
    };
    Err(Problem::new(status, detail))
}

/// Logs and labels get the route's pattern, and nothing that the client wrote.
async fn observed(State(app): Shared, request: Request, next: Next) -> Response {
    let (start, method) = (Instant::now(), metrics::name_of(request.method()));
    let route = request.extensions().get::<MatchedPath>().cloned();
    let route = route.as_ref().map_or("other", MatchedPath::as_str);
    tracing::trace!("took {method} {route}");
    let mut response = match app.access.check_source(&request) {
        Ok(()) => next.run(request).await,
        Err(problem) => problem.into_response(),
    };
    let (status, taken) = (response.status(), start.elapsed());
    app.metrics.note_request(route, method, status, taken);
    tracing::debug!("{method} {route}: {status} in {taken:?}");
    response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

/// This document.
#[utoipa::path(get, path = "/openapi.json", responses((status = 200, body = Object, description = "OpenAPI 3.1")))]
async fn openapi() -> Json<&'static Value> {
    static DOCUMENT: LazyLock<Value> = LazyLock::new(document);
    Json(&DOCUMENT)
}

/// Adds each question's route, and what all routes share: their options, their errors and the token.
fn document() -> Value {
    let mut document = json!(documented().into_openapi());
    document["components"]["securitySchemes"] =
        json!({"token": {"type": "http", "scheme": "bearer"}});
    document["info"].as_object_mut().map(|info| info.remove("contact"));
    for kind in KINDS {
        // Its bodies are those of the plane's route.
        let mut operation = document["paths"]["/v1/plane"]["post"].clone();
        let columns =
            Vec::from_iter(kind.fields.iter().flat_map(|it| it.names).copied()).join(", ");
        operation["operationId"] = kind.name.into();
        operation["summary"] = format!("{}.", kind.help).into();
        operation["description"] =
            format!("JSON has the columns {columns}. Binary has {}.", kind.layout()).into();
        operation["parameters"] =
            json!([{"name": "name", "in": "path", "required": true, "schema": {"type": "string"}}]);
        document["paths"][path_of(kind)] = json!({"post": operation});
    }
    let text = json!({"schema": {"type": "string"}});
    let story: Value = cast::HEADERS.iter().map(|name| (name.as_str(), text.clone())).collect();
    let problem = json!({
        "headers": {"Retry-After": text},
        "description": "400 bad input, 401 no or wrong token, 403 a foreign Host or Origin, 404, 405, \
                        408 too slow, 410 a version that is gone, 412 a failed If-Match or If-None-Match, \
                        413 past a limit, 415 or 501 a body of another type or encoding, or 503 with Retry-After",
        "content": {PROBLEM_JSON: {"schema": {"$ref": "#/components/schemas/Problem"}}},
    });
    for (path, methods) in document["paths"].as_object_mut().into_iter().flatten() {
        for (method, operation) in methods.as_object_mut().into_iter().flatten() {
            let own = operation["parameters"].as_array().cloned().unwrap_or_default();
            let options = options::of(operation["operationId"].as_str().unwrap_or_default()).map(
                |(name, json_type, help)| {
                    json!({"name": name, "in": "query", "required": name == "plane",
                       "description": help, "schema": {"type": json_type}})
                },
            );
            operation["parameters"] = own.into_iter().chain(options).collect();
            operation["responses"]["default"] = problem.clone();
            if method == "post" {
                operation["responses"]["200"]["headers"] = story.clone();
            }
            if !path.starts_with("/health/") {
                operation["security"] = json!([{"token": []}, {}]);
            }
        }
    }
    document
}
