//! Questions by name, with their settings as text and their answers as typed columns. The command,
//! the server, Python, C and JavaScript are built on this, and so can any other binding be.
//!
//! ```
//! use planecast::named::{Cell, Points, Spec};
//! use planecast::{Caster, Collider, Placement, Runner, World, WorldRays, WorldShape};
//!
//! let mut world = World::new();
//! world.add(WorldShape::new(Collider::Sphere { radius: 1.0 }, Placement::IDENTITY))?;
//!
//! let mut spec = Spec::new("count")?;
//! spec.set("t_max", "5")?;
//! let rays = WorldRays::new([[0.0, 0.0, 5.0]], [[0.0, 0.0, -1.0]])?;
//! let answers = pollster::block_on(spec.cast(&world, Runner::Caster(&Caster::new()?), rays, None))?;
//!
//! let columns = answers.columns(0..answers.len(), 0, Points::Double);
//! assert_eq!((columns[1].names, columns[1].cell(0, 0)), (&["count"][..], Some(Cell::Whole(1))));
//! # Ok::<(), planecast::Error>(())
//! ```

// Each module imports only from those above it.
mod column;
mod needs;
mod points;
mod strided;
mod text;

mod answers;

mod kinds;

mod settings;

mod fan;
mod outputs;

mod workers;

mod shared;

pub use answers::{Answers, Field, plane_fields};
pub use column::{Cell, Column};
pub use kinds::{KINDS, Kind};
pub use needs::{heightfield_bytes, mesh_bytes};
pub use outputs::{Filled, Outputs};
pub use points::Points;
pub use settings::{SETTINGS, Setting, Spec};
pub use shared::SharedWorld;
pub use strided::Strided;
pub use text::{doubt_of_report, doubt_of_single, parse_numbers, parse_switch};
pub use workers::Workers;

pub use crate::job::{Input, Scalar};
