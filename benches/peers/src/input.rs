//! The library's built-in workloads, in a form that every peer can start from.

use std::path::Path;

use planecast::{Ray, Rays, Scene, bench};

use crate::Result;
use crate::surfaces::Surfaces;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Workload {
    Plane,
    Planes64,
    Rects,
    RectsAll,
    Mesh,
    Fan,
    Moving,
}

impl Workload {
    pub const ALL: [Self; 7] = [
        Self::Plane,
        Self::Planes64,
        Self::Rects,
        Self::RectsAll,
        Self::Mesh,
        Self::Fan,
        Self::Moving,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Plane => "plane",
            Self::Planes64 => "planes64",
            Self::Rects => "rects",
            Self::RectsAll => "rects-all",
            Self::Mesh => "mesh",
            Self::Fan => "fan",
            Self::Moving => "moving",
        }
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
    pub fn new(workload: Workload, rays: Option<usize>, mesh: Option<&Path>) -> Result<Self> {
        let built_in = match (workload, mesh) {
            (Workload::Plane, _) => {
                rays.map_or_else(bench::Workload::plane, bench::Workload::random_rays)
            }
            (Workload::Moving, _) => unreachable!("it makes its own scene"),
            (Workload::Planes64, _) => bench::Workload::planes64(),
            (Workload::Rects | Workload::RectsAll, _) => bench::Workload::rects(),
            (Workload::Mesh, None) => bench::Workload::mesh(),
            (Workload::Fan, None) => bench::Workload::fan(),
            (Workload::Mesh | Workload::Fan, Some(path)) => {
                read_mesh(workload, path).map_err(|error| {
                    format!("cannot use {} as an OBJ mesh: {error}", path.display())
                })?
            }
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
        // A fan is cut at the end of an origin.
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
        made.filter(|_| from_points || self.workload == Workload::Fan)
            .unwrap_or((&self.rays).into())
    }
}

fn read_mesh(workload: Workload, path: &Path) -> Result<bench::Workload> {
    let options = tobj::LoadOptions {
        triangulate: true,
        ignore_points: true,
        ignore_lines: true,
        ..Default::default()
    };
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for tobj::Model { mesh, .. } in tobj::load_obj(path, &options)?.0 {
        let first = u32::try_from(vertices.len())?;
        vertices.extend_from_slice(mesh.positions.as_chunks::<3>().0);
        triangles.extend(mesh.indices.as_chunks::<3>().0.iter().map(|it| it.map(|i| first + i)));
    }
    Ok(match workload {
        Workload::Fan => bench::Workload::fan_from(vertices, triangles)?,
        _ => bench::Workload::mesh_from(vertices, triangles)?,
    })
}
