//! From rows of numbers to a world's rays, whether they come from a table or from JSON.

use std::fmt::Display;
use std::mem::{replace, take};

use super::filter::FilterColumn;
use crate::geometry::double::{self, Vector, narrow};
use crate::geometry::vector::max_abs;
use crate::named::Kind;
use crate::{Error, FanOrigin, Ray, RayFilter, Vectors, WorldCamera, WorldDirections, WorldRays};

/// What each row holds, before any filters.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum RowKind {
    /// `ox,oy,oz,dx,dy,dz`. Directions are normalised.
    Rays,
    /// `ax,ay,az,bx,by,bz`
    Segments,
    /// `x,y,z`
    Positions,
    /// `x,y` on this camera's screen.
    Points(Box<WorldCamera>),
    /// `ox,oy,oz`, and then perhaps a normal `nx,ny,nz` or a rotation `qx,qy,qz,qw` that turns these
    /// directions. Each origin casts along all of them.
    Origins(WorldDirections),
    /// `ox,oy,oz`, and then in every row or in none a normal `nx,ny,nz`, which may be zero. They are the
    /// origins of an [exposure](crate::ask::Exposure) to these directions.
    Sensors(WorldDirections),
}

impl RowKind {
    /// The origins of a fan, as this `question` reads them.
    pub fn of_fan(question: &Kind, directions: WorldDirections) -> Self {
        if question.has_sensors() { Self::Sensors(directions) } else { Self::Origins(directions) }
    }
}

/// Gathers rows into [`WorldRays`].
#[derive(Debug)]
pub struct RayRows {
    kind: RowKind,
    columns: Vec<FilterColumn>,
    shapes: usize,
    pub(super) is_single: bool,
    vectors: [Vec<Vector>; 2],
    turns: Vec<FanOrigin>,
    filters: Vec<RayFilter>,
}

struct Gathered(Vec<Vector>, bool);

impl Vectors for Gathered {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn vector(&self, row: usize) -> Vector {
        self.0[row]
    }

    fn is_single(&self) -> bool {
        self.1
    }

    fn as_double(&self) -> Option<&[Vector]> {
        Some(&self.0)
    }
}

impl RayRows {
    /// For rows that end with these `columns`, in a world whose ids are those below `shapes`.
    pub fn new(kind: RowKind, columns: Vec<FilterColumn>, shapes: usize) -> Self {
        let (is_single, vectors, turns, filters) = Default::default();
        Self { kind, columns, shapes, is_single, vectors, turns, filters }
    }

    /// Says that the numbers were float32, so that a cast can warn if they have lost digits.
    #[must_use]
    pub fn of_singles(self) -> Self {
        Self { is_single: true, ..self }
    }

