use std::fmt;

/// A GPU, or a driver that imitates one, that can run the kernels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Adapter {
    pub(crate) name: String,
    pub(crate) api: String,
    pub(crate) driver: String,
    pub(crate) software: bool,
    pub(crate) discrete: bool,
    /// Tells apart several GPUs of one model.
    pub(crate) earlier_twins: usize,
}

/// The adapters that a device may be opened on.
#[derive(Clone, Debug)]
pub(crate) enum Wanted {
    Hardware,
    Any,
    This(Adapter),
}

impl Wanted {
    #[cfg_attr(not(own_device), allow(dead_code, reason = "there are no adapters"))]
    pub fn allows(&self, adapter: &Adapter) -> bool {
        match self {
            Self::Hardware => !adapter.software,
            Self::Any => true,
            Self::This(wanted) => wanted == adapter,
        }
    }
}

impl Adapter {
    /// The device's name. `WGPU_ADAPTER_NAME` selects by any part of it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The graphics API, as `WGPU_BACKEND` spells it: `vulkan`, `metal`, `dx12` or `gl`. In a
    /// browser it is `webgpu`.
    pub fn api(&self) -> &str {
        &self.api
    }

    /// The driver's name and version.
    pub fn driver(&self) -> &str {
        &self.driver
    }

    /// Whether it runs on the CPU. Such an adapter shows correctness, never a GPU's speed.
    pub fn is_software(&self) -> bool {
        self.software
    }
}

impl fmt::Display for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.software { ", a software adapter" } else { "" };
        write!(f, "{} on {}{kind}", self.name, self.api)
    }
}
