//! Joins faces into patches, and winds each patch one way.
//!
//! A *patch* is the faces that are joined across edges which have exactly two. Any other edge is a
//! *junction*: a border, or a place where solids touch.

use super::faces::{Face, Faces, sorted};

pub const NONE: u32 = u32::MAX;

/// One of a face's three edges.
#[derive(Clone, Copy, Default)]
pub struct Side {
    pub ends: [u32; 2],
    /// The face's index times four, plus 0 or 1, or 2 for the edge from its least corner to its greatest.
    name: u32,
}

impl Side {
    pub fn face(self) -> usize {
        self.name as usize / 4
    }

    /// Whether a face with this winding runs along it from the lesser end.
    fn runs_up(self, winding: bool) -> bool {
        winding != (self.name % 4 == 2)
    }
}

#[derive(Clone, Copy)]
pub struct Patch {
    pub is_closed: bool,
    /// As a Möbius strip is not.
    pub is_orientable: bool,
    /// The fewest of any of its faces.
    pub copies: u8,
    is_two_sided: bool,
    /// That of each of its faces, along the patch's winding, if they agree.
    weight: Option<i8>,
    /// The next patch on the way to the one that stands for those that junctions link.
    link: u32,
}

pub struct Patches {
    pub list: Vec<Patch>,
    /// The sides at junctions, edge by edge.
    pub junctions: Vec<Side>,
}

/// How many more of some sides of one edge run up it than down. It is 0 where a surface is closed.
pub fn net_run(sides: &[Side], faces: &[Face]) -> i64 {
    sides.iter().map(|it| if it.runs_up(faces[it.face()].winding) { 1 } else { -1 }).sum()
}

impl Patches {
    pub fn new(faces: &mut Faces<'_>) -> Self {
        let sides =
            (0_u32..).zip(&faces.list).flat_map(|(index, &Face { corners: [a, b, c], .. })| {
                let side = |ends @ [low, _]: [u32; 2], edge: u32| {
                    (low, Side { ends, name: 4 * index + edge })
                };
                [side([a, b], 0), side([b, c], 1), side([a, c], 2)]
            });
        let sides = sorted(faces.vertices(), sides, |it| it.ends[1]);
        let (mut across, mut junctions) = (vec![[NONE; 3]; faces.list.len()], Vec::new());
        for edge in sides.chunk_by(|a, b| a.ends == b.ends) {
            let &[a, b] = edge else {
                junctions.extend_from_slice(edge);
                continue;
            };
            across[a.face()][a.name as usize % 4] = b.name;
            across[b.face()][b.name as usize % 4] = a.name;
        }
        let mut patches = Self { list: flood(&mut faces.list, &across), junctions };
        patches.link_open_ones(&faces.list);
        patches
    }

    fn link_open_ones(&mut self, faces: &[Face]) {
        let (mut junctions, patch_of) =
            (std::mem::take(&mut self.junctions), |side: &Side| faces[side.face()].patch);
        for edge in junctions.chunk_by_mut(|a, b| a.ends == b.ends) {
            edge.sort_unstable_by_key(patch_of);
            for own in edge.chunk_by(|a, b| patch_of(a) == patch_of(b)) {
                self.list[patch_of(&own[0]) as usize].is_closed &= net_run(own, faces) == 0;
            }
        }
        for edge in junctions.chunk_by(|a, b| a.ends == b.ends) {
            let mut first = None;
            for patch in edge.iter().map(patch_of) {
                if !self.list[patch as usize].is_closed {
                    let root = self.root(patch);
                    self.list[root as usize].link = *first.get_or_insert(root);
                }
            }
        }
        self.junctions = junctions;
    }

    /// For each patch, the one that stands for all that it is linked to.
    pub fn roots(&mut self) -> Vec<usize> {
        (0..self.list.len()).map(|it| self.root(it as u32) as usize).collect()
    }

    fn root(&mut self, mut patch: u32) -> u32 {
        while self.list[patch as usize].link != patch {
            let grandparent = self.list[self.list[patch as usize].link as usize].link;
            (self.list[patch as usize].link, patch) = (grandparent, grandparent);
        }
        patch
    }

