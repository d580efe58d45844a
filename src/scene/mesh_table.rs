//! The distinct meshes of a scene.

use std::collections::HashMap;

use super::Mesh;
use super::stamped::Stamp;

#[derive(Clone, Debug, Default)]
pub(crate) struct MeshTable {
    /// Each with the number of its instances.
    rows: HashMap<Stamp, (Mesh, usize)>,
    /// Those of all the meshes together.
    pub nodes: usize,
    pub packs: usize,
    /// Changes whenever a mesh arrives or leaves.
    pub revision: Stamp,
}

impl MeshTable {
    /// Counts one more instance of `mesh`.
    pub(super) fn acquire(&mut self, mesh: &Mesh) {
        let (_, instances) = self.rows.entry(mesh.0.id).or_insert_with(|| {
            self.nodes += mesh.0.tree.nodes.len();
            self.packs += mesh.0.tree.packs.len();
            self.revision = Stamp::new();
            (mesh.clone(), 0)
        });
        *instances += 1;
    }

    pub(super) fn release(&mut self, mesh: &Mesh) {
        let Some((_, instances)) = self.rows.get_mut(&mesh.0.id) else { return };
        *instances -= 1;
        if *instances == 0 {
            self.rows.remove(&mesh.0.id);
            self.nodes -= mesh.0.tree.nodes.len();
            self.packs -= mesh.0.tree.packs.len();
            self.revision = Stamp::new();
        }
    }

    #[cfg_attr(not(own_device), allow(dead_code, reason = "only a device needs it"))]
    pub fn iter(&self) -> impl Iterator<Item = &Mesh> {
        self.rows.values().map(|(mesh, _)| mesh)
    }
}
