//! The shaders, and a pipeline for each variant that has been asked for.

use std::collections::HashMap;

use super::guard::guarded;
use super::wgpu::{self, BufferBindingType};
use crate::error::Result;
use crate::job::Question;

pub const WORKGROUP_SIZE: u32 = 64;
/// The rays that one invocation of `cast_bulk` takes.
pub const BULK_RAYS: u32 = 8;

macro_rules! shaders {
    ($($name:literal),+) => {
        concat!($(include_str!(concat!("../../shaders/", $name, ".wgsl")), "\n"),+)
    };
}

pub const ARITHMETIC: &str = shaders!("arithmetic");
const INTERSECTIONS: &str = shaders!("ray", "exact", "plane", "rect", "triangle", "hit");
const SOURCES: &str = shaders!("camera", "source");
const PLANE_KERNELS: &str = shaders!("cast_plane");
const SCENE_KERNEL: &str = shaders!("bvh", "shape", "collect", "traverse", "cast_scene");

pub const READ: BufferBindingType = BufferBindingType::Storage { read_only: true };
pub const WRITE: BufferBindingType = BufferBindingType::Storage { read_only: false };

/// Where rays come from. The values are those of `SOURCE` in `shaders/source.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SourceKind {
    Rays = 0,
    Points = 1,
    Pixels = 2,
}

/// A shader with its bindings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    Plane,
    Scene,
}

impl Program {
    pub fn source(self, arithmetic: &str) -> String {
        let kernels = match self {
            Self::Plane => PLANE_KERNELS,
            Self::Scene => SCENE_KERNEL,
        };
        [arithmetic, INTERSECTIONS, SOURCES, kernels].concat()
    }

    /// The bindings of each group.
    pub fn groups(self) -> &'static [&'static [BufferBindingType]] {
        match self {
            Self::Plane => &[&[BufferBindingType::Uniform, READ, READ, WRITE]],
            Self::Scene => &[&[BufferBindingType::Uniform, READ, WRITE, WRITE], &[READ; 5]],
        }
    }
}

/// An entry point with the values of its override constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    Plane { entry_point: &'static str, source: SourceKind, exact: bool, plane_per_ray: bool },
    Scene { source: SourceKind, question: Question, has_meshes: bool },
}

impl Kernel {
    pub fn program(self) -> Program {
        match self {
            Self::Plane { .. } => Program::Plane,
            Self::Scene { .. } => Program::Scene,
        }
    }

    fn entry_point_and_constants(self) -> (&'static str, [(&'static str, f64); 3]) {
        let (entry_point, constants) = match self {
            Self::Plane { entry_point, source, exact, plane_per_ray } => (
                entry_point,
                [
                    ("SOURCE", source as u8),
                    ("EXACT", exact.into()),
                    ("PLANE_PER_RAY", plane_per_ray.into()),
                ],
            ),
            Self::Scene { source, question, has_meshes } => (
                "cast_scene",
                [
                    ("SOURCE", source as u8),
                    ("QUERY", question as u8),
                    ("HAS_MESHES", has_meshes.into()),
                ],
            ),
        };
        (entry_point, constants.map(|(name, value)| (name, value.into())))
    }
}

/// A program on a device.
#[derive(Clone, Debug)]
pub struct Compiled {
    module: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    pub groups: Vec<wgpu::BindGroupLayout>,
}

impl Compiled {
    pub fn new(device: &wgpu::Device, source: &str, groups: &[&[BufferBindingType]]) -> Self {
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
        constants: &[(&str, f64)],
    ) -> wgpu::ComputePipeline {
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry_point),
            layout: Some(&self.layout),
            module: &self.module,
            entry_point: Some(entry_point),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants,
                ..Default::default()
            },
            cache: None,
        })
    }
}

fn group_layout(device: &wgpu::Device, bindings: &[BufferBindingType]) -> wgpu::BindGroupLayout {
    let entry = |(binding, &ty): (u32, &BufferBindingType)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    };
    let entries: Vec<_> = (0..).zip(bindings).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some("planecast"),
        entries: &entries,
    })
}

/// Compiles each program and pipeline when it is first needed.
#[derive(Debug)]
pub struct Kernels {
    device: wgpu::Device,
    arithmetic: &'static str,
    programs: HashMap<Program, Compiled>,
    pipelines: HashMap<Kernel, wgpu::ComputePipeline>,
}

impl Kernels {
    pub fn new(device: &wgpu::Device, arithmetic: &'static str) -> Self {
        Self {
            device: device.clone(),
            arithmetic,
            programs: HashMap::new(),
            pipelines: HashMap::new(),
        }
    }

    pub fn program(&mut self, program: Program) -> Result<&Compiled> {
        if !self.programs.contains_key(&program) {
            let source = program.source(self.arithmetic);
            let compile = || Ok(Compiled::new(&self.device, &source, program.groups()));
            self.programs.insert(program, guarded(&self.device, compile)?);
        }
        Ok(&self.programs[&program])
    }

    pub fn pipeline(&mut self, kernel: Kernel) -> Result<wgpu::ComputePipeline> {
        if !self.pipelines.contains_key(&kernel) {
            let (device, (entry_point, constants)) =
                (self.device.clone(), kernel.entry_point_and_constants());
            let program = self.program(kernel.program())?;
            let pipeline =
                guarded(&device, || Ok(program.pipeline(&device, entry_point, &constants)))?;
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

/// Columns and rows of workgroups with at least this many invocations.
pub fn workgroup_grid(limits: &wgpu::Limits, invocations: u32) -> [u32; 2] {
    let workgroups = invocations.div_ceil(WORKGROUP_SIZE);
    let rows = workgroups.div_ceil(limits.max_compute_workgroups_per_dimension).max(1);
    [workgroups.div_ceil(rows), rows]
}
