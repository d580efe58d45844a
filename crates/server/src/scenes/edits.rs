//! The route that edits a scene.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::{RawQuery, State};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use planecast::Service;
use planecast::io::WorldFile;
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::summary::version_headers;
use super::upload::Upload;
use crate::app::Shared;
use crate::conditions::{Conditions, Found};
use crate::name::Name;
use crate::options::Options;
use crate::problem::Result;
use crate::queue::Permit;
use crate::store::{Store, Version};
use crate::turns::Kind;

/// The shortest edit is a small part of what it takes to make it.
const GROWTH: usize = 32;

/// The lists apply in this order, and each may be left out.
#[derive(ToSchema)]
#[allow(dead_code, reason = "the library reads it, and this only describes it")]
pub struct Edit {
    /// New shapes, as a scene file has them.
    #[schema(value_type = Option<Vec<Object>>, example = json!([{"type": "sphere", "radius": 1}]))]
    add: Value,
    /// Each has an `id`, and any keys of a shape. What is left out stays.
    #[schema(value_type = Option<Vec<Object>>, example = json!([{"id": 0, "position": [1, 2, 3]}]))]
    shapes: Value,
    /// The ids of shapes to take out. No other id changes, and none is used again.
    remove: Option<Vec<u32>>,
}

#[derive(Serialize, ToSchema)]
struct Edited {
    /// The id of each shape of `add`.
    added: Vec<u32>,
    /// Doubts about the new meshes.
    warnings: Vec<String>,
}

/// Adds, changes and removes shapes: all of them, or none.
#[utoipa::path(patch, path = "/v1/scenes/{name}", params(("name" = String, Path)),
    request_body = Edit, responses((status = 200, body = Edited, description = "Later casts see the edit")))]
pub async fn patch_scene(
    State(app): Shared,
    name: Name,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
    permit: Permit,
    body: Body,
) -> Result<Response> {
    Options::new(query.as_deref(), "patch_scene")?;
    let (service, scenes) = (app.service().await, &app.store.scenes);
    scenes.turn(&name)?;
    let upload = Upload::receive(&app, "the body".to_owned(), (body, permit), GROWTH).await?;
    let mut kind = upload.first(Kind::Edit);
    loop {
        // The scene's other edits must not wait in the line of large work with this one.
        let large = if kind == Kind::Large { Some(app.turns.wait(kind).await) } else { None };
        let _turn = scenes.turn(&name)?.lock_owned().await;
        let old = scenes.get(&name, None)?;
        Conditions::of(&headers).check(Found::Version(old.number))?;
        let held = match large {
            Some(held) => held,
            None => app.turns.wait(kind).await,
        };
        let (own, upload, name, service) =
            (Arc::clone(&app), Arc::clone(&upload), name.clone(), service.clone());
        let edit = move |turn| {
            let file =
                upload.read(&own.store, turn, |reader, input| reader.edit(&old.world, input))?;
            file.map(|file| follow((&own.store, &service), (&name, &old), file)).transpose()
        };
        match held.run(edit).await? {
            Some(Some(response)) => return Ok(response),
            // A PUT has come meanwhile, and the edit is for its scene.
            Some(None) => {}
            None => kind = Kind::Large,
        }
    }
}

/// Makes the edited world the version after `old`, unless that is no longer current.
fn follow(
    (store, service): (&Store, &Service),
    (name, old): (&Name, &Arc<Version>),
    file: WorldFile,
) -> Result<Option<Response>> {
    let added = (old.world.next_id().index()..file.next_id().index()).collect();
    let warnings = file.warnings().iter().map(ToString::to_string).collect();
    let new = store.admit_scene(file.into_world(), Some(old))?;
    new.world.sites().for_each(|(_, scene)| service.prepare(scene));
    let number = store.scenes.advance(name, old, new).map(|(number, _)| number);
    // The version that it was made from may not fit beside it.
    let _ = store.make_room(0);
    Ok(number.map(|it| (version_headers(it), Json(Edited { added, warnings })).into_response()))
}