    /// Adds a row.
    ///
    /// # Errors
    /// The cause and the remedy, if it has the wrong length or a value that cannot be used.
    #[inline]
    pub fn push(&mut self, row: &[f64]) -> Result<(), String> {
        let (own, filter) = row.split_at(row.len().saturating_sub(self.columns.len()));
        let wrong_width =
            |wanted: &dyn Display| Err(format!("it has {} numbers; give {wanted}", row.len()));
        let ([first, second], unturned) = (&mut self.vectors, FanOrigin::at([0.0; 3]));
        match (&self.kind, own) {
            (RowKind::Rays | RowKind::Segments, &[x, y, z, a, b, c]) => {
                first.push([x, y, z]);
                second.push([a, b, c]);
            }
            (RowKind::Rays | RowKind::Segments, _) => {
                return wrong_width(&(6 + self.columns.len()));
            }
            (RowKind::Positions, &[x, y, z]) => first.push([x, y, z]),
            (RowKind::Positions, _) => return wrong_width(&(3 + self.columns.len())),
            (RowKind::Points(_), &[x, y]) => first.push([x, y, 0.0]),
            (RowKind::Points(_), _) => return wrong_width(&(2 + self.columns.len())),
            (RowKind::Origins(_), &[x, y, z, ref turn @ ..]) if matches!(turn.len(), 0 | 3 | 4) => {
                let turned = match *turn {
                    [a, b, c] => Some((unturned.with_normal(tamed([a, b, c])), "nx,ny,nz")),
                    [a, b, c, d] => Some((
                        unturned.with_rotation([a, b, c, d].map(|it| it as f32)),
                        "qx,qy,qz,qw",
                    )),
                    _ => None,
                };
                if let Some((turned, names)) = turned {
                    self.turns.resize(first.len(), unturned);
                    self.turns.push(turned.map_err(|error| match error {
                        Error::Invalid { field, problem, .. } => {
                            format!("the {field} {names} {problem}")
                        }
                        other => other.to_string(),
                    })?);
                }
                first.push([x, y, z]);
            }
            (RowKind::Sensors(_), &[x, y, z]) if self.turns.is_empty() => first.push([x, y, z]),
            (RowKind::Sensors(_), &[x, y, z, a, b, c]) if self.turns.len() == first.len() => {
                self.turns.push(unturned.facing(tamed([a, b, c])));
                first.push([x, y, z]);
            }
            (RowKind::Sensors(_), _) => {
                return wrong_width(&"3 in every row, or 6 with a normal, and then any filters");
            }
            (RowKind::Origins(_), _) => {
                return wrong_width(
                    &"3, or 6 with a normal, or 7 with a rotation, and then any filters",
                );
            }
        }
        if !filter.is_empty() {
            let narrowed =
                |it, (column, &value): (&FilterColumn, &f64)| column.set(it, value, self.shapes);
            self.filters
                .push(self.columns.iter().zip(filter).try_fold(RayFilter::new(), narrowed)?);
        }
        Ok(())
    }

    /// The memory that the rows take, and that their rays will when they are cast.
    pub fn bytes(&self) -> usize {
        let rounded = if matches!(self.kind, RowKind::Origins(_) | RowKind::Sensors(_)) {
            size_of::<FanOrigin>()
        } else {
            size_of::<Ray>()
        };
        let given = self.vectors.iter().map(|it| size_of_val(&it[..])).sum::<usize>();
        given
            + rounded * self.vectors[0].len()
            + size_of_val(&self.turns[..])
            + 2 * size_of_val(&self.filters[..])
    }

    /// The rays of the rows so far, which it then forgets.
    ///
    /// # Errors
    /// If a fan has too many rays to number.
    pub fn take(&mut self) -> Result<WorldRays<'static>, Error> {
        // The next block is most likely as long.
        let next = self.vectors.each_ref().map(|it| Vec::with_capacity(it.len()));
        let [first, second] =
            replace(&mut self.vectors, next).map(|it| Gathered(it, self.is_single));
        let rays = match &self.kind {
            RowKind::Rays => WorldRays::new(first, second)?,
            RowKind::Segments => WorldRays::segments(first, second)?,
            RowKind::Positions => WorldRays::positions(first),
            RowKind::Points(camera) => WorldRays::points(camera, first),
            RowKind::Origins(directions) | RowKind::Sensors(directions) => {
                let len = if self.turns.is_empty() { 0 } else { first.count() };
                self.turns.resize(len, FanOrigin::at([0.0; 3]));
                WorldRays::fan(first, take(&mut self.turns), directions)?
            }
        };
        if self.columns.is_empty() { Ok(rays) } else { rays.with_filters(take(&mut self.filters)) }
    }
}

/// A direction in f32, even if f32 cannot hold its length.
fn tamed(direction: Vector) -> [f32; 3] {
    let (rounded, unit) = (narrow(direction), double::unit(direction));
    let fits = max_abs(rounded).is_normal();
    if fits || unit == [0.0; 3] { rounded } else { narrow(unit) }
}

/// A direction with a weight of 1, or with one of its own.
///
/// # Errors
/// The cause and the remedy, for any other row.
pub fn weighted_direction(row: &[f64]) -> Result<([f64; 3], f32), String> {
    match *row {
        [x, y, z] => Ok(([x, y, z], 1.0)),
        [x, y, z, weight] if (weight as f32).is_finite() => Ok(([x, y, z], weight as f32)),
        [_, _, _, weight] => {
            Err(format!("the weight is {weight:?}; give a finite number that f32 can hold"))
        }
        _ => Err(format!("it has {} numbers; give 3, or 4 with a weight", row.len())),
    }
}
