//! WGSL to SPIR-V as wgpu makes it. Mirrors `naga_options` in wgpu-hal's `vulkan/adapter.rs`.

use naga::back::{pipeline_constants::process_overrides, spv};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use planecast::_gpustats::Recipe;

use crate::Result;

/// wgpu's runtime checks. `create_shader_module` has all of them on.
#[derive(Clone, Copy)]
pub struct Checks {
    pub indices: bool,
    pub loops: bool,
    /// Only on drivers without `robustBufferAccess2`. Metal gets checks like these too.
    pub buffers: bool,
}

pub fn compile(
    source: &str,
    recipe: &Recipe,
    constants: &[(String, f64)],
    checks: Checks,
) -> Result<Vec<u32>> {
    let module = naga::front::wgsl::parse_str(source).map_err(|e| e.emit_to_string(source))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all())
        .validate(&module)
        .map_err(|e| e.emit_to_string(source))?;
    let (shader_stage, entry_point) = (naga::ShaderStage::Compute, recipe.entry_point);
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
        zero_initialize_workgroup_memory: match recipe.needs_zeroed_memory {
            true => spv::ZeroInitializeWorkgroupMemoryMode::Native,
            false => spv::ZeroInitializeWorkgroupMemoryMode::None,
        },
        force_loop_bounding: checks.loops,
        ..Default::default()
    };
    let pipeline = spv::PipelineOptions { shader_stage, entry_point: entry_point.into() };
    Ok(spv::write_vec(&module, &info, &options, Some(&pipeline))?)
}

/// Marks every loop as not to be unrolled. naga's counter in each may have that effect elsewhere.
pub fn keep_loops_rolled(spirv: &mut [u32]) {
    const HEADER_WORDS: usize = 5;
    const OP_LOOP_MERGE: u32 = 246;
    const DONT_UNROLL: u32 = 2;
    let mut at = HEADER_WORDS;
    while let Some(&word) = spirv.get(at) {
        if word & 0xffff == OP_LOOP_MERGE {
            spirv[at + 3] = DONT_UNROLL;
        }
        at += (word >> 16) as usize;
    }
}
