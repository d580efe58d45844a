//! The distinct meshes of a scene, and where each lies in a device's buffers.

use std::collections::HashMap;

use super::Mesh;
use super::stamped::Stamp;

/// A position in the device's buffer of mesh nodes and in its buffer of triangle packs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct MeshOffset {
    pub nodes: u32,
    pub packs: u32,
}

impl MeshOffset {
    fn after(self, mesh: &Mesh) -> Self {
        Self {
            nodes: self.nodes.saturating_add(mesh.0.nodes.len() as u32),
            packs: self.packs.saturating_add(mesh.0.packs.len() as u32),
        }
    }
}

#[derive(Clone, Debug)]
struct Row {
    mesh: Mesh,
    offset: MeshOffset,
    instances: usize,
}

/// Lays meshes end to end. A released mesh leaves a gap, so that the others need no new upload.
#[derive(Clone, Debug, Default)]
pub(crate) struct MeshTable {
    rows: HashMap<Stamp, Row>,
    end: MeshOffset,
    live_packs: usize,
    /// Changes whenever a mesh arrives, leaves or moves.
    pub revision: Stamp,
}

impl MeshTable {
    /// Counts one more instance of `mesh`.
    pub(super) fn acquire(&mut self, mesh: &Mesh) -> MeshOffset {
        let row = self.rows.entry(mesh.0.id).or_insert_with(|| {
            let offset = self.end;
            self.end = offset.after(mesh);
            self.live_packs += mesh.0.packs.len();
            self.revision = Stamp::new();
            Row { mesh: mesh.clone(), offset, instances: 0 }
        });
        row.instances += 1;
        row.offset
    }

    pub(super) fn release(&mut self, mesh: &Mesh) {
        let Some(row) = self.rows.get_mut(&mesh.0.id) else { return };
        row.instances -= 1;
        if row.instances == 0 {
            self.rows.remove(&mesh.0.id);
            self.live_packs -= mesh.0.packs.len();
            self.revision = Stamp::new();
        }
    }

    /// The triangle packs' worth of space left by released meshes, beyond an eighth of what the
    /// live ones use. Gaps count against a device's limits, so few are tolerated.
    pub(super) fn excess_gaps(&self) -> usize {
        (self.end.packs as usize).saturating_sub(self.live_packs + self.live_packs / 8)
    }

    pub fn end(&self) -> MeshOffset {
        self.end
    }

    #[cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "only a device needs it"))]
    pub fn iter(&self) -> impl Iterator<Item = (&Mesh, MeshOffset)> {
        self.rows.values().map(|row| (&row.mesh, row.offset))
    }
}
