//! Batched raycasting on any wgpu device, checked against the CPU.
