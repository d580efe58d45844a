//! What `shaders/shells.wgsl` knows of each triangle: four bits, found by its pack's place on the device.

use super::residency::QUAD;
use crate::scene::{Mesh, TrianglePack};

const PACK_QUADS: usize = size_of::<TrianglePack>() / QUAD as usize;

/// The table for some meshes, each with the quad at which its packs begin. It is never empty, and fills
/// whole words.
pub fn parts(meshes: &[(u32, Mesh)]) -> Vec<u16> {
    let start = |first_quad: u32| first_quad as usize / PACK_QUADS;
    // All of a heightfield's triangles are alike, and the shader knows how.
    let meshes = meshes.iter().filter(|(_, mesh)| mesh.0.field().is_none());
    let ends = meshes.clone().map(|(first, mesh)| start(*first) + mesh.listed().tree.packs.len());
    let mut table = vec![0; ends.fold(1, usize::max).next_multiple_of(2)];
    for (first, mesh) in meshes {
        let shells = mesh.0.shells();
        for (entry, pack) in table[start(*first)..].iter_mut().zip(&mesh.listed().tree.packs) {
            let parts = pack.indices.map(|triangle| u16::from(shells.part(triangle).0));
            *entry = parts.into_iter().rfold(0, |bits, part| bits << 4 | part);
        }
    }
    table
}
