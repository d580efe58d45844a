//! Reads models, scenes, cameras and tables, from files or any [`Read`](std::io::Read), and writes
//! tables of results.
//!
//! An [`Input`] is some bytes with a name, and a [`Reader`] turns it into the crate's types.
//! Nothing here prints, and no file is opened unless the caller asks for it. `docs/guide/models.md`
//! and `docs/reference/files.md` describe the formats.
//!
//! ```
//! use planecast::io::{Input, Reader, RowKind};
//! use planecast::{Caster, ask};
//!
//! let level = r#"{"shapes": [{"type": "plane", "normal": [0, 1, 0], "distance": 0}]}"#;
//! let table = "ox,oy,oz,dx,dy,dz\n0,2,0,0,-1,0\n";
//!
//! let reader = Reader::new();
//! let world = reader.world(Input::new("level.json", level.as_bytes()))?;
//! let mut rays = reader.world_rays(Input::new("rays.csv", table.as_bytes()), RowKind::Rays, None)?;
//!
//! let hits = world.cast(&Caster::new()?, ask::Nearest::new(), rays.read(usize::MAX)?)?;
//! assert_eq!(hits.hits()[0].t(), 2.0);
//!
//! let error = reader.model(Input::new("part.obj", &b"v 0 0 0\nv 1 one 0\n"[..])).unwrap_err();
//! assert_eq!((error.file(), error.line()), ("part.obj", Some(2)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Each module imports only from those above it.
mod error;
mod file;
mod warning;

mod input;

mod folder;
mod memory;
mod scalar;
mod stream;
mod text;

mod foreign;

mod json;
mod raster;
mod table;

mod terrain;

mod model;

mod camera;
mod resolver;
mod scene;

mod reader;

mod results;

#[cfg(test)]
mod testing;

pub use error::{Error, ErrorKind, printable, printable_json};
pub use file::{is_regular_file, open_file};
pub use input::Input;
pub use model::Model;
pub use reader::Reader;
pub use results::TableWriter;
pub use scene::{SceneFile, WorldFile};
pub use table::{FilterColumn, RayRows, RayTable, RowKind, Table, weighted_direction};
pub use warning::Warning;
