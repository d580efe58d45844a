//! Who may call: the token, and the `Host` and `Origin` that give away a stranger's web page.

use std::net::IpAddr;

use axum::extract::Request;
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode};
use subtle::ConstantTimeEq;

use crate::flags::Flags;
use crate::problem::{Problem, Result};

const TOKEN: &str = "PLANECAST_TOKEN";

/// It has no `Debug`, so that the token cannot be logged.
pub struct Access {
    token: Option<Vec<u8>>,
    origins: Vec<HeaderValue>,
}

impl Access {
    pub fn new(flags: &Flags) -> Result<Self, String> {
        let token = std::env::var_os(TOKEN).map(|it| it.into_encoded_bytes());
        match &token {
            Some(token) if token.is_empty() || !token.iter().all(u8::is_ascii_graphic) => {
                Err(format!(
                    "{TOKEN} is empty, or has a space or other character that a header \
                             cannot carry; set it to a long random word"
                ))
            }
            None if !flags.listen.ip().is_loopback() => Err(format!(
                "anyone who reaches {} could use the server; set {TOKEN}, or listen on 127.0.0.1",
                flags.listen
            )),
            _ => Ok(Self { token, origins: flags.allowed_origins.clone() }),
        }
    }

    pub fn check_source(&self, request: &Request) -> Result<()> {
        let (headers, forbidden) = (request.headers(), StatusCode::FORBIDDEN);
        if headers.get_all(ORIGIN).iter().any(|origin| !self.origins.contains(origin)) {
            let detail = "pages of this origin may not call; name it with --allow-origin";
            return Err(Problem::new(forbidden, detail));
        }
        // A page can point its own name at 127.0.0.1, and then sends no foreign `Origin`.
        let hosts = headers.get_all(HOST).iter().map(HeaderValue::as_bytes);
        let mut hosts = hosts.chain(request.uri().authority().map(|it| it.as_str().as_bytes()));
        if self.token.is_none() && !hosts.all(is_loopback) {
            let remedy = format!("call localhost, or set {TOKEN} to be called by other names");
            return Err(Problem::new(forbidden, format!("the Host is foreign; {remedy}")));
        }
        Ok(())
    }

    pub fn check_token(&self, request: &Request) -> Result<()> {
        let needed = self.token.as_ref().filter(|_| !request.uri().path().starts_with("/health/"));
        let Some(token) = needed else { return Ok(()) };
        let given =
            request.headers().get(AUTHORIZATION).and_then(|it| it.as_bytes().split_at_checked(7));
        let is_right = |(scheme, given): (&[u8], &[u8])| {
            scheme.eq_ignore_ascii_case(b"bearer ") && given.trim_ascii().ct_eq(token).into()
        };
        if given.is_some_and(is_right) {
            return Ok(());
        }
        let detail =
            format!("the token is missing or wrong; send `Authorization: Bearer ${TOKEN}`");
        Err(Problem::new(StatusCode::UNAUTHORIZED, detail))
    }
}

fn is_loopback(host: &[u8]) -> bool {
    Authority::try_from(host).is_ok_and(|authority| {
        let host = authority.host().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost")
            || host.parse().is_ok_and(|it: IpAddr| it.is_loopback())
    })
}
