//! The flags of `planecast cast`.

use std::path::PathBuf;

use clap::{ArgGroup, ValueEnum};
use planecast::io::FilterColumn;
use planecast::named::parse_numbers;
use planecast::{Backend, Caster, Precision};

use super::question::{Question, SOURCE};
use crate::failure::Failure;
use crate::input::{SCENE_HELP, SceneFlags};
use crate::paths::has_extension;

const EXAMPLES: &str = "\
Examples:
  Rays against the ground, on the GPU, each checked against the CPU:
    planecast cast --plane 0,1,0,0 --rays rays.npy --backend gpu --verify -o hits.npy
  The topmost element of a UI under each click:
    planecast cast --scene ui.json --points clicks.csv --sort draw
  Every surface of a mesh along each ray:
    planecast cast --scene part.stl --rays rays.csv --query all
  The hours of shade of each sensor in a city:
    planecast cast --scene city.ply --origins sensors.csv --directions sun.csv --query any --sum
  A lidar's scan, as a point cloud:
    planecast cast --scene city.ply --origins poses.csv --directions beams.csv --normals -o scan.ply
  Who sees whom, past their own bodies:
    planecast cast --scene level.json --segments sight.csv --per-ray ignore
  How far each point of a scan lies from its model:
    planecast cast --scene part.stl --closest scan.csv --signed
  A picture of what a camera sees:
    planecast cast --scene level.json --pixels --camera camera.json -o view.png

Tables are CSV or .npy, and - is standard input. A scene and a camera look like this:
  {\"shapes\": [{\"type\": \"plane\", \"normal\": [0, 1, 0], \"distance\": 0},
              {\"type\": \"rect\", \"size\": [2, 1], \"position\": [0, 1, 5]},
              {\"type\": \"mesh\", \"path\": \"part.obj\", \"scale\": [2, 2, 2]}]}
  {\"position\": [0, 2, -10], \"viewport\": [0, 0, 1920, 1080], \"fov_degrees\": 60}";

const TARGET: &str = "Target (one of)";
const READING: &str = "Reading";
const RUNNING: &str = "Running";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = "planecast cast <TARGET> <SOURCE> [OPTIONS]")]
#[command(group = ArgGroup::new("target").required(true).args(["plane", "planes", "scene"]))]
#[command(group = ArgGroup::new("source").required(true).args(["rays", "segments", "origins", "points", "pixels"]))]
pub struct Args {
    /// The plane n·x + d = 0, used as given
    #[arg(long, help_heading = TARGET, value_name = "NX,NY,NZ,D")]
    #[arg(allow_hyphen_values = true, value_parser = parse_plane)]
    pub plane: Option<[f64; 4]>,
    /// A table nx,ny,nz,d with one plane for each ray
    #[arg(long, help_heading = TARGET, value_name = "FILE")]
    pub planes: Option<PathBuf>,
    #[arg(long, help_heading = TARGET, value_name = "FILE", help = SCENE_HELP)]
    pub scene: Option<PathBuf>,

    /// A table ox,oy,oz,dx,dy,dz; directions are normalised
    #[arg(long, help_heading = SOURCE, value_name = "FILE")]
    pub rays: Option<PathBuf>,
    /// A table ax,ay,az,bx,by,bz of lines of sight; t is the distance from a, and ends at b
    #[arg(long, help_heading = SOURCE, value_name = "FILE")]
    pub segments: Option<PathBuf>,
    /// Which of t_min,t_max,mask,ignore end each row of a table without names. Columns with those
    /// names are always read
    #[arg(long, help_heading = SOURCE, value_name = "LIST")]
    #[arg(value_delimiter = ',', value_parser = parse_column)]
    pub per_ray: Vec<FilterColumn>,
    /// A table ox,oy,oz or x,y,z, perhaps with a rotation qx,qy,qz,qw or a normal nx,ny,nz that turns
    /// --directions. Each origin casts along every direction
    #[arg(long, help_heading = SOURCE, value_name = "FILE")]
    pub origins: Option<PathBuf>,
    /// A table dx,dy,dz, perhaps with a weight for --sum
    #[arg(long, help_heading = SOURCE, value_name = "FILE")]
    pub directions: Option<PathBuf>,
    /// A table x,y of screen points; of an overlay canvas without --camera
    #[arg(long, help_heading = SOURCE, value_name = "FILE")]
    pub points: Option<PathBuf>,
    /// Every pixel of --camera, top row first, left to right
    #[arg(long, help_heading = SOURCE, requires = "camera")]
    pub pixels: bool,
    /// A .json camera, for --points or --pixels
    #[arg(long, help_heading = SOURCE, value_name = "FILE")]
    pub camera: Option<PathBuf>,

    #[command(flatten, next_help_heading = READING)]
    pub reading: SceneFlags,

    #[command(flatten)]
    pub question: Question,

    /// auto takes whichever should be faster, and never a software adapter
    #[arg(long, help_heading = RUNNING, default_value = "auto")]
    backend: BackendName,
    /// Give the CPU's bits on any GPU; for --plane and --planes
    #[arg(long, help_heading = RUNNING)]
    pub exact: bool,
    /// Check every result on the CPU; a wrong one gives exit status 3
    #[arg(long, help_heading = RUNNING)]
    pub verify: bool,
    /// A .csv or .npy table, a .ply point cloud, or .png with --pixels; - is CSV on standard output
    #[arg(short, long, help_heading = RUNNING, value_name = "FILE", default_value = "-")]
    pub output: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum BackendName {
    Auto,
    Gpu,
    Cpu,
}

impl Args {
    pub fn precision(&self) -> Precision {
        if self.exact { Precision::Exact } else { Precision::Fast }
    }

    pub fn caster(&self) -> Result<Caster, Failure> {
        let backend = match self.backend {
            BackendName::Auto => Backend::Auto,
            BackendName::Gpu => Backend::Gpu,
            BackendName::Cpu => Backend::Cpu,
        };
        Ok(Caster::builder().backend(backend).build()?)
    }

    pub fn wants_picture(&self) -> bool {
        has_extension(&self.output, "png")
    }
}

fn parse_plane(text: &str) -> Result<[f64; 4], &'static str> {
    parse_numbers(text)
        .ok_or("give four finite numbers with commas between them, such as 0,1,0,-2.5 for y = 2.5")
}

fn parse_column(text: &str) -> Result<FilterColumn, &'static str> {
    let name = text.trim().to_lowercase().replace('-', "_");
    let column = FilterColumn::named(&name);
    column.ok_or("give some of t_min, t_max, mask and ignore, with commas between them")
}
