//! One row of an element, from a line of text or from bytes.

use std::io::{self, Read};

use super::header::{Element, Property};
use crate::geometry::double::Vector;
use crate::io::error::Problem;
use crate::io::memory::reserve;
use crate::io::scalar::Scalar;
use crate::io::text::{excerpt, parse_number, words};

/// What is made of a property.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Axis(usize),
    Corners,
    Ignored,
}

/// Its buffers are reused.
#[derive(Default)]
pub struct Row {
    pub position: Vector,
    pub corners: Vec<f64>,
}

pub enum Fault {
    Io(io::Error),
    Mismatch(Problem),
}

impl Row {
    /// A number keeps its digits whatever its type, since map coordinates are often declared as
    /// `float` and printed in full.
    pub fn parse(&mut self, line: &[u8], element: &Element, roles: &[Role]) -> Result<(), Problem> {
        let mut words = words(line);
        self.fill(element, roles, |property, _| {
            let word = words.next().ok_or_else(|| mismatch(property, "lacks a value"))?;
            parse_number(word)
                .ok_or_else(|| mismatch(property, &format!("holds {}", excerpt(word))))
        })?;
        match words.take_while(|word| !word.starts_with(b"#")).count() {
            0 => Ok(()),
            extra => Err(format!(
                "the row does not match the header: it has {extra} too many values; declare or remove them"
            )
            .into()),
        }
    }

    #[inline]
    pub fn read(
        &mut self,
        input: &mut impl Read,
        is_big_endian: bool,
        element: &Element,
        roles: &[Role],
    ) -> Result<(), Fault> {
        self.fill(element, roles, |_, scalar| scalar.read(input, is_big_endian).map_err(Fault::Io))
    }

    #[inline]
    fn fill<E: From<Problem>>(
        &mut self,
        element: &Element,
        roles: &[Role],
        mut next: impl FnMut(&Property, Scalar) -> Result<f64, E>,
    ) -> Result<(), E> {
        self.corners.clear();
        for (property, &role) in element.properties.iter().zip(roles) {
            let first = next(property, property.length.unwrap_or(property.scalar))?;
            if let Role::Axis(axis) = role {
                self.position[axis] = first;
            } else if property.length.is_some() {
                if f64::from(first as u32) != first {
                    return Err(mismatch(property, &format!("has a length of {first}")).into());
                }
                for _ in 0..first as u32 {
                    let item = next(property, property.scalar)?;
                    if role == Role::Corners {
                        reserve(&mut self.corners, 1)?;
                        self.corners.push(item);
                    }
                }
            }
        }
        Ok(())
    }
}

fn mismatch(property: &Property, how: &str) -> Problem {
    let name = excerpt(property.name.as_bytes());
    format!("the row does not match the header: {name} {how}").into()
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        Self::Mismatch(problem)
    }
}
