use crate::adapter::Wanted;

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
