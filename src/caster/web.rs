//! The front door in a browser.

use std::borrow::BorrowMut;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Caster;
use crate::adapter::Adapter;
use crate::cancel::CancelToken;
use crate::embed::guard::failed;
use crate::engine::{Backend, Cast, Engine, Run};
use crate::error::Result;
use crate::geometry::Rays;
use crate::job::{Answers, Precision, Question, TypedTarget};
use crate::scene::Scene;

/// A [`Caster`] whose casts are awaited, so that they can run on WebGPU. Clones share the device.
///
/// With no device, or after one has failed, the CPU casts, even under [`Backend::Gpu`]. That holds
/// the thread, so cut long batches into parts. For a [`World`](crate::World) or a plane, pass it as
/// [`Runner::Web`](crate::Runner::Web).
#[derive(Clone, Debug)]
pub struct WebCaster {
    caster: Caster,
    /// The engine learns of a loss only by casting.
    is_lost: Arc<AtomicBool>,
}

impl WebCaster {
    /// Opens the browser's device, unless the backend is the CPU.
    ///
    /// # Errors
    /// None today.
    pub async fn open(backend: Backend) -> Result<Self> {
        let is_lost = Arc::<AtomicBool>::default();
        let flag = Arc::clone(&is_lost);
        let on_loss = move || flag.store(true, Ordering::Relaxed);
        let engine = Engine::in_browser(backend, on_loss).await?.into();
        Ok(Self { caster: Caster { engine, precision: Precision::Fast, cancel: None }, is_lost })
    }

    /// The adapter that casts may run on.
    ///
    /// # Errors
    /// Why there is none. To try for another after a failure, open a new caster.
    pub fn adapter(&self) -> Result<Adapter> {
        if self.is_lost.load(Ordering::Relaxed) {
            return Err(failed("it was lost"));
        }
        self.caster.engine.adapter_in_use()
    }

    /// As [`Caster::with_cancel_token`]. A token's [patience](CancelToken::after) starts again after
    /// each wait for the device.
    #[must_use]
    pub fn with_cancel_token(&self, token: CancelToken) -> Self {
        Self { caster: self.caster.with_cancel_token(token), is_lost: Arc::clone(&self.is_lost) }
    }

    /// As [`Caster::cast`].
    ///
    /// # Errors
    /// See [`Caster`].
    pub async fn cast<'a, Q: Question>(
        &self,
        scene: &Scene,
        question: Q,
        input: impl Into<Rays<'a>>,
    ) -> Result<Cast<Q::Output>> {
        let (scene, rays) = (self.caster.snapshot(scene), input.into());
        let mut results = Q::Answers::allocate(rays.len())?;
        let run = self.filling(Q::of(&scene, question.query()), rays, results.borrow_mut()).await?;
        Ok(Cast { results: Q::Answers::give(results), run })
    }

    pub(crate) async fn filling<T: TypedTarget>(
        &self,
        target: T,
        rays: Rays<'_>,
        answers: &mut T::Answers,
    ) -> Result<Run> {
        self.caster.engine.run_awaited(target.batch(rays, answers)).await
    }
}
