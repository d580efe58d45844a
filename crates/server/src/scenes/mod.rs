//! The routes that store meshes and scenes.

pub mod meshes;
mod moves;

use std::io::Cursor;
use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::{RawQuery, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use planecast::io::{Input, Warning};
use serde::Serialize;
use utoipa::ToSchema;

use crate::app::{App, Shared};
use crate::cast::{VERSION, is_json};
use crate::name::Name;
use crate::options::Options;
use crate::problem::{Result, off_thread};
use crate::store::{Shelf, Version};
use moves::{Moved, Moves};

/// JSON takes up to so many times its size before its shapes and triangles are counted.
const JSON_GROWTH: usize = 12;
/// The shortest move is a small part of what it takes to make it.
const MOVES_GROWTH: usize = 32;

/// What `planecast info --json` prints.
#[derive(Serialize, ToSchema)]
struct Summary {
    shapes: usize,
    /// Counted once for each instance.
    triangles: u64,
    /// The least and the greatest corner, in the world.
    #[schema(required, value_type = Option<Vec<Vec<f64>>>)]
    bounds: Option<[[f64; 3]; 2]>,
    /// That of the site which holds most. Binary rays that are measured from here are cast soonest.
    origin: [f64; 3],
    /// By shape id.
    names: Vec<Option<String>>,
    /// Only from PUT, and only if something in the file was skipped.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    warnings: Vec<String>,
}

fn describe(version: &Version, warnings: &[Warning]) -> Response {
    let world = &version.world;
    let summary = Summary {
        shapes: world.len(),
        triangles: world.triangle_count(),
        bounds: world.bounds(),
        origin: world.origin().position(),
        names: world.iter().map(|(_, shape)| shape.name.as_deref().map(str::to_owned)).collect(),
        warnings: warnings.iter().map(ToString::to_string).collect(),
    };
    ([(VERSION, HeaderValue::from(version.number))], Json(summary)).into_response()
}

/// Reads a file, and has `build` make something of it off the connections' threads.
async fn upload<T: Send + 'static>(
    app: &Arc<App>,
    (name, body): (&str, Body),
    build: impl FnOnce(&App, Input<Cursor<Vec<u8>>>) -> Result<T> + Send + 'static,
) -> Result<T> {
    let has_no_json = [".asc", ".obj", ".off", ".ply", ".stl", ".tif", ".tiff"]
        .iter()
        .any(|it| ends_in(name, it));
    let (bytes, permit) = app.read_bytes(body, if has_no_json { 1 } else { JSON_GROWTH }).await?;
    let input = Input::seekable(name, Cursor::new(bytes));
    // The build keeps these, since it goes on if the client leaves.
    let (kept, app) = ((permit, Arc::clone(&app.building).lock_owned().await), Arc::clone(app));
    off_thread(move || {
        let _kept = kept;
        build(&app, input)
    })
    .await
}

fn ends_in(name: &str, extension: &str) -> bool {
    name.to_ascii_lowercase().ends_with(extension)
}

/// Says whether it is new.
async fn shelve<T: Send + Sync + 'static>(
    shelf: &Shelf<T>,
    name: Name,
    item: T,
) -> Result<StatusCode> {
    let Some(old) = shelf.put(name, Arc::new(item)) else { return Ok(StatusCode::CREATED) };
    discard(old).await.and(Ok(StatusCode::OK))
}

/// Freeing a large one takes long.
async fn discard<T: Send + Sync + 'static>(item: Arc<T>) -> Result<StatusCode> {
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
    body: Body,
) -> Result<Response> {
    let options = Options::new(query.as_deref(), "put_scene")?;
    let (origin, splits_objects) = (options.origin()?, options.flag("split_objects")?);
    let service = app.service().await.clone();
    let build = move |app: &App, input| {
        let resolve = |path: &str| match app.store.meshes.find(path) {
            Some(stored) => Ok(stored.model.clone()),
            None => {
                Err(format!("no mesh has the name {path:?}; PUT it to /v1/meshes/ first").into())
            }
        };
        let (version, warnings) = app.store.read_scene(&service, |reader| {
            reader
                .with_resolver(resolve)
                .with_split_objects(splits_objects)
                .with_rebasing(origin)
                .world(input)
        })?;
        Ok((describe(&version, &warnings), version))
    };
    let is_json = is_json(&headers).unwrap_or(false) && !ends_in(name.as_str(), ".gltf");
    let file = if is_json { format!("{name}.json") } else { name.to_string() };
    let (summary, version) = upload(&app, (&file, body), build).await?;
    tracing::info!("stored scene {name}, with {} shapes", version.world.len());
    Ok((shelve(&app.store.scenes, name, version).await?, summary).into_response())
}

/// Describes a scene.
#[utoipa::path(get, path = "/v1/scenes/{name}", params(("name" = String, Path)),
    responses((status = 200, body = Summary, description = "What it holds now")))]
pub async fn get_scene(State(app): Shared, name: Name) -> Result<Response> {
    app.service().await;
    let version = app.store.scenes.get(&name)?;
    off_thread(move || Ok(describe(&version, &[]))).await
}

/// Moves shapes: all of them, or none.
#[utoipa::path(patch, path = "/v1/scenes/{name}", params(("name" = String, Path)),
    request_body = Moves, responses((status = 200, body = Moved, description = "Later casts see the moves")))]
pub async fn patch_scene(
    State(app): Shared,
    name: Name,
    RawQuery(query): RawQuery,
    body: Body,
) -> Result<Response> {
    Options::new(query.as_deref(), "patch_scene")?;
    let service = app.service().await;
    app.store.scenes.get(&name)?;
    let (bytes, _permit) = app.read_bytes(body, MOVES_GROWTH).await?;
    let moves = Arc::new(off_thread(move || Moves::read(&bytes)).await?);
    let _turn = app.moving.lock().await;
    loop {
        let old = app.store.scenes.get(&name)?;
        let owned = (Arc::clone(&app), service.clone(), Arc::clone(&moves), Arc::clone(&old));
        let new = off_thread(move || {
            let (app, service, moves, old) = owned;
            moves.apply(&old, &app.store).inspect(|new| service.prepare(new.world.main_site().1))
        });
        let new = new.await?;
        let number = HeaderValue::from(new.number);
        // A PUT may have come meanwhile, and then the moves are for its scene.
        if app.store.scenes.swap(&name, &old, new.into()) {
            discard(old).await?;
            return Ok(([(VERSION, number)], Json(Moved::default())).into_response());
        }
    }
}

/// Deletes a scene. Casts under way still have it.
#[utoipa::path(delete, path = "/v1/scenes/{name}", params(("name" = String, Path)),
    responses((status = 204, description = "It is gone")))]
pub async fn delete_scene(State(app): Shared, name: Name) -> Result<StatusCode> {
    app.service().await;
    discard(app.store.scenes.remove(&name)?).await
}
