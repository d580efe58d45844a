//! A body that is made into a mesh or a scene.

use std::io::Cursor;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::body::{Body, Bytes};
use planecast::io::{self, ErrorKind, Input, Reader};

use crate::app::App;
use crate::problem::Result;
use crate::queue::Permit;
use crate::store::{Store, TRIANGLE_BYTES};
use crate::turns::{Kind, Turn};

/// A first try is for a body of up to this size, and has this room.
const SMALL_BODY: usize = 4 << 20;
const SMALL_ROOM: usize = 20 << 20;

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

    /// The kind of turn to try first, where `small` is that for a small body.
    pub fn first(&self, small: Kind) -> Kind {
        if self.bytes.len() > SMALL_BODY { Kind::Large } else { small }
    }

    /// Has `read` make something of it. Gives nothing if the turn is small, and it needs more room or time.
    pub fn read<Built>(
        &self,
        store: &Store,
        Turn { is_small, token }: Turn,
        read: impl FnOnce(Reader<'_>, Source) -> Result<Built, io::Error>,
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
