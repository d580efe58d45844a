//! Why a request failed, as RFC 9457's `application/problem+json`.

use std::fmt::Display;

use axum::Json;
use axum::http::header::{CONTENT_TYPE, ETAG, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use planecast::{Error, io};
use serde::Serialize;
use utoipa::ToSchema;

pub const PROBLEM_JSON: &str = "application/problem+json";
/// A detail may quote the request, which may be huge.
const MOST_CHARACTERS: usize = 1000;

pub type Result<T, E = Problem> = std::result::Result<T, E>;

#[derive(Debug, Serialize, ToSchema)]
pub struct Problem {
    /// The status's usual name.
    title: &'static str,
    status: u16,
    /// The cause and the remedy. The wording may change.
    pub detail: String,
    /// That of the scene, for a client that is to try again.
    #[serde(skip)]
    pub tag: Option<HeaderValue>,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl Display) -> Self {
        Self {
            title: status.canonical_reason().unwrap_or_default(),
            status: status.as_u16(),
            detail: detail.to_string().chars().take(MOST_CHARACTERS).collect(),
            tag: None,
        }
    }

    pub fn bad_input(detail: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, detail)
    }

    pub fn too_large(detail: impl Display) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, detail)
    }

    pub fn unavailable(detail: impl Display) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, detail)
    }

    pub fn bug() -> Self {
        let detail = "the server has a bug; report it, with its log";
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, detail)
    }
}

impl IntoResponse for Problem {
    fn into_response(mut self) -> Response {
        let tag = self.tag.take().map(|it| (ETAG, it));
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response = (status, [(CONTENT_TYPE, PROBLEM_JSON)], Json(self)).into_response();
        let hint = match status {
            StatusCode::SERVICE_UNAVAILABLE => Some((RETRY_AFTER, "1")),
            StatusCode::UNAUTHORIZED => Some((WWW_AUTHENTICATE, "Bearer")),
            _ => None,
        };
        response.headers_mut().extend(hint.map(|(name, it)| (name, HeaderValue::from_static(it))));
        response.headers_mut().extend(tag);
        response
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid { .. } | Error::LengthMismatch { .. } => Self::bad_input(error),
            Error::TooManyHits { .. } => Self::too_large(error),
            _ => Self::new(StatusCode::INTERNAL_SERVER_ERROR, error),
        }
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::TooLarge => Self::too_large(error),
            _ => Self::bad_input(error),
        }
    }
}

/// Runs `work` where it holds up no connection.
pub async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|_| Err(Problem::bug()))
}
