//! A scene's shapes by id. Clones share pages, so a snapshot costs little to keep or to compare with.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Shape, ShapeId};

const PAGE_IDS: u32 = u64::BITS;

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub shape: Shape,
    /// The shape's index in the store's `planes` or `records`.
    pub slot: u32,
    /// How many rectangles name this one as their clip.
    pub clip_users: u32,
}

#[derive(Clone, Debug, Default)]
struct Page {
    /// A bit for each id that has an entry.
    present: u64,
    entries: Vec<Entry>,
}

impl Page {
    /// Where an id's entry is, or where it would go.
    fn find(&self, id: ShapeId) -> Result<usize, usize> {
        let place = (self.present & (bit(id) - 1)).count_ones() as usize;
        if self.present & bit(id) != 0 { Ok(place) } else { Err(place) }
    }
}

fn bit(id: ShapeId) -> u64 {
    1 << (id.0 % PAGE_IDS)
}

fn ids(page: u32, present: u64) -> impl Iterator<Item = ShapeId> {
    (0..PAGE_IDS)
        .map(move |at| ShapeId(page * PAGE_IDS + at))
        .filter(move |&id| present & bit(id) != 0)
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ShapeTable {
    pages: BTreeMap<u32, Arc<Page>>,
    len: usize,
}

impl ShapeTable {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn get(&self, id: ShapeId) -> Option<&Shape> {
        self.entry(id).map(|entry| &entry.shape)
    }

    /// In order of id.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (ShapeId, &Shape)> {
        let mut shapes = self.pages.iter().flat_map(|(&number, page)| {
            ids(number, page.present).zip(page.entries.iter().map(|entry| &entry.shape))
        });
        (0..self.len).map(move |_| shapes.next().expect("`len` counts the entries"))
    }

    /// In order, the ids whose shapes are not the same in both tables, or are in only one.
    pub fn differences(&self, other: &Self) -> Vec<ShapeId> {
        let mut numbers: Vec<u32> = self.pages.keys().chain(other.pages.keys()).copied().collect();
        numbers.sort();
        numbers.dedup();
        let unshared = |number: u32| match [self, other].map(|table| table.pages.get(&number)) {
            [Some(a), Some(b)] if Arc::ptr_eq(a, b) => ids(number, 0),
            pages => ids(number, pages.iter().flatten().fold(0, |all, page| all | page.present)),
        };
        let differs =
            |&id: &ShapeId| !self.get(id).zip(other.get(id)).is_some_and(|(a, b)| a.is(b));
        numbers.into_iter().flat_map(unshared).filter(differs).collect()
    }

    pub(super) fn entry(&self, id: ShapeId) -> Option<&Entry> {
        let page = self.pages.get(&(id.0 / PAGE_IDS))?;
        Some(&page.entries[page.find(id).ok()?])
    }

    pub(super) fn entry_mut(&mut self, id: ShapeId) -> Option<&mut Entry> {
        let page = self.pages.get_mut(&(id.0 / PAGE_IDS))?;
        let place = page.find(id).ok()?;
        Some(&mut Arc::make_mut(page).entries[place])
    }

    /// The id must have no entry.
    pub(super) fn insert(&mut self, id: ShapeId, entry: Entry) {
        let page = Arc::make_mut(self.pages.entry(id.0 / PAGE_IDS).or_default());
        page.entries.insert(page.find(id).expect_err("the id is free"), entry);
        page.present |= bit(id);
        self.len += 1;
    }

    pub(super) fn remove(&mut self, id: ShapeId) -> Option<Entry> {
        let page = self.pages.get_mut(&(id.0 / PAGE_IDS))?;
        let (place, page) = (page.find(id).ok()?, Arc::make_mut(page));
        let entry = page.entries.remove(place);
        page.present &= !bit(id);
        // Ids are not reused, so what a page has lost it will never need again.
        if page.entries.is_empty() {
            self.pages.remove(&(id.0 / PAGE_IDS));
        } else if page.entries.len() <= page.entries.capacity() / 4 {
            page.entries.shrink_to_fit();
        }
        self.len -= 1;
        Some(entry)
    }
}
