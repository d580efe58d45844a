//! What the server tells of a scene.

use std::sync::Arc;

use axum::Json;
use axum::http::header::{CACHE_CONTROL, ETAG};
use axum::http::{HeaderName, HeaderValue};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::app::App;
use crate::cast::VERSION;
use crate::conditions;
use crate::problem::Result;
use crate::store::Version;
use crate::turns::Kind;

/// What `planecast info --json` prints.
#[derive(Serialize, ToSchema)]
pub struct Summary<'a> {
    shapes: usize,
    /// Counted once for each instance.
    triangles: u64,
    /// The least and the greatest corner, in the world.
    #[schema(required, value_type = Option<Vec<Vec<f64>>>)]
    bounds: Option<[[f64; 3]; 2]>,
    /// That of the site which holds most. Binary rays that are measured from here are cast soonest.
    origin: [f64; 3],
    /// In order of id.
    names: Vec<Option<&'a str>>,
    /// The id of each of those. It is left out until a shape has been removed, since they count from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    ids: Option<Vec<u32>>,
    /// Only from PUT, and only if something in the file was skipped.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    warnings: Vec<String>,
}

pub async fn describe(app: &App, version: Arc<Version>, warnings: Vec<String>) -> Result<Response> {
    app.turns
        .take(Kind::Brief, move |turn| {
            let Version { world, number, .. } = &*version;
            let Ok(bounds) = world.bounds_until(&turn.token) else { return Ok(None) };
            let has_gaps = world.len() < world.next_id().index() as usize;
            let summary = Summary {
                shapes: world.len(),
                triangles: world.triangle_count(),
                bounds,
                origin: world.origin().position(),
                names: world.iter().map(|(_, shape)| shape.name.as_deref()).collect(),
                ids: has_gaps.then(|| world.iter().map(|(id, _)| id.index()).collect()),
                warnings,
            };
            Ok(Some((version_headers(*number), Json(summary)).into_response()))
        })
        .await
}

/// What its description may take, even if every byte of its names needs an escape.
pub fn most_bytes(version: &Version) -> usize {
    version.world.iter().map(|(_, shape)| 48 + 6 * shape.name.as_deref().map_or(0, str::len)).sum()
}

/// A server that starts again counts again, so no cache may go by the tag.
pub fn version_headers(number: u64) -> [(HeaderName, HeaderValue); 3] {
    [
        (VERSION, number.into()),
        (ETAG, conditions::tag(number)),
        (CACHE_CONTROL, HeaderValue::from_static("no-store")),
    ]
}
