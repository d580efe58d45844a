use super::Caster;
use super::engine::Engine;
use crate::adapter::{Adapter, Wanted};
use crate::error::Result;
use crate::job::Precision;

/// Where casts run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// Whichever should be faster for each cast, transfers included, and never a software adapter.
    /// Work that fails on the GPU, or does not fit it, runs on the CPU.
    #[default]
    Auto,
    /// The best adapter, even a software one. Having none is an error.
    Gpu,
    /// SIMD on all of rayon's threads.
    Cpu,
}

impl Backend {
    pub(crate) fn wanted(self) -> Wanted {
        if self == Self::Gpu { Wanted::Any } else { Wanted::Hardware }
    }
}

/// How many of a cast's results [`verify`](crate::verify) judges before they are returned.
///
/// If a GPU gave a wrong one, the whole cast is redone on the CPU, and its [`Run`](crate::Run)
/// says so. The first check of a scene, and the first after each edit, builds a
/// [`Reference`](crate::verify::Reference) for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Check {
    /// None.
    #[default]
    Off,
    /// At most this many, spread over the batch and different each time.
    Sampled(usize),
    /// All of them.
    Full,
}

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
        Ok(Caster { engine: engine.into(), precision: self.precision })
    }
}
