//! Takes a binary element's rows from serde one at a time, into buffers that are reused.

use std::fmt;

use serde::Deserializer;
use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::geometry::double::Vector;
use crate::io::error::Problem;

/// What is made of a property.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Axis(usize),
    Corners,
    Ignored,
}

#[derive(Default)]
pub(super) struct Row {
    pub position: Vector,
    /// As f64, which holds each of PLY's types exactly.
    pub corners: Vec<f64>,
}

/// Passes each row, with its number, to `take`.
pub(super) struct Rows<'a, F> {
    pub roles: &'a [Role],
    pub take: F,
    /// How many were taken.
    pub count: u64,
    /// Why `take` refused one. serde's errors carry only text.
    pub refusal: Option<Problem>,
}

struct Properties<'a>(&'a [Role], &'a mut Row);

struct List<'a>(&'a mut Vec<f64>);

impl<'de, F: FnMut(&Row, u64) -> Result<(), Problem>> DeserializeSeed<'de> for &mut Rows<'_, F> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, rows: D) -> Result<(), D::Error> {
        // Rows of nothing take no bytes, so a header could claim them without end.
        if self.roles.is_empty() { Ok(()) } else { rows.deserialize_seq(self) }
    }
}

impl<'de, F: FnMut(&Row, u64) -> Result<(), Problem>> Visitor<'de> for &mut Rows<'_, F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("rows")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> Result<(), A::Error> {
        let mut row = Row::default();
        while rows.next_element_seed(Properties(self.roles, &mut row))?.is_some() {
            if let Err(problem) = (self.take)(&row, self.count) {
                self.refusal = Some(problem);
                return Err(A::Error::custom("refused"));
            }
            self.count += 1;
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Properties<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, row: D) -> Result<(), D::Error> {
        row.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Properties<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("properties")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut properties: A) -> Result<(), A::Error> {
        let Self(roles, row) = self;
        for role in roles {
            properties.next_key::<IgnoredAny>()?;
            match *role {
                Role::Axis(axis) => row.position[axis] = properties.next_value()?,
                Role::Corners => properties.next_value_seed(List(&mut row.corners))?,
                Role::Ignored => drop(properties.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for List<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, list: D) -> Result<(), D::Error> {
        list.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for List<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.0.clear();
        while let Some(item) = items.next_element()? {
            self.0.push(item);
        }
        Ok(())
    }
}
