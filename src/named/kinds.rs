//! The table of questions that every front end is made from.

use std::marker::PhantomData;

use futures::future::BoxFuture;

use super::answers::{Body, CLOSEST_FIELDS, Field, HIT_FIELDS, OVERLAP_FIELDS};
use super::points::Points;
use crate::engine::Cast;
use crate::error::Result;
use crate::job::{self, Input, PerRay, Scalar};
use crate::scene::{Hit, Sum};
use crate::world::WorldQuestion;
use crate::world::cast::Trip;

/// Every question that has a name. A [sum](super::SETTINGS) is `any` with a setting.
pub static KINDS: &[Kind] = &[
    NEAREST,
    PerRayKind::<job::Any>::KIND,
    ALL,
    PerRayKind::<job::Count>::KIND,
    PerRayKind::<job::queries::Ranges>::KIND,
    PerRayKind::<job::Inside>::KIND,
    CLOSEST,
    PerRayKind::<job::Distances>::KIND,
    OVERLAPS,
    EXPOSURE,
];

/// A question, as front ends know it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Kind {
    /// In a flag, a route or a call.
    pub name: &'static str,
    /// What it answers, in a line.
    pub help: &'static str,
    /// What it is asked about.
    pub input: Input,
    /// The columns of its table, without normals.
    pub fields: &'static [Field],
    /// The bytes of a row's record.
    pub stride: usize,
    /// Whether a ray has a row for each of its hits, and not just one.
    pub lists_hits: bool,
    /// Those that it takes, beyond the usual ones for its input.
    pub(super) own_settings: &'static [&'static str],
    pub(super) cast: Caster,
}

type Caster = for<'a, 'w> fn(
    Trip<'a, 'w>,
    Option<&'a mut [u8]>,
    &'w &'a (),
) -> BoxFuture<'w, Result<Cast<Body<'a>>>>;

/// The last argument tells a pointer's type that the rays outlive the trip.
fn cast<'a, 'w, Q>(
    trip: Trip<'a, 'w>,
    lent: Option<&'a mut [u8]>,
    _: &'w &'a (),
) -> BoxFuture<'w, Result<Cast<Body<'a>>>>
where
    Q: WorldQuestion,
    for<'b> Q::InWorld<'b>: Into<Body<'b>>,
{
    boxed(trip.make::<Q>(lent))
}

fn boxed<'a, 'w, T: Into<Body<'a>>>(
    cast: impl Future<Output = Result<Cast<T>>> + Send + 'w,
) -> BoxFuture<'w, Result<Cast<Body<'a>>>> {
    Box::pin(async move {
        let Cast { results, run } = cast.await?;
        Ok(Cast { results: results.into(), run })
    })
}

const NEAREST: Kind = Kind {
    name: "nearest",
    help: "Each ray's first hit",
    input: Input::Rays,
    fields: HIT_FIELDS,
    stride: size_of::<Hit>(),
    lists_hits: false,
    own_settings: &["normals", "radius"],
    cast: cast::<job::Nearest>,
};

const ALL: Kind = Kind {
    name: "all",
    help: "Every hit of each ray",
    lists_hits: true,
    own_settings: &["max_hits", "per_shape", "normals"],
    cast: cast::<job::All>,
    ..NEAREST
};

const CLOSEST: Kind = Kind {
    name: "closest",
    help: "The closest point of any surface to each",
    input: Input::Positions,
    fields: CLOSEST_FIELDS,
    own_settings: &["max_distance", "signed", "normals"],
    cast: cast::<job::Closest>,
    ..NEAREST
};

const OVERLAPS: Kind = Kind {
    name: "overlaps",
    help: "Every shape within a radius of each, nearest first",
    input: Input::Positions,
    fields: OVERLAP_FIELDS,
    own_settings: &["radius", "max_hits"],
    cast: cast::<job::Overlaps>,
    ..ALL
};

const EXPOSURE: Kind = Kind {
    name: "exposure",
    help: "The light that reaches each origin of a fan: weight × facing × transmitted, summed",
    input: Input::Fan,
    fields: &[Field::number(&["origin"]), Field::of_record(&["exposure"], Scalar::F32, 0)],
    stride: size_of::<f32>(),
    lists_hits: false,
    own_settings: &["cosine"],
    cast: |trip, lent, _| boxed(trip.make_exposure(lent)),
};

pub static SIGNED_DISTANCES: Kind = PerRayKind::<job::SignedDistances>::KIND;

pub static SIGNED_CLOSEST: Kind =
    Kind { cast: |trip, lent, _| boxed(trip.make_signed(lent)), ..CLOSEST };

pub static SUMS: Kind = Kind {
    input: Input::Fan,
    fields: &[
        Field::number(&["origin"]),
        Field::of_record(&["hits"], Scalar::U32, 0),
        Field::of_record(&["weight"], Scalar::F32, size_of::<u32>()),
    ],
    stride: size_of::<Sum>(),
    cast: cast::<job::Sums>,
    ..PerRayKind::<job::Any>::KIND
};

struct PerRayKind<Q>(PhantomData<Q>);

impl<Q: PerRay> PerRayKind<Q> {
    const KIND: Kind = Kind {
        name: Q::NAME,
        help: Q::HELP,
        input: Q::INPUT,
        fields: &[
            Field::number(if matches!(Q::INPUT, Input::Positions) { &["point"] } else { &["ray"] }),
            Field::of_record(&[Q::COLUMN], Q::SCALAR, 0),
        ],
        stride: size_of::<Q::Value>(),
        lists_hits: false,
        own_settings: Q::SETTINGS,
        cast: cast::<Q>,
    };
}

impl Kind {
    /// Whether its rows are hits, which have points and normals.
    pub fn has_hits(&self) -> bool {
        self.own_settings.contains(&"normals")
    }

    /// Whether its origins' normals say which way they face, and turn no direction.
    pub fn has_sensors(&self) -> bool {
        self.own_settings.contains(&"cosine")
    }

    /// The type of its one column, if each record is a single number.
    pub fn scalar(&self) -> Option<Scalar> {
        if let [_, only] = self.fields { Some(only.scalar(Points::Single)) } else { None }
    }

    /// Its records in words, for people to read.
    pub fn layout(&self) -> String {
        let owner = self.fields[0].names[0];
        match self.scalar() {
            Some(Scalar::Flag) => format!("a u8 for each {owner}"),
            Some(Scalar::F32) => format!("an f32 for each {owner}"),
            Some(_) => format!("a u32 for each {owner}"),
            None if self.lists_hits => {
                format!(
                    "a u32 for each {owner}, which is its number of hits, and then all the hits"
                )
            }
            None if self.input == Input::Fan => format!("a u32 and an f32 for each {owner}"),
            None => format!("a hit for each {owner}"),
        }
    }
}
