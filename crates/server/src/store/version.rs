//! A scene between two edits, and the memory that it shares with its other versions.

use std::collections::HashMap;
use std::sync::Arc;

use planecast::World;

use super::ledger::{Charge, Ledger};

/// A request keeps one from start to end.
pub struct Version {
    pub world: World,
    /// One more than that of the version that it was edited from. No name has a number twice.
    pub number: u64,
    own: Charge,
    /// By the library's keys.
    meshes: Arc<HashMap<u64, Arc<Charge>>>,
}

impl Version {
    /// It counts at once, but for the meshes that it shares with an `earlier` one. Its number is to come.
    pub fn new(world: World, earlier: Option<&Self>, ledger: &Ledger) -> Self {
        let known = earlier.map(|it| Arc::clone(&it.meshes)).unwrap_or_default();
        let all = Vec::from_iter(world.mesh_bytes());
        let is_same =
            all.len() == known.len() && all.iter().all(|(key, _)| known.contains_key(key));
        let charge = |(key, bytes)| {
            (key, known.get(&key).cloned().unwrap_or_else(|| ledger.charge(bytes).into()))
        };
        let meshes = if is_same {
            Arc::clone(&known)
        } else {
            Arc::new(all.into_iter().map(charge).collect())
        };
        Self { number: 0, own: ledger.charge(world.own_bytes()), meshes, world }
    }

    /// What would be freed with it, while `other` is kept.
    pub fn bytes_beyond(&self, other: &Self) -> usize {
        if Arc::ptr_eq(&self.meshes, &other.meshes) {
            return self.own.bytes;
        }
        let meshes = self.meshes.iter().filter(|(key, _)| !other.meshes.contains_key(key));
        self.own.bytes + meshes.map(|(_, charge)| charge.bytes).sum::<usize>()
    }
}
