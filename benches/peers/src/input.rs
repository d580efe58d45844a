//! The library's built-in workloads, in a form that every peer can start from.

use planecast::{Ray, Rays, Scene, bench};

use crate::error::Result;
use crate::model::Model;
use crate::surfaces::Surfaces;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Workload {
    Plane,
    Planes64,
    Rects,
    RectsAll,
    Mesh,
    MeshAny,
    MeshBuild,
    Moving,
}

impl Workload {
    pub const ALL: [Self; 8] = [
        Self::Plane,
        Self::Planes64,
        Self::Rects,
        Self::RectsAll,
        Self::Mesh,
        Self::MeshAny,
        Self::MeshBuild,
        Self::Moving,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Plane => "plane",
            Self::Planes64 => "planes64",
            Self::Rects => "rects",
            Self::RectsAll => "rects-all",
            Self::Mesh => "mesh",
            Self::MeshAny => "mesh-any",
            Self::MeshBuild => "mesh-build",
            Self::Moving => "moving",
        }
    }

    pub fn takes_model(self) -> bool {
        matches!(self, Self::Mesh | Self::MeshAny | Self::MeshBuild)
    }
}

pub struct Input {
    pub workload: Workload,
    /// Camera points are made into rays here, with the bits that planecast gives them.
    pub rays: Vec<Ray>,
    /// That of `plane` holds its one plane, and serves only to judge answers.
    pub scene: Scene,
    pub surfaces: Surfaces,
    /// Whether planecast is given `rays` too, in place of the workload's camera points.
    pub rays_only: bool,
    built_in: bench::Workload,
}

impl Input {
    pub fn new(workload: Workload, rays: Option<usize>, model: Option<&Model>) -> Result<Self> {
        let mesh = || -> Result<_> {
            let Some(model) = model else { return Ok(bench::Workload::mesh()) };
            let (vertices, triangles) = model.triangles()?;
            let made = bench::Workload::mesh_from(vertices, triangles);
            Ok(made.map_err(|error| format!("cannot use {}: {error}", model.name()))?)
        };
        let built_in = match workload {
            Workload::Plane => {
                rays.map_or_else(bench::Workload::plane, bench::Workload::random_rays)
            }
            Workload::Planes64 => bench::Workload::planes64(),
            Workload::Rects | Workload::RectsAll => bench::Workload::rects(),
            Workload::Mesh | Workload::MeshAny => mesh()?,
            Workload::MeshBuild | Workload::Moving => unreachable!("it makes its own input"),
        };
        let most = built_in.rays().len();
        let count = rays.unwrap_or(most);
        if count > most {
            return Err(format!("`{}` has {most} rays; lower --rays", workload.name()).into());
        }
        let mut scene = built_in.scene().cloned().unwrap_or_default();
        if let Some(plane) = built_in.single_plane() {
            scene.add(plane)?;
        }
        let rays = built_in.rays().chunks(count).take(1).flat_map(|rays| rays.iter()).collect();
        Ok(Self {
            workload,
            rays,
            surfaces: Surfaces::of(&scene),
            scene,
            rays_only: false,
            built_in,
        })
    }

    /// What planecast casts.
    pub fn own_rays(&self) -> Rays<'_> {
        let from_points =
            matches!(self.workload, Workload::Rects | Workload::RectsAll) && !self.rays_only;
        let made = self.built_in.rays().chunks(self.rays.len()).next();
        made.filter(|_| from_points).unwrap_or((&self.rays).into())
    }
}
