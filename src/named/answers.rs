//! The answers to any question, as a table.

use std::fmt;
use std::ops::Range;

use bytemuck::{NoUninit, cast_slice};

use super::column::Column;
use super::points::{self, Points};
use crate::blocks::{TASK, map_indices};
use crate::engine::{Cast, Run};
use crate::error::Result;
use crate::job::Scalar;
use crate::scene::Hit;
use crate::world::cast::PlaneHits;
use crate::world::{PlaneCast, Runner, Values, WorldHits, WorldRays};

/// One [`Column`] of a question's table.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// The names of its cells.
    pub names: &'static [&'static str],
    scalar: Scalar,
    source: Source,
}

#[derive(Clone, Copy, Debug)]
enum Source {
    /// That of the row's ray, point or origin.
    Number,
    /// The bytes of a record from this one on.
    Record(usize),
    IsHit,
    T,
    Point,
    Shape,
    Primitive,
    Uv,
    Front,
    Normal,
}

impl Field {
    pub(super) const fn number(names: &'static [&'static str]) -> Self {
        Self { names, scalar: Scalar::U64, source: Source::Number }
    }

    pub(super) const fn of_record(
        names: &'static [&'static str],
        scalar: Scalar,
        offset: usize,
    ) -> Self {
        Self { names, scalar, source: Source::Record(offset) }
    }

    /// The type of its cells. [`Points::Text`] may give narrower ones.
    pub fn scalar(&self, points: Points) -> Scalar {
        match (self.source, points) {
            (Source::Point, Points::Single) => Scalar::F32,
            _ => self.scalar,
        }
    }
}

const RAY: Field = Field::number(&["ray"]);
const HIT: Field = Field { names: &["hit"], scalar: Scalar::Flag, source: Source::IsHit };
const T: Field = Field { names: &["t"], scalar: Scalar::F32, source: Source::T };
const POINT: Field = Field { names: points::NAMES, scalar: Scalar::F64, source: Source::Point };
const SHAPE: Field = Field { names: &["shape"], scalar: Scalar::U32, source: Source::Shape };
const PRIMITIVE: Field =
    Field { names: &["primitive"], scalar: Scalar::U32, source: Source::Primitive };
const POINT_NUMBER: Field = Field::number(&["point"]);
const DISTANCE: Field = Field { names: &["distance"], ..T };
pub const CLOSEST_FIELDS: &[Field] = &[POINT_NUMBER, HIT, DISTANCE, POINT, SHAPE, PRIMITIVE];
pub const OVERLAP_FIELDS: &[Field] = &[POINT_NUMBER, SHAPE, DISTANCE];
pub const NORMAL: Field =
    Field { names: &["nx", "ny", "nz"], scalar: Scalar::F32, source: Source::Normal };
pub const HIT_FIELDS: &[Field] = &[
    RAY,
    HIT,
    T,
    POINT,
    SHAPE,
    PRIMITIVE,
    Field { names: &["u", "v"], scalar: Scalar::F32, source: Source::Uv },
    Field { names: &["front"], scalar: Scalar::Flag, source: Source::Front },
];

/// The table of a [`PlaneCast`]. Its `t` is Unity's `enter`, which a miss has too.
pub fn plane_fields(normals: bool) -> Vec<Field> {
    [RAY, HIT, T, POINT].into_iter().chain(normals.then_some(NORMAL)).collect()
}

/// What a cast by name gives: the engine's own records, and a table that is made from them on demand.
pub struct Answers<'a> {
    pub(super) fields: Vec<Field>,
    pub(super) body: Body<'a>,
    pub(super) run: Run,
    pub(super) doubt: Option<String>,
}

pub enum Body<'a> {
    /// With the bytes of each.
    Records(Box<dyn AsRef<[u8]> + Send + Sync + 'a>, usize),
    Hits(WorldHits<'a>),
    Plane(PlaneHits<'a>),
}

impl<T: NoUninit> AsRef<[u8]> for Values<'_, T> {
    fn as_ref(&self) -> &[u8] {
        cast_slice(self)
    }
}

impl<'a, T: NoUninit + Send + Sync> From<Values<'a, T>> for Body<'a> {
    fn from(values: Values<'a, T>) -> Self {
        Self::Records(Box::new(values), size_of::<T>())
    }
}

impl<'a> From<WorldHits<'a>> for Body<'a> {
    fn from(hits: WorldHits<'a>) -> Self {
        Self::Hits(hits)
    }
}

impl<'a> PlaneCast<'a> {
    /// Casts the rays, as [`Spec::cast`](super::Spec::cast) does in a world. `out` holds an f32 for each.
    ///
    /// # Errors
    /// See [`Caster`](crate::Caster).
    pub async fn run(
        self,
        runner: Runner<'_>,
        rays: WorldRays<'a>,
        (normals, verify): (bool, bool),
        out: Option<&'a mut [u8]>,
    ) -> Result<Answers<'a>> {
        let doubt = self.doubt(&rays);
        let Cast { results, run } = self.make((runner, verify), rays, out).await?;
        Ok(Answers { fields: plane_fields(normals), body: Body::Plane(results), run, doubt })
    }
}

