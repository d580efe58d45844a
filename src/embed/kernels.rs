//! A pipeline for each kernel that has been asked for.

use std::collections::HashMap;

use super::guard::guarded;
use super::wgpu::{self, BufferBindingType};
use crate::error::Result;
use crate::kernel::{Binding, Kernel, Program, Shader, WORKGROUP_SIZE};

/// A program on a device.
#[derive(Clone, Debug)]
pub struct Compiled {
    module: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    pub groups: Vec<wgpu::BindGroupLayout>,
}

impl Compiled {
    pub fn new(device: &wgpu::Device, source: &str, groups: &[Vec<Binding>]) -> Self {
        let label = Some("planecast");
        let groups: Vec<_> = groups.iter().map(|bindings| group_layout(device, bindings)).collect();
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &groups.iter().map(Some).collect::<Vec<_>>(),
            immediate_size: 0,
        });
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        Self { module, layout, groups }
    }

    pub fn pipeline(
        &self,
        device: &wgpu::Device,
        entry_point: &str,
        compilation_options: wgpu::PipelineCompilationOptions<'_>,
    ) -> wgpu::ComputePipeline {
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry_point),
            layout: Some(&self.layout),
            module: &self.module,
            entry_point: Some(entry_point),
            compilation_options,
            cache: None,
        })
    }
}

fn group_layout(device: &wgpu::Device, bindings: &[Binding]) -> wgpu::BindGroupLayout {
    let ty = |binding: Binding| match binding {
        Binding::Uniform => BufferBindingType::Uniform,
        Binding::Read => BufferBindingType::Storage { read_only: true },
        Binding::Write | Binding::Absent => BufferBindingType::Storage { read_only: false },
    };
    let entry = |(number, &binding): (u32, &Binding)| wgpu::BindGroupLayoutEntry {
        binding: number,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty: ty(binding),
            has_dynamic_offset: false,
            min_binding_size: None,
        },
        count: None,
    };
    let entries: Vec<_> =
        (0..).zip(bindings).filter(|it| *it.1 != Binding::Absent).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some("planecast"),
        entries: &entries,
    })
}

/// Compiles each program and pipeline when it is first needed.
#[derive(Debug)]
pub struct Kernels {
    device: wgpu::Device,
    /// Stands in for the shader of its name.
    replacement: Option<Shader>,
    programs: HashMap<Program, Compiled>,
    pipelines: HashMap<Kernel, wgpu::ComputePipeline>,
}

impl Kernels {
    pub fn new(device: &wgpu::Device, replacement: Option<Shader>) -> Self {
        Self {
            device: device.clone(),
            replacement,
            programs: HashMap::new(),
            pipelines: HashMap::new(),
        }
    }

    pub fn program(&mut self, program: Program) -> Result<&Compiled> {
        if !self.programs.contains_key(&program) {
            let source = program.source(self.replacement);
            let compile = || Ok(Compiled::new(&self.device, &source, &program.groups()));
            self.programs.insert(program, guarded(&self.device, compile)?);
        }
        Ok(&self.programs[&program])
    }

    /// How many pipelines have been compiled.
    #[allow(dead_code, reason = "only the copy that the `gpu` backend uses needs it")]
    pub fn compiled(&self) -> usize {
        self.pipelines.len()
    }

    pub fn pipeline(&mut self, kernel: Kernel) -> Result<wgpu::ComputePipeline> {
        if !self.pipelines.contains_key(&kernel) {
            let (device, entry_point, constants) =
                (self.device.clone(), kernel.entry_point(), kernel.constants());
            let options = wgpu::PipelineCompilationOptions {
                constants: &constants,
                zero_initialize_workgroup_memory: kernel.needs_zeroed_memory(),
            };
            let program = self.program(kernel.program())?;
            let pipeline =
                guarded(&device, || Ok(program.pipeline(&device, entry_point, options)))?;
            self.pipelines.insert(kernel, pipeline);
        }
        Ok(self.pipelines[&kernel].clone())
    }
}

/// The most invocations that one dispatch can have.
pub fn max_invocations(limits: &wgpu::Limits) -> u64 {
    let side = u64::from(limits.max_compute_workgroups_per_dimension);
    // Half of u32 leaves room for the spare invocations of the last row.
    (side.saturating_mul(side).saturating_mul(WORKGROUP_SIZE.into())).min(1 << 31)
}

/// Columns and rows that hold at least this many workgroups.
pub fn workgroup_grid(limits: &wgpu::Limits, workgroups: u32) -> [u32; 2] {
    let rows = workgroups.div_ceil(limits.max_compute_workgroups_per_dimension).max(1);
    [workgroups.div_ceil(rows), rows]
}
