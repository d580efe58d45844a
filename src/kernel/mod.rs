//! The kernels as plain data, with no wgpu: their text, their variants and what they are given.

#[cfg(any(own_device, feature = "_gpustats"))]
pub mod fan;
#[cfg(feature = "_gpustats")]
pub mod image;
mod params;
pub mod residency;
pub mod shells;
mod tally;
#[cfg(test)]
mod testing;
#[cfg(all(test, own_device))]
mod tests;
#[cfg(test)]
mod translation_tests;

pub use params::{CellGrid, FanGrid, MAX_STEPS, Params};
pub use tally::Tally;

use crate::job::{All, Count, Exposure, QueryInfo, QueryKind, Sums};
use crate::scene::{Figure, Query, Store};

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
    Segments = 4,
    Probes = 5,
    Cells = 6,
    /// It has a shader of its own.
    Fan,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Uniform,
    Read,
    Write,
    /// It is left out, since devices allow as few as eight.
    Absent,
}

/// A shader module with its bindings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    Plane { is_fan: bool },
    Scene { is_fan: bool, is_near: bool, bindings: SceneBindings, stack: Stack },
    SortPoints,
    PackLists,
    Sums,
}

/// What a scene kernel binds besides the usual.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SceneBindings {
    /// Each of the scene's buffers takes two bindings.
    pub split: bool,
    pub filters: bool,
    pub normals: bool,
    /// A query that needs their table has no normals, and binds it in their place.
    pub shells: Shells,
}

/// What a kernel needs the meshes' shells for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Shells {
    #[default]
    Unused,
    Inside,
    /// An exposure, in a scene with transparent shapes.
    Transmission,
}

/// Where a traversal keeps the links that it has yet to visit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Stack {
    /// In private memory, which every ray must first clear.
    #[default]
    Full,
    /// In workgroup memory. A deep tree may overflow it, so the caller must be able to cast again.
    Short,
}

impl Program {
    pub fn shaders(self) -> impl Iterator<Item = Shader> {
        const COMMON: &[Shader] =
            shaders!("arithmetic", "ray", "hit", "camera", "params", "tally", "exact");
        const CASTS: &[Shader] = shaders!("plane", "scale", "inputs");
        const SCENE: &[Shader] = shaders!(
            "rect",
            "triangle",
            "rounding",
            "bvh",
            "shape",
            "field",
            "mesh",
            "near_miss",
            "ends",
            "collider",
            "collect",
            "descent",
            "cast_scene"
        );
        let pick =
            |first: bool, a: &'static [Shader], b: &'static [Shader]| if first { a } else { b };
        let own: Vec<&[Shader]> = match self {
            Self::Plane { is_fan } => {
                vec![
                    CASTS,
                    pick(is_fan, shaders!("fan"), shaders!("ray_gen")),
                    shaders!("cast_plane"),
                ]
            }
            Self::Scene { is_fan, is_near, bindings, stack } => vec![
                CASTS,
                pick(
                    is_fan,
                    shaders!("fan", "total", "sum_fan", "expose_fan"),
                    shaders!("ray_gen"),
                ),
                pick(bindings.split, shaders!("split_scene_buffers"), shaders!("scene_buffers")),
                pick(bindings.filters, shaders!("filter"), shaders!("no_filter")),
                pick(bindings.normals, shaders!("normals"), shaders!("no_normals")),
                match bindings.shells {
                    Shells::Unused => shaders!("no_inside"),
                    Shells::Inside => shaders!("shells", "inside"),
                    Shells::Transmission => shaders!("shells", "transmission"),
                },
                pick(stack == Stack::Short, shaders!("short_stack"), shaders!("stack")),
                pick(is_near, shaders!("proximity", "near", "near_leaves"), shaders!("traverse")),
                SCENE,
            ],
            Self::SortPoints => vec![shaders!("scan", "sort_points")],
            Self::PackLists => vec![shaders!("scan", "pack_lists")],
            Self::Sums => vec![shaders!("total", "sums")],
        };
        COMMON.iter().chain(own.into_iter().flatten()).copied()
    }

    /// The module's text, with `replacement` in place of the shader that has its name.
    pub fn source(self, replacement: Option<Shader>) -> String {
        let pick =
            |shader: Shader| replacement.filter(|it| it.name == shader.name).unwrap_or(shader);
        self.shaders().map(|shader| pick(shader).text).collect()
    }

