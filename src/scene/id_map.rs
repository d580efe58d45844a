//! Items by id. Clones share pages, so a snapshot costs little to keep or to compare with.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::ShapeId;

const PAGE_IDS: u32 = u64::BITS;

#[derive(Clone, Debug)]
struct Page<T> {
    /// A bit for each id that has an entry.
    present: u64,
    entries: Vec<T>,
}

impl<T> Page<T> {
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

#[derive(Clone, Debug)]
pub(crate) struct IdMap<T> {
    pages: BTreeMap<u32, Arc<Page<T>>>,
    len: usize,
}

impl<T> Default for IdMap<T> {
    fn default() -> Self {
        Self { pages: BTreeMap::new(), len: 0 }
    }
}

impl<T: Clone> IdMap<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    /// In order of id.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (ShapeId, &T)> {
        let pages = self.pages.iter();
        let mut all =
            pages.flat_map(|(&number, page)| ids(number, page.present).zip(&page.entries));
        (0..self.len).map(move |_| all.next().expect("`len` counts the entries"))
    }

    /// In order, the ids of either map on the pages that the two do not share.
    pub fn unshared(&self, other: &Self) -> impl Iterator<Item = ShapeId> {
        let mut numbers: Vec<u32> = self.pages.keys().chain(other.pages.keys()).copied().collect();
        numbers.sort();
        numbers.dedup();
        numbers.into_iter().flat_map(move |number| {
            match [self, other].map(|it| it.pages.get(&number)) {
                [Some(a), Some(b)] if Arc::ptr_eq(a, b) => ids(number, 0),
                pages => {
                    ids(number, pages.iter().flatten().fold(0, |all, page| all | page.present))
                }
            }
        })
    }

    pub fn entry(&self, id: ShapeId) -> Option<&T> {
        let page = self.pages.get(&(id.0 / PAGE_IDS))?;
        Some(&page.entries[page.find(id).ok()?])
    }

    pub fn entry_mut(&mut self, id: ShapeId) -> Option<&mut T> {
        let page = self.pages.get_mut(&(id.0 / PAGE_IDS))?;
        let place = page.find(id).ok()?;
        Some(&mut Arc::make_mut(page).entries[place])
    }

    /// The id must have no entry.
    pub fn insert(&mut self, id: ShapeId, entry: T) {
        let page = Arc::make_mut(
            self.pages
                .entry(id.0 / PAGE_IDS)
                .or_insert_with(|| Arc::new(Page { present: 0, entries: Vec::new() })),
        );
        page.entries.insert(page.find(id).expect_err("the id is free"), entry);
        page.present |= bit(id);
        self.len += 1;
    }

    pub fn remove(&mut self, id: ShapeId) -> Option<T> {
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
