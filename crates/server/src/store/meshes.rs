//! The uploaded models, by name.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use planecast::io::Model;

use super::ledger::Charge;
use super::missing;
use crate::conditions::{Conditions, Found};
use crate::name::Name;
use crate::problem::Result;

pub struct StoredMesh {
    pub model: Model,
    pub charge: Charge,
}

#[derive(Default)]
pub struct Meshes(Mutex<HashMap<Name, Arc<StoredMesh>>>);

impl Meshes {
    pub fn find(&self, name: &str) -> Option<Arc<StoredMesh>> {
        self.items().get(name).cloned()
    }

    pub fn get(&self, name: &Name) -> Result<Arc<StoredMesh>> {
        self.find(name.as_str()).ok_or_else(|| missing("mesh", name))
    }

    /// Returns what it replaces.
    pub fn put(
        &self,
        name: &Name,
        mesh: StoredMesh,
        conditions: &Conditions,
    ) -> Result<Option<Arc<StoredMesh>>> {
        let mut items = self.items();
        conditions.check(if items.contains_key(name) {
            Found::Untagged
        } else {
            Found::Nothing
        })?;
        Ok(items.insert(name.clone(), mesh.into()))
    }

    pub fn remove(&self, name: &Name, conditions: &Conditions) -> Result<Option<Arc<StoredMesh>>> {
        self.get(name)?;
        conditions.check(Found::Untagged).map(|()| self.items().remove(name))
    }

    fn items(&self) -> MutexGuard<'_, HashMap<Name, Arc<StoredMesh>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
