//! The workloads' names, and their inputs, which are made only when their turn comes.

use std::path::Path;

use clap::ValueEnum;
use planecast::bench::Workload;
use planecast::io::{Input, Reader};
use planecast::{Origin, ask};

use super::table::grouped;
use crate::failure::Failure;
use crate::input;
use crate::overwrite::Outputs;
use crate::paths::folder_of;

const SWEPT_RAYS: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Name {
    /// 8M random rays, one plane
    Plane,
    /// 3840×2160 camera rays, one plane
    Pixels,
    /// 1M rays, nearest of 64 planes
    Planes64,
    /// 1M points, nearest of 10,000 rectangles
    Rects,
    /// 1M points, all hits of 10,000 rectangles
    RectsAll,
    /// 1M rays, nearest of about 100,000 triangles, or of --mesh
    Mesh,
    /// A sun study of a town: 7,056 sensors × 300 directions, summed
    Fan,
    /// The same rays from memory, and whether each hits
    FanRays,
    /// 1M lines of sight in that town
    Segments,
    /// 10,000 requests of 100 rays from 64 tasks, batched and not
    Service,
}

/// How to make a workload.
#[derive(Debug)]
pub enum Recipe {
    BuiltIn(Name),
    /// One that is made from a user's file, and its name.
    Given(&'static str, Box<Workload>),
    Planes(usize),
    Rects(usize),
}

/// What is swept when no workload is named.
pub fn by_shape_count() -> Vec<Recipe> {
    let planes = [Recipe::BuiltIn(Name::Plane), Recipe::Planes(16), Recipe::Planes(256)];
    planes.into_iter().chain([100, 10_000, 1_000_000].map(Recipe::Rects)).collect()
}

impl Recipe {
    pub fn read_mesh(path: &Path, outputs: &Outputs) -> Result<Self, Failure> {
        outputs.check_input("--mesh", path)?;
        let reader = Reader::new().with_folder(folder_of(path));
        let read = |origin| {
            let model = reader.clone().with_origin(origin).model(Input::file(path))?;
            outputs.check_parts(model.other_files())?;
            Ok::<_, Failure>(model.to_mesh()?)
        };
        let mut mesh = read(Origin::ZERO)?;
        // Rounding has spoilt a mesh in map coordinates, so it is read again, unless from a pipe.
        let corners = mesh.triangles().as_flattened().iter();
        let origin = Origin::near(corners.map(|&at| mesh.vertices()[at as usize].map(f64::from)));
        if origin != Origin::ZERO && path.is_file() {
            mesh = read(origin)?;
        }
        // The workload builds the mesh itself, to time that.
        let (vertices, triangles) = (mesh.vertices().to_vec(), mesh.triangles().to_vec());
        drop(mesh);
        let workload = Workload::mesh_from(vertices, triangles)
            .map_err(|error| Failure::bad_input(format!("{}: {error}", path.display())))?;
        Ok(Self::Given("mesh", workload.into()))
    }

    pub fn read_scene(path: &Path, outputs: &Outputs) -> Result<[Self; 3], Failure> {
        let scene = input::scene(path, outputs)?;
        let unusable = |error| Failure::bad_input(format!("{}: {error}", path.display()));
        let nearest = Workload::scene_from(scene).map_err(unusable)?;
        let (any, pixels) = (
            nearest.clone().asking(ask::Any::new()),
            nearest.clone().through_camera().map_err(unusable)?,
        );
        let named = [("scene", nearest), ("scene-any", any), ("scene-pixels", pixels)];
        Ok(named.map(|(name, workload)| Self::Given(name, workload.into())))
    }

    /// The `workload` of its rows.
    pub fn name(&self) -> String {
        match self {
            Self::BuiltIn(name) => {
                name.to_possible_value().map(|it| it.get_name().to_owned()).unwrap_or_default()
            }
            &Self::Given(name, _) => name.to_owned(),
            Self::Planes(count) => format!("planes{count}"),
            Self::Rects(count) => format!("rects{count}"),
        }
    }

    pub fn title(&self) -> String {
        match self {
            Self::BuiltIn(Name::Plane) => "1 plane".to_owned(),
            Self::BuiltIn(_) | Self::Given(..) => self.name(),
            Self::Planes(count) => format!("{} planes", grouped(*count)),
            Self::Rects(count) => format!("{} rectangles", grouped(*count)),
        }
    }

    /// `None` for `service`, which is many casts and makes its own inputs.
    pub fn into_workload(self) -> Option<Workload> {
        Some(match self {
            Self::BuiltIn(Name::Plane) => Workload::plane(),
            Self::BuiltIn(Name::Pixels) => Workload::pixels(),
            Self::BuiltIn(Name::Planes64) => Workload::planes64(),
            Self::BuiltIn(Name::Rects) => Workload::rects(),
            Self::BuiltIn(Name::RectsAll) => Workload::rects_all(),
            Self::BuiltIn(Name::Mesh) => Workload::mesh(),
            Self::BuiltIn(Name::Fan) => Workload::fan(),
            Self::BuiltIn(Name::FanRays) => Workload::fan_rays(),
            Self::BuiltIn(Name::Segments) => Workload::segments(),
            Self::BuiltIn(Name::Service) => return None,
            Self::Given(_, workload) => *workload,
            Self::Planes(count) => Workload::random_planes(count, SWEPT_RAYS),
            Self::Rects(count) => Workload::random_rects(count, SWEPT_RAYS),
        })
    }
}
