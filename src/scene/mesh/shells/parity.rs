//! Closes the shells whose only fault is their winding: solids that touch, with some faces turned over.
//!
//! No neighbour can say which way a patch between junctions faces, but the parity of a ray can.

use super::super::Listed;
use super::Role;
use super::faces::{Faces, sorted};
use super::joining::Shell;
use super::survey::{ASKEW, Survey};
use crate::geometry::Ray;

/// The crossings that a shell's rays may take for each of its faces. One that needs more stays open.
const CROSSINGS_PER_FACE: usize = 16;

pub fn close_even_shells(mesh: &Listed, faces: &mut Faces<'_>, shells: &mut [Shell]) {
    let is_miswound = |shell: &Shell| shell.role == Role::Open && shell.is_even;
    if !shells.iter().any(is_miswound) {
        return;
    }
    let (survey, patches) = (Survey::new(mesh, faces, shells), faces.list.len());
    let members =
        faces.list.iter().filter(|it| it.is_odd && is_miswound(&shells[it.shell as usize]));
    let members = sorted(patches, members.map(|it| (it.patch, *it)), |_| ());
    // For each patch, whether there is solid behind it, and before it.
    let (mut sides, mut spent) = (vec![[true; 2]; patches], vec![0; shells.len()]);
    for own in members.chunk_by(|a, b| a.patch == b.patch) {
        let (index, shell) = (own[0].shell, &mut shells[own[0].shell as usize]);
        if shell.is_even {
            let found = survey.points_beside(own).map(|point| {
                let crossings = survey.crossings(Ray::from_raw(point, ASKEW), &shell.bounds);
                let counted = crossings.inspect(|_| spent[index as usize] += 1);
                counted.filter(|(face, _)| face.shell == index && face.is_odd).count() % 2 == 1
            });
            sides[own[0].patch as usize] = found;
            // With solid on neither side, two solids overlap there, and parity would hollow them.
            shell.is_even =
                found != [false; 2] && spent[index as usize] < CROSSINGS_PER_FACE * shell.faces;
        }
    }
    faces.list.retain_mut(|face| {
        let is_closed = is_miswound(&shells[face.shell as usize]);
        let [behind, before] = if is_closed { sides[face.patch as usize] } else { [true, false] };
        face.winding ^= before;
        behind != before
    });
    shells.iter_mut().filter(|it| is_miswound(it)).for_each(|it| it.role = Role::Solid);
}
