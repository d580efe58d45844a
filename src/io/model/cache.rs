//! Values that are made once, by work that may fail.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::Hash;

pub fn cached<K: Eq + Hash, V, E>(
    cache: &mut HashMap<K, V>,
    key: K,
    make: impl FnOnce() -> Result<V, E>,
) -> Result<&V, E> {
    Ok(match cache.entry(key) {
        Entry::Occupied(entry) => entry.into_mut(),
        Entry::Vacant(entry) => entry.insert(make()?),
    })
}
