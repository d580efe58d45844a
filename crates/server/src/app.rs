//! What all requests share.

use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use planecast::{Service, World};
use tokio::sync::SetOnce;
use tokio_util::sync::CancellationToken;

use crate::access::Access;
use crate::body::Reading;
use crate::conditions::Conditions;
use crate::flags::Flags;
use crate::lingering::Allowance;
use crate::metrics::Metrics;
use crate::name::Name;
use crate::problem::Result;
use crate::queue::{Permit, Queue};
use crate::store::{Store, Version};
use crate::turns::Turns;

pub type Shared = axum::extract::State<Arc<App>>;

pub struct App {
    pub flags: Flags,
    pub access: Access,
    pub queue: Queue,
    pub discards: Allowance,
    pub store: Store,
    pub metrics: Metrics,
    /// Set once the first scenes are loaded and the kernels compiled.
    pub ready: SetOnce<Service>,
    pub stopping: CancellationToken,
    pub turns: Turns,
}

impl App {
    pub fn new(flags: Flags, access: Access) -> Self {
        Self {
            access,
            queue: Queue::new(flags.limits.max_queue_bytes),
            store: Store::new(flags.limits.max_stored_bytes, flags.limits.keep_versions),
            discards: Allowance::new(),
            metrics: Metrics::new(),
            ready: SetOnce::new(),
            stopping: CancellationToken::new(),
            turns: Turns::new(),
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

    /// Stores a scene, once the service is ready for it. Gives its version, and what it replaces.
    pub fn put_scene(
        &self,
        service: &Service,
        (name, world): (&Name, &World),
        conditions: &Conditions,
    ) -> Result<(Arc<Version>, Option<impl Sized + use<>>)> {
        let version = self.store.admit_scene(world.clone(), None)?;
        world.sites().for_each(|(_, scene)| service.prepare(scene));
        service.warm_up(world.main_site().1);
        let stored = self.store.scenes.put(name, version, conditions)?;
        tracing::info!("stored scene {name}, with {} shapes", world.len());
        Ok(stored)
    }
}

impl FromRequestParts<Arc<App>> for Permit {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Infallible> {
        Ok(app.queue.permit(parts.extensions.remove().unwrap_or_default()))
    }
}
