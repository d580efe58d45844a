//! A mesh's distinct faces, over its distinct positions.

use rustc_hash::FxHashMap;

use super::super::Listed;
use crate::geometry::double::{Vector, widen};
use crate::geometry::vector::sub;

#[derive(Clone, Copy, Debug, Default)]
pub struct Face {
    /// In rising order. A winding is `true` if it runs that way.
    pub corners: [u32; 3],
    /// The first of its copies, which stands for them all.
    pub triangle: u32,
    pub given_winding: bool,
    pub copies: u8,
    /// Its copies that are wound as it is given, less the others.
    pub weight: i8,
    /// The winding that agrees with its shell.
    pub winding: bool,
    pub patch: u32,
    pub shell: u32,
    /// Whether it counts towards its shell's parity, as a wall between two solids does not.
    pub is_odd: bool,
}

impl Face {
    pub fn is_two_sided(&self) -> bool {
        i16::from(self.weight) < i16::from(self.copies.min(127))
    }

    pub fn is_flipped(&self) -> bool {
        self.winding != self.given_winding
    }
}

pub struct Faces<'a> {
    mesh: &'a Listed,
    pub list: Vec<Face>,
    /// The copies that `list` leaves out, in the same order.
    pub repeats: Vec<Face>,
    /// Whether any two vertices were one position.
    pub are_welded: bool,
}

impl<'a> Faces<'a> {
    pub fn new(mesh: &'a Listed) -> Self {
        let mut firsts = FxHashMap::default();
        firsts.reserve(mesh.vertices.len().min(mesh.triangles.len()));
        // Adding zero makes −0 and +0 one position.
        let first = |(index, vertex): (u32, &[f32; 3])| {
            *firsts.entry(vertex.map(|it| (it + 0.0).to_bits())).or_insert(index)
        };
        let welded: Vec<u32> = (0..).zip(&mesh.vertices).map(first).collect();

        let face = |(triangle, corners): (u32, &[u32; 3])| {
            let [a, b, c] = corners.map(|index| welded[index as usize]);
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            let (corners, given_winding) =
                ([low, a ^ b ^ c ^ low ^ high, high], (a < b) ^ (b < c) ^ (a < c));
            let face =
                Face { corners, triangle, given_winding, copies: 1, weight: 1, ..Face::default() };
            (a != b && b != c && c != a).then_some((low, face))
        };
        let faces = (0..).zip(mesh.triangles.iter()).filter_map(face);
        let mut list = sorted(welded.len(), faces, |it| (it.corners, it.triangle));
        let mut repeats = Vec::new();
        list.dedup_by(|copy, first| {
            let is_copy = copy.corners == first.corners;
            if is_copy {
                let sign = if copy.given_winding == first.given_winding { 1 } else { -1 };
                first.copies = first.copies.saturating_add(1);
                first.weight = first.weight.saturating_add(sign);
                repeats.push(*copy);
            }
            is_copy
        });
        Self { mesh, list, repeats, are_welded: firsts.len() < welded.len() }
    }

    /// Replaces each face that has a `unit` by as many lone copies as it weighs in those.
    pub fn restore(&mut self, unit: impl Fn(&Face) -> Option<u8>) {
        let (mut list, mut rest) = (Vec::with_capacity(self.list.len()), &self.repeats[..]);
        for face in &self.list {
            let own;
            (own, rest) =
                rest.split_at(rest.iter().take_while(|it| it.corners == face.corners).count());
            let Some(unit) = unit(face) else {
                list.push(*face);
                continue;
            };
            let winding = face.given_winding == (face.weight > 0);
            let alike = std::iter::once(face).chain(own).filter(|it| it.given_winding == winding);
            let kept = alike.take((face.weight.unsigned_abs() / unit).into());
            list.extend(kept.map(|&it| Face { copies: 1, weight: 1, ..it }));
        }
        self.list = list;
    }

    pub fn vertices(&self) -> usize {
        self.mesh.vertices.len()
    }

    /// A face's corners in the space of the mesh's tree, wound as its shell is.
    pub fn points(&self, face: &Face) -> [Vector; 3] {
        let point = |index: u32| widen(sub(self.mesh.vertices[index as usize], self.mesh.centre));
        let [a, b, c] = face.corners.map(point);
        if face.winding { [a, b, c] } else { [a, c, b] }
    }
}

/// Items in order of their bucket, and within it of their key. It takes linear time if buckets are small.
pub fn sorted<T: Copy + Default, Key: Ord>(
    buckets: usize,
    items: impl Iterator<Item = (u32, T)> + Clone,
    key: impl Fn(&T) -> Key,
) -> Vec<T> {
    let mut places = vec![0_u32; buckets];
    items.clone().for_each(|(bucket, _)| places[bucket as usize] += 1);
    let len = places.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    let mut sorted = vec![T::default(); len as usize];
    items.for_each(|(bucket, item)| {
        sorted[places[bucket as usize] as usize] = item;
        places[bucket as usize] += 1;
    });
    places.into_iter().fold(0, |start, end| {
        sorted[start..end as usize].sort_unstable_by_key(&key);
        end as usize
    });
    sorted
}