    /// The bindings of each group. The first holds the parameters, three buffers and the tally,
    /// and then a fan's directions, filters, and normals or shells.
    pub fn groups(self) -> Vec<Vec<Binding>> {
        use Binding::{Absent, Read, Uniform, Write};
        let two_outputs = [Uniform, Read, Write, Write, Write];
        let only = |is_used: bool, binding: Binding| if is_used { binding } else { Absent };
        match self {
            Self::Plane { is_fan } => {
                vec![vec![Uniform, Read, Read, Write, Write, only(is_fan, Read)]]
            }
            Self::Scene {
                is_fan,
                bindings: SceneBindings { split, filters, normals, shells },
                ..
            } => {
                let last = if shells != Shells::Unused { Read } else { only(normals, Write) };
                let extras = [only(is_fan, Read), only(filters, Read), last];
                vec![[&two_outputs[..], &extras].concat(), vec![Read; if split { 4 } else { 2 }]]
            }
            Self::SortPoints | Self::PackLists | Self::Sums => vec![two_outputs.into()],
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
    Scene {
        ray_gen: RayGenKind,
        collector: Collector,
        contents: Contents,
        bindings: SceneBindings,
        stack: Stack,
    },
    SortPoints {
        entry_point: &'static str,
    },
    PackLists,
    Sums {
        entry_point: &'static str,
    },
}

/// What a scene has that its kernel must be able to handle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Contents {
    meshes: bool,
    fields: bool,
    colliders: bool,
    two_sided: bool,
}

impl Contents {
    pub fn of(store: &Store) -> Self {
        let Store { meshes, colliders, two_sided, .. } = store;
        Self {
            meshes: meshes.packs > 0,
            fields: meshes.fields > 0,
            colliders: *colliders > 0,
            two_sided: *two_sided > 0,
        }
    }

    /// Without meshes a kernel has so few registers that a short stack would limit its workgroups. A
    /// point defers every child on its first way down, and would overflow it.
    pub fn suited_stack(self, allowed: Stack, query: &Query) -> Stack {
        if self.meshes && !query.figure().is_still() { allowed } else { Stack::Full }
    }

    /// Sides matter only to a query that culls.
    pub fn seen_by(self, query: &Query) -> Self {
        Self { two_sided: self.two_sided && query.cull_back(), ..self }
    }
}

/// The override constants of `shaders/collect.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Collector {
    query: u8,
    per_shape: bool,
    prunes: bool,
    figure: Figure,
}

impl Collector {
    /// What makes no difference to the kind is left unset, so that it compiles no second kernel.
    pub fn new(kind: &QueryInfo, query: &Query, prunes: bool) -> Self {
        let (is_list, is_count) = (kind == All::INFO, kind == Count::INFO);
        let per_shape = query.per_shape() && (is_list || is_count);
        Self { query: kind.id, per_shape, prunes: prunes && is_list, figure: query.figure() }
    }

    /// Its `QUERY`. Where nothing is transparent, an exposure's rays stop at any hit, as a sum's do.
    fn with(self, shells: Shells) -> u8 {
        if self.query == Exposure::ID && shells == Shells::Unused { Sums::ID } else { self.query }
    }
}

impl Kernel {
    pub fn program(self) -> Program {
        match self {
            Self::Plane { ray_gen, .. } => Program::Plane { is_fan: ray_gen == RayGenKind::Fan },
            Self::Scene { ray_gen, collector, bindings, stack, .. } => {
                let (is_fan, is_near) =
                    (ray_gen == RayGenKind::Fan, collector.figure != Figure::Ray);
                Program::Scene { is_fan, is_near, bindings, stack }
            }
            Self::SortPoints { .. } => Program::SortPoints,
            Self::PackLists => Program::PackLists,
            Self::Sums { .. } => Program::Sums,
        }
    }

    pub fn entry_point(self) -> &'static str {
        match self {
            Self::Plane { entry_point, .. }
            | Self::SortPoints { entry_point }
            | Self::Sums { entry_point } => entry_point,
            Self::Scene { collector, .. } if collector.query == Sums::ID => "sum_fan",
            Self::Scene { collector, .. } if collector.query == Exposure::ID => "expose_fan",
            Self::Scene { .. } => "cast_scene",
            Self::PackLists => "pack_lists",
        }
    }

    /// A scene kernel clears what little it needs to, and would lose by having its stack cleared.
    pub fn needs_zeroed_memory(self) -> bool {
        !matches!(self, Self::Scene { .. })
    }

    pub fn constants(self) -> Vec<(&'static str, f64)> {
        let (ray_gen, mut constants) = match self {
            Self::Plane { ray_gen, plane_per_ray, .. } => {
                (ray_gen, vec![("PLANE_PER_RAY", plane_per_ray.into())])
            }
            Self::Scene { ray_gen, collector, contents, bindings, .. } => (
                ray_gen,
                vec![
                    ("QUERY", collector.with(bindings.shells)),
                    ("PER_SHAPE", collector.per_shape.into()),
                    ("PRUNES", collector.prunes.into()),
                    ("HAS_MESHES", contents.meshes.into()),
                    ("HAS_FIELDS", contents.fields.into()),
                    ("HAS_COLLIDERS", contents.colliders.into()),
                    ("HAS_TWO_SIDED", contents.two_sided.into()),
                ],
            ),
            Self::SortPoints { .. } | Self::PackLists | Self::Sums { .. } => return Vec::new(),
        };
        if let Self::Scene { collector: Collector { figure, .. }, .. } = self
            && figure != Figure::Ray
        {
            constants.push(("FIGURE", figure as u8));
        }
        if ray_gen != RayGenKind::Fan {
            constants.push(("RAY_GEN", ray_gen as u8));
        }
        constants.into_iter().map(|(name, value)| (name, value.into())).collect()
    }
}
