//! The kernels as plain data, with no wgpu: their text, their variants and what they are given.

#[cfg(feature = "_gpustats")]
pub mod image;
mod params;
mod scene_layout;
mod tally;
#[cfg(all(test, feature = "gpu"))]
mod tests;

pub use params::{MAX_STEPS, Params};
pub use scene_layout::{SceneArray, SceneBuffer, SceneLayout};
pub use tally::Tally;

pub const WORKGROUP_SIZE: u32 = 64;
/// The rays that one invocation of `cast_bulk` takes.
pub const BULK_RAYS: u32 = 8;

/// A file of `shaders/`.
#[derive(Clone, Copy, Debug)]
pub struct Shader {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! shaders {
    ($($name:literal),+) => {
        &[$(Shader { name: $name, text: include_str!(concat!("../../shaders/", $name, ".wgsl")) }),+]
    };
}

/// Where rays come from. The values are those of `RAY_GEN` in `shaders/ray_gen.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RayGenKind {
    Rays = 0,
    Points = 1,
    Pixels = 2,
    SortedPoints = 3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Uniform,
    Read,
    Write,
}

/// A shader module with its bindings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    Plane,
    /// If `split`, each of the scene's buffers takes two bindings.
    Scene {
        split: bool,
    },
    SortPoints,
    PackLists,
}

impl Program {
    pub fn shaders(self) -> impl Iterator<Item = Shader> {
        const COMMON: &[Shader] =
            shaders!("arithmetic", "ray", "hit", "camera", "params", "tally", "exact");
        const CASTS: &[Shader] = shaders!("plane", "ray_gen");
        const SCENE: &[Shader] = shaders!(
            "rect",
            "triangle",
            "bvh",
            "shape",
            "mesh",
            "collect",
            "stack",
            "traverse",
            "cast_scene"
        );
        let own: [&[Shader]; 3] = match self {
            Self::Plane => [CASTS, shaders!("cast_plane"), &[]],
            Self::Scene { split: false } => [CASTS, shaders!("scene_buffers"), SCENE],
            Self::Scene { split: true } => [CASTS, shaders!("split_scene_buffers"), SCENE],
            Self::SortPoints => [shaders!("scan", "sort_points"), &[], &[]],
            Self::PackLists => [shaders!("scan", "pack_lists"), &[], &[]],
        };
        COMMON.iter().chain(own.into_iter().flatten()).copied()
    }

    /// The module's text, with `replacement` in place of the shader that has its name.
    pub fn source(self, replacement: Option<Shader>) -> String {
        let pick =
            |shader: Shader| replacement.filter(|it| it.name == shader.name).unwrap_or(shader);
        self.shaders().map(|shader| pick(shader).text).collect()
    }

    /// The bindings of each group. The first holds the parameters, three buffers and the tally.
    pub fn groups(self) -> &'static [&'static [Binding]] {
        use Binding::{Read, Uniform, Write};
        const TWO_OUTPUTS: &[Binding] = &[Uniform, Read, Write, Write, Write];
        match self {
            Self::Plane => &[&[Uniform, Read, Read, Write, Write]],
            Self::Scene { split: false } => &[TWO_OUTPUTS, &[Read; 2]],
            Self::Scene { split: true } => &[TWO_OUTPUTS, &[Read; 4]],
            Self::SortPoints | Self::PackLists => &[TWO_OUTPUTS],
        }
    }
}

/// An entry point with the values of its override constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    Plane {
        entry_point: &'static str,
        ray_gen: RayGenKind,
        plane_per_ray: bool,
    },
    /// `query` is the id of a [`QueryKind`](crate::job::QueryKind).
    Scene {
        ray_gen: RayGenKind,
        query: u8,
        has_meshes: bool,
        split: bool,
    },
    SortPoints {
        entry_point: &'static str,
    },
    PackLists,
}

impl Kernel {
    pub fn program(self) -> Program {
        match self {
            Self::Plane { .. } => Program::Plane,
            Self::Scene { split, .. } => Program::Scene { split },
            Self::SortPoints { .. } => Program::SortPoints,
            Self::PackLists => Program::PackLists,
        }
    }

    pub fn entry_point(self) -> &'static str {
        match self {
            Self::Plane { entry_point, .. } | Self::SortPoints { entry_point } => entry_point,
            Self::Scene { .. } => "cast_scene",
            Self::PackLists => "pack_lists",
        }
    }

    pub fn constants(self) -> Vec<(&'static str, f64)> {
        let constants = match self {
            Self::Plane { ray_gen, plane_per_ray, .. } => {
                vec![("RAY_GEN", ray_gen as u8), ("PLANE_PER_RAY", plane_per_ray.into())]
            }
            Self::Scene { ray_gen, query, has_meshes, .. } => {
                vec![
                    ("RAY_GEN", ray_gen as u8),
                    ("QUERY", query),
                    ("HAS_MESHES", has_meshes.into()),
                ]
            }
            Self::SortPoints { .. } | Self::PackLists => Vec::new(),
        };
        constants.into_iter().map(|(name, value)| (name, value.into())).collect()
    }
}
