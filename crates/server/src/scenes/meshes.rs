//! Models, for scenes to name.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::{RawQuery, State};
use axum::http::{HeaderMap, StatusCode};
use serde::Serialize;
use utoipa::ToSchema;

use super::upload::Upload;
use super::{discard, growth_of, status_of_put};
use crate::app::Shared;
use crate::conditions::Conditions;
use crate::name::Name;
use crate::options::Options;
use crate::problem::Result;
use crate::queue::Permit;
use crate::store::StoredMesh;
use crate::turns::Kind;

#[derive(Serialize, ToSchema)]
pub struct MeshSummary {
    triangles: usize,
    vertices: usize,
    /// What it counts for against the limit on stored bytes.
    bytes: usize,
    /// What was skipped in the file.
    warnings: Vec<String>,
}

fn describe(StoredMesh { model, charge }: &StoredMesh) -> Json<MeshSummary> {
    Json(MeshSummary {
        triangles: model.triangle_count(),
        vertices: model.vertex_count(),
        bytes: charge.bytes,
        warnings: model.warnings().iter().map(ToString::to_string).collect(),
    })
}

/// Stores a model as one mesh, or a raster as a heightfield.
///
/// The name's extension gives its format: .glb, .gltf, .obj, .off, .ply, .stl, .tif or .asc. Scenes that
/// were made from an earlier mesh of this name keep that one.
#[utoipa::path(put, path = "/v1/meshes/{name}", params(("name" = String, Path)),
    request_body(content = crate::cast::Binary, content_type = "application/octet-stream"),
    responses((status = 201, body = MeshSummary, description = "It is new"),
              (status = 200, body = MeshSummary, description = "It replaced another")))]
pub async fn put_mesh(
    State(app): Shared,
    name: Name,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
    permit: Permit,
    body: Body,
) -> Result<(StatusCode, Json<MeshSummary>)> {
    Options::new(query.as_deref(), "put_mesh")?;
    // The first scenes have their room first.
    app.service().await;
    let upload =
        Upload::receive(&app, name.to_string(), (body, permit), growth_of(name.as_str())).await?;
    let (first, own) = (upload.first(Kind::Brief), Arc::clone(&app));
    let store = move |turn| {
        let Some(model) = upload.read(&own.store, turn, |reader, input| reader.model(input))?
        else {
            return Ok(None);
        };
        let stored = own.store.admit_mesh(model)?;
        let summary = describe(&stored);
        let replaced = own.store.meshes.put(&name, stored, &Conditions::of(&headers))?;
        tracing::info!("stored mesh {name}, with {} triangles", summary.triangles);
        Ok(Some((status_of_put(replaced), summary)))
    };
    app.turns.take(first, store).await
}

/// Describes a mesh.
#[utoipa::path(get, path = "/v1/meshes/{name}", params(("name" = String, Path)),
    responses((status = 200, body = MeshSummary, description = "What it holds")))]
pub async fn get_mesh(State(app): Shared, name: Name) -> Result<Json<MeshSummary>> {
    Ok(describe(&*app.store.meshes.get(&name)?))
}

/// Deletes a mesh. Scenes that were made from it keep it.
#[utoipa::path(delete, path = "/v1/meshes/{name}", params(("name" = String, Path)),
    responses((status = 204, description = "It is gone")))]
pub async fn delete_mesh(State(app): Shared, name: Name, headers: HeaderMap) -> Result<StatusCode> {
    discard(app.store.meshes.remove(&name, &Conditions::of(&headers))?).await
}
