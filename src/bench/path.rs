use std::fmt;

/// One way of doing some work, or one stage of it. It prints as its name in `planecast bench`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Path {
    /// The reference, ray by ray on one thread. It applies to all but [`Any`](crate::ask::Any)
    /// and [`Sums`](crate::ask::Sums).
    CpuScalar,
    /// SIMD on all threads: a cast on [`Backend::Cpu`](crate::Backend::Cpu).
    Cpu,
    /// Reading each ray and writing four bytes, on all threads, with no arithmetic. It applies to
    /// a slice of rays against one plane.
    CpuFloor,
    /// The kernel alone, on data that is already on the device and stays there.
    GpuKernel,
    /// The same in [`Precision::Exact`](crate::Precision::Exact). It applies to a slice of rays
    /// against planes.
    GpuExact,
    /// The fastest of several shaders that do what [`Path::CpuFloor`] does.
    GpuFloor,
    /// From the host's rays to the device. It applies to plane batches that upload anything.
    GpuUpload,
    /// From the device's results to the host's slice. It applies to plane batches.
    GpuReadback,
    /// Host slice to host slice: a cast on [`Backend::Gpu`](crate::Backend::Gpu).
    GpuEndToEnd,
    /// Many small requests through a [`Service`](crate::Service). See
    /// [`Bench::service`](super::Bench::service).
    Batched,
    /// The same through a service that makes one submission for each request.
    Unbatched,
}

impl Path {
    /// Every path that [`Bench::measure`](super::Bench::measure) can time.
    pub const MEASURABLE: &[Self] = &[
        Self::CpuScalar,
        Self::Cpu,
        Self::CpuFloor,
        Self::GpuKernel,
        Self::GpuExact,
        Self::GpuFloor,
        Self::GpuUpload,
        Self::GpuReadback,
        Self::GpuEndToEnd,
    ];

    /// The path that shows the most that this one could hope for.
    pub(super) fn floor(self) -> Option<Self> {
        match self {
            Self::CpuScalar | Self::Cpu => Some(Self::CpuFloor),
            Self::GpuKernel | Self::GpuExact => Some(Self::GpuFloor),
            _ => None,
        }
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::CpuScalar => "cpu-scalar",
            Self::Cpu => "cpu",
            Self::CpuFloor => "cpu-floor",
            Self::GpuKernel => "gpu-kernel",
            Self::GpuExact => "gpu-exact",
            Self::GpuFloor => "gpu-floor",
            Self::GpuUpload => "gpu-upload",
            Self::GpuReadback => "gpu-readback",
            Self::GpuEndToEnd => "gpu-end-to-end",
            Self::Batched => "batched",
            Self::Unbatched => "unbatched",
        })
    }
}
