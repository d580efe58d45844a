//! What the kernels of one cast report of themselves. Twin of `shaders/tally.wgsl`.

use bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Tally {
    /// The cast's serial number, if every workgroup ran to its end.
    pub proof: u32,
    /// The steps of each workgroup's longest traversal, added up.
    pub steps: u32,
    /// The same for the planes that its rays were tested against.
    pub plane_tests: u32,
    /// The rays that were given up with a full stack.
    pub overflows: u32,
    pub sorted_points: u32,
    pub packed_hits: u32,
}

impl Tally {
    /// The tally before a cast, each of whose `workgroups` will add 1 to the proof.
    pub fn start(serial: u32, workgroups: u32) -> Self {
        Self { proof: serial.wrapping_sub(workgroups), ..Self::zeroed() }
    }
}
