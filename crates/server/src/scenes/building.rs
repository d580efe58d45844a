//! Makes something of a body, off the connections' threads, for as long as its client waits.
//!
//! Large builds take turns, since each may take all the room that is left. So that small ones need not
//! wait for those, each is first tried with little room.

use std::io::Cursor;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::body::{Body, Bytes};
use planecast::CancelToken;
use planecast::io::{self, ErrorKind, Input, Reader};

use crate::app::App;
use crate::problem::{Result, off_thread};
use crate::queue::Permit;
use crate::store::{Store, TRIANGLE_BYTES};

/// A first try is for a body of up to this size, and has this room.
const SMALL_BODY: usize = 4 << 20;
const SMALL_ROOM: usize = 20 << 20;
/// An edit has no such limit, since its time goes by its scene, which takes one at a time.
pub const PATIENCE: Duration = Duration::from_millis(50);

/// A body, with its place in the queue.
pub struct Upload {
    name: String,
    bytes: Bytes,
    _permit: Permit,
}

pub type Source = Input<Cursor<Bytes>>;

impl Upload {
    /// Reading it takes `growth` times its bytes, before its shapes and triangles are counted.
    pub async fn receive(
        app: &App,
        name: String,
        (body, permit): (Body, Permit),
        growth: usize,
    ) -> Result<Arc<Self>> {
        let (bytes, _) = app.reading(growth).read::<u8>(body, &permit).await?;
        Ok(Arc::new(Self { name, bytes: bytes.into(), _permit: permit }))
    }

    /// Has `read` make something of it, and `keep` store that. `patience` bounds the first try.
    pub async fn build<Built, Kept: Send + 'static>(
        self: &Arc<Self>,
        app: &Arc<App>,
        patience: Option<Duration>,
        read: impl Fn(Reader<'_>, Source) -> Result<Built, io::Error> + Send + Sync + 'static,
        keep: impl Fn(&App, Built) -> Result<Kept> + Send + Sync + 'static,
    ) -> Result<Kept> {
        let steps = Arc::new((read, keep));
        for is_small in [true, false].into_iter().skip(usize::from(self.bytes.len() > SMALL_BODY)) {
            let turns = if is_small { &app.small_builds } else { &app.large_builds };
            // The work keeps its turn until it has noticed that its client has left.
            let turn = Arc::clone(turns).acquire_owned().await;
            let token =
                patience.filter(|_| is_small).map_or_else(CancelToken::new, CancelToken::after);
            let _guard = CancelOnDrop(token.clone());
            let (upload, app, steps) = (Arc::clone(self), Arc::clone(app), Arc::clone(&steps));
            let attempt = move || {
                let (_turn, (read, keep)) = (turn, &*steps);
                upload
                    .read(&app.store, (is_small, token), read)?
                    .map(|built| keep(&app, built))
                    .transpose()
            };
            if let Some(kept) = off_thread(attempt).await? {
                return Ok(kept);
            }
        }
        unreachable!("only a first try gives nothing")
    }

    /// Gives nothing if it `is_small`, and needs more room or time.
    fn read<Built>(
        &self,
        store: &Store,
        (is_small, token): (bool, CancelToken),
        read: impl Fn(Reader<'_>, Source) -> Result<Built, io::Error>,
    ) -> Result<Option<Built>> {
        let (room, names_much) = (
            store.room().min(if is_small { SMALL_ROOM } else { usize::MAX }),
            AtomicBool::new(false),
        );
        let resolve = |path: &str| match store.meshes.find(path) {
            // It would be copied before it is counted.
            Some(it) if is_small && it.model.triangle_count() > SMALL_ROOM / TRIANGLE_BYTES => {
                names_much.store(true, Ordering::Relaxed);
                Err("it is large".into())
            }
            Some(it) => Ok(it.model.clone()),
            None => {
                Err(format!("no mesh has the name {path:?}; PUT it to /v1/meshes/ first").into())
            }
        };
        let reader = Store::reader(room).with_resolver(resolve).with_cancel_token(token);
        match read(reader, Input::seekable(&self.name, Cursor::new(self.bytes.clone()))) {
            Ok(built) => Ok(Some(built)),
            Err(_) if names_much.load(Ordering::Relaxed) => Ok(None),
            Err(error)
                if is_small
                    && matches!(error.kind(), ErrorKind::TooLarge | ErrorKind::Cancelled) =>
            {
                Ok(None)
            }
            Err(error) => Err(store.refusal(error)),
        }
    }
}

struct CancelOnDrop(CancelToken);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
