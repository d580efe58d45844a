//! What all requests share.

use std::sync::Arc;

use axum::body::Body;
use planecast::Service;
use tokio::sync::{Mutex, SetOnce};
use tokio_util::sync::CancellationToken;

use crate::access::Access;
use crate::body::Reading;
use crate::flags::Flags;
use crate::metrics::Metrics;
use crate::problem::Result;
use crate::queue::{Permit, Queue};
use crate::store::Store;

pub type Shared = axum::extract::State<Arc<App>>;

pub struct App {
    pub flags: Flags,
    pub access: Access,
    pub queue: Queue,
    pub store: Store,
    pub metrics: Metrics,
    /// Set once the first scenes are loaded and the kernels compiled.
    pub ready: SetOnce<Service>,
    pub stopping: CancellationToken,
    /// Files are built one at a time, since each may take all the room that is left.
    pub building: Arc<Mutex<()>>,
    /// Moves take turns, so that none is lost.
    pub moving: Mutex<()>,
}

impl App {
    pub fn new(flags: Flags, access: Access) -> Self {
        Self {
            access,
            queue: Queue::new(flags.limits.max_queue_bytes),
            store: Store::new(flags.limits.max_stored_bytes),
            metrics: Metrics::new(),
            ready: SetOnce::new(),
            stopping: CancellationToken::new(),
            building: Arc::default(),
            moving: Mutex::default(),
            flags,
        }
    }

    /// Waits until the server is ready.
    pub async fn service(&self) -> &Service {
        self.ready.wait().await
    }

    /// For a body whose request will take `growth` times its bytes.
    pub fn reading(&self, growth: usize) -> Reading<'_> {
        Reading { limits: &self.flags.limits, stopping: &self.stopping, growth, check: &|_| Ok(()) }
    }

    pub async fn read_bytes(&self, body: Body, growth: usize) -> Result<(Vec<u8>, Permit)> {
        let mut permit = self.queue.permit();
        Ok((self.reading(growth).read(body, &mut permit).await?.0, permit))
    }
}
