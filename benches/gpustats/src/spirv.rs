//! WGSL to SPIR-V as wgpu makes it. Mirrors `naga_options` in wgpu-hal's `vulkan/adapter.rs`.

use naga::back::{pipeline_constants::process_overrides, spv};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::Result;

/// wgpu's runtime checks. `create_shader_module` has all of them on.
#[derive(Clone, Copy)]
pub struct Checks {
    pub indices: bool,
    pub loops: bool,
    /// Only on drivers without `robustBufferAccess2`. Metal gets checks like these too.
    pub buffers: bool,
    /// `PipelineCompilationOptions::zero_initialize_workgroup_memory`.
    pub zero_workgroup_memory: bool,
}

pub fn compile(
    source: &str,
    entry_point: &str,
    constants: &[(String, f64)],
    checks: Checks,
) -> Result<Vec<u32>> {
    let module = naga::front::wgsl::parse_str(source).map_err(|e| e.emit_to_string(source))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all())
        .validate(&module)
        .map_err(|e| e.emit_to_string(source))?;
    let shader_stage = naga::ShaderStage::Compute;
    let constants = constants.iter().cloned().collect();
    let (module, info) =
        process_overrides(&module, &info, Some((shader_stage, entry_point)), &constants)?;

    let policy = |on| if on { BoundsCheckPolicy::Restrict } else { BoundsCheckPolicy::Unchecked };
    let options = spv::Options {
        lang_version: (1, 6),
        flags: spv::WriterFlags::LABEL_VARYINGS | spv::WriterFlags::FORCE_POINT_SIZE,
        bounds_check_policies: BoundsCheckPolicies {
            index: policy(checks.indices),
            buffer: policy(checks.buffers),
            ..Default::default()
        },
        zero_initialize_workgroup_memory: match checks.zero_workgroup_memory {
            true => spv::ZeroInitializeWorkgroupMemoryMode::Native,
            false => spv::ZeroInitializeWorkgroupMemoryMode::None,
        },
        force_loop_bounding: checks.loops,
        ..Default::default()
    };
    let pipeline = spv::PipelineOptions { shader_stage, entry_point: entry_point.into() };
    Ok(spv::write_vec(&module, &info, &options, Some(&pipeline))?)
}
