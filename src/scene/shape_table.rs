//! A scene's shapes by id.

use super::id_map::IdMap;
use super::{Shape, ShapeId};

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub shape: Shape,
    /// The shape's index in the store's `planes` or `records`.
    pub slot: u32,
    /// How many rectangles name this one as their clip.
    pub clip_users: u32,
}

pub(crate) type ShapeTable = IdMap<Entry>;

impl ShapeTable {
    pub fn get(&self, id: ShapeId) -> Option<&Shape> {
        self.entry(id).map(|entry| &entry.shape)
    }

    /// In order of id.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (ShapeId, &Shape)> {
        self.entries().map(|(id, entry)| (id, &entry.shape))
    }

    /// In order, the ids whose shapes are not the same in both tables, or are in only one.
    pub fn differences(&self, other: &Self) -> Vec<ShapeId> {
        let differs =
            |&id: &ShapeId| !self.get(id).zip(other.get(id)).is_some_and(|(a, b)| a.is(b));
        self.unshared(other).filter(differs).collect()
    }
}