    /// Solids that share faces close up as they are given, if each copy counts. For each patch of
    /// those, this is the weight of one solid's face: more than 1 if all are repeated.
    pub fn units(&mut self, faces: &[Face]) -> Vec<Option<u8>> {
        let roots = self.roots();
        let (mut units, mut has_copies) = (vec![Some(0); roots.len()], vec![false; roots.len()]);
        for (&root, patch) in roots.iter().zip(&self.list) {
            units[root] =
                units[root].zip(patch.weight).map(|(unit, it)| gcd(unit, it.unsigned_abs()));
            has_copies[root] |= patch.copies > 1 && !patch.is_closed;
        }
        for edge in self.junctions.chunk_by(|a, b| a.ends == b.ends) {
            let open = || {
                let sides = edge.iter().map(|side| (side, &faces[side.face()]));
                sides.filter(|(_, face)| !self.list[face.patch as usize].is_closed)
            };
            let runs = open().map(|(side, face)| {
                i64::from(face.weight) * if side.runs_up(face.given_winding) { 1 } else { -1 }
            });
            if runs.sum::<i64>() != 0 {
                open().for_each(|(_, face)| units[roots[face.patch as usize]] = None);
            }
        }
        roots
            .into_iter()
            .map(|root| units[root].filter(|&unit| unit > 0 && has_copies[root]))
            .collect()
    }

    /// For each patch, whether it is where two solids touch. Each gave it a face, so it is two-sided,
    /// and has more copies than what it is linked to.
    pub fn walls(&mut self, faces: &[Face]) -> Vec<bool> {
        let mut fewest = vec![u8::MAX; self.list.len()];
        let roots = self.roots();
        roots
            .iter()
            .zip(&self.list)
            .for_each(|(&root, it)| fewest[root] = fewest[root].min(it.copies));
        let may_be =
            |(patch, root): (&Patch, usize)| patch.is_two_sided && patch.copies > fewest[root];
        let mut is_wall: Vec<bool> = self.list.iter().zip(roots).map(may_be).collect();
        for edge in self.junctions.chunk_by(|a, b| a.ends == b.ends) {
            let patches = || edge.iter().map(|side| faces[side.face()].patch as usize);
            let most = patches().map(|patch| self.list[patch].copies).max();
            patches()
                .for_each(|it| is_wall[it] &= edge.len() > 1 && Some(self.list[it].copies) == most);
        }
        is_wall
    }
}

fn gcd(a: u8, b: u8) -> u8 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// Spreads from face to face, and winds each as its neighbour is.
fn flood(faces: &mut [Face], across: &[[u32; 3]]) -> Vec<Patch> {
    let (mut patches, mut queue) = (Vec::new(), std::collections::VecDeque::new());
    let weight_of =
        |it: &Face| if it.is_flipped() { it.weight.saturating_neg() } else { it.weight };
    faces.iter_mut().for_each(|face| face.patch = NONE);
    for seed in 0..faces.len() {
        if faces[seed].patch != NONE {
            continue;
        }
        let (link, copies) = (patches.len() as u32, u8::MAX);
        let mut patch = Patch {
            is_closed: true,
            is_orientable: true,
            copies,
            is_two_sided: true,
            weight: Some(weight_of(&faces[seed])),
            link,
        };
        faces[seed].patch = link;
        queue.push_back(seed);
        while let Some(index) = queue.pop_front() {
            let face @ Face { winding, copies, .. } = faces[index];
            patch.weight = patch.weight.filter(|&it| it == weight_of(&face));
            (patch.copies, patch.is_two_sided) =
                (patch.copies.min(copies), patch.is_two_sided && face.is_two_sided());
            for (own, name) in (0..).zip(across[index]).filter(|&(_, name)| name != NONE) {
                let [own, other] = [own, name].map(|name| Side { name, ..Side::default() });
                // Neighbours that agree run along their edge in opposite ways.
                let (wanted, next) =
                    (own.runs_up(winding) != other.runs_up(true), &mut faces[other.face()]);
                if next.patch == NONE {
                    (next.patch, next.winding) = (link, wanted);
                    queue.push_back(other.face());
                }
                patch.is_orientable &= next.winding == wanted;
            }
        }
        patches.push(Patch { is_closed: patch.is_orientable, ..patch });
    }
    patches
}
