//! `planecast-server`: a thin layer of HTTP over [`planecast::Service`] and [`planecast::io`].
//!
//! It is a library only so that it can be fuzzed, and promises nothing as one.

#![doc(hidden)]

// Each module imports only from those above it.
mod problem;

mod name;

mod flags;

mod options;

mod conditions;

mod json;

mod queue;

mod body;

mod lingering;

mod sending;

mod store;

mod turns;

mod metrics;

mod access;

mod app;

mod cast;

mod scenes;

mod about;

mod routes;

mod connections;

mod startup;

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use access::Access;
use app::App;
use flags::Flags;
use startup::Failure;

const _: () =
    assert!(cfg!(target_endian = "little"), "rays and hits are sent as they lie in memory");

#[tokio::main]
pub async fn main() -> ExitCode {
    let flags = Flags::parse();
    start_logging();
    match run(flags).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure { status, message }) => {
            tracing::error!("{message}");
            ExitCode::from(status)
        }
    }
}

/// The routes of a server with these flags that is ready, and listens nowhere.
pub async fn routes(arguments: &[&str]) -> Result<axum::Router, String> {
    let flags = Flags::try_parse_from([&[""], arguments].concat()).map_err(|it| it.to_string())?;
    let access = Access::new(&flags)?;
    let app = Arc::new(App::new(flags, access));
    startup::get_ready(Arc::clone(&app)).await.map_err(|it| it.message)?;
    Ok(routes::router(&app))
}

async fn run(flags: Flags) -> Result<(), Failure> {
    let access = Access::new(&flags).map_err(Failure::bad_input)?;
    let cannot_listen = |error: std::io::Error| {
        Failure::running(format!("cannot listen on {}: {error}; change --listen", flags.listen))
    };
    let listener = connections::listen(&flags).map_err(cannot_listen)?;
    let address = listener.local_addr().map_err(cannot_listen)?;
    let app = Arc::new(App::new(flags, access));
    startup::stop_on_signal(&app).map_err(|it| Failure::running(format!("no signals: {it}")))?;
    // Nobody need be reading.
    let _ = writeln!(std::io::stdout(), "listening on http://{address}");

    let serving = async {
        connections::serve(listener, routes::router(&app), &app).await;
        Ok(())
    };
    tokio::try_join!(startup::get_ready(Arc::clone(&app)), serving)?;
    // No thread may be inside a driver when the process ends. Until then, a second signal is heard.
    app.turns.end().await;
    app.service().await.shutdown();
    tracing::info!("stopped");
    Ok(())
}

fn start_logging() {
    let usual = || {
        let ours = ["planecast", "planecast_server"].map(|target| (target, LevelFilter::INFO));
        Targets::new().with_default(LevelFilter::ERROR).with_targets(ours)
    };
    let given = std::env::var("RUST_LOG").ok().and_then(|text| text.parse().ok());
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
    tracing_subscriber::registry().with(lines).with(given.unwrap_or_else(usual)).init();
}
