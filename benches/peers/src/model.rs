//! The triangles of the workloads that take a mesh.

use std::f32::consts::TAU;
use std::path::{Path, PathBuf};

use bevy_math::Vec3;
use planecast::bench::Workload;
use planecast::io::{Input, Reader};

use crate::error::Result;
use crate::surfaces::Surfaces;

pub type Triangles = (Vec<[f32; 3]>, Vec<[u32; 3]>);

#[derive(Debug)]
pub enum Model {
    File(PathBuf),
    Pipework,
    Town,
}

impl Model {
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => path.file_name().unwrap_or_default().display().to_string(),
            Self::Pipework => "generated pipework".into(),
            Self::Town => "the generated town".into(),
        }
    }

    pub fn triangles(&self) -> Result<Triangles> {
        match self {
            Self::File(path) => read(path),
            Self::Pipework => Ok(pipework()),
            Self::Town => Ok(town()),
        }
    }
}

/// All of a model as one mesh, brought near zero if it is in map coordinates.
fn read(path: &Path) -> Result<Triangles> {
    let reader = Reader::new().with_folder(path.parent().unwrap_or(path));
    let origin = reader.clone().with_auto_origin().scene(Input::file(path))?.origin();
    let mesh = reader.with_origin(origin).model(Input::file(path))?.to_mesh()?;
    Ok((mesh.vertices().to_vec(), mesh.triangles().to_vec()))
}

fn town() -> Triangles {
    let study = Workload::fan();
    let Some(Surfaces::Mesh(mesh)) = study.scene().map(Surfaces::of) else {
        unreachable!("the town is one mesh")
    };
    (mesh.vertices().to_vec(), mesh.triangles().to_vec())
}

/// Thin open cylinders between scattered points of a cube, whose boxes all overlap.
fn pipework() -> Triangles {
    const PIPES: u32 = 400;
    const SIDES: u32 = 16;
    const RADIUS: f32 = 0.005;
    let (mut vertices, mut triangles, mut random) = (vec![], vec![], fastrand::Rng::with_seed(1));
    for pipe in 0..PIPES {
        let ends = [(); 2].map(|()| Vec3::from([(); 3].map(|()| random.f32())));
        let (across, up) = (ends[1] - ends[0]).normalize().any_orthonormal_pair();
        for side in 0..SIDES {
            let (sin, cos) = (TAU * side as f32 / SIDES as f32).sin_cos();
            vertices.extend(ends.map(|end| (end + RADIUS * (cos * across + sin * up)).to_array()));
            let [here, next] = [side, (side + 1) % SIDES].map(|side| 2 * (pipe * SIDES + side));
            triangles.extend([[here, next, next + 1], [here, next + 1, here + 1]]);
        }
    }
    (vertices, triangles)
}
