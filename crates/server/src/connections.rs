//! Accepts connections up to their limit, and ends them gently.

use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use axum::http::header::CONNECTION;
use axum::http::{HeaderValue, Request};
use axum::routing::get;
use futures::TryFutureExt;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutWriter;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower::ServiceExt;

use crate::app::App;
use crate::body::GRACE;
use crate::flags::Flags;
use crate::lingering::{Lingering, Manners};
use crate::problem::Problem;
use crate::queue::Connection;

/// Connections past the limit that are being told so. Yet more are closed with no word.
const MOST_REFUSALS: usize = 256;
const REFUSAL_TIME: Duration = Duration::from_secs(2);
/// To close a connection with bytes unread resets it, so its client first has this long to read.
const LAST_WORD: Duration = Duration::from_millis(50);
/// For drivers, models and the like.
const OTHER_FILES: usize = 128;
const BACKLOG: u32 = 4096;

pub fn listen(flags: &Flags) -> io::Result<TcpListener> {
    let files = (flags.limits.max_connections + MOST_REFUSALS + OTHER_FILES) as u64;
    if let Ok(allowed) = rlimit::increase_nofile_limit(files)
        && allowed < files
    {
        tracing::warn!(
            "only {allowed} files may be open, too few for --max-connections; raise `ulimit -n`"
        );
    }
    let socket = if flags.listen.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows it would let two servers share a port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(flags.listen)?;
    socket.listen(BACKLOG)
}

/// Returns once the server is stopping, and every request that it took has been answered.
pub async fn serve(listener: TcpListener, router: Router, app: &Arc<App>) {
    let limit = app.flags.limits.max_connections;
    let [places, refusals] = [limit, MOST_REFUSALS].map(|count| Arc::new(Semaphore::new(count)));
    // A server that is only busy must not be taken for dead.
    let refusal =
        Router::new().route("/health/live", get(crate::about::live)).fallback(async move || {
            let detail =
                format!("{limit} connections are open; try again, or raise --max-connections");
            ([(CONNECTION, "close")], Problem::unavailable(detail))
        });
    let tasks = TaskTracker::new();
    while let Some(accepted) = app.stopping.run_until_cancelled(listener.accept()).await {
        let Ok((stream, _)) =
            accepted.inspect_err(|error| tracing::warn!("cannot accept: {error}"))
        else {
            // Out of files, most likely, which trying again at once would not mend.
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        let app = Arc::clone(app);
        if let Ok(place) = Arc::clone(&places).try_acquire_owned() {
            let router = router.clone();
            tasks.spawn(async move {
                app.metrics.connections.inc();
                converse(stream, router, &app).await;
                drop(place);
                app.metrics.connections.dec();
            });
        } else if let Ok(place) = Arc::clone(&refusals).try_acquire_owned() {
            let refusal = refusal.clone();
            tasks.spawn(async move {
                drop((timeout(REFUSAL_TIME, converse(stream, refusal, &app)).await, place))
            });
        }
    }
    drop(listener);
    tasks.close();
    tasks.wait().await;
}

/// hyper drops a request's future when its client leaves, which cancels the cast.
async fn converse(mut stream: TcpStream, router: Router, app: &App) {
    // Without it, the end of a response only waits a little.
    let _ = stream.set_nodelay(true);
    // A token of its own, since all connections would contend for the shared one's lock.
    let (stopping, time) = (app.stopping.child_token(), app.flags.limits.send_time());
    let manners = Arc::new(Manners {
        time,
        stopping,
        allowance: app.discards.clone(),
        must_close: false.into(),
    });
    let Manners { stopping, must_close, .. } = &*manners;
    let (hung_up, has_spoken) = (CancellationToken::new(), AtomicBool::new(false));
    let service = service_fn(|mut request: Request<_>| {
        has_spoken.store(true, Ordering::Relaxed);
        request.extensions_mut().insert(Connection(hung_up.clone()));
        let request = Lingering::wrap(request, &manners);
        router.clone().oneshot(request).map_ok(|mut response| {
            let closes =
                must_close.load(Ordering::Relaxed).then(|| HeaderValue::from_static("close"));
            response.headers_mut().extend(closes.map(|it| (CONNECTION, it)));
            response
        })
    });
    let exchanges = async {
        let (mut writer, mut builder) = (TimeoutWriter::new(&mut stream), http1::Builder::new());
        writer.set_timeout(Some(time));
        builder.timer(TokioTimer::new()).header_read_timeout(time);
        let mut connection =
            pin!(builder.serve_connection(TokioIo::new(Box::pin(writer)), service));
        if let Some(outcome) = stopping.run_until_cancelled(connection.as_mut()).await {
            return outcome;
        }
        connection.as_mut().graceful_shutdown();
        // That waits for a first request whose head has begun, however slowly it comes.
        match timeout(GRACE, connection.as_mut()).await {
            Ok(outcome) => outcome,
            Err(_) if has_spoken.load(Ordering::Relaxed) => connection.await,
            Err(_) => Ok(()),
        }
    };
    match hung_up.run_until_cancelled(exchanges).await {
        Some(Ok(())) if must_close.load(Ordering::Relaxed) => sleep(LAST_WORD).await,
        Some(Err(error)) => tracing::debug!("a connection ended: {error}"),
        _ => {}
    }
}
