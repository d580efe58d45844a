//! The crate's one error type.

/// A `Result` whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Each message names the cause and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A shape, mesh, camera, query or buffer has a value that cannot be used.
    #[error("{subject}: `{field}` {problem}")]
    #[non_exhaustive]
    Invalid {
        /// What holds the value, such as `shape 3` or `camera`.
        subject: String,
        /// The name of the value.
        field: &'static str,
        /// What is wrong with it, and what to pass instead.
        problem: String,
    },
    /// A list that needs one item for each ray has another length.
    #[error("there are {rays} rays but {found} {what}; pass exactly one for each ray")]
    #[non_exhaustive]
    LengthMismatch {
        /// What the list holds.
        what: &'static str,
        /// The number of rays.
        rays: usize,
        /// The length of the list.
        found: usize,
    },
    /// No GPU adapter can run compute shaders, or none matches the environment's choice.
    #[error(
        "no usable GPU adapter: {detail}. Install a GPU driver, or Mesa's software one (Debian: \
         apt install mesa-vulkan-drivers libvulkan1), or use the CPU backend. In a container, \
         NVIDIA's driver also needs libEGL.so.1 (libegl1), and perhaps VK_DRIVER_FILES set to its \
         nvidia_icd.json"
    )]
    #[non_exhaustive]
    NoAdapter {
        /// What was looked for, and what was found.
        detail: String,
    },
    /// The work does not fit the device's limits.
    #[error(
        "the device cannot hold {what}: {needed} bytes are needed and its limit is {limit}; \
         split the work or use the CPU backend"
    )]
    #[non_exhaustive]
    TooLarge {
        /// What did not fit.
        what: &'static str,
        /// Its size in bytes.
        needed: u64,
        /// The device's limit in bytes.
        limit: u64,
    },
    /// The lists of a cast for all hits would be longer than its query allows, or than memory holds.
    #[error(
        "the rays have more than {limit} hits in all; cast fewer at once, set the query's \
         `max_hits`, or raise its `max_total_hits` if there is the memory"
    )]
    #[non_exhaustive]
    TooManyHits {
        /// The query's [`max_total_hits`](crate::Query::max_total_hits), or fewer if memory ran out first.
        limit: usize,
    },
    /// The cast's [`CancelToken`](crate::CancelToken) was cancelled.
    #[error("the cast was cancelled; cast again with a new token")]
    #[non_exhaustive]
    Cancelled {},
    /// The device ran out of memory.
    #[error("the GPU ran out of memory; free some, or use the CPU backend")]
    #[non_exhaustive]
    OutOfMemory {},
    /// The device was lost, did not answer in time, or refused the work.
    #[error("the GPU failed: {detail}. Try again on a new device, or use the CPU backend")]
    #[non_exhaustive]
    DeviceFailed {
        /// What was seen, in the driver's words where it gave any.
        detail: String,
    },
    /// A [`Service`](crate::Service) was shut down before the request came, or its worker died.
    #[error("the service is not running: {detail}. Build a new one")]
    #[non_exhaustive]
    ServiceStopped {
        /// Why it stopped.
        detail: String,
    },
}

impl Error {
    #[cfg(not(native_device))]
    pub(crate) fn built_without_gpu() -> Self {
        let detail = match cfg!(target_family = "wasm") {
            true => "a page cannot block on one, so use `WebCaster`, or `wgpu31::Raycaster`",
            false => "planecast was built without its `gpu` feature",
        };
        Self::NoAdapter { detail: detail.to_owned() }
    }

    /// For lists whose `hits` do not fit in memory.
    pub(crate) fn no_room_for(hits: usize) -> Self {
        Self::TooManyHits { limit: hits.saturating_sub(1) }
    }

    pub(crate) fn check_length(what: &'static str, rays: usize, found: usize) -> Result<()> {
        if rays == found {
            return Ok(());
        }
        Err(Self::LengthMismatch { what, rays, found })
    }
}

/// A bad value, found by code that does not know whose value it is.
#[derive(Debug)]
pub struct Flaw {
    field: &'static str,
    problem: String,
}

impl Flaw {
    pub fn beyond_f32() -> Self {
        Self::new(
            "scale",
            "takes the shape beyond the range of f32; shrink it, or the shape's size, vertices or position",
        )
    }

    pub fn new(field: &'static str, problem: impl Into<String>) -> Self {
        let problem = problem.into();
        Self { field, problem }
    }

    pub fn check_finite(field: &'static str, values: &[f32]) -> Result<(), Self> {
        match values.iter().find(|value| !value.is_finite()) {
            Some(value) => Err(Self::new(field, format!("holds {value}; use finite numbers"))),
            None => Ok(()),
        }
    }

    pub fn check_positive(field: &'static str, value: f32) -> Result<(), Self> {
        if value > 0.0 && value.is_finite() {
            return Ok(());
        }
        Err(Self::new(field, format!("is {value}; use a finite number above 0")))
    }

    /// Names the owner of the value.
    pub fn of(self, subject: impl ToString) -> Error {
        Error::Invalid { subject: subject.to_string(), field: self.field, problem: self.problem }
    }
}