impl<'a> Answers<'a> {
    /// What ran where. With `verify` it has a report, in which a ray counts once for each site that it met.
    pub fn run(&self) -> &Run {
        &self.run
    }

    /// A warning for the user: see [`World::doubt`](crate::World::doubt).
    pub fn doubt(&self) -> Option<&str> {
        self.doubt.as_deref()
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        match &self.body {
            Body::Records(_, stride) => self.records().len() / stride,
            Body::Hits(hits) => hits.hits().len(),
            Body::Plane(hits) => hits.enter.len(),
        }
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A record for each row, as [`Kind::layout`](super::Kind::layout) describes it.
    pub fn records(&self) -> &[u8] {
        match &self.body {
            Body::Records(records, _) => (**records).as_ref(),
            Body::Hits(hits) => cast_slice(hits.hits()),
            Body::Plane(hits) => cast_slice(&hits.enter),
        }
    }

    /// The hits, if the rows are hits in a world.
    pub fn hits(&self) -> Option<&WorldHits<'a>> {
        if let Body::Hits(hits) = &self.body { Some(hits) } else { None }
    }

    /// The same, to change.
    pub fn hits_mut(&mut self) -> Option<&mut WorldHits<'a>> {
        if let Body::Hits(hits) = &mut self.body { Some(hits) } else { None }
    }

    /// The columns of its table.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// Every [column](Self::column) of some rows.
    pub fn columns(&self, rows: Range<usize>, first: u64, points: Points) -> Vec<Column> {
        self.fields.iter().map(|field| self.column(field, rows.clone(), first, points)).collect()
    }

    /// Some rows of one of its [fields](Self::fields). Rays, points or origins are numbered from `first`.
    ///
    /// # Panics
    /// Past the last row.
    pub fn column(&self, field: &Field, rows: Range<usize>, first: u64, points: Points) -> Column {
        macro_rules! column {
            ($row:ident => $cells:expr) => {{
                let cells = |$row: usize| $cells;
                Column::new(
                    field.names,
                    field.scalar,
                    map_indices(rows.len(), TASK, |at| cells(rows.start + at)),
                )
            }};
        }
        let hit = |row: usize| self.hits().map(|it| it.hits()[row]).filter(Hit::is_hit);
        let arrivals = self.hits().map(WorldHits::arrivals);
        // Adding zero turns −0 into 0.
        let normal = |it: Option<[f32; 3]>| it.map_or([f32::NAN; 3], |it| it.map(|x| x + 0.0));
        let mut column = match (field.source, &self.body) {
            (Source::Number, _) => {
                return column!(row => first + arrivals.map_or(row, |it| it.ray(row)) as u64);
            }
            (Source::Record(offset), _) => {
                let (stride, size) =
                    (self.records().len() / self.len().max(1), field.scalar.size());
                let cells = rows.flat_map(|row| &self.records()[row * stride + offset..][..size]);
                return Column::new(field.names, field.scalar, cells.copied().collect());
            }
            (Source::T, Body::Plane(hits)) => return column!(row => hits.enter[row]),
            (Source::IsHit, Body::Plane(hits)) => return column!(row => hits.is_hit(row)),
            (Source::Point, Body::Plane(hits)) => {
                points.column(rows.len(), |at| hits.measured_point(rows.start + at))
            }
            (Source::Normal, Body::Plane(hits)) => column!(row => normal(hits.normal(row))),
            (Source::IsHit, _) => return column!(row => hit(row).is_some()),
            (Source::T, _) => column!(row => hit(row).map_or(f32::NAN, |it| it.t)),
            (Source::Point, _) => {
                let point = |row| {
                    let hit = hit(row)?;
                    self.hits()?.world().measured_point(&arrivals?.get(row, &hit), &hit)
                };
                points.column(rows.len(), |at| point(rows.start + at))
            }
            (Source::Shape, _) => column!(row => hit(row).map_or(u32::MAX, |it| it.shape)),
            (Source::Primitive, _) => column!(row => hit(row).map_or(u32::MAX, |it| it.primitive)),
            (Source::Uv, _) => column!(row => hit(row).map_or([f32::NAN; 2], |it| it.uv())),
            (Source::Front, _) => {
                column!(row => hit(row).map_or(u8::MAX, |it| it.is_front().into()))
            }
            (Source::Normal, _) => {
                column!(row => normal(self.hits().and_then(|it| it.normal(row))))
            }
        };
        column.gaps = match &self.body {
            Body::Plane(hits) => rows.map(|row| !hits.is_hit(row)).collect(),
            _ => rows.map(|row| hit(row).is_none()).collect(),
        };
        column
    }
}

impl fmt::Debug for Answers<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Answers").field("rows", &self.len()).finish_non_exhaustive()
    }
}
