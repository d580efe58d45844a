use super::Caster;
use crate::adapter::{Adapter, Wanted};
use crate::engine::{Backend, Check, Engine};
use crate::error::Result;
use crate::job::Precision;

/// Sets up a [`Caster`]. Start with [`Caster::builder`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct CasterBuilder {
    backend: Backend,
    precision: Precision,
    check: Check,
    adapter: Option<Adapter>,
}

impl CasterBuilder {
    /// Chooses where casts run.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Uses this one of `planecast::adapters()` in place of the best, even if it is software.
    pub fn adapter(self, adapter: &Adapter) -> Self {
        Self { adapter: Some(adapter.clone()), ..self }
    }

    /// Chooses the arithmetic of plane batches on a GPU. Scenes always use [`Precision::Fast`].
    pub fn precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    /// Chooses how many results are checked.
    pub fn check(self, check: Check) -> Self {
        Self { check, ..self }
    }

    /// Makes the caster.
    ///
    /// # Errors
    /// [`Error::NoAdapter`](crate::Error::NoAdapter) for [`Backend::Gpu`] if no device opens.
    pub fn build(self) -> Result<Caster> {
        let falls_back = self.backend == Backend::Auto;
        let wanted = self.adapter.map_or(self.backend.wanted(), Wanted::This);
        let engine = Engine::new(self.backend, wanted, self.check, falls_back)?;
        Ok(Caster { engine: engine.into(), precision: self.precision, cancel: None })
    }
}
