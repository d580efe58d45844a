//! Rays among a mesh's faces, by which its shells are placed.

use std::array::from_fn;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::super::{Listed, MeshTree, TrianglePack};
use super::faces::{Face, Faces};
use super::joining::Shell;
use crate::geometry::double::{self, Vector, narrow, widen};
use crate::geometry::rounding::ROUNDING;
use crate::geometry::{Bounds, Ray, ShearedRay};
use crate::scene::bvh::LEAF;

/// Along no row or face that models tend to have.
pub const ASKEW: [f32; 3] = [0.36, 0.19, 0.91];

pub struct Survey<'a> {
    pub tree: &'a MeshTree,
    pub faces: &'a Faces<'a>,
    /// For each triangle, the index of the face that it stands for.
    face_of: Vec<u32>,
    /// For each node, and each pack, the box around all the shells that have triangles in it.
    covers: [Vec<Bounds>; 2],
}

impl<'a> Survey<'a> {
    pub fn new(mesh: &'a Listed, faces: &'a Faces<'a>, shells: &[Shell]) -> Self {
        let (tree, mut face_of) = (&mesh.tree, vec![u32::MAX; mesh.triangles.len()]);
        (0..).zip(&faces.list).for_each(|(index, face)| face_of[face.triangle as usize] = index);
        let mut survey = Self { tree, faces, face_of, covers: Default::default() };
        let cover = |pack| {
            let boxes = survey.faces_in(pack).map(|(_, face)| shells[face.shell as usize].bounds);
            boxes.fold(Bounds::EMPTY, |all, it| all.union(&it))
        };
        survey.covers =
            [vec![Bounds::EMPTY; tree.whole().len()], tree.packs.iter().map(cover).collect()];
        for (index, node) in tree.whole().iter().enumerate().rev() {
            let cover =
                node.children().fold(Bounds::EMPTY, |all, it| all.union(survey.cover(it.link)));
            survey.covers[0][index] = cover;
        }
        survey
    }

    pub fn cover(&self, link: u32) -> &Bounds {
        &self.covers[usize::from(link & LEAF != 0)][(link & !LEAF) as usize]
    }

    /// Each with its lane.
    pub fn faces_in(&self, pack: &TrianglePack) -> impl Iterator<Item = (usize, &Face)> {
        let face = |index: u32| self.faces.list.get(*self.face_of.get(index as usize)? as usize);
        pack.indices
            .into_iter()
            .enumerate()
            .filter_map(move |(lane, index)| Some((lane, face(index)?)))
    }

    /// Points just behind and before the middle of one of these faces, and so off any that it touches.
    pub fn points_beside(&self, own: &[Face]) -> [[f32; 3]; 2] {
        let area = |points: &[Vector; 3]| double::length(double::triangle_normal(*points));
        let first_few = own.iter().take(8).map(|face| self.faces.points(face));
        let points = first_few.max_by(|a, b| area(a).total_cmp(&area(b))).unwrap_or_default();
        let middle: Vector = from_fn(|i| points.iter().map(|it| it[i]).sum::<f64>() / 3.0);
        let depth = 4.0 * tolerance(&points) / area(&points).max(f64::MIN_POSITIVE);
        [-depth, depth].map(|it| {
            narrow(double::add(middle, double::scale(double::triangle_normal(points), it)))
        })
    }

    /// The faces that a ray crosses, nearest first, and whether it leaves their shells there. It may
    /// pass over those whose shell's box does not hold `held`.
    pub fn crossings(&self, ray: Ray, held: &Bounds) -> impl Iterator<Item = (&Face, bool)> {
        #[derive(PartialEq, Eq, PartialOrd, Ord)]
        enum Next {
            Link(u32),
            Face { triangle: u32, is_exit: bool },
        }
        let (sheared, mut heap) =
            (ShearedRay::new(&ray), BinaryHeap::from([Reverse((0, Next::Link(0)))]));
        std::iter::from_fn(move || {
            loop {
                match heap.pop()?.0.1 {
                    Next::Face { triangle, is_exit } => {
                        return Some((
                            &self.faces.list[self.face_of[triangle as usize] as usize],
                            is_exit,
                        ));
                    }
                    Next::Link(link @ LEAF..) => {
                        let pack = &self.tree.packs[(link & !LEAF) as usize];
                        heap.extend(self.faces_in(pack).filter_map(|(lane, face)| {
                            let crossing = sheared.crossing(pack.corners_for(&sheared, lane))?;
                            let next = Next::Face {
                                triangle: face.triangle,
                                is_exit: crossing.front == face.is_flipped(),
                            };
                            Some(Reverse((crossing.t.to_bits(), next)))
                        }));
                    }
                    Next::Link(link) => {
                        let children = self.tree.nodes[link as usize].children();
                        heap.extend(
                            children.filter(|it| self.cover(it.link).contains(held)).filter_map(
                                |it| {
                                    Some(Reverse((
                                        entry(&it.bounds, &ray)?.to_bits(),
                                        Next::Link(it.link),
                                    )))
                                },
                            ),
                        );
                    }
                }
            }
        })
    }
}

/// Where a ray enters a box. Its padding covers the rounding of f64.
fn entry(bounds: &Bounds, ray: &Ray) -> Option<f32> {
    let (mut entry, mut exit) = (0.0, f64::INFINITY);
    for (axis, (origin, step)) in
        widen(ray.origin()).into_iter().zip(widen(ray.direction())).enumerate()
    {
        let [a, b] = [bounds.min, bounds.max].map(|side| (f64::from(side[axis]) - origin) / step);
        (entry, exit) = (a.min(b).max(entry), a.max(b).min(exit));
    }
    (entry <= exit).then_some(entry.abs() as f32)
}

pub fn tolerance(points: &[Vector]) -> f64 {
    f64::from(ROUNDING) * points.iter().fold(0.0, |most, &it| double::max_abs(it).max(most))
}
