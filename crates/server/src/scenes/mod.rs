//! The routes that store meshes and scenes.

// Each module imports only from those above it.
mod summary;
mod upload;

pub mod edits;
pub mod meshes;

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{RawQuery, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use planecast::io::Reader;

use crate::app::Shared;
use crate::cast::is_json;
use crate::conditions::{Conditions, Found};
use crate::name::Name;
use crate::options::Options;
use crate::problem::{Result, off_thread};
use crate::queue::Permit;
use crate::sending::paced;
use crate::turns::Kind;
use summary::{Summary, describe, version_headers};
use upload::Upload;

/// How many times its size a file takes before its shapes and triangles are counted. JSON takes most.
fn growth_of(name: &str) -> usize {
    let has_no_json = [".asc", ".obj", ".off", ".ply", ".stl", ".tif", ".tiff"];
    if has_no_json.iter().any(|it| ends_in(name, it)) { 1 } else { 12 }
}

fn ends_in(name: &str, extension: &str) -> bool {
    name.to_ascii_lowercase().ends_with(extension)
}

fn status_of_put(replaced: Option<impl Sized>) -> StatusCode {
    if replaced.is_some() { StatusCode::OK } else { StatusCode::CREATED }
}

/// Freeing a large one takes long.
async fn discard(item: impl Send + 'static) -> Result<StatusCode> {
    off_thread(move || {
        drop(item);
        Ok(StatusCode::NO_CONTENT)
    })
    .await
}

/// Stores a scene.
///
/// The body is a scene file, in which a `path` is the name of a stored mesh. Under a name that ends
/// as a model's or a raster's does it is that model, unless it is sent as JSON and the model's format is another.
#[utoipa::path(put, path = "/v1/scenes/{name}", params(("name" = String, Path)),
    request_body(content((Object = "application/json"), (crate::cast::Binary = "application/octet-stream"))),
    responses((status = 201, body = Summary, description = "It is new"),
              (status = 200, body = Summary, description = "It replaced another")))]
pub async fn put_scene(
    State(app): Shared,
    name: Name,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
    permit: Permit,
    body: Body,
) -> Result<Response> {
    let options = Options::new(query.as_deref(), "put_scene")?;
    let (origin, splits_objects) = (options.origin()?, options.flag("split_objects")?);
    let (service, conditions) = (app.service().await.clone(), Conditions::of(&headers));
    conditions.check(app.store.scenes.found(&name))?;
    let is_json = is_json(&headers).unwrap_or(false) && !ends_in(name.as_str(), ".gltf");
    let file = if is_json { format!("{name}, sent as application/json") } else { name.to_string() };
    let upload = Upload::receive(&app, file.clone(), (body, permit), growth_of(&file)).await?;

    let read = move |reader: Reader<'_>, input| {
        reader.with_split_objects(splits_objects).with_rebasing(origin).world(input)
    };
    let (first, own) = (upload.first(Kind::Brief), Arc::clone(&app));
    let store = move |turn| {
        let Some(file) = upload.read(&own.store, turn, read)? else { return Ok(None) };
        let (version, replaced) = own.put_scene(&service, (&name, &file), &conditions)?;
        Ok(Some((
            status_of_put(replaced),
            version,
            file.warnings().iter().map(ToString::to_string).collect(),
        )))
    };
    let (status, version, warnings) = app.turns.take(first, store).await?;
    Ok((status, describe(&app, version, warnings).await?).into_response())
}

/// Describes a scene.
#[utoipa::path(get, path = "/v1/scenes/{name}", params(("name" = String, Path)),
    responses((status = 200, body = Summary, description = "What it holds"),
              (status = 304, description = "It is still at the version that If-None-Match names")))]
pub async fn get_scene(
    State(app): Shared,
    name: Name,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
    permit: Permit,
) -> Result<Response> {
    let number = Options::new(query.as_deref(), "get_scene")?.version()?;
    app.service().await;
    let version = app.store.scenes.get(&name, number)?;
    if Conditions::of(&headers).is_current(Found::Version(version.number))? {
        return Ok((StatusCode::NOT_MODIFIED, version_headers(version.number)).into_response());
    }
    permit.resize(summary::most_bytes(&version))?;
    Ok(describe(&app, version, Vec::new()).await?.map(|body| paced(body, permit)))
}

/// Deletes a scene. Casts under way still have it.
#[utoipa::path(delete, path = "/v1/scenes/{name}", params(("name" = String, Path)),
    responses((status = 204, description = "It is gone")))]
pub async fn delete_scene(
    State(app): Shared,
    name: Name,
    headers: HeaderMap,
) -> Result<StatusCode> {
    app.service().await;
    discard(app.store.scenes.remove(&name, &Conditions::of(&headers))?).await
}
