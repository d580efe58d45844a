//! The distinct meshes of a scene.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::Mesh;
use super::stamped::Stamp;
use crate::geometry::ballot::Openness;

#[derive(Clone, Debug, Default)]
pub(crate) struct MeshTable {
    /// Each with the number of its instances.
    rows: HashMap<Stamp, (Mesh, usize)>,
    /// Those of all the meshes together, whether they are stored or made on demand.
    pub nodes: usize,
    pub packs: usize,
    /// What they take of a device's two buffers.
    pub device_sizes: [usize; 2],
    /// How many are heightfields.
    pub fields: usize,
    /// Changes whenever a mesh arrives or leaves.
    pub revision: Stamp,
    openness: OnceLock<Openness>,
}

impl MeshTable {
    /// Counts one more instance of `mesh`.
    pub(super) fn acquire(&mut self, mesh: &Mesh) {
        let (_, instances) = self.rows.entry(mesh.0.id).or_insert_with(|| (mesh.clone(), 0));
        *instances += 1;
        if *instances == 1 {
            self.count(mesh, usize::wrapping_add);
        }
    }

    pub(super) fn release(&mut self, mesh: &Mesh) {
        let Some((_, instances)) = self.rows.get_mut(&mesh.0.id) else { return };
        *instances -= 1;
        if *instances == 0 {
            self.rows.remove(&mesh.0.id);
            self.count(mesh, usize::wrapping_sub);
        }
    }

    /// Counts a mesh in or out.
    fn count(&mut self, Mesh(mesh): &Mesh, change: fn(usize, usize) -> usize) {
        let ([nodes, packs], sizes) = (mesh.tree().lens(), mesh.device_sizes());
        (self.nodes, self.packs) = (change(self.nodes, nodes), change(self.packs, packs));
        self.device_sizes = [0, 1].map(|buffer| change(self.device_sizes[buffer], sizes[buffer]));
        self.fields = change(self.fields, mesh.field().is_some().into());
        (self.revision, self.openness) = (Stamp::new(), OnceLock::new());
    }

    /// The first call sorts out the shells of every mesh that has yet to be asked.
    pub fn openness(&self) -> Openness {
        *self.openness.get_or_init(|| {
            self.iter().map(|mesh| mesh.0.shells().openness).max().unwrap_or_default()
        })
    }

    /// The triangles of the meshes whose shells have yet to be sorted out.
    pub fn unsorted_triangles(&self) -> usize {
        match self.openness.get() {
            Some(_) => 0,
            None => self.iter().map(|mesh| mesh.0.unsorted_triangles()).sum(),
        }
    }

    #[cfg_attr(not(own_device), allow(dead_code, reason = "only a device needs it"))]
    pub fn contains(&self, mesh: &Mesh) -> bool {
        self.rows.contains_key(&mesh.0.id)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Mesh> {
        self.rows.values().map(|(mesh, _)| mesh)
    }
}
