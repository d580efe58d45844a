//! The front door in a browser.

use std::borrow::BorrowMut;

use super::Caster;
use crate::adapter::Adapter;
use crate::cancel::CancelToken;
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
pub struct WebCaster(Caster);

impl WebCaster {
    /// Opens the browser's device, unless the backend is the CPU.
    ///
    /// # Errors
    /// None today.
    pub async fn open(backend: Backend) -> Result<Self> {
        let engine = Engine::in_browser(backend).await?.into();
        Ok(Self(Caster { engine, precision: Precision::Fast, cancel: None }))
    }

    /// The adapter that casts may run on.
    ///
    /// # Errors
    /// Why there is none. To try for another after a failure, open a new caster.
    pub fn adapter(&self) -> Result<Adapter> {
        self.0.engine.adapter_in_use()
    }

    /// As [`Caster::with_cancel_token`]. A token's [patience](CancelToken::after) starts again after
    /// each wait for the device.
    #[must_use]
    pub fn with_cancel_token(&self, token: CancelToken) -> Self {
        Self(self.0.with_cancel_token(token))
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
        let (scene, rays) = (self.0.snapshot(scene), input.into());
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
        self.0.engine.run_awaited(target.batch(rays, answers)).await
    }
}
