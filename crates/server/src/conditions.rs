//! `If-Match` and `If-None-Match`, by RFC 9110. A scene's entity tag is its version.

use axum::http::header::{IF_MATCH, IF_NONE_MATCH};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode};

use crate::problem::{Problem, Result};

/// What a name stands for now.
#[derive(Clone, Copy, PartialEq)]
pub enum Found {
    Nothing,
    /// A mesh, which has no versions.
    Untagged,
    Version(u64),
}

#[derive(Clone, Default)]
pub struct Conditions([Vec<HeaderValue>; 2]);

const NAMES: [HeaderName; 2] = [IF_MATCH, IF_NONE_MATCH];

impl Conditions {
    pub fn of(headers: &HeaderMap) -> Self {
        Self(NAMES.map(|name| headers.get_all(name).iter().cloned().collect()))
    }

    pub fn check(&self, found: Found) -> Result<()> {
        match self.is_current(found)? {
            true => Err(failure("If-None-Match", found)),
            false => Ok(()),
        }
    }

    /// For a GET: whether the client has it already.
    pub fn is_current(&self, found: Found) -> Result<bool> {
        let [wanted, unwanted] = &self.0;
        if !wanted.is_empty() && !names(wanted, found) {
            return Err(failure("If-Match", found));
        }
        Ok(names(unwanted, found))
    }
}

pub fn tag(version: u64) -> HeaderValue {
    format!("\"{version}\"").try_into().expect("digits are text")
}

/// A proxy may have made a tag weak, and a person may have left out its quotes.
fn names(values: &[HeaderValue], found: Found) -> bool {
    let mut tags = values.iter().flat_map(|it| it.to_str().unwrap_or_default().split(','));
    tags.any(|tag| match tag.trim() {
        "*" => found != Found::Nothing,
        tag => tag
            .trim_start_matches("W/")
            .trim_matches('"')
            .parse()
            .is_ok_and(|it| found == Found::Version(it)),
    })
}

fn failure(header: &str, found: Found) -> Problem {
    let cause = match found {
        Found::Nothing => "nothing has this name".to_owned(),
        Found::Untagged => "the mesh is there, and a mesh has no ETag".to_owned(),
        Found::Version(number) => format!("the scene is at version {number}"),
    };
    let detail =
        format!("{header} does not hold, since {cause}; look at it again, or drop the header");
    let mut problem = Problem::new(StatusCode::PRECONDITION_FAILED, detail);
    problem.tag = if let Found::Version(number) = found { Some(tag(number)) } else { None };
    problem
}
