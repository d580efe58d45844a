//! The name of a mesh or a scene. It is never a path, and needs no escaping anywhere.

use std::borrow::Borrow;
use std::fmt;
use std::str::FromStr;

use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;

use crate::problem::{Problem, Result};

const MOST_BYTES: usize = 200;
const RULE: &str = "a name is up to 200 ASCII letters, digits, `_`, `-` and `.`, and not only dots";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name(String);

impl Name {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Name {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
        let is_a_name = text.len() <= MOST_BYTES
            && text.bytes().all(is_allowed)
            && text.bytes().any(|byte| byte != b'.');
        if is_a_name { Ok(Self(text.to_owned())) } else { Err(RULE) }
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Name {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let text = Path::<String>::from_request_parts(parts, state).await.map_err(|_| RULE);
        text.and_then(|text| text.parse()).map_err(Problem::bad_input)
    }
}

impl Borrow<str> for Name {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
