//! Questions with one number for each ray. A world and every front end serve them with no more code.

use bytemuck::{CheckedBitPattern, NoUninit};

use super::Question;
use super::answers::Answer;
use crate::scene::Hit;

/// The type of a column's cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// A byte that is 0 or 1.
    Flag,
    /// An id or a count.
    U32,
    /// The number of a row.
    U64,
    /// A measure.
    F32,
    /// A coordinate.
    F64,
}

/// An answer that can lie in a caller's bytes.
pub trait Record: Answer + NoUninit + CheckedBitPattern {}

impl<T: Answer + NoUninit + CheckedBitPattern> Record for T {}

pub trait PerRay:
    Question<Answers = [<Self as PerRay>::Value], Output = Vec<<Self as PerRay>::Value>>
{
    type Value: Record;

    /// What front ends call it, and how they describe it.
    const NAME: &str;
    const HELP: &str;
    /// Its column of a table.
    const COLUMN: &str;
    const SCALAR: Scalar;
    /// The [settings](crate::named::SETTINGS) that it takes, beyond those of every question.
    const SETTINGS: &[&str] = &[];

    /// The answer of a ray that meets nothing.
    const NOTHING: Self::Value;
    /// For a query that is `per_shape`, the answer that a ray's list of hits gives. Merging would
    /// take a shape twice if it lies in two sites.
    const OF_LIST: Option<OfList<Self::Value>> = None;

    /// The answer in two sites together. The second was `found` by a ray that began `slide` further on.
    fn merge(kept: Self::Value, found: Self::Value, slide: f64) -> Self::Value;

    /// For a question about distance, how near another site must be to change this answer.
    fn reach(_: Self::Value) -> f32 {
        f32::INFINITY
    }
}

type OfList<T> = fn(&[Hit]) -> T;
