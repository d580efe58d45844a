//! Joins patches into shells. A patch that closes up is one, and so are the others that junctions link.

use super::Role;
use super::faces::Faces;
use super::patches::{NONE, Patches, Side, net_run};
use crate::geometry::Bounds;
use crate::geometry::ballot::Openness;
use crate::geometry::double::{self, narrow};

/// The cosine of 35°. Only a steeper slope can stop a voter that rises.
const STEEP: f64 = 0.82;

#[derive(Clone, Copy, Debug)]
pub struct Shell {
    pub role: Role,
    pub bounds: Bounds,
    pub faces: usize,
    /// Whether it is closed, and most of it was given facing inwards.
    pub faces_inwards: bool,
    /// Whether every edge has an even number of its faces, so that it closes up if they are turned.
    pub is_even: bool,
    /// Whether its outline, seen from some side, covers more than half of its area.
    is_flat: bool,
    /// Along y and along z, the least that any of its unit normals rises.
    least_rise: [f64; 2],
}

impl Shell {
    pub fn openness(&self) -> Openness {
        match self.role {
            Role::Open if self.least_rise.iter().any(|&it| it > 0.0 && it < STEEP) => {
                Openness::Terrain
            }
            Role::Open if self.is_flat => Openness::Sheet,
            Role::Open => Openness::Holed,
            _ => Openness::Closed,
        }
    }
}

/// Gives each face its shell and its winding, and drops the walls between solids.
pub fn join(faces: &mut Faces<'_>) -> Vec<Shell> {
    let mut patches = Patches::new(faces);
    let units = patches.units(&faces.list);
    if units.iter().any(Option::is_some) {
        faces.restore(|face| units[face.patch as usize]);
        patches = Patches::new(faces);
    }
    let is_wall = patches.walls(&faces.list);
    if is_wall.contains(&true) {
        faces.list.retain(|face| !is_wall[face.patch as usize]);
        patches = Patches::new(faces);
    }
    wind_as_given(faces, patches.list.len());

    let mut is_open: Vec<bool> = patches.list.iter().map(|it| !it.is_orientable).collect();
    for edge in patches.junctions.chunk_by(|a, b| a.ends == b.ends) {
        let patch_of = |side: &Side| faces.list[side.face()].patch as usize;
        if net_run(edge, &faces.list) != 0 {
            let open = edge.iter().map(patch_of).filter(|&it| !patches.list[it].is_closed);
            open.for_each(|patch| is_open[patch] = true);
        }
    }
    let (mut shells, mut numbers) = (Vec::new(), vec![NONE; is_open.len()]);
    for (patch, root) in patches.roots().into_iter().enumerate() {
        if numbers[root] == NONE {
            numbers[root] = shells.len() as u32;
            shells.push(Shell {
                role: Role::Solid,
                bounds: Bounds::EMPTY,
                faces: 0,
                faces_inwards: false,
                is_even: true,
                is_flat: false,
                least_rise: [1.0; 2],
            });
        }
        numbers[patch] = numbers[root];
        if is_open[patch] {
            shells[numbers[root] as usize].role = Role::Open;
        }
    }
    faces.list.iter_mut().for_each(|face| face.shell = numbers[face.patch as usize]);
    if shells.iter().any(|it| it.role == Role::Open) {
        find_even(faces, &patches, &mut shells);
    }
    turn_outwards(faces, &mut shells);
    shells
}

fn find_even(faces: &mut Faces<'_>, patches: &Patches, shells: &mut [Shell]) {
    // A whole shell may be repeated.
    let mut fewest = vec![u8::MAX; shells.len()];
    for face in &faces.list {
        let (patch, shell) = (&patches.list[face.patch as usize], face.shell as usize);
        fewest[shell] = fewest[shell].min(patch.copies);
        shells[shell].is_even &= patch.is_orientable;
    }
    for face in &mut faces.list {
        face.is_odd =
            patches.list[face.patch as usize].copies / fewest[face.shell as usize] % 2 == 1;
    }
    for edge in patches.junctions.chunk_by(|a, b| a.ends == b.ends) {
        let around = || edge.iter().map(|side| &faces.list[side.face()]);
        if around().filter(|face| face.is_odd).count() % 2 == 1 {
            around().for_each(|face| shells[face.shell as usize].is_even = false);
        }
    }
}

/// Turns each patch the way that most of its area was given.
fn wind_as_given(faces: &mut Faces<'_>, patches: usize) {
    let mut kept = vec![0.0; patches];
    for face in &faces.list {
        let area = double::length(double::triangle_normal(faces.points(face)));
        kept[face.patch as usize] += if face.is_flipped() { -area } else { area };
    }
    faces.list.iter_mut().for_each(|face| face.winding ^= kept[face.patch as usize] < 0.0);
}

fn turn_outwards(faces: &mut Faces<'_>, shells: &mut [Shell]) {
    let mut volumes = vec![(None, 0.0, [0.0; 3], 0.0); shells.len()];
    for face in &faces.list {
        let (points, shell) = (faces.points(face), face.shell as usize);
        // From a point of its own, so that a small shell far from zero keeps its digits.
        let (normal, (apex, volume, outline, area)) =
            (double::triangle_normal(points), &mut volumes[shell]);
        let height = double::sub(points[0], *apex.get_or_insert(points[0]));
        *volume += double::dot(normal, height);
        (*outline, *area) = (double::add(*outline, normal), *area + double::length(normal));
        for (least, rise) in shells[shell].least_rise.iter_mut().zip(&normal[1..]) {
            *least = least.min(rise / double::length(normal));
        }
        shells[shell].faces += 1;
        shells[shell].bounds = shells[shell].bounds.union(&Bounds::around(points.map(narrow)));
    }
    for (shell, (_, volume, outline, area)) in shells.iter_mut().zip(volumes) {
        shell.is_flat = 2.0 * double::length(outline) > area;
        shell.faces_inwards = shell.role == Role::Solid && volume < 0.0;
    }
    faces
        .list
        .iter_mut()
        .for_each(|face| face.winding ^= shells[face.shell as usize].faces_inwards);
}
