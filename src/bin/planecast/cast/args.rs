//! The flags of `planecast cast`.

use std::path::PathBuf;
use std::str::FromStr;

use clap::{ArgGroup, ValueEnum, value_parser};
use planecast::io::FilterColumn;
use planecast::{Backend, Caster, Origin, Plane, Precision, Query, Sort};

use super::query::{QueryKind, Question};
use crate::failure::Failure;
use crate::input::{SCENE_HELP, SceneFlags};
use crate::origin::OriginFlag;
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
  A picture of what a camera sees:
    planecast cast --scene level.json --pixels --camera camera.json -o view.png

Tables are CSV or .npy, and - is standard input. A scene and a camera look like this:
  {\"shapes\": [{\"type\": \"plane\", \"normal\": [0, 1, 0], \"distance\": 0},
              {\"type\": \"rect\", \"size\": [2, 1], \"position\": [0, 1, 5]},
              {\"type\": \"mesh\", \"path\": \"part.obj\", \"scale\": [2, 2, 2]}]}
  {\"position\": [0, 2, -10], \"viewport\": [0, 0, 1920, 1080], \"fov_degrees\": 60}";

const TARGET: &str = "Target (one of)";
const SOURCE: &str = "Source (one of rays, segments, origins, inside, points and pixels)";
const READING: &str = "Reading";
const QUERY: &str = "Scene query";
const RUNNING: &str = "Running";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = "planecast cast <TARGET> <SOURCE> [OPTIONS]")]
#[command(group = ArgGroup::new("target").required(true).args(["plane", "planes", "scene"]))]
#[command(group = ArgGroup::new("source").required(true).args(["rays", "segments", "origins", "inside", "points", "pixels"]))]
pub struct Args {
    /// The plane n·x + d = 0, used as given
    #[arg(long, help_heading = TARGET, value_name = "NX,NY,NZ,D")]
    #[arg(allow_hyphen_values = true, value_parser = parse_plane)]
    plane: Option<PlaneFlag>,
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
    /// A table x,y,z of points, to learn whether each is inside a mesh or a collider
    #[arg(long, help_heading = SOURCE, value_name = "FILE")]
    pub inside: Option<PathBuf>,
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

    #[arg(long, help_heading = QUERY, help = QueryKind::HELP)]
    pub query: Option<QueryKind>,
    /// By distance, or by draw order and then distance [default: distance]
    #[arg(long, help_heading = QUERY)]
    pub sort: Option<SortName>,
    /// Ignore hits nearer than this [default: 0]
    #[arg(long, help_heading = QUERY, value_name = "T")]
    #[arg(allow_hyphen_values = true, value_parser = parse_distance)]
    pub t_min: Option<f32>,
    /// Ignore hits farther than this [default: inf]
    #[arg(long, help_heading = QUERY, value_name = "T")]
    #[arg(allow_hyphen_values = true, value_parser = parse_distance)]
    pub t_max: Option<f32>,
    /// Hit only shapes whose layers share a bit with N, such as 5, 0x5 or 0b101 [default: all]
    #[arg(long, help_heading = QUERY, value_name = "N")]
    #[arg(allow_negative_numbers = true, value_parser = parse_mask)]
    pub mask: Option<u32>,
    /// Ignore back faces
    #[arg(long, help_heading = QUERY)]
    pub cull_back: bool,
    /// Also hit the surface that a ray starts on, or that a segment ends on
    #[arg(long, help_heading = QUERY)]
    pub touching: bool,
    /// With --query all, keep only each ray's first N hits
    #[arg(long, help_heading = QUERY, value_name = "N")]
    #[arg(allow_negative_numbers = true, value_parser = value_parser!(u32).range(1..))]
    pub max_hits: Option<u32>,
    /// With --query all or count, take only each shape's first hit
    #[arg(long, help_heading = QUERY)]
    pub per_shape: bool,
    /// With a fan and --query any, give each origin's number of hits and their weight
    #[arg(long, help_heading = QUERY)]
    pub sum: bool,

    /// auto takes whichever should be faster, and never a software adapter
    #[arg(long, help_heading = RUNNING, default_value = "auto")]
    backend: BackendName,
    /// Give the CPU's bits on any GPU; for --plane and --planes
    #[arg(long, help_heading = RUNNING)]
    pub exact: bool,
    /// Check every result on the CPU; a wrong one gives exit status 3
    #[arg(long, help_heading = RUNNING)]
    pub verify: bool,
    /// Add nx,ny,nz to each hit: the unit normal of its front face
    #[arg(long, help_heading = RUNNING)]
    pub normals: bool,
    /// A .csv or .npy table, a .ply point cloud, or .png with --pixels; - is CSV on standard output
    #[arg(short, long, help_heading = RUNNING, value_name = "FILE", default_value = "-")]
    pub output: PathBuf,
}

/// Parsed to both precisions, since f32 by way of f64 is rounded twice.
#[derive(Clone, Copy)]
struct PlaneFlag {
    rounded: Plane,
    normal: [f64; 3],
    distance: f64,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SortName {
    Distance,
    Draw,
}

#[derive(Clone, Copy, ValueEnum)]
enum BackendName {
    Auto,
    Gpu,
    Cpu,
}

impl Args {
    /// `--plane`, measured from `origin`.
    pub fn plane(&self, origin: Origin) -> Result<Option<Plane>, Failure> {
        let Some(PlaneFlag { rounded, normal, distance }) = self.plane else { return Ok(None) };
        let plane = if origin == Origin::ZERO { rounded } else { origin.plane(normal, distance) };
        if !plane.distance().is_finite() {
            return Err(Failure::bad_input(
                "--plane is too far from --origin for f32; give one near it",
            ));
        }
        Ok(Some(plane))
    }

    pub fn query_kind(&self) -> QueryKind {
        self.query.unwrap_or(QueryKind::Nearest)
    }

    pub fn question(&self) -> Question {
        match self.query_kind() {
            _ if self.inside.is_some() => Question::Inside,
            _ if self.sum => Question::Sum,
            QueryKind::Nearest => Question::Nearest { normals: self.normals },
            QueryKind::All => Question::All { normals: self.normals },
            QueryKind::Any => Question::Any,
            QueryKind::Count => Question::Count,
        }
    }

    pub fn query(&self) -> Query {
        let sort = match self.sort {
            None | Some(SortName::Distance) => Sort::Distance,
            Some(SortName::Draw) => Sort::Draw,
        };
        let query = Query::new()
            .with_sort(sort)
            .with_t_min(self.t_min.unwrap_or(0.0))
            .with_t_max(self.t_max.unwrap_or(f32::INFINITY))
            .with_mask(self.mask.unwrap_or(u32::MAX))
            .with_cull_back(self.cull_back)
            .with_touching(self.touching)
            .with_per_shape(self.per_shape);
        self.max_hits.map_or(query, |max_hits| query.with_max_hits(max_hits))
    }

    pub fn caster(&self) -> Result<Caster, Failure> {
        let backend = match self.backend {
            BackendName::Auto => Backend::Auto,
            BackendName::Gpu => Backend::Gpu,
            BackendName::Cpu => Backend::Cpu,
        };
        let precision = if self.exact { Precision::Exact } else { Precision::Fast };
        Ok(Caster::builder().backend(backend).precision(precision).build()?)
    }

    pub fn wants_picture(&self) -> bool {
        has_extension(&self.output, "png")
    }

    /// In .npy, a column's type follows only from the flags.
    pub fn wants_f64_points(&self, origin: Origin) -> bool {
        self.asks_for_an_origin() || (has_extension(&self.output, "ply") && origin != Origin::ZERO)
    }

    fn asks_for_an_origin(&self) -> bool {
        self.reading.origin.is_some_and(|origin| origin != OriginFlag::None)
    }

    pub fn writes_f32_points(&self) -> bool {
        has_extension(&self.output, "npy")
            && self.question().has_points()
            && !self.asks_for_an_origin()
    }
}

fn parse_plane(text: &str) -> Result<PlaneFlag, &'static str> {
    fn numbers<F: FromStr>(text: &str) -> Option<Vec<F>> {
        text.split(',').map(|it| it.trim().parse().ok()).collect()
    }
    match (numbers::<f32>(text).as_deref(), numbers::<f64>(text).as_deref()) {
        (Some(all), _) if !all.iter().all(|it| it.is_finite()) => {
            Err("every number must be finite")
        }
        (Some(&[x, y, z, d]), Some(&[nx, ny, nz, distance])) => {
            Ok(PlaneFlag { rounded: Plane::from_raw([x, y, z], d), normal: [nx, ny, nz], distance })
        }
        _ => Err("give four numbers with commas between them, such as 0,1,0,-2.5 for y = 2.5"),
    }
}

fn parse_column(text: &str) -> Result<FilterColumn, &'static str> {
    let name = text.trim().to_lowercase().replace('-', "_");
    let column = FilterColumn::named(&name);
    column.ok_or("give some of t_min, t_max, mask and ignore, with commas between them")
}

fn parse_distance(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|&t| t >= 0.0).ok_or("give a distance along the ray, 0 or more")
}

/// Takes negative numbers too, since Unity's `LayerMask` is signed and −1 is every layer.
fn parse_mask(text: &str) -> Result<u32, &'static str> {
    match text.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => u32::from_str_radix(digits, 16),
        Some(("0b" | "0B", digits)) => u32::from_str_radix(digits, 2),
        _ => text.parse().or_else(|_| text.parse().map(i32::cast_unsigned)),
    }
    .map_err(|_| "give a whole number of 32 bits, such as 5, 0x5 or 0b101")
}
