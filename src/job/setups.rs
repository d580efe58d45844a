//! Work that a device does once, and whose time says nothing of its speed.

/// How often a device has done such work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Setups {
    pub compiles: usize,
    /// Of buffers that it keeps. A large upload to a scene's counts too.
    pub allocations: usize,
}

/// The dearest such work within some time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setup {
    None,
    Allocation,
    Compile,
}

impl Setups {
    pub fn since(self, earlier: Self) -> Setup {
        if self.compiles != earlier.compiles {
            Setup::Compile
        } else if self.allocations != earlier.allocations {
            Setup::Allocation
        } else {
            Setup::None
        }
    }

    #[cfg(own_device)]
    pub fn note(&mut self, setup: Setup) {
        self.compiles += usize::from(setup == Setup::Compile);
        self.allocations += usize::from(setup == Setup::Allocation);
    }
}
