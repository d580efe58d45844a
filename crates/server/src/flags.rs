//! The command line.

use std::net::{Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use axum::http::{HeaderValue, Uri};
use bytesize::ByteSize;
use clap::builder::RangedU64ValueParser;
use planecast::{Backend, Check};
use serde::Serialize;
use utoipa::ToSchema;

use crate::name::Name;

/// The rays of each request that `--check sampled` judges.
const SAMPLE: usize = 64;

const AFTER_HELP: &str = "\
Environment:
  PLANECAST_TOKEN  Everything but /health/* then needs it as a bearer token.
                   Without it, the server listens only on loopback.
  RUST_LOG         What is logged; planecast_server=debug has each request.

Example:
  planecast-server &
  curl 'localhost:7878/v1/plane?plane=0,1,0,0' --json '{\"rays\": [[0,2,0, 0,-1,0]]}'";

/// Casts rays over HTTP, gathering many clients' requests into few submissions.
#[derive(clap::Parser)]
#[command(version, after_help = AFTER_HELP)]
pub struct Flags {
    /// The address to listen on; port 0 takes a free one
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:7878", value_parser = address)]
    pub listen: SocketAddr,
    /// Where casts run: auto, gpu or cpu
    #[arg(long, default_value = "auto", value_parser = backend)]
    pub backend: Backend,
    /// Load a scene file or a model at the start; may be repeated
    #[arg(long = "scene", value_name = "NAME=FILE", value_parser = scene)]
    pub scenes: Vec<(Name, PathBuf)>,
    /// Verify results: off, full, sampled, or the most rays of each request to judge
    #[arg(long, value_name = "HOW", value_parser = check)]
    #[arg(num_args = 0..=1, default_value = "off", default_missing_value = "sampled")]
    pub check: Check,
    /// Let pages from this origin call the server, as in https://example.org; may be repeated
    #[arg(long = "allow-origin", value_name = "ORIGIN", value_parser = origin)]
    pub allowed_origins: Vec<HeaderValue>,
    /// The rays at which a batch is full; 1 turns batching off
    #[arg(long, value_name = "N", default_value_t = 1 << 16, value_parser = count())]
    pub batch_rays: usize,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(clap::Args, Clone, Copy, Serialize, ToSchema)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// The bytes of a request's body
    #[arg(long, value_name = "BYTES", default_value = "1GiB", value_parser = bytes)]
    pub max_body_bytes: usize,
    /// The rays of a request
    #[arg(long, value_name = "N", default_value_t = 1 << 26, value_parser = count())]
    pub max_rays: usize,
    /// The rays of a fan that is summed, which stores none of them
    #[arg(long, value_name = "N", default_value_t = 1 << 31, value_parser = count())]
    pub max_summed_rays: usize,
    /// The hits of a request for all hits
    #[arg(long, value_name = "N", default_value_t = 1 << 26, value_parser = count())]
    pub max_total_hits: usize,
    /// The bytes of all meshes and scenes
    #[arg(long, value_name = "BYTES", default_value = "8GiB", value_parser = bytes)]
    pub max_stored_bytes: usize,
    /// The earlier versions that each scene keeps, as far as the stored bytes allow
    #[arg(long, value_name = "N", default_value_t = 64)]
    pub keep_versions: usize,
    /// The bytes of all requests under way, with their results
    #[arg(long, value_name = "BYTES", default_value = "1GiB", value_parser = bytes)]
    pub max_queue_bytes: usize,
    /// The connections that are open at once
    #[arg(long, value_name = "N", default_value_t = 4096)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=1 << 20))]
    pub max_connections: usize,
    /// The time to send a request's head, then its body, and to take more of a response
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub max_send_seconds: u32,
}

impl Limits {
    pub fn send_time(&self) -> Duration {
        Duration::from_secs(self.max_send_seconds.into())
    }
}

fn count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=1 << 48)
}

fn bytes(text: &str) -> Result<usize, &'static str> {
    let size = text.parse().ok().and_then(|ByteSize(bytes)| usize::try_from(bytes).ok());
    size.filter(|&bytes| (1..=1 << 48).contains(&(bytes as u64)))
        .ok_or("give a size, such as 500000 or 64MiB")
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let found = text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.ok_or("give a host and a port, such as 127.0.0.1:7878")
}

fn backend(text: &str) -> Result<Backend, &'static str> {
    match text {
        "auto" => Ok(Backend::Auto),
        "gpu" => Ok(Backend::Gpu),
        "cpu" => Ok(Backend::Cpu),
        _ => Err("give auto, gpu or cpu"),
    }
}

fn scene(text: &str) -> Result<(Name, PathBuf), &'static str> {
    let (name, path) = text.split_once('=').ok_or("give a name and a file, as in city=city.glb")?;
    Ok((name.parse()?, path.into()))
}

fn check(text: &str) -> Result<Check, &'static str> {
    match (text, text.parse()) {
        ("off", _) => Ok(Check::Off),
        ("full", _) => Ok(Check::Full),
        ("sampled", _) => Ok(Check::Sampled(SAMPLE)),
        (_, Ok(rays @ 1..)) => Ok(Check::Sampled(rays)),
        _ => Err("give off, full, sampled, or a number of rays"),
    }
}

/// As a browser spells it.
fn origin(text: &str) -> Result<HeaderValue, &'static str> {
    let spelt = || {
        let uri: Uri = text.trim_end_matches('/').to_ascii_lowercase().parse().ok()?;
        let (scheme, host) = (uri.scheme_str()?, uri.host()?);
        let port = match (
            scheme,
            uri.authority()?.as_str().strip_prefix(host)?.strip_prefix(':').map(str::parse::<u16>),
        ) {
            (_, None) | ("http", Some(Ok(80))) | ("https", Some(Ok(443))) => String::new(),
            (_, Some(port)) => format!(":{}", port.ok()?),
        };
        let address = host.trim_matches(['[', ']']).parse::<Ipv6Addr>();
        let host = address.map_or(host.to_owned(), |it| format!("[{it}]"));
        let is_bare = uri.path_and_query().is_none_or(|it| it == "/") && !text.contains('*');
        format!("{scheme}://{host}{port}").parse().ok().filter(|_| is_bare)
    };
    spelt().ok_or("give one origin with no path, such as https://example.org")
}
