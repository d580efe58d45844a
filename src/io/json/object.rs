//! The keys of one JSON object.

use std::borrow::Cow;
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::Document;
use super::value::{FromJson, Mismatch};
use crate::io::error::{Error, Problem};
use crate::io::text::excerpt;

/// An object whose values are not yet parsed.
pub struct Object<'a> {
    document: &'a Document,
    /// What messages call it, such as `shape 3`.
    subject: String,
    whole: &'a RawValue,
    fields: Vec<(Key<'a>, &'a RawValue)>,
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Object<'a> {
    pub(super) fn new(
        document: &'a Document,
        subject: String,
        whole: &'a RawValue,
    ) -> Result<Self, Error> {
        match serde_json::Deserializer::from_str(whole.get()).deserialize_map(Fields) {
            Ok(fields) => Ok(Self { document, subject, whole, fields }),
            Err(_) => {
                let mismatch = Mismatch::new(whole, "an object, in braces");
                Err(document.refuse(whole, format!("{subject} {mismatch}")))
            }
        }
    }

    /// Opens `value`, which lies within this object.
    pub fn child(&self, subject: String, value: &'a RawValue) -> Result<Self, Error> {
        Self::new(self.document, subject, value)
    }

    /// The same, which messages call `subject`.
    pub fn renamed(self, subject: String) -> Self {
        Self { subject, ..self }
    }

    /// Refuses a key that is in none of `groups`, or is there twice.
    pub fn allow_only(&self, groups: &[&[&str]]) -> Result<(), Error> {
        for (index, (Key(key), value)) in self.fields.iter().enumerate() {
            let problem = if !groups.iter().any(|group| group.contains(&&**key)) {
                let (key, known) = (excerpt(key.as_bytes()), groups.concat().join(", "));
                format!("unknown key {key}; the keys here are {known}")
            } else if self.fields[..index].iter().any(|(Key(earlier), _)| earlier == key) {
                format!("duplicate key {key:?}; keep one")
            } else {
                continue;
            };
            return Err(self.refuse_at(value, problem));
        }
        Ok(())
    }

    pub fn has(&self, key: &str) -> bool {
        self.find(key).is_some()
    }

    pub fn is_null(&self, key: &str) -> bool {
        self.fields.iter().any(|(Key(name), value)| name == key && value.get() == "null")
    }

    pub fn optional<T: FromJson<'a>>(&self, key: &str) -> Result<Option<T>, Error> {
        let parsed = self.find(key).map(T::from_json).transpose();
        parsed.map_err(|mismatch| self.refuse_at(mismatch.value, format!("`{key}` {mismatch}")))
    }

    pub fn required<T: FromJson<'a>>(&self, key: &str) -> Result<T, Error> {
        self.or_kept(key, None)
    }

    /// The key is required unless there is an `old` value.
    pub fn or_kept<T: FromJson<'a>>(&self, key: &str, old: Option<T>) -> Result<T, Error> {
        self.optional(key)?.or(old).ok_or_else(|| self.refuse(key, "is missing; add it"))
    }

    /// Passes `key`'s value to a builder's setter, or leaves the builder's default.
    pub fn apply<B, T: FromJson<'a>>(
        &self,
        key: &str,
        builder: B,
        set: fn(B, T) -> B,
    ) -> Result<B, Error> {
        Ok(match self.optional(key)? {
            Some(value) => set(builder, value),
            None => builder,
        })
    }

    pub fn refuse(&self, key: &str, problem: impl Into<Problem>) -> Error {
        let problem = problem.into().reworded(|text| format!("`{key}` {text}"));
        self.refuse_at(self.find(key).unwrap_or(self.whole), problem)
    }

    /// Gives the library's complaint about a value its place in the file.
    pub fn locate(&self, error: crate::Error) -> Error {
        match error {
            crate::Error::Invalid { field, problem, .. } => self.refuse(field, problem),
            other => self.refuse_at(self.whole, other.to_string()),
        }
    }

    /// `null` stands for a key that is left out.
    fn find(&self, key: &str) -> Option<&'a RawValue> {
        let &(_, value) = self.fields.iter().find(|(Key(name), _)| name == key)?;
        (value.get() != "null").then_some(value)
    }

    fn refuse_at(&self, value: &RawValue, problem: impl Into<Problem>) -> Error {
        self.document
            .refuse(value, problem.into().reworded(|text| format!("{}: {text}", self.subject)))
    }
}

/// Collects an object's entries. A map would silently keep the last of two equal keys.
struct Fields;

impl<'a> Visitor<'a> for Fields {
    type Value = Vec<(Key<'a>, &'a RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
