//! Finds the wanted columns in the records of a structured array.

use super::header::{Dtype, Field};
use super::scalar::{Scalar, field_size};
use crate::io::error::Problem;
use crate::io::table::columns::{Columns, Wanted, find_columns, is_label_of};
use crate::io::text::excerpt;

const MAX_RECORD_BYTES: usize = 4 << 20;

/// The names of a field that may stand for columns, and those columns.
const VECTORS: [(&[&str], Columns); 9] = [
    (&["origin", "origins", "o"], &["ox", "oy", "oz"]),
    (&["direction", "directions", "dir", "d"], &["dx", "dy", "dz"]),
    (&["normal", "normals", "n"], &["nx", "ny", "nz"]),
    (&["distance"], &["d"]),
    (&["rotation", "quaternion", "q"], &["qx", "qy", "qz", "qw"]),
    (&["start", "a"], &["ax", "ay", "az"]),
    (&["end", "b"], &["bx", "by", "bz"]),
    (&["point", "points", "position", "xyz"], &["x", "y", "z"]),
    (&["point", "points", "position", "xy"], &["x", "y"]),
];

pub struct Record {
    pub size: usize,
    pub names: Vec<&'static str>,
    /// The offset and the type of each wanted column.
    pub columns: Vec<(usize, Scalar)>,
}

/// A field, or one value of a subarray, under the label that it is found by.
#[derive(Clone, Copy)]
struct Slot<'a> {
    label: &'a [u8],
    offset: usize,
    dtype: &'a Dtype,
    count: usize,
}

impl Record {
    pub fn new(fields: &[Field], wanted: &Wanted) -> Result<Self, Problem> {
        let (mut slots, mut size) = (Vec::new(), 0_usize);
        for field @ Field { name, dtype, count } in fields {
            slots.push(Slot { label: name.as_bytes(), offset: size, dtype, count: *count });
            size = size.saturating_add(size_of_field(field)?);
        }
        if size > MAX_RECORD_BYTES {
            let problem = format!("a record has {size} bytes; the limit is 4 MiB");
            return Err(Problem::too_large(problem));
        }

        let vectors = VECTORS.iter().filter(|(_, parts)| parts.iter().all(|it| wanted.knows(it)));
        for &(names, parts) in vectors.clone() {
            // Beside the columns' own names, their alias is some other field.
            let has_base = slots.iter().any(|slot| is_named(slot, wanted.base));
            if !(has_base && wanted.alias.contains(&parts[0])) {
                spread(&mut slots, names, parts)?;
            }
        }
        let labels: Vec<_> = slots.iter().map(|slot| slot.label).collect();
        let names = wanted.by_name(&labels)?;
        let places = find_columns(&names, &labels).map_err(|problem| {
            let mut names: Vec<_> = vectors.map(|(names, _)| names[0]).collect();
            names.dedup();
            format!("{problem} (or fields that hold them together: {})", names.join(", "))
        })?;
        let column = |place: usize| Ok((slots[place].offset, slots[place].scalar(1)?));
        let columns = places.into_iter().map(column).collect::<Result<_, String>>()?;
        Ok(Self { size, names, columns })
    }
}

fn is_named(slot: &Slot<'_>, names: &[&str]) -> bool {
    names.iter().any(|name| is_label_of(slot.label, name))
}

/// Adds a slot for each of `parts` from any field with one of `names`, unless they are fields.
fn spread(slots: &mut Vec<Slot<'_>>, names: &[&str], parts: Columns) -> Result<(), String> {
    if slots.iter().any(|slot| is_named(slot, parts)) {
        return Ok(());
    }
    // A lone number named `n` or `d` is some other column.
    let is_vector =
        |slot: &Slot<'_>| is_named(slot, names) && (slot.count > 1) == (parts.len() > 1);
    let vector = match slots.iter().copied().filter(is_vector).collect::<Vec<_>>()[..] {
        [] => return Ok(()),
        [only] => only,
        [first, second, ..] => {
            let (first, second, parts) =
                (excerpt(first.label), excerpt(second.label), parts.join(","));
            return Err(format!(
                "the fields {first} and {second} could both be {parts}; rename one"
            ));
        }
    };
    let size = vector.scalar(parts.len())?.size();
    slots.extend(parts.iter().enumerate().map(|(index, part)| {
        let offset = vector.offset + index * size;
        Slot { label: part.as_bytes(), offset, count: 1, ..vector }
    }));
    Ok(())
}

impl Slot<'_> {
    /// The type of its values, of which it must have `count`.
    fn scalar(&self, count: usize) -> Result<Scalar, String> {
        let name = excerpt(self.label);
        match self.dtype {
            Dtype::Plain(code) if self.count == count => {
                Scalar::from_code(code).map_err(|problem| format!("in the field {name}, {problem}"))
            }
            Dtype::Plain(_) => {
                Err(format!("the field {name} holds {} values; give it {count}", self.count))
            }
            Dtype::Structured(_) => {
                Err(format!("the field {name} has fields of its own; make it a number"))
            }
        }
    }
}

fn size_of_field(field: &Field) -> Result<usize, String> {
    let one = match &field.dtype {
        Dtype::Plain(code) => field_size(code)?,
        Dtype::Structured(fields) => fields.iter().try_fold(0_usize, |sum, field| {
            size_of_field(field).map(|it| sum.saturating_add(it))
        })?,
    };
    Ok(one.saturating_mul(field.count))
}
